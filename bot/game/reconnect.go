package game

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

// line is what lets a player behind GProxy take up the stream where it broke off.
type line struct {
	window   gproxy.Window // game frames to the player
	acked    uint32        // of those, how many the proxy has confirmed
	received uint32        // game frames from the player
	// unrecorded says that the journal needs the counts: a frame had an effect, or is being acknowledged.
	unrecorded bool
}

const (
	ackInterval = 10 * time.Second
	// maxResend is many minutes of a busy game. A proxy that confirms nothing loses its protection, not its seat.
	maxResend = 4 << 20
)

func isProtected(p *player) bool { return p.kept.Protected }

func (p *player) cutOff() bool { return p.conn == 0 }

// emptyTicks is how many go before each tick. A cut-off proxy spends one a minute to keep its client alive.
func (g *Game) emptyTicks() uint8 { return uint8(g.setup.Options.ReconnectWait/time.Minute - 1) }

func (g *Game) receiveGPS(p *player, frame wire.Frame) error {
	if !p.packetLimit.AllowN(g.wallTime(), 1) {
		return errFlood
	}
	packet, err := gproxy.ParseFromClient(frame)
	if errors.Is(err, w3gs.ErrUnknownPacket) {
		return nil
	} else if err != nil {
		return err
	}
	mayAsk := g.phase == link.Lobby && !p.kept.Protected && g.setup.Options.ReconnectWait > 0
	switch packet := packet.(type) {
	case gproxy.ClientInit:
		if required := g.setup.Options.RequirePatch; mayAsk && required != (Patch{}) {
			sendGPS(g, p.conn, gproxy.GameVersion(required))
		} else if mayAsk {
			g.protect(p)
		}
	case gproxy.GameVersion:
		if required := g.setup.Options.RequirePatch; mayAsk && required != (Patch{}) && Patch(packet) != required {
			g.kick(p, "Removed %s, who runs %v; this lobby needs %v.", p.Name, Patch(packet), required)
		} else if mayAsk {
			g.protect(p)
		}
	case gproxy.Ack:
		return p.line.confirm(packet.Received)
	}
	return nil
}

func (l *line) confirm(count uint32) error {
	if err := l.window.Ack(count); err != nil {
		return err
	}
	l.acked = max(l.acked, count)
	return nil
}

func sendGPS[P gproxy.Packet](g *Game, conn ConnID, p P) {
	start := len(g.out.frames)
	g.out.frames = gproxy.Append(g.out.frames, p)
	g.write(conn, g.out.frames[start:])
}

func (g *Game) protect(p *player) {
	p.kept.Protected, p.kept.Key = true, g.random.Uint32()
	g.emit(Grant{Ticket: p.ticket()})
	sendGPS(g, p.conn, gproxy.HostInit{Port: g.setup.Port, Player: p.id, Key: p.kept.Key, EmptyTicks: g.emptyTicks()})
}

func (p *player) ticket() Ticket { return Ticket{Player: p.id, Key: p.kept.Key} }

// acknowledge lets proxies forget what they sent. The counts reach the journal in the same step, and so before the proxies.
func (g *Game) acknowledge() {
	g.play.ackedAt = g.now
	for _, p := range g.players {
		if !p.kept.Protected {
			continue
		}
		if p.line.window.Size() > maxResend {
			_ = p.line.confirm(p.line.window.Sent()) // cannot be out of range
		}
		p.line.unrecorded = true
		sendGPS(g, p.conn, gproxy.Ack{Received: p.line.received})
	}
}

// disconnect keeps the seat of a player who can come back. Protection starts with the first tick.
func (g *Game) disconnect(p *player) {
	if !p.kept.Protected || g.play.clock == 0 {
		g.remove(p, stats.LeftDisconnected)
		return
	}
	g.emit(Close{Conn: p.conn})
	p.conn = 0
	g.log(slog.LevelInfo, "a player lost the connection and may reconnect", p.attr())
	g.announce("%s lost the connection. The game waits up to %d min.", p.Name, g.setup.Options.ReconnectWait/time.Minute)
}

func (ev Reconnecting) apply(g *Game) {
	refuse := func() {
		sendGPS(g, ev.Conn, gproxy.Reject{Reason: gproxy.RejectNotFound})
		g.emit(Close{Conn: ev.Conn})
	}
	p := g.playerWithID(ev.Request.Player)
	if p == nil || !p.kept.Protected || p.kept.Key != ev.Request.Key || g.phase != link.Playing {
		refuse()
		return
	}
	missed, err := p.line.window.Since(ev.Request.Received)
	switch {
	case p.kept.Awaited && ev.Request.Received > p.kept.Journalled:
		refuse()
		g.log(slog.LevelWarn, "a player saw more of a game than its journal holds, as after a power cut; ending it", p.attr())
		g.end("The host lost the last moments of this game, so it cannot go on. Nobody counts as a leaver.")
	case err == nil:
		g.takeBack(p, ev.Conn, missed)
	default: // perhaps an attempt that was overtaken by a later one, so the seat stays
		refuse()
	}
}

// takeBack replaces the old connection even if that looks alive: the proxy knows better.
func (g *Game) takeBack(p *player, conn ConnID, missed []byte) {
	if !p.cutOff() {
		g.emit(Close{Conn: p.conn})
	}
	p.conn, p.heardAt, p.line.unrecorded = conn, g.now, true
	sendGPS(g, conn, gproxy.Resumed{Received: p.line.received})
	start := len(g.out.frames)
	g.out.frames = append(g.out.frames, missed...) // the window may move before they are written
	g.write(conn, g.out.frames[start:])
	g.log(slog.LevelInfo, "a player reconnected", p.attr())
	g.emit(Reconnected{})
	if p.kept.Awaited {
		// Nobody knows how long this client has gone without a tick.
		p.kept.Awaited, g.play.tickedAt = false, g.now-lagRefreshInterval
		p.sync.lagSince = g.now // the wait so far was the host's doing
		g.keep()
	} else {
		g.announce("%s is back.", p.Name)
	}
}

// Patch is a build of the game, written like "1.26.0.6401".
type Patch gproxy.GameVersion

func (p Patch) String() string { return fmt.Sprintf("%d.%d.%d.%d", p.Major, p.Minor, p.Patch, p.Build) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Patch) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "%d.%d.%d.%d", &p.Major, &p.Minor, &p.Patch, &p.Build); err != nil || p.String() != string(text) {
		return fmt.Errorf(`%q is not a build of the game; write four numbers, such as "1.26.0.6401"`, text)
	}
	return nil
}
