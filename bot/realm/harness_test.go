package realm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs"
)

const (
	testPort     = 6113
	testChannel  = "League"
	testPassword = "Secret1"
)

// record is a list that several goroutines use.
type record[T any] struct {
	mu    sync.Mutex
	items []T
}

func (r *record[T]) add(item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, item)
}

func (r *record[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.items)
}

// network lies between the bot and the realm, and can fail.
type network struct {
	dial  bnet.DialFunc
	dials record[time.Time]
	sent  record[[]byte]

	mu    sync.Mutex
	down  bool
	conns []*cable
}

// cable loses what is written to it once it is deaf.
type cable struct {
	net.Conn
	network *network
	deaf    bool
}

func (c *cable) Write(b []byte) (int, error) {
	c.network.sent.add(b)
	c.network.mu.Lock()
	deaf := c.deaf
	c.network.mu.Unlock()
	if deaf {
		return len(b), nil
	}
	return c.Conn.Write(b)
}

func (n *network) Dial(ctx context.Context, kind, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dials.add(time.Now())
	down := n.down
	n.mu.Unlock()
	if down {
		return nil, errors.New("connection refused")
	}
	conn, err := n.dial(ctx, kind, address)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	c := &cable{Conn: conn, network: n}
	n.conns = append(n.conns, c)
	return c, nil
}

func (n *network) setDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.down = down; down {
		for _, c := range n.conns {
			_ = c.Close()
		}
	}
}

func (n *network) deafen() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.conns {
		c.deaf = true
	}
}

func (n *network) timesSent(text string) int {
	return bytes.Count(bytes.Join(n.sent.all(), nil), []byte(text))
}

type logbook struct{ record[string] }

func (l *logbook) Write(line []byte) (int, error) {
	l.add(string(line))
	return len(line), nil
}

func (l *logbook) String() string { return strings.Join(l.all(), "") }

// world is a realm with a bot on it.
type world struct {
	*Realm
	tb      testing.TB
	address string
	network *network
	log     *logbook
	stop    func()
}

func withPool(size int) func(*Options) {
	return func(o *Options) {
		for i := range size {
			o.HostAccounts = append(o.HostAccounts, Account{fmt.Sprint(o.Account.Name, i+1), testPassword})
		}
	}
}

func withoutWatch(o *Options) { o.NoWatch = true }

func newWorld(tb testing.TB, address string, dial bnet.DialFunc, changes ...func(*Options)) *world {
	w := &world{tb: tb, address: address, network: &network{dial: dial}, log: &logbook{}}
	opts := Options{
		Name: "test", Address: address, Channel: testChannel, CreateAccounts: true,
		Account: Account{"bot", testPassword}, Dial: w.network.Dial,
	}
	for _, change := range changes {
		change(&opts)
	}
	var err error
	w.Realm, err = New(opts, testPort, slog.New(slog.NewTextHandler(w.log, nil)))
	require.NoError(tb, err)
	ctx, cancel := context.WithCancel(tb.Context())
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx) }()
	w.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(tb, <-ended)
	})
	tb.Cleanup(func() {
		if w.stop(); tb.Failed() {
			tb.Log(w.log)
		}
	})
	return w
}

// simulate runs a story in simulated time, once the bot has logged on and its quota is fresh.
func simulate(t *testing.T, realm practice.Options, story func(*testing.T, *world), changes ...func(*Options)) {
	synctest.Test(t, func(t *testing.T) {
		server := practice.New(realm)
		t.Cleanup(server.Close)
		w := newWorld(t, "realm.test", server.Dial, changes...)
		pass(6 * time.Second)
		story(t, w)
	})
}

// pass lets simulated time go by, and all that is due happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func advert(name string) Advert {
	return Advert{Name: name, HostCounter: 7, Stat: w3gs.StatString{MapPath: `Maps\Download\a.w3x`, HostName: "ann", MapSHA1: make([]byte, 20)}}
}

func (w *world) advertise(name string) *Listing {
	l, err := w.Advertise(w.tb.Context(), advert(name))
	require.NoError(w.tb, err)
	return l
}

func claim(l *Listing, player string) (*record[Verdict], func()) {
	verdicts := &record[Verdict]{}
	return verdicts, l.Check(player, verdicts.add)
}

// user is a person on the realm, who starts in the bot's channel.
type user struct {
	*bnet.Session
	tb    testing.TB
	name  string
	heard record[bncs.ChatEvent]
}

func (w *world) user(name string) *user {
	u := &user{tb: w.tb, name: name}
	var err error
	u.Session, err = bnet.Connect(w.tb.Context(), bnet.Config{
		Address: w.address, Account: name, Password: testPassword, Create: true, Dial: w.network.dial, OnEvent: u.heard.add,
	})
	require.NoError(w.tb, err)
	w.tb.Cleanup(u.Close)
	require.NoError(w.tb, u.JoinChannel(w.tb.Context(), testChannel))
	return u
}

func (w *world) users(count int) []*user {
	users := make([]*user, count)
	for i := range users {
		users[i] = w.user(fmt.Sprint("player", i))
	}
	return users
}

func (u *user) say(line string) []bncs.ChatEvent {
	answer, err := u.Chat(u.tb.Context(), line)
	require.NoError(u.tb, err)
	return answer
}

func (u *user) join(game string) { require.NoError(u.tb, u.NotifyJoin(u.tb.Context(), game)) }

func (u *user) host(game string) {
	_, err := u.Host(u.tb.Context(), bnet.Advert{Name: game, Info: "b90000000"})
	require.NoError(u.tb, err)
}

func (u *user) find(game string) error {
	_, err := u.FindGame(u.tb.Context(), game)
	return err
}

// texts are the events of one kind that the bot's accounts sent.
func (u *user) texts(kind bncs.EventKind) (texts []string) {
	for _, event := range u.heard.all() {
		if event.Kind == kind && strings.HasPrefix(event.User, "bot") {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

// unread leaves out who has left the channel.
func (w *world) unread() []Message {
	return slices.DeleteFunc(w.allUnread(), func(m Message) bool { return m.Left })
}

func (w *world) allUnread() (messages []Message) {
	synctest.Wait()
	for len(w.Messages()) > 0 {
		messages = append(messages, <-w.Messages())
	}
	return messages
}
