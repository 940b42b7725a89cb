package game

import (
	"log/slog"
	"math"
	"net/netip"
	"time"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// ConnID names a connection. The runner picks it, from 1 up, and never reuses it.
type ConnID uint32

// Event is something that happens to a game, other than a packet or the passing of time.
type Event interface{ apply(*Game) }

// Joining is a new connection and its first packet.
type Joining struct {
	Conn    ConnID
	Request w3gs.Join
	Address netip.AddrPort
	Realm   string // the one whose listing was followed, else stats.LAN
	Account string // ours on that realm, for the player to whisper to; "" if the realm does not list the lobby
	Profile link.Profile
}

// Reconnecting is a new connection whose first packet shows a Ticket.
type Reconnecting struct {
	Conn    ConnID
	Request gproxy.Reconnect
}

// Disconnected says that a connection ended or cannot keep up.
type Disconnected struct{ Conn ConnID }

// Garbled says that a connection sent bytes that are not frames.
type Garbled struct{ Conn ConnID }

// Vouched answers Verify: the account is in this game.
type Vouched struct{ Conn ConnID }

// FoundElsewhere answers Verify: the account is not in this game.
type FoundElsewhere struct {
	Conn  ConnID
	Where string
}

// CodeWhispered answers Verify: the account sent a code.
type CodeWhispered struct {
	Conn ConnID
	Code string
}

// Answered answers Ask.
type Answered struct {
	Conn   ConnID
	Lines  []string
	Failed bool
}

// Rehosted answers Rehost. Problem is nil if the lobby is now listed as asked.
type Rehosted struct {
	Rehost
	Problem error
}

// Unhosted closes the game if it is still a lobby.
type Unhosted struct{}

// Ordered is the manager's wish.
type Ordered link.Order

// Stopped ends the game for good, in any phase.
type Stopped struct{}

// Suspended completes the journal, so that another process can take the game up
// after this step. A game that nobody could return to ends instead.
type Suspended struct{ KeepsConnections bool }

// Effect is something that the runner must do for the game.
type Effect interface{ effect() }

// Close ends a connection once what was sent to it has left.
type Close struct{ Conn ConnID }

// Verify asks whether an account really is in this game. The question stands until the connection closes.
type Verify struct {
	Conn ConnID
	Who  stats.Identity
}

// Ask hands a command line to the manager.
type Ask struct {
	Conn     ConnID
	Question link.Question
}

// Did tells the manager of a command that an admin ran.
type Did struct{ Question link.Question }

// Rehost asks for the lobby to be listed anew.
type Rehost struct {
	Name    string
	Private bool
}

// Ticket is what a proxy shows to get its seat back.
type Ticket struct {
	Player w3gs.PlayerID
	Key    uint32
}

// Grant asks for connections that show the ticket to be sent to this game.
type Grant struct{ Ticket Ticket }

// Reconnected is for the host's statistics.
type Reconnected struct{}

// Log is a line for the operator.
type Log struct {
	Level   slog.Level
	Message string
	Attrs   []slog.Attr
}

func (Close) effect()       {}
func (Verify) effect()      {}
func (Ask) effect()         {}
func (Did) effect()         {}
func (Rehost) effect()      {}
func (Log) effect()         {}
func (Grant) effect()       {}
func (Reconnected) effect() {}

// Send is bytes for one connection.
type Send struct {
	Conn  ConnID
	Bytes []byte
}

// Never is the WakeAt of a game that waits only for events.
const Never = time.Duration(math.MaxInt64)

// Output is what the game wants done, in the order of the fields.
type Output struct {
	Journal journal.Batch
	Sends   []Send
	Effects []Effect
	// Changed says that Status is new.
	Changed bool
	// WakeAt is when Advance must be called again, at the latest.
	WakeAt time.Duration
	// Eager asks to be woken by each packet. A game that ticks reads them when it wakes anyway.
	Eager bool

	frames []byte // what Sends point into
}

// Reset empties the output once it is carried out, keeping its memory.
func (o *Output) Reset() {
	o.Journal.Reset()
	clear(o.Sends)
	clear(o.Effects)
	o.Sends, o.Effects, o.frames, o.Changed = o.Sends[:0], o.Effects[:0], o.frames[:0], false
}
