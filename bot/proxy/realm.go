package proxy

import (
	"context"
	"io"
	"slices"
	"sync"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

const maxQueries = 64

// query is a request to the game index. The replies carry no id, but come in order.
type query uint8

const (
	gamesLookup query = iota
	gamesList
	friendLookup // the proxy's own, just ahead of a gamesList
)

// realmLink is one game client's connection to the realm. It has no queue of
// packets: a slow side slows the other. Each write holds whole packets, and a
// net.Conn keeps writes from several goroutines apart.
type realmLink struct {
	*Proxy
	game, realm stream
	errands     chan errand

	friendEntry []bncs.Game // the answer to the last friendLookup; only fromRealm uses it

	mu         sync.Mutex
	exeVersion uint32
	queries    []query
	friendGame string
	asking     *question
}

func (p *Proxy) relayRealm(ctx context.Context, game, realm stream) error {
	if _, err := io.CopyN(realm, game, 1); err != nil { // the selector
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l := &realmLink{Proxy: p, game: game, realm: realm, errands: make(chan errand, maxErrands)}
	p.opts.Log.Info("the game is connected to the realm", "realm", p.opts.Realm)
	return untilFirstEnds(
		func() { cancel(); game.Close(); realm.Close() },
		func() error { return pump(realm, game, l.fromGame) },
		func() error { return pump(game, realm, l.fromRealm) },
		func() error { return l.runErrands(ctx) },
	)
}

// pump writes what filter makes of each packet.
func pump(to io.Writer, from io.Reader, filter func(wire.Frame) []byte) error {
	buf := make([]byte, bncs.MaxPacket)
	for {
		frame, err := wire.ReadFrame(from, buf, maxFrame)
		if err != nil {
			return err
		}
		if out := filter(frame); len(out) > 0 {
			if _, err := to.Write(out); err != nil {
				return err
			}
		}
	}
}

func (l *realmLink) fromGame(frame wire.Frame) []byte {
	packet, _ := bncs.DecodeClient(frame) // what cannot be read passes as it is
	l.mu.Lock()
	defer l.mu.Unlock()
	switch packet := packet.(type) {
	case bncs.AuthCheck:
		l.exeVersion = packet.ExeVersion
	case bncs.GameList:
		if len(l.queries) >= maxQueries { // the realm has let some go unanswered
			l.queries = nil
		}
		switch {
		case packet.Name != "":
			l.queries = append(l.queries, gamesLookup)
		case l.friendGame == "":
			l.queries = append(l.queries, gamesList)
		default:
			l.queries, packet.Name = append(l.queries, friendLookup, gamesList), l.friendGame
			return append(bncs.Append(nil, packet), frame...)
		}
	}
	return frame
}

func (l *realmLink) fromRealm(frame wire.Frame) []byte {
	packet, _ := bncs.DecodeServer(frame) // what cannot be read passes as it is
	switch packet := packet.(type) {
	case bncs.EnterChatReply:
		l.startFollowing()
	case bncs.ChatEvent:
		if l.takeAnswer(packet) {
			return nil
		}
		if news := l.takeNotice(packet); news != nil {
			return news
		}
	}
	if frame.ID() == (bncs.GameListReply{}).ID() {
		reply, _ := packet.(bncs.GameListReply)
		return l.rewriteGames(reply, frame)
	}
	return frame
}

func (l *realmLink) rewriteGames(reply bncs.GameListReply, frame wire.Frame) []byte {
	changed := false
	switch l.nextQuery() {
	case friendLookup:
		l.friendEntry = reply.Games
		return nil
	case gamesList:
		if changed = len(l.friendEntry) > 0; changed {
			reply.Games = putFirst(l.friendEntry[0], reply.Games)
		}
		l.friendEntry = nil
	}
	for i := range reply.Games {
		changed = l.lobbies.redirect(&reply.Games[i], l.address, l) || changed
	}
	if !changed {
		return frame
	}
	return bncs.Append(nil, reply)
}

// putFirst keeps the list within the size of one that a realm would send.
func putFirst(first bncs.Game, games []bncs.Game) []bncs.Game {
	games = slices.DeleteFunc(games, func(g bncs.Game) bool { return bnet.SameName(g.Name, first.Name) })
	games = slices.Insert(games, 0, first)
	for len(games) > 1 && len(bncs.Append(nil, bncs.GameListReply{Games: games})) > bncs.MaxPacket {
		games = games[:len(games)-1]
	}
	return games
}

func (l *realmLink) nextQuery() (next query) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queries) > 0 {
		next, l.queries = l.queries[0], l.queries[1:]
	}
	return next
}

// gameVersion is what the game told the realm, which has a byte for each part.
func (l *realmLink) gameVersion() gproxy.GameVersion {
	l.mu.Lock()
	defer l.mu.Unlock()
	part := func(shift int) uint16 { return uint16(l.exeVersion >> shift & 0xFF) }
	return gproxy.GameVersion{Major: part(24), Minor: part(16), Patch: part(8), Build: part(0)}
}
