package natslink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"wisp/maps/w3map"
)

const (
	maxInline = 256 << 10 // well below the 1 MiB that a NATS server takes by default
	// maxInlineBulk is lower, since a message is repeated whole and must not hold up heartbeats for long.
	maxInlineBulk = 48 << 10
	maxObject     = w3map.MaxSize + 1<<20
	bucketSize    = 1 << 30
	// objectLife clears away what a broken transfer has left.
	objectLife   = time.Hour
	transferPoll = 20 * time.Millisecond

	// A transfer is given up if it is slower than this.
	transferGrace  = 5 * time.Second
	bytesPerSecond = 64 << 10
)

// bucket is a host's part of the object store. It holds a body only while that is under way.
type bucket struct {
	conn  *nats.Conn
	open  func(context.Context) (jetstream.ObjectStore, error)
	store atomic.Pointer[jetstream.ObjectStore]
}

// transfer opens the bucket anew after a failure, since the server may have lost it.
func (b *bucket) transfer(ctx context.Context, size int, move func(context.Context, jetstream.ObjectStore) error) error {
	ctx, cancel := context.WithTimeout(ctx, transferGrace+time.Duration(size/bytesPerSecond)*time.Second)
	defer cancel()
	for !b.conn.IsConnected() && ctx.Err() == nil { // a host's two connections do not come back at the same moment
		time.Sleep(transferPoll)
	}
	store := b.store.Load()
	if store == nil {
		opened, err := b.open(ctx)
		if err != nil {
			return fmt.Errorf("object store: %w", err)
		}
		store = &opened
		b.store.Store(store)
	}
	if err := move(ctx, *store); err != nil {
		b.store.Store(nil)
		return fmt.Errorf("object store: %w", err)
	}
	return nil
}

// wrap makes value the body of a message.
func wrap[T any](ctx context.Context, p *peer, value T, bulk bool) (envelope, error) {
	body, err := encode(value)
	if err != nil || len(body) <= maxInlineBulk || !bulk && len(body) <= maxInline {
		return envelope{Body: body}, err
	}
	name := rand.Text()
	sealed := p.sealOut.Seal(body[:0], nil, body, []byte(name))
	return envelope{Object: name, Size: len(sealed)}, p.bucket.transfer(ctx, len(sealed), func(ctx context.Context, store jetstream.ObjectStore) error {
		_, err := store.PutBytes(ctx, name, sealed)
		return err
	})
}

// unwrap gives the body of a message, and deletes the object that held it.
func (p *peer) unwrap(ctx context.Context, e envelope) ([]byte, error) {
	if e.Object == "" {
		return e.Body, nil
	}
	if e.Size < 0 || e.Size > maxObject {
		return nil, fmt.Errorf("a message of %d bytes is past the limit of %d", e.Size, maxObject)
	}
	sealed := make([]byte, e.Size)
	err := p.bucket.transfer(ctx, e.Size, func(ctx context.Context, store jetstream.ObjectStore) error {
		object, err := find(ctx, store, e.Object)
		if err != nil {
			return err
		}
		defer object.Close()
		if _, err := io.ReadFull(object, sealed); err != nil {
			return err
		}
		_ = store.Delete(ctx, e.Object) // or it expires
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p.sealIn.Open(sealed[:0], nil, sealed, []byte(e.Object))
}

// find waits for an object, since the replica that answers may be behind the one that took it.
func find(ctx context.Context, store jetstream.ObjectStore, name string) (jetstream.ObjectResult, error) {
	return backoff.Retry(ctx, func() (jetstream.ObjectResult, error) {
		object, err := store.Get(ctx, name)
		if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return nil, backoff.Permanent(err)
		}
		return object, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(transferPoll)), backoff.WithMaxElapsedTime(transferGrace))
}
