package manager

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// clusterRefreshPause spaces out the refreshes that results cause: each looks at every lobby of every host.
const clusterRefreshPause = time.Second

// RoomAppeared wakes the requests that wait for a host.
func (m *Manager) RoomAppeared() { m.games.free() }

// Hosts lists a cluster's hosts, and none for one process.
func (m *Manager) Hosts() []link.HostState {
	if m.cfg.Cluster == nil {
		return nil
	}
	return m.cfg.Cluster.Hosts()
}

// regional splits a command such as !pubeu. A command's own name wins over that reading.
func (m *Manager) regional(line command.Line, place command.Place) (plain command.Line, region string) {
	if m.cfg.Cluster == nil || tableFor(line, place).Knows(line.Command, place) {
		return line, ""
	}
	for _, region := range m.cfg.Cluster.Regions() {
		if base, ok := strings.CutSuffix(line.Command, region); ok && hostingCommands.Knows(base, command.Whisper) {
			line.Command = base
			return line, region
		}
	}
	return line, ""
}

func (m *Manager) checkRegion(region string) error {
	if region != "" && m.cfg.Cluster != nil && !slices.Contains(m.cfg.Cluster.Regions(), region) {
		return command.Refuse("No region has that name. See !regions.")
	}
	return nil
}

// strayLobby finds an entry's lobby that has outlived the manager, or its link to the host.
func (m *Manager) strayLobby(entry Autohost) (link.Status, bool) {
	return m.games.lobby(func(s link.Status) bool {
		number, err := strconv.Atoi(s.Name[strings.LastIndexByte(s.Name, '#')+1:])
		return err == nil && s.Host != "" && s.Owner.Name == "" && s.Name == w3gs.NumberedName(entry.Name, number) && slices.Contains(entry.Maps, s.Map)
	})
}

var clusterRows = []row{{
	Name: "regions", Aliases: []string{"region"}, Where: command.Anywhere,
	Summary: "List the regions, whose names end a command as in !pubeu.", Example: "regions",
	Run: request.regions,
}}

func (r request) regions(c *command.Call) error {
	if game, _ := r.games.status(r.asked.Game); game.Region != "" {
		c.Reply("This game is hosted in region %s.", game.Region)
		return nil
	}
	if r.cfg.Cluster == nil {
		c.Reply("This bot hosts in one place. Use !pub.")
		return nil
	}
	hosts := r.Hosts()
	for _, region := range r.cfg.Cluster.Regions() {
		var open, free, games int
		for _, h := range hosts {
			if h.Region != region {
				continue
			}
			if games += h.Games; h.Up && !h.Drained {
				open, free = open+1, free+h.FreeAccounts
			}
		}
		c.Reply("!pub%s: hosts %d, free accounts %d, games %d.", region, open, free, games)
	}
	return nil
}

// listHosts packs several to a line, since a realm's quota is small. Those in trouble come first.
func (r request) listHosts(c *command.Call) error {
	const perLine = 3
	var troubled, working []string
	for _, h := range r.Hosts() {
		switch {
		case !h.Up:
			troubled = append(troubled, c.Language.Translate("%s (%s): down", h.Name, h.Region))
		case h.Drained:
			troubled = append(troubled, c.Language.Translate("%s (%s): drained, games %d", h.Name, h.Region, h.Games))
		default:
			working = append(working, c.Language.Translate("%s (%s): games %d, free %d", h.Name, h.Region, h.Games, h.FreeAccounts))
		}
	}
	if len(troubled)+len(working) == 0 {
		c.Reply("No host is invited yet. See wisp cluster invite.")
	}
	for hosts := range slices.Chunk(append(troubled, working...), perLine) {
		c.Reply("%s", strings.Join(hosts, "; "))
	}
	return nil
}

// drainHost is !ds and !es for one host of a cluster.
func (r request) drainHost(c *command.Call, drained bool) error {
	name := stats.Fold(c.Text("host"))
	switch err := r.cfg.Cluster.Drain(name, drained); {
	case errors.Is(err, link.ErrNoHost):
		return command.Refuse("No host has that name. See !hosts.")
	case err != nil:
		return err
	case drained:
		c.Reply("Host %s gets no new lobbies. Its games go on.", name)
	default:
		c.Reply("Host %s gets new lobbies again.", name)
	}
	return nil
}
