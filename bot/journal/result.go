package journal

import (
	"slices"
	"time"

	"wisp/stats"
	"wisp/stats/tally"
	"wisp/w3gs"
)

// Result reads the rest of the journal and derives the game's result.
func (r *Reader) Result() (stats.Game, error) {
	d := digest{game: r.Snapshot.Game}
	d.game.Players = slices.Clone(d.game.Players)
	d.tally = tally.New(&d.game)
	if err := r.Each(d.apply); err != nil {
		return stats.Game{}, err
	}
	return d.finish(), nil
}

type digest struct {
	game  stats.Game // its Duration is the game time so far
	tally *tally.Tally
}

func (d *digest) player(id w3gs.PlayerID) *stats.Player {
	if i := slices.IndexFunc(d.game.Players, func(p stats.Player) bool { return p.PID == uint8(id) }); i >= 0 {
		return &d.game.Players[i]
	}
	return &stats.Player{} // an id that is no person's
}

func (d *digest) apply(record Record) error {
	switch record.Kind {
	case KindLoaded:
		d.player(record.Player()).LoadTime = record.Duration()
	case KindLeft:
		p := d.player(record.Player())
		p.Left, p.LeftAt = record.LeaveReason(), d.game.Duration
		d.tally.Leave(d.game.Duration, record.Player())
	case KindEnded:
		d.game.Elapsed = record.Duration()
	case KindDispute:
		d.game.Disputes = append(d.game.Disputes, record.Text())
	case KindVote:
		d.game.Vote = &stats.Vote{Kind: stats.VoteKind(record.data), Team: uint8(record.number), At: d.game.Duration}
	case KindSent:
		return record.tell(d)
	}
	return nil
}

func (d *digest) Tick(p w3gs.Tick) {
	d.game.Duration += time.Duration(p.Millis) * time.Millisecond
	d.act(p.Blocks)
}

func (d *digest) Overflow(p w3gs.TickOverflow) { d.act(p.Blocks) }

func (d *digest) Chat(p w3gs.Chat) {
	d.game.Chat = append(d.game.Chat, stats.ChatLine{At: d.game.Duration, Name: d.player(p.From).Name, Scope: tally.Scope(p), Text: p.Text})
}

// Left does nothing, since a KindLeft says more.
func (*digest) Left(w3gs.PlayerLeft) {}

func (d *digest) act(blocks w3gs.Blocks) {
	for from, payload := range blocks.All() {
		d.tally.Action(d.game.Duration, from, payload)
	}
}

// finish blames the host for every player whose leaving is not recorded.
func (d *digest) finish() stats.Game {
	for i := range d.game.Players {
		if p := &d.game.Players[i]; p.Left == "" {
			p.Left, p.LeftAt = stats.LeftWithHost, d.game.Duration
		}
	}
	d.tally.Finish()
	return d.game
}
