// Package gproxy holds what both ends of a GProxy connection share: the GPS
// packets, which travel between the game's own, and the resend window. Relay is
// the player's end.
package gproxy

import (
	"fmt"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Magic starts every GPS frame.
const Magic = 0xF8

// MapSide is the map width and height by which an advert tells a proxy that the host speaks GPS.
const MapSide = 1984

// MaxEmptyTicks is the most that a host may name in a HostInit.
const MaxEmptyTicks = 9

// LeftForGood is the reason in the Leave that a proxy sends when its game client has vanished.
const LeftForGood w3gs.LeaveReason = 100

// ID names a kind of packet. Its layout may depend on the direction.
type ID byte

// Packet ids.
const (
	IDInit        ID = 1
	IDReconnect   ID = 2
	IDAck         ID = 3
	IDReject      ID = 4
	IDGameVersion ID = 40
)

// Packet is a message that can append its own body.
type Packet interface {
	ID() ID
	Append(b []byte) []byte
}

// Append appends p as a whole frame.
func Append[P Packet](b []byte, p P) []byte {
	return wire.AppendFrame(b, Magic, byte(p.ID()), p.Append)
}

// ParseFromClient decodes what a proxy sends: ClientInit, Reconnect, Ack or
// GameVersion. Any other frame gives w3gs.ErrUnknownPacket and is to be skipped.
func ParseFromClient(f wire.Frame) (Packet, error) { return parse(f, clientParsers) }

// ParseFromHost decodes what a host sends: HostInit, Resumed, Ack, Reject or
// GameVersion. Any other frame gives w3gs.ErrUnknownPacket and is to be skipped.
func ParseFromHost(f wire.Frame) (Packet, error) { return parse(f, hostParsers) }

type parsers map[ID]func(*wire.Reader) (Packet, error)

var (
	clientParsers = parsers{IDInit: parser[ClientInit], IDReconnect: parser[Reconnect], IDAck: parser[Ack], IDGameVersion: parser[GameVersion]}
	hostParsers   = parsers{IDInit: parser[HostInit], IDReconnect: parser[Resumed], IDAck: parser[Ack], IDGameVersion: parser[GameVersion], IDReject: parser[Reject]}
)

func parse(f wire.Frame, table parsers) (Packet, error) {
	decode := table[ID(f.ID())]
	if f.Magic() != Magic || decode == nil {
		return nil, w3gs.ErrUnknownPacket
	}
	p, err := decode(wire.NewReader(f.Body()))
	if err != nil {
		return nil, fmt.Errorf("GPS packet %d: %w", f.ID(), err)
	}
	return p, nil
}

func parser[P Packet, D interface {
	*P
	Decode(*wire.Reader) error
}](r *wire.Reader) (Packet, error) {
	var p P
	err := D(&p).Decode(r)
	return p, err
}

// ClientInit (proxy to host) follows the host's Joined and asks for protection.
type ClientInit struct {
	Version uint32 // of the proxy
}

func (ClientInit) ID() ID { return IDInit }

func (p ClientInit) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.Version)
}

func (p *ClientInit) Decode(r *wire.Reader) error {
	p.Version = r.Uint32()
	return r.Finish()
}

// HostInit (host to proxy) grants protection.
type HostInit struct {
	Port       uint16 // to reconnect to
	Player     w3gs.PlayerID
	Key        uint32 // the only secret
	EmptyTicks uint8  // that go before every tick; the host waits one minute more than this
}

func (HostInit) ID() ID { return IDInit }

func (p HostInit) Append(b []byte) []byte {
	b = append(wire.AppendUint16(b, p.Port), byte(p.Player))
	return append(wire.AppendUint32(b, p.Key), p.EmptyTicks)
}

func (p *HostInit) Decode(r *wire.Reader) error {
	p.Port, p.Player, p.Key, p.EmptyTicks = r.Uint16(), w3gs.PlayerID(r.Uint8()), r.Uint32(), r.Uint8()
	return r.Finish()
}

// Reconnect (proxy to host) is the first frame of a new connection.
type Reconnect struct {
	Player   w3gs.PlayerID
	Key      uint32
	Received uint32 // game frames, since the first connection
}

func (Reconnect) ID() ID { return IDReconnect }

func (p Reconnect) Append(b []byte) []byte {
	return wire.AppendUint32(append(b, byte(p.Player)), p.Key, p.Received)
}

func (p *Reconnect) Decode(r *wire.Reader) error {
	p.Player, p.Key, p.Received = w3gs.PlayerID(r.Uint8()), r.Uint32(), r.Uint32()
	return r.Finish()
}

// Ack (either way) lets the other end forget what has arrived.
type Ack struct {
	Received uint32 // game frames, since the first connection
}

func (Ack) ID() ID { return IDAck }

func (p Ack) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.Received)
}

func (p *Ack) Decode(r *wire.Reader) error {
	p.Received = r.Uint32()
	return r.Finish()
}

// Resumed (host to proxy) accepts a Reconnect. Both ends then resend what the other lacks.
type Resumed Ack

func (Resumed) ID() ID { return IDReconnect }

func (p Resumed) Append(b []byte) []byte {
	return Ack(p).Append(b)
}

func (p *Resumed) Decode(r *wire.Reader) error {
	return (*Ack)(p).Decode(r)
}

// RejectReason says why a Reconnect failed.
type RejectReason uint32

// RejectNotFound says that no game knows the ticket.
const RejectNotFound RejectReason = 2

// Reject (host to proxy) refuses a Reconnect.
type Reject struct {
	Reason RejectReason
}

func (Reject) ID() ID { return IDReject }

func (p Reject) Append(b []byte) []byte {
	return wire.AppendUint32(b, uint32(p.Reason))
}

func (p *Reject) Decode(r *wire.Reader) error {
	p.Reason = RejectReason(r.Uint32())
	return r.Finish()
}

// GameVersion (either way) is an extension. A host sends the version that it
// requires in place of HostInit, and a proxy that knows the packet answers with
// its client's. Other proxies ignore it and so stay unprotected.
type GameVersion struct {
	Major, Minor, Patch, Build uint16
}

func (GameVersion) ID() ID { return IDGameVersion }

func (p GameVersion) Append(b []byte) []byte {
	for _, part := range [...]uint16{p.Major, p.Minor, p.Patch, p.Build} {
		b = wire.AppendUint16(b, part)
	}
	return b
}

func (p *GameVersion) Decode(r *wire.Reader) error {
	p.Major, p.Minor, p.Patch, p.Build = r.Uint16(), r.Uint16(), r.Uint16(), r.Uint16()
	return r.Finish()
}
