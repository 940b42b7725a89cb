package manager

import (
	"errors"
	"sync"

	"wisp/bot/command"
	"wisp/bot/link"
)

var errPaused = errors.New("the host takes no work until !es")

// switches are root's limits on hosting. They last until the bot stops.
type switches struct {
	mu    sync.Mutex
	state switchState
}

type switchState struct {
	all, rated shutter
	paused     bool // requests wait in the queue
	maxGames   int  // 0 leaves the host's own limit
}

// shutter refuses new games, with root's words for those who try.
type shutter struct {
	off bool
	why string
}

func (s *switches) get() switchState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// admit refuses a request that a shutter is closed to.
func (s *switches) admit(req link.Request) error {
	switch state := s.get(); {
	case state.all.off && state.all.why != "":
		return command.Refuse("Hosting is off: %s", state.all.why)
	case state.all.off:
		return command.Refuse("Hosting is off for now.")
	case !state.rated.off || req.League == nil:
		return nil
	case state.rated.why != "":
		return command.Refuse("Rated games are off: %s", state.rated.why)
	}
	return command.Refuse("Rated games are off for now. Use .pub for an unrated one.")
}

// flip changes the switches, and has all that waits look again.
func (m *Manager) flip(change func(*switchState)) {
	m.switches.mu.Lock()
	change(&m.switches.state)
	m.switches.mu.Unlock()
	m.games.free()
}
