package game

import (
	"cmp"
	"time"

	"wisp/bot/command"
	"wisp/bot/journal"
	"wisp/stats"
	"wisp/stats/league"
	"wisp/w3gs"
)

// votes are those of a running game. Times are game time.
type votes struct {
	Forfeit, Remake, Kick ballot
	Target                w3gs.PlayerID // of Kick
	Passed                *stats.Vote
}

// ballot is open while it has voters.
type ballot struct {
	Voters journal.Audience
	Since  time.Duration
}

const (
	kickVoteInterval = 3 * time.Minute
	// afterRemake is how long an unrated game goes on once it is voted void.
	afterRemake = time.Minute
)

var voteCommands = []spec{
	{
		Name: "forfeit", Aliases: []string{"ff"}, Where: command.InGame, Example: "ff", Run: rated((*Game).forfeitCommand),
		Summary: "Vote for your team to concede a rated game.",
	},
	{
		Name: "forfeitcount", Aliases: []string{"ffcount"}, Where: command.InGame, Example: "ffcount", Run: rated((*Game).forfeitCountCommand),
		Summary: "Show each team's votes to concede.",
	},
	{
		Name: "remake", Aliases: []string{"rmk"}, Where: command.InGame, Example: "rmk", Run: (*Game).remakeCommand,
		Summary: "Vote to void the game. A rated one becomes a draw; any other ends a minute later.",
	},
	{
		Name: "remakecount", Aliases: []string{"rmkcount"}, Where: command.InGame, Example: "rmkcount", Run: (*Game).remakeCountCommand,
		Summary: "Show the votes for a remake.",
	},
	{
		Name: "votekick", Args: args{playerArg}, Where: command.InGame, Example: "votekick gru", Run: (*Game).voteKickCommand,
		Summary: "Open a vote to remove a player who is not reserved.",
	},
	{
		Name: "yes", Where: command.InGame, Example: "yes", Run: (*Game).yesCommand,
		Summary: "Agree to the vote to kick.",
	},
	{
		Name: "votekickcount", Aliases: []string{"yescount"}, Where: command.InGame, Example: "yescount", Run: (*Game).kickCountCommand,
		Summary: "Show the votes to kick.",
	},
	{
		Name: "votecancel", Role: command.Owner, Where: command.InGame, Example: "votecancel", Run: (*Game).voteCancelCommand,
		Summary: "Cancel the vote to kick. In a rated game, for admins only.",
	},
}

func (g *Game) voteRules() league.Votes {
	if rules := g.rules(); rules != nil {
		return rules.Votes
	}
	return league.Votes{}.WithDefaults()
}

func (g *Game) cast(b *ballot, p *player) error {
	if b.Voters.Has(p.id) {
		return command.Refuse("You have voted already.")
	}
	if b.Voters == 0 {
		b.Since = g.play.clock
	}
	b.Voters |= p.alone()
	g.keep()
	return nil
}

// lapse closes a ballot whose time is up, and tells whether it did.
func (g *Game) lapse(b *ballot, window league.Span) bool {
	if b.Voters == 0 || window <= 0 || g.play.clock < b.Since+window.Duration() {
		return false
	}
	*b = ballot{}
	g.keep()
	return true
}

func (g *Game) advanceVotes() {
	v, rules := &g.kept.Votes, g.voteRules()
	if g.lapse(&v.Remake, rules.RemakeWindow) {
		g.announce("The vote for a remake has lapsed.")
	}
	if g.lapse(&v.Kick, rules.KickWindow) {
		g.announce("The vote to kick has lapsed.")
	}
	if v.Passed != nil && g.rules() == nil && g.play.clock >= v.Passed.At+afterRemake {
		g.end("The game ends, as voted.")
	}
}

// cancelVotes follows any leave, since the votes needed are no longer the same.
func (g *Game) cancelVotes(leaver *player) {
	if v := &g.kept.Votes; v.Forfeit.Voters|v.Remake.Voters|v.Kick.Voters != 0 {
		*v = votes{Passed: v.Passed}
		g.announce("All votes are cleared, since %s left.", leaver.Name)
	}
}

func (g *Game) pass(kind stats.VoteKind, team uint8) {
	v := &g.kept.Votes
	v.Passed, v.Forfeit, v.Remake = &stats.Vote{Kind: kind, Team: team, At: g.play.clock}, ballot{}, ballot{}
	g.out.Journal.Vote(kind, team)
	g.tellOfEnd()
}

func (g *Game) forfeitTally(team uint8) (votes, needed int) {
	members := g.those(func(p *player) bool { return g.slotOf(p).Team == team })
	return headCount(members & g.kept.Votes.Forfeit.Voters), g.voteRules().ForfeitNeeds(headCount(members))
}

func (g *Game) forfeitCommand(c *command.Call) error {
	p := g.sender(c)
	if g.observes(p) {
		return command.Refuse("Observers have no vote on this.")
	}
	if err := g.ration(p); err != nil {
		return err
	}
	if err := g.rules().CheckForfeit(g.soFar()); err != nil {
		return command.Refuse("No vote: %v.", err)
	}
	if err := g.cast(&g.kept.Votes.Forfeit, p); err != nil {
		return err
	}
	team := g.slotOf(p).Team
	if votes, needed := g.forfeitTally(team); votes < needed {
		g.announce("Team %d votes to forfeit (%d of %d). Its players type !ff to agree.", team+1, votes, needed)
		return nil
	}
	g.announce("Team %d has forfeited. Everyone may leave.", team+1)
	g.pass(stats.VoteForfeit, team)
	return nil
}

func (g *Game) forfeitCountCommand(c *command.Call) error {
	for team, members := range standings(g.lineup()) {
		if votes, needed := g.forfeitTally(uint8(team)); len(members) > 0 {
			c.Reply("Team %d: %d of %d votes to forfeit.", team+1, votes, needed)
		}
	}
	return nil
}

func (g *Game) mayRemake(p *player) error {
	switch err := g.ration(p); {
	case err != nil:
		return err
	case g.rules() != nil:
		if err := g.rules().CheckRemake(g.soFar()); err != nil {
			return command.Refuse("No vote: %v.", err)
		}
	case g.kept.Votes.Passed != nil:
		return command.Refuse("The remake has passed already.")
	case len(g.players) < 2:
		return command.Refuse("A remake needs at least two people in the game.")
	}
	return nil
}

func (g *Game) remakeCommand(c *command.Call) error {
	p, b := g.sender(c), &g.kept.Votes.Remake
	if err := g.mayRemake(p); err != nil {
		return err
	}
	if err := g.cast(b, p); err != nil {
		return err
	}
	switch votes, needed := headCount(b.Voters), g.voteRules().RemakeNeeds(len(g.players)); {
	case votes < needed || needed == 0:
		g.announce("%s votes for a remake (%d of %d). Type !rmk to agree.", p.Name, votes, needed)
		return nil
	case g.rules() != nil:
		g.kept.DrawTold = true
		g.announce("The remake has passed, so this game is a draw. Everyone may leave.")
	default:
		g.announce("The remake has passed. The game ends in a minute.")
	}
	g.pass(stats.VoteRemake, 0)
	return nil
}

func (g *Game) remakeCountCommand(c *command.Call) error {
	c.Reply("%d of %d votes for a remake.", headCount(g.kept.Votes.Remake.Voters), g.voteRules().RemakeNeeds(len(g.players)))
	return nil
}

func (g *Game) voteKickCommand(c *command.Call) error {
	p, v := g.sender(c), &g.kept.Votes
	target, err := g.subject(c)
	switch {
	case err != nil:
		return err
	case v.Kick.Voters != 0:
		return command.Refuse("A vote to kick %s is open. Type !yes to agree.", g.playerWithID(v.Target).Name)
	case g.voteRules().KickPercent <= 0:
		return command.Refuse("This league has no vote to kick.")
	case g.voteRules().KickNeeds(len(g.players)) == 0:
		return command.Refuse("A vote to kick needs at least three people in the game.")
	case target == p:
		return command.Refuse("You cannot vote on yourself.")
	case g.shelteredFromVote(target):
		return command.Refuse("%s is reserved, and cannot be voted out.", target.Name)
	case g.play.clock < p.kept.NextKickVote:
		return command.Refuse("You can open another vote to kick in %d s.", (p.kept.NextKickVote-g.play.clock)/time.Second+1)
	}
	v.Target, p.kept.NextKickVote = target.id, g.play.clock+kickVoteInterval
	return g.voteToKick(p)
}

// shelteredFromVote leaves out an owner whom nobody chose, and a player who stalls.
func (g *Game) shelteredFromVote(p *player) bool {
	claimant := g.kept.Claimed && p.Is(g.kept.Owner)
	return g.caller(p).Rights() >= command.Admin || g.exempt(p) && !claimant && !g.stalls(p)
}

func (g *Game) needKickVote() error {
	if g.kept.Votes.Kick.Voters == 0 {
		return command.Refuse("No vote to kick is open.")
	}
	return nil
}

func (g *Game) yesCommand(c *command.Call) error {
	if err := g.needKickVote(); err != nil {
		return err
	}
	return g.voteToKick(g.sender(c))
}

func (g *Game) voteToKick(p *player) error {
	b, target := &g.kept.Votes.Kick, g.playerWithID(g.kept.Votes.Target)
	if p == target {
		return command.Refuse("You cannot vote on yourself.")
	}
	if err := g.cast(b, p); err != nil {
		return err
	}
	if votes, needed := headCount(b.Voters), g.voteRules().KickNeeds(len(g.players)); votes < needed {
		g.announce("%s votes to kick %s (%d of %d). Type !yes to agree.", p.Name, target.Name, votes, needed)
		return nil
	}
	*b = ballot{}
	g.announce("%s is kicked by vote.", target.Name)
	g.remove(target, stats.LeftVoteKicked)
	return nil
}

func (g *Game) kickCountCommand(c *command.Call) error {
	if err := g.needKickVote(); err != nil {
		return err
	}
	v := g.kept.Votes
	c.Reply("%d of %d votes to kick %s.", headCount(v.Kick.Voters), g.voteRules().KickNeeds(len(g.players)), g.playerWithID(v.Target).Name)
	return nil
}

func (g *Game) voteCancelCommand(c *command.Call) error {
	if err := cmp.Or(g.needTrusted(c), g.needKickVote()); err != nil {
		return err
	}
	g.kept.Votes.Kick = ballot{}
	g.announce("%s cancelled the vote to kick.", c.Name)
	return nil
}
