package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"wisp/bot/config"
	"wisp/bot/doctor"
	"wisp/bot/game"
	"wisp/bot/host"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/stats/archive"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/w3gs/lan"
)

// bot is every part of wisp, wired together.
type bot struct {
	cfg *config.Config
	log *slog.Logger

	gamePort net.Listener // nil, as is host, for a manager that hosts nothing
	webPort  net.Listener // nil if off
	lan      *lan.Server  // nil if off
	store    *store.Store // nil, as is manager, for a cluster's host
	maps     botMaps
	realms   []*realm.Realm
	host     *host.Host
	manager  *manager.Manager
	clusterParts

	metrics *prometheus.Registry
	outside outside

	reread    func() (*config.Config, error) // nil if there is no config to read
	reloading sync.Mutex

	inherited inheritance
	alive     context.Context
	stopNow   func() // leaves the games that can be resumed to the next start
	draining  atomic.Bool
	closers   []func() error
}

// openBot takes the data folder and every port, and checks the maps; nothing is
// sent before run. The config may come from a file or from config.Default, and
// its ports may be 0. Call close when done, also after run.
func openBot(ctx context.Context, cfg *config.Config, log *slog.Logger, inherited inheritance, looseMaps ...*catalog.Map) (*bot, error) {
	b := &bot{cfg: cfg, log: log, inherited: inherited, maps: botMaps{loose: looseMaps}, metrics: prometheus.NewRegistry()}
	b.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	b.alive, b.stopNow = context.WithCancel(context.Background())
	openStore := func() error { return b.openStore(ctx) }
	for _, step := range []func() error{cfg.ExpandPasswords, cfg.Complete, b.lockDataDir, b.bindPorts, openStore, b.openCluster, b.wire, b.openHub, b.openOutside} {
		if err := step(); err != nil {
			b.close()
			return nil, err
		}
	}
	return b, nil
}

func (b *bot) lockDataDir() error {
	lock, err := takeDataDir(b.cfg)
	if errors.Is(err, errDataDirTaken) {
		return fmt.Errorf("%w; stop it, or give this one its own data_dir", err)
	} else if err != nil {
		return err
	}
	b.closers = append(b.closers, lock.Close)
	return nil
}

func (b *bot) bindPorts() (err error) {
	if b.cfg.Cluster.Role.Hosts() {
		if b.gamePort, err = b.openGamePort(); err != nil {
			return fmt.Errorf("cannot open the game port: %w; stop the program that holds it, or change host.listen", err)
		}
		b.closers = append(b.closers, b.gamePort.Close)
	}
	if b.cfg.Web.Listen != "" {
		if b.webPort, err = net.Listen("tcp", b.cfg.Web.Listen); err != nil {
			return fmt.Errorf(`cannot open the web port: %w; change web.listen, or set it to "" for no web server`, err)
		}
		b.closers = append(b.closers, b.webPort.Close)
	}
	if b.cfg.LAN.Enabled {
		if b.lan, err = lan.Listen(b.cfg.LAN, b.log); err != nil {
			return err
		}
		b.closers = append(b.closers, b.lan.Close)
	}
	return nil
}

func (b *bot) openGamePort() (net.Listener, error) {
	if old := b.inherited; old.gamePort != nil {
		if old.listen == b.cfg.Host.Listen {
			return old.gamePort, nil
		}
		old.gamePort.Close()
	}
	return net.Listen("tcp4", b.cfg.Host.Listen) // the game's protocol has no room for an IPv6 address
}

func (b *bot) openStore(ctx context.Context) (err error) {
	if !b.cfg.Cluster.Role.Manages() {
		return nil
	}
	if b.store, err = store.Open(ctx, b.cfg.DatabasePath()); err != nil {
		return err
	}
	b.closers = append(b.closers, b.store.Close)
	return nil
}

func (b *bot) wire() (err error) {
	folder := b.cfg.Maps
	if b.agent != nil {
		folder.Dir = "" // its maps come from the manager
	}
	if b.maps.Catalog, err = catalog.Open(folder, b.log); err != nil {
		return err
	}
	b.closers = append(b.closers, b.maps.Close)

	var chats []manager.Realm
	for _, options := range b.cfg.Realms {
		options.Relay = b.relayFor(options.Name)
		r, err := realm.New(options, b.gamePortNumber(), b.log)
		if err != nil {
			return err
		}
		b.realms, chats = append(b.realms, r), append(chats, r)
	}
	if b.gamePort != nil {
		b.host, err = host.New(host.Config{
			Options: b.cfg.Host, DataDir: b.cfg.DataDir, Listener: b.gamePort, LAN: b.lan, Realms: b.realms, Maps: b.mapsOfHost(), Log: b.log,
			Metrics: b.metrics, Inherited: b.inherited.games,
		})
	}
	if err != nil || b.store == nil {
		return err
	}
	b.manager, err = manager.New(b.alive, b.withHosts(manager.Config{
		Settings: b.cfg.ManagerSettings(), GameCommands: game.Commands(), Version: thisBuild().Version, Process: controls{b}, LoginLink: b.loginLink(),
		Realms: chats, Maps: b.maps, Store: b.store, Replays: archive.New(b.cfg.ReplayDir(), b.cfg.Replays), Log: b.log,
	}))
	return err
}

// run returns when ctx has ended, stopNow was called or a part has failed, and every result is safe.
func (b *bot) run(ctx context.Context) error {
	adminPort := b.openAdminSocket()
	b.announce()
	defer context.AfterFunc(ctx, b.stopNow)()
	parts, ctx := errgroup.WithContext(b.alive)
	for _, r := range b.realms {
		parts.Go(func() error { return r.Run(ctx) })
	}
	if b.lan != nil {
		parts.Go(func() error { return b.lan.Run(ctx) })
	}
	b.runOutside(ctx, parts)
	parts.Go(func() error { return b.runHost(ctx) })
	b.runManager(ctx, parts)
	if adminPort != nil {
		parts.Go(func() error {
			b.serveAdmin(ctx, adminPort)
			return nil
		})
	}
	return parts.Wait()
}

func (b *bot) announce() {
	log := b.log
	if b.gamePort != nil {
		log = log.With("game_port", b.gamePort.Addr())
	}
	if b.webPort != nil {
		log = log.With("web", b.webPort.Addr())
	}
	log.Info("wisp is running", "game_version", b.cfg.GameVersion, "maps", b.maps.Len()+len(b.maps.loose))
	if b.agent == nil && b.hub == nil && len(b.realms) == 0 && (b.lan == nil || len(b.cfg.Autohost) == 0) {
		b.log.Warn("no game can be hosted; add a [[realm]], or enable [lan] and add an [[autohost]]")
	}
	b.warnOfLeaguesWithoutMaps(b.cfg.Leagues)
}

func (b *bot) warnOfLeaguesWithoutMaps(leagues []league.Rules) {
	if b.manager == nil {
		return
	}
	names := slices.Clone(b.maps.Search(""))
	for _, loose := range b.maps.loose {
		names = append(names, loose.File)
	}
	for _, f := range doctor.LeaguesWithoutMaps(leagues, names, b.cfg.Maps.Dir) {
		b.log.Warn(f.Text + "; " + f.Cure)
	}
}

func (b *bot) close() {
	b.stopNow()
	for _, closer := range slices.Backward(b.closers) {
		if err := closer(); err != nil && !errors.Is(err, net.ErrClosed) {
			b.log.Warn("closing failed", "error", err)
		}
	}
}
