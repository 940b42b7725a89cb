package manager

import (
	"cmp"
	"math"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/stats"
	"wisp/stats/phrase"
)

var (
	optionalText = []command.Arg{command.Text("text").Optional()}
	optionalHost = []command.Arg{command.Word("host").Optional()}
	gameNumber   = command.Number("number", 1, math.MaxInt32)
)

var controlRows = []row{{
	Name: "status", Where: command.OnRealm,
	Summary: "Show how the bot is doing. Admins also see what is wrong with an account.", Example: "status",
	Run: request.status,
}, {
	Name: "hosts", Aliases: []string{"slaves", "slavesl"}, Role: command.Root, Where: command.OnRealm,
	Summary: "List the hosts.", Example: "hosts",
	Run: request.hosts,
}, {
	Name: "disable", Args: optionalText, Role: command.Root, Where: command.OnRealm,
	Summary: "Refuse new games with this text, and empty the queue.", Example: "disable back at nine",
	Run: audited(func(r request, c *command.Call) error {
		r.flip(func(s *switchState) { s.all = shutter{true, c.Text("text")} })
		c.Reply("Hosting is off.")
		return nil
	}),
}, {
	Name: "enable", Role: command.Root, Where: command.OnRealm, Summary: "Allow new games again.", Example: "enable",
	Run: audited(func(r request, c *command.Call) error {
		r.flip(func(s *switchState) { s.all = shutter{} })
		c.Reply("Hosting is on.")
		return nil
	}),
}, {
	Name: "disableladder", Args: optionalText, Role: command.Root, Where: command.OnRealm,
	Summary: "Refuse new rated games. Those in the queue keep their places.", Example: "disableladder new season soon",
	Run: audited(func(r request, c *command.Call) error {
		r.flip(func(s *switchState) { s.rated = shutter{true, c.Text("text")} })
		c.Reply("Rated games are off.")
		return nil
	}),
}, {
	Name: "enableladder", Role: command.Root, Where: command.OnRealm, Summary: "Allow rated games again.", Example: "enableladder",
	Run: audited(func(r request, c *command.Call) error {
		r.flip(func(s *switchState) { s.rated = shutter{} })
		c.Reply("Rated games are on.")
		return nil
	}),
}, {
	Name: "ds", Args: optionalHost, Role: command.Root, Where: command.OnRealm,
	Summary: "Send the host, or one host of a cluster, no more work. Requests wait in the queue.", Example: "ds",
	Run: audited(func(r request, c *command.Call) error {
		if r.cfg.Cluster != nil && c.Has("host") {
			return r.drainHost(c, true)
		}
		r.flip(func(s *switchState) { s.paused = true })
		c.Reply("The host gets no new lobbies.")
		return nil
	}),
}, {
	Name: "es", Args: optionalHost, Role: command.Root, Where: command.OnRealm, Summary: "Send the host work again.", Example: "es",
	Run: audited(func(r request, c *command.Call) error {
		if r.cfg.Cluster != nil && c.Has("host") {
			return r.drainHost(c, false)
		}
		r.flip(func(s *switchState) { s.paused = false })
		c.Reply("The host gets new lobbies again.")
		return nil
	}),
}, {
	Name: "maxgames", Args: []command.Arg{command.Number("limit", 0, 100_000).Optional()}, Role: command.Root, Where: command.OnRealm,
	Summary: "Show or set a limit on lobbies plus games, below the config's. 0 removes it.", Example: "maxgames 20",
	Run: request.maxGames,
}, {
	Name: "end", Args: []command.Arg{gameNumber}, Role: command.Admin, Where: command.Whisper,
	Summary: "End a game by its number.", Example: "end 1",
	Run: audited(func(r request, c *command.Call) error { return r.orderOne(c, link.Order{End: true}) }),
}, {
	Name: "saygame", Args: []command.Arg{gameNumber, command.Text("text")}, Role: command.Admin, Where: command.Whisper,
	Summary: "Print a line in one lobby or game.", Example: "saygame 1 play fair",
	Run: audited(func(r request, c *command.Call) error { return r.orderOne(c, link.Order{Say: c.Text("text")}) }),
}, {
	Name: "saygames", Args: []command.Arg{command.Text("text")}, Role: command.Root, Where: command.OnRealm,
	Summary: "Print a line in every lobby and game.", Example: "saygames restart at nine",
	Run: audited(func(r request, c *command.Call) error { return r.order(c, "", link.Order{Say: c.Text("text")}) }),
}, {
	Name: "downloads", Args: []command.Arg{command.Word("off|on|request")}, Role: command.Admin, Where: command.Whisper,
	Summary: "Say who gets maps from the bot. 0, 1 and 2 work too.", Example: "downloads request",
	Run: audited(request.downloads),
}, {
	Name: "reload", Aliases: []string{"rsc"}, Role: command.Root, Where: command.OnRealm,
	Summary: "Read the config again. Running games are left alone.", Example: "reload",
	Run: audited(request.reload),
}, {
	Name: "exit", Aliases: []string{"quit"}, Args: []command.Arg{command.Choice("nice", "force").Optional()}, Role: command.Root, Where: command.OnRealm,
	Summary: "Stop the bot: if it is idle, once its games have ended, or now.", Example: "exit nice",
	Run: request.exit,
}}

// RealmState is how the bot stands on one realm.
type RealmState struct {
	Name, Channel string
	Users         int // in the channel
	Accounts      []realm.AccountStatus
}

// Realms describes each realm.
func (m *Manager) Realms() []RealmState {
	states := make([]RealmState, len(m.cfg.Realms))
	for i, r := range m.cfg.Realms {
		states[i] = RealmState{Name: r.Options().Name, Accounts: r.Status()}
		states[i].Channel, states[i].Users = r.Channel()
	}
	return states
}

func (m *Manager) accountsOnline() (online, all int) {
	for _, r := range m.cfg.Realms {
		for _, account := range r.Status() {
			if all++; account.Online {
				online++
			}
		}
	}
	return online, all
}

// unreachedAfter is how long a listed lobby may stay without a visitor before its address is doubted.
const unreachedAfter = 2 * time.Minute

func (r request) status(c *command.Call) error {
	online, all := r.accountsOnline()
	c.Reply("Up %s. Accounts online %d/%d, lobbies %d, games %d, queue %d.",
		brief(time.Since(r.started)), online, all, len(r.lobbies()), len(r.running()), len(r.Queue()))
	if err := r.switches.admit(link.Request{}); err != nil {
		c.Reply("%s", err)
	}
	if c.Rights() < command.Admin {
		return nil
	}
	var troubles []*phrase.Phrase
	for _, state := range r.Realms() {
		for _, a := range state.Accounts {
			lobby, _ := r.games.lobby(func(s link.Status) bool { return s.Name == a.Lobby })
			if a.Err != nil {
				troubles = append(troubles, phrase.New("Account %s@%s: %v", a.Name, state.Name, a.Err))
			} else if a.Listed && a.Joins == 0 && time.Since(lobby.Since) > unreachedAfter {
				troubles = append(troubles, phrase.New(`Nobody has reached "%s". Is %s open to players?`, a.Lobby, a.Addr))
			}
		}
	}
	for _, trouble := range troubles[:min(len(troubles), mostListed)] {
		c.Reply("%s", trouble)
	}
	return nil
}

func (r request) hosts(c *command.Call) error {
	if r.cfg.Cluster != nil {
		return r.listHosts(c)
	}
	online, all := r.accountsOnline()
	if r.switches.get().paused {
		c.Reply("Host 1 (paused): accounts online %d/%d, lobbies %d, games %d.", online, all, len(r.lobbies()), len(r.running()))
	} else {
		c.Reply("Host 1: accounts online %d/%d, lobbies %d, games %d.", online, all, len(r.lobbies()), len(r.running()))
	}
	return nil
}

func (r request) maxGames(c *command.Call) error {
	if c.Has("limit") {
		r.flip(func(s *switchState) { s.maxGames = c.Number("limit") })
		defer r.auditCall(c)
	}
	if limit := r.switches.get().maxGames; limit > 0 {
		c.Reply("Lobbies and games are limited to %d.", limit)
	} else {
		c.Reply("Only the config's max_games limits lobbies and games.")
	}
	return nil
}

func (r request) orderOne(c *command.Call, o link.Order) error {
	game, err := r.numbered(c)
	if err != nil {
		return err
	}
	return r.order(c, game.Key, o)
}

func (r request) order(c *command.Call, key string, o link.Order) error {
	err := r.cfg.Host.Order(r.ctx, key, o)
	if err == nil {
		c.Reply("Done.")
	}
	return explain(err)
}

var downloadPolicies = map[string]link.Downloads{
	"0": link.DownloadsOff, "1": link.DownloadsOn, "2": link.DownloadsOnRequest,
	"off": link.DownloadsOff, "on": link.DownloadsOn, "request": link.DownloadsOnRequest,
}

func (r request) downloads(c *command.Call) error {
	policy, ok := downloadPolicies[stats.Fold(c.Rest)]
	if !ok {
		return command.Refuse("Choose off, on or request.")
	}
	return r.order(c, "", link.Order{Downloads: policy})
}

func (r request) reload(c *command.Call) error {
	needRestart, err := r.cfg.Process.Reload(r.ctx)
	switch {
	case err != nil:
		return command.Refuse("Nothing was changed: %v", err)
	case len(needRestart) > 0:
		c.Reply("Reloaded. These need a restart: %s.", strings.Join(needRestart, ", "))
	default:
		c.Reply("Reloaded.")
	}
	return nil
}

func (r request) exit(c *command.Call) error {
	how, live := cmp.Or(stats.Fold(c.Rest), "idle"), len(r.Games())
	if how == "idle" && live > 0 {
		return command.Refuse("Lobbies and games: %d. Use !exit nice to wait for them, or !exit force.", live)
	}
	r.auditCall(c)
	if how == "force" {
		c.Reply("Stopping now.")
		r.cfg.Process.Stop()
	} else {
		c.Reply("Stopping once the running games have ended.")
		r.cfg.Process.Drain()
	}
	return nil
}
