package w3gs

import (
	"wisp/w3gs/wire"
)

// Search (UDP, from a client) asks hosts for their GameInfo.
type Search struct {
	Product     Product
	Version     uint32
	HostCounter uint32 // 0 asks for all
}

func (Search) ID() ID { return IDSearch }

func (p Search) Append(b []byte) []byte {
	return wire.AppendUint32(b, uint32(p.Product), p.Version, p.HostCounter)
}

func (p *Search) Decode(r *wire.Reader) error {
	p.Product, p.Version, p.HostCounter = Product(r.Uint32()), r.Uint32(), r.Uint32()
	return r.Finish()
}

// GameInfo (UDP, from a host) advertises a lobby on the LAN.
type GameInfo struct {
	Product     Product
	Version     uint32
	HostCounter uint32
	EntryKey    uint32
	Name        string
	Stat        StatString
	Slots       uint32 // a client sizes its table of players by this
	Type        GameType
	Players     uint32
	OpenSlots   uint32
	AgeSeconds  uint32
	Port        uint16
}

func (GameInfo) ID() ID { return IDGameInfo }

func (p GameInfo) Append(b []byte) []byte {
	b = wire.AppendUint32(b, uint32(p.Product), p.Version, p.HostCounter, p.EntryKey)
	b = wire.AppendText(b, p.Name, "", p.Stat.Encode())
	b = wire.AppendUint32(b, p.Slots, uint32(p.Type), p.Players, p.OpenSlots, p.AgeSeconds)
	return wire.AppendUint16(b, p.Port)
}

func (p *GameInfo) Decode(r *wire.Reader) error {
	p.Product, p.Version, p.HostCounter, p.EntryKey = Product(r.Uint32()), r.Uint32(), r.Uint32(), r.Uint32()
	p.Name = r.Text()
	r.Text() // a password, which the game never uses
	var err error
	if p.Stat, err = ParseStatString(r.Text()); err != nil {
		r.Fail(err)
	}
	p.Slots, p.Type, p.Players, p.OpenSlots = r.Uint32(), GameType(r.Uint32()), r.Uint32(), r.Uint32()
	p.AgeSeconds, p.Port = r.Uint32(), r.Uint16()
	return r.Finish()
}

// GameCreated (UDP, from a host) prompts clients to Search.
type GameCreated Search

func (GameCreated) ID() ID { return IDGameCreated }

func (p GameCreated) Append(b []byte) []byte {
	return Search(p).Append(b)
}

func (p *GameCreated) Decode(r *wire.Reader) error {
	return (*Search)(p).Decode(r)
}

// GameRefreshed (UDP, from a host) updates the player count in the list.
type GameRefreshed struct {
	HostCounter, Players, Slots uint32
}

func (GameRefreshed) ID() ID { return IDGameRefreshed }

func (p GameRefreshed) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.HostCounter, p.Players, p.Slots)
}

func (p *GameRefreshed) Decode(r *wire.Reader) error {
	p.HostCounter, p.Players, p.Slots = r.Uint32(), r.Uint32(), r.Uint32()
	return r.Finish()
}

// GameClosed (UDP, from a host) takes a lobby off the list.
type GameClosed struct {
	HostCounter uint32
}

func (GameClosed) ID() ID { return IDGameClosed }

func (p GameClosed) Append(b []byte) []byte {
	return wire.AppendUint32(b, p.HostCounter)
}

func (p *GameClosed) Decode(r *wire.Reader) error {
	p.HostCounter = r.Uint32()
	return r.Finish()
}
