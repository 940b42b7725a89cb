package game

import (
	"log/slog"
	"net/netip"
	"strings"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

func (ev Joining) apply(g *Game) {
	who := stats.Identity{Realm: ev.Realm, Name: ev.Request.Name}
	if code, why := g.refusal(ev, who); code != 0 {
		g.log(slog.LevelDebug, "refused a join", slog.String("player", who.Name), slog.String("why", why))
		g.write(ev.Conn, encode(g, w3gs.Rejected{Reason: code}))
		g.emit(Close{Conn: ev.Conn})
		return
	}
	g.admit(ev, who, g.seatForJoiner())
}

// refusal gives the code for the client and the cause for the log, or 0.
func (g *Game) refusal(ev Joining, who stats.Identity) (w3gs.RejectReason, string) {
	switch namesake := g.playerNamed(who.Name); {
	case g.phase != link.Lobby:
		return w3gs.RejectStarted, "the game has started"
	case who.Realm == stats.LAN && ev.Request.EntryKey != g.setup.EntryKey:
		return w3gs.RejectWrongKey, "it followed none of the lobby's adverts"
	case !validName(who) || stats.Fold(who.Name) == stats.Fold(g.setup.Options.VirtualHost):
		return w3gs.RejectInvalid, "the name is not allowed"
	case namesake != nil:
		if namesake.Is(who) {
			g.contest(namesake)
		}
		return w3gs.RejectFull, "the name is in use"
	case g.seatsHeldFrom(ev.Address.Addr()) >= g.setup.Options.MaxPerAddress:
		return w3gs.RejectFull, "its address holds max_per_address seats"
	case g.seatForJoiner() < 0:
		return w3gs.RejectFull, "the lobby is full"
	}
	return 0, ""
}

// validName refuses what would break lines or pass for another name on screen.
// Bytes that are not UTF-8 are allowed, and kept.
func validName(who stats.Identity) bool {
	name := stats.Fold(who.Name)
	for _, markup := range []string{"|c", "|r", "|n"} {
		if strings.Contains(name, markup) {
			return false
		}
	}
	return name != "" && len(name) <= w3gs.MaxPlayerName &&
		!strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == 0x7F }) &&
		strings.Trim(name, " ") == name && (who.Realm == stats.LAN || !strings.Contains(name, " "))
}

// seatsHeldFrom counts only for public addresses: a whole LAN party may share a private one.
func (g *Game) seatsHeldFrom(address netip.Addr) int {
	if !address.IsGlobalUnicast() || address.IsPrivate() {
		return 0
	}
	return len(g.members(g.those(func(p *player) bool { return p.address.Addr() == address })))
}

func (g *Game) admit(ev Joining, who stats.Identity, slot int) {
	if g.freeID() == 0 {
		g.unseatVirtualHost()
	}
	p := newPlayer(who, g.freeID(), g.now)
	p.conn, p.address, p.kept.Profile = ev.Conn, ev.Address, ev.Profile
	p.download.progressAt, p.line.received = g.now, 1 // the request to join counts
	others := g.members(g.everyone())
	g.introduce(g.everyone(), p.id, p.Name)
	g.players = append(g.players, p)
	g.seat(p, slot)

	send(g, p.alone(), w3gs.Joined{Table: g.table, Player: p.id, External: p.address})
	if g.lobby.virtualHost != 0 {
		g.introduce(p.alone(), g.lobby.virtualHost, g.setup.Options.VirtualHost)
	}
	for _, other := range others {
		g.introduce(p.alone(), other.id, other.Name)
	}
	send(g, p.alone(), g.setup.Map.Check)
	g.sendSlots()

	g.log(slog.LevelDebug, "player joined", p.attr(), slog.String("realm", p.Realm))
	g.startProof(p, ev.Account)
	g.passOwnership()
	g.interruptStart(p.Name + " joined")
}

// introduce sends no addresses, so that players cannot see each other's.
func (g *Game) introduce(to journal.Audience, id w3gs.PlayerID, name string) {
	send(g, to, w3gs.PlayerInfo{JoinCounter: 2, Player: id, Name: name, Extra: g.setup.Request.Version.PlayerExtra()})
}
