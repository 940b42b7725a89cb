package proxy

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

var (
	overflow = w3gs.TickOverflow{Blocks: w3gs.Blocks{}.Add(bob, []byte{1})}
	bobSays  = w3gs.Chat{To: []w3gs.PlayerID{ann}, From: bob, Kind: w3gs.GameChat, Text: "gg"}
	bobLags  = w3gs.Lagger{Player: bob}
	// round has several packets in one write, a split tick and a lag screen with its refresh.
	round = []w3gs.Packet{
		bobSays, bobSays, w3gs.Ping{Token: 5}, tick, overflow, overflow, tick,
		w3gs.StartLag{Laggers: []w3gs.Lagger{bobLags}}, w3gs.StopLag(bobLags), w3gs.Tick{},
		w3gs.StartLag{Laggers: []w3gs.Lagger{bobLags}}, w3gs.StopLag(bobLags), tick,
	}
)

// plainPlayer has had the same game with no proxy, and so the host's empty ticks.
func plainPlayer(t *testing.T, game ...w3gs.Packet) *client.Player {
	p := client.New(client.Options{Name: "ann", HasMap: true, HostCounter: hostCounter})
	split := false
	for _, packet := range slices.Concat(toLobby, toLoading, toPlaying, game) {
		if id := packet.ID(); id == w3gs.IDTick || id == w3gs.IDTickOverflow {
			for i := uint8(0); i < ticket.EmptyTicks && !split; i++ {
				require.NoError(t, p.Receive(w3gs.Append(nil, w3gs.Tick{})))
			}
			split = id == w3gs.IDTickOverflow
		}
		require.NoError(t, p.Receive(w3gs.Append(nil, packet)))
		if packet.ID() == w3gs.IDCountdownEnd {
			p.FinishLoading()
		}
	}
	return p
}

func packetsIn(t *testing.T, b []byte) (packets []w3gs.Packet) {
	for len(b) > 0 {
		frame, err := wire.NextFrame(b, maxFrame)
		require.NoError(t, err)
		packet, err := w3gs.Parse(frame)
		require.NoError(t, err)
		packets, b = append(packets, packet), b[len(frame):]
	}
	return packets
}

func TestCutAtAnyByteResumesWithNoGapAndNoRepeat(t *testing.T) {
	plain := plainPlayer(t, append(round, tick)...)
	sent := packetsIn(t, plain.TakeOutput())
	var down []byte
	for _, packet := range round {
		down = w3gs.Append(down, packet)
	}
	up := plainPlayer(t).TakeOutput()
	upSize := len(plainPlayer(t, round...).TakeOutput()) - len(up)
	for at := range len(down) + upSize {
		for _, silent := range []bool{false, true} {
			simulate(t, Options{}, func(w *world) {
				s := w.play()
				w.host.with(func() {
					w.host.down = true
					if w.host.link.silent.Store(silent); at < len(down) {
						w.host.link.toProxy.Store(int64(at))
					} else {
						w.host.link.toHost.Store(int64(at - len(down)))
					}
				})
				w.host.send(round...)
				pass(150 * time.Second) // only the empty ticks carry a client that far
				w.host.with(func() { w.host.down = false })
				pass(7 * time.Second)
				w.host.send(tick)
				require.Contains(w.t, chatOf(s), label+"Reconnected.", "cut at %d, silent %t", at, silent)
				require.Equal(w.t, plain.Stream(), read(s, (*client.Player).Stream), "cut at %d, silent %t", at, silent)
				require.Equal(w.t, sent, w.host.packets(), "cut at %d, silent %t", at, silent)
			})
		}
	}
}

func TestCutDuringTheReconnectItselfIsMended(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		s := w.play()
		w.host.outage()
		s.Do(func(p *client.Player) { p.Act([]byte("while cut")) })
		w.host.send(tick, tick)
		// Each connection gets one byte further, through the handshake and both resends.
		budget := int64(0)
		w.host.with(func() {
			w.host.down = false
			w.host.spoil = func(l *flakyLink) {
				if budget++; budget < 40 {
					l.toProxy.Store(budget)
					l.toHost.Store(budget)
				}
			}
		})
		for range 22 {
			pass(10 * time.Second)
			w.host.send(tick)
		}
		plain := plainPlayer(w.t, slices.Repeat([]w3gs.Packet{tick}, 24)...)
		assert.EqualValues(w.t, 40, budget)
		assert.Equal(w.t, plain.Stream(), read(s, (*client.Player).Stream))
		got := w.host.packets()
		rest := slices.DeleteFunc(slices.Clone(got), func(p w3gs.Packet) bool { return p.ID() == w3gs.IDAction })
		assert.Len(w.t, got, len(rest)+1, "the action arrives once")
		assert.Equal(w.t, packetsIn(w.t, plain.TakeOutput()), rest)
	})
}

func TestProxyBacksOffKeepsThePlayerToldAndGivesUpInTime(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		s := w.play()
		w.host.outage()
		pass(182 * time.Second)
		assert.True(w.t, connected(s))
		pass(1500 * time.Millisecond)
		assert.False(w.t, connected(s))
		lines := chatOf(s)
		assert.Equal(w.t, []string{
			label + "Protected: once the game has loaded, you have 3 min to reconnect.",
			label + "Connection lost. Reconnecting for up to 3m3s; do not leave.",
			label + "Still reconnecting; 2m33s left.",
		}, lines[:3])
		assert.Equal(w.t, label+"Could not reconnect in time.", lines[len(lines)-1])
		dials := w.host.dials
		assert.Less(w.t, dials[2].Sub(dials[0]), time.Second)
		assert.InDelta(w.t, 40, len(dials), 10)
	})
}

func TestRejectedReconnectEndsTheGameWithAWord(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		s := w.play()
		w.host.with(func() { w.host.forgot = true; w.host.link.Close() })
		assert.False(w.t, connected(s))
		assert.Contains(w.t, chatOf(s)[2], "will not take you back")
	})
}

func TestCutBeforeTheFirstTickIsFinal(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.list("bot", advert("dota", "bot", gproxy.MapSide))
		s := w.join()
		w.host.outage()
		assert.False(w.t, connected(s))
		assert.Len(w.t, w.host.dials, 1)
	})
}

func TestHostHearsOneGoodbyeHoweverThePlayerGoes(t *testing.T) {
	vanish := func(w *world, s *client.Session) { require.NoError(w.t, s.Close()) }
	quit := func(_ *world, s *client.Session) { s.Do(func(p *client.Player) { p.Leave(w3gs.LeftWon) }) }
	unnoticed := func(h *fakeHost) { h.with(func() { h.link.silent.Store(true); h.link.broken.Store(true) }) }
	for name, c := range map[string]struct {
		cut   func(*fakeHost)
		leave func(*world, *client.Session)
		want  w3gs.LeaveReason
	}{
		"the game crashes":            {nil, vanish, gproxy.LeftForGood},
		"it crashes while cut off":    {(*fakeHost).outage, vanish, gproxy.LeftForGood},
		"the proxy is stopped":        {nil, func(w *world, _ *client.Session) { w.stop() }, gproxy.LeftForGood},
		"the player quits":            {nil, quit, w3gs.LeftWon},
		"quitting while cut off":      {(*fakeHost).outage, quit, w3gs.LeftWon},
		"quitting into a silent link": {unnoticed, quit, w3gs.LeftWon},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				s := w.play()
				before := len(w.host.packets())
				if c.cut != nil {
					c.cut(w.host)
				}
				c.leave(w, s)
				pass(time.Second)
				assert.False(w.t, connected(s))
				pass(time.Minute)
				w.host.with(func() { w.host.down = false })
				pass(time.Minute)
				assert.Equal(w.t, []w3gs.Packet{w3gs.Leave{Reason: c.want}}, w.host.packets()[before:])
			})
		})
	}
}

func TestProxyReportsTheVersionThatTheGameLoggedOnWith(t *testing.T) {
	logon := gproxy.GameVersion{Major: 1, Minor: 26, Build: 1} // 6401 ends in the byte 1
	for required, want := range map[gproxy.GameVersion]gproxy.GameVersion{
		{Major: 1, Minor: 26, Build: 6401}: {Major: 1, Minor: 26, Build: 6401},
		{Major: 1, Minor: 26, Build: 6402}: logon,
		{Major: 1, Minor: 27, Build: 6401}: logon,
	} {
		simulate(t, Options{}, func(w *world) {
			w.host.required = &required
			w.list("bot", advert("dota", "bot", gproxy.MapSide))
			s := w.join()
			pass(11 * time.Second)
			assert.Equal(w.t, []gproxy.Packet{gproxy.ClientInit{Version: 1}, want}, w.host.gotGPS)
			assert.Equal(w.t, []string{label + "Not protected: the host has not granted reconnects."}, chatOf(s))
		})
	}
}

func TestHostThatNeverAcknowledgesCannotGrowTheProxy(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		s := w.play()
		for range maxUnsent>>15 + 1 {
			s.Do(func(p *client.Player) { p.Act(make([]byte, 1<<15)) })
			pass(time.Millisecond)
		}
		got := w.host.packets()
		assert.Equal(w.t, w3gs.Leave{Reason: gproxy.LeftForGood}, got[len(got)-1])
		assert.False(w.t, connected(s))
	})
}

func TestJoinThatLeadsNowhereIsRefused(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		assert.Equal(w.t, client.Refused, read(w.attach(hostCounter), (*client.Player).Phase), "a game that was never listed")
		assert.Empty(w.t, w.host.dials)
		w.list("bot", advert("dota", "bot", gproxy.MapSide))
		w.host.down = true
		assert.Equal(w.t, client.Refused, read(w.join(), (*client.Player).Phase), "a host that is down")
	})
}
