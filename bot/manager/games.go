package manager

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"wisp/bot/link"
	"wisp/stats"
)

// endedKept is how many games can end between a lobby's end and the return of its Open.
const endedKept = 4096

// games is the manager's view of the host. Changed may come before or after
// Open returns, so neither is allowed to undo what the other has said.
type games struct {
	mu    sync.Mutex
	live  map[string]*liveGame
	ended *simplelru.LRU[string, struct{}]
	freed chan struct{} // closed and replaced when a game gives up its account or its place
}

type liveGame struct {
	link.Status
	listed    bool          // its Open succeeded; the end of a failed one frees nothing
	leftLobby chan struct{} // closed when it starts or closes
}

func newGames() *games {
	return &games{live: map[string]*liveGame{}, ended: newLRU[string, struct{}](endedKept), freed: make(chan struct{})}
}

func newLRU[K comparable, V any](size int) *simplelru.LRU[K, V] {
	cache, _ := simplelru.NewLRU[K, V](size, nil) // fails only on a size below 1
	return cache
}

func (g *games) changed(s link.Status) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.apply(s)
}

func (g *games) opened(s link.Status) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.live[s.Key] == nil && !g.ended.Contains(s.Key) {
		g.apply(s)
	}
	if game := g.live[s.Key]; game != nil {
		game.listed = true
	}
}

func (g *games) apply(s link.Status) {
	game := g.live[s.Key]
	if game == nil {
		game = &liveGame{Status: link.Status{Phase: link.Lobby}, leftLobby: make(chan struct{})}
		g.live[s.Key] = game
	}
	leaving := game.Phase == link.Lobby && s.Phase != link.Lobby
	game.Status = s
	if leaving {
		close(game.leftLobby)
	}
	if s.Phase == link.Over {
		delete(g.live, s.Key)
		g.ended.Add(s.Key, struct{}{})
	}
	if game.listed && (leaving || s.Phase == link.Over) {
		close(g.freed)
		g.freed = make(chan struct{})
	}
}

// leftLobby is closed once that lobby has started or closed.
func (g *games) leftLobby(key string) <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if game := g.live[key]; game != nil {
		return game.leftLobby
	}
	gone := make(chan struct{})
	close(gone)
	return gone
}

// nextFreed is closed when the host next has more room than now.
func (g *games) nextFreed() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.freed
}

func (g *games) status(key string) (link.Status, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if game := g.live[key]; game != nil {
		return game.Status, true
	}
	return link.Status{}, false
}

// lobby finds an open lobby.
func (g *games) lobby(match func(link.Status) bool) (link.Status, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, game := range g.live {
		if game.listed && game.Phase == link.Lobby && match(game.Status) {
			return game.Status, true
		}
	}
	return link.Status{}, false
}

func (g *games) lobbyOf(owner stats.Identity) (link.Status, bool) {
	return g.lobby(func(s link.Status) bool { return s.Owner.Is(owner) })
}
