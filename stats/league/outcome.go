package league

import (
	"slices"

	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/stats/rating"
)

// Status says how a game is booked.
type Status string

// The statuses.
const (
	Counted Status = "counted" // it has winners and losers
	Drawn   Status = "draw"    // only leavers' ratings change
	Pending Status = "pending" // unrated until an admin rules
	Unrated Status = "unrated" // void, or never a league game
)

// Ruling is an admin's decision on a game. The zero value is none.
type Ruling struct {
	Void    bool
	Winners []uint8 // teams
}

// Outcome is what a game means for the league. It does not depend on ratings.
type Outcome struct {
	Status  Status
	Why     string  // in words
	Winners []uint8 // teams, in rising order; none unless the game is Counted
	Mode    string
	Parts   []Part // one for each of the game's Players, in their order
}

// Part is one player's share of an outcome.
type Part struct {
	Team    uint8
	Playing bool       // not an observer, so the rating weighs on everybody's stakes
	Result  stats.Flag // empty if nothing is booked for this player
	Verdict
}

// Verdict is what a player's leave costs. Ban holds even while the game is
// Pending, as the host saw the leave for itself.
type Verdict struct {
	Ban     bool
	Penalty bool // the loss is paid even if the team wins or draws
	Cause   Cause
}

// Outcome judges a game, with an admin's ruling if there is one.
func (r *Rules) Outcome(g *stats.Game, ruling Ruling) Outcome {
	c := r.follow(g)
	o := Outcome{Mode: g.Mode, Parts: make([]Part, len(g.Players))}
	o.Status, o.Winners, o.Why = c.status(ruling)
	for i, p := range g.Players {
		part := &o.Parts[i]
		part.Team, part.Playing = p.Team, !p.Observer
		report := c.report(p)
		if !p.Credited() || report.Practicing || o.Status == Unrated {
			continue
		}
		part.Verdict = c.verdicts[i]
		switch {
		case o.Status == Pending:
		case slices.Contains(o.Winners, p.Team):
			part.Result = stats.Winner
		case o.Status == Drawn || report.Flag == stats.Drawer && len(ruling.Winners) == 0:
			part.Result = stats.Drawer
		default:
			part.Result = stats.Loser
		}
	}
	return o
}

func (c *course) status(ruling Ruling) (status Status, winners []uint8, why string) {
	g := c.game
	unverified := slices.IndexFunc(g.Players, func(p stats.Player) bool { return !p.Observer && !p.Credited() })
	switch {
	case g.League == "":
		return Unrated, nil, "it was no league game"
	case ruling.Void:
		return Unrated, nil, "an admin voided it"
	case len(c.teams()) < 2:
		return Unrated, nil, "it had fewer than two teams"
	case len(ruling.Winners) > 0:
		winners, why = ruling.Winners, "an admin ruled on it"
	case unverified >= 0:
		return Pending, nil, g.Players[unverified].Name + " was not verified"
	case g.Disputed():
		return Pending, nil, "it is disputed: " + g.Disputes[0]
	default:
		winners, why = c.result()
	}
	teams := c.teams()
	won := slices.DeleteFunc(slices.Clone(teams), func(t uint8) bool { return !slices.Contains(winners, t) })
	if len(won) == 0 || len(won) == len(teams) {
		return Drawn, nil, why
	}
	return Counted, won, why
}

// CheckRuling says in words why a ruling does not fit g, or returns nil.
func (r *Rules) CheckRuling(g *stats.Game, ruling Ruling) error {
	teams := r.follow(g).teams()
	for _, t := range ruling.Winners {
		if !slices.Contains(teams, t) {
			return phrase.New("nobody played on team %d in that game", int(t)+1)
		}
	}
	return nil
}

// Changes gives the change of each player's rating. ratings are those before
// the game, one for each Part; an observer's is not read.
func (r *Rules) Changes(o Outcome, ratings []int) []int {
	var teams [][]int
	for i, part := range o.Parts {
		if !part.Playing {
			continue
		}
		for len(teams) <= int(part.Team) {
			teams = append(teams, make([]int, 0, len(o.Parts)/2))
		}
		teams[part.Team] = append(teams[part.Team], ratings[i])
	}
	stakes, changes := r.Rating.Stakes(teams, o.Mode), make([]int, len(o.Parts))
	for i, part := range o.Parts {
		if !part.Playing {
			continue
		}
		stake := stakes[part.Team][0]
		stakes[part.Team] = stakes[part.Team][1:]
		switch {
		case part.Result == "":
		case part.Penalty && part.Result == stats.Loser: // leaving never makes a defeat cheaper
			changes[i] = -max(r.Penalty(stake), stake.Loss)
		case part.Penalty:
			changes[i] = -r.Penalty(stake)
		case part.Result == stats.Winner:
			changes[i] = stake.Gain
		case part.Result == stats.Loser:
			changes[i] = -stake.Loss
		}
	}
	return changes
}

// Penalty is the rating that a Verdict with Penalty costs a player with this stake.
func (r *Rules) Penalty(stake rating.Stake) int {
	return share(stake.Loss, r.Leavers.PenaltyPercent)
}

// IfLeft gives the verdict that Outcome would reach if the player with this id
// quit the running game g now. It answers !canileave.
func (r *Rules) IfLeft(g *stats.Game, pid uint8) Verdict {
	i := slices.IndexFunc(g.Players, func(p stats.Player) bool { return p.PID == pid })
	if i < 0 {
		return Verdict{}
	}
	after := *g
	after.Players = slices.Clone(g.Players)
	after.Players[i].Left, after.Players[i].LeftAt = stats.LeftQuit, g.Duration
	return r.Outcome(&after, Ruling{}).Parts[i].Verdict
}

// Decided tells whether the running game g has its result, which may be a draw.
func (r *Rules) Decided(g *stats.Game) bool { return r.follow(g).decided() }

// Draw says why the running game g can only end in a draw, or gives nil.
func (r *Rules) Draw(g *stats.Game) *phrase.Phrase { return r.follow(g).drawn }
