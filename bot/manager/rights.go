package manager

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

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

// passwordLine matches the PvPGN commands that carry a password or its hash, which other admins must not read.
var passwordLine = regexp.MustCompile(`(?is)^(/(?:chpass|addacct|set))\s.*`)

func (r request) auditCall(c *command.Call) {
	r.audit(r.ctx, c.Identity, c.Command, "", passwordLine.ReplaceAllString(c.Rest, "$1 ..."))
}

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
