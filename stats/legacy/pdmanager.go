package legacy

import (
	"fmt"

	"wisp/stats"
	"wisp/stats/store"
)

// Ladder is the league that gets pd-manager's ratings.
const Ladder = "ladder"

const (
	lastPlayerLevel = 1000 // a higher access level makes an admin
	gameBan         = 5    // as the type of a row of the log
)

var pdLayout = layout{
	games: "new_game",
	needs: map[string]string{
		"new_game": "id datetime", "new_gameplayer": "game_id player_id color", "new_player": "id name server_id",
		"new_div1dotagame": "game_id winner", "new_div1dotaplayer": "game_id color",
		"new_customdotagame": "game_id winner", "new_customdotaplayer": "game_id color",
		"new_div1_stats_dota": "id rating", "new_ban_group": "id datetime duration",
	},
	realmColumns: map[string][]string{"new_player": {"server_id"}},
	read: func(r *run) {
		r.pdAdmins()
		r.pdBans()
		r.pdRatings()
		r.pdGames()
	},
}

// account joins new_player on a column of another table.
func (r *run) account(on string, name, server *string) (join string, fields []field) {
	t := r.source.table("new_player")
	return fmt.Sprintf("LEFT JOIN %s ON %s = %s", t, t.column("id"), on), []field{r.text(t, "name", name), r.text(t, "server_id", server)}
}

// holders streams the players who are linked to a row of t.
func (r *run) holders(t *table, link, where string, name, server *string, fields ...field) *cursor {
	if !t.exists() {
		return r.query(t, "")
	}
	p := r.source.table("new_player")
	rest := fmt.Sprintf("JOIN %s ON %s = %s %s", t, t.column("id"), p.column(link), where)
	return r.query(p, rest, append(fields, r.text(p, "name", name), r.text(p, "server_id", server))...)
}

func (r *run) pdAdmins() {
	var name, server string
	t := r.source.table("new_player")
	where := fmt.Sprintf("WHERE %s > %d", t.column("access_level"), lastPlayerLevel)
	for c := r.query(t, where, r.text(t, "name", &name), r.text(t, "server_id", &server)); c.next(); {
		r.addAdmin(c, r.identity(server, name))
	}
}

// pdBans gives each name of a ban group that group's latest ban, running or past.
func (r *run) pdBans() {
	var (
		name, server, reason string
		at, length, level    int
	)
	t, log := r.source.table("new_ban_group"), r.source.table("new_log")
	fields := []field{t.number("datetime", &at), t.number("duration", &length), r.source.table("new_player").number("access_level", &level)}
	if log.exists() {
		latest := fmt.Sprintf("(SELECT %s FROM %s WHERE %s = %s AND %s = %d ORDER BY %s DESC LIMIT 1)",
			log.column("public_description"), log, log.column("ban_group_id"), t.column("id"), log.column("type"), gameBan, log.column("id"))
		fields = append(fields, field{latest, text{&reason, r.decoder}})
		if rows := r.count(log); rows > 0 {
			r.Skipped(Skip{"tables", fmt.Sprintf("%s (%d rows)", log.name, rows), "only the reason of each player's latest ban is taken from it"})
		}
	}
	for c := r.holders(t, "ban_group_id", "WHERE "+t.column("datetime")+" > 0", &name, &server, fields...); c.next(); {
		ban := store.Ban{
			// A new offence lengthens a running ban.
			Key: fmt.Sprintf("%s %d %d %d", r.Bot, c.id, at, length), Target: store.Target{Player: r.identity(server, name)},
			Reason: reason, At: unix(at),
		}
		if length != 0 {
			ban.Until = ban.At.Add(seconds(length))
		}
		switch {
		case name == "":
			c.skip("its ban names no player")
		case level > lastPlayerLevel:
			c.skip("its ban did not hold, since admins were exempt")
		default:
			r.addBan(ban)
		}
	}
}

func (r *run) pdRatings() {
	var (
		name, server string
		tally        store.Tally
	)
	t := r.source.table("new_div1_stats_dota")
	c := r.holders(t, "div1_stats_dota_id", "", &name, &server,
		t.number("rating", &tally.Rating), t.number("highest_rating", &tally.Highest), t.number("games", &tally.Games),
		t.number("wins", &tally.Wins), t.number("loses", &tally.Losses), t.number("draws", &tally.Draws), t.number("games_left", &tally.Leaves))
	for c.next() {
		r.addRating(c, Ladder, r.identity(server, name), tally)
	}
	p := r.source.table("new_player")
	unowned := fmt.Sprintf("WHERE %s NOT IN (SELECT %s FROM %s)", t.column("id"), p.column("div1_stats_dota_id"), p)
	for c := r.query(t, unowned); c.next(); {
		c.skip("no player has this rating")
	}
}

func (r *run) pdGames() {
	var (
		row                gameRow
		player             playerRow
		owner, ownerServer string
		running, remade    int
	)
	t, p := r.source.table("new_game"), r.source.table("new_gameplayer")
	join, fields := r.account(t.column("creator_player_id"), &owner, &ownerServer)
	fields = append(fields, t.number("datetime", &row.end), t.number("game_in_progress", &running), t.number("rmk", &remade))
	games := r.query(t, join+" ORDER BY "+t.column("id"), append(fields, r.gameFields(t, &row)...)...)
	join, fields = r.account(p.column("player_id"), &player.name, &player.realm)
	players := r.children(p, "game_id", join, append(fields, r.playerFields(p, "color", &player)...)...)
	// pd-manager counts wins by the side in the lobby.
	ladder := r.dota("new_div1dotagame", "new_div1dotaplayer", "game_id", "color", "color")
	custom := r.dota("new_customdotagame", "new_customdotaplayer", "game_id", "color", "color")
	for r.nextGame(games) {
		if running != 0 {
			games.skip("the game never ended")
			continue
		}
		g := row.game(games)
		if g == nil {
			continue
		}
		g.Owner = r.identity(ownerServer, owner)
		for players.of(games.id) {
			player.addTo(g, players, true)
		}
		seat(g)
		ladder.addTo(g, games.id)
		custom.addTo(g, games.id)
		if remade != 0 {
			g.Vote = &stats.Vote{Kind: stats.VoteRemake, At: g.Duration}
		}
		r.addGame(g)
	}
	drain(players, ladder.games, ladder.players, custom.games, custom.players)
}
