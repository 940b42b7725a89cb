package proxy

import (
	"regexp"
	"slices"

	"wisp/bnet"
	"wisp/bot/lang"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// proofWhisper does not match the prompt that holds a code: only the player may send that.
var proofWhisper = regexp.MustCompile(`/w (\S+) sc$`)

// promptedAccount wants the whole prompt, in any language, since other lines quote what players typed.
func promptedAccount(text string) string {
	if match := proofWhisper.FindStringSubmatch(text); match != nil {
		for _, language := range lang.All() {
			if text == language.Translate("To prove your name, type: /w %s sc", match[1]) {
				return match[1]
			}
		}
	}
	return ""
}

// screen follows what the game client is shown up to the loading screen.
type screen struct {
	ownName, hostName string

	self     w3gs.PlayerID // 0 until joined
	loading  bool          // or later
	table    w3gs.SlotTable
	names    map[w3gs.PlayerID]string
	slotless []w3gs.PlayerID // introduced before the last table, and not in it: a virtual host
	greeted  bool
	prompted bool
}

// watch takes a frame from the host. It gives the account that should now get
// an "sc", if any: at most once the advert's host name, and once the one that the host asks for.
func (s *screen) watch(frame wire.Frame) (account string) {
	if s.loading || w3gs.ID(frame.ID()) == w3gs.IDMapPart {
		return ""
	}
	packet, _ := w3gs.Parse(frame) // what cannot be read changes nothing
	switch packet := packet.(type) {
	case w3gs.Joined:
		s.self, s.table = packet.Player, packet.Table
		s.names[s.self] = s.ownName
	case w3gs.PlayerInfo:
		s.forget(packet.Player)
		s.names[packet.Player] = packet.Name
	case w3gs.PlayerLeft:
		s.forget(packet.Player)
	case w3gs.SlotInfo:
		s.table, s.slotless = packet.Table, nil
		for id := range s.names {
			if !s.seated(id) {
				s.slotless = append(s.slotless, id)
			}
		}
	case w3gs.CountdownEnd:
		s.loading = true
	case w3gs.MapCheck: // everybody has been introduced
		return s.advertisedBot()
	case w3gs.Chat:
		return s.promptedBot(packet)
	}
	return ""
}

func (s *screen) forget(id w3gs.PlayerID) {
	delete(s.names, id)
	s.slotless = slices.DeleteFunc(s.slotless, func(other w3gs.PlayerID) bool { return other == id })
}

func (s *screen) seated(id w3gs.PlayerID) bool {
	return slices.ContainsFunc(s.table.Slots, func(slot w3gs.Slot) bool { return slot.Human() && slot.Player == id })
}

// advertisedBot is the advert's host name, unless that is a player's.
func (s *screen) advertisedBot() string {
	if s.greeted {
		return ""
	}
	s.greeted = true
	for id, name := range s.names {
		if s.seated(id) && bnet.SameName(name, s.hostName) {
			return ""
		}
	}
	return s.hostName
}

// promptedBot believes only a virtual host's line to this player alone. Other
// players speak from a slot, and what they can make a bot say goes to everybody.
func (s *screen) promptedBot(chat w3gs.Chat) string {
	if s.prompted || !slices.Contains(s.slotless, chat.From) || !slices.Equal(chat.To, []w3gs.PlayerID{s.self}) {
		return ""
	}
	account := promptedAccount(chat.Text)
	s.prompted = account != ""
	return account
}

// line is a chat frame from the player to itself, or nil where the game shows no chat.
func (s *screen) line(text string, playing bool) []byte {
	kind := w3gs.LobbyChat
	switch {
	case playing:
		kind = w3gs.GameChat
	case s.self == 0 || s.loading:
		return nil
	}
	return w3gs.Append(nil, w3gs.Chat{To: []w3gs.PlayerID{s.self}, From: s.self, Kind: kind, Text: label + text})
}
