package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"time"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
)

// A host counter holds the lobby's id, and above it where the advert was seen:
// 0 on the LAN, else the realm's number from 1.
const (
	lobbyIDBits = 28
	lobbyIDMask = 1<<lobbyIDBits - 1
	maxRealms   = 1<<(32-lobbyIDBits) - 1
)

// Open implements link.Host.
func (h *Host) Open(ctx context.Context, req link.Request) (link.Status, error) {
	select {
	case <-h.ready:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return link.Status{}, err
	}
	if err := req.Version.Hostable(); err != nil {
		return link.Status{}, err
	}
	m, err := h.Maps.Load(req.Map, req.Version)
	if err != nil {
		return link.Status{}, err
	}
	setup := h.setupFor(req, m)
	if err := setup.CheckSave(); err != nil {
		return link.Status{}, err
	}
	r, err := h.newRunner(setup.Key, setup.Created)
	if err != nil {
		return link.Status{}, err
	}
	if req.League != nil {
		r.league = req.League.Name
	}
	// Joins wait in the runner's mail from here on, so none is lost between the listing and the first step.
	if setup.Number, err = h.admit(r); err != nil {
		r.release()
		return link.Status{}, err
	}
	defer h.opening.Done()
	if r.adverts, err = h.advertise(ctx, r.lobbyID, setup); err != nil {
		h.retire(r)
		return link.Status{}, err
	}
	r.game, r.log = game.New(setup), h.Log.With("game", req.Name)
	status := r.game.Status()
	r.publish()
	r.log.Info("lobby open", "map", req.Map, "owner", req.Owner.Name)
	go r.run()
	return status, nil
}

func (h *Host) setupFor(req link.Request, m *catalog.Map) game.Setup {
	if req.Observers != 0 {
		m = m.WithObservers(req.Observers)
	}
	options := h.gameOptions()
	setup := game.Setup{
		Options: options, Request: req, Created: time.Now(), EntryKey: randomUint32(), Secret: randomSecret(), Port: h.port,
		LANOnly: len(h.realmsFor(req.Version)) == 0,
		Map:     game.MapFrom(m, cmp.Or(req.Owner.Name, options.VirtualHost)),
	}
	setup.Key = fmt.Sprintf("%s-%08x%08x", setup.Created.UTC().Format("20060102-150405"), randomUint32(), randomUint32())
	return setup
}

func randomSecret() (secret [32]byte) {
	_, _ = rand.Read(secret[:]) // documented never to fail
	return secret
}

func randomUint32() uint32 {
	secret := randomSecret()
	return binary.LittleEndian.Uint32(secret[:])
}

// admit registers a new lobby if there is room, and returns its number.
func (h *Host) admit(r *runner) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.mode != serving:
		return 0, link.ErrClosing
	case len(h.runners) >= h.Options.MaxGames:
		return 0, link.ErrFull
	}
	h.register(r, h.numbered+1)
	h.opening.Add(1)
	return h.numbered, nil
}

// register gives the runner an id that cannot be guessed, which keeps private lobbies private. The caller holds h.mu.
func (h *Host) register(r *runner, number int) {
	for r.lobbyID == 0 || h.runners[r.lobbyID] != nil {
		r.lobbyID = randomUint32() & lobbyIDMask
	}
	h.runners[r.lobbyID], h.numbered = r, max(h.numbered, number)
	h.running.Add(1)
}

// retire frees a registered runner's place at once, and what it holds as soon as its last bytes have left.
func (h *Host) retire(r *runner) {
	defer h.running.Done()
	h.unregister(r)
	r.release()
}

func (h *Host) unregister(r *runner) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.runners[r.lobbyID] == r {
		delete(h.runners, r.lobbyID)
	}
	for _, ticket := range r.tickets {
		delete(h.tickets, ticket)
	}
	if len(h.runners) == 0 {
		signal(h.emptied)
	}
}
