package manager

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
)

const (
	usersKept    = 10_000 // past it, whoever has been quiet longest loses their map choice
	commandBurst = 10
	commandEvery = 2 * time.Second
)

// users remembers who has typed commands of late.
type users struct {
	mu sync.Mutex
	// A name in a game may be unproved, so it must not touch the account of that name.
	onRealm, inGames *simplelru.LRU[stats.Identity, *user]

	terminal     user
	terminalTurn turn
}

// user has two lanes, so that hosting neither waits for questions nor pays for them.
type user struct {
	hosting, asking lane
	// These belong to the hosting lane.
	chosenMap string
	save      link.SavedGame
}

func newUsers() *users {
	return &users{onRealm: newLRU[stats.Identity, *user](usersKept), inGames: newLRU[stats.Identity, *user](usersKept), terminalTurn: newTurn()}
}

func (u *users) account(who stats.Identity) *user { return u.get(u.onRealm, who) }

func (u *users) player(who stats.Identity) *user { return u.get(u.inGames, who) }

func (u *users) get(from *simplelru.LRU[stats.Identity, *user], who stats.Identity) *user {
	u.mu.Lock()
	defer u.mu.Unlock()
	found, ok := from.Get(who.Folded())
	if !ok {
		found = &user{}
		found.hosting.limit = rate.NewLimiter(rate.Every(commandEvery), commandBurst)
		found.asking.limit = rate.NewLimiter(rate.Every(commandEvery), commandBurst)
		from.Add(who.Folded(), found)
	}
	return found
}

// lane limits the rate of one user's commands of one kind, and keeps their order.
type lane struct {
	limit *rate.Limiter
	last  chan struct{} // closed when the latest command is done; belongs to the realm's reader

	mu       sync.Mutex
	warnedAt time.Time
}

// admit takes one command from the allowance. Refusals are rationed too, or a
// flood would use up the bot's own chat quota.
func (l *lane) admit(complain func(error)) bool {
	if l.limit.Allow() {
		return true
	}
	l.refuse(command.Refuse("Too many commands. Wait a few seconds."), complain)
	return false
}

func (l *lane) refuse(why error, complain func(error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.warnedAt) >= commandBurst*commandEvery {
		l.warnedAt = time.Now()
		complain(why)
	}
}

// inTurn gives a function that runs job after all that the lane was given before.
func (l *lane) inTurn(job func()) func() {
	before, done := l.last, make(chan struct{})
	l.last = done
	return func() {
		defer close(done)
		if before != nil {
			<-before
		}
		job()
	}
}
