package game

import (
	"cmp"
	"slices"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats/rating"
)

var balanceCommands = []spec{
	{
		Name: "balance", Role: command.Owner, Where: command.Lobby, Example: "balance", Run: rated((*Game).balanceCommand),
		Summary: "Make the teams whose win chance is closest to even. Pinned players stay, and parties stay together.",
	},
	{
		Name: "checkbalance", Where: command.Lobby, Example: "checkbalance", Run: rated((*Game).checkBalanceCommand),
		Summary: "Show the gaps in win chance and win rate, beside the limits that block a start.",
	},
	{
		Name: "locked", Where: anyPhase, Example: "locked", Run: rated((*Game).pinsCommand),
		Summary: "List the players whom !balance leaves where they are.",
	},
	{
		Name: "party", Args: args{playerArg.Optional()}, Where: command.Lobby, Example: "party gru", Run: rated((*Game).partyCommand),
		Summary: "Ask a player to be kept on your team by !balance, or accept their offer. With no name, list the parties.",
	},
	{
		Name: "unparty", Args: args{playerArg.Optional()}, Where: command.Lobby, Example: "unparty", Run: rated((*Game).unpartyCommand),
		Summary: "Leave your party. The owner can take anyone out of theirs.",
	},
}

func (g *Game) balanceCommand(*command.Call) error {
	if err := g.mayRedoTeams(); err != nil {
		return err
	}
	if err := g.balance(); err != nil {
		return command.Refuse("The teams stay as they are: %v.", err)
	}
	return nil
}

// balanceOwnerless does for a rated lobby that is about to start what an owner would.
func (g *Game) balanceOwnerless() {
	if g.rules() == nil || g.kept.Owner.Name != "" || g.lobby.balanced || g.lobby.counting || g.drafting() || !g.starting() {
		return
	}
	g.lobby.balanced = true
	if err := g.balance(); err != nil {
		g.announce("The teams stay as they are: %v.", err)
	}
}

func (g *Game) balance() error {
	players := g.members(g.contestants())
	teams, seats := g.teamsToBalance(players)
	entrants := make([]rating.Entrant, len(players))
	for i, p := range players {
		entrants[i] = rating.Entrant{Rating: p.kept.Profile.Standing.Rating, Team: slices.Index(teams, g.slotOf(p).Team), Party: p.seat.party}
		entrants[i].Pinned = p.kept.Pinned && entrants[i].Team >= 0
	}
	split, err := g.rules().Rating.Balance(entrants, seats)
	if err != nil {
		return err
	}
	teamOf := func(p *player) uint8 { return teams[split[slices.Index(players, p)]] }
	for _, p := range players {
		g.moveToTeam(p, teamOf(p), func(other *player) bool { return teamOf(other) == teamOf(p) })
	}
	g.describeTeams(g.announce)
	return nil
}

// teamsToBalance gives as many teams as the league plays with, or else as the lobby has, and the seats of each.
func (g *Game) teamsToBalance(players []*player) (teams []uint8, seats []int) {
	teams = g.teams()
	sizes, count := g.rules().TeamSizes, len(teams)
	if !g.customForces() {
		count = max(len(slices.DeleteFunc(g.teams(), func(team uint8) bool {
			return !slices.ContainsFunc(players, func(p *player) bool { return g.slotOf(p).Team == team })
		})), 2)
	}
	teams = teams[:min(cmp.Or(len(sizes), count), len(teams))]
	for i, team := range teams {
		room := len(players)
		if g.customForces() {
			room = g.seatsOn(team)
		}
		if i < len(sizes) {
			room = min(room, sizes[i])
		}
		seats = append(seats, room)
	}
	return teams, seats
}

func (g *Game) checkBalanceCommand(c *command.Call) error {
	f, limits := g.forecast(), g.rules().Start
	c.Reply("The win chances are %.1f points apart (limit %d), the win rates %.1f (limit %d). 0 is no limit.",
		f.ChanceGap, limits.MaxChanceGap, f.WinRateGap, limits.MaxWinRateGap)
	return nil
}

func (g *Game) pin(c *command.Call, pinned bool) error {
	p, err := g.subject(c)
	if err = cmp.Or(g.needRated(), err); err != nil {
		return err
	}
	if g.phase != link.Lobby {
		return command.Refuse("Pins matter only in the lobby.")
	}
	if p.kept.Pinned = pinned; pinned {
		g.announce("%s is pinned: !balance leaves that slot alone.", p.Name)
	} else {
		g.announce("%s is not pinned.", p.Name)
	}
	return nil
}

func (g *Game) pinsCommand(c *command.Call) error {
	c.Reply("Pinned: %s.", cmp.Or(g.names(g.those(func(p *player) bool { return p.kept.Pinned })), "-"))
	return nil
}

func (g *Game) partyNames(party int) string {
	return g.names(g.those(func(p *player) bool { return p.seat.party == party }))
}

func (g *Game) partyCommand(c *command.Call) error {
	me := g.sender(c)
	other, err := g.subject(c)
	switch {
	case err != nil:
		return err
	case !c.Has("player"):
		g.listParties(c)
	case other == me || me.seat.party != 0 && me.seat.party == other.seat.party:
		return command.Refuse("You are together already.")
	case other.seat.invited == me:
		if other.seat.party == 0 {
			g.lobby.parties++
			other.seat.party = g.lobby.parties
		}
		me.seat.party, other.seat.invited = other.seat.party, nil
		g.announce("A party: %s.", g.partyNames(me.seat.party))
	default:
		if err := g.mayAddressAll(c); err != nil {
			return err
		}
		me.seat.invited = other
		g.tell(other, "%s wants you on the same team. To agree, type: !party %[1]s", me.Name)
		c.Reply("%s has been asked.", other.Name)
	}
	return nil
}

func (g *Game) listParties(c *command.Call) {
	var parties []int
	for _, p := range g.players {
		if p.seat.party != 0 && !slices.Contains(parties, p.seat.party) {
			parties = append(parties, p.seat.party)
			c.Reply("A party: %s.", g.partyNames(p.seat.party))
		}
	}
	if len(parties) == 0 {
		c.Reply("There are no parties.")
	}
}

func (g *Game) unpartyCommand(c *command.Call) error {
	p, err := g.subject(c)
	if err == nil && p != g.sender(c) {
		err = g.needOwner(c)
	}
	if err != nil {
		return err
	}
	if p.seat.invited = nil; p.seat.party == 0 {
		return command.Refuse("%s is in no party.", p.Name)
	}
	p.seat.party = 0
	g.announce("%s left the party.", p.Name)
	return nil
}
