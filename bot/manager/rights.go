package manager

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/stats/store"
)

// admins mirrors the database's, since every chat line asks.
type admins struct {
	loading sync.Mutex // keeps an older list from replacing a newer
	set     atomic.Pointer[map[stats.Identity]bool]
}

func (a *admins) load(ctx context.Context, db *store.Store) error {
	a.loading.Lock()
	defer a.loading.Unlock()
	list, err := db.Admins(ctx, "")
	if err != nil {
		return fmt.Errorf("read the admins: %w", err)
	}
	set := map[stats.Identity]bool{}
	for _, admin := range list {
		set[admin.Folded()] = true
	}
	a.set.Store(&set)
	return nil
}

// Role gives the rights of somebody who has proved their identity. store.Terminal is root, and a LAN name has none.
func (m *Manager) Role(who stats.Identity) command.Role {
	options, _ := m.settings.Load().realm(who.Realm)
	switch {
	case who == store.Terminal, slices.ContainsFunc(options.RootAdmins, func(name string) bool { return stats.Fold(name) == stats.Fold(who.Name) }):
		return command.Root
	case who.Realm != stats.LAN && (*m.admins.set.Load())[who.Folded()]:
		return command.Admin
	}
	return command.Everyone
}

func (m *Manager) require(by stats.Identity, role command.Role) error {
	switch {
	case m.Role(by) >= role:
		return nil
	case role == command.Root:
		return command.Refuse("Only root admins may do that.")
	}
	return command.Refuse("Only admins may do that.")
}

// mayActOn lets an admin deal with their own realm's players and the LAN's, and root with any.
func (m *Manager) mayActOn(by, whom stats.Identity) error {
	if err := m.require(by, command.Admin); err != nil {
		return err
	}
	if foreign := whom.Name != "" && whom.Realm != stats.LAN && stats.Fold(whom.Realm) != stats.Fold(by.Realm); foreign && m.Role(by) < command.Root {
		return command.Refuse("You are no admin on realm %s.", whom.Realm)
	}
	return nil
}

// audit never undoes what it records, so a failure is only logged.
func (m *Manager) audit(ctx context.Context, by stats.Identity, action, subject, detail string) {
	if err := m.cfg.Store.Log(context.WithoutCancel(ctx), by, store.Action(action), subject, detail); err != nil {
		m.cfg.Log.Error("cannot write the audit log", "admin", by.Name, "action", action, "subject", subject, "detail", detail, "error", err)
	}
}

func (r request) auditCall(c *command.Call) { r.audit(r.ctx, c.Identity, c.Command, "", c.Rest) }

// audited logs a command that leaves no trace of its own in the database.
func audited(run func(request, *command.Call) error) func(request, *command.Call) error {
	return func(r request, c *command.Call) error {
		err := run(r, c)
		if err == nil {
			r.auditCall(c)
		}
		return err
	}
}

// Did implements link.Manager.
func (m *Manager) Did(ctx context.Context, q link.Question) error {
	line, _ := command.Parse(q.Line) // the game has run it, so it is a command
	game, _ := m.games.status(q.Game)
	return m.cfg.Store.Log(ctx, q.Caller.Identity, store.Action(line.Command), game.Name, line.Rest)
}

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
