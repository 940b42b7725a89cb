package host

import (
	"context"

	"wisp/bot/link"
)

// Load says how much room the host has.
func (h *Host) Load() link.Load {
	h.mu.Lock()
	load := link.Load{MaxGames: h.Options.MaxGames, Closing: h.mode != serving, LAN: h.LAN != nil}
	h.mu.Unlock()
	for _, r := range h.Realms {
		pool := link.Pool{Realm: r.Options().Name, Version: r.Options().GameVersion}
		pool.Online, pool.Free = r.Pool()
		load.Pools = append(load.Pools, pool)
	}
	return load
}

// Prove takes a spoof-check whisper that reached the manager.
func (h *Host) Prove(_ context.Context, p link.Proof) error {
	for _, r := range h.Realms {
		if r.Options().Name == p.From.Realm {
			r.Prove(p.From.Name, p.Code)
		}
	}
	return nil
}
