package practice

import (
	"net/netip"
	"slices"

	"wisp/bnet/bncs"
	"wisp/w3gs"
)

const (
	lowestGamePort = 1024

	// The state bits that a first advert, and a later one, may carry. 0x80 marks a replay.
	createStates = bncs.StateOpen | bncs.StatePrivate | bncs.StateFull | 0x80
	updateStates = createStates | bncs.StateHasPlayers | bncs.StateStarted

	// PvPGN fills these fields of an entry with constants.
	entryLanguage = 0x00010000
	entryOpen     = 4
	entryAge      = 43
)

type game struct {
	name, password, info   string
	product                w3gs.Product
	private, full, started bool
	addr                   netip.AddrPort
	seats                  []*client // a member that leaves frees its seat for the next to join
}

// chooseHost gives the game the address of whoever holds the first taken seat.
// It reports whether there is one.
func (g *game) chooseHost() bool {
	i := slices.IndexFunc(g.seats, func(member *client) bool { return member != nil })
	if i >= 0 {
		g.addr = g.seats[i].gameAddr
	}
	return i >= 0
}

func (g *game) entry() bncs.Game {
	return bncs.Game{
		Language: entryLanguage, Addr: g.addr, Status: entryOpen, Age: entryAge,
		Name: g.name, Password: g.password, Info: g.info,
	}
}

// findGame gives the newest game of that name. A name is taken until its game
// starts, so if this one has started, all older ones have too.
func (c *client) findGame(name string) *game {
	for _, g := range c.server.games {
		if g.product == c.product && sameName(g.name, name) {
			return g
		}
	}
	return nil
}

func (c *client) setGamePort(port uint16) {
	if port >= lowestGamePort {
		c.gameAddr = netip.AddrPortFrom(c.gameAddr.Addr(), port)
	}
}

func fitsGameFields(name, password string) bool {
	return len(name) <= bncs.MaxGameName && len(password) <= bncs.MaxGameName
}

func (c *client) advertise(p bncs.StartAdvert) {
	c.leaveChannel()
	if !fitsGameFields(p.Name, p.Password) || len(p.Info) > bncs.MaxGameInfo {
		return
	}
	c.tellOfEntry(p.Name)
	switch g := c.game; {
	case g == nil:
		c.createGame(p)
	case p.State&^updateStates == 0: // all but the state is ignored
		g.started = g.started || p.State&bncs.StateStarted != 0
		g.full = p.State&bncs.StateFull != 0
	}
	reply := bncs.StartAdvertReply{Status: bncs.AdvertAccepted}
	if c.game == nil {
		reply.Status = bncs.AdvertRefused
	}
	c.send(reply)
	c.ping()
}

func (c *client) createGame(p bncs.StartAdvert) {
	if rival := c.findGame(p.Name); rival != nil && !rival.started || p.State&^createStates != 0 {
		return
	}
	g := &game{
		name: p.Name, password: p.Password, info: p.Info, product: c.product,
		private: p.State&bncs.StatePrivate != 0, full: p.State&bncs.StateFull != 0,
	}
	c.server.games = slices.Insert(c.server.games, 0, g)
	c.takeSeat(g)
	c.server.log.Info("game listed", "name", g.name, "host", c.name, "address", g.addr)
}

func (c *client) joinGame(p bncs.NotifyJoin) {
	if !fitsGameFields(p.Name, p.Password) {
		return
	}
	c.tellOfEntry(p.Name) // even if there is no such game
	c.leaveChannel()
	g := c.findGame(p.Name)
	if g == nil || g.started || c.game != nil && sameName(c.game.name, g.name) {
		return
	}
	c.leaveGame()
	if g.password == "" || sameName(g.password, p.Password) {
		c.takeSeat(g)
	}
}

func (c *client) tellOfEntry(gameName string) {
	if !c.toldOfEntry {
		c.toldOfEntry = true
		c.notify("has entered a " + c.productTitle() + ` game named "` + gameName + `".`)
	}
}

func (c *client) takeSeat(g *game) {
	if free := slices.Index(g.seats, nil); free >= 0 {
		g.seats[free] = c
	} else {
		g.seats = append(g.seats, c)
	}
	c.game = g
	g.chooseHost()
}

func (c *client) leaveGame() {
	g := c.game
	if g == nil {
		return
	}
	if !c.toldOfExit {
		c.toldOfExit = true
		c.notify("has left a " + c.productTitle() + " game.")
	}
	c.game, g.seats[slices.Index(g.seats, c)] = nil, nil
	if !g.chooseHost() {
		c.server.games = slices.DeleteFunc(c.server.games, func(other *game) bool { return other == g })
		c.server.log.Info("game ended", "name", g.name)
	}
}

func (c *client) listGames(p bncs.GameList) {
	switch {
	case !fitsGameFields(p.Name, p.Password):
	case p.Name == "":
		c.send(c.openGames())
	default:
		c.send(lookUp(c.findGame(p.Name), p.Password))
	}
}

func lookUp(g *game, password string) bncs.GameListReply {
	switch {
	case g == nil:
		return bncs.GameListReply{Status: bncs.ListNotFound}
	case g.started:
		return bncs.GameListReply{Status: bncs.ListStarted}
	case g.full:
		return bncs.GameListReply{Status: bncs.ListFull}
	case g.password != password:
		return bncs.GameListReply{Status: bncs.ListWrongPassword}
	default:
		return bncs.GameListReply{Games: []bncs.Game{g.entry()}}
	}
}

// openGames lists as many public lobbies as fit in one packet, newest first.
func (c *client) openGames() bncs.GameListReply {
	var reply bncs.GameListReply
	for _, g := range c.server.games {
		if g.product != c.product || g.private || g.full || g.started {
			continue
		}
		entry := g.entry()
		entry.Type = uint32(min(len(reply.Games), 1))
		longer := bncs.GameListReply{Games: append(reply.Games, entry)}
		if len(bncs.Append(nil, longer)) > bncs.MaxPacket {
			break
		}
		reply = longer
	}
	return reply
}
