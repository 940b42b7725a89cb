package gproxy

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// The pace of a Relay.
const (
	AckInterval       = 10 * time.Second
	EmptyTickInterval = time.Minute
	// TickPatience is how long a game client waits for a tick.
	TickPatience = 65 * time.Second

	// lastMoment leaves a connected host the time to refresh its lag screen itself.
	lastMoment = TickPatience - 2*time.Second
)

const (
	relayVersion = 1
	maxHeld      = 64 * w3gs.MaxPacket // bytes of overflows
)

// Relay is the player's end of GProxy: a state machine between a game client
// and a host, with no socket, clock or goroutine. Its owner feeds it frames and
// time, takes its two outputs and caps Backlog. The zero value keeps nothing to resend.
type Relay struct {
	version GameVersion
	player  w3gs.PlayerID
	ticket  HostInit
	granted bool
	ticked  bool // protection starts with the first tick
	cut     bool // until the host accepts a reconnect
	ended   bool

	window   Window
	received uint32
	sinceAck time.Duration

	spent     uint8 // empty ticks, since the last tick from the host
	sinceTick time.Duration
	laggers   []w3gs.Lagger
	held      []byte // overflows wait for their tick, since no empty tick may follow them

	toHost, toGame []byte
}

// NewRelay returns the relay for one game. Of the client's build it needs only
// the low byte, which is all that a realm logon shows, or 0 if that is unknown too.
func NewRelay(version GameVersion) *Relay {
	r := &Relay{version: version}
	r.window.KeepFrom(0)
	return r
}

// TakeForHost hands over the bytes that are due to the host.
func (r *Relay) TakeForHost() (out []byte) {
	out, r.toHost = r.toHost, nil
	return out
}

// TakeForGame hands over the whole frames that are due to the game client.
func (r *Relay) TakeForGame() (out []byte) {
	out, r.toGame = r.toGame, nil
	return out
}

// Ticket is the host's grant of reconnects, if it gave one.
func (r *Relay) Ticket() (HostInit, bool) { return r.ticket, r.granted }

// Ticked tells whether the host has sent a tick.
func (r *Relay) Ticked() bool { return r.ticked }

// Protected tells whether a Cut can be mended.
func (r *Relay) Protected() bool { return r.granted && r.ticked && !r.ended }

// IsCut tells whether the connection was lost and the host has not accepted another.
func (r *Relay) IsCut() bool { return r.cut }

// Ended tells whether the player is out of the game for good.
func (r *Relay) Ended() bool { return r.ended }

// Backlog is the number of bytes kept for resending.
func (r *Relay) Backlog() int { return r.window.Size() }

// SinceTick is how long ago the game client's last tick, real or empty, was due.
func (r *Relay) SinceTick() time.Duration { return r.sinceTick }

// TimeLeft is how long the game client can still go without the host, less a small margin.
func (r *Relay) TimeLeft() time.Duration {
	return time.Duration(r.ticket.EmptyTicks-r.spent)*EmptyTickInterval + lastMoment - r.sinceTick
}

// FromGame takes whole frames from the game client, starting with its Join.
func (r *Relay) FromGame(frames []byte) {
	r.window.Add(frames)
	if !r.cut {
		r.toHost = append(r.toHost, frames...)
	}
}

// FromHost takes one frame and keeps no reference to it. An error means that
// the host broke a rule and the frame was left out; Ended tells if that is fatal.
func (r *Relay) FromHost(frame wire.Frame) error {
	switch {
	case frame.Magic() == Magic:
		return r.receiveGPS(frame)
	case frame.Magic() != w3gs.Magic:
		return fmt.Errorf("frame %x: %w", []byte(frame[:wire.HeaderSize]), w3gs.ErrUnknownPacket)
	case r.cut:
		return errors.New("a game packet came before the reconnect was accepted")
	}
	r.received++
	id := w3gs.ID(frame.ID())
	if id == w3gs.IDTickOverflow && len(r.held) < maxHeld {
		r.held = append(r.held, frame...)
		return nil
	}
	if id == w3gs.IDTick || len(r.held) > 0 {
		for ; r.spent < r.ticket.EmptyTicks; r.spent++ {
			r.toGame = w3gs.Append(r.toGame, w3gs.Tick{})
		}
	}
	r.toGame, r.held = append(append(r.toGame, r.held...), frame...), r.held[:0]
	r.observe(frame)
	return nil
}

// observe leaves a malformed frame for the game client to judge.
func (r *Relay) observe(frame wire.Frame) {
	switch w3gs.ID(frame.ID()) {
	case w3gs.IDTick:
		if !r.granted {
			r.window = Window{} // nobody will acknowledge it
		}
		r.ticked, r.spent, r.sinceTick = true, 0, 0
	case w3gs.IDJoined, w3gs.IDPlayerLeft, w3gs.IDStartLag, w3gs.IDStopLag:
		if packet, err := w3gs.Parse(frame); err == nil {
			r.note(packet)
		}
	}
}

func (r *Relay) note(packet w3gs.Packet) {
	switch packet := packet.(type) {
	case w3gs.Joined:
		r.player = packet.Player
		r.toHost = Append(r.toHost, ClientInit{Version: relayVersion})
	case w3gs.PlayerLeft:
		r.ended = r.ended || packet.Player == r.player
		r.stopLag(packet.Player)
	case w3gs.StopLag:
		r.stopLag(packet.Player)
	case w3gs.StartLag:
		for _, lagger := range packet.Laggers {
			r.stopLag(lagger.Player)
			r.laggers = append(r.laggers, lagger)
		}
	}
}

func (r *Relay) stopLag(id w3gs.PlayerID) {
	r.laggers = slices.DeleteFunc(r.laggers, func(l w3gs.Lagger) bool { return l.Player == id })
}

func (r *Relay) receiveGPS(frame wire.Frame) error {
	packet, err := ParseFromHost(frame)
	if errors.Is(err, w3gs.ErrUnknownPacket) {
		return nil
	}
	switch packet := packet.(type) {
	case HostInit:
		if r.granted || r.ticked || packet.Player != r.player || packet.EmptyTicks > MaxEmptyTicks {
			return fmt.Errorf("a grant of reconnects is repeated, late, for player %d or for too long a wait (%d)", packet.Player, packet.EmptyTicks)
		}
		r.ticket, r.granted = packet, true
	case GameVersion:
		r.toHost = Append(r.toHost, r.versionFor(packet))
	case Ack:
		return r.window.Ack(packet.Received)
	case Resumed:
		return r.resume(packet.Received)
	case Reject:
		r.ended = true
	}
	return err
}

// versionFor completes the client's build from the required one, unless the two differ in what is known.
func (r *Relay) versionFor(required GameVersion) GameVersion {
	own := r.version
	own.Build = required.Build
	if own == required && (r.version.Build == 0 || byte(r.version.Build) == byte(required.Build)) {
		return required
	}
	return r.version
}

func (r *Relay) resume(hostReceived uint32) error {
	if !r.cut {
		return errors.New("a reconnect is accepted that was not asked for")
	}
	missed, err := r.window.Since(hostReceived)
	if err != nil {
		r.ended = true
		return fmt.Errorf("the host resumes after frame %d of %d: %w", hostReceived, r.window.Sent(), err)
	}
	r.toHost, r.cut = append(r.toHost, missed...), false
	return nil
}

// Cut loses the connection and what was not yet taken for it. Unless the relay is Protected, that ends it.
func (r *Relay) Cut() { r.toHost, r.cut, r.ended = nil, true, !r.Protected() }

// Reconnect cuts any old connection and starts the output for a new one.
func (r *Relay) Reconnect() {
	r.Cut()
	r.toHost = Append(nil, Reconnect{Player: r.ticket.Player, Key: r.ticket.Key, Received: r.received})
}

// Advance lets time pass. Call it at least once a second for a real game client.
func (r *Relay) Advance(elapsed time.Duration) {
	if !r.Protected() {
		return
	}
	due := lastMoment
	if r.cut {
		due = EmptyTickInterval
	}
	for r.sinceTick += elapsed; r.sinceTick >= due && r.spent < r.ticket.EmptyTicks; r.sinceTick -= due {
		r.spendEmptyTick()
	}
	if r.sinceAck += elapsed; r.sinceAck >= AckInterval && !r.cut {
		r.sinceAck = 0
		r.toHost = Append(r.toHost, Ack{Received: r.received})
	}
}

// spendEmptyTick closes any lag screen for a moment, because a client takes no tick under one.
func (r *Relay) spendEmptyTick() {
	r.spent++
	for _, lagger := range r.laggers {
		r.toGame = w3gs.Append(r.toGame, w3gs.StopLag(lagger))
	}
	r.toGame = w3gs.Append(r.toGame, w3gs.Tick{})
	if len(r.laggers) > 0 {
		r.toGame = w3gs.Append(r.toGame, w3gs.StartLag{Laggers: r.laggers})
	}
}
