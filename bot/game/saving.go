package game

import (
	"fmt"
	"slices"
	"time"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs/action"
	"wisp/w3gs/wire"
)

// autosaveInterval makes one save serve all who drop together.
const autosaveInterval = time.Minute

// rationSaves takes the saves out of a payload that its player no longer has. Each one stops the game for all.
func (g *Game) rationSaves(p *player, payload []byte) []byte {
	passed, at := payload, 0
	for a := range action.All(payload) {
		if a.ID() == action.Save && !g.spendSave(p) {
			passed = slices.Concat(passed[:at], passed[at+len(a):])
		} else {
			at += len(a)
		}
	}
	return passed
}

func (g *Game) spendSave(p *player) bool {
	limit := g.setup.Options.MaxSaves
	if p.kept.Saves > limit {
		return false
	}
	g.keep()
	if p.kept.Saves++; p.kept.Saves > limit {
		g.tell(p, "You have no saves left, so the game was not saved.")
		return false
	}
	g.announce("%s saves the game (%d of %d).", p.Name, p.kept.Saves, limit)
	return true
}

// autosave has every client save while a player who is being dropped is still part of the game.
func (g *Game) autosave(p *player, why stats.LeaveReason) {
	dropped := why == stats.LeftDisconnected || why == stats.LeftLagged
	if !g.setup.Options.Autosave || !dropped || g.phase != link.Playing || len(g.players) < 2 || g.observes(p) || g.play.clock < g.kept.NextAutosave {
		return
	}
	g.kept.NextAutosave = g.play.clock + autosaveInterval
	file := fmt.Sprintf("wisp-%s.w3z", g.wallTime().UTC().Format("20060102-150405"))
	g.showLaggers(0)
	g.inject(p.id, wire.AppendText([]byte{byte(action.Save)}, file))
	g.tick()
	g.announce("The game is saved as %s.", file)
}
