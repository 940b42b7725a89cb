package bncs

import (
	"net/netip"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// GamePort (0x45) tells the realm which port to advertise.
type GamePort struct{ Port uint16 }

// ID implements Packet.
func (GamePort) ID() byte                     { return 0x45 }
func (p GamePort) appendBody(b []byte) []byte { return wire.AppendUint16(b, p.Port) }
func (GamePort) decode(r *wire.Reader) Packet { return GamePort{r.Uint16()} }

// GameState holds the bits of an advert's state.
type GameState uint32

// GameState bits.
const (
	StatePrivate    GameState = 0x01
	StateFull       GameState = 0x02
	StateHasPlayers GameState = 0x04
	StateStarted    GameState = 0x08
	StateOpen       GameState = 0x10 // always set by Warcraft III
)

// AdvertProvider is the Provider that Warcraft III sends.
const AdvertProvider = 0x3FF

// StartAdvert (0x1C) lists a game, or changes the state of the connection's game.
type StartAdvert struct {
	State    GameState
	Uptime   uint32
	Type     w3gs.GameType
	Provider uint32
	Ladder   uint32
	Name     string
	Password string
	Info     string // see GameInfo; the realm passes it on unread
}

// ID implements Packet.
func (StartAdvert) ID() byte { return 0x1C }

func (p StartAdvert) appendBody(b []byte) []byte {
	b = wire.AppendUint32(b, uint32(p.State), p.Uptime, uint32(p.Type), p.Provider, p.Ladder)
	return wire.AppendText(b, p.Name, p.Password, p.Info)
}

func (StartAdvert) decode(r *wire.Reader) Packet {
	return StartAdvert{GameState(r.Uint32()), r.Uint32(), w3gs.GameType(r.Uint32()), r.Uint32(), r.Uint32(), r.Text(), r.Text(), r.Text()}
}

// Statuses of StartAdvertReply.
const (
	AdvertAccepted = 0 // which does not prove that anything is listed
	AdvertRefused  = 1
)

// StartAdvertReply (0x1C) answers every StartAdvert that is well formed.
type StartAdvertReply struct{ Status uint32 }

// ID implements Packet.
func (StartAdvertReply) ID() byte                     { return 0x1C }
func (p StartAdvertReply) appendBody(b []byte) []byte { return wire.AppendUint32(b, p.Status) }
func (StartAdvertReply) decode(r *wire.Reader) Packet { return StartAdvertReply{r.Uint32()} }

// StopAdvert (0x02) marks the connection's game started, for good.
type StopAdvert struct{}

// ID implements Packet.
func (StopAdvert) ID() byte                   { return 0x02 }
func (StopAdvert) appendBody(b []byte) []byte { return b }
func (StopAdvert) decode(*wire.Reader) Packet { return StopAdvert{} }

// LeaveGame (0x1F) takes the connection out of its game.
type LeaveGame struct{}

// ID implements Packet.
func (LeaveGame) ID() byte                   { return 0x1F }
func (LeaveGame) appendBody(b []byte) []byte { return b }
func (LeaveGame) decode(*wire.Reader) Packet { return LeaveGame{} }

// NotifyJoin (0x22) tells the realm which game the client has joined.
type NotifyJoin struct {
	Product  w3gs.Product
	Version  uint32
	Name     string
	Password string
}

// ID implements Packet.
func (NotifyJoin) ID() byte { return 0x22 }

func (p NotifyJoin) appendBody(b []byte) []byte {
	return wire.AppendText(wire.AppendUint32(b, uint32(p.Product), p.Version), p.Name, p.Password)
}

func (NotifyJoin) decode(r *wire.Reader) Packet {
	return NotifyJoin{w3gs.Product(r.Uint32()), r.Uint32(), r.Text(), r.Text()}
}

// GameList (0x09) asks the game index for one game by name, or with no name for the list.
type GameList struct {
	Filter     uint32
	FilterMask uint32
	Reserved   uint32
	MaxCount   uint32
	Name       string
	Password   string
	Info       string
}

// ID implements Packet.
func (GameList) ID() byte { return 0x09 }

func (p GameList) appendBody(b []byte) []byte {
	return wire.AppendText(wire.AppendUint32(b, p.Filter, p.FilterMask, p.Reserved, p.MaxCount), p.Name, p.Password, p.Info)
}

func (GameList) decode(r *wire.Reader) Packet {
	return GameList{r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32(), r.Text(), r.Text(), r.Text()}
}

// Game is one entry of GameListReply.
type Game struct {
	Type     uint32
	Language uint32
	Addr     netip.AddrPort
	Status   uint32 // PvPGN sends 4 for an open game
	Age      uint32
	Name     string
	Password string
	Info     string // see GameInfo
}

// Statuses of a GameListReply that holds no game.
const (
	ListNotFound      = 0
	ListWrongPassword = 2
	ListFull          = 3
	ListStarted       = 4
)

// GameListReply (0x09) holds games, or else a status.
type GameListReply struct {
	Games  []Game
	Status uint32
}

// ID implements Packet.
func (GameListReply) ID() byte { return 0x09 }

func (p GameListReply) appendBody(b []byte) []byte {
	b = wire.AppendUint32(b, uint32(len(p.Games)))
	if len(p.Games) == 0 {
		return wire.AppendUint32(b, p.Status)
	}
	for _, g := range p.Games {
		b = wire.AppendAddr(wire.AppendUint32(b, g.Type, g.Language), g.Addr)
		b = wire.AppendText(wire.AppendUint32(b, g.Status, g.Age), g.Name, g.Password, g.Info)
	}
	return b
}

func (GameListReply) decode(r *wire.Reader) Packet {
	count := r.Uint32()
	if count == 0 {
		return GameListReply{Status: r.Uint32()}
	}
	return GameListReply{Games: decodeList(r, count, func(r *wire.Reader) Game {
		return Game{r.Uint32(), r.Uint32(), r.Addr(), r.Uint32(), r.Uint32(), r.Text(), r.Text(), r.Text()}
	})}
}
