// Package dota folds the records that DotA maps send into a result.
//
// The map makes one client send every record: that of the lowest colour, until
// its player leaves. Only that client is believed, and what it says is checked
// against itself and against what the other players do.
package dota

import (
	"slices"
	"time"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

// File is the game cache that DotA writes to.
const File = "dr.x"

const (
	// handover is how far a record may be on the wrong side of the leave that changes the sender.
	handover = 5 * time.Second
	// maxRecords bounds each list of remembered records. An hour has about 3,500 in all.
	maxRecords = 50_000
	maxKey     = 64
)

// record is one thing that a client reported.
type record struct {
	statement
	at   time.Duration
	from *member
}

type statement struct {
	group, key string
	value      int
}

// Fold follows one game. Its methods take game time, which must not go back.
type Fold struct {
	members []*member
	seats   [colors]*member
	sender  *member

	seen     bool // any record, even one without a value
	accepted map[statement]bool
	foreign  []record // from players who were not the sender

	mode     string
	started  bool
	startAt  time.Duration
	ancients map[stats.Side]int
	assists  bool // the map reports them as events
	winner   stats.Side
	wonAt    time.Duration
	reporter string
	minutes  int
	seconds  int
	changed  bool // the result was reported again, differently
	rescued  bool
	events   []stats.Event
}

// New starts a fold for these players, in slot order.
func New(players []stats.Player) *Fold {
	f := &Fold{accepted: map[statement]bool{}, ancients: map[stats.Side]int{stats.Sentinel: 100, stats.Scourge: 100}}
	f.seat(players)
	f.sender = f.firstSeat()
	return f
}

// Action takes one payload.
func (f *Fold) Action(at time.Duration, from w3gs.PlayerID, payload []byte) {
	for sync := range action.Syncs(payload, File) {
		f.seen = true
		sender := f.member(from)
		if !sync.HasValue || sender == nil || len(sync.Group)+len(sync.Key) > maxKey {
			continue
		}
		r := record{statement{string(sync.Group), string(sync.Key), int(sync.Value)}, at, sender}
		if f.maySend(sender) || sender.leftAsSender && at <= sender.leftAt+handover {
			f.accept(r)
		} else if sender.foreign++; sender.foreign <= maxRecords/w3gs.MaxSlots {
			f.foreign = append(f.foreign, r)
		}
	}
}

// Leave notes that a player is gone, which may make another the sender.
func (f *Fold) Leave(at time.Duration, pid w3gs.PlayerID) {
	leaver := f.member(pid)
	if leaver == nil || leaver.left {
		return
	}
	leaver.leftAsSender = f.maySend(leaver)
	leaver.left, leaver.leftAt = true, at
	if leaver == f.sender {
		f.sender = f.firstSeat()
	}
	f.adopt(f.firstSeat(), at)
}

// adopt accepts after all what a player sent around a time.
func (f *Fold) adopt(m *member, at time.Duration) {
	f.foreign = slices.DeleteFunc(f.foreign, func(r record) bool {
		adopted := r.from == m && (at-r.at).Abs() <= handover
		if adopted {
			f.accept(r)
		}
		return adopted
	})
}

// rescue takes a winner from another client than expected, if there is no other
// and the sender saw the loser's ancient fall. That is how a game ends in which
// -switch has changed the first seat, since the new seats come only with the result.
func (f *Fold) rescue() {
	i := slices.IndexFunc(f.foreign, func(r record) bool {
		side := numberedSide(r.value - 1)
		return r.group == "Global" && r.key == "Winner" && side != "" && f.ancients[side.Opponent()] <= fallen
	})
	if f.winner == "" && i >= 0 {
		f.rescued = true
		f.adopt(f.foreign[i].from, f.foreign[i].at)
	}
}

func (f *Fold) accept(r record) {
	if len(f.accepted) < maxRecords {
		f.accepted[r.statement] = true
	}
	r.from.reported = true
	switch r.group {
	case "Global":
		f.global(r)
	case "Data":
		if f.winner == "" { // heroes go on fighting while the end is shown
			f.data(r)
		}
	default:
		f.figure(r)
	}
}

// Result ends the fold. It gives the result of a game that lasted until end, its
// timeline, and the reasons to doubt it. The result is nil if the map is not DotA.
func (f *Fold) Result(end time.Duration) (result *stats.DotA, events []stats.Event, disputes []string) {
	if !f.seen {
		return nil, nil, nil
	}
	f.rescue()
	result = &stats.DotA{Winner: f.winner, Mode: f.mode, Clock: f.clock(), Reporter: f.reporter}
	for _, m := range f.seats {
		if m != nil && len(f.accepted) > 0 {
			result.Players = append(result.Players, m.result())
		}
	}
	evidence, disputes := f.forgeries()
	return result, slices.Concat(f.events, evidence), append(disputes, f.doubts(end)...)
}

func (f *Fold) clock() time.Duration {
	return time.Duration(f.minutes)*time.Minute + time.Duration(f.seconds)*time.Second
}
