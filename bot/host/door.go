package host

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

// Limits on connections that have not said what they want.
const (
	firstFrameLimit         = 10 * time.Second
	maxWaiting              = 4096
	maxWaitingPerAddress    = 64
	acceptPause             = 100 * time.Millisecond
	lookupLimit             = 2 * time.Second
	missInterval, missBurst = 5 * time.Second, 30
)

// door counts the connections that wait to be routed.
type door struct {
	mu        sync.Mutex
	total     int
	byAddress map[netip.Addr]int
	misses    allowances // of wrong reconnect tickets
	banned    allowances // of joins by banned players
}

type allowances = *simplelru.LRU[netip.Addr, *rate.Limiter]

func newDoor() *door {
	misses, _ := simplelru.NewLRU[netip.Addr, *rate.Limiter](maxWaiting, nil) // fails only on a size below 1
	banned, _ := simplelru.NewLRU[netip.Addr, *rate.Limiter](maxWaiting, nil)
	return &door{byAddress: map[netip.Addr]int{}, misses: misses, banned: banned}
}

func (d *door) exhausted(of allowances, address netip.Addr) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	limiter, known := of.Get(address)
	return known && limiter.Tokens() < 1
}

// spend tells whether the address had anything left.
func (d *door) spend(of allowances, address netip.Addr) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	limiter, known := of.Get(address)
	if !known {
		limiter = rate.NewLimiter(rate.Every(missInterval), missBurst)
		of.Add(address, limiter)
	}
	return limiter.Allow()
}

func (d *door) enter(address netip.Addr) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.total == maxWaiting || d.byAddress[address] == maxWaitingPerAddress {
		return false
	}
	d.total++
	d.byAddress[address]++
	return true
}

func (d *door) leave(address netip.Addr) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.total--
	if d.byAddress[address]--; d.byAddress[address] == 0 {
		delete(d.byAddress, address)
	}
}

func (h *Host) accept() {
	var greeters sync.WaitGroup
	defer greeters.Wait()
	for failing := false; ; {
		conn, err := h.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			if !failing {
				h.Log.Error("cannot accept players; if files are short, raise the limit on open files", "error", err)
			}
			failing = true
			time.Sleep(acceptPause)
			continue
		}
		failing = false
		remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String()) // New has seen that this listener has such addresses
		remote = netip.AddrPortFrom(remote.Addr().Unmap(), remote.Port())
		if !h.door.enter(remote.Addr()) {
			conn.Close()
			continue
		}
		greeters.Go(func() {
			defer h.door.leave(remote.Addr())
			if !h.route(conn, remote) {
				conn.Close()
			}
		})
	}
}

// route reads the first frame and tells whether a game has taken the connection.
func (h *Host) route(conn net.Conn, remote netip.AddrPort) bool {
	if conn.SetDeadline(time.Now().Add(firstFrameLimit)) != nil {
		return false
	}
	interrupt := context.AfterFunc(h.ctx, func() { conn.Close() })
	frame, err := wire.ReadFrame(conn, nil, w3gs.MaxPacket)
	if !interrupt() || err != nil {
		return false
	}
	if packet, err := gproxy.ParseFromClient(frame); err == nil {
		request, ok := packet.(gproxy.Reconnect)
		return ok && h.routeReconnect(conn, remote.Addr(), request)
	}
	packet, _ := w3gs.Parse(frame)
	join, ok := packet.(w3gs.Join)
	if !ok {
		return false
	}
	refusal := w3gs.RejectStarted
	if r := h.runnerOf(join.HostCounter & lobbyIDMask); r != nil {
		if ev, ok := h.joining(join, remote, r.league); ok && r.post(mail{conn: conn, event: ev}) {
			return true
		}
		refusal = w3gs.RejectFull
	}
	_, _ = conn.Write(w3gs.Append(nil, w3gs.Rejected{Reason: refusal})) // it is closed either way
	return false
}

// routeReconnect says nothing where it cannot be sure, since a proxy retries after silence but gives up after a refusal.
func (h *Host) routeReconnect(conn net.Conn, address netip.Addr, request gproxy.Reconnect) bool {
	if h.door.exhausted(h.door.misses, address) {
		return false
	}
	h.mu.Lock()
	r, mode := h.tickets[game.Ticket{Player: request.Player, Key: request.Key}], h.mode
	h.mu.Unlock()
	if r != nil {
		return r.post(mail{conn: conn, event: game.Reconnecting{Request: request}})
	}
	if mode != suspended && h.door.spend(h.door.misses, address) {
		_, _ = conn.Write(gproxy.Append(nil, gproxy.Reject{Reason: gproxy.RejectNotFound})) // it is closed either way
	}
	return false
}

// joining asks the manager about the player here, where waiting holds up nobody else.
// A rated lobby admits nobody whose bans and rating are unknown.
func (h *Host) joining(join w3gs.Join, remote netip.AddrPort, league string) (ev game.Joining, mayKnock bool) {
	// A banned player's retry loop is slowed, not shut out, since others may share the address.
	if h.door.exhausted(h.door.banned, remote.Addr()) {
		select {
		case <-time.After(missInterval):
		case <-h.ctx.Done():
		}
	}
	ev = game.Joining{Request: join, Address: remote, Realm: stats.LAN}
	if number := int(join.HostCounter >> lobbyIDBits); number >= 1 && number <= len(h.Realms) {
		ev.Realm = h.Realms[number-1].Options().Name
	}
	ctx, cancel := context.WithTimeout(h.ctx, lookupLimit)
	defer cancel()
	var err error
	if ev.Profile, err = h.manager.Lookup(ctx, link.Joiner{Identity: stats.Identity{Realm: ev.Realm, Name: join.Name}, Address: remote.Addr(), League: league}); err != nil {
		h.Log.Warn("cannot look up a joining player", "player", join.Name, "error", err)
	}
	ev.Profile.Language.Load()
	if ev.Profile.Ban.Bars() {
		h.door.spend(h.door.banned, remote.Addr())
	}
	return ev, err == nil || league == ""
}
