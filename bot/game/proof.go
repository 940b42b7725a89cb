package game

import (
	"fmt"
	"log/slog"
	"time"

	"wisp/bot/link"
	"wisp/stats"
)

// proof is how far a player has shown that the name is theirs.
type proof struct {
	verified   bool
	verifiedAt time.Duration
	prompted   bool
	// code is set while two connections claim the name; only it can settle that.
	code     string
	codeDue  time.Duration
	usedCode bool
}

const (
	// promptAfter spares the players whom the realm confirms by itself.
	promptAfter = 3 * time.Second
	// proofPatience is how long a start waits for a proof that it does not need.
	proofPatience = 20 * time.Second
	codeLimit     = 45 * time.Second
	// settledAfter: had the proof come from the rival's attempt to join, the rival would have knocked by then.
	settledAfter = 15 * time.Second
)

// advanceProof tells whether the player is still there.
func (g *Game) advanceProof(p *player) bool {
	switch {
	case p.proof.verified:
	case p.proof.code != "" && g.due(p.proof.codeDue):
		g.kick(p, "%s did not prove the name that two players claimed.", p.Name)
		return false
	case !p.proof.prompted && g.due(p.joinedAt+promptAfter):
		g.promptProof(p)
	}
	return true
}

func (g *Game) promptProof(p *player) {
	p.proof.prompted = true
	switch {
	case g.phase != link.Lobby:
		g.tell(p, "Your name was not proved in the lobby, so it has no rights in this game.")
	case p.proof.code != "":
		g.tell(p, "Someone else tried to join as you. To prove your name, type: /w %s sc %s", p.kept.Account, p.proof.code)
	default:
		g.tell(p, "To prove your name, type: /w %s sc", p.kept.Account)
	}
}

// contest withdraws trust from a player whose name a second connection claims:
// the realm's word that the account is in this game fits both.
func (g *Game) contest(p *player) {
	if p.Realm == stats.LAN || p.proof.usedCode || p.proof.code != "" {
		return
	}
	// A long-proved player is not thrown out, or anybody could clear a lobby of those who are away.
	p.proof.codeDue = g.now + codeLimit
	if p.proof.verified && g.now-p.proof.verifiedAt > settledAfter {
		p.proof.codeDue = Never
	}
	p.proof.verified, p.proof.code = false, fmt.Sprintf("%05d", g.random.IntN(100000))
	g.log(slog.LevelWarn, "two connections claim one name", p.attr())
	g.promptProof(p)
}

func (g *Game) markVerified(p *player) {
	p.proof.verified, p.proof.verifiedAt = true, g.now
	g.keep()
	g.log(slog.LevelDebug, "player verified", p.attr())
	if p.proof.prompted {
		g.tell(p, "Your name is proved.")
	}
}

func (ev Vouched) apply(g *Game) {
	g.admitVouched(ev.Conn)
	if p := g.playerOn(ev.Conn); p != nil && !p.proof.verified && p.proof.code == "" {
		g.markVerified(p)
	}
}

func (ev CodeWhispered) apply(g *Game) {
	p := g.playerOn(ev.Conn)
	switch {
	case p == nil || p.proof.verified:
	case p.proof.code != ev.Code:
		g.promptProof(p)
	default:
		p.proof.code, p.proof.usedCode = "", true
		g.markVerified(p)
	}
}

func (ev FoundElsewhere) apply(g *Game) {
	g.sendAway(ev.Conn)
	if p := g.playerOn(ev.Conn); p != nil && !p.proof.verified && g.phase == link.Lobby {
		g.log(slog.LevelWarn, "removing an impostor", p.attr(), slog.String("account", ev.Where), slog.String("from", p.address.String()))
		g.kick(p, "Removed %s: the realm says that this account is not in this game.", p.Name)
	}
}
