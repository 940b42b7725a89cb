package game

import (
	"cmp"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

func (ev Ordered) apply(g *Game) {
	if ev.Say != "" {
		g.announce("%s", ev.Say)
	}
	g.setup.Options.Downloads = cmp.Or(ev.Downloads, g.setup.Options.Downloads)
	if ev.Update != nil {
		g.update(*ev.Update)
	}
	if ev.End {
		g.end("An admin ended this game.")
	}
}

func (g *Game) update(u link.Update) {
	meant := func(who stats.Identity) bool { return who.Is(u.Joiner.Identity) }
	for _, v := range g.lobby.visitors {
		if meant(v.who()) && !v.barred && u.Profile.Ban.Bars() {
			g.sendAway(v.Conn)
		}
	}
	p := g.playerWhere(func(p *player) bool { return meant(p.Identity) })
	if p == nil || u.Joiner.Address.IsValid() && u.Joiner.Address != p.address.Addr() {
		return
	}
	fresh, old := u.Profile, p.kept.Profile
	if u.Joiner.League != g.leagueName() {
		fresh.Standing, fresh.Games, fresh.LeaveBan = old.Standing, old.Games, old.LeaveBan
	}
	if p.Realm == stats.LAN {
		fresh.Role, fresh.Reserved = command.Everyone, false
	}
	p.kept.Profile = fresh
	g.keep()
	if fresh.Ban.Bars() && g.phase == link.Lobby {
		g.kick(p, "Removed %s, who is banned: %s", p.Name, fresh.Ban.Phrase())
	}
}
