package dota_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/stats"
	"wisp/stats/dota"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

var (
	colors = []int{1, 2, 3, 4, 5, 7, 8, 9, 10, 11}
	// PIDs differ from colours, as they do in real games.
	pid = func(color int) w3gs.PlayerID { return w3gs.PlayerID(20 - color) }
)

const observer = 12

// match plays a game in which a player's name is "p" and their colour.
type match struct {
	*dota.Fold
	now           time.Duration
	sender        int
	kills, deaths [12]int
}

func newMatch() *match {
	var players []stats.Player
	for _, c := range append([]int{observer}, colors...) {
		players = append(players, stats.Player{
			Identity: stats.Identity{Name: fmt.Sprint("p", c)}, PID: uint8(pid(c)), Color: uint8(c), Team: uint8(c / 6), Observer: c == observer,
		})
	}
	return &match{Fold: dota.New(players), now: 10 * time.Minute, sender: 1}
}

func (m *match) from(color int, group, key string, value int) {
	m.Action(m.now, pid(color), action.AppendSync(nil, dota.File, group, key, int32(value)))
}

func (m *match) send(group, key string, value int) { m.from(m.sender, group, key, value) }

func (m *match) kill(killer, victim int) {
	m.send("Data", fmt.Sprint("Hero", victim), killer)
	m.kills[killer]++
	m.deaths[victim]++
}

func (m *match) totals() {
	for _, c := range colors {
		m.send(strconv.Itoa(c), "1", m.kills[c])
		m.send(strconv.Itoa(c), "2", m.deaths[c])
	}
}

func (m *match) sentinelWins() {
	m.send("Data", "Throne", 10)
	m.totals()
	m.send("Global", "Winner", 1)
	m.send("Global", "m", 9)
	m.send("Global", "s", 30)
}

func (m *match) end() (*stats.DotA, []stats.Event, string) {
	result, events, disputes := m.Result(m.now)
	return result, events, strings.Join(disputes, "\n")
}

func TestHonestGame(t *testing.T) {
	m := newMatch()
	m.send("Data", "Modeapem", 0)
	m.send("2", "9", 'H'<<24|'0'<<16|'0'<<8|'V')
	m.send("2", "8_3", 'I'<<24|'0'<<16|'2'<<8|'T')
	m.kill(2, 7)
	m.send("Data", "Assist3", 7)
	m.send("Data", "Assist4", 7)
	m.send("Data", "Courier8", 2)
	m.send("Data", "Rax121", 2)
	m.sentinelWins()
	m.kill(2, 8) // too late to count

	result, events, disputes := m.end()
	require.Empty(t, disputes)
	require.Equal(t, stats.DotAPlayer{
		PID: 18, Name: "p2", Color: 2, Side: stats.Sentinel, Hero: "H00V", Items: [6]string{3: "I02T"},
		DotAFigures: stats.DotAFigures{Kills: 1, RaxKills: 1, CourierKills: 1},
	}, result.Players[1])
	result.Players = nil
	require.Equal(t, &stats.DotA{Winner: stats.Sentinel, Mode: "apem", Clock: 570 * time.Second, Reporter: "p1"}, result)
	require.Len(t, events, 5)
	require.Equal(t, stats.Event{At: m.now, Kind: stats.EventKill, Actor: "p2", Target: "p7", Detail: "p3, p4", Sender: "p1"}, events[0])
	require.Equal(t, "bottom ranged barracks", events[2].Detail)
}

func TestOtherMapsHaveNoResult(t *testing.T) {
	result, _, _ := newMatch().end()
	require.Nil(t, result)
}

func TestDenyIsNoKill(t *testing.T) {
	m := newMatch()
	m.send("Data", "Tower011", 2)
	m.send("Data", "Tower111", 2)
	m.send("Data", "Hero3", 2)
	result, events, _ := m.end()
	require.Equal(t, stats.DotAFigures{TowerKills: 1}, result.Players[1].DotAFigures)
	require.Equal(t, 1, result.Players[2].Deaths)
	require.Equal(t, []stats.EventKind{stats.EventDeny, stats.EventTower}, []stats.EventKind{events[0].Kind, events[1].Kind})
}

func TestUnfinishedGameKeepsWhatItsEventsShow(t *testing.T) {
	m := newMatch()
	m.kill(2, 7)
	m.send("Data", "Assist2", 8)
	m.send("Data", "CSK2", 40)
	m.send("Data", "CSD2", 4)
	m.send("Data", "NK2", 9)
	m.send("Data", "CK51D6N2", 7)
	result, _, disputes := m.end()
	require.Empty(t, disputes)
	require.Empty(t, result.Winner)
	require.Equal(t, stats.DotAFigures{Kills: 1, Assists: 1, CreepKills: 40, CreepDenies: 4, NeutralKills: 9}, result.Players[1].DotAFigures)
	require.Equal(t, stats.DotAFigures{Deaths: 1, CreepKills: 51, CreepDenies: 6, NeutralKills: 2}, result.Players[5].DotAFigures)
}

func TestSwitchedPlayersCountForTheirNewSide(t *testing.T) {
	m := newMatch()
	m.send("2", "id", 6)
	m.send("7", "id", 2)
	m.send("3", "id", 99) // spoils nothing
	m.send("Data", "Tower011", 2)
	m.sentinelWins()
	result, _, disputes := m.end()
	require.Empty(t, disputes)
	require.Len(t, result.Players, 10)
	require.Equal(t, []stats.Side{stats.Scourge, stats.Sentinel, stats.Sentinel},
		[]stats.Side{result.Players[1].Side, result.Players[2].Side, result.Players[5].Side})
	require.Equal(t, 1, result.Players[1].TowerKills)
}

func TestAfterAShuffleTheFirstSeatSendsTheResult(t *testing.T) {
	m := newMatch()
	m.send("1", "id", 8)
	m.send("9", "id", 1)
	m.kill(9, 1)
	m.send("Data", "Throne", 25)
	m.sender = 9
	m.sentinelWins()
	result, _, disputes := m.end()
	require.Empty(t, disputes)
	require.Equal(t, []string{"sentinel", "p9"}, []string{string(result.Winner), result.Reporter})
	require.Equal(t, stats.Scourge, result.Players[0].Side)
}

func TestResultFromAnUnannouncedFirstSeatNeedsAFallenAncient(t *testing.T) {
	for health, winner := range map[int]stats.Side{10: stats.Sentinel, 75: ""} {
		m := newMatch()
		m.send("Data", "Throne", health)
		m.sender = 9
		m.send("1", "id", 8)
		m.send("9", "id", 1)
		m.sentinelWins()
		result, _, disputes := m.end()
		require.Equal(t, winner, result.Winner)
		require.Contains(t, disputes, "p9")
	}
}

func TestForgedRecordsAreKeptAsEvidenceAndNotCounted(t *testing.T) {
	for _, forger := range []int{9, observer} {
		m := newMatch()
		for range 600 {
			m.now += 100 * time.Millisecond
			m.from(forger, "Data", "Hero1", 9)
		}
		m.from(forger, "Global", "Winner", 2)
		m.sentinelWins()
		result, events, disputes := m.end()
		require.Equal(t, stats.Sentinel, result.Winner)
		require.Zero(t, result.Players[7].Kills)
		require.Equal(t, fmt.Sprintf("p%d sent DotA records in another player's place; 601 were ignored", forger), disputes)
		last := events[len(events)-1]
		require.Equal(t, stats.Event{At: last.At, Kind: stats.EventRejected, Detail: "Data Hero1 9", Sender: fmt.Sprint("p", forger)}, last)
	}
}

func TestEchoesAreHarmless(t *testing.T) {
	m := newMatch()
	m.from(2, "Data", "Hero7", 3)
	m.kill(3, 7)
	result, _, disputes := m.end()
	require.Empty(t, disputes)
	require.Equal(t, 1, result.Players[2].Kills)
}

func TestHandoverAllowsForALeaveInFlight(t *testing.T) {
	m := newMatch()
	m.from(2, "Data", "Hero7", 3)
	m.now += time.Second
	m.Leave(m.now, pid(1))
	m.from(1, "Data", "Hero8", 3)
	m.from(2, "Data", "Hero9", 3)
	result, _, disputes := m.end()
	require.Empty(t, disputes)
	require.Equal(t, 3, result.Players[2].Kills)

	m.from(3, "Global", "Winner", 1)
	m.now += time.Minute
	m.Leave(m.now, pid(2))
	result, _, _ = m.end()
	require.Empty(t, result.Winner, "becoming the sender does not bless an old forgery")
}

func TestDoubtfulResultKeepsItsWinner(t *testing.T) {
	for reason, play := range map[string]func(*match){
		"stood at 100%":            func(m *match) { m.totals(); m.send("Global", "Winner", 1) },
		"without the totals of 10": func(m *match) { m.send("Data", "Throne", 10); m.send("Global", "Winner", 1) },
		"more than once":           func(m *match) { m.sentinelWins(); m.send("Global", "Winner", 2) },
		"most players stayed":      func(m *match) { m.sentinelWins(); m.now += 5 * time.Minute },
		"clock shows 9m30s":        func(m *match) { m.now = time.Minute; m.sentinelWins() },
		"p1 has 300/0/0":           func(m *match) { m.kills[1] = 300; m.sentinelWins() },
		"p1 has a negative total":  func(m *match) { m.kills[1] = -1; m.sentinelWins() },
		"another player's seat":    func(m *match) { m.send("1", "id", 1); m.send("7", "id", 1); m.sentinelWins() },
		"p7 died 200 times": func(m *match) {
			for range 200 {
				m.kill(1, 7)
			}
			m.sentinelWins()
		},
	} {
		t.Run(reason, func(t *testing.T) {
			m := newMatch()
			play(m)
			result, _, disputes := m.end()
			require.Contains(t, disputes, reason)
			require.NotContains(t, disputes, "\n")
			require.Equal(t, stats.Sentinel, result.Winner)
			require.Equal(t, m.kills[1], result.Players[0].Kills)
		})
	}
}

func TestTwoWhoLingerAfterTheEndRaiseNoDoubt(t *testing.T) {
	m := newMatch()
	m.sentinelWins()
	for _, c := range colors[2:] {
		m.Leave(m.now+5*time.Second, pid(c))
	}
	m.now += time.Hour
	_, _, disputes := m.end()
	require.Empty(t, disputes)
}

func TestHonestGamesAreNeverDisputedWhoeverLeaves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, present := newMatch(), append([]int{}, colors...)
		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			m.now += 30 * time.Second
			if i := rapid.IntRange(0, 40).Draw(t, "leaver"); i < len(present) && len(present) > 1 {
				m.Leave(m.now, pid(present[i]))
				present = append(present[:i], present[i+1:]...)
				m.sender = present[0]
			}
			pair := []int{rapid.IntRange(1, 5).Draw(t, "sentinel"), rapid.IntRange(7, 11).Draw(t, "scourge")}
			pair = rapid.Permutation(pair).Draw(t, "order")
			m.kill(pair[0], pair[1])
		}
		if rapid.Bool().Draw(t, "finished") {
			m.sentinelWins()
		}
		result, _, disputes := m.end()
		require.Empty(t, disputes)
		for _, p := range result.Players {
			require.Equal(t, stats.DotAFigures{Kills: m.kills[p.Color], Deaths: m.deaths[p.Color]}, p.DotAFigures)
		}
	})
}

// FuzzFold reads lines of "sender group key value"; a lone sender leaves.
func FuzzFold(f *testing.F) {
	f.Add("1 Data Hero7 2\n1 Data Assist3 7\n1\n2 Data Tower011 8\n2 Data Rax120 2\n2 7 8_5 9\n2 7 id 3\n9 Data CK1D2N3 4\n2 Global Winner 1")
	f.Fuzz(func(t *testing.T, script string) {
		m := newMatch()
		for line := range strings.Lines(script) {
			var sender, value int
			var group, key string
			if n, _ := fmt.Sscan(line, &sender, &group, &key, &value); n == 1 {
				m.Leave(m.now, pid(sender))
			} else {
				m.from(sender, group, key, value)
			}
			m.now += time.Second
		}
		if result, _, _ := m.end(); result != nil {
			require.Contains(t, []stats.Side{"", stats.Sentinel, stats.Scourge}, result.Winner)
			require.Contains(t, []int{0, len(colors)}, len(result.Players))
		}
	})
}
