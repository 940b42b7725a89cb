package bncs

import (
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// EnterChat (0x0A) ends the logon. Warcraft III leaves both fields empty.
type EnterChat struct{ Name, Stat string }

// ID implements Packet.
func (EnterChat) ID() byte                     { return 0x0A }
func (p EnterChat) appendBody(b []byte) []byte { return wire.AppendText(b, p.Name, p.Stat) }
func (EnterChat) decode(r *wire.Reader) Packet { return EnterChat{r.Text(), r.Text()} }

// EnterChatReply (0x0A) gives the name that others see.
type EnterChatReply struct{ UniqueName, Stat, Account string }

// ID implements Packet.
func (EnterChatReply) ID() byte { return 0x0A }

func (p EnterChatReply) appendBody(b []byte) []byte {
	return wire.AppendText(b, p.UniqueName, p.Stat, p.Account)
}

func (EnterChatReply) decode(r *wire.Reader) Packet {
	return EnterChatReply{r.Text(), r.Text(), r.Text()}
}

// Flags of JoinChannel.
const (
	JoinExisting = 0
	JoinCreate   = 2
)

// JoinChannel (0x0C) enters a channel, and leaves any game.
type JoinChannel struct {
	Flags uint32
	Name  string
}

// ID implements Packet.
func (JoinChannel) ID() byte { return 0x0C }

func (p JoinChannel) appendBody(b []byte) []byte {
	return wire.AppendText(wire.AppendUint32(b, p.Flags), p.Name)
}

func (JoinChannel) decode(r *wire.Reader) Packet { return JoinChannel{r.Uint32(), r.Text()} }

// ChatCommand (0x0E) is talk, or a command if it starts with a slash.
type ChatCommand struct{ Text string }

// ID implements Packet.
func (ChatCommand) ID() byte                     { return 0x0E }
func (p ChatCommand) appendBody(b []byte) []byte { return wire.AppendText(b, p.Text) }
func (ChatCommand) decode(r *wire.Reader) Packet { return ChatCommand{r.Text()} }

// EventKind says what a ChatEvent reports.
type EventKind uint32

// Kinds of ChatEvent.
const (
	EventUserPresent       EventKind = 0x01
	EventUserJoined        EventKind = 0x02
	EventUserLeft          EventKind = 0x03
	EventWhisper           EventKind = 0x04
	EventTalk              EventKind = 0x05
	EventChannel           EventKind = 0x07
	EventUserFlags         EventKind = 0x09
	EventWhisperSent       EventKind = 0x0A // an echo, whose User is the recipient
	EventChannelFull       EventKind = 0x0D
	EventChannelMissing    EventKind = 0x0E
	EventChannelRestricted EventKind = 0x0F
	EventInfo              EventKind = 0x12
	EventError             EventKind = 0x13
)

// ChatEvent (0x0F) is anything that happens in chat.
type ChatEvent struct {
	Kind   EventKind
	Flags  uint32
	Ping   uint32
	Filler [3]uint32
	User   string
	Text   string
}

// ID implements Packet.
func (ChatEvent) ID() byte { return 0x0F }

func (p ChatEvent) appendBody(b []byte) []byte {
	b = wire.AppendUint32(b, uint32(p.Kind), p.Flags, p.Ping)
	return wire.AppendText(wire.AppendUint32(b, p.Filler[:]...), p.User, p.Text)
}

func (ChatEvent) decode(r *wire.Reader) Packet {
	return ChatEvent{EventKind(r.Uint32()), r.Uint32(), r.Uint32(), [3]uint32{r.Uint32(), r.Uint32(), r.Uint32()}, r.Text(), r.Text()}
}

// decodeRoster reads a list of friends or clan members. PvPGN cuts one that
// overflows MaxPacket and leaves its count, so there the whole entries are kept.
func decodeRoster[T any](r *wire.Reader, entry func(*wire.Reader) T) []T {
	const cookieSize = 4
	full := wire.HeaderSize+cookieSize+r.Len() >= MaxPacket
	entries := decodeList(r, uint32(r.Uint8()), entry)
	if full && r.Err() != nil {
		r.Reset(nil)
		return entries[:len(entries)-1]
	}
	return entries
}

// FriendsList (0x65) asks for the account's friends.
type FriendsList struct{}

// ID implements Packet.
func (FriendsList) ID() byte                   { return 0x65 }
func (FriendsList) appendBody(b []byte) []byte { return b }
func (FriendsList) decode(*wire.Reader) Packet { return FriendsList{} }

// Friend is one entry of FriendsListReply.
type Friend struct {
	Name      string
	Flags     uint8 // 1 mutual, 2 do not disturb, 4 away
	Place     uint8 // 0 offline, 1 online, 2 channel, 3 public game, 5 private game
	Product   w3gs.Product
	PlaceName string
}

// FriendsListReply (0x65) lists up to 255 friends.
type FriendsListReply struct{ Friends []Friend }

// ID implements Packet.
func (FriendsListReply) ID() byte { return 0x65 }

func (p FriendsListReply) appendBody(b []byte) []byte {
	b = append(b, byte(len(p.Friends)))
	for _, f := range p.Friends {
		b = append(wire.AppendText(b, f.Name), f.Flags, f.Place)
		b = wire.AppendText(wire.AppendUint32(b, uint32(f.Product)), f.PlaceName)
	}
	return b
}

func (FriendsListReply) decode(r *wire.Reader) Packet {
	return FriendsListReply{decodeRoster(r, func(r *wire.Reader) Friend {
		return Friend{r.Text(), r.Uint8(), r.Uint8(), w3gs.Product(r.Uint32()), r.Text()}
	})}
}

// ClanList (0x7D) asks for the clan's members. An account with no clan gets no reply.
type ClanList struct{ Cookie uint32 }

// ID implements Packet.
func (ClanList) ID() byte                     { return 0x7D }
func (p ClanList) appendBody(b []byte) []byte { return wire.AppendUint32(b, p.Cookie) }
func (ClanList) decode(r *wire.Reader) Packet { return ClanList{r.Uint32()} }

// ClanMember is one entry of ClanListReply.
type ClanMember struct {
	Name      string
	Rank      uint8 // 4 is the chieftain
	Status    uint8 // 0 is offline
	PlaceName string
}

// ClanListReply (0x7D) lists up to 255 members.
type ClanListReply struct {
	Cookie  uint32
	Members []ClanMember
}

// ID implements Packet.
func (ClanListReply) ID() byte { return 0x7D }

func (p ClanListReply) appendBody(b []byte) []byte {
	b = append(wire.AppendUint32(b, p.Cookie), byte(len(p.Members)))
	for _, m := range p.Members {
		b = wire.AppendText(append(wire.AppendText(b, m.Name), m.Rank, m.Status), m.PlaceName)
	}
	return b
}

func (ClanListReply) decode(r *wire.Reader) Packet {
	return ClanListReply{r.Uint32(), decodeRoster(r, func(r *wire.Reader) ClanMember {
		return ClanMember{r.Text(), r.Uint8(), r.Uint8(), r.Text()}
	})}
}
