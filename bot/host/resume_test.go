package host

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

// stopWithAGame leaves a journal that two players could return to.
func stopWithAGame(t *testing.T, b *bench) (ann, bob *player, journal string) {
	ann, bob = b.duel("duel", true)
	b.stop()
	require.Empty(t, b.results)
	left := b.files("journals")
	require.Len(t, left, 1)
	return ann, bob, filepath.Join(b.dir, "journals", left[0].Name())
}

func TestStoppedGameResumesBehindATornTail(t *testing.T) {
	onEachTransport(t, func(t *testing.T, b *bench) {
		ann, bob, path := stopWithAGame(t, b)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, append(data, 40, 0, 0, 0, 1, 2, 3), privateFile))

		b.start(nil)
		ann.reconnect()
		bob.reconnect()
		ann.playsOn()
		ann.quit()
		bob.quit()
		game := b.result()
		assert.Equal(t, []stats.LeaveReason{stats.LeftQuit, stats.LeftQuit}, []stats.LeaveReason{game.Players[0].Left, game.Players[1].Left})
	})
}

func TestJournalThatCannotResumeStillGivesItsResult(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"too old":        func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)) },
		"killed the bot": func(path string) error { return os.WriteFile(path+triesSuffix, []byte("..."), privateFile) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.start(nil)
			_, _, path := stopWithAGame(t, b)
			require.NoError(t, spoil(path))
			b.start(nil)
			game := b.result()
			assert.Positive(t, game.Duration)
			assert.Equal(t, stats.LeftWithHost, game.Players[0].Left)
			assert.Empty(t, b.files("journals"))
		})
	}
}

func TestDamagedJournalIsSetAsideAndKept(t *testing.T) {
	b := newBench(t)
	require.NoError(t, os.Mkdir(filepath.Join(b.dir, "journals"), privateDir))
	require.NoError(t, os.WriteFile(filepath.Join(b.dir, "journals", "x"+journalSuffix), []byte("not a journal of any kind"), privateFile))
	b.start(nil)
	b.stop()
	assert.Empty(t, b.files("journals"))
	assert.FileExists(t, filepath.Join(b.dir, "outbox", "x"+journalSuffix+damagedSuffix))
}

func TestHandoverKeepsPlainPlayersAndHalfAFrame(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot hand over sockets")
	}
	onEachTransport(t, func(t *testing.T, b *bench) {
		ann, bob := b.duel("duel", false)
		require.NoError(t, b.host.Resume(b.host.HandOver()), "as after an upgrade that failed")
		ann.playsOn()

		action := w3gs.Append(nil, w3gs.Action{Payload: []byte("split")})
		bob.Do((*client.Player).Stall)
		bob.playsOn() // by now it has nothing of its own left to send
		_, err := bob.conn.Write(action[:6])
		require.NoError(t, err)
		ann.playsOn()
		games := b.host.HandOver()
		b.stop()
		b.start(games)
		_, err = bob.conn.Write(action[6:])
		require.NoError(t, err)
		ann.until(func(p *client.Player) bool {
			for _, step := range p.Stream() {
				for _, payload := range step.Blocks.All() {
					return string(payload) == "split"
				}
			}
			return false
		})
		assert.Empty(t, b.results)
	})
}

func TestDrainClosesLobbiesAndLetsGamesFinish(t *testing.T) {
	b := newBench(t)
	b.start(nil)
	ann, bob := b.duel("duel", false)
	_, info := b.open("lobby", 0)
	waiting := b.join(info, client.Options{Name: "cy", HasMap: true})
	drained := make(chan struct{})
	go func() {
		b.host.Drain(b.ctx)
		close(drained)
	}()
	require.ErrorIs(t, waiting.Wait(b.ctx, func(*client.Player) bool { return false }), client.ErrDisconnected)
	_, err := b.host.Open(b.ctx, link.Request{Name: "late", Version: w3gs.DefaultVersion})
	require.ErrorIs(t, err, link.ErrClosing)
	ann.playsOn()
	select {
	case <-drained:
		require.Fail(t, "the drain ended while a game ran")
	default:
	}
	ann.quit()
	bob.quit()
	<-drained
	require.NoError(t, b.ctx.Err())
}

func TestGamesPlayOnWhileAHandoverWaitsForALobbyToOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot hand over sockets")
	}
	b := newBench(t)
	opening, listed := make(chan struct{}, 1), make(chan struct{})
	finishListing := sync.OnceFunc(func() { close(listed) })
	defer finishListing()
	b.onChange = func(s link.Status) {
		if s.Name == "slow" {
			signal(opening)
			<-listed
		}
	}
	b.start(nil)
	ann, _ := b.duel("duel", false)
	go func() { _, _ = b.host.Open(b.ctx, link.Request{Name: "slow", Version: w3gs.DefaultVersion}) }()
	<-opening
	handed := make(chan Handover, 1)
	go func() { handed <- b.host.HandOver() }()
	for !b.host.Load().Closing {
		ann.playsOn()
	}
	ann.playsOn()
	finishListing()
	require.NoError(t, b.host.Resume(<-handed))
	ann.playsOn()
}
