package manager

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/phrase"
)

// mostListed keeps a list, of one whisper an entry, within about half a minute of a realm's quota.
const mostListed = 6

var listRows = []row{{
	Name: "games", Aliases: []string{"getgames"}, Where: command.OnRealm,
	Summary: "Count the lobbies and running games.", Example: "games",
	Run: request.countGames,
}, {
	Name: "game", Aliases: []string{"getgame", "lobby"}, Args: []command.Arg{gameNumber}, Where: command.OnRealm,
	Summary: "Describe a lobby or game by its number, which never changes.", Example: "game 1",
	Run: func(r request, c *command.Call) error { return r.list(c, nil, request.describe) },
}, {
	Name: "gamesinfo", Where: command.OnRealm, Summary: "Describe the running games.", Example: "gamesinfo",
	Run: func(r request, c *command.Call) error { return r.list(c, r.running(), request.describe) },
}, {
	Name: "gnames", Aliases: []string{"names"}, Args: []command.Arg{gameNumber.Optional()}, Where: command.OnRealm,
	Summary: "List the players of one lobby or game, or of the running games.", Example: "gnames 1",
	Run: func(r request, c *command.Call) error { return r.list(c, r.running(), request.namePlayers) },
}, {
	Name: "lobbies", Where: command.OnRealm, Summary: "List the lobbies with their players.", Example: "lobbies",
	Run: func(r request, c *command.Call) error { return r.list(c, r.lobbies(), request.namePlayers) },
}, {
	Name: "where", Args: []command.Arg{command.Word("player")}, Where: command.OnRealm,
	Summary: "Find a player in the lobbies, games, queue or channel.", Example: "where grubby",
	Run: request.where,
}, {
	Name: "users", Where: command.OnRealm, Summary: "Count the people in lobbies, games and the channel.", Example: "users",
	Run: request.countUsers,
}}

// Games lists the lobbies and running games by number, private ones and their names included.
func (m *Manager) Games() []link.Status { return m.games.all() }

func isLobby(s link.Status) bool { return s.Phase == link.Lobby }

func (m *Manager) running() []link.Status { return slices.DeleteFunc(m.Games(), isLobby) }

func (m *Manager) lobbies() []link.Status {
	return slices.DeleteFunc(m.Games(), func(s link.Status) bool { return !isLobby(s) })
}

func hasNumber(game link.Status, typed string) bool {
	return strings.TrimPrefix(typed, "#") == strconv.Itoa(game.Number)
}

func (r request) numbered(c *command.Call) (link.Status, error) {
	for _, game := range r.Games() {
		if game.Number == c.Number("number") {
			return game, nil
		}
	}
	return link.Status{}, command.Refuse("There is no lobby or game %d. See !lobbies and !gamesinfo.", c.Number("number"))
}

// nameFor hides a private game's name, which is all that it takes to join.
func (r request) nameFor(who stats.Identity, game link.Status) *phrase.Phrase {
	if game.Private && !r.isOwnerOrAdmin(who, game) {
		return phrase.New("(private)")
	}
	return phrase.New(`"%s"`, game.Name)
}

// list shows the game that the call numbers, or else the first of games.
func (r request) list(c *command.Call, games []link.Status, show func(request, *command.Call, link.Status)) error {
	if c.Has("number") {
		game, err := r.numbered(c)
		if err != nil {
			return err
		}
		games = []link.Status{game}
	}
	if len(games) == 0 {
		c.Reply("There are none.")
	}
	shown := min(len(games), mostListed)
	for _, game := range games[:shown] {
		show(r, c, game)
	}
	if rest := games[shown:]; len(rest) > 0 {
		c.Reply("More: %s.", someOf(each(rest, func(s link.Status) string { return fmt.Sprint("#", s.Number) }), halfALine))
	}
	return nil
}

func (r request) describe(c *command.Call, game link.Status) {
	name, owner, minutes := r.nameFor(c.Identity, game), game.Owner.Name, minutesSince(game.Since)
	if owner == "" {
		owner = "-"
	}
	if isLobby(game) {
		c.Reply("Lobby #%d %s: %s, owner %s, players %d/%d, %dm.", game.Number, name, game.Map, owner, len(game.Players), len(game.Players)+game.OpenSlots, minutes)
	} else {
		c.Reply("Game #%d %s: %s, owner %s, players %d, %dm.", game.Number, name, game.Map, owner, len(game.Players), minutes)
	}
}

func (r request) namePlayers(c *command.Call, game link.Status) {
	c.Reply("#%d %s: %s", game.Number, r.nameFor(c.Identity, game), someOf(each(game.Players, func(p stats.Identity) string { return p.Name }), twoLines))
}

func (r request) countGames(c *command.Call) error {
	running := r.running()
	all := len(running)
	rated := len(slices.DeleteFunc(running, func(s link.Status) bool { return s.League == "" }))
	if limit := r.switches.get().maxGames; limit > 0 {
		c.Reply("Lobbies %d, games %d (rated %d), limit %d, queue %d.", len(r.lobbies()), all, rated, limit, len(r.Queue()))
	} else {
		c.Reply("Lobbies %d, games %d (rated %d), queue %d.", len(r.lobbies()), all, rated, len(r.Queue()))
	}
	return nil
}

func (r request) countUsers(c *command.Call) error {
	var inLobbies, inGames, inChannels int
	for _, game := range r.Games() {
		if isLobby(game) {
			inLobbies += len(game.Players)
		} else {
			inGames += len(game.Players)
		}
	}
	for _, state := range r.Realms() {
		inChannels += state.Users
	}
	c.Reply("People in lobbies %d, in games %d, in the channel %d.", inLobbies, inGames, inChannels)
	return nil
}

func (r request) where(c *command.Call) error {
	who := r.subject(c)
	game, playing := r.games.of(who)
	left, hasLeft := r.games.leftBy(who)
	chat, q := r.realm(who.Realm), r.queueOf(who)
	switch {
	case playing && isLobby(game):
		c.Reply("Player %s is in lobby #%d %s.", who.Name, game.Number, r.nameFor(c.Identity, game))
	case playing:
		c.Reply("Player %s is in game #%d %s, at %dm.", who.Name, game.Number, r.nameFor(c.Identity, game), minutesSince(game.Since))
	case q != nil && q.holds(who):
		c.Reply("Player %s is in the queue.", who.Name)
	case hasLeft:
		c.Reply("Player %s left game #%d at %dm.", who.Name, left.number, int(left.after.Minutes()))
	case chat != nil && chat.InChannel(who.Name):
		c.Reply("Player %s is in the channel.", who.Name)
	default:
		c.Reply("Player %s is in none of the bot's games, nor in its channel.", who.Name)
	}
	return nil
}
