package main

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"wisp/bot/host"
	"wisp/bot/link"
	"wisp/bot/link/fleet"
	"wisp/bot/link/natslink"
	"wisp/bot/manager"
	"wisp/stats"
)

// maxRelays bounds the whispered proofs on their way to hosts. The realm's /where covers any that are dropped.
const maxRelays = 256

// clusterParts are all nil in a bot that is one process.
type clusterParts struct {
	fleet  *fleet.Fleet    // of a manager
	hub    *natslink.Hub   // likewise
	agent  *natslink.Agent // of a host
	relays *errgroup.Group
}

// openCluster comes before the realms, the host and the manager, which are made from its parts.
func (b *bot) openCluster() (err error) {
	switch role := b.cfg.Cluster.Role; {
	case role.Leads():
		b.fleet, b.relays = fleet.New(b.cfg.Cluster.Regions, filepath.Join(b.cfg.ClusterDir(), "drained")), new(errgroup.Group)
		b.relays.SetLimit(maxRelays)
	case role == natslink.RoleHost:
		b.agent, err = natslink.NewAgent(natslink.AgentConfig{
			Invitation: b.cfg.Cluster.Invitation, SpoolDir: filepath.Join(b.cfg.ClusterDir(), "deeds"), Log: b.log,
		})
	}
	return err
}

// openHub comes after them.
func (b *bot) openHub() error {
	if b.fleet == nil {
		return nil
	}
	roster, err := natslink.OpenRoster(b.cfg.ClusterDir(), b.cfg.Cluster)
	if err != nil {
		return err
	}
	b.fleet.Manager = b.manager
	b.hub, err = natslink.NewHub(natslink.HubConfig{Roster: roster, Fleet: b.fleet, Maps: b.maps, Register: b.manager, Log: b.log})
	return err
}

// gamePortNumber is 0 for a manager that hosts nothing.
func (b *bot) gamePortNumber() uint16 {
	if b.gamePort == nil {
		return 0
	}
	return b.gamePort.Addr().(*net.TCPAddr).AddrPort().Port()
}

func (b *bot) mapsOfHost() host.Maps {
	if b.agent != nil {
		return b.agent
	}
	return b.maps
}

// withHosts adds what the manager opens lobbies on.
func (b *bot) withHosts(cfg manager.Config) manager.Config {
	if cfg.Host = b.host; b.fleet != nil {
		cfg.Host, cfg.Cluster = b.fleet, b.fleet
	}
	return cfg
}

// relayFor gives a realm's Relay.
func (b *bot) relayFor(realmName string) func(sender, code string) {
	if b.fleet == nil {
		return nil
	}
	return func(sender, code string) {
		b.relays.TryGo(func() error {
			return b.fleet.Prove(b.alive, link.Proof{From: stats.Identity{Realm: realmName, Name: sender}, Code: code})
		})
	}
}

// runHost runs this process's host, if it has one, against the manager wherever that is.
func (b *bot) runHost(ctx context.Context) error {
	switch {
	case b.host == nil:
		return nil
	case b.fleet != nil:
		seat := b.fleet.Add(natslink.LocalHost, b.cfg.Cluster.LocalRegion, b.host)
		seat.Sync(nil)
		return b.host.Run(ctx, seat)
	case b.agent == nil:
		return b.host.Run(ctx, b.manager)
	}
	linked, unlink := context.WithCancel(context.WithoutCancel(ctx)) // the link outlasts the host, which hands in results as it stops
	parts, failed := errgroup.WithContext(ctx)
	parts.Go(func() error { return b.agent.Run(linked, b.host) })
	parts.Go(func() error {
		defer unlink()
		return b.host.Run(failed, b.agent)
	})
	return parts.Wait()
}

// runManager runs this process's manager, if it has one, and all that goes with it.
func (b *bot) runManager(ctx context.Context, parts *errgroup.Group) {
	if b.manager == nil {
		return
	}
	always := func(run func(context.Context)) {
		parts.Go(func() error {
			run(ctx)
			return nil
		})
	}
	always(b.manager.Run)
	always(func(ctx context.Context) { b.store.KeepBackups(ctx, b.cfg.Backups, b.log) })
	if b.hub != nil {
		always(b.fleet.Run)
		parts.Go(func() error { return b.hub.Run(ctx) })
	}
}

var errHostHasNoCommands = errors.New("this is a cluster's host, which takes only reload; give other commands to its manager")

// command runs a line as root.
func (b *bot) command(ctx context.Context, line string) ([]string, error) {
	if b.manager != nil {
		return b.manager.Command(ctx, line)
	}
	if strings.Trim(line, "!. \t\r") != "reload" {
		return nil, errHostHasNoCommands
	}
	needRestart, err := controls{b}.Reload(ctx)
	if len(needRestart) > 0 {
		return []string{"These need a restart: " + strings.Join(needRestart, ", ")}, err
	}
	return nil, err
}
