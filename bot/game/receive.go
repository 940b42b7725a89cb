package game

import (
	"errors"
	"log/slog"
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

var (
	errFlood       = errors.New("sent far more than a game client does")
	errWrongMagic  = errors.New("sent a frame of another protocol")
	errNotFrames   = errors.New("sent bytes that are not frames")
	errEarlyAction = errors.New("acted before the game began")
	errLargeAction = errors.New("sent an action that no tick can hold")
)

// Receive takes one frame from a connection. The frame is not kept.
func (g *Game) Receive(now time.Duration, conn ConnID, frame wire.Frame) {
	g.now = now
	p := g.playerOn(conn)
	if p == nil {
		return
	}
	p.heardAt = now
	if err := g.receive(p, frame); err != nil {
		g.expel(p, err)
	}
}

func (g *Game) receive(p *player, frame wire.Frame) error {
	if frame.Magic() == gproxy.Magic {
		return g.receiveGPS(p, frame)
	}
	if frame.Magic() != w3gs.Magic {
		return errWrongMagic
	}
	id := w3gs.ID(frame.ID())
	p.line.received++
	p.line.unrecorded = p.line.unrecorded || id != w3gs.IDKeepalive
	// The two packets of every tick are decoded in place, which allocates nothing.
	r := wire.NewReader(frame.Body())
	switch {
	case id == w3gs.IDKeepalive && g.phase == link.Playing:
		var keepalive w3gs.Keepalive
		if err := keepalive.Decode(r); err != nil {
			return err
		}
		return p.sync.answer(keepalive.Checksum)
	case id == w3gs.IDAction:
		var action w3gs.Action
		if err := action.Decode(r); err != nil {
			return err
		}
		return g.queueAction(p, action.Payload)
	case p.download.running && (id == w3gs.IDMapSize || id == w3gs.IDMapPartOK):
		// These come as fast as we send, so they are no flood.
	case !p.packetLimit.AllowN(g.wallTime(), 1):
		return errFlood
	}
	packet, err := w3gs.Parse(frame)
	if err == nil {
		g.handle(p, packet)
	} else if !errors.Is(err, w3gs.ErrUnknownPacket) {
		return err
	}
	return nil
}

// handle ignores packets of another phase, since honest clients race the changes.
func (g *Game) handle(p *player, packet w3gs.Packet) {
	switch packet := packet.(type) {
	case w3gs.Leave:
		send(g, p.alone(), w3gs.LeaveAck{})
		g.quit(p, packet.Reason)
	case w3gs.Pong:
		g.pong(p, packet.Token)
	case w3gs.Say:
		g.hear(p, packet)
	case w3gs.MapSize:
		g.mapReported(p, packet)
	case w3gs.Loaded:
		g.finishLoading(p)
	case w3gs.DropVote:
		g.voteDrop(p)
	}
}

// expel drops a player whose client breaks the protocol, and nobody else.
func (g *Game) expel(p *player, cause error) {
	g.log(slog.LevelWarn, "dropping a player for a bad packet", p.attr(), slog.String("cause", cause.Error()))
	g.remove(p, stats.LeftMalformed)
}

func (ev Garbled) apply(g *Game) {
	g.sendAway(ev.Conn)
	if p := g.playerOn(ev.Conn); p != nil {
		g.expel(p, errNotFrames)
	}
}
