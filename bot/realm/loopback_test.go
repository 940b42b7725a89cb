package realm

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
)

// onLoopback starts a bot over TCP, on the realm at WISP_TEST_REALM or else on a practice realm.
func onLoopback(tb testing.TB, changes ...func(*Options)) *world {
	address := os.Getenv("WISP_TEST_REALM")
	if address == "" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(tb, err)
		address = listener.Addr().String()
		served := make(chan error, 1)
		go func() { served <- practice.New(practice.Options{}).Serve(tb.Context(), listener) }()
		tb.Cleanup(func() { require.NoError(tb, <-served) })
	}
	w := newWorld(tb, address, new(net.Dialer).DialContext, changes...)
	w.await("every account is online and set up", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return !slices.ContainsFunc(w.accounts, func(a *account) bool { return a.link == nil || len(a.link.commands) > 0 })
	})
	return w
}

func (w *world) await(what string, done func() bool) {
	require.Eventually(w.tb, done, 30*time.Second, 2*time.Millisecond, what)
}

func TestLobbyLifeOverTCP(t *testing.T) {
	w := onLoopback(t, withPool(2))
	ann, bob := w.user("ann"), w.user("bob")
	ann.say("/w bot !pub Life")
	assert.Equal(t, Message{From: "ann", Text: "!pub Life", Whisper: true}, <-w.Messages())
	w.Whisper("ann", strings.Repeat("x", 153))
	w.await("the longest whisper arrives", func() bool { return len(ann.texts(bncs.EventWhisper)) == 1 })

	l := w.advertise("Life")
	_, err := w.Advertise(t.Context(), advert("LIFE"))
	require.ErrorIs(t, err, ErrNameTaken)
	ann.join("Life")
	first, cancel := claim(l, "ann")
	w.await("a notice verifies", func() bool { return slices.Equal(verified, first.all()) })
	assert.Zero(t, w.network.timesSent("/where"))
	cancel()
	second, _ := claim(l, "ann")
	w.await("/where verifies", func() bool { return slices.Equal(verified, second.all()) })

	l.SetFull(true)
	w.await("a full lobby is hidden", func() bool { return bob.find("Life") != nil })
	_, err = w.Advertise(t.Context(), advert("Life"))
	require.ErrorIs(t, err, ErrNameTaken)
	w.network.setDown(true)
	l.SetFull(false)
	w.network.setDown(false)
	w.await("the lobby is taken back", func() bool {
		game, _ := bob.FindGame(t.Context(), "Life")
		return game.Addr.Port() == testPort && w.Status()[1].Listed && w.Status()[2].Online
	})

	_, err = w.Advertise(t.Context(), advert("Life"))
	require.ErrorIs(t, err, ErrNameTaken, "though a started game has the name too")
	require.NoError(t, l.Rename(t.Context(), "Life 2", true))
	require.NoError(t, bob.find("Life 2"))
	require.ErrorIs(t, bob.find("Life"), bnet.ErrGameStarted)
	l.Close()
	w.advertise("Life")
	w.await("a closed lobby is delisted", func() bool { return bob.find("Life 2") != nil })
	require.NoError(t, bob.find("Life"))
}

func BenchmarkListingBehindTenAnswers(b *testing.B) {
	w := onLoopback(b)
	users := w.users(10)
	for _, u := range users {
		w.Whisper(u.name, strings.Repeat("stats ", 20))
	}
	for b.Loop() {
		w.advertise("Bench").Close()
	}
}

func BenchmarkTenSilentJoiners(b *testing.B) {
	for _, watch := range []bool{true, false} {
		b.Run(fmt.Sprint("watch=", watch), func(b *testing.B) {
			w := onLoopback(b, func(o *Options) { o.NoWatch = !watch })
			users, l := w.users(10), w.advertise("Bench")
			for b.Loop() {
				verdicts := make(chan Verdict, len(users))
				var cancels []func()
				for _, u := range users {
					cancels = append(cancels, l.Check(u.name, func(v Verdict) { verdicts <- v }))
					u.join("Bench")
				}
				for range users {
					require.Equal(b, Verified, (<-verdicts).Kind)
				}
				b.StopTimer()
				for i, u := range users {
					cancels[i]()
					require.NoError(b, u.JoinChannel(b.Context(), testChannel))
				}
				b.StartTimer()
			}
		})
	}
}

// BenchmarkRelisting times the worst case: the realm returns just after an
// attempt, once the pauses have reached their longest.
func BenchmarkRelisting(b *testing.B) {
	w := onLoopback(b)
	ann := w.user("ann")
	w.advertise("Bench")
	for b.Loop() {
		b.StopTimer()
		attempts := len(w.network.dials.all())
		w.network.setDown(true)
		w.await("the bot backs off", func() bool { return len(w.network.dials.all()) == attempts+5 })
		require.Error(b, ann.find("Bench"))
		w.network.setDown(false)
		b.StartTimer()
		w.await("the lobby is listed", func() bool { return ann.find("Bench") == nil })
	}
}
