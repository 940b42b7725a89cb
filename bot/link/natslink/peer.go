package natslink

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"
)

const (
	firstRepeat = 200 * time.Millisecond
	lastRepeat  = time.Second
	callLimit   = 10 * time.Second
	bulkLimit   = 15 * time.Minute

	// Past these, a peer's calls are dropped, and it repeats them.
	maxServing    = 512
	maxServingBig = 4
	maxRemembered = 1 << 16
	maxUnread     = 16 << 20 // bytes
)

// procedure is a call that takes a Q and gives an A.
type procedure[Q, A any] struct {
	name string
	// These go through the object store unless they are small, and get longer to arrive.
	bulkQuestion, bulkAnswer bool
}

// none stands for no value. Gob refuses a struct without fields.
type none bool

// peer is one end of one host's link.
type peer struct {
	log             *slog.Logger
	sealOut, sealIn cipher.AEAD
	publish         func([]byte)
	bucket          *bucket
	handlers        map[string]func(context.Context, []byte) envelope

	run          string
	started      time.Time
	serving, big *semaphore.Weighted
	work         sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	theirRun string
	skew     time.Duration // their clock less ours; too low by the last message's time in transit
	waiting  map[string]chan envelope
	answers  map[string]*envelope // by call, until it expires; nil while it is worked on
}

// route is the way of one end's messages.
type route struct {
	conn    *nats.Conn
	in, out string
	// tamper, which only tests set, stands between a message and the network.
	tamper func(send func())
}

func newPeer(key secret, r route, b *bucket, log *slog.Logger) *peer {
	publish := func(data []byte) { _ = r.conn.Publish(r.out, data) } // fails while disconnected, which is a loss like any other
	p := &peer{
		log: log, sealOut: key.seal(r.out), sealIn: key.seal(r.in), publish: publish, bucket: b,
		handlers: map[string]func(context.Context, []byte) envelope{}, run: rand.Text(), started: time.Now(),
		serving: semaphore.NewWeighted(maxServing), big: semaphore.NewWeighted(maxServingBig),
		waiting: map[string]chan envelope{}, answers: map[string]*envelope{},
	}
	if r.tamper != nil {
		p.publish = func(data []byte) { r.tamper(func() { publish(data) }) }
	}
	return p
}

// listen serves calls until stop, which waits for those that are under way.
func (p *peer) listen(ctx context.Context, r route) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	sub, err := r.conn.Subscribe(r.in, func(m *nats.Msg) { p.receive(ctx, m.Data) })
	if err != nil {
		cancel()
		return nil, err
	}
	return func() {
		cancel()
		_ = sub.Unsubscribe() // fails only if the connection has closed
		p.mu.Lock()
		p.closed = true
		p.mu.Unlock()
		p.work.Wait()
	}, sub.SetPendingLimits(maxRemembered, maxUnread)
}

func (p *peer) clock() time.Duration { return time.Since(p.started) }

func (p *peer) send(e envelope) {
	e.Protocol, e.Run, e.Clock = protocol, p.run, p.clock()
	data, _ := encode(e) // it holds nothing that gob could refuse
	p.publish(p.sealOut.Seal(nil, nil, data, nil))
}

// call gives link.ErrUnreachable if no answer comes in time. The other end does not begin the work after that.
func (c procedure[Q, A]) call(ctx context.Context, p *peer, question Q) (answer A, err error) {
	limit := callLimit
	if c.bulkQuestion || c.bulkAnswer {
		limit = bulkLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := wrap(ctx, p, question, c.bulkQuestion)
	if err != nil {
		return answer, err
	}
	request.ID, request.Call = rand.Text(), c.name
	reply, err := p.exchange(ctx, request)
	if err != nil {
		return answer, err
	}
	if reply.Failure != "" {
		return answer, failure{reply.Failure, causes[reply.Cause]}
	}
	body, err := p.unwrap(ctx, reply)
	if err != nil {
		return answer, err
	}
	return decode[A](body)
}

func (p *peer) exchange(ctx context.Context, request envelope) (envelope, error) {
	deadline, _ := ctx.Deadline()
	replies := make(chan envelope, 1)
	p.mu.Lock()
	p.waiting[request.ID], request.ForRun = replies, p.theirRun
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, request.ID)
	}()
	for pause := firstRepeat; ctx.Err() == nil; pause = min(2*pause, lastRepeat) {
		p.mu.Lock()
		request.Expires = deadline.Sub(p.started) + p.skew
		p.mu.Unlock()
		p.send(request)
		select {
		case reply := <-replies:
			return reply, nil
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return envelope{}, errSilent
}

// handle must come before the peer listens.
func (c procedure[Q, A]) handle(p *peer, serve func(context.Context, Q) (A, error)) {
	p.handlers[c.name] = func(ctx context.Context, body []byte) envelope {
		question, err := decode[Q](body)
		if err != nil {
			return failed(err)
		}
		answer, err := serve(ctx, question)
		if err != nil {
			return failed(err)
		}
		reply, err := wrap(ctx, p, answer, c.bulkAnswer)
		if err != nil {
			return failed(err)
		}
		return reply
	}
}

func (p *peer) receive(ctx context.Context, sealed []byte) {
	var e envelope
	data, err := p.sealIn.Open(nil, nil, sealed, nil)
	if err == nil {
		e, err = decode[envelope](data)
	}
	if err != nil {
		p.log.Debug("dropped a message that is not from the other end of the link", "error", err)
		return
	}
	p.mu.Lock()
	p.theirRun, p.skew = e.Run, e.Clock-p.clock()
	var reply *envelope
	if e.Call != "" {
		reply = p.accept(ctx, e)
	} else {
		select {
		case p.waiting[e.ID] <- e:
		default: // doubled, or too late
		}
	}
	p.mu.Unlock()
	if reply != nil {
		reply.ID = e.ID
		p.send(*reply)
	}
}

// accept starts the work on a call that is new and in time, or gives the answer if that is known. The caller holds p.mu.
func (p *peer) accept(ctx context.Context, request envelope) *envelope {
	known, seen := p.answers[request.ID]
	left := min(request.Expires-p.clock(), bulkLimit)
	switch {
	case request.Protocol != protocol:
		return new(failed(fmt.Errorf("the caller speaks protocol %d and the other end %d; upgrade the older wisp", request.Protocol, protocol)))
	case request.ForRun != p.run:
		return new(failed(errRestarted))
	case known != nil:
		return new(*known)
	case seen || left <= 0 || p.closed || len(p.answers) >= maxRemembered || !p.serving.TryAcquire(1):
		return nil
	}
	p.answers[request.ID] = nil
	p.work.Go(func() {
		defer p.serving.Release(1)
		ctx, cancel := context.WithTimeout(ctx, left)
		defer cancel()
		reply := p.serve(ctx, request)
		reply.ID = request.ID
		p.remember(reply, left)
		p.send(reply)
	})
	return nil
}

// remember keeps an answer for longer than a repeat of its call can be in time.
func (p *peer) remember(reply envelope, left time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answers[reply.ID] = &reply
	// A bulk call is not kept for all its time: its object is gone, or else it is safe to repeat.
	time.AfterFunc(min(left, callLimit)+callLimit, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.answers, reply.ID)
	})
}

func (p *peer) serve(ctx context.Context, request envelope) (reply envelope) {
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("a call failed; please report this", "call", request.Call, "panic", cause, "stack", string(debug.Stack()))
			reply = failed(errors.New("the other machine failed; its log says why"))
		}
	}()
	handler := p.handlers[request.Call]
	if handler == nil {
		return failed(fmt.Errorf("the other machine does not know the call %q; upgrade its wisp", request.Call))
	}
	if request.Object != "" {
		if p.big.Acquire(ctx, 1) != nil {
			return failed(errSilent)
		}
		defer p.big.Release(1)
	}
	body, err := p.unwrap(ctx, request)
	if err != nil {
		return failed(err)
	}
	if reply = handler(ctx, body); reply.Failure != "" && ctx.Err() != nil {
		return failed(errSilent)
	}
	return reply
}
