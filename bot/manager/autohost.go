package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"wisp/bot/link"
	"wisp/w3gs"
)

// Autohost is one [[autohost]] entry: a lobby that is always open.
type Autohost struct {
	Map     string   `toml:"map"`
	Maps    []string `toml:"maps"` // in place of Map, to be played in turn
	Name    string   `toml:"name"`
	Mode    string   `toml:"mode"`
	Unrated bool     `toml:"unrated"`
	// MaxGames holds the next lobby back while so many of the entry's games run. 0 is no limit.
	MaxGames int `toml:"max_games"`
	// MinRating and MaxRating keep others out of a rated lobby. 0 is no limit.
	MinRating int `toml:"min_rating"`
	MaxRating int `toml:"max_rating"`
	// StartAt is the number of players at which the lobby starts. It also starts when full.
	StartAt     int          `toml:"start_at"`
	GameVersion w3gs.Version `toml:"game_version"`
}

// Validate says what is wrong with the entry.
func (a Autohost) Validate() error {
	switch {
	case a.Map != "" && len(a.Maps) > 0:
		return errors.New("map and maps are both set; keep one")
	case slices.ContainsFunc(a.Rotation(), func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("map is missing; name a file of the map folder")
	case strings.TrimSpace(a.Name) == "":
		return errors.New("name is missing; give the lobby's name")
	case a.MaxGames < 0:
		return fmt.Errorf("max_games is %d; choose 1 or more, or 0 for no limit", a.MaxGames)
	case a.MaxRating != 0 && a.MaxRating < a.MinRating:
		return fmt.Errorf("max_rating is %d; choose at least min_rating, %d", a.MaxRating, a.MinRating)
	case a.StartAt < 1 || a.StartAt > w3gs.MaxSlots:
		return fmt.Errorf("start_at is %d; choose 1 to %d", a.StartAt, w3gs.MaxSlots)
	}
	return a.GameVersion.Hostable()
}

// Rotation gives the entry's maps, whichever key names them.
func (a Autohost) Rotation() []string {
	if len(a.Maps) > 0 {
		return a.Maps
	}
	return []string{a.Map}
}

// request asks for the entry's lobby after so many of its games have started.
func (a Autohost) request(s *settings, number, started int) (link.Request, error) {
	req := link.Request{Name: w3gs.NumberedName(a.Name, number), Map: a.Maps[started%len(a.Maps)], Version: a.GameVersion, StartAt: a.StartAt, Mode: a.Mode}
	if !a.Unrated {
		req.League, req.MinRating, req.MaxRating = s.leagueOfMap(req.Map), a.MinRating, a.MaxRating
	}
	err := settleMode(&req)
	return req, err
}

// resolveMaps gives the entry with Maps holding the catalog's names, if each can be hosted.
func (m *Manager) resolveMaps(s *settings, entry Autohost) (_ Autohost, err error) {
	entry.Map, entry.Maps = "", slices.Clone(entry.Rotation())
	for i, query := range entry.Maps {
		if entry.Maps[i], err = m.hostableMap(query, entry.GameVersion); err != nil {
			return entry, err
		}
		if _, err := entry.request(s, 1, i); err != nil {
			return entry, fmt.Errorf("mode: %w", err)
		}
	}
	return entry, nil
}

// autohosts says which entries should run.
type autohosts struct {
	changed signal

	mu                  sync.Mutex
	configured, ordered []Autohost // the second by !autohost, which keeps at most one
}

func (a *autohosts) set(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed.raise()
}

func (a *autohosts) configure(entries []Autohost) { a.set(func() { a.configured = entries }) }

func (a *autohosts) order(entry Autohost) { a.set(func() { a.ordered = []Autohost{entry} }) }

func (a *autohosts) stop() { a.set(func() { a.configured, a.ordered = nil, nil }) }

func (a *autohosts) wanted() []Autohost {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Concat(a.configured, a.ordered)
}

// superviseAutohosts keeps one loop for each wanted entry. An entry that has not changed keeps its lobby.
func (m *Manager) superviseAutohosts(ctx context.Context) {
	type loop struct {
		entry Autohost
		stop  context.CancelCauseFunc
	}
	var loops []loop
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.autohosts.changed:
		}
		fresh := m.autohosts.wanted()
		loops = slices.DeleteFunc(loops, func(l loop) bool {
			at := slices.IndexFunc(fresh, func(entry Autohost) bool { return reflect.DeepEqual(entry, l.entry) })
			if at < 0 {
				l.stop(errRetired)
				return true
			}
			fresh = slices.Delete(fresh, at, at+1)
			return false
		})
		for _, entry := range fresh {
			life, stop := context.WithCancelCause(ctx)
			loops = append(loops, loop{entry, stop})
			m.work.Go(func() { m.autohost(life, entry) })
		}
	}
}

var (
	errRetired = errors.New("the autohost entry was stopped or changed")
	errEnough  = errors.New("the autohost entry runs as many games as it may")
)

const (
	firstRetry = time.Second
	lastRetry  = time.Minute
	realmPoll  = 100 * time.Millisecond
	// Lobbies that close unplayed, and names that are taken, are replaced at
	// once, but not in a loop that would flood the realm.
	futileBurst = 5
	futileEvery = time.Second
)

func (m *Manager) autohost(ctx context.Context, entry Autohost) {
	retry := &backoff.ExponentialBackOff{InitialInterval: firstRetry, MaxInterval: lastRetry, Multiplier: 2}
	futile := rate.NewLimiter(rate.Every(futileEvery), futileBurst)
	var lastFailure string
	var started []string // the keys of its games that may still run
	for number, played := 1, 0; ctx.Err() == nil; {
		freed := m.games.nextFreed()
		online, _ := m.accountsOnline()
		started = slices.DeleteFunc(started, func(key string) bool { return !m.games.isLive(key) })
		status, err := link.Status{}, errEnough
		if entry.MaxGames == 0 || len(started) < entry.MaxGames {
			status, err = m.openAutohosted(ctx, entry, number, played)
		}
		if err != nil && !errors.Is(err, link.ErrNameTaken) {
			if ctx.Err() == nil && err.Error() != lastFailure && !errors.Is(err, errEnough) && !errors.Is(err, link.ErrClosing) {
				m.cfg.Log.Warn("autohost cannot open a lobby yet, and keeps trying", "name", entry.Name, "error", err)
			}
			if lastFailure = err.Error(); !errors.Is(err, errEnough) && !mustWait(err) {
				played++ // the fault may lie with this map alone
			}
			m.awaitChance(ctx, retry.NextBackOff(), freed, online)
			continue
		}
		number++
		lastFailure = ""
		retry.Reset()
		if err == nil && m.awaitStart(ctx, status.Key) {
			started, played = append(started, status.Key), played+1
		} else {
			_ = futile.Wait(ctx) // fails only when ctx ends, and then so does the loop
		}
	}
}

func (m *Manager) openAutohosted(ctx context.Context, entry Autohost, number, played int) (link.Status, error) {
	if lobby, ok := m.strayLobby(entry); ok {
		return lobby, nil
	}
	req, err := entry.request(m.settings.Load(), number, played)
	if err = cmp.Or(err, m.switches.admit(req)); err != nil {
		return link.Status{}, err
	}
	for _, q := range m.queues { // players who wait go first
		m.serve(ctx, q)
	}
	return m.open(ctx, req)
}

// awaitStart returns when the lobby is gone, and tells whether it became a game.
// An entry that is retired closes its lobby, unless somebody is in it.
func (m *Manager) awaitStart(ctx context.Context, key string) bool {
	select {
	case <-ctx.Done():
		if lobby, _ := m.games.status(key); errors.Is(context.Cause(ctx), errRetired) && len(lobby.Players) == 0 {
			_ = m.cfg.Host.Unhost(context.WithoutCancel(ctx), key) // fails only if it is gone already
		}
	case <-m.games.leftLobby(key):
	}
	return m.games.isLive(key)
}

// awaitChance returns after delay, or sooner if room is freed or another account has logged on.
func (m *Manager) awaitChance(ctx context.Context, delay time.Duration, freed <-chan struct{}, online int) {
	timeout, poll := time.After(delay), time.Tick(realmPoll)
	for {
		select {
		case <-ctx.Done():
			return
		case <-timeout:
			return
		case <-freed:
			return
		case <-poll:
			before := online
			if online, _ = m.accountsOnline(); online > before {
				return
			}
		}
	}
}
