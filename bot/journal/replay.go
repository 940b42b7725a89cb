package journal

import (
	"cmp"
	"io"
	"slices"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

// WriteReplay reads the rest of the journal and writes it as a .w3g. The
// result, from an earlier reading, tells who stayed longest.
func (r *Reader) WriteReplay(file io.WriteSeeker, result stats.Game) error {
	s := r.Snapshot
	header := replay.Header{Version: s.Version, GameName: s.Game.Name, Stat: s.Stat, Type: s.Type, Table: s.Table}
	// A client stops playing a replay when its first player leaves.
	longestFirst := func(a, b stats.Player) int { return cmp.Compare(b.LeftAt, a.LeftAt) }
	for _, p := range slices.SortedStableFunc(slices.Values(result.Players), longestFirst) {
		header.Players = append(header.Players, replay.Player{ID: w3gs.PlayerID(p.PID), Name: p.Name})
	}
	header.Players = append(header.Players, s.Fakes...)
	w, err := replay.NewWriter(file, header)
	if err != nil {
		return err
	}
	if err := r.Each(func(record Record) error { return record.tell(w) }); err != nil {
		return err
	}
	return w.Close()
}
