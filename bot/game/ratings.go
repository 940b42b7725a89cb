package game

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/phrase"
	"wisp/stats/rating"
	"wisp/w3gs"
)

// entrant is a contestant of a rated game.
type entrant struct {
	ID       w3gs.PlayerID
	Name     string
	Team     uint8
	Standing league.Standing
}

// limits keep players out of a rated lobby. 0 is off.
type limits struct{ minRating, maxRating, minGames int }

var limitArg = command.Number("limit", 0, 1_000_000)

var ratingCommands = []spec{
	{
		Name: "psr", Aliases: []string{"r", "rating"}, Args: args{playerArg.Optional()},
		Where: anyPhase, Example: "psr gru", Run: rated((*Game).ratingCommand),
		Summary: "Show a player's rating, and the gain and loss with these teams.",
	},
	{
		Name: "rall", Aliases: []string{"rankall", "rateall"}, Where: anyPhase, Example: "rall", Run: rated((*Game).allRatingsCommand),
		Summary: "Show everyone's rating, highest first.",
	},
	{
		Name: "ratings", Aliases: []string{"rs"}, Where: anyPhase, Example: "ratings", Run: rated((*Game).teamRatingsCommand),
		Summary: "Show each team's mean rating, win chance and mean win rate.",
	},
	{
		Name: "minpsr", Aliases: []string{"min"}, Args: args{limitArg},
		Role: command.Owner, Where: command.Lobby, Example: "minpsr 1400", Run: setLimit(func(l *limits) *int { return &l.minRating }),
		Summary: "Keep out unreserved players below a rating. 0 turns it off.",
	},
	{
		Name: "maxpsr", Aliases: []string{"max"}, Args: args{limitArg},
		Role: command.Owner, Where: command.Lobby, Example: "maxpsr 1700", Run: setLimit(func(l *limits) *int { return &l.maxRating }),
		Summary: "Keep out unreserved players above a rating. 0 turns it off.",
	},
	{
		Name: "mingames", Aliases: []string{"games"}, Args: args{limitArg},
		Role: command.Owner, Where: command.Lobby, Example: "mingames 20", Run: setLimit(func(l *limits) *int { return &l.minGames }),
		Summary: "Keep out unreserved players with fewer games in the league. 0 turns it off.",
	},
	{
		Name: "canileave", Aliases: []string{"autoban"}, Where: command.InGame, Example: "canileave", Run: (*Game).canILeaveCommand,
		Summary: "Say what leaving now would cost you, in ban and in rating.",
	},
}

// rated makes a command one for rated games.
func rated(run func(*Game, *command.Call) error) func(*Game, *command.Call) error {
	return func(g *Game, c *command.Call) error {
		if err := g.needRated(); err != nil {
			return err
		}
		return run(g, c)
	}
}

// lineup is in slot order. Leavers stay in it, as the stakes were set with them.
func (g *Game) lineup() []entrant {
	if g.phase != link.Lobby {
		return slices.Clone(g.kept.Lineup)
	}
	var lineup []entrant
	for _, p := range g.inSlotOrder() {
		if !g.observes(p) {
			lineup = append(lineup, entrant{ID: p.id, Name: p.Name, Team: g.slotOf(p).Team, Standing: p.kept.Profile.Standing})
		}
	}
	return lineup
}

func standings(lineup []entrant) [][]league.Standing {
	var teams [][]league.Standing
	for _, e := range lineup {
		for len(teams) <= int(e.Team) {
			teams = append(teams, nil)
		}
		teams[e.Team] = append(teams[e.Team], e.Standing)
	}
	return teams
}

func (g *Game) forecast() league.Forecast {
	return g.rules().Forecast(standings(g.lineup()), g.kept.Mode)
}

// stakeOf is zero for an observer.
func (g *Game) stakeOf(id w3gs.PlayerID) rating.Stake {
	var places [w3gs.MaxSlots]int
	for _, e := range g.lineup() {
		if e.ID == id {
			return g.forecast().Teams[e.Team].Stakes[places[e.Team]]
		}
		places[e.Team]++
	}
	return rating.Stake{}
}

func (g *Game) ratingCommand(c *command.Call) error {
	p, err := g.subject(c)
	if err != nil {
		return err
	}
	standing := p.kept.Profile.Standing
	if g.observes(p) {
		c.Reply("%s has %d, and observes.", p.Name, standing.Rating)
		return nil
	}
	stake := g.stakeOf(p.id)
	c.Reply("%s has %d (+%d/-%d), with %d wins and %d losses.", p.Name, standing.Rating, stake.Gain, stake.Loss, standing.Wins, standing.Losses)
	return nil
}

func (g *Game) allRatingsCommand(c *command.Call) error {
	lineup := g.lineup()
	slices.SortStableFunc(lineup, func(a, b entrant) int { return cmp.Compare(b.Standing.Rating, a.Standing.Rating) })
	c.Reply("Ratings: %s.", cmp.Or(listed(lineup, func(e entrant) string { return fmt.Sprintf("%s %d", e.Name, e.Standing.Rating) }), "-"))
	return nil
}

func (g *Game) teamRatingsCommand(c *command.Call) error {
	if len(g.lineup()) == 0 {
		return command.Refuse("Nobody is on a team.")
	}
	g.describeTeams(c.Reply)
	return nil
}

func (g *Game) describeTeams(say func(format string, args ...any)) {
	for team, f := range g.forecast().Teams {
		if len(f.Stakes) > 0 {
			say("Team %d: mean rating %.0f, win chance %.1f%%, win rate %.0f%%.", team+1, f.Mean, f.Chance, f.WinRate)
		}
	}
}

func setLimit(field func(*limits) *int) func(*Game, *command.Call) error {
	return rated(func(g *Game, c *command.Call) error {
		l := g.lobby.limits
		*field(&l) = c.Number("limit")
		if l.maxRating > 0 && l.minRating > l.maxRating {
			return command.Refuse("The lowest rating would be above the highest.")
		}
		if err := g.refuseDuringCountdown(); err != nil {
			return err
		}
		g.lobby.limits = l
		g.announce("Lowest rating: %d. Highest: %d. Fewest games: %d. 0 is no limit.", l.minRating, l.maxRating, l.minGames)
		return nil
	})
}

// shortfall says which limit keeps a player out, or gives nil. A reserved name
// is enough to pass, as no rated game starts before it is proved.
func (g *Game) shortfall(who stats.Identity, profile link.Profile) *phrase.Phrase {
	switch l, rating := g.lobby.limits, profile.Standing.Rating; {
	case l == limits{} || profile.Role >= command.Admin || g.claimsReservation(who, profile):
	case l.minRating > 0 && rating < l.minRating:
		return phrase.New("%s cannot play here: a rating of %d is below %d.", who.Name, rating, l.minRating)
	case l.maxRating > 0 && rating > l.maxRating:
		return phrase.New("%s cannot play here: a rating of %d is above %d.", who.Name, rating, l.maxRating)
	case profile.Games < l.minGames:
		return phrase.New("%s cannot play here, with %d of the %d games needed.", who.Name, profile.Games, l.minGames)
	}
	return nil
}

// meetsLimits removes a player who does not.
func (g *Game) meetsLimits(p *player) bool {
	why := g.shortfall(p.Identity, p.kept.Profile)
	if why != nil {
		g.kick(p, "%s", why)
	}
	return why == nil
}

func (g *Game) canILeaveCommand(c *command.Call) error {
	if g.rules() == nil {
		c.Reply("This game is not rated, so leaving costs nothing.")
		return nil
	}
	p := g.sender(c)
	if err := g.ration(p); err != nil {
		return err
	}
	verdict, cost, ban := g.rules().IfLeft(g.soFar(), uint8(p.id)), g.rules().Penalty(g.stakeOf(p.id)), p.kept.Profile.LeaveBan
	hours := ban.Round(time.Minute).Hours()
	switch banned := verdict.Ban && ban > 0; {
	case banned && verdict.Penalty:
		c.Reply("Leaving now earns a ban of %.4g hours, and costs %d rating even if your team wins.", hours, cost)
	case banned:
		c.Reply("Leaving now earns a ban of %.4g hours, but costs no extra rating.", hours)
	case verdict.Penalty:
		c.Reply("Leaving now earns no ban, but costs %d rating even if your team wins.", cost)
	default:
		c.Reply("Leaving now earns no ban and costs no extra rating.")
	}
	return nil
}
