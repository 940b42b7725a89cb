package natslink

import (
	"context"
	"sync"
)

// contact is whether the other end is known to be there. The zero value is not.
type contact struct {
	mu     sync.Mutex
	lasts  context.Context // nil while there is none
	end    context.CancelFunc
	gained chan struct{} // closed by the next gain; nil if nobody waits
}

// gain tells whether contact is new.
func (c *contact) gain() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lasts != nil {
		return false
	}
	c.lasts, c.end = context.WithCancel(context.Background())
	if c.gained != nil {
		close(c.gained)
		c.gained = nil
	}
	return true
}

// lose tells whether there was contact.
func (c *contact) lose() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lasts == nil {
		return false
	}
	c.end()
	c.lasts = nil
	return true
}

func (c *contact) current() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lasts
}

func (c *contact) held() bool { return c.current() != nil }

// await returns once there is contact, or ctx has ended.
func (c *contact) await(ctx context.Context) {
	c.mu.Lock()
	if c.lasts != nil {
		c.mu.Unlock()
		return
	}
	if c.gained == nil {
		c.gained = make(chan struct{})
	}
	gained := c.gained
	c.mu.Unlock()
	select {
	case <-gained:
	case <-ctx.Done():
	}
}

// during makes a call that fails at once without contact, or when that is lost.
func during[Q, A any](ctx context.Context, c *contact, p *peer, call procedure[Q, A], question Q) (answer A, err error) {
	lasts := c.current()
	if lasts == nil {
		return answer, errSilent
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(lasts, cancel)()
	return call.call(ctx, p, question)
}
