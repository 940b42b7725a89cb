package game

import (
	"log/slog"
	"slices"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// departure is a leave that the others have yet to be told of.
type departure struct {
	w3gs.PlayerLeft
	why stats.LeaveReason
}

// suspiciousLeave is how soon after a download a client goes that finds the checksums wrong.
const suspiciousLeave = 2 * time.Second

func (ev Disconnected) apply(g *Game) {
	g.sendAway(ev.Conn)
	if p := g.playerOn(ev.Conn); p != nil {
		g.disconnect(p)
	}
}

func (Stopped) apply(g *Game) { g.end("The host is shutting down.") }

// quit passes on how the player's own client saw its end, which replays show as won or lost.
func (g *Game) quit(p *player, code w3gs.LeaveReason) {
	if code == gproxy.LeftForGood {
		g.remove(p, stats.LeftDisconnected)
		return
	}
	if code < w3gs.LeftLost || code > w3gs.LeftObserver {
		code = w3gs.LeftLost
	}
	g.removeAs(p, stats.LeftQuit, code)
}

// kick tells everyone why, the player included, and then removes them.
func (g *Game) kick(p *player, format string, args ...any) {
	g.announce(format, args...)
	g.remove(p, stats.LeftKicked)
}

func (g *Game) remove(p *player, why stats.LeaveReason) {
	code := w3gs.LeftDisconnected
	if why == stats.LeftKicked || why == stats.LeftVoteKicked || why == stats.LeftDesynced {
		code = w3gs.LeftLost
	}
	g.removeAs(p, why, code)
}

func (g *Game) removeAs(p *player, why stats.LeaveReason, code w3gs.LeaveReason) {
	g.hurry() // clients take a leaver's actions in the next tick at the latest
	g.autosave(p, why)
	g.showLaggers(g.play.shown &^ p.alone())
	g.kept.LastLeaver = g.describe(p)
	g.keep()
	g.players = slices.DeleteFunc(g.players, func(other *player) bool { return other == p })
	g.emit(Close{Conn: p.conn})
	g.out.Changed = true
	g.log(slog.LevelDebug, "player left", p.attr(), slog.String("why", string(why)))
	if g.phase == link.Lobby {
		g.leaveLobby(p, why)
		return
	}
	g.play.departures = append(g.play.departures, departure{w3gs.PlayerLeft{Player: p.id, Reason: code}, why})
	if why != stats.LeftWithHost {
		g.explainLeave(p, why)
		g.equalize()
	}
	g.cancelVotes(p)
}

// explainLeave adds what clients do not show by themselves.
func (g *Game) explainLeave(p *player, why stats.LeaveReason) {
	switch why {
	case stats.LeftDisconnected:
		g.announce("%s is out: disconnected.", p.Name)
	case stats.LeftTimedOut:
		g.announce("%s is out: timed out.", p.Name)
	case stats.LeftLagged:
		g.announce("%s is out: lagged out.", p.Name)
	case stats.LeftDesynced:
		g.announce("%s is out: desynced.", p.Name)
	case stats.LeftMalformed:
		g.announce("%s is out: broke the protocol.", p.Name)
	default:
	}
}

func (g *Game) leaveLobby(p *player, why stats.LeaveReason) {
	g.vacate(g.slotIndex(p), w3gs.SlotOpen)
	send(g, g.everyone(), w3gs.PlayerLeft{Player: p.id, Reason: w3gs.LeftLobby})
	if why == stats.LeftWithHost {
		return
	}
	if p.Is(g.kept.Owner) && p.proof.verified {
		g.lobby.ownerSeenAt = g.now
	}
	if d := p.download; why != stats.LeftKicked && d.sent == int(g.setup.Map.Check.Size) && (!d.complete || g.now-d.finishedAt < suspiciousLeave) {
		g.log(slog.LevelWarn, "a player left right after downloading the map; if all do, their game version or scripts "+
			"differ from game_version or scripts_dir, and their clients find the checksums wrong", p.attr())
	}
	g.passOwnership()
	g.interruptStart("Start cancelled: %s left.", p.Name)
	g.leaveDraft(p)
}

// announceDepartures tells all players at one point of the stream, since a leave changes the simulation.
func (g *Game) announceDepartures() {
	for _, d := range g.play.departures {
		g.out.Journal.Left(d.Player, d.why)
		g.observeLeave(d.Player, d.why)
		send(g, g.everyone()|journal.Replay, d.PlayerLeft)
	}
	g.play.departures = g.play.departures[:0]
}

// end closes the game for whoever is still in it.
func (g *Game) end(farewell string, args ...any) {
	if g.phase == link.Over {
		return
	}
	g.announce(farewell, args...)
	if g.phase == link.Playing {
		g.tellOfEnd()
	}
	g.finish()
}

func (g *Game) finish() {
	g.clearDoorstep()
	for _, p := range g.members(g.everyone()) {
		g.remove(p, stats.LeftWithHost)
	}
	if g.phase == link.Playing && len(g.play.queue[0].actions) > 0 {
		g.tick() // for the journal: the result may be in a leaver's last actions
	}
	g.announceDepartures()
	if g.phase != link.Lobby {
		g.out.Journal.Ended(g.wallTime().Sub(g.live.game.StartedAt))
	}
	g.enter(link.Over)
}
