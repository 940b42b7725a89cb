package legacy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"wisp/stats"
	"wisp/w3gs"
)

const privateGame = 17 // as gamestate

// gameRow holds what both bots keep of a game.
type gameRow struct {
	name, mapPath, stamp string
	end, seconds, state  int
}

func (r *run) gameFields(t *table, row *gameRow) []field {
	return []field{
		r.text(t, "gamename", &row.name), r.text(t, "map", &row.mapPath), r.text(t, "datetime", &row.stamp),
		t.number("duration", &row.seconds), t.number("gamestate", &row.state),
	}
}

// game starts the game of the cursor's row, or reports the row and gives nil.
func (row *gameRow) game(c *cursor) *stats.Game {
	if row.end <= 0 {
		c.skip("it has no valid date")
		return nil
	}
	length := seconds(row.seconds)
	return &stats.Game{
		// The time as stored keeps apart the games of two databases, wherever their files are moved.
		Key:  fmt.Sprintf("%s %09d %s", c.Bot, c.id, row.stamp),
		Name: row.name, MapPath: row.mapPath, Map: row.mapPath[strings.LastIndexAny(row.mapPath, `\/`)+1:],
		Private: row.state == privateGame, StartedAt: unix(row.end).Add(-length), Duration: length,
	}
}

func seconds(n int) time.Duration { return time.Duration(max(n, 0)) * time.Second }

func unix(n int) time.Time { return time.Unix(int64(n), 0).UTC() }

// playerRow holds what both bots keep of a player's part in a game.
type playerRow struct {
	name, realm, address, reason string
	loadMs, left, team, color    int
}

func (r *run) playerFields(t *table, color string, row *playerRow) []field {
	return []field{
		r.text(t, "ip", &row.address), r.text(t, "leftreason", &row.reason), t.number("loadingtime", &row.loadMs),
		t.number("left", &row.left), t.number("team", &row.team), t.number(color, &row.color),
	}
}

func (row *playerRow) addTo(g *stats.Game, c *children, verified bool) {
	p := stats.Player{
		Identity: stats.Identity{Realm: c.realm(row.realm), Name: row.name}, PID: uint8(len(g.Players) + 1),
		Color: uint8(row.color), Team: uint8(row.team), Verified: verified,
		LoadTime: time.Duration(max(row.loadMs, 0)) * time.Millisecond, LeftAt: seconds(row.left), Left: leaveReason(row.reason),
	}
	p.Address, _ = netip.ParseAddr(row.address) // none is the zero Addr
	switch {
	case p.Name == "":
		c.skip("it names no player")
	case len(g.Players) == w3gs.MaxSlots:
		c.skip("its game is full")
	case slices.ContainsFunc(g.Players, func(other stats.Player) bool { return stats.SameName(other.Name, p.Name) }):
		c.skip("its game has that player already")
	default:
		g.Players = append(g.Players, p)
	}
}

// seat puts the players, who were saved as they left, in the order of their colours, and marks the observers.
func seat(g *stats.Game) {
	const classicObservers = 12
	slices.SortStableFunc(g.Players, func(a, b stats.Player) int { return cmp.Compare(a.Color, b.Color) })
	wide := slices.ContainsFunc(g.Players, func(p stats.Player) bool { return p.Color > classicObservers && p.Color <= w3gs.MaxSlots })
	for i := range g.Players {
		p := &g.Players[i]
		p.Observer = p.Team == w3gs.MaxSlots || p.Team == classicObservers && !wide
	}
}

// leaveReasons are told by the old bots' English wording; the first that fits applies.
var leaveReasons = []struct {
	phrase string
	reason stats.LeaveReason
}{
	{"voluntarily", stats.LeftQuit}, {"kicked by vote", stats.LeftVoteKicked}, {"kicked", stats.LeftKicked},
	{"desync", stats.LeftDesynced}, {"timed out", stats.LeftTimedOut}, {"lagged out", stats.LeftLagged},
	{"automatically dropped", stats.LeftLagged}, {"lost the connection", stats.LeftDisconnected},
	{"unrecoverably dropped", stats.LeftDisconnected}, {"was disconnected", stats.LeftWithHost},
}

// leaveReason keeps prose that it does not know.
func leaveReason(prose string) stats.LeaveReason {
	for _, known := range leaveReasons {
		if strings.Contains(prose, known.phrase) {
			return known.reason
		}
	}
	return cmp.Or(stats.LeaveReason(prose), stats.LeftQuit)
}
