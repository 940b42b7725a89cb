package client

import (
	"errors"
	"fmt"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

const (
	ackInterval       = 10 * time.Second
	emptyTickInterval = time.Minute
)

// proxy is the part of a player that GProxy would be.
type proxy struct {
	ticket   gproxy.HostInit
	granted  bool
	ticked   bool // protection starts with the first tick
	cut      bool // until the host accepts a reconnect
	window   gproxy.Window
	received uint32
	spent    uint8 // empty ticks, since the last one from the host
	sinceAck time.Duration
}

// Ticket is the host's grant of reconnects, if it gave one.
func (p *Player) Ticket() (gproxy.HostInit, bool) { return p.proxy.ticket, p.proxy.granted }

// IsCut tells whether the player was cut off and the host has not taken it back.
func (p *Player) IsCut() bool { return p.proxy.cut }

// Cut loses the connection and any output not yet taken. A player behind GProxy
// keeps what it sends from now on for Reconnect, provided that a tick has come.
// Any other is gone.
func (p *Player) Cut() {
	p.out, p.proxy.cut = nil, true
	if !p.proxy.ticked {
		p.phase = Gone
	}
}

// Reconnect cuts any old connection and starts the output for a new one. If
// the host refuses, the phase becomes Gone.
func (p *Player) Reconnect() {
	p.Cut()
	ticket := p.proxy.ticket
	p.out = gproxy.Append(nil, gproxy.Reconnect{Player: ticket.Player, Key: ticket.Key, Received: p.proxy.received})
}

func (p *Player) receiveGPS(frame wire.Frame) error {
	packet, err := gproxy.ParseFromHost(frame)
	if errors.Is(err, w3gs.ErrUnknownPacket) {
		return nil
	}
	switch packet := packet.(type) {
	case gproxy.HostInit:
		if p.proxy.granted || packet.Player != p.id || packet.EmptyTicks > gproxy.MaxEmptyTicks {
			return fmt.Errorf("a grant of reconnects is repeated, for player %d or for too long a wait (%d)", packet.Player, packet.EmptyTicks)
		}
		p.proxy.ticket, p.proxy.granted = packet, true
	case gproxy.Ack:
		return p.proxy.window.Ack(packet.Received)
	case gproxy.Resumed:
		return p.resume(packet.Received)
	case gproxy.Reject:
		p.phase = Gone
	}
	return err
}

func (p *Player) resume(hostReceived uint32) error {
	if !p.proxy.cut {
		return errors.New("a reconnect is accepted that was not asked for")
	}
	missed, err := p.proxy.window.Since(hostReceived)
	if err != nil {
		return fmt.Errorf("the host resumes after frame %d of %d: %w", hostReceived, p.proxy.window.Sent(), err)
	}
	p.out, p.proxy.cut = append(p.out, missed...), false
	return nil
}

// addProxyTicks puts the empty ticks that are left ahead of what the host sent.
func (p *Player) addProxyTicks(next StepKind) {
	if !p.proxy.granted {
		return
	}
	for p.spendEmptyTick() {
	}
	if next == TickStep {
		p.proxy.spent, p.proxy.ticked = 0, true
	}
}

func (p *Player) spendEmptyTick() bool {
	if p.proxy.spent == p.proxy.ticket.EmptyTicks {
		return false
	}
	p.proxy.spent++
	p.consume(Step{Kind: TickStep})
	return true
}

func (p *Player) advanceProxy(elapsed time.Duration) {
	if !p.proxy.ticked {
		return
	}
	for waited := p.sinceTick; p.proxy.cut && waited >= emptyTickInterval && p.spendEmptyTick(); {
		waited -= emptyTickInterval
		p.sinceTick = waited
	}
	if p.proxy.sinceAck += elapsed; p.proxy.sinceAck >= ackInterval && !p.proxy.cut {
		p.proxy.sinceAck = 0
		p.out = gproxy.Append(p.out, gproxy.Ack{Received: p.proxy.received})
	}
}
