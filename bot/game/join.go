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
	code, why := g.refusal(ev)
	switch barrier := g.barrier(ev); {
	case code != 0:
		g.refuse(ev, code, why)
	case barrier != nil:
		g.turnAway(ev, barrier)
	case g.resumesSave() || g.seatForJoiner() >= 0:
		g.admit(ev, ev.Realm == stats.LAN) // the entry key is all that a LAN name can show
	case g.claimsReservation(ev.who(), ev.Profile):
		g.awaitVouching(ev)
	default:
		g.refuse(ev, w3gs.RejectFull, "the lobby is full")
	}
}

func (ev Joining) who() stats.Identity { return stats.Identity{Realm: ev.Realm, Name: ev.Request.Name} }

func (g *Game) refuse(ev Joining, code w3gs.RejectReason, why string) {
	g.log(slog.LevelDebug, "refused a join", slog.String("player", ev.Request.Name), slog.String("why", why))
	g.write(ev.Conn, encode(g, w3gs.Rejected{Reason: code}))
	g.emit(Close{Conn: ev.Conn})
}

// refusal gives the code for the client and the cause for the log, or 0.
func (g *Game) refusal(ev Joining) (w3gs.RejectReason, string) {
	who := ev.who()
	switch namesake := g.playerNamed(who.Name); {
	case g.phase != link.Lobby:
		return w3gs.RejectStarted, "the game has started"
	case who.Realm == stats.LAN && ev.Request.EntryKey != g.setup.EntryKey, who.Realm != stats.LAN && ev.Account == "":
		return w3gs.RejectWrongKey, "it followed none of the lobby's adverts"
	case !validName(who) || g.isOwnName(who.Name):
		return w3gs.RejectInvalid, "the name is not allowed"
	case namesake != nil:
		if namesake.Is(who) {
			g.contest(namesake)
		}
		return w3gs.RejectFull, "the name is in use"
	case g.seatsHeldFrom(ev.Address.Addr()) >= g.setup.Options.MaxPerAddress:
		return w3gs.RejectFull, "its address holds max_per_address seats"
	case g.resumesSave() && !g.savedSlotIsOpen(who.Name):
		return w3gs.RejectFull, "the saved game has no such player"
	}
	return 0, ""
}

func (g *Game) isOwnName(name string) bool {
	return stats.Fold(name) == stats.Fold(g.setup.Options.VirtualHost) || stats.Fold(name) == stats.Fold(fakeName)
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

// isPublic leaves out the addresses that a whole LAN party may share.
func isPublic(address netip.Addr) bool { return address.IsGlobalUnicast() && !address.IsPrivate() }

func (g *Game) seatsHeldFrom(address netip.Addr) int {
	return headCount(g.those(func(p *player) bool { return isPublic(address) && p.address.Addr() == address }))
}

// admit seats a joiner for whom there is room.
func (g *Game) admit(ev Joining, verified bool) {
	id, slot := g.savedID(ev.Request.Name), g.seatForJoiner()
	if g.resumesSave() {
		slot = g.savedSlot(id)
	} else {
		id = g.claimID()
	}
	p := newPlayer(ev.who(), id, g.now)
	p.conn, p.address, p.kept.Profile, p.kept.Account = ev.Conn, ev.Address, ev.Profile, ev.Account
	p.proof.verified, p.proof.verifiedAt, p.kept.Pinned = verified, g.now, p.Is(g.kept.Owner)
	p.download.progressAt, p.line.received = g.now, 1 // the request to join counts
	others := g.members(g.everyone())
	g.introduce(g.everyone(), p.id, p.Name)
	g.players = append(g.players, p)
	g.occupy(slot, p.id)

	send(g, p.alone(), w3gs.Joined{Table: g.table, Player: p.id, External: p.address})
	if g.lobby.virtualHost != 0 {
		g.introduce(p.alone(), g.lobby.virtualHost, g.setup.Options.VirtualHost)
	}
	for _, fake := range g.fakes() {
		g.introduce(p.alone(), fake.ID, fake.Name)
	}
	for _, other := range others {
		g.introduce(p.alone(), other.id, other.Name)
	}
	send(g, p.alone(), g.setup.Map.Check)
	g.sendSlots()

	g.log(slog.LevelDebug, "player joined", p.attr(), slog.String("realm", p.Realm))
	if !verified {
		g.emit(Verify{Conn: p.conn, Who: p.Identity})
	}
	g.greet(p)
	g.noteSignOfLife(p)
	g.passOwnership()
	g.interruptStart("Start cancelled: %s joined.", p.Name)
	g.callPick()
}

func (g *Game) introduce(to journal.Audience, id w3gs.PlayerID, name string) {
	send(g, to, g.playerInfo(id, name))
}

// playerInfo holds no addresses, so that players cannot see each other's.
func (g *Game) playerInfo(id w3gs.PlayerID, name string) w3gs.PlayerInfo {
	return w3gs.PlayerInfo{JoinCounter: 2, Player: id, Name: name, Extra: g.setup.Request.Version.PlayerExtra()}
}
