package game

import (
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/w3gs"
)

// doorstep is what a lobby knows of joiners who have no seat.
type doorstep struct {
	visitors []visitor
	bans     []stats.Player
	// explained are the addresses of barred joiners, with when they were last told why.
	explained map[netip.Addr]time.Duration
}

// visitor is a reserved player whom the realm has yet to vouch for, or a barred one who is reading why.
type visitor struct {
	Joining
	barred bool
	until  time.Duration
}

const (
	maxVisitors     = 8
	maxExplained    = 64
	vouchingLimit   = 8 * time.Second
	readingTime     = 10 * time.Second
	explainInterval = time.Minute
)

// claimsReservation goes by the name alone.
func (g *Game) claimsReservation(who stats.Identity, profile link.Profile) bool {
	return profile.Reserved || who.Is(g.kept.Owner) || slices.ContainsFunc(g.kept.Held, who.Is)
}

func (g *Game) reserved(p *player) bool {
	return p.proof.verified && g.claimsReservation(p.Identity, p.kept.Profile)
}

// exempt players are not displaced, and escape kicks by ping, rating and vote.
func (g *Game) exempt(p *player) bool {
	return g.reserved(p) || g.caller(p).Rights() > command.Everyone
}

func (g *Game) expectsSomebody() bool {
	absent := func(who stats.Identity) bool { return who.Name != "" && g.playerNamed(who.Name) == nil }
	return absent(g.kept.Owner) || slices.ContainsFunc(g.kept.Held, absent)
}

// awaitVouching keeps a reserved name waiting at a full lobby, since a name alone must displace nobody.
func (g *Game) awaitVouching(ev Joining) {
	rival := slices.IndexFunc(g.lobby.visitors, func(v visitor) bool { return !v.barred && v.who().Is(ev.who()) })
	switch {
	case ev.Realm == stats.LAN:
		g.admitReserved(ev)
	case rival >= 0: // the realm's word would fit both
		g.sendAway(g.lobby.visitors[rival].Conn)
		g.refuse(ev, w3gs.RejectFull, "two connections claim one reserved name")
	case len(g.lobby.visitors) == maxVisitors:
		g.refuse(ev, w3gs.RejectFull, "too many wait at the door")
	default:
		g.lobby.visitors = append(g.lobby.visitors, visitor{Joining: ev, until: g.now + vouchingLimit})
		g.emit(Verify{Conn: ev.Conn, Who: ev.who()})
	}
}

func (g *Game) takeVisitor(ok func(visitor) bool) (v visitor, found bool) {
	i := slices.IndexFunc(g.lobby.visitors, ok)
	if i < 0 {
		return v, false
	}
	v, g.lobby.visitors = g.lobby.visitors[i], slices.Concat(g.lobby.visitors[:i], g.lobby.visitors[i+1:])
	return v, true
}

func (g *Game) admitVouched(conn ConnID) {
	v, found := g.takeVisitor(func(v visitor) bool { return v.Conn == conn && !v.barred })
	if !found {
		return
	}
	if code, why := g.refusal(v.Joining); code != 0 { // things may have changed in the meantime
		g.refuse(v.Joining, code, why)
	} else if barrier := g.barrier(v.Joining); barrier != nil {
		g.turnAway(v.Joining, barrier)
	} else {
		g.admitReserved(v.Joining)
	}
}

// admitReserved takes an open slot, else a closed one, else that of the last unreserved joiner with the least of the map.
func (g *Game) admitReserved(ev Joining) {
	closed := slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool { return s.Status == w3gs.SlotClosed })
	var displaced *player
	percent := func(p *player) int { return int(g.slotOf(p).Download) % w3gs.DownloadUnknown }
	for _, p := range g.players {
		if !g.exempt(p) && (displaced == nil || percent(p) <= percent(displaced)) {
			displaced = p
		}
	}
	switch {
	case g.seatForJoiner() >= 0:
	case closed >= 0:
		g.vacate(closed, w3gs.SlotOpen)
	case displaced != nil:
		g.kick(displaced, "%s makes room for %s, who has a reserved slot.", displaced.Name, ev.Request.Name)
	default:
		g.refuse(ev, w3gs.RejectFull, "every slot is reserved")
		return
	}
	g.admit(ev, true)
}

// sendAway ends the wait of a connection, if it is a visitor's.
func (g *Game) sendAway(conn ConnID) {
	switch v, found := g.takeVisitor(func(v visitor) bool { return v.Conn == conn }); {
	case !found:
	case v.barred:
		g.emit(Close{Conn: conn})
	default:
		g.refuse(v.Joining, w3gs.RejectFull, "the lobby is full, and the realm has not vouched for the reserved name")
	}
}

func (g *Game) advanceDoorstep() {
	for _, v := range g.lobby.visitors {
		if g.due(v.until) {
			g.sendAway(v.Conn)
		}
	}
}

func (g *Game) clearDoorstep() {
	for _, v := range g.lobby.visitors {
		g.sendAway(v.Conn)
	}
}

// barrier says which ban or limit keeps a joiner out, or gives nil.
func (g *Game) barrier(ev Joining) *phrase.Phrase {
	if ev.Profile.Ban.Bars() {
		return phrase.New("%s is banned: %s", ev.Request.Name, ev.Profile.Ban.Phrase())
	}
	for _, ban := range g.lobby.bans {
		if ban.Is(ev.who()) || isPublic(ban.Address) && ban.Address == ev.Address.Addr() && !g.claimsReservation(ev.who(), ev.Profile) {
			return phrase.New("%s is banned from this lobby.", ev.Request.Name)
		}
	}
	return g.shortfall(ev.who(), ev.Profile)
}

// turnAway tells the lobby once for each address, and the joiner once a minute.
func (g *Game) turnAway(ev Joining, why *phrase.Phrase) {
	l, address := &g.lobby, ev.Address.Addr()
	last, known := l.explained[address]
	slot := slices.IndexFunc(g.setup.Map.Table.Slots, isOpen)
	if known && g.now < last+explainInterval || !known && len(l.explained) == maxExplained || len(l.visitors) == maxVisitors || slot < 0 {
		g.refuse(ev, w3gs.RejectFull, why.String())
		return
	}
	if !known {
		g.log(slog.LevelInfo, "turned a player away", slog.String("why", why.String()))
		g.announce("%s", why)
	}
	if l.explained == nil {
		l.explained = map[netip.Addr]time.Duration{}
	}
	l.explained[address] = g.now
	l.visitors = append(l.visitors, visitor{Joining: ev, barred: true, until: g.now + readingTime})
	g.showEmptyLobby(ev, slot, ev.Profile.Language.Translate("%s", why))
}

// showEmptyLobby is the only way to give a reason, as a refusal carries no text. The real lobby sees none of it.
func (g *Game) showEmptyLobby(ev Joining, slot int, text string) {
	const host, guest = 1, 2
	table := g.setup.Map.Table
	table.Slots = slices.Clone(table.Slots)
	table.Slots[slot].Player, table.Slots[slot].Status = guest, w3gs.SlotTaken
	packets := []w3gs.Packet{
		w3gs.Joined{Table: table, Player: guest, External: ev.Address},
		g.playerInfo(host, g.setup.Options.VirtualHost), g.setup.Map.Check, w3gs.SlotInfo{Table: table},
	}
	for _, part := range w3gs.SplitText(text, w3gs.MaxLobbyChat) {
		packets = append(packets, w3gs.Chat{To: []w3gs.PlayerID{guest}, From: host, Kind: w3gs.LobbyChat, Text: part})
	}
	for _, packet := range packets {
		g.write(ev.Conn, encode(g, packet))
	}
}
