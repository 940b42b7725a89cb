package game

import (
	"log/slog"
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

	chatLimit   *rate.Limiter // past it, lines are dropped
	packetLimit *rate.Limiter // past these two, the player is
	actionLimit *rate.Limiter
}

// The limits lie far above what a person can cause.
const (
	chatPerSecond, chatBurst              = 5, 40
	packetsPerSecond, packetBurst         = 200, 1000
	actionBytesPerSecond, actionByteBurst = 32 << 10, 256 << 10
)

func newPlayer(who stats.Identity, id w3gs.PlayerID, now time.Duration) *player {
	return &player{
		Identity: who, id: id, joinedAt: now, heardAt: now,
		chatLimit:   rate.NewLimiter(chatPerSecond, chatBurst),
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
	var list []*player
	for _, p := range g.players {
		if set.Has(p.id) {
			list = append(list, p)
		}
	}
	return list
}

func (g *Game) names(set journal.Audience) string {
	var names []string
	for _, p := range g.members(set) {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}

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
	var list []*player
	for _, s := range g.table.Slots {
		if p := g.playerWithID(s.Player); p != nil {
			list = append(list, p)
		}
	}
	return list
}

// findPlayer resolves any unambiguous part of a name. An exact name wins.
func (g *Game) findPlayer(part string) (*player, error) {
	if p := g.playerNamed(part); p != nil {
		return p, nil
	}
	matches := g.those(func(p *player) bool { return strings.Contains(stats.Fold(p.Name), stats.Fold(part)) })
	switch found := g.members(matches); len(found) {
	case 0:
		return nil, command.Refuse("Nobody here is called %s.", part)
	case 1:
		return found[0], nil
	default:
		return nil, command.Refuse("Which one: %s?", g.names(matches))
	}
}
