package w3gs

import (
	"net/netip"

	"wisp/w3gs/wire"
)

// Join (client to host) asks for a place in a lobby.
type Join struct {
	HostCounter uint32
	EntryKey    uint32 // known only from a LAN advert
	Unknown     uint8
	ListenPort  uint16
	JoinCounter uint32
	Name        string
	Extra       []byte
	Internal    netip.AddrPort
}

func (Join) ID() ID { return IDJoin }

func (p Join) Append(b []byte) []byte {
	b = append(wire.AppendUint32(b, p.HostCounter, p.EntryKey), p.Unknown)
	b = wire.AppendUint32(wire.AppendUint16(b, p.ListenPort), p.JoinCounter)
	b = append(append(wire.AppendText(b, p.Name), byte(len(p.Extra))), p.Extra...)
	return wire.AppendAddr(b, p.Internal)
}

func (p *Join) Decode(r *wire.Reader) error {
	p.HostCounter, p.EntryKey, p.Unknown = r.Uint32(), r.Uint32(), r.Uint8()
	p.ListenPort, p.JoinCounter, p.Name = r.Uint16(), r.Uint32(), r.Text()
	p.Extra, p.Internal = r.Bytes(int(r.Uint8())), r.Addr()
	return r.Err() // no capture of a 1.26 client's request exists, so more bytes are let pass
}

// RejectReason picks the message that a refused client shows.
type RejectReason uint32

// Reasons to refuse a join.
const (
	RejectInvalid  RejectReason = 7
	RejectFull     RejectReason = 9
	RejectStarted  RejectReason = 10
	RejectWrongKey RejectReason = 27
)

// Rejected (host to client) refuses a Join.
type Rejected struct {
	Reason RejectReason
}

func (Rejected) ID() ID { return IDRejected }

func (p Rejected) Append(b []byte) []byte {
	return wire.AppendUint32(b, uint32(p.Reason))
}

func (p *Rejected) Decode(r *wire.Reader) error {
	p.Reason = RejectReason(r.Uint32())
	return r.Finish()
}

// Joined (host to client) accepts a Join.
type Joined struct {
	Table    SlotTable
	Player   PlayerID
	External netip.AddrPort // the joiner as the host sees it
}

func (Joined) ID() ID { return IDJoined }

func (p Joined) Append(b []byte) []byte {
	return wire.AppendAddr(append(p.Table.AppendSized(b), byte(p.Player)), p.External)
}

func (p *Joined) Decode(r *wire.Reader) error {
	p.Table.DecodeSized(r)
	p.Player, p.External = PlayerID(r.Uint8()), r.Addr()
	return r.Finish()
}

// SlotInfo (host to client) replaces the slot table.
type SlotInfo struct {
	Table SlotTable
}

func (SlotInfo) ID() ID { return IDSlotInfo }

func (p SlotInfo) Append(b []byte) []byte {
	return p.Table.AppendSized(b)
}

func (p *SlotInfo) Decode(r *wire.Reader) error {
	p.Table.DecodeSized(r)
	return r.Finish()
}

// PlayerInfo (host to client) introduces another player. Zero addresses keep
// players from connecting to each other.
type PlayerInfo struct {
	JoinCounter        uint32
	Player             PlayerID
	Name               string
	Extra              []byte // see Version.PlayerExtra
	External, Internal netip.AddrPort
}

func (PlayerInfo) ID() ID { return IDPlayerInfo }

func (p PlayerInfo) Append(b []byte) []byte {
	b = append(wire.AppendUint32(b, p.JoinCounter), byte(p.Player))
	b = append(append(wire.AppendText(b, p.Name), byte(len(p.Extra))), p.Extra...)
	return wire.AppendAddr(wire.AppendAddr(b, p.External), p.Internal)
}

func (p *PlayerInfo) Decode(r *wire.Reader) error {
	p.JoinCounter, p.Player, p.Name = r.Uint32(), PlayerID(r.Uint8()), r.Text()
	p.Extra, p.External, p.Internal = r.Bytes(int(r.Uint8())), r.Addr(), r.Addr()
	return r.Finish()
}

// PlayerExtra is what follows the name in a PlayerInfo for v.
func (v Version) PlayerExtra() []byte {
	if v.Minor >= 31 {
		return []byte{0, 0}
	}
	return []byte{0}
}

// LeaveReason says how a player's game ended.
type LeaveReason uint32

// Reasons to leave.
const (
	LeftDisconnected  LeaveReason = 1
	LeftLost          LeaveReason = 7
	LeftLostBuildings LeaveReason = 8
	LeftWon           LeaveReason = 9
	LeftDraw          LeaveReason = 10
	LeftObserver      LeaveReason = 11
	LeftLobby         LeaveReason = 13
)

// Leave (client to host) is a client's goodbye.
type Leave struct {
	Reason LeaveReason
}

func (Leave) ID() ID { return IDLeave }

func (p Leave) Append(b []byte) []byte {
	return wire.AppendUint32(b, uint32(p.Reason))
}

func (p *Leave) Decode(r *wire.Reader) error {
	p.Reason = LeaveReason(r.Uint32())
	return r.Finish()
}

// LeaveAck (host to client) answers a Leave.
type LeaveAck struct{ empty }

func (LeaveAck) ID() ID { return IDLeaveAck }

// PlayerLeft (host to client) tells the others that a player is gone.
type PlayerLeft struct {
	Player PlayerID
	Reason LeaveReason
}

func (PlayerLeft) ID() ID { return IDPlayerLeft }

func (p PlayerLeft) Append(b []byte) []byte {
	return wire.AppendUint32(append(b, byte(p.Player)), uint32(p.Reason))
}

func (p *PlayerLeft) Decode(r *wire.Reader) error {
	p.Player, p.Reason = PlayerID(r.Uint8()), LeaveReason(r.Uint32())
	return r.Finish()
}

// Ping (host to client) asks for a Pong.
type Ping struct {
	Token uint32
}

func (Ping) ID() ID { return IDPing }

func (p Ping) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.Token)
}

func (p *Ping) Decode(r *wire.Reader) error {
	p.Token = r.Uint32()
	return r.Finish()
}

// Pong (client to host) returns the token of a Ping.
type Pong struct {
	Token uint32
}

func (Pong) ID() ID { return IDPong }

func (p Pong) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.Token)
}

func (p *Pong) Decode(r *wire.Reader) error {
	p.Token = r.Uint32()
	return r.Finish()
}

// CountdownStart (host to client) freezes the lobby.
type CountdownStart struct{ empty }

func (CountdownStart) ID() ID { return IDCountdownStart }

// CountdownEnd (host to client) starts the loading screen.
type CountdownEnd struct{ empty }

func (CountdownEnd) ID() ID { return IDCountdownEnd }

// Loaded (client to host) says that the map is loaded.
type Loaded struct{ empty }

func (Loaded) ID() ID { return IDLoaded }

// PlayerLoaded (host to client) passes a Loaded on to everybody.
type PlayerLoaded struct {
	Player PlayerID
}

func (PlayerLoaded) ID() ID { return IDPlayerLoaded }

func (p PlayerLoaded) Append(b []byte) []byte {
	return append(b, byte(p.Player))
}

func (p *PlayerLoaded) Decode(r *wire.Reader) error {
	p.Player = PlayerID(r.Uint8())
	return r.Finish()
}
