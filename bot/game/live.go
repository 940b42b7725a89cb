package game

import (
	"bytes"
	"slices"
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/dota"
	"wisp/stats/league"
	"wisp/stats/phrase"
	"wisp/stats/tally"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

// live is the result so far. A restart rebuilds it from the journal.
type live struct {
	game  stats.Game
	tally *tally.Outline // nil unless the game is rated

	// What the leaves so far mean:
	banned []stats.Identity
	draw   *phrase.Phrase
}

func (l *live) begin(game stats.Game) {
	l.game, l.game.Chat, l.game.Players = game, nil, slices.Clone(game.Players)
	if game.League != "" {
		l.tally = tally.NewOutline(&l.game)
	}
}

// player is one who started the game.
func (l *live) player(id w3gs.PlayerID) *stats.Player {
	return &l.game.Players[slices.IndexFunc(l.game.Players, func(p stats.Player) bool { return p.PID == uint8(id) })]
}

// rules are nil in an unrated game.
func (g *Game) rules() *league.Rules { return g.setup.Request.League }

func (g *Game) leagueName() string {
	if g.rules() == nil {
		return ""
	}
	return g.rules().Name
}

func (g *Game) observe(actions w3gs.Blocks) {
	if g.live.tally == nil {
		return
	}
	for from, payload := range actions.All() {
		g.live.tally.Action(g.play.clock, from, payload)
	}
}

func (g *Game) observeLeave(id w3gs.PlayerID, why stats.LeaveReason) {
	p := g.live.player(id)
	p.Left, p.LeftAt, g.play.leavesToJudge = why, g.play.clock, true
	g.out.Changed = true
	if g.live.tally != nil {
		g.live.tally.Leave(g.play.clock, id)
	}
}

// soFar describes a running rated game to its league's rules.
func (g *Game) soFar() *stats.Game {
	g.live.game.Vote = g.kept.Votes.Passed
	return g.live.tally.At(g.play.clock)
}

func (g *Game) judgeLeaves() {
	if !g.play.leavesToJudge || g.rules() == nil || g.phase != link.Playing {
		return
	}
	game := g.soFar()
	g.play.leavesToJudge, g.live.banned, g.live.draw = false, nil, g.rules().Draw(game)
	for i, part := range g.rules().Outcome(game, league.Ruling{}).Parts {
		if part.Ban {
			g.live.banned = append(g.live.banned, game.Players[i].Identity)
		}
	}
}

func (g *Game) tellOfDraw() {
	if g.judgeLeaves(); g.live.draw != nil && !g.kept.DrawTold {
		g.kept.DrawTold = true
		g.keep()
		g.announce("This game is a draw: %s. You may leave, or play on unrated.", g.live.draw)
	}
}

// settleInterval leaves time for a map's last records.
const settleInterval = time.Minute

// closeIfSettled keeps those who linger from holding back ratings and bans.
// A reported winner alone is not enough, as it may be forged: the other teams must have gone.
func (g *Game) closeIfSettled() {
	if g.rules() == nil || g.play.clock < g.play.nextLook {
		return
	}
	if g.play.settled {
		g.end("This game is decided and the other side has left, so it closes.")
		return
	}
	teams := map[uint8]bool{}
	for _, p := range g.members(g.contestants()) {
		teams[g.slotOf(p).Team] = true
	}
	g.play.settled, g.play.nextLook = len(teams) < 2 && g.rules().Decided(g.soFar()), g.play.clock+settleInterval
}

// watchForEnd takes any client's word for a winner, since no more than a text depends on it.
func (g *Game) watchForEnd(actions w3gs.Blocks) {
	if len(g.setup.Options.GameOverText) == 0 || g.kept.EndTold {
		return
	}
	for _, payload := range actions.All() {
		for record := range action.Syncs(payload, dota.File) {
			if string(record.Key) == "Winner" {
				g.tellOfEnd()
			}
		}
		for record := range action.Syncs(payload, w3mmd.File) {
			if bytes.HasPrefix(record.Key, []byte("FlagP ")) && bytes.HasSuffix(record.Key, []byte(" winner")) {
				g.tellOfEnd()
			}
		}
	}
}

func (g *Game) tellOfEnd() {
	if !g.kept.EndTold {
		g.kept.EndTold = true
		g.keep()
		g.announceLines(g.setup.Options.GameOverText)
	}
}

func (g *Game) announceLines(lines []string) {
	for _, line := range lines {
		g.announce("%s", line)
	}
}
