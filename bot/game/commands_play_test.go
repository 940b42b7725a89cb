package game_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/maps/catalog"
	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/replay"
)

func TestMutesAndIgnoresSurviveAnUpgrade(t *testing.T) {
	s, p := playing(t, 4)
	p[0].say("!mute p2")
	p[2].say("!ignore p4")
	s.upgrade()
	assert.Contains(t, p[1].say("one"), "You are muted")
	assert.Contains(t, p[1].say("!roll"), "Not while you are muted")
	p[3].say("two")
	assert.Contains(t, p[3].say("!ignorelist"), "You ignore: -. You are ignored by: p3.")
	p[0].say("!unmute p2")
	p[2].say("!unignore p4")
	p[0].say("!muteall")
	p[1].say("three")
	p[3].SayTo(w3gs.ScopeAllies, "four", p[2].ID())
	p[0].say("!unmuteall")
	p[1].say("five")

	words := func(p *seat) []string {
		return slices.DeleteFunc(strings.Split(p.heard(), "\n"), func(line string) bool { return line[0] == '!' || line[0] == '[' })
	}
	assert.Equal(t, []string{"two", "five"}, words(p[0])[len(words(p[0]))-2:])
	assert.Equal(t, []string{"four", "five"}, words(p[2])[len(words(p[2]))-2:])
	assert.NotContains(t, words(p[2]), "two")
	assert.NotContains(t, words(p[0]), "one")
}

func TestLatencyAndSyncLimitTakeEffectAndSurviveAnUpgrade(t *testing.T) {
	s, p := playing(t, 2)
	p[0].say("!latency 50")
	assert.Contains(t, p[0].say("!sync 40"), "2.0 s")
	s.upgrade()
	p[1].Stall()
	s.run(2200 * time.Millisecond)
	stream := p[0].Stream()
	assert.EqualValues(t, 50, stream[len(stream)-1].Millis)
	assert.NotEmpty(t, p[0].Laggers())
	assert.Contains(t, p[0].say("!sync 100"), "somebody lags")
	p[0].say("!drop")
	assert.True(t, p[1].closed)
}

func TestDropSparesAReconnectingPlayer(t *testing.T) {
	s, ann, bob, _ := mixedGame(t)
	assert.Contains(t, ann.say("!drop"), "Nobody is lagging")
	bob.cutNoticed()
	s.run(time.Minute)
	assert.Contains(t, ann.say("!drop"), "while reconnecting")
	assert.Len(t, s.game.Status().Players, 3)
}

func TestEqualizerDelaysTheQuickAndStillPutsTheirActionsBeforeTheirLeave(t *testing.T) {
	s := newSim(t)
	p := s.fill(3)
	p[2].trip = 200 * time.Millisecond
	s.run(time.Minute)
	s.start()
	p[0].say("!equalizer on")
	s.run(50 * time.Millisecond)
	p[1].Act(escapes(1))
	p[2].Act(escapes(2))
	s.run(time.Second)
	together := w3gs.Blocks{}.Add(p[1].ID(), escapes(1)).Add(p[2].ID(), escapes(2))
	p[1].Act(escapes(3))
	p[1].quit()
	s.run(time.Second)
	var steps []client.Step
	for _, step := range p[0].Stream() {
		if step.Kind == client.LeaveStep || len(step.Blocks) > 0 {
			steps = append(steps, step)
		}
	}
	require.Len(t, steps, 3)
	assert.Equal(t, together, steps[0].Blocks)
	assert.Equal(t, client.LeaveStep, steps[2].Kind)
}

func TestALeaveDoesNotWaitForOtherPlayersDelayedActions(t *testing.T) {
	s := newSim(t)
	p := s.fill(4)
	p[3].trip = s.setup.Options.Latency
	s.run(time.Minute)
	s.start()
	p[0].say("!equalizer on")
	p[1].Leave(w3gs.LeftLost)
	for range 10 {
		p[2].Act(escapes(1))
		s.run(s.setup.Options.Latency)
	}
	assert.Contains(t, got[w3gs.PlayerLeft](p[0]), w3gs.PlayerLeft{Player: p[1].ID(), Reason: w3gs.LeftLost})
}

func TestSavesAreCappedAndTheOtherActionsPass(t *testing.T) {
	s, p := playing(t, 2)
	save := []byte("\x06x.w3z\x00")
	for range 3 {
		p[1].Act(slices.Concat(escapes(1), save, save, escapes(2)))
		s.run(time.Second)
		s.upgrade()
	}
	assert.Equal(t, [][]byte{slices.Concat(escapes(1), save, save, escapes(2)), slices.Concat(escapes(1), save, escapes(2)), escapes(3)}, p[0].payloads())
	assert.Equal(t, 1, strings.Count(p[1].heard(), "no saves left"))
}

func TestAutosaveComesOnceBeforeADropAndNotForAQuit(t *testing.T) {
	s, p := playing(t, 5)
	p[0].say("!autosave on")
	p[4].quit()
	require.Empty(t, p[0].payloads())
	p[2].Stall()
	p[3].Stall()
	s.run(70 * time.Second)
	requireSameGame(t, p[:2]...)
	require.Len(t, p[0].payloads(), 1)
	stream := p[0].Stream()
	leave := slices.IndexFunc(stream, func(step client.Step) bool { return step.Player == p[2].ID() })
	saved := func(step client.Step) bool {
		return bytes.Contains(step.Blocks, []byte("\x06wisp-"))
	}
	assert.True(t, slices.ContainsFunc(stream[:leave], saved))
}

func (s *sim) replayHeader(t *testing.T) replay.Header {
	result := s.result()
	reader, err := journal.Open(bytes.NewReader(s.journal))
	require.NoError(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "game.w3g"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, reader.WriteReplay(file, result))
	data, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	written, err := replay.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	return written.Header
}

func TestFakePlayerTakesTheLastIDPausesAndIsInTheReplayButNotTheResult(t *testing.T) {
	s := newSim(t, onMap(dotaMap, catalog.Config{Observers: "full"}))
	ann := s.fill(11)[0]
	ann.say("!fakeplayer")
	assert.Len(t, ann.Roster(), 12)
	ann.say("!open 12")
	assert.Equal(t, "wisp", ann.Roster()[1])
	ann.say("!fakeplayer")
	s.start()
	ann.say("!fppause")
	ann.say("!fpresume")
	assert.Equal(t, [][]byte{{1}, {2}}, ann.payloads())
	assert.Len(t, s.result().Players, 11)
	assert.Contains(t, s.replayHeader(t).Players, replay.Player{ID: ann.Table().Slots[11].Player, Name: "FakePlayer"})
}

func TestLoadInGameLetsTheQuickChatAndGivesAllOneStream(t *testing.T) {
	s := newSim(t, func(s *game.Setup) { s.Options.LoadInGame = true })
	ann, bob, slow, slower, dead := s.join("ann", proxied), s.join("bob"), s.join("slow"), s.join("slower", proxied), s.join("dead")
	slow.slowLoad, slower.slowLoad, dead.slowLoad = true, true, true
	ann.say("!fakeplayer")
	ann.say("!start")
	s.run(50 * time.Second)
	assert.Equal(t, []w3gs.PlayerID{slow.ID(), slower.ID(), dead.ID()}, ann.Laggers())
	bob.say("zzz")
	assert.Contains(t, ann.heard(), "zzz")
	s.step(game.Disconnected{Conn: dead.conn})
	s.run(time.Minute)
	s.upgrade()
	slow.FinishLoading()
	s.run(2 * time.Minute)
	assert.Equal(t, []w3gs.PlayerID{slower.ID()}, slow.Laggers())
	slower.FinishLoading()
	s.run(10 * time.Second)
	assert.Equal(t, 10100*time.Millisecond, ann.GameTime())
	requireSameGame(t, ann, bob, slow, slower)
	assert.NotContains(t, slow.heard(), "zzz")
}

func TestGreetingLoadedAndGameOverTextsComeOnce(t *testing.T) {
	s, p := playing(t, 2, func(s *game.Setup) {
		s.Options.Greeting, s.Options.LoadedText, s.Options.GameOverText = []string{"hello 100%"}, []string{"have fun"}, []string{"see you"}
	})
	s.upgrade()
	require.NotContains(t, p[1].heard(), "see you")
	p[0].report("Global", "Winner", 1)
	assert.Contains(t, p[1].heard(), "see you")
	s.run(time.Hour)
	assert.Equal(t, link.Playing, s.game.Phase(), "one client's word ends no game")
	p[0].say("!end")
	for _, text := range []string{"hello 100%", "have fun", "see you"} {
		assert.Equal(t, 1, strings.Count(p[1].heard(), text), text)
	}
}

func savedGame(t *testing.T) *link.SavedGame {
	s := newSim(t)
	p := s.fill(3)
	for _, line := range []string{"!swap 2 8", "!comp 4 2", "!fakeplayer", "!hcl cd"} {
		p[0].say(line)
	}
	s.start()
	header := s.replayHeader(t)
	return &link.SavedGame{File: "half.w3z", Save: replay.Save{Table: header.Table, Checksum: 77}, Players: header.Players}
}

func TestSavedGameGivesEachPlayerTheirFormerIDAndSlot(t *testing.T) {
	save := savedGame(t)
	s := newSim(t, onMap(dotaMap, catalog.Config{HCL: "ap"}), func(s *game.Setup) { s.Request.Save = save })
	require.NoError(t, s.setup.CheckSave())
	advert := s.setup.Advertised()
	assert.Equal(t, []any{w3gs.TypeSavedGame, `Save\Multiplayer\half.w3z`, uint32(77)}, []any{advert.Type, advert.Stat.MapPath, advert.Stat.MapChecksum})

	assert.Equal(t, w3gs.RejectFull, s.knock("stranger", reserved).Rejection())
	s.join("p3").quit()
	p2, ann := s.join("P2"), s.join("ann")
	for _, line := range []string{"!swap 1 2", "!close 3", "!comp 5", "!hcl ap", "!fakeplayer", "!pub", "!sp"} {
		assert.Contains(t, ann.say(line), "must stay as it was", line)
	}
	p2.request(w3gs.TeamRequest, 0)
	assert.Contains(t, ann.say("!start"), "saved game: p3.")
	s.join("p3")
	ann.say("!start")
	s.run(6 * time.Second)
	require.Equal(t, client.Playing, ann.Phase())
	assert.Equal(t, s.setup.Map.Check.Path, got[w3gs.MapCheck](ann)[0].Path)
	for i, slot := range save.Table.Slots {
		if slot.Status == w3gs.SlotTaken {
			assert.Equal(t, slot, ann.Table().Slots[i])
		}
	}
	assert.Equal(t, stats.LeftWithHost, s.result().Players[0].Left)
}

func TestSavedGameWithAnotherGamesReplayIsRefused(t *testing.T) {
	save := savedGame(t)
	save.Players = save.Players[1:]
	setup := game.Setup{Request: link.Request{Version: w3gs.DefaultVersion, Save: save}}
	assert.ErrorContains(t, setup.CheckSave(), "choose the replay of the game that was saved")
}
