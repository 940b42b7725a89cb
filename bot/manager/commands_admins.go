package manager

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/store"
)

var aPlayer = []command.Arg{command.Word("player")}

var adminRows = []row{{
	Name: "info", Args: []command.Arg{optionalPlayer}, Where: command.OnRealm,
	Summary: "Show a player's rights, country and ban.", Example: "info grubby",
	Run: request.info,
}, {
	Name: "addadmin", Args: aPlayer, Role: command.Root, Where: command.OnRealm,
	Summary: "Make a player an admin on their realm.", Example: "addadmin moon",
	Run: request.addAdmin,
}, {
	Name: "deladmin", Args: aPlayer, Role: command.Root, Where: command.OnRealm,
	Summary: "Take an admin's rights away.", Example: "deladmin sky",
	Run: request.removeAdmin,
}, {
	Name: "checkadmin", Args: aPlayer, Role: command.Root, Where: command.OnRealm,
	Summary: "Show whether a player is an admin.", Example: "checkadmin sky",
	Run: func(r request, c *command.Call) error {
		c.Reply("Rights of %s: %s.", c.Text("player"), r.Role(r.subject(c)).Phrase())
		return nil
	},
}, {
	Name: "countadmins", Aliases: []string{"admins"}, Role: command.Root, Where: command.OnRealm,
	Summary: "Count and list this realm's admins.", Example: "countadmins",
	Run: request.listAdmins,
}, {
	Name: "alts", Args: aPlayer, Role: command.Admin, Where: command.Anywhere,
	Summary: "List other accounts that have played from a player's addresses.", Example: "alts grubby",
	Run: request.alts,
}, {
	Name: "audit", Args: []command.Arg{entryID("before").Optional()}, Role: command.Admin, Where: command.OnRealm,
	Summary: "List what admins did last, or before an entry.", Example: "audit",
	Run: request.listAudit,
}, {
	Name: "dbstatus", Role: command.Admin, Where: command.Anywhere, Summary: "Check that the database answers.", Example: "dbstatus",
	Run: request.databaseStatus,
}}

func (r request) info(c *command.Call) error {
	who := r.subject(c)
	ban, banned, err := r.banOn(r.ctx, who, netip.Addr{})
	if err != nil {
		return err
	}
	if country := r.joiners.country(who); country != "" {
		c.Reply("Rights of %s: %s. Country: %s.", who.Name, r.Role(who).Phrase(), country)
	} else {
		c.Reply("Rights of %s: %s.", who.Name, r.Role(who).Phrase())
	}
	if banned {
		c.Reply("%s", describeBan(who.Name, ban))
	}
	return nil
}

func (r request) addAdmin(c *command.Call) error {
	if err := r.checkRealmOf(c); err != nil {
		return err
	}
	who := r.subject(c)
	if who.Realm == stats.LAN {
		return command.Refuse("Anybody can take a LAN name, so it cannot have rights.")
	}
	err := r.cfg.Store.AddAdmin(r.ctx, c.Identity, who)
	if errors.Is(err, store.ErrExists) {
		return command.Refuse("Player %s is an admin already.", who.Name)
	}
	if err = r.rightsChanged(who, err); err == nil {
		c.Reply("Player %s is now an admin on %s.", who.Name, who.Realm)
	}
	return err
}

func (r request) removeAdmin(c *command.Call) error {
	who := r.subject(c)
	err := r.cfg.Store.RemoveAdmin(r.ctx, c.Identity, who)
	if errors.Is(err, store.ErrNotFound) && r.Role(who) == command.Root {
		return command.Refuse("Root admins are named in the config. Remove %s there.", who.Name)
	} else if errors.Is(err, store.ErrNotFound) {
		return command.Refuse("Player %s is no admin.", who.Name)
	}
	if err = r.rightsChanged(who, err); err == nil {
		c.Reply("Player %s is no longer an admin.", who.Name)
	}
	return err
}

// rightsChanged takes the outcome of the change.
func (r request) rightsChanged(who stats.Identity, err error) error {
	if err != nil {
		return worded(err)
	}
	defer r.refreshSome(r.ctx, everywhere, only(who))
	return r.admins.load(context.WithoutCancel(r.ctx), r.cfg.Store)
}

func (r request) listAdmins(c *command.Call) error {
	list, err := r.cfg.Store.Admins(r.ctx, c.Realm)
	if err == nil {
		c.Reply("Admins (%d): %s", len(list), someOf(each(list, func(a store.Admin) string { return a.Name }), twoLines))
	}
	return err
}

func (r request) alts(c *command.Call) error {
	who := r.subject(c)
	alts, err := r.cfg.Store.Alts(r.ctx, who)
	if err == nil {
		c.Reply("Sharing an address with %s (%d): %s", who.Name, len(alts), someOf(each(alts, func(a store.Alt) string { return a.Name + "@" + a.Realm }), twoLines))
	}
	return err
}

func (r request) listAudit(c *command.Call) error {
	entries, err := r.cfg.Store.Audit(r.ctx, pageBefore(c))
	if err == nil && len(entries) == 0 {
		c.Reply("There are none.")
	}
	for _, e := range entries {
		c.Reply("#%d %s %s: %s", e.ID, e.At.Format(time.DateOnly), e.By.Name, joinWords(string(e.Action), e.Subject, e.Detail))
	}
	return err
}

func (r request) databaseStatus(c *command.Call) error {
	start := time.Now()
	latest, err := r.cfg.Store.LatestGame(r.ctx)
	switch took := time.Since(start).Milliseconds(); {
	case err != nil:
		return err
	case latest == 0:
		c.Reply("The database answers in %d ms, and holds no game yet.", took)
	default:
		c.Reply("The database answers in %d ms. Its latest game is %d.", took, latest)
	}
	return nil
}
