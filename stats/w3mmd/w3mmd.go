// Package w3mmd folds the messages of the W3MMD standard into a result.
//
// Any client may send any message, late or more than once. So messages are
// collected while the game runs, and put in order and voted on at its end.
package w3mmd

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

// File is the game cache that W3MMD writes to.
const File = "MMD.Dat"

// Limits for each sender, so that one cannot crowd out the others.
const (
	maxMessages = 50_000
	maxBytes    = 2 << 20
)

// message is one text under one id, with all who sent it.
type message struct {
	text    string
	at      time.Duration // of its first arrival
	order   int           // likewise
	senders []*sender
}

type sender struct {
	name            string
	messages, bytes int
}

func (s *sender) overLimit() bool { return s.messages > maxMessages || s.bytes > maxBytes }

// arrival is one copy of a message.
type arrival struct {
	id    int
	text  string
	at    time.Duration
	order int // among all arrivals
	from  *sender
}

// Fold follows one game.
type Fold struct {
	players  []stats.Player
	senders  map[w3gs.PlayerID]*sender
	arrivals []arrival
}

// New starts a fold for these players.
func New(players []stats.Player) *Fold {
	f := &Fold{players: players, senders: map[w3gs.PlayerID]*sender{}}
	for _, p := range players {
		f.senders[w3gs.PlayerID(p.PID)] = &sender{name: p.Name}
	}
	return f
}

// Decisive tells whether a record names or flags a player.
func Decisive(record action.Sync) bool {
	return bytes.HasPrefix(record.Key, []byte("init pid ")) || bytes.HasPrefix(record.Key, []byte("FlagP "))
}

// Action takes one payload.
func (f *Fold) Action(at time.Duration, from w3gs.PlayerID, payload []byte) {
	for sync := range action.Syncs(payload, File) {
		digits, isMessage := bytes.CutPrefix(sync.Group, []byte("val:"))
		id, err := strconv.Atoi(string(digits))
		s := f.senders[from]
		if !isMessage || err != nil || s == nil || len(sync.Key) > w3gs.MaxAction {
			continue
		}
		s.messages++
		if s.bytes += len(sync.Key); !s.overLimit() {
			f.arrivals = append(f.arrivals, arrival{id, string(sync.Key), at, len(f.arrivals), s})
		}
	}
}

// Result gives the result so far, the map's events, and the reasons to doubt
// them. The result is nil if the map has sent no message.
func (f *Fold) Result() (result *stats.W3MMD, events []stats.Event, disputes []string) {
	if len(f.arrivals) == 0 {
		return nil, nil, nil
	}
	messages, dissent := resolve(f.arrivals)
	state := newState(f.players)
	state.run(messages)
	for _, p := range f.players {
		s := f.senders[w3gs.PlayerID(p.PID)]
		if ids := dissent[s]; len(ids) > 0 {
			disputes = append(disputes, fmt.Sprintf("%s disagreed with other senders on %d of the W3MMD messages, first on number %d", s.name, len(ids), ids[0]))
		}
		if s.overLimit() {
			disputes = append(disputes, s.name+" sent more W3MMD messages than are kept")
		}
	}
	return state.result(), state.events, append(disputes, state.disputes()...)
}
