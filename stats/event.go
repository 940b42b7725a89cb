package stats

import "time"

// MaxEvents is the most events that are kept of one kind of map. An hour of DotA has about 200.
const MaxEvents = 10_000

// EventKind says what happened.
type EventKind string

// Event kinds. All but the last two come from DotA.
const (
	EventBan      EventKind = "ban"      // Target is the hero
	EventPick     EventKind = "pick"     // Target is the hero
	EventStart    EventKind = "start"    // the creeps spawn
	EventKill     EventKind = "kill"     // Target is the victim; Detail lists those who assisted
	EventCourier  EventKind = "courier"  // Target is its owner
	EventTower    EventKind = "tower"    // Target is the side that lost it; Detail is its place
	EventDeny     EventKind = "deny"     // a tower or barracks destroyed by its own side
	EventRax      EventKind = "rax"      // as EventTower
	EventRoshan   EventKind = "roshan"   // Actor is the side
	EventAegis    EventKind = "aegis"    // Actor took it
	EventAncient  EventKind = "ancient"  // Target is its side; Detail is the health left
	EventWinner   EventKind = "winner"   // Actor is the side
	EventRejected EventKind = "rejected" // Detail is a record that Sender had no right to send
	EventFlag     EventKind = "flag"     // W3MMD: Target is a player, Detail their new result
	EventMap      EventKind = "map"      // W3MMD: Target is the event's name, Detail its text
)

// Event is one entry of a game's timeline.
type Event struct {
	At     time.Duration `json:"-"` // game time
	Kind   EventKind     `json:"kind"`
	Actor  string        `json:"actor,omitempty"` // a player's name, or a Side for its army
	Target string        `json:"target,omitempty"`
	Detail string        `json:"detail,omitempty"`
	Sender string        `json:"sender"` // the player whose client reported it
}
