package manager

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"wisp/bot/link"
	"wisp/w3gs"
)

// Autohost is one [[autohost]] entry: a lobby that is always open.
type Autohost struct {
	Map  string `toml:"map"`
	Name string `toml:"name"`
	// StartAt is the number of players at which the lobby starts. It also starts when full.
	StartAt     int          `toml:"start_at"`
	GameVersion w3gs.Version `toml:"game_version"`
}

// Validate says what is wrong with the entry.
func (a Autohost) Validate() error {
	switch {
	case strings.TrimSpace(a.Map) == "":
		return errors.New("map is missing; name a file of the map folder")
	case strings.TrimSpace(a.Name) == "":
		return errors.New("name is missing; give the lobby's name")
	case a.StartAt < 1 || a.StartAt > w3gs.MaxSlots:
		return fmt.Errorf("start_at is %d; choose 1 to %d", a.StartAt, w3gs.MaxSlots)
	}
	return a.GameVersion.Hostable()
}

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
	for number := 1; ctx.Err() == nil; {
		freed, online := m.games.nextFreed(), m.accountsOnline()
		status, err := m.open(ctx, link.Request{
			Name: numbered(entry.Name, number), Map: entry.Map, Version: entry.GameVersion, StartAt: entry.StartAt,
		})
		if err != nil && !errors.Is(err, link.ErrNameTaken) {
			if ctx.Err() == nil && err.Error() != lastFailure {
				m.cfg.Log.Warn("autohost cannot open a lobby yet, and keeps trying", "name", entry.Name, "error", err)
			}
			lastFailure = err.Error()
			m.awaitChance(ctx, retry.NextBackOff(), freed, online)
			continue
		}
		number++
		lastFailure = ""
		retry.Reset()
		if err != nil || !m.awaitStart(ctx, status.Key) {
			_ = futile.Wait(ctx) // fails only when ctx ends, and then so does the loop
		}
	}
}

// awaitStart returns when the lobby is gone, and tells whether it became a game.
func (m *Manager) awaitStart(ctx context.Context, key string) bool {
	select {
	case <-ctx.Done():
	case <-m.games.leftLobby(key):
	}
	_, running := m.games.status(key)
	return running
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
			if online = m.accountsOnline(); online > before {
				return
			}
		}
	}
}

func (m *Manager) accountsOnline() int {
	n := 0
	for _, r := range m.cfg.Realms {
		for _, account := range r.Status() {
			if account.Online {
				n++
			}
		}
	}
	return n
}

// numbered gives "base #n", with as much of base as a game's name has room for.
func numbered(base string, n int) string {
	suffix := fmt.Sprintf(" #%d", n)
	for len(base)+len(suffix) > w3gs.MaxGameName {
		_, size := utf8.DecodeLastRuneInString(base)
		base = base[:len(base)-size]
	}
	return strings.TrimSpace(base) + suffix
}
