package natslink

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"unsafe"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"wisp/maps/catalog"
	"wisp/w3gs"
)

// mapsKept is how many maps each end keeps in memory.
const mapsKept = 16

// digest is a SHA-256.
type digest [sha256.Size]byte

// Maps is the manager's map folder.
type Maps interface {
	Load(name string, version w3gs.Version) (*catalog.Map, error)
}

// mapCard is a map with its settings and checksums, and a hash in place of its bytes.
type mapCard struct {
	Map     catalog.Map
	Content digest
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only on a size below 1
	return cache
}

// library is the manager's end.
type library struct {
	maps Maps
	// The catalog gives the same bytes for an unchanged file for as long as somebody holds them.
	digests  *lru.Cache[*byte, digest]
	contents *lru.Cache[digest, []byte]
}

func newLibrary(maps Maps) *library {
	return &library{maps: maps, digests: newLRU[*byte, digest](mapsKept), contents: newLRU[digest, []byte](mapsKept)}
}

func (l *library) card(name string, version w3gs.Version) (mapCard, error) {
	m, err := l.maps.Load(name, version)
	if err != nil {
		return mapCard{}, err
	}
	first := unsafe.SliceData(m.Data) // nil for a map without its file
	content, known := l.digests.Get(first)
	if !known {
		content = sha256.Sum256(m.Data)
		l.digests.Add(first, content)
	}
	l.contents.Add(content, m.Data)
	card := mapCard{Map: *m, Content: content}
	card.Map.Map = new(*m.Map)
	card.Map.Data = nil
	return card, nil
}

func (l *library) content(_ context.Context, hash digest) ([]byte, error) {
	if data, ok := l.contents.Get(hash); ok {
		return data, nil
	}
	return nil, errors.New("the manager no longer offers that map")
}

// shelf is a host's end.
type shelf struct {
	fetching singleflight.Group
	contents *lru.Cache[digest, []byte]
	ready    *lru.Cache[shelfMark, *catalog.Map]
}

type shelfMark struct {
	name    string
	version w3gs.Version
}

func newShelf() *shelf {
	return &shelf{contents: newLRU[digest, []byte](mapsKept), ready: newLRU[shelfMark, *catalog.Map](mapsKept)}
}

// stock makes a map ready for Load. A download goes on after ctx has ended, for the next request.
func (s *shelf) stock(ctx context.Context, mark shelfMark, card mapCard, download func() ([]byte, error)) error {
	data, ok := s.contents.Get(card.Content)
	if !ok {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case done := <-s.fetching.DoChan(string(card.Content[:]), func() (any, error) { return s.fetch(card.Content, download) }):
			if done.Err != nil {
				return fmt.Errorf("%w: map %s: %w", errSilent, mark.name, done.Err) // so another host is tried
			}
			data = done.Val.([]byte)
		}
	}
	card.Map.Data = data
	s.ready.Add(mark, &card.Map)
	return nil
}

func (s *shelf) fetch(content digest, download func() ([]byte, error)) ([]byte, error) {
	data, err := download()
	if err != nil {
		return nil, err
	}
	if sha256.Sum256(data) != content {
		return nil, errors.New("what came does not have the hash that was asked for")
	}
	s.contents.Add(content, data)
	return data, nil
}

// Load gives a map that the manager has asked this host to open. It implements host.Maps.
func (a *Agent) Load(name string, version w3gs.Version) (*catalog.Map, error) {
	if m, ok := a.shelf.ready.Get(shelfMark{name, version}); ok {
		return m, nil
	}
	return nil, fmt.Errorf("map %s: %w on this host", name, catalog.ErrNotFound)
}
