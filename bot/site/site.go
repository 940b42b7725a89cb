// Package site shows the manager to the outside: to the web site, to Prometheus and to Discord.
package site

import (
	"context"
	"errors"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/store"
	"wisp/stats/web"
	"wisp/w3gs"
)

const (
	mapsKept = 128
	// A map that could not be read may have been copied into the folder since.
	missingMapRetry = time.Minute
)

// Bot implements web.Bot with the methods that chat commands use.
type Bot struct {
	manager *manager.Manager
	maps    manager.Maps
	version w3gs.Version
	log     *slog.Logger
	names   *lru.Cache[string, objectNames]
}

type objectNames struct {
	byCode map[string]string // nil if the map could not be read
	read   time.Time
}

// NewBot reads maps as version does.
func NewBot(m *manager.Manager, maps manager.Maps, version w3gs.Version, log *slog.Logger) *Bot {
	names, _ := lru.New[string, objectNames](mapsKept) // fails only on a size below 1
	return &Bot{manager: m, maps: maps, version: version, log: log, names: names}
}

// ObjectNames implements web.Bot.
func (b *Bot) ObjectNames(mapName string) map[string]string {
	names, known := b.names.Get(mapName)
	if known && (names.byCode != nil || time.Since(names.read) < missingMapRetry) {
		return names.byCode
	}
	m, err := b.maps.Load(mapName, b.version)
	if err == nil {
		names.byCode, err = m.ObjectNames()
	}
	if err != nil {
		b.log.Debug("some heroes and items will be shown by their codes", "map", mapName, "error", err)
	}
	b.names.Add(mapName, objectNames{names.byCode, time.Now()})
	return names.byCode
}

// State implements web.Bot.
func (b *Bot) State() web.State {
	state := web.State{Queued: len(b.manager.Queue())}
	for _, g := range b.manager.Games() {
		state.Games = append(state.Games, liveGame(g))
	}
	for _, h := range b.manager.Hosts() {
		state.Hosts = append(state.Hosts, web.HostState{Name: h.Name, Region: h.Region, Online: h.Up, Drained: h.Drained, Games: h.Games, FreeAccounts: h.FreeAccounts})
	}
	for _, r := range b.manager.Realms() {
		for _, a := range r.Accounts {
			account := web.RealmAccount{Identity: stats.Identity{Realm: r.Name, Name: a.Name}, Online: a.Online, Lobby: a.Lobby}
			if a.Err != nil {
				account.Problem = a.Err.Error()
			}
			state.Accounts = append(state.Accounts, account)
		}
	}
	return state
}

func liveGame(s link.Status) web.LiveGame {
	return web.LiveGame{
		Key: s.Key, Name: s.Name, Map: s.Map, League: s.League, Private: s.Private, Owner: s.Owner, Phase: string(s.Phase), Since: s.Since.UTC(),
		Players: append([]stats.Identity{}, s.Players...), Taken: len(s.Players), OpenSlots: s.OpenSlots, Region: s.Region,
	}
}

// IsAdmin implements web.Bot.
func (b *Bot) IsAdmin(who stats.Identity) bool { return b.manager.Role(who) >= command.Admin }

// Host implements web.Bot.
func (b *Bot) Host(ctx context.Context, by stats.Identity, o web.HostOrder) (web.Hosted, error) {
	hosted, err := b.manager.Host(ctx, by, manager.Wish{
		Name: o.Name, Map: o.Map, Owner: o.Owner, Private: o.Private, Unrated: o.Unrated, Mode: o.Mode, Held: o.Reserved, Region: o.Region,
	})
	if err != nil || hosted.Place > 0 {
		return web.Hosted{Place: hosted.Place}, refusal(err)
	}
	return web.Hosted{Lobby: liveGame(hosted.Lobby)}, nil
}

// CloseLobby implements web.Bot.
func (b *Bot) CloseLobby(ctx context.Context, by stats.Identity, key string) error {
	return refusal(b.manager.Unhost(ctx, by, key))
}

// Ban implements web.Bot.
func (b *Bot) Ban(ctx context.Context, by stats.Identity, order store.BanOrder) (store.Ban, error) {
	ban, _, err := b.manager.Ban(ctx, by, order)
	return ban, refusal(err)
}

// Unban implements web.Bot.
func (b *Bot) Unban(ctx context.Context, by stats.Identity, banID int64) error {
	return outcome(b.manager.LiftBan(ctx, by, banID, ""))
}

// Void implements web.Bot.
func (b *Bot) Void(ctx context.Context, by stats.Identity, gameID int64, reason string) error {
	return outcome(b.manager.Void(ctx, by, gameID, reason))
}

// SetWinner implements web.Bot.
func (b *Bot) SetWinner(ctx context.Context, by stats.Identity, gameID int64, team uint8, reason string) error {
	return outcome(b.manager.SetWinner(ctx, by, gameID, team, reason))
}

// Resolve implements web.Bot.
func (b *Bot) Resolve(ctx context.Context, by stats.Identity, reportID int64, note string) error {
	return outcome(b.manager.ResolveReport(ctx, by, reportID, note))
}

// Undo implements web.Bot.
func (b *Bot) Undo(ctx context.Context, by stats.Identity, auditID int64) error {
	return outcome(b.manager.Undo(ctx, by, auditID))
}

func outcome[T any](_ T, err error) error { return refusal(err) }

// refusal lets the site know the chat's words for what they are.
func refusal(err error) error {
	if words, ok := errors.AsType[command.Refusal](err); ok {
		return web.Refusal(words.Error())
	}
	return err
}
