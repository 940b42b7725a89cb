package manager

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/maps/w3map"
	"wisp/stats"
	"wisp/stats/store"
	"wisp/w3gs"
)

// Wish asks for a lobby.
type Wish struct {
	Name string
	Map  string // as for !map; the default map if empty
	// Owner is whoever asks, unless an admin names another. A lobby for the terminal has none.
	Owner     stats.Identity
	Private   bool
	Unrated   bool // even if a league owns the map
	Observers bool
	Mode      string
	Held      []stats.Identity
	Region    string // of a cluster; empty for its first
	save      *link.SavedGame
}

// Hosted is what became of a Wish.
type Hosted struct {
	Lobby link.Status
	Place int // in the queue, from 1; 0 if the lobby is open
}

// Host opens a lobby, or queues the wish of a realm's player. They are told when its turn has come.
func (m *Manager) Host(ctx context.Context, by stats.Identity, wish Wish) (Hosted, error) {
	if wish.Owner.Name == "" && by != store.Terminal {
		wish.Owner = by
	}
	if err := m.mayHost(ctx, by, wish.Owner); err != nil {
		return Hosted{}, err
	}
	req, err := m.requestFor(wish)
	if err != nil {
		return Hosted{}, err
	}
	if err := m.switches.admit(req); err != nil {
		return Hosted{}, err
	}
	if req.Owner.Name != "" {
		if _, taken := m.claims.LoadOrStore(req.Owner.Folded(), true); taken {
			return Hosted{}, command.Refuse("A lobby is being opened for %s already.", req.Owner.Name)
		}
		defer m.claims.Delete(req.Owner.Folded())
	}
	hosted, err := m.openOrQueue(ctx, req, m.Role(by))
	return hosted, explain(err)
}

func (m *Manager) mayHost(ctx context.Context, by, owner stats.Identity) error {
	if !owner.Is(by) {
		if err := m.mayActOn(by, owner); err != nil {
			return err
		}
	} else if m.settings.Load().Options.OnlyAdminsHost && m.Role(by) < command.Admin {
		return command.Refuse("Only admins may host on this bot.")
	}
	return m.checkUnbanned(ctx, owner)
}

func checkName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return command.Refuse("A game needs a name.")
	case len(name) > w3gs.MaxGameName:
		return command.Refuse("That name is %d bytes long. The limit is %d.", len(name), w3gs.MaxGameName)
	case strings.ContainsFunc(name, unicode.IsControl):
		return command.Refuse("A game's name cannot hold control characters.")
	}
	return nil
}

func (m *Manager) requestFor(wish Wish) (link.Request, error) {
	s := m.settings.Load()
	req := link.Request{
		Name: wish.Name, Version: s.versionFor(wish.Owner), Private: wish.Private, Owner: wish.Owner, Mode: wish.Mode, Held: wish.Held, Save: wish.save,
		Region: wish.Region,
	}
	err := cmp.Or(checkName(wish.Name), m.checkRegion(wish.Region))
	if err != nil {
		return req, err
	}
	if req.Map, err = m.mapOrDefault(wish.Map, req.Version); err != nil {
		return req, err
	}
	if wish.Observers {
		req.Observers = w3gs.FullObservers
	}
	if !wish.Unrated {
		req.League = s.leagueOfMap(req.Map)
	}
	if err := settleMode(&req); err != nil {
		return req, asSentence(err)
	}
	return req, nil
}

// settleMode checks the mode, and spells it as the league does.
func settleMode(req *link.Request) (err error) {
	if req.Mode != "" && req.League != nil {
		if req.Mode, err = req.League.Mode(req.Mode); err != nil {
			return err
		}
	}
	return w3map.CheckHCL(req.Mode, w3gs.MaxSlots)
}

func (m *Manager) openOrQueue(ctx context.Context, req link.Request, level command.Role) (Hosted, error) {
	q := m.queueOf(req.Owner)
	// The queue is asked first, since an entry leaves it only once its lobby is known.
	if q != nil {
		if place := q.replace(req); place > 0 {
			return Hosted{Place: place}, nil
		}
	}
	if lobby, ok := m.games.lobbyOf(req.Owner); ok {
		return Hosted{}, stillOpen(lobby)
	}
	if q != nil {
		m.serve(ctx, q) // those who came earlier go first
	}
	lobby, err := m.open(ctx, req)
	if q == nil || !mustWait(err) {
		return Hosted{Lobby: lobby}, err
	}
	place, err := q.add(req, level)
	return Hosted{Place: place}, err
}

func stillOpen(lobby link.Status) error {
	return command.Refuse(`Your lobby "%s" is still open. Close it with !unhost.`, lobby.Name)
}

// mustWait tells whether the host may do later what it cannot do now.
func mustWait(err error) bool {
	return errors.Is(err, link.ErrBusy) || errors.Is(err, link.ErrFull) || errors.Is(err, link.ErrOffline) ||
		errors.Is(err, link.ErrUnreachable) || errors.Is(err, errPaused)
}

func (m *Manager) open(ctx context.Context, req link.Request) (link.Status, error) {
	state := m.switches.get()
	if state.paused {
		return link.Status{}, errPaused
	}
	release, ok := m.games.reserve(state.maxGames)
	if !ok {
		return link.Status{}, link.ErrFull
	}
	defer release()
	if req.League != nil { // its rules may have changed while the request waited
		req.League = cmp.Or(m.settings.Load().league(req.League.Name), req.League)
	}
	status, err := m.cfg.Host.Open(ctx, req)
	if err == nil {
		m.games.opened(status)
		m.news.publish(Event{Kind: LobbyOpened, Lobby: status})
	}
	return status, err
}

// Unhost closes a lobby for its owner or an admin, and returns when it is gone.
func (m *Manager) Unhost(ctx context.Context, by stats.Identity, key string) error {
	lobby, ok := m.games.status(key)
	if !ok {
		return explain(link.ErrNoLobby)
	}
	if !m.isOwnerOrAdmin(by, lobby) {
		return command.Refuse("Only the owner and admins may close a lobby.")
	}
	if err := m.cfg.Host.Unhost(ctx, key); err != nil {
		return explain(err)
	}
	select { // a !pub right behind must find the lobby gone
	case <-m.games.leftLobby(key):
	case <-ctx.Done():
	}
	if !lobby.Owner.Is(by) {
		m.audit(ctx, by, "unhost", lobby.Name, "")
	}
	return nil
}

func (m *Manager) isOwnerOrAdmin(who stats.Identity, game link.Status) bool {
	return who.Name != "" && game.Owner.Is(who) || m.Role(who) >= command.Admin
}

// explain puts a host's refusal in words for a player.
func explain(err error) error {
	switch {
	case errors.Is(err, link.ErrNameTaken):
		return command.Refuse("Another game has that name. Choose a different one.")
	case errors.Is(err, link.ErrBusy):
		return command.Refuse("Every hosting account has a lobby open. Try again when one starts.")
	case errors.Is(err, link.ErrFull):
		return command.Refuse("The bot runs as many games as it may. Try again when one ends.")
	case errors.Is(err, link.ErrOffline):
		return command.Refuse("No hosting account is logged on. Try again in a minute.")
	case errors.Is(err, link.ErrClosing):
		return command.Refuse("The bot is shutting down, and opens no more lobbies.")
	case errors.Is(err, link.ErrNoLobby):
		return command.Refuse("That lobby has already started or closed.")
	case errors.Is(err, link.ErrNoGame):
		return command.Refuse("That game is over.")
	case errors.Is(err, errPaused):
		return command.Refuse("The host takes no work until !es.")
	}
	return err
}
