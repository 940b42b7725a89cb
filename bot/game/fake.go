package game

import (
	"cmp"
	"slices"

	"wisp/bot/command"
	"wisp/w3gs"
	"wisp/w3gs/action"
	"wisp/w3gs/replay"
)

const fakeName = "FakePlayer"

var fakeCommands = []spec{
	{
		Name: "fakeplayer", Role: command.Owner, Where: command.Lobby, Example: "fakeplayer", Run: (*Game).fakeCommand,
		Summary: "Add or remove a dummy player, who does nothing but can pause the game.",
	},
	{
		Name: "fppause", Role: command.Owner, Where: command.InGame, Example: "fppause",
		Summary: "Pause through the dummy player.",
		Run:     func(g *Game, _ *command.Call) error { return g.actAsFake(action.Pause) },
	},
	{
		Name: "fpresume", Role: command.Owner, Where: command.InGame, Example: "fpresume",
		Summary: "Resume through the dummy player.",
		Run:     func(g *Game, _ *command.Call) error { return g.actAsFake(action.Resume) },
	},
}

func (g *Game) fakes() []replay.Player {
	if g.kept.Fake == 0 {
		return nil
	}
	return []replay.Player{{ID: g.kept.Fake, Name: fakeName}}
}

func (g *Game) fakeCommand(*command.Call) error {
	switch err := cmp.Or(g.needUnrated(), g.mayRearrange()); {
	case err != nil:
		return err
	case g.kept.Fake != 0:
		g.unseatFake()
	case g.seatForJoiner() < 0:
		return command.Refuse("No slot is open.")
	default:
		g.seatFake(g.claimID(), g.seatForJoiner())
	}
	return nil
}

func (g *Game) seatFake(id w3gs.PlayerID, slot int) {
	g.kept.Fake = id
	g.introduce(g.everyone(), id, fakeName)
	g.occupy(slot, id).Download = 100
}

func (g *Game) unseatFake() {
	g.vacate(slices.IndexFunc(g.table.Slots, func(s w3gs.Slot) bool { return s.Player == g.kept.Fake }), w3gs.SlotOpen)
	send(g, g.everyone(), w3gs.PlayerLeft{Player: g.kept.Fake, Reason: w3gs.LeftLobby})
	g.kept.Fake = 0
}

func (g *Game) actAsFake(id action.ID) error {
	if g.kept.Fake == 0 {
		return command.Refuse("This game has no dummy player. Add one in the lobby with !fakeplayer.")
	}
	g.inject(g.kept.Fake, []byte{byte(id)})
	return nil
}
