package tally

import (
	"time"

	"wisp/stats"
	"wisp/stats/dota"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

const (
	// maxOutlined is what an outline takes from one sender. A whole game has under a hundred such records.
	maxOutlined = 250
	// firstMessages of any kind are taken too, since they show whether a W3MMD map reuses its ids.
	firstMessages = 4
)

// Outline follows a running game only as far as a league's rules look: the start of play,
// buildings, flags and the winner. So its size and its time do not grow with the game.
type Outline struct {
	tally *Tally
	taken map[w3gs.PlayerID]int
}

// NewOutline starts on a game whose Players are filled in.
func NewOutline(game *stats.Game) *Outline {
	return &Outline{tally: New(game), taken: map[w3gs.PlayerID]int{}}
}

// Action is as for Tally.
func (o *Outline) Action(at time.Duration, from w3gs.PlayerID, payload []byte) {
	take := func(file string, record action.Sync) {
		if o.taken[from] < maxOutlined {
			o.taken[from]++
			o.tally.Action(at, from, action.AppendSync(nil, file, string(record.Group), string(record.Key), record.Value))
		}
	}
	for record := range action.Syncs(payload, dota.File) {
		if dota.Decisive(record) {
			take(dota.File, record)
		}
	}
	for record := range action.Syncs(payload, w3mmd.File) {
		if w3mmd.Decisive(record) || o.taken[from] < firstMessages {
			take(w3mmd.File, record)
		}
	}
}

// Leave is as for Tally.
func (o *Outline) Leave(at time.Duration, pid w3gs.PlayerID) { o.tally.Leave(at, pid) }

// At gives the game as it stands at a game time. It has no disputes, since only all records could show them.
func (o *Outline) At(now time.Duration) *stats.Game {
	g := o.tally.game
	g.Duration, g.Events = now, nil
	o.tally.Finish()
	g.Disputes = nil
	return g
}
