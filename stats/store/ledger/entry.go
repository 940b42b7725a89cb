package ledger

import (
	"encoding/binary"
	"errors"
	"slices"

	"wisp/stats"
	"wisp/stats/league"
)

// Entry is a league game, cut down to what rating it takes and gave.
// Entries are ordered by Ended, then Key. Times are Unix milliseconds.
type Entry struct {
	Key            string
	Started, Ended int64 // Ended is the later
	Lobby          int64 // how long before Started its lobby opened
	Mode           string
	Parts          []league.Part // without their Cause
	Marks          []Mark        // one for each part
}

// Opened is when the game's lobby took its rules.
func (e *Entry) Opened() int64 { return e.Started - e.Lobby }

// Mark is what a game did to one player.
type Mark struct {
	Account        int64 // 0 if the game is credited to nobody
	Before, Change int   // the rating when the game started, and what it added
	// The tally's values that the game replaced, by which it can be taken back.
	highest, streak int
}

var results = []stats.Flag{"", stats.Winner, stats.Loser, stats.Drawer}

// The low bits of a stored part, above which stands its index in results.
const (
	playingBit = 1 << iota
	banBit
	penaltyBit
	resultUnit
)

const numbersPerPart = 7

// Encode packs the parts and marks, so that re-rating rewrites one short row for a game.
func (e *Entry) Encode() []byte {
	packed := make([]byte, 0, 16*len(e.Parts))
	for i, p := range e.Parts {
		flags := slices.Index(results, p.Result)*resultUnit + bit(p.Playing, playingBit) + bit(p.Ban, banBit) + bit(p.Penalty, penaltyBit)
		m := e.Marks[i]
		for _, n := range [numbersPerPart]int{int(p.Team), flags, int(m.Account), m.Before, m.Change, m.highest, m.streak} {
			packed = binary.AppendVarint(packed, int64(n))
		}
	}
	return packed
}

func bit(set bool, value int) int {
	if set {
		return value
	}
	return 0
}

var errDamaged = errors.New("a stored rating is damaged; restore a backup")

// Decode reads what Encode gave.
func (e *Entry) Decode(packed []byte) error {
	const usual = 10
	e.Parts, e.Marks = make([]league.Part, 0, usual), make([]Mark, 0, usual)
	for len(packed) > 0 {
		var n [numbersPerPart]int
		for i := range n {
			value, size := binary.Varint(packed)
			if size <= 0 {
				return errDamaged
			}
			n[i], packed = int(value), packed[size:]
		}
		flags := n[1]
		if flags < 0 || flags/resultUnit >= len(results) {
			return errDamaged
		}
		e.Parts = append(e.Parts, league.Part{
			Team: uint8(n[0]), Playing: flags&playingBit != 0, Result: results[flags/resultUnit],
			Verdict: league.Verdict{Ban: flags&banBit != 0, Penalty: flags&penaltyBit != 0},
		})
		e.Marks = append(e.Marks, Mark{Account: int64(n[2]), Before: n[3], Change: n[4], highest: n[5], streak: n[6]})
	}
	return nil
}
