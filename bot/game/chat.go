package game

import (
	"cmp"
	"slices"
	"strings"

	"wisp/bot/command"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/w3gs"
)

// keptLobbyChat bounds the lobby's part of the chat log, in lines. The newest stay.
const keptLobbyChat = 1000

// hear handles a player's chat line or slot request.
func (g *Game) hear(p *player, say w3gs.Say) {
	kind, limit := g.chatForm()
	switch {
	case say.From != p.id || !g.listeners().Has(p.id) || !p.chatLimit.AllowN(g.wallTime(), 1):
	case say.Kind == kind:
		if say.Text != "" && say.Scope < w3gs.ScopePrivate+w3gs.MaxSlots+1 {
			say.Text = say.Text[:w3gs.LineEnd(say.Text, limit)]
			g.hearLine(p, say)
		}
	case g.phase == link.Lobby && !g.lobby.counting:
		g.request(p, say.Kind, say.Value)
	}
}

// discreet are the commands whose lines other players must not see.
var discreet = []string{"say", "w", "report", "ignore", "unignore"}

func (g *Game) hearLine(p *player, say w3gs.Say) {
	g.noteSignOfLife(p)
	line, isCommand := command.Parse(say.Text)
	switch {
	case isCommand && slices.Contains(discreet, line.Command):
	case p.kept.Muted:
		g.tell(p, "You are muted, so nobody saw that.")
	case g.kept.AllMuted && say.Scope == w3gs.ScopeAll:
		g.tell(p, "Chat to all is muted. Your team still hears you.")
	default:
		g.relay(p, say)
	}
	if isCommand {
		g.runCommand(p, line, say.Text)
	} else if strings.EqualFold(say.Text, "?trigger") {
		g.tell(p, "Commands start with ! or a full stop. Try !help.")
	}
}

// listeners are the players whose clients can show chat now.
func (g *Game) listeners() journal.Audience {
	return g.those(func(p *player) bool { return g.phase != link.Loading || p.loaded && g.setup.Options.LoadInGame })
}

// chatForm is the only kind of line that clients show in this phase, and its longest length.
func (g *Game) chatForm() (w3gs.ChatKind, int) {
	if g.phase == link.Lobby {
		return w3gs.LobbyChat, w3gs.MaxLobbyChat
	}
	return w3gs.GameChat, w3gs.MaxGameChat
}

func (g *Game) relay(from *player, say w3gs.Say) {
	to := g.listeners() & g.those(func(p *player) bool {
		return p != from && slices.Contains(say.To, p.id) && !p.kept.Ignores.Has(from.id)
	})
	say.To = g.ids(to)
	send(g, to|journal.Replay, w3gs.Chat(say))
	if g.phase == link.Lobby {
		g.lobby.chat = g.lobby.chat[max(len(g.lobby.chat)-keptLobbyChat+1, 0):]
		g.lobby.chat = append(g.lobby.chat, stats.ChatLine{Name: from.Name, Scope: stats.ChatLobby, Text: say.Text})
	}
}

// ids gives a list that lasts until the next call.
func (g *Game) ids(set journal.Audience) []w3gs.PlayerID {
	ids := g.recipients[:0]
	for _, p := range g.members(set) {
		ids = append(ids, p.id)
	}
	return ids
}

// speaker is the id that the bot speaks through. Clients ignore one that has left.
func (g *Game) speaker() w3gs.PlayerID {
	return cmp.Or(g.lobby.virtualHost, g.kept.Fake, g.players[0].id)
}

// announce says something to everyone.
func (g *Game) announce(format string, args ...any) {
	g.say(g.everyone(), phrase.New(format, args...))
}

// tell says something to one player.
func (g *Game) tell(p *player, format string, args ...any) {
	g.tellText(p, p.kept.Profile.Language.Translate(format, args...))
}

// tellText is tell for words that need no translation.
func (g *Game) tellText(p *player, text string) {
	if g.playerWithID(p.id) == p && g.listeners().Has(p.id) {
		g.sayText(p.alone(), w3gs.ScopePrivate+w3gs.Scope(g.slotOf(p).Color), text)
	}
}

// say gives each listener the words in their own language.
func (g *Game) say(to journal.Audience, words *phrase.Phrase) {
	format, args := words.Parts()
	for to &= g.listeners(); to != 0; {
		language := g.members(to)[0].kept.Profile.Language
		alike := to & g.those(func(p *player) bool { return p.kept.Profile.Language == language })
		g.sayText(alike, w3gs.ScopeAll, language.Translate(format, args...))
		to &^= alike
	}
}

func (g *Game) sayText(to journal.Audience, scope w3gs.Scope, text string) {
	kind, limit := g.chatForm()
	var label string
	if g.lobby.virtualHost == 0 { // or the words would seem to be the borrowed player's
		label = "[" + g.setup.Options.VirtualHost + "] "
	}
	for _, part := range w3gs.SplitText(text, limit-len(label)) {
		send(g, to, w3gs.Chat{To: g.ids(to), From: g.speaker(), Kind: kind, Scope: scope, Text: label + part})
	}
}
