// Package realm keeps the bot's accounts on one realm logged on, and through
// them chats, lists lobbies and checks who players are.
package realm

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"

	"wisp/bnet"
	"wisp/bnet/bncs"
)

const (
	maxUnread  = 1024 // messages that nobody has taken yet
	lowestPort = 1024 // PvPGN advertises 6112 in place of a lower one
)

// Message is a whisper to any of the accounts, talk in the channel, or news that a user has left it.
type Message struct {
	From, Text string
	Whisper    bool
	Server     bool // the realm itself whispers
	Left       bool
}

// AccountStatus is the state of one account.
type AccountStatus struct {
	Name   string
	Online bool
	Lobby  string         // the name of the lobby that it holds, if any
	Listed bool           // whether the game index showed that lobby when last asked
	Addr   netip.AddrPort // where the realm sends that lobby's players
	Joins  int            // players who have reached it; none for long suggests that Addr is unreachable
	Err    error          // why it is offline or its lobby is not listed, with the cure
}

// Realm is the bot's presence on one realm. Its methods may be called concurrently.
type Realm struct {
	opts     Options
	gamePort uint16
	log      *slog.Logger
	replies  *bnet.Replies
	accounts []*account // the chat account first
	messages chan Message
	work     signal // wakes the dispatcher
	advised  sync.Once

	// mu guards what follows, and the marked fields of accounts, links, listings and checks.
	mu               sync.Mutex
	outbox           outbox
	channel          string
	present, friends map[string]bool     // by lower-cased name
	checks           map[string][]*check // by lower-cased name
	evidence         map[string]evidence // likewise
	verdicts         []delivery
}

// signal wakes one goroutine, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New prepares a realm whose lobbies are hosted on gamePort. Nothing connects before Run.
func New(opts Options, gamePort uint16, log *slog.Logger) (*Realm, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if gamePort != 0 && gamePort < lowestPort {
		return nil, fmt.Errorf("realm %q cannot advertise port %d; host on port %d or above", opts.Name, gamePort, lowestPort)
	}
	replies, err := opts.Patterns.Compile()
	if err != nil {
		return nil, err
	}
	r := &Realm{
		opts: opts.withDefaults(), gamePort: gamePort, log: log.With("realm", opts.Name), replies: replies,
		messages: make(chan Message, maxUnread), work: newSignal(),
		checks: map[string][]*check{}, evidence: map[string]evidence{},
	}
	r.channel, r.present, r.friends = r.opts.Channel, map[string]bool{}, map[string]bool{}
	for _, credentials := range opts.accounts() {
		cfg, err := opts.Session(credentials)
		if err != nil {
			return nil, fmt.Errorf("realm %q: %w", opts.Name, err)
		}
		r.accounts = append(r.accounts, newAccount(r, cfg))
	}
	return r, nil
}

// Run keeps every account logged on until ctx ends, then delists the lobbies,
// logs off and returns nil. Failures are logged and retried. Call it once.
func (r *Realm) Run(ctx context.Context) error {
	var running sync.WaitGroup
	for _, a := range r.accounts {
		running.Go(func() { a.run(ctx) })
	}
	r.dispatch(ctx)
	running.Wait()
	return nil
}

// Options gives the realm's settings, with defaults filled in.
func (r *Realm) Options() Options { return r.opts }

// Status describes the chat account and then the pool.
func (r *Realm) Status() []AccountStatus {
	r.mu.Lock()
	defer r.mu.Unlock()
	statuses := make([]AccountStatus, len(r.accounts))
	for i, a := range r.accounts {
		status := AccountStatus{Name: a.name, Online: a.link != nil, Err: a.err}
		if l := a.listing; l != nil {
			status.Lobby, status.Addr, status.Joins = l.advert.Name, l.addr, l.joins
			status.Listed = l.opened && status.Online && a.err == nil
		}
		statuses[i] = status
	}
	return statuses
}

// Pool counts the hosting accounts that are logged on, and those of them without a lobby.
func (r *Realm) Pool() (online, free int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.hostAccounts() {
		if a.link != nil {
			if online++; a.listing == nil {
				free++
			}
		}
	}
	return online, free
}

// Messages delivers what users say to the bot, without spoof-check traffic.
// It is never closed. A reader that falls far behind loses the newest.
func (r *Realm) Messages() <-chan Message { return r.messages }

func (r *Realm) chatAccount() *account { return r.accounts[0] }

// hostAccounts are the pool, or the chat account if there is none.
func (r *Realm) hostAccounts() []*account {
	return r.accounts[len(r.accounts)-max(1, len(r.opts.HostAccounts)):]
}

func (r *Realm) isOwn(name string) bool {
	return slices.ContainsFunc(r.accounts, func(a *account) bool { return bnet.SameName(a.name, name) })
}

// hear takes a chat event that reached a.
func (r *Realm) hear(a *account, event bncs.ChatEvent) {
	switch event.Kind {
	case bncs.EventWhisper:
		if r.takeEvidence(event.User, event.Text) {
			return
		}
	case bncs.EventTalk:
		if a != r.chatAccount() { // idle pool accounts hear it too
			return
		}
	case bncs.EventChannel, bncs.EventUserPresent, bncs.EventUserJoined, bncs.EventUserLeft:
		if a != r.chatAccount() {
			return
		}
		if r.notePresence(event); event.Kind != bncs.EventUserLeft {
			return
		}
		event.Text = ""
	case bncs.EventChannelFull, bncs.EventChannelRestricted:
		a.log.Warn("the channel is full or restricted, so only whispers work; set another channel")
		return
	case bncs.EventInfo, bncs.EventError:
		a.log.Debug("the realm says", "text", event.Text)
		return
	default:
		return
	}
	msg := Message{From: event.User, Text: event.Text, Whisper: event.Kind == bncs.EventWhisper, Left: event.Kind == bncs.EventUserLeft}
	msg.Server = msg.Whisper && bnet.IsRealm(msg.From, r.opts.ServerName)
	if !msg.Server && (r.isOwn(msg.From) || !bnet.IsAccountName(msg.From)) {
		return
	}
	select {
	case r.messages <- msg:
	default:
		a.log.Debug("dropped a message, since too many are unread", "from", event.User)
	}
}
