package client

import (
	"time"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

// Ticket is the host's grant of reconnects, if it gave one.
func (p *Player) Ticket() (gproxy.HostInit, bool) { return p.relay.Ticket() }

// IsCut tells whether the player was cut off and the host has not taken it back.
func (p *Player) IsCut() bool { return p.relay.IsCut() }

// Cut loses the connection and any output not yet taken. A player behind GProxy
// keeps what it sends from now on for Reconnect, provided that a tick has come.
// Any other is gone.
func (p *Player) Cut() {
	p.relay.Cut()
	p.endWithRelay()
}

// Reconnect cuts any old connection and starts the output for a new one. If
// the host refuses, the phase becomes Gone.
func (p *Player) Reconnect() {
	p.relay.Reconnect()
	p.endWithRelay()
}

func (p *Player) endWithRelay() {
	if p.relay.Ended() {
		p.phase = Gone
	}
}

func (p *Player) receiveThroughRelay(frame wire.Frame) error {
	if err := p.relay.FromHost(frame); err != nil {
		return err
	}
	defer p.endWithRelay()
	return p.receiveAll(p.relay.TakeForGame())
}

func (p *Player) advanceRelay(elapsed time.Duration) error {
	p.relay.Advance(elapsed)
	emptyTicks := p.relay.TakeForGame()
	if len(emptyTicks) == 0 {
		return nil
	}
	err := p.receiveAll(emptyTicks)
	p.sinceTick = p.relay.SinceTick() // they were due some way into elapsed
	return err
}

func (p *Player) receiveAll(frames []byte) error {
	for len(frames) > 0 {
		frame, err := wire.NextFrame(frames, w3gs.MaxPacket)
		if err == nil {
			err = p.receive(frame)
		}
		if err != nil {
			return err
		}
		frames = frames[len(frame):]
	}
	return nil
}
