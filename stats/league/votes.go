package league

import (
	"time"

	"wisp/stats"
	"wisp/stats/phrase"
)

// Votes sets the votes of a game. A percentage of 0 turns that vote off, and a
// window that is off never closes.
type Votes struct {
	// ForfeitAfter is play time, which in DotA starts with the creeps.
	ForfeitAfter   Span   `toml:"forfeit_after"`
	ForfeitPercent Amount `toml:"forfeit_percent"`
	RemakePercent  Amount `toml:"remake_percent"`
	RemakeWindow   Span   `toml:"remake_window"`
	KickPercent    Amount `toml:"kick_percent"`
	KickWindow     Span   `toml:"kick_window"`
}

// WithDefaults fills in what was not set. Games outside any league use Votes{}.WithDefaults().
func (v Votes) WithDefaults() Votes {
	fill(&v.ForfeitPercent, 100)
	fill(&v.RemakePercent, 80)
	fill(&v.RemakeWindow, Span(5*time.Minute))
	fill(&v.KickPercent, 100)
	fill(&v.KickWindow, Span(time.Minute))
	return v
}

// ForfeitNeeds gives the votes that a team needs with so many of its members present, or 0 if it cannot vote.
func (v Votes) ForfeitNeeds(members int) int { return share(members, v.ForfeitPercent) }

// RemakeNeeds gives the votes needed with so many people present, observers included, or 0 if there can be no vote.
func (v Votes) RemakeNeeds(people int) int { return neverAlone(share(people-1, v.RemakePercent)) }

// KickNeeds gives the votes needed with so many people present, the target included, or 0 if there can be no vote.
func (v Votes) KickNeeds(people int) int {
	if people <= 2 {
		return 0
	}
	return neverAlone(share(people-1, v.KickPercent))
}

func share(voters int, percent Amount) int { return (max(voters, 0)*percent.Int() + 99) / 100 }

// neverAlone keeps one person from deciding for the others.
func neverAlone(votes int) int {
	if votes == 1 {
		return 2
	}
	return votes
}

// ErrDecided refuses a vote in a game that has its result.
var ErrDecided error = phrase.New("the game is already decided")

// CheckForfeit says in words why no team of the running game g may forfeit now, or returns nil.
func (r *Rules) CheckForfeit(g *stats.Game) error {
	c := r.follow(g)
	played, started := c.playTime(g.Duration)
	switch wait := r.Votes.ForfeitAfter.Duration() - played; {
	case r.Votes.ForfeitPercent <= 0:
		return phrase.New("this league has no forfeits")
	case c.decided():
		return ErrDecided
	case len(c.teams()) != 2:
		return phrase.New("only a game of two teams can be forfeited")
	case present(g) < 2:
		return phrase.New("a forfeit needs at least two people in the game")
	case !started:
		return phrase.New("you cannot forfeit before the creeps spawn")
	case wait > 0:
		return phrase.New("you can forfeit in %s", phrase.Duration(wait+time.Second-1))
	}
	return nil
}

// CheckRemake says in words why the running game g may not be remade now, or returns nil.
func (r *Rules) CheckRemake(g *stats.Game) error {
	switch {
	case r.Votes.RemakePercent <= 0:
		return phrase.New("this league has no remakes")
	case r.follow(g).decided():
		return ErrDecided
	case present(g) < 2:
		return phrase.New("a remake needs at least two people in the game")
	}
	return nil
}

func present(g *stats.Game) (people int) {
	for _, p := range g.Players {
		if p.Left == "" {
			people++
		}
	}
	return people
}
