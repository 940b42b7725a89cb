package host

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"wisp/bot/game"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Limits on connections that have not said what they want.
const (
	firstFrameLimit      = 10 * time.Second
	maxWaiting           = 4096
	maxWaitingPerAddress = 64
	acceptPause          = 100 * time.Millisecond
	lookupLimit          = 2 * time.Second
)

// door counts the connections that wait to be routed.
type door struct {
	mu        sync.Mutex
	total     int
	byAddress map[netip.Addr]int
}

func (d *door) enter(address netip.Addr) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.total == maxWaiting || d.byAddress[address] == maxWaitingPerAddress {
		return false
	}
	if d.byAddress == nil {
		d.byAddress = map[netip.Addr]int{}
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
	packet, _ := w3gs.Parse(frame)
	join, ok := packet.(w3gs.Join)
	if !ok {
		return false
	}
	refusal := w3gs.RejectStarted
	if r := h.runnerOf(join.HostCounter & lobbyIDMask); r != nil {
		if r.post(mail{conn: conn, event: h.joining(join, remote)}) {
			return true
		}
		refusal = w3gs.RejectFull
	}
	_, _ = conn.Write(w3gs.Append(nil, w3gs.Rejected{Reason: refusal})) // it is closed either way
	return false
}

// joining asks the manager about the player here, where waiting holds up nobody else.
func (h *Host) joining(join w3gs.Join, remote netip.AddrPort) game.Joining {
	ev := game.Joining{Request: join, Address: remote, Realm: stats.LAN}
	if number := int(join.HostCounter >> lobbyIDBits); number >= 1 && number <= len(h.Realms) {
		ev.Realm = h.Realms[number-1].Options().Name
	}
	ctx, cancel := context.WithTimeout(h.ctx, lookupLimit)
	defer cancel()
	var err error
	if ev.Profile, err = h.manager.Lookup(ctx, stats.Identity{Realm: ev.Realm, Name: join.Name}, remote.Addr()); err != nil {
		h.Log.Warn("cannot look up a joining player", "player", join.Name, "error", err)
	}
	return ev
}
