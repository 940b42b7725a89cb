package manager

import (
	"errors"
	"strconv"
	"time"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/stats/store"
	"wisp/w3gs"
)

var correctionRows = []row{{
	Name: "report", Args: []command.Arg{command.Word("player"), command.Text("reason")}, Where: command.Lobby | command.InGame,
	Summary: "Report a player of this game to the admins.", Example: "report grubby feeds on purpose",
	Run: request.report,
}, {
	Name: "reports", Args: []command.Arg{entryID("before").Optional()}, Role: command.Admin, Where: command.OnRealm,
	Summary: "List the open reports, newest first.", Example: "reports",
	Run: request.listReports,
}, {
	Name: "resolve", Args: []command.Arg{entryID("report"), command.Text("note").Optional()}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Close a report.", Example: "resolve 1 warned",
	Run: func(r request, c *command.Call) error {
		return confirm(c)(r.ResolveReport(r.ctx, c.Identity, int64(c.Number("report")), c.Text("note")))
	},
}, {
	Name: "pending", Aliases: []string{"disputes"}, Args: []command.Arg{entryID("before").Optional()}, Role: command.Admin, Where: command.OnRealm,
	Summary: "List the games that stay unrated until an admin decides.", Example: "pending",
	Run: request.listPending,
}, {
	Name: "void", Args: []command.Arg{entryID("game"), optionalReason}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Take a stored game out of the ratings, and lift its bans.", Example: "void 1 maphack",
	Run: func(r request, c *command.Call) error {
		return confirmCorrection(c)(r.Void(r.ctx, c.Identity, int64(c.Number("game")), c.Text("reason")))
	},
}, {
	Name: "setwinner", Args: []command.Arg{entryID("game"), command.Word("team"), optionalReason}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Decide a stored game: sentinel, scourge, or a team from 1.", Example: "setwinner 1 scourge seen in the replay",
	Run: request.setWinner,
}, {
	Name: "undo", Args: []command.Arg{entryID("entry")}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Take back a ban, a ruling or another entry of !audit.", Example: "undo 2",
	Run: func(r request, c *command.Call) error {
		return confirmFinal(c)(r.Undo(r.ctx, c.Identity, int64(c.Number("entry"))))
	},
}, {
	Name: "newseason", Args: []command.Arg{command.Word("league"), command.Text("name").Optional()}, Role: command.Root, Where: command.OnRealm,
	Summary: "Archive a league's standings and begin a season.", Example: "newseason ladder Spring",
	Run: func(r request, c *command.Call) error {
		league, name := r.leadingLeague(c.Rest)
		return confirmCorrection(c)(r.NewSeason(r.ctx, c.Identity, league, name))
	},
}, {
	Name: "rerate", Args: []command.Arg{command.Text("league")}, Role: command.Root, Where: command.OnRealm,
	Summary: "Rate a league's season afresh by its present rules. It cannot be undone.", Example: "rerate ladder",
	Run: func(r request, c *command.Call) error { return confirmFinal(c)(r.Rerate(r.ctx, c.Identity, c.Rest)) },
}}

func confirmCorrection(c *command.Call) func(store.Correction, error) error {
	return func(correction store.Correction, err error) error {
		defer noteStale(c, correction)
		return confirm(c)(correction.AuditID, err)
	}
}

// confirmFinal answers a change that cannot be undone.
func confirmFinal(c *command.Call) func(store.Correction, error) error {
	return func(correction store.Correction, err error) error {
		if err == nil {
			c.Reply("Done.")
			noteStale(c, correction)
		}
		return err
	}
}

func noteStale(c *command.Call, correction store.Correction) {
	if correction.Stale {
		c.Reply("Later games are still being rated again.")
	}
}

var dotaTeams = map[string]int{"sentinel": 1, "scourge": 2}

func (r request) setWinner(c *command.Call) error {
	team, err := strconv.Atoi(c.Text("team"))
	if err != nil {
		team = dotaTeams[stats.Fold(c.Text("team"))]
	}
	if team < 1 || team > w3gs.MaxSlots {
		return command.Refuse("Name the team as sentinel, scourge or a number from 1.")
	}
	return confirmCorrection(c)(r.SetWinner(r.ctx, c.Identity, int64(c.Number("game")), uint8(team-1), c.Text("reason")))
}

func (r request) report(c *command.Call) error {
	p, here := r.present(c.Text("player"))
	switch {
	case !c.Verified && c.Realm != stats.LAN:
		return command.ErrUnverified
	case !here:
		return command.Refuse("No single player of this game matches %s.", c.Text("player"))
	case p.Is(c.Identity):
		return command.Refuse("You cannot report yourself.")
	}
	game, _ := r.games.status(r.asked.Game)
	filed := store.Report{At: time.Now(), Complaint: store.Complaint{
		GameKey: r.asked.Game, GameName: game.Name, GameTime: r.asked.At, By: c.Identity, Player: p.Identity, Reason: c.Text("reason"),
	}}
	var err error
	if filed.ID, err = r.cfg.Store.FileReport(r.ctx, filed.Complaint); errors.Is(err, store.ErrExists) {
		return command.Refuse("You have reported %s already.", p.Name)
	} else if err != nil {
		return worded(err)
	}
	r.news.publish(Event{Kind: ReportFiled, Report: filed})
	c.Reply("Report %d on %s is filed.", filed.ID, p.Name)
	return nil
}

// pageBefore is the page that the argument "before" picks.
func pageBefore(c *command.Call) store.Page {
	return store.Page{Before: int64(c.Number("before")), Size: mostListed}
}

func (r request) listReports(c *command.Call) error {
	reports, err := r.cfg.Store.OpenReports(r.ctx, pageBefore(c))
	if err == nil && len(reports) == 0 {
		c.Reply("There are none.")
	}
	for _, e := range reports {
		if at := phrase.Duration(e.GameTime.Round(time.Second)); e.GameID != 0 {
			c.Reply("#%d %s on %s, game %d at %s: %s", e.ID, e.By.Name, e.Player.Name, e.GameID, at, e.Reason)
		} else {
			c.Reply(`#%d %s on %s, in "%s" at %s: %s`, e.ID, e.By.Name, e.Player.Name, e.GameName, at, e.Reason)
		}
	}
	return err
}

func (r request) listPending(c *command.Call) error {
	games, err := r.cfg.Store.Pending(r.ctx, pageBefore(c))
	if err == nil && len(games) == 0 {
		c.Reply("There are none.")
	}
	for _, g := range games {
		c.Reply(`Game %d "%s": %s`, g.ID, g.Name, g.Why)
	}
	return err
}
