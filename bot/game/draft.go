package game

import (
	"cmp"
	"slices"
	"strings"

	"wisp/bot/command"
	"wisp/bot/journal"
)

// draft is the choosing of teams by captains. It lasts until it is called off, so a later joiner is picked too.
type draft struct {
	captains []*player
	turn     int
}

var draftCommands = []spec{
	{
		Name: "draft", Args: args{command.Word("captain|off").Many()},
		Role: command.Owner, Where: command.Lobby, Example: "draft gru bob", Run: (*Game).draftCommand,
		Summary: "Name a captain for each team. They pick in turn, and nobody else can change teams.",
	},
	{
		Name: "pick", Args: args{playerArg}, Where: command.Lobby, Example: "pick gru", Run: (*Game).pickCommand,
		Summary: "As the captain whose turn it is, take a player into your team.",
	},
}

func (g *Game) drafting() bool { return len(g.lobby.draft.captains) > 0 }

func isDrafted(p *player) bool { return p.seat.drafted }

func (g *Game) undrafted() journal.Audience { return g.contestants() &^ g.those(isDrafted) }

func (g *Game) mayRedoTeams() error {
	if g.drafting() {
		return command.Refuse("The captains choose the teams. Type !draft off first.")
	}
	return g.mayRearrange()
}

func (g *Game) draftCommand(c *command.Call) error {
	if err := g.mayRearrange(); err != nil {
		return err
	}
	if isOff(c) {
		g.lobby.draft = draft{}
		g.announce("The draft is off.")
		return nil
	}
	var captains []*player
	for _, part := range strings.Fields(strings.ReplaceAll(c.Rest, ",", " ")) {
		p, err := g.findPlayer(part)
		if err != nil {
			return err
		}
		if g.observes(p) || slices.Contains(captains, p) {
			return command.Refuse("Captains must be different players, and no observers.")
		}
		captains = append(captains, p)
	}
	teams := g.teams()
	if len(captains) < 2 || len(captains) > len(teams) {
		return command.Refuse("Name two or more captains, one for each team. This lobby has %d.", len(teams))
	}
	for _, p := range g.players {
		p.seat.drafted = false
	}
	g.lobby.draft = draft{captains: captains}
	for i, captain := range captains {
		g.takeInto(teams[i], captain)
	}
	g.callPick()
	return nil
}

func (g *Game) takeInto(team uint8, p *player) {
	g.moveToTeam(p, team, isDrafted)
	p.seat.drafted = true
}

// captainToPick passes over a captain whose team is full. It is nil if nobody can be picked.
func (g *Game) captainToPick() *player {
	d := g.lobby.draft
	for i := range d.captains {
		captain := d.captains[(d.turn+i)%len(d.captains)]
		if g.undrafted() != 0 && !g.observes(captain) && (!g.customForces() || g.roomOn(g.slotOf(captain).Team, isDrafted) >= 0) {
			return captain
		}
	}
	return nil
}

func (g *Game) callPick() {
	if captain := g.captainToPick(); captain != nil {
		g.announce("%s, type !pick and one of: %s.", captain.Name, g.names(g.undrafted()))
	}
}

func (g *Game) pickCommand(c *command.Call) error {
	captain := g.captainToPick()
	switch {
	case captain == nil:
		return command.Refuse("No draft is waiting for a pick.")
	case captain != g.sender(c):
		return command.Refuse("It is the turn of %s.", captain.Name)
	}
	p, err := g.findPlayer(c.Text("player"))
	if err = cmp.Or(err, g.refuseDuringCountdown()); err != nil {
		return err
	}
	if !g.undrafted().Has(p.id) {
		return command.Refuse("Pick one of: %s.", g.names(g.undrafted()))
	}
	g.takeInto(g.slotOf(captain).Team, p)
	g.lobby.draft.turn = slices.Index(g.lobby.draft.captains, captain) + 1
	g.announce("%s picks %s.", captain.Name, p.Name)
	if g.callPick(); g.captainToPick() == nil {
		g.announce("The teams are picked.")
	}
	return nil
}

func (g *Game) leaveDraft(p *player) {
	if slices.Contains(g.lobby.draft.captains, p) {
		g.lobby.draft = draft{}
		g.announce("The draft is off, since captain %s left.", p.Name)
	}
}
