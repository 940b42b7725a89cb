package proxy

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

const (
	clockStep = 500 * time.Millisecond
	// maxSilence is four of a host's pings.
	maxSilence = 20 * time.Second
	// answerPatience is for a grant of protection, and for the answer to a reconnect.
	answerPatience = 10 * time.Second
	reportInterval = 30 * time.Second
	firstRedial    = 250 * time.Millisecond
	lastRedial     = 5 * time.Second
	// leavePatience outlasts maxSilence, so that a goodbye sent into a dead link is sent again.
	leavePatience = maxSilence + 5*time.Second
)

// gameLink is one player's stay in one game. One goroutine owns it.
type gameLink struct {
	proxy   *Proxy
	lobby   lobby
	log     *slog.Logger
	relay   *gproxy.Relay
	screen  screen
	workers sync.WaitGroup

	game    *peer         // nil once the game client has gone
	host    *peer         // nil between connections
	dialled chan net.Conn // gives nil for an attempt that failed
	redial  backoff.ExponentialBackOff

	now        time.Time // as far as the relay has been advanced
	heardAt    time.Time
	dialledAt  time.Time
	reportedAt time.Time
	grantDue   time.Time // zero once the player has been told either way
	leftAt     time.Time // when the goodbye was last sent, if the game client has gone
	over       bool
}

// relayGame serves a connection that starts with a request to join a redirected game.
func (p *Proxy) relayGame(ctx context.Context, game stream) error {
	frame, err := wire.ReadFrame(game, nil, w3gs.MaxPacket)
	if err != nil {
		return err
	}
	packet, _ := w3gs.Parse(frame)
	join, ok := packet.(w3gs.Join)
	if !ok {
		return errors.New("a game connection does not start with a request to join")
	}
	lobby, ok := p.lobbies.find(join.HostCounter)
	if !ok {
		return refuse(game, errors.New("the game to join is not in a recent list; refresh the game list"))
	}
	host, err := p.dial(ctx, lobby.address.String())
	if err != nil {
		return refuse(game, fmt.Errorf("cannot reach the host of %q: %w", lobby.name, err))
	}
	_ = game.SetReadDeadline(time.Time{}) // fails only when closed, as the next read then does
	now := time.Now()
	l := &gameLink{
		proxy: p, lobby: lobby, log: p.opts.Log.With("game", lobby.name), relay: gproxy.NewRelay(lobby.realm.gameVersion()),
		screen:  screen{ownName: join.Name, hostName: lobby.hostName, names: map[w3gs.PlayerID]string{}},
		dialled: make(chan net.Conn), now: now, heardAt: now, grantDue: now.Add(answerPatience),
		redial: backoff.ExponentialBackOff{InitialInterval: firstRedial, Multiplier: 2, MaxInterval: lastRedial, RandomizationFactor: 0.2},
	}
	l.game, l.host = newPeer(game, &l.workers), newPeer(buffered(host), &l.workers)
	binary.LittleEndian.PutUint32(frame.Body(), lobby.hostCounter) // in place, which keeps bytes that Join does not know
	l.relay.FromGame(frame)
	l.log.Info("joining", "host", lobby.address)
	l.run(ctx)
	return nil
}

func refuse(game net.Conn, cause error) error {
	_ = game.SetWriteDeadline(time.Now().Add(flushTimeout))
	_, err := game.Write(w3gs.Append(nil, w3gs.Rejected{Reason: w3gs.RejectInvalid}))
	return errors.Join(cause, err)
}

func (l *gameLink) run(ctx context.Context) {
	defer l.workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clock := time.NewTicker(clockStep)
	defer clock.Stop()
	for l.flush(); !l.over; l.flush() {
		select {
		case frame := <-l.game.incoming():
			l.fromGame(frame)
		case frame := <-l.host.incoming():
			l.fromHost(ctx, frame)
		case conn := <-l.dialled:
			l.connected(ctx, conn)
		case <-clock.C:
			l.checkTimers(ctx)
		case <-ctx.Done():
			l.leave(w3gs.Append(nil, w3gs.Leave{Reason: gproxy.LeftForGood}))
			l.over = true
		}
	}
	l.game.close()
	l.host.close()
	l.log.Info("out of the game")
}

func (l *gameLink) flush() {
	l.game.send(l.relay.TakeForGame())
	l.host.send(l.relay.TakeForHost())
}

// tell shows a line to the player, in order with what the host sent.
func (l *gameLink) tell(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.log.Info(text)
	l.flush()
	l.game.send(l.screen.line(text, l.relay.Ticked()))
	l.reportedAt = time.Now()
}

// fromGame takes nil for the end of the connection.
func (l *gameLink) fromGame(frame wire.Frame) {
	switch {
	case frame == nil:
		l.leave(w3gs.Append(nil, w3gs.Leave{Reason: gproxy.LeftForGood}))
	case frame.Magic() != w3gs.Magic: // only the proxy speaks GPS here
	case w3gs.ID(frame.ID()) == w3gs.IDLeave:
		l.game.send(w3gs.Append(nil, w3gs.LeaveAck{})) // the host may be out of reach
		l.leave(frame)
	case l.relay.Backlog()+len(frame) > maxUnsent:
		l.tell("The host has stopped acknowledging what it gets. Leaving.")
		l.leave(w3gs.Append(nil, w3gs.Leave{Reason: gproxy.LeftForGood}))
	default:
		l.relay.FromGame(frame)
	}
}

// leave lets the game client go. The link lives on to deliver the goodbye, or
// else the other players would wait for minutes.
func (l *gameLink) leave(goodbye wire.Frame) {
	if l.game == nil {
		return
	}
	l.relay.FromGame(goodbye)
	l.game.close()
	l.game, l.leftAt = nil, time.Now()
}

// fromHost takes nil for the end of the connection.
func (l *gameLink) fromHost(ctx context.Context, frame wire.Frame) {
	if frame == nil {
		if l.over = l.game == nil && !l.relay.IsCut(); !l.over { // a host answers a goodbye by closing
			l.lose(ctx)
		}
		return
	}
	l.advance()
	l.heardAt = l.now
	wasCut := l.relay.IsCut()
	_, wasGranted := l.relay.Ticket()
	if err := l.relay.FromHost(frame); err != nil {
		l.log.Warn("the host broke the protocol", "reason", err)
	}
	if account := l.screen.watch(frame); account != "" {
		l.lobby.realm.proveName(account, l.lobby.name)
	}
	switch ticket, granted := l.relay.Ticket(); {
	case wasCut && l.relay.Ended():
		l.tell("The host will not take you back: the game is over, or you were dropped.")
		l.over = true
	case wasCut && !l.relay.IsCut():
		l.tell("Reconnected.")
		l.leftAt = l.now
	case granted && !wasGranted:
		l.tell("Protected: once the game has loaded, you have %d min to reconnect.", ticket.EmptyTicks+1)
		l.grantDue = time.Time{}
	}
}

// lose gives up the connection to the host, and starts on the next if there can be one.
func (l *gameLink) lose(ctx context.Context) {
	wasCut := l.relay.IsCut()
	l.host.close()
	l.host = nil
	l.relay.Cut()
	switch {
	case l.relay.Ended():
		l.over = true
	case wasCut:
		l.dial(ctx, l.redial.NextBackOff())
	default:
		l.tell("Connection lost. Reconnecting for up to %s; do not leave.", l.timeLeft())
		if l.now.Sub(l.dialledAt) > lastRedial { // a host that accepts and drops at once earns no haste
			l.redial.Reset()
			l.dial(ctx, 0)
		} else {
			l.dial(ctx, l.redial.NextBackOff())
		}
	}
}

func (l *gameLink) dial(ctx context.Context, after time.Duration) {
	ticket, _ := l.relay.Ticket()
	address := netip.AddrPortFrom(l.lobby.address.Addr(), ticket.Port).String()
	l.workers.Go(func() {
		select {
		case <-time.After(after):
		case <-ctx.Done():
			return
		}
		conn, err := l.proxy.dial(ctx, address)
		if err != nil {
			l.log.Debug("cannot reconnect yet", "reason", err)
			conn = nil
		}
		select {
		case l.dialled <- conn:
		case <-ctx.Done():
			if conn != nil {
				conn.Close()
			}
		}
	})
}

func (l *gameLink) connected(ctx context.Context, conn net.Conn) {
	if conn == nil {
		l.dial(ctx, l.redial.NextBackOff())
		return
	}
	l.host, l.heardAt, l.dialledAt = newPeer(buffered(conn), &l.workers), time.Now(), time.Now()
	l.relay.Reconnect()
}

func (l *gameLink) advance() {
	now := time.Now()
	l.relay.Advance(now.Sub(l.now))
	l.now = now
}

func (l *gameLink) checkTimers(ctx context.Context) {
	l.advance()
	cut, silence := l.relay.IsCut(), l.now.Sub(l.heardAt)
	switch {
	case cut && l.relay.TimeLeft() <= 0:
		l.tell("Could not reconnect in time.")
		l.over = true
	case l.host != nil && (cut && silence >= answerPatience || l.relay.Protected() && silence >= maxSilence):
		l.lose(ctx)
	case cut && l.now.Sub(l.reportedAt) >= reportInterval:
		l.tell("Still reconnecting; %s left.", l.timeLeft())
	case l.game == nil && !cut:
		l.over = !l.relay.Protected() || l.now.Sub(l.leftAt) >= leavePatience
	case !l.grantDue.IsZero() && l.now.After(l.grantDue):
		l.tell("Not protected: the host has not granted reconnects.")
		l.grantDue = time.Time{}
	}
}

func (l *gameLink) timeLeft() time.Duration { return l.relay.TimeLeft().Round(time.Second) }
