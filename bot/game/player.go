package game

import (
	"log/slog"
	"math/bits"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"wisp/bot/command"
	"wisp/bot/journal"
	"wisp/stats"
	"wisp/w3gs"
)

type player struct {
	stats.Identity
	id       w3gs.PlayerID
	conn     ConnID // 0 while cut off
	address  netip.AddrPort
	kept     keptPlayer
	joinedAt time.Duration
	heardAt  time.Duration

	proof    proof
	pings    pings
	download download
	loaded   bool
	sync     syncState
	line     line
	seat     seatState
	// queuedFor is the latest place in the queue that holds an action of the player's.
	queuedFor int

	chatLimit   *rate.Limiter // past it, lines are dropped
	publicLimit *rate.Limiter // past it, commands that cost the manager or everybody's attention are refused
	packetLimit *rate.Limiter // past these two, the player is
	actionLimit *rate.Limiter // runs on game time, or actions could pile up while the game waits
}

// seatState is what holds for a player until the lobby ends.
type seatState struct {
	away      bool
	awayUntil time.Duration // when being away stops holding the start
	drafted   bool
	party     int
	invited   *player // to the party
}

// The limits lie far above what a person can cause.
const (
	chatPerSecond, chatBurst              = 5, 40
	publicPerSecond, publicBurst          = 0.5, 6
	packetsPerSecond, packetBurst         = 200, 1000
	actionBytesPerSecond, actionByteBurst = 32 << 10, 256 << 10
)

func newPlayer(who stats.Identity, id w3gs.PlayerID, now time.Duration) *player {
	return &player{
		Identity: who, id: id, joinedAt: now, heardAt: now,
		chatLimit:   rate.NewLimiter(chatPerSecond, chatBurst),
		publicLimit: rate.NewLimiter(publicPerSecond, publicBurst),
		packetLimit: rate.NewLimiter(packetsPerSecond, packetBurst),
		actionLimit: rate.NewLimiter(actionBytesPerSecond, actionByteBurst),
	}
}

func (p *player) alone() journal.Audience { return journal.Only(p.id) }

func (p *player) attr() slog.Attr { return slog.String("player", p.Name) }

// those is the audience of the players for whom ok holds.
func (g *Game) those(ok func(*player) bool) journal.Audience {
	var set journal.Audience
	for _, p := range g.players {
		if ok(p) {
			set |= p.alone()
		}
	}
	return set
}

func (g *Game) everyone() journal.Audience { return g.those(func(*player) bool { return true }) }

// members lists an audience. The list is a copy, so players may be removed while it is walked.
func (g *Game) members(set journal.Audience) []*player {
	list := make([]*player, 0, w3gs.MaxSlots) // a fixed size stays on the caller's stack
	for _, p := range g.players {
		if set.Has(p.id) {
			list = append(list, p)
		}
	}
	return list
}

func (g *Game) names(set journal.Audience) string {
	return listed(g.members(set), func(p *player) string { return p.Name })
}

func headCount(set journal.Audience) int { return bits.OnesCount32(uint32(set)) }

func (g *Game) playerWhere(ok func(*player) bool) *player {
	if i := slices.IndexFunc(g.players, ok); i >= 0 {
		return g.players[i]
	}
	return nil
}

func (g *Game) playerOn(conn ConnID) *player {
	return g.playerWhere(func(p *player) bool { return p.conn == conn })
}

func (g *Game) playerWithID(id w3gs.PlayerID) *player {
	return g.playerWhere(func(p *player) bool { return p.id == id })
}

func (g *Game) playerNamed(name string) *player {
	return g.playerWhere(func(p *player) bool { return stats.Fold(p.Name) == stats.Fold(name) })
}

func (g *Game) inSlotOrder() []*player {
	list := make([]*player, 0, len(g.players))
	for _, s := range g.table.Slots {
		if p := g.playerWithID(s.Player); p != nil {
			list = append(list, p)
		}
	}
	return list
}

// findPlayer resolves any unambiguous part of a name. An exact name wins.
func (g *Game) findPlayer(part string) (*player, error) {
	return findByName(g.players, part, func(p *player) string { return p.Name })
}

func findByName[T any](all []T, part string, nameOf func(T) string) (found T, err error) {
	var names []string
	for _, candidate := range all {
		name := nameOf(candidate)
		if stats.Fold(name) == stats.Fold(part) {
			return candidate, nil
		}
		if strings.Contains(stats.Fold(name), stats.Fold(part)) {
			found, names = candidate, append(names, name)
		}
	}
	switch len(names) {
	case 0:
		return found, command.Refuse("Nobody here is called %s.", part)
	case 1:
		return found, nil
	default:
		return found, command.Refuse("Which one: %s?", strings.Join(names, ", "))
	}
}

// listed joins what row says of each item.
func listed[T any](items []T, row func(T) string) string {
	rows := make([]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return strings.Join(rows, ", ")
}
