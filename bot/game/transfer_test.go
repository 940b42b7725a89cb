package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/w3gs"
)

var largeMap = onMap(mapgen.Spec{DotA: true, Padding: 3 << 20}, catalog.Config{})

// joinSlowly seats a player who lacks the map, on a line with a round trip.
func (s *sim) joinSlowly(name string, trip time.Duration) *seat {
	return s.join(name, lacksMap, func(v *visitor) { v.trip = trip })
}

func TestDownloadWindowStartsAt100PartsAndGrows(t *testing.T) {
	s := newSim(t, largeMap)
	bob := s.joinSlowly("bob", 100*time.Millisecond)
	s.run(150 * time.Millisecond)
	require.Len(t, got[w3gs.MapPart](bob), 100)
	s.run(time.Second) // a fixed window would need 22 round trips
	assert.Equal(t, s.setup.Map.Data, bob.Downloaded())
	assert.EqualValues(t, 100, bob.slot().Download)
}

func TestStartIsHeldForADownloadWhichIsNotCountedAsPing(t *testing.T) {
	s := newSim(t, largeMap)
	ann, bob := s.join("ann"), s.joinSlowly("bob", 20*time.Second)
	assert.Contains(t, ann.say("!start"), "Waiting for the map: bob")
	s.run(100 * time.Second)
	require.Equal(t, link.Lobby, s.game.Phase())
	assert.Contains(t, ann.say("!ping 400"), "Nobody is above")
	assert.Greater(t, len(got[w3gs.Ping](bob)), 18, "a client leaves if it is not pinged")
	assert.Less(t, len(got[w3gs.SlotInfo](ann)), 20)
	s.run(2 * time.Minute)
	assert.NotEqual(t, link.Lobby, s.game.Phase())
}

func TestStalledDownloadFreesItsSlot(t *testing.T) {
	s := newSim(t, largeMap)
	bob := s.joinSlowly("bob", time.Hour)
	for range 7 {
		bob.sending = nil
		bob.sendRaw(w3gs.Append(nil, w3gs.Pong{}))
		s.run(10 * time.Second)
	}
	assert.True(t, bob.closed)
	assert.Contains(t, bob.heard(), "stands still")
}

func TestRepeatedMapReportsChangeNothing(t *testing.T) {
	s := newSim(t)
	ann, bob := s.join("ann"), s.join("bob", lacksMap)
	before := len(ann.received) + len(bob.received)
	bob.Send(w3gs.MapSize{State: w3gs.MapSettled, Size: s.setup.Map.Check.Size})
	bob.Send(w3gs.MapSize{State: w3gs.MapSettled})
	s.run(0)
	assert.Equal(t, before, len(ann.received)+len(bob.received))
}

func TestLeavingRightAfterADownloadHintsAtChecksums(t *testing.T) {
	s := newSim(t)
	s.join("ann").quit()
	require.Zero(t, s.logged("checksums"))
	s.join("bob", lacksMap).quit()
	assert.Equal(t, 1, s.logged("checksums"))
}

func TestDownloadBacksOffWhenAQueueBuildsUp(t *testing.T) {
	s := newSim(t, onMap(mapgen.Spec{DotA: true, Padding: 16 << 20}, catalog.Config{}))
	bob := s.joinSlowly("bob", 50*time.Millisecond)
	s.run(200 * time.Millisecond)
	bob.trip = 300 * time.Millisecond
	s.run(3 * time.Second)
	before := len(bob.Downloaded())
	s.run(300 * time.Millisecond)
	assert.Less(t, len(bob.Downloaded())-before, 10*w3gs.MaxMapPart)

	bob.trip = 50 * time.Millisecond
	s.run(8 * time.Second)
	assert.True(t, bob.HasMap(), "it speeds up again")
}

func TestTricklingDownloadCannotHoldTheLobby(t *testing.T) {
	s := newSim(t, largeMap)
	bob := s.joinSlowly("bob", time.Hour)
	bob.sending = nil
	bob.sendRaw(w3gs.Append(nil, w3gs.MapSize{State: w3gs.MapSettled}))
	for held := range uint32(7) {
		bob.sending = nil
		bob.sendRaw(w3gs.Append(nil, w3gs.MapSize{State: w3gs.MapReceiving, Size: held + 1}))
		s.run(10 * time.Second)
	}
	assert.Contains(t, bob.heard(), "stands still")
}

func TestMapWithoutAFileIsNotOffered(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{}), func(s *game.Setup) { s.Map.Data = []byte{} })
	ann, bob := s.join("ann"), s.join("bob", lacksMap)
	s.run(time.Minute)
	assert.Contains(t, bob.heard(), "You lack the map")
	assert.Equal(t, []bool{false, true}, []bool{ann.closed, bob.closed})
	ann.quit()
	assert.Zero(t, s.logged("checksums"))
}
