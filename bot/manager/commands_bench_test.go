package manager_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/testdata/leaguebench"
)

// instead replaces the examples that need more than their own line, and takes back what they change.
// {entry} is the latest in the audit log, {ban} what it names, and {new} the latest game.
var instead = map[string][]string{
	"ban":        {"ban troll 3d maphack", "unban troll", "ban 192.0.2.0/24", "liftban {ban}", "ban grubby", "undo {entry}"},
	"unban":      nil,
	"liftban":    nil,
	"bans":       {"bans", "bans grubby"},
	"addadmin":   {"addadmin moon", "deladmin moon"},
	"deladmin":   nil,
	"resolve":    {"resolve 1 warned", "undo {entry}"},
	"void":       {"void {new}", "undo {entry}", "void 1", "undo {entry}"},
	"setwinner":  {"setwinner {new} scourge", "undo {entry}"},
	"undo":       nil,
	"newseason":  {"newseason " + sample.League, "undo {entry}"},
	"rerate":     {"rerate " + sample.League},
	"top":        {"top", "top10"},
	"autohostmm": {"map simulated", "autohostmm 5 10 1400 1700 DotA"},
	"unhost":     {"unhost lobby 19"},
	"unqueue":    {"ds", "pubby moon waiting", "unqueue moon", "es"},
	"enforcesg":  {"enforcesg first"},
}

// busyWorld has 500 running games, and 20 lobbies whose players have been looked up.
func busyWorld(b *testing.B, l leaguebench.League, db *store.Store) *world {
	w := newWorld(b)
	w.db, w.east.options.Name, w.maps = db, sample.Realm, append(w.maps, "simulated.w3x")
	settings := manager.Settings{DefaultMap: "6.83", Leagues: []league.Rules{sample.Rules()}, Options: manager.Options{SavesDir: w.dir}}
	require.NoError(b, w.build(settings))
	writeSavedGame(b, filepath.Join(w.dir, "Final.w3z"), filepath.Join(w.dir, "first.w3g"))
	for n := range 520 {
		name := fmt.Sprint("lobby ", n)
		status := link.Status{Key: name, Name: name, Number: n + 1, League: sample.League, Phase: link.Playing, Since: time.Now()}
		for seat := range 10 {
			status.Players = append(status.Players, l.Somebody(10*n+seat))
			if n < 20 {
				status.Phase, status.Host = link.Lobby, "north"
				w.lookup(status.Players[seat], fmt.Sprintf("198.18.%d.%d", n, seat), sample.League)
			}
		}
		w.lobbies[name] = status
		w.Changed(status)
	}
	return w
}

// BenchmarkCommands gives every command once a round, from the realm and, if a game passes it on, from there. They ask about the busiest player.
func BenchmarkCommands(b *testing.B) {
	l, survey := leaguebench.Fill(b), leaguebench.Survey{}
	db, busiest := l.Open(b), sample.Player(0)
	for round := 0; b.Loop(); round++ {
		w, result := busyWorld(b, l, db), link.Result{Game: *l.NewGame()}
		survey.Time("a join", func() { w.lookup(busiest, "192.0.2.1", sample.League) })
		survey.Time("a result", func() { require.NoError(b, w.Report(b.Context(), result)) })
		stored, err := db.SaveResult(b.Context(), &result.Game)
		require.NoError(b, err)
		fill := func(line string) string {
			audit, err := db.Audit(b.Context(), store.Page{Size: 1})
			require.NoError(b, err)
			return strings.NewReplacer("pubby grubby", "pubby sky", "grubby", busiest.Name,
				"{entry}", fmt.Sprint(audit[0].ID), "{ban}", fmt.Sprint(audit[0].Target), "{new}", fmt.Sprint(stored.GameID)).Replace(line)
		}
		for _, info := range manager.Commands(nil) {
			lines, replaced := instead[info.Name]
			if !replaced {
				lines = []string{info.Example}
			}
			for i, line := range lines {
				name, typed := "!"+line, fill(line)
				if strings.HasPrefix(line, "undo") {
					name = "!undo of !" + lines[i-1]
				}
				if info.Where&command.Whisper != 0 {
					survey.Time(name, func() { w.root(typed) })
				}
				if info.Where&(command.Lobby|command.InGame) != 0 {
					survey.Time(name+", in a game", func() { w.askInGame(fmt.Sprint(time.Now().UnixNano()), typed, busiest) })
				}
			}
		}
		require.True(b, slices.ContainsFunc(w.orders, func(o link.Order) bool { return o.Update != nil }), "no lobby heard of the ban")
		require.NoError(b, db.Settle(b.Context()))
	}
	survey.Report(b)
}

func (w *world) askInGame(key, line string, present stats.Identity) {
	caller := command.Caller{Identity: stats.Identity{Realm: sample.Realm, Name: "Boss"}, Place: command.InGame, Role: command.Root, Verified: true}
	replies, err := w.Ask(w.t.Context(), link.Question{Game: key, Caller: caller, Line: "!" + line, Players: []stats.Player{{Identity: present}}})
	require.NoError(w.t, err)
	require.NotEmpty(w.t, replies, line)
}
