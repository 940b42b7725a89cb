package game

import (
	"log/slog"
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// lobby is the state that ends with the countdown.
type lobby struct {
	virtualHost  w3gs.PlayerID // 0 while there is no room for it
	slotsChanged bool
	slotsSentAt  time.Duration
	// percentChanged is a slot change that can wait for progressInterval.
	percentChanged bool
	ownerSeenAt    time.Duration
	chat           []stats.ChatLine
	ownerHeardAt   time.Duration
	idleWarned     bool
	start
	doorstep
	rehosting
	notice  notice
	draft   draft
	limits  limits
	parties int // numbers given out
}

const (
	silenceLimit     = 30 * time.Second
	progressInterval = time.Second
	idleWarning      = time.Minute
)

func (g *Game) advanceLobby() {
	for _, p := range g.members(g.everyone()) {
		switch {
		case g.due(p.heardAt + silenceLimit):
			g.remove(p, stats.LeftTimedOut)
		case g.meetsLimits(p) && g.advanceProof(p) && g.advanceDownload(p):
			g.pingWhenDue(p)
		}
	}
	if g.closeIfForgotten(); g.phase == link.Over {
		g.log(slog.LevelInfo, "closed a forgotten lobby")
		return
	}
	g.advanceDoorstep()
	g.repeatNotice()
	g.balanceOwnerless()
	g.seatVirtualHost()
	if g.lobby.slotsChanged || g.lobby.percentChanged && g.due(g.lobby.slotsSentAt+progressInterval) {
		g.sendSlots()
	}
	g.advanceStart()
}

// closeIfForgotten keeps a lobby that a player asked for from holding its realm account for ever.
func (g *Game) closeIfForgotten() {
	o, l := g.setup.Options, &g.lobby
	switch {
	case g.setup.Request.Owner.Name == "" || l.counting:
	case o.LobbyTimeout > 0 && g.due(o.LobbyTimeout):
		g.end("This lobby has been open too long, so it closes.")
	case g.presentOwner() == nil:
		if g.due(l.ownerSeenAt + o.OwnerTimeout) {
			g.end("The owner is away, so this lobby closes.")
		}
	case o.IdleTimeout == 0:
	case g.due(l.ownerHeardAt + o.IdleTimeout):
		g.end("The owner is idle, so this lobby closes.")
	case !l.idleWarned && o.IdleTimeout > idleWarning && g.due(l.ownerHeardAt+o.IdleTimeout-idleWarning):
		l.idleWarned = true
		g.announce("This lobby closes in a minute unless %s says something.", g.kept.Owner.Name)
	}
}

func (g *Game) noteSignOfLife(p *player) {
	if p.Is(g.kept.Owner) {
		g.lobby.ownerHeardAt, g.lobby.idleWarned = g.now, false
	}
}

func (g *Game) presentOwner() *player {
	return g.playerWhere(func(p *player) bool { return p.Is(g.kept.Owner) })
}

// passOwnership gives an ownerless LAN lobby to whoever has been there longest.
func (g *Game) passOwnership() {
	if !g.setup.LANOnly || g.setup.Request.Owner.Name != "" || g.presentOwner() != nil {
		return
	}
	g.kept.Owner = stats.Identity{}
	if len(g.players) > 0 {
		g.kept.Owner = g.players[0].Identity
		g.tell(g.players[0], "You own this game. Type !start to begin, or !help.")
	}
}

func (g *Game) slotsChange() { g.lobby.slotsChanged, g.out.Changed = true, true }

func (g *Game) sendSlots() {
	send(g, g.everyone(), w3gs.SlotInfo{Table: g.table})
	g.lobby.slotsChanged, g.lobby.percentChanged, g.lobby.slotsSentAt = false, false, g.now
}

// seatVirtualHost gives the bot a player id to speak through, if one is free.
func (g *Game) seatVirtualHost() {
	if g.lobby.virtualHost != 0 {
		return
	}
	if g.lobby.virtualHost = g.freeID(); g.lobby.virtualHost != 0 {
		g.introduce(g.everyone(), g.lobby.virtualHost, g.setup.Options.VirtualHost)
	}
}

func (g *Game) unseatVirtualHost() {
	if g.lobby.virtualHost != 0 {
		send(g, g.everyone(), w3gs.PlayerLeft{Player: g.lobby.virtualHost, Reason: w3gs.LeftLobby})
		g.lobby.virtualHost = 0
	}
}

// claimID takes the virtual host's if there is no other.
func (g *Game) claimID() w3gs.PlayerID {
	if g.freeID() == 0 {
		g.unseatVirtualHost()
	}
	return g.freeID()
}

// freeID is 0 when clients hold as many players as they can.
func (g *Game) freeID() w3gs.PlayerID {
	for id := w3gs.PlayerID(1); int(id) <= g.setup.Request.Version.Slots(); id++ {
		if id != g.lobby.virtualHost && id != g.kept.Fake && g.playerWithID(id) == nil && g.savedSlot(id) < 0 {
			return id
		}
	}
	return 0
}

func (Unhosted) apply(g *Game) {
	if g.phase == link.Lobby {
		g.end("This lobby was closed.")
	}
}
