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
	hcl            string
	start
}

const (
	silenceLimit     = 30 * time.Second
	progressInterval = time.Second
)

func (g *Game) advanceLobby() {
	for _, p := range g.members(g.everyone()) {
		switch {
		case g.due(p.heardAt + silenceLimit):
			g.remove(p, stats.LeftTimedOut)
		case g.advanceProof(p) && g.advanceDownload(p):
			g.pingWhenDue(p)
		}
	}
	if g.abandoned() {
		g.log(slog.LevelInfo, "closing a lobby whose owner is away")
		g.end("The owner is away, so this lobby closes.")
		return
	}
	g.seatVirtualHost()
	if g.lobby.slotsChanged || g.lobby.percentChanged && g.due(g.lobby.slotsSentAt+progressInterval) {
		g.sendSlots()
	}
	g.advanceStart()
}

// abandoned keeps a forgotten lobby from holding its realm account for ever.
func (g *Game) abandoned() bool {
	if g.setup.Request.Owner.Name == "" || g.presentOwner() != nil {
		return false
	}
	return g.due(g.lobby.ownerSeenAt + g.setup.Options.OwnerTimeout)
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

// freeID is 0 when clients hold as many players as they can.
func (g *Game) freeID() w3gs.PlayerID {
	for id := w3gs.PlayerID(1); int(id) <= g.setup.Request.Version.Slots(); id++ {
		if id != g.lobby.virtualHost && g.playerWithID(id) == nil {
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
