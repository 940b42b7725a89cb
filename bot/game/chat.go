package game

import (
	"fmt"
	"slices"

	"wisp/bot/command"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// keptLobbyChat bounds the lobby's part of the chat log, in lines. The newest stay.
const keptLobbyChat = 1000

// hear handles a player's chat line or slot request.
func (g *Game) hear(p *player, say w3gs.Say) {
	kind, limit := g.chatForm()
	switch {
	case say.From != p.id || g.phase == link.Loading || !p.chatLimit.AllowN(g.wallTime(), 1):
	case say.Kind == kind:
		if say.Text == "" || say.Scope >= w3gs.ScopePrivate+w3gs.MaxSlots+1 {
			return
		}
		say.Text = say.Text[:w3gs.LineEnd(say.Text, limit)]
		g.relay(p, say)
		if line, ok := command.Parse(say.Text); ok {
			g.runCommand(p, line, say.Text)
		}
	case g.phase == link.Lobby && !g.lobby.counting:
		g.request(p, say.Kind, say.Value)
	}
}

// chatForm is the only kind of line that clients show in this phase, and its longest length.
func (g *Game) chatForm() (w3gs.ChatKind, int) {
	if g.phase == link.Lobby {
		return w3gs.LobbyChat, w3gs.MaxLobbyChat
	}
	return w3gs.GameChat, w3gs.MaxGameChat
}

func (g *Game) relay(from *player, say w3gs.Say) {
	to := g.those(func(p *player) bool { return p != from && slices.Contains(say.To, p.id) })
	say.To = g.ids(to)
	send(g, to|journal.Replay, w3gs.Chat(say))
	if g.phase == link.Lobby {
		log := g.lobby.chat[max(len(g.lobby.chat)-keptLobbyChat+1, 0):]
		g.lobby.chat = append(log, stats.ChatLine{Name: from.Name, Scope: stats.ChatLobby, Text: say.Text})
	}
}

func (g *Game) ids(set journal.Audience) []w3gs.PlayerID {
	var ids []w3gs.PlayerID
	for _, p := range g.members(set) {
		ids = append(ids, p.id)
	}
	return ids
}

// speaker is the id that the bot speaks through. Clients ignore one that has left.
func (g *Game) speaker() w3gs.PlayerID {
	if g.lobby.virtualHost != 0 {
		return g.lobby.virtualHost
	}
	return g.players[0].id
}

// announce says something to everyone.
func (g *Game) announce(format string, args ...any) {
	g.say(g.everyone(), w3gs.ScopeAll, fmt.Sprintf(format, args...))
}

// tell says something to one player.
func (g *Game) tell(p *player, format string, args ...any) {
	if g.playerWithID(p.id) == p {
		g.say(p.alone(), w3gs.ScopePrivate+w3gs.Scope(g.slotOf(p).Color), fmt.Sprintf(format, args...))
	}
}

func (g *Game) say(to journal.Audience, scope w3gs.Scope, text string) {
	if to == 0 || g.phase == link.Loading {
		return
	}
	kind, limit := g.chatForm()
	var label string
	if g.lobby.virtualHost == 0 { // or the words would seem to be the borrowed player's
		label = "[" + g.setup.Options.VirtualHost + "] "
	}
	for _, part := range w3gs.SplitText(text, limit-len(label)) {
		send(g, to, w3gs.Chat{To: g.ids(to), From: g.speaker(), Kind: kind, Scope: scope, Text: label + part})
	}
}
