// Package w3gs codes the packets of Warcraft III lobbies and games, in both
// directions. Decoded slices point into the frame that they came from.
package w3gs

import (
	"errors"
	"fmt"

	"wisp/w3gs/wire"
)

// Limits of the protocol, in bytes.
const (
	MaxPacket     = 1460 // a client disconnects on a larger one
	MaxPlayerName = 15
	MaxGameName   = 31
)

// Magic starts every frame.
const Magic = 0xF7

// ID names a kind of packet.
type ID byte

// Packet ids.
const (
	IDPing           ID = 0x01
	IDJoined         ID = 0x04
	IDRejected       ID = 0x05
	IDPlayerInfo     ID = 0x06
	IDPlayerLeft     ID = 0x07
	IDPlayerLoaded   ID = 0x08
	IDSlotInfo       ID = 0x09
	IDCountdownStart ID = 0x0A
	IDCountdownEnd   ID = 0x0B
	IDTick           ID = 0x0C
	IDChat           ID = 0x0F
	IDStartLag       ID = 0x10
	IDStopLag        ID = 0x11
	IDLeaveAck       ID = 0x1B
	IDJoin           ID = 0x1E
	IDLeave          ID = 0x21
	IDLoaded         ID = 0x23
	IDAction         ID = 0x26
	IDKeepalive      ID = 0x27
	IDSay            ID = 0x28
	IDDropVote       ID = 0x29
	IDSearch         ID = 0x2F
	IDGameInfo       ID = 0x30
	IDGameCreated    ID = 0x31
	IDGameRefreshed  ID = 0x32
	IDGameClosed     ID = 0x33
	IDMapCheck       ID = 0x3D
	IDStartDownload  ID = 0x3F
	IDMapSize        ID = 0x42
	IDMapPart        ID = 0x43
	IDMapPartOK      ID = 0x44
	IDPong           ID = 0x46
	IDTickOverflow   ID = 0x48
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

// ErrUnknownPacket marks a frame that Parse has no type for. Clients send
// several such; they are skipped, never punished.
var ErrUnknownPacket = errors.New("unknown packet")

// Parse decodes a frame into a value of its packet's type, such as Ping.
func Parse(f wire.Frame) (Packet, error) {
	parse := parsers[ID(f.ID())]
	if f.Magic() != Magic || parse == nil {
		return nil, ErrUnknownPacket
	}
	p, err := parse(f.Body())
	if err != nil {
		return nil, fmt.Errorf("packet %#02x: %w", f.ID(), err)
	}
	return p, nil
}

func parser[P Packet, D interface {
	*P
	Decode(*wire.Reader) error
}](body []byte) (Packet, error) {
	var p P
	err := D(&p).Decode(wire.NewReader(body))
	return p, err
}

// parseSay is parser[Say] with its packet and reader on the stack, since players can send these at will.
func parseSay(body []byte) (Packet, error) {
	var p Say
	err := p.Decode(wire.NewReader(body))
	return p, err
}

var parsers = [256]func([]byte) (Packet, error){
	IDPing:           parser[Ping],
	IDJoined:         parser[Joined],
	IDRejected:       parser[Rejected],
	IDPlayerInfo:     parser[PlayerInfo],
	IDPlayerLeft:     parser[PlayerLeft],
	IDPlayerLoaded:   parser[PlayerLoaded],
	IDSlotInfo:       parser[SlotInfo],
	IDCountdownStart: parser[CountdownStart],
	IDCountdownEnd:   parser[CountdownEnd],
	IDTick:           parser[Tick],
	IDChat:           parser[Chat],
	IDStartLag:       parser[StartLag],
	IDStopLag:        parser[StopLag],
	IDLeaveAck:       parser[LeaveAck],
	IDJoin:           parser[Join],
	IDLeave:          parser[Leave],
	IDLoaded:         parser[Loaded],
	IDAction:         parser[Action],
	IDKeepalive:      parser[Keepalive],
	IDSay:            parseSay,
	IDDropVote:       parser[DropVote],
	IDSearch:         parser[Search],
	IDGameInfo:       parser[GameInfo],
	IDGameCreated:    parser[GameCreated],
	IDGameRefreshed:  parser[GameRefreshed],
	IDGameClosed:     parser[GameClosed],
	IDMapCheck:       parser[MapCheck],
	IDStartDownload:  parser[StartDownload],
	IDMapSize:        parser[MapSize],
	IDMapPart:        parser[MapPart],
	IDMapPartOK:      parser[MapPartOK],
	IDPong:           parser[Pong],
	IDTickOverflow:   parser[TickOverflow],
}

// empty is the body of packets that say everything by their id.
type empty struct{}

func (empty) Append(b []byte) []byte      { return b }
func (empty) Decode(r *wire.Reader) error { return r.Finish() }
