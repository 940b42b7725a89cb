// Package bncs codes the packets that a Warcraft III client and a realm
// exchange, for both ends. Where the two directions share an id, the server's
// type is the one named Reply.
package bncs

import (
	"errors"
	"fmt"

	"wisp/w3gs/wire"
)

// Framing.
const (
	Selector = 0x01 // the bare byte that a client sends first
	Magic    = 0xFF // starts every packet

	// MaxPacket is the largest packet that PvPGN sends or accepts.
	MaxPacket = 3072
)

// Lengths in bytes that every PvPGN takes. It ignores a packet with a longer field.
const (
	MaxAccountName = 15
	MaxChannelName = 31
	MaxGameName    = 31
	MaxGameInfo    = 127
	MaxChat        = 254
)

// Errors of decoding.
var (
	ErrMagic   = errors.New("not a realm packet")
	ErrUnknown = errors.New("unknown packet") // the stream is still in step, so it may be skipped
)

// Packet is any packet of this package, as a value.
type Packet interface {
	// ID is the packet's id.
	ID() byte
	appendBody(b []byte) []byte
	// decode ignores its receiver.
	decode(r *wire.Reader) Packet
}

var (
	fromClient = byID(Null{}, Ping{}, AuthInfo{}, AuthCheck{}, AccountCreate{}, AccountLogon{}, LogonProof{},
		GamePort{}, EnterChat{}, JoinChannel{}, ChatCommand{},
		StartAdvert{}, StopAdvert{}, LeaveGame{}, NotifyJoin{}, GameList{}, FriendsList{}, ClanList{})
	fromServer = byID(Null{}, Ping{}, AuthInfoReply{}, AuthCheckReply{}, AccountCreateReply{}, AccountLogonReply{},
		LogonProofReply{}, EnterChatReply{}, ChatEvent{},
		StartAdvertReply{}, GameListReply{}, FriendsListReply{}, ClanListReply{})
)

func byID(packets ...Packet) map[byte]Packet {
	table := make(map[byte]Packet, len(packets))
	for _, p := range packets {
		table[p.ID()] = p
	}
	return table
}

// Append appends each packet with its header.
func Append(b []byte, packets ...Packet) []byte {
	for _, p := range packets {
		b = wire.AppendFrame(b, Magic, p.ID(), p.appendBody)
	}
	return b
}

// DecodeClient decodes what a client sent. The result does not point into f.
func DecodeClient(f wire.Frame) (Packet, error) { return decode(fromClient, f) }

// DecodeServer decodes what a server sent. The result does not point into f.
func DecodeServer(f wire.Frame) (Packet, error) { return decode(fromServer, f) }

// decode lets spare bytes pass, since patched realms add fields at the end.
func decode(table map[byte]Packet, f wire.Frame) (Packet, error) {
	if f.Magic() != Magic {
		return nil, ErrMagic
	}
	kind, ok := table[f.ID()]
	if !ok {
		return nil, fmt.Errorf("%w 0x%02X", ErrUnknown, f.ID())
	}
	r := wire.NewReader(f.Body())
	p := kind.decode(r)
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("realm packet 0x%02X: %w", f.ID(), err)
	}
	return p, nil
}

// decodeList reads count items. It stops at the first error, so a false count costs nothing.
func decodeList[T any](r *wire.Reader, count uint32, item func(*wire.Reader) T) []T {
	var items []T
	for ; count > 0 && r.Err() == nil; count-- {
		items = append(items, item(r))
	}
	return items
}

// Null (0x00) keeps a link alive. A server answers each one; a client must not.
type Null struct{}

// ID implements Packet.
func (Null) ID() byte                   { return 0x00 }
func (Null) appendBody(b []byte) []byte { return b }
func (Null) decode(*wire.Reader) Packet { return Null{} }

// Ping (0x25) is sent by the server and echoed by the client.
type Ping struct{ Cookie uint32 }

// ID implements Packet.
func (Ping) ID() byte                     { return 0x25 }
func (p Ping) appendBody(b []byte) []byte { return wire.AppendUint32(b, p.Cookie) }
func (Ping) decode(r *wire.Reader) Packet { return Ping{r.Uint32()} }
