package w3gs

import (
	"slices"

	"wisp/w3gs/wire"
)

// Longest chat lines, in bytes.
const (
	MaxLobbyChat = 254
	MaxGameChat  = 127
)

// ChatKind says what a Say or Chat holds.
type ChatKind uint8

// Chat kinds. The requests ask for a change of the sender's own slot.
const (
	LobbyChat       ChatKind = 0x10
	TeamRequest     ChatKind = 0x11
	ColorRequest    ChatKind = 0x12
	RaceRequest     ChatKind = 0x13
	HandicapRequest ChatKind = 0x14
	GameChat        ChatKind = 0x20
)

// Scope is the label of a line in a running game.
type Scope uint32

// Scopes. A private line has ScopePrivate plus the recipient's colour.
const (
	ScopeAll Scope = iota
	ScopeAllies
	ScopeObservers
	ScopePrivate
)

// Chat (host to client) is a line from a player.
type Chat struct {
	To    []PlayerID
	From  PlayerID
	Kind  ChatKind
	Scope Scope  // of GameChat
	Text  string // of LobbyChat and GameChat
	Value uint8  // of a request
}

func (Chat) ID() ID { return IDChat }

func (p Chat) Append(b []byte) []byte {
	b = append(b, byte(len(p.To)))
	for _, to := range p.To {
		b = append(b, byte(to))
	}
	b = append(b, byte(p.From), byte(p.Kind))
	switch p.Kind {
	case GameChat:
		return wire.AppendText(wire.AppendUint32(b, uint32(p.Scope)), p.Text)
	case LobbyChat:
		return wire.AppendText(b, p.Text)
	default:
		return append(b, p.Value)
	}
}

func (p *Chat) Decode(r *wire.Reader) error {
	*p = Chat{}
	ids := r.Bytes(int(r.Uint8()))
	p.To = slices.Grow(p.To, len(ids))
	for _, to := range ids {
		p.To = append(p.To, PlayerID(to))
	}
	p.From, p.Kind = PlayerID(r.Uint8()), ChatKind(r.Uint8())
	switch p.Kind {
	case GameChat:
		p.Scope, p.Text = Scope(r.Uint32()), r.Text()
	case LobbyChat:
		p.Text = r.Text()
	case TeamRequest, ColorRequest, RaceRequest, HandicapRequest:
		p.Value = r.Uint8()
	default:
		r.Fail(ErrUnknownPacket)
	}
	return r.Finish()
}

// Say (client to host) is a line for the players that it names, or a slot request.
type Say Chat

func (Say) ID() ID { return IDSay }

func (p Say) Append(b []byte) []byte {
	return Chat(p).Append(b)
}

func (p *Say) Decode(r *wire.Reader) error {
	return (*Chat)(p).Decode(r)
}
