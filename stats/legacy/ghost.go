package legacy

import (
	"cmp"
	"fmt"
	"net/netip"

	"wisp/stats"
	"wisp/stats/store"
)

var ghostLayout = layout{
	games: "games",
	needs: map[string]string{
		"games": "id datetime", "gameplayers": "gameid name colour", "dotagames": "gameid winner", "dotaplayers": "gameid colour",
		"w3mmdplayers": "gameid pid", "w3mmdvars": "gameid pid varname",
		"admins": "name server", "bans": "id name server", "scores": "category name server score",
	},
	realmColumns: map[string][]string{
		"games": {"server", "creatorserver"}, "gameplayers": {"spoofedrealm"}, "admins": {"server"}, "bans": {"server"}, "scores": {"server"},
	},
	read: func(r *run) {
		r.ghostAdmins()
		r.ghostBans()
		r.ghostScores()
		r.ghostGames()
	},
}

func (r *run) ghostAdmins() {
	var name, server string
	t := r.source.table("admins")
	for c := r.query(t, "", r.text(t, "name", &name), r.text(t, "server", &server)); c.next(); {
		r.addAdmin(c, r.identity(server, name))
	}
}

func (r *run) ghostBans() {
	var (
		name, server, ip, stamp, admin, reason, game string
		at                                           int
	)
	t := r.source.table("bans")
	fields := []field{
		r.text(t, "name", &name), r.text(t, "server", &server), r.text(t, "date", &stamp), r.date(t, "date", &at),
		r.text(t, "admin", &admin), r.text(t, "reason", &reason), r.text(t, "gamename", &game),
	}
	if r.BanAddresses {
		fields = append(fields, r.text(t, "ip", &ip))
	}
	for c := r.query(t, "ORDER BY "+t.column("id"), fields...); c.next(); {
		ban := store.Ban{
			// SQLite gives the id of a deleted ban again.
			Key: fmt.Sprintf("%s %d %s %s", r.Bot, c.id, stamp, name), Target: store.Target{Player: r.identity(server, name)},
			Reason: reason, By: r.identity(server, admin), At: unix(at), GameName: game,
		}
		if address, err := netip.ParseAddr(ip); err == nil {
			ban.Range = store.Only(address)
		}
		if name == "" && !ban.Range.IsValid() {
			c.skip("it names no player")
			continue
		}
		r.addBan(ban)
	}
}

func (r *run) ghostScores() {
	var (
		category, name, server string
		tally                  store.Tally
	)
	t := r.source.table("scores")
	c := r.query(t, "", r.text(t, "category", &category), r.text(t, "name", &name), r.text(t, "server", &server), t.number("score", &tally.Rating))
	for c.next() {
		r.addRating(c, category, r.identity(server, name), tally)
	}
}

func (r *run) ghostGames() {
	var (
		row                          gameRow
		player                       playerRow
		server, creatorServer, owner string
		spoofed                      int
	)
	t, p := r.source.table("games"), r.source.table("gameplayers")
	games := r.query(t, "ORDER BY "+t.column("id"), append(r.gameFields(t, &row), r.date(t, "datetime", &row.end),
		r.text(t, "server", &server), r.text(t, "creatorserver", &creatorServer), r.text(t, "ownername", &owner))...)
	players := r.children(p, "gameid", "", append(r.playerFields(p, "colour", &player),
		r.text(p, "name", &player.name), r.text(p, "spoofedrealm", &player.realm), p.number("spoofed", &spoofed))...)
	dota, mmd := r.dota("dotagames", "dotaplayers", "gameid", "colour", "newcolour"), r.mmd()
	for r.nextGame(games) {
		g := row.game(games)
		if g == nil {
			continue
		}
		g.Owner = r.identity(cmp.Or(creatorServer, server), owner)
		for players.of(games.id) {
			if spoofed == 0 { // so no realm does not mean LAN
				player.realm = cmp.Or(player.realm, server, creatorServer)
			}
			player.addTo(g, players, spoofed != 0 || !r.OnlyVerified)
		}
		seat(g)
		dota.addTo(g, games.id)
		mmd.addTo(g, games.id)
		r.addGame(g)
	}
	drain(players, dota.games, dota.players, mmd.players, mmd.vars)
}

// identity is empty without a name.
func (r *run) identity(realm, name string) stats.Identity {
	if name == "" {
		return stats.Identity{}
	}
	return stats.Identity{Realm: r.realm(realm), Name: name}
}
