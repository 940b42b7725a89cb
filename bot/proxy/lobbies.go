package proxy

import (
	"net/netip"
	"slices"
	"sync"

	"wisp/bnet/bncs"
	"wisp/w3gs/gproxy"
)

// maxLobbies is some twenty full game lists.
const maxLobbies = 512

// lobby is a reconnectable game as a realm listed it.
type lobby struct {
	name, hostName string
	address        netip.AddrPort
	hostCounter    uint32
	realm          *realmLink
}

// lobbies remembers the most recently listed. The game client gets a token in
// place of each host counter, since two hosts may use the same one.
type lobbies struct {
	mu        sync.Mutex
	known     []tokenLobby // oldest first
	lastToken uint32
}

type tokenLobby struct {
	lobby
	token uint32
}

// redirect points a reconnectable game at proxy, and tells whether it was one.
func (l *lobbies) redirect(game *bncs.Game, proxy netip.AddrPort, realm *realmLink) bool {
	info, err := bncs.ParseGameInfo(game.Info)
	if err != nil || info.Stat.Width != gproxy.MapSide || info.Stat.Height != gproxy.MapSide || !game.Addr.IsValid() {
		return false
	}
	info.HostCounter = l.add(lobby{game.Name, info.Stat.HostName, game.Addr, info.HostCounter, realm})
	const slotsAndCounter = 1 + 8 // the rest stays byte for byte
	game.Addr, game.Info = proxy, info.Encode()[:slotsAndCounter]+game.Info[slotsAndCounter:]
	return true
}

func (l *lobbies) add(listed lobby) uint32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := tokenLobby{lobby: listed}
	if i := slices.IndexFunc(l.known, func(k tokenLobby) bool { return k.lobby == listed }); i >= 0 {
		entry.token = l.known[i].token
		l.known = slices.Delete(l.known, i, i+1)
	} else {
		l.lastToken++
		entry.token = l.lastToken
	}
	if len(l.known) == maxLobbies {
		l.known = slices.Delete(l.known, 0, 1)
	}
	l.known = append(l.known, entry)
	return entry.token
}

func (l *lobbies) find(token uint32) (lobby, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.known, func(k tokenLobby) bool { return k.token == token }); i >= 0 {
		return l.known[i].lobby, true
	}
	return lobby{}, false
}
