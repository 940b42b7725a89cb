// Package client is a headless Warcraft III player. Player is a state machine
// with no socket, clock or goroutine; Session runs one over a connection.
//
// A Player is strict on purpose: it reports whatever is said to disconnect,
// crash or desynchronise a real client, because a lenient one hides those bugs.
package client

import (
	"maps"
	"slices"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// Options says who joins which lobby.
type Options struct {
	Name        string
	Version     w3gs.Version // zero means w3gs.DefaultVersion
	HostCounter uint32
	EntryKey    uint32
	HasMap      bool // else the player asks for a download
	OldMap      bool // saved before 1.29, so that it holds 12 slots on any version
	GProxy      bool // play behind a reconnecting proxy
}

// Phase is the screen that a player is on.
type Phase uint8

// Phases, in their order.
const (
	Joining Phase = iota
	Lobby
	Countdown
	Loading
	Playing // everybody is announced as loaded
	Refused // see Player.Rejection
	Gone    // left, or was told that it has
)

func (p Phase) String() string {
	return [...]string{"joining", "in the lobby", "counting down", "loading", "playing", "refused", "gone"}[p]
}

// Line is a chat line that a player heard.
type Line struct {
	From  w3gs.PlayerID
	Name  string // of From, at that time
	Scope w3gs.Scope
	Text  string
}

// Player is one client. It answers pings, map checks, map parts and ticks by
// itself, and leaves all else to its caller.
type Player struct {
	opts      Options
	phase     Phase
	id        w3gs.PlayerID
	rejection w3gs.RejectReason
	roster    map[w3gs.PlayerID]string
	table     w3gs.SlotTable
	heard     []Line
	download  download
	sim       simulation
	relay     *gproxy.Relay // a plain player's only holds its output

	sincePing, sinceTick time.Duration
}

// New returns a player whose output starts with its request to join.
func New(opts Options) *Player {
	if opts.Version == (w3gs.Version{}) {
		opts.Version = w3gs.DefaultVersion
	}
	p := &Player{opts: opts, roster: map[w3gs.PlayerID]string{}, relay: new(gproxy.Relay)}
	if opts.GProxy {
		p.relay = gproxy.NewRelay(gproxy.GameVersion{Major: 1, Minor: uint16(opts.Version.Minor), Patch: uint16(opts.Version.Patch)})
	}
	p.Send(w3gs.Join{
		HostCounter: opts.HostCounter, EntryKey: opts.EntryKey, ListenPort: 6112, JoinCounter: 1,
		Name: opts.Name, Extra: opts.Version.PlayerExtra(),
	})
	return p
}

// TakeOutput hands over the bytes that are due to the host.
func (p *Player) TakeOutput() []byte { return p.relay.TakeForHost() }

// Send queues any packet, whether or not a real client would send it now.
func (p *Player) Send(packet w3gs.Packet) { p.relay.FromGame(w3gs.Append(nil, packet)) }

// Say sends a line to everybody else, in the form that the phase calls for.
func (p *Player) Say(text string) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(p.roster)), func(id w3gs.PlayerID) bool { return id == p.id })
	p.SayTo(w3gs.ScopeAll, text, others...)
}

// SayTo sends a line to some players. A lobby has no scopes.
func (p *Player) SayTo(scope w3gs.Scope, text string, to ...w3gs.PlayerID) {
	kind := w3gs.LobbyChat
	if p.phase >= Loading {
		kind = w3gs.GameChat
	}
	p.Send(w3gs.Say{To: to, From: p.id, Kind: kind, Scope: scope, Text: text})
}

// Request asks for another team, colour, race or handicap.
func (p *Player) Request(kind w3gs.ChatKind, value uint8) {
	const host = 255
	p.Send(w3gs.Say{To: []w3gs.PlayerID{host}, From: p.id, Kind: kind, Value: value})
}

// FinishLoading tells the host that the map is loaded.
func (p *Player) FinishLoading() {
	p.sim.ready = true
	p.Send(w3gs.Loaded{})
}

// Act sends one payload of actions.
func (p *Player) Act(payload []byte) { p.Send(w3gs.Action{Payload: payload}) }

// VoteDrop presses the lag screen's button.
func (p *Player) VoteDrop() { p.Send(w3gs.DropVote{}) }

// Leave says goodbye. The player ignores whatever comes afterwards.
func (p *Player) Leave(reason w3gs.LeaveReason) {
	p.Send(w3gs.Leave{Reason: reason})
	p.phase = Gone
}

// Name is the player's own name.
func (p *Player) Name() string { return p.opts.Name }

// Phase is the screen that the player is on.
func (p *Player) Phase() Phase { return p.phase }

// ID is the id that the host assigned, or 0.
func (p *Player) ID() w3gs.PlayerID { return p.id }

// Rejection is why the join was refused, or 0.
func (p *Player) Rejection() w3gs.RejectReason { return p.rejection }

// Table is the last slot table.
func (p *Player) Table() w3gs.SlotTable { return p.table }

// Slot is the player's own row and its index, which is -1 if there is none.
func (p *Player) Slot() (slot w3gs.Slot, index int) {
	if index = p.slotOf(p.id); index >= 0 {
		slot = p.table.Slots[index]
	}
	return slot, index
}

// Roster names everybody present, this player and a virtual host included.
func (p *Player) Roster() map[w3gs.PlayerID]string { return maps.Clone(p.roster) }

// Heard is all chat so far.
func (p *Player) Heard() []Line { return slices.Clip(p.heard) }

func (p *Player) slotOf(id w3gs.PlayerID) int {
	return slices.IndexFunc(p.table.Slots, func(s w3gs.Slot) bool { return s.Human() && s.Player == id })
}

func (p *Player) present(id w3gs.PlayerID) bool {
	_, ok := p.roster[id]
	return ok
}
