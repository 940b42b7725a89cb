package manager

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"wisp/bot/link"
	"wisp/stats"
)

// endedKept is how many games can end between a lobby's end and the return of its Open.
const endedKept = 4096

// games is the manager's view of the host. Changed may come before or after
// Open returns, so neither is allowed to undo what the other has said.
type games struct {
	mu   sync.Mutex
	live map[string]*liveGame
	// These two are parts of live, so that hosting and joining do not walk every game.
	lobbies, withLeavers map[string]*liveGame
	opening              int // calls of Open that have not returned
	ended                *simplelru.LRU[string, struct{}]
	freed                chan struct{} // closed and replaced when a game gives up its account or its place
}

type liveGame struct {
	link.Status
	listed    bool                         // its Open succeeded; the end of a failed one frees nothing
	leftLobby chan struct{}                // closed when it starts or closes
	leavers   map[stats.Identity]departure // by folded identity
}

// departure is a player's leaving of a game that goes on.
type departure struct {
	number int
	after  time.Duration
}

func newGames() *games {
	return &games{
		live: map[string]*liveGame{}, lobbies: map[string]*liveGame{}, withLeavers: map[string]*liveGame{},
		ended: newLRU[string, struct{}](endedKept), freed: make(chan struct{}),
	}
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
		game = &liveGame{Status: link.Status{Phase: link.Lobby}, leftLobby: make(chan struct{}), leavers: map[stats.Identity]departure{}}
		g.live[s.Key] = game
	}
	leaving := game.Phase == link.Lobby && s.Phase != link.Lobby
	for _, p := range game.Players {
		if game.Phase != link.Lobby && !slices.Contains(s.Players, p) {
			game.leavers[p.Folded()] = departure{s.Number, time.Since(game.Since)}
		}
	}
	game.Status = s
	game.listed = game.listed || s.Phase == link.Loading || s.Phase == link.Playing // as after a restart
	game.listed = game.listed || s.Host != "" && s.Phase == link.Lobby              // a cluster's lobbies outlive the manager too
	game.fileIn(g.lobbies, s.Phase == link.Lobby)
	game.fileIn(g.withLeavers, len(s.Leavers) > 0 && s.Phase != link.Over)
	if leaving {
		close(game.leftLobby)
	}
	if s.Phase == link.Over {
		delete(g.live, s.Key)
		g.ended.Add(s.Key, struct{}{})
	}
	if game.listed && (leaving || s.Phase == link.Over) {
		g.wake()
	}
}

func (game *liveGame) fileIn(index map[string]*liveGame, belongs bool) {
	if belongs {
		index[game.Key] = game
	} else {
		delete(index, game.Key)
	}
}

func (g *games) wake() {
	close(g.freed)
	g.freed = make(chan struct{})
}

// free wakes all that wait for room.
func (g *games) free() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.wake()
}

// reserve takes a place for a call of Open, if there is one below limit. 0 is no limit.
func (g *games) reserve(limit int) (release func(), ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if limit > 0 && len(g.live)+g.opening >= limit && len(g.listed())+g.opening >= limit {
		return nil, false
	}
	g.opening++
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.opening--
	}, true
}

func (g *games) listed() (all []link.Status) {
	for _, game := range g.live {
		if game.listed {
			all = append(all, game.Status)
		}
	}
	return all
}

func (g *games) all() []link.Status {
	g.mu.Lock()
	all := g.listed()
	g.mu.Unlock()
	slices.SortFunc(all, func(a, b link.Status) int { return a.Number - b.Number })
	return all
}

// of finds the lobby or game that a player is in.
func (g *games) of(who stats.Identity) (link.Status, bool) {
	for _, game := range slices.Backward(g.all()) {
		if slices.ContainsFunc(game.Players, who.Is) {
			return game, true
		}
	}
	return link.Status{}, false
}

// leftBy finds the newest running game that a player has left.
func (g *games) leftBy(who stats.Identity) (latest departure, found bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, game := range g.live {
		if left, ok := game.leavers[who.Folded()]; ok && left.number >= latest.number {
			latest, found = left, true
		}
	}
	return latest, found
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

func (g *games) isLive(key string) bool {
	_, live := g.status(key)
	return live
}

// lobby finds an open lobby.
func (g *games) lobby(match func(link.Status) bool) (link.Status, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, game := range g.lobbies {
		if game.listed && match(game.Status) {
			return game.Status, true
		}
	}
	return link.Status{}, false
}

func (g *games) lobbyOf(owner stats.Identity) (link.Status, bool) {
	return g.lobby(func(s link.Status) bool { return owner.Name != "" && s.Owner.Is(owner) })
}

func (g *games) hasLeaver(who stats.Identity) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, game := range g.withLeavers {
		if slices.ContainsFunc(game.Leavers, who.Is) {
			return true
		}
	}
	return false
}
