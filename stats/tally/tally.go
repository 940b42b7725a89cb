// Package tally is the one way from a game's stream to its result, whether the
// stream comes from a journal or from a replay.
package tally

import (
	"cmp"
	"slices"
	"time"

	"wisp/stats"
	"wisp/stats/dota"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
)

// Tally works out one game's result. The kind of map shows in what it sends.
type Tally struct {
	game  *stats.Game
	dota  *dota.Fold
	w3mmd *w3mmd.Fold
}

// New starts on a game whose Players are filled in.
func New(game *stats.Game) *Tally {
	return &Tally{game: game, dota: dota.New(game.Players), w3mmd: w3mmd.New(game.Players)}
}

// Action takes a payload that was relayed at a game time. It keeps no reference to it.
func (t *Tally) Action(at time.Duration, from w3gs.PlayerID, payload []byte) {
	t.dota.Action(at, from, payload)
	t.w3mmd.Action(at, from, payload)
}

// Leave takes a player's leaving, in its place among the actions.
func (t *Tally) Leave(at time.Duration, pid w3gs.PlayerID) { t.dota.Leave(at, pid) }

// Finish sets the game's results and adds to its events and disputes. Call it
// once, when the game's Duration is set.
func (t *Tally) Finish() {
	g := t.game
	dotaResult, dotaEvents, dotaDisputes := t.dota.Result(g.Duration)
	mapResult, mapEvents, mapDisputes := t.w3mmd.Result()
	g.DotA, g.W3MMD = dotaResult, mapResult
	g.Disputes = slices.Concat(g.Disputes, dotaDisputes, mapDisputes)
	g.Events = slices.Concat(g.Events, dotaEvents, mapEvents)
	slices.SortStableFunc(g.Events, func(a, b stats.Event) int { return cmp.Compare(a.At, b.At) })
}
