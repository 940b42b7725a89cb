package practice

import (
	"bufio"
	"net"
	"net/netip"
	"slices"
	"time"

	"wisp/bnet/bncs"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// client is one connection. The server's lock guards every field that changes.
type client struct {
	server  *Server
	conn    net.Conn
	unsent  []byte
	wake    chan struct{} // tells the writer of unsent bytes; closed with the client
	closing bool

	product  w3gs.Product
	country  string
	gameAddr netip.AddrPort
	attempt  *attempt
	account  *account // nil until logged on
	name     string   // in the letter case typed at logon

	channel *channel
	game    *game
	away    string
	dnd     string
	quota   quota

	watched     map[*account]bool
	watchesAll  bool
	toldOfEntry bool // each game notice goes out once between two channels
	toldOfExit  bool
}

func newClient(s *Server, conn net.Conn) *client {
	c := &client{server: s, conn: conn, wake: make(chan struct{}, 1), watched: map[*account]bool{}}
	if from, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		c.gameAddr = netip.AddrPortFrom(from.AddrPort().Addr().Unmap(), defaultGamePort)
	}
	return c
}

func (c *client) run() {
	s := c.server
	defer s.running.Done()
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.write()
	}()
	c.read()

	s.mu.Lock()
	c.hangUp()
	c.logOff()
	s.clients = slices.DeleteFunc(s.clients, func(other *client) bool { return other == c })
	s.mu.Unlock()
	<-written
}

func (c *client) read() {
	r := bufio.NewReader(c.conn)
	_ = c.conn.SetReadDeadline(time.Now().Add(selectorTimeout)) // a dead connection fails the read too
	if selector, err := r.ReadByte(); err != nil || selector != bncs.Selector {
		return
	}
	_ = c.conn.SetReadDeadline(time.Time{})
	buf := make([]byte, bncs.MaxPacket)
	for {
		frame, err := wire.ReadFrame(r, buf, bncs.MaxPacket)
		if err != nil {
			return
		}
		// A packet that PvPGN dislikes gets no answer and no disconnect.
		if p, err := bncs.DecodeClient(frame); err == nil {
			c.receive(p)
		}
	}
}

func (c *client) write() {
	defer func() { _ = c.conn.Close() }()
	for range c.wake {
		c.server.mu.Lock()
		batch := c.unsent
		c.unsent = nil
		c.server.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if _, err := c.conn.Write(batch); err != nil {
			return
		}
	}
}

func (c *client) send(packets ...bncs.Packet) {
	if c.closing {
		return
	}
	c.unsent = bncs.Append(c.unsent, packets...)
	if len(c.unsent) > maxUnsent {
		c.drop()
		return
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// hangUp closes the connection once what is queued has gone out. Logging off is
// left to run, so that it is safe in the middle of a walk over clients.
func (c *client) hangUp() {
	if c.closing {
		return
	}
	c.closing = true
	close(c.wake)
	_ = c.conn.SetWriteDeadline(time.Now().Add(flushTimeout))
}

// drop hangs up without waiting for the client to read.
func (c *client) drop() {
	c.hangUp()
	_ = c.conn.SetWriteDeadline(time.Now())
}

func (c *client) receive(p bncs.Packet) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	switch {
	case c.closing:
	case p.ID() == bncs.Null{}.ID():
		c.send(p)
	case c.account == nil:
		c.receiveBeforeLogon(p)
	default:
		c.receiveAfterLogon(p)
	}
}

func (c *client) receiveBeforeLogon(p bncs.Packet) {
	switch p := p.(type) {
	case bncs.AuthInfo:
		c.greet(p)
	case bncs.AuthCheck:
		c.send(bncs.AuthCheckReply{Status: bncs.CheckPassed})
	case bncs.AccountCreate:
		c.send(bncs.AccountCreateReply{Status: c.server.createAccount(p)})
	case bncs.AccountLogon:
		c.challenge(p)
	case bncs.LogonProof:
		c.checkProof(p)
	}
}

func (c *client) receiveAfterLogon(p bncs.Packet) {
	switch p := p.(type) {
	case bncs.GamePort:
		c.setGamePort(p.Port)
	case bncs.EnterChat:
		c.send(bncs.EnterChatReply{UniqueName: c.name, Stat: c.stat(), Account: c.name})
	case bncs.JoinChannel:
		c.joinChannel(p)
	case bncs.ChatCommand:
		c.chat(p.Text)
	case bncs.StartAdvert:
		c.advertise(p)
	case bncs.StopAdvert:
		if c.game != nil {
			c.game.started = true
		}
	case bncs.LeaveGame:
		c.leaveGame()
	case bncs.NotifyJoin:
		c.joinGame(p)
	case bncs.GameList:
		c.listGames(p)
	case bncs.FriendsList:
		c.listFriends()
	case bncs.ClanList:
		c.listClan(p.Cookie)
	}
}

func (c *client) ping() {
	c.send(bncs.Ping{Cookie: uint32(time.Now().UnixMilli())})
}
