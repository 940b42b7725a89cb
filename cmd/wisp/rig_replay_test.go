package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/client"
	"wisp/w3gs/replay"
)

// hosting is a LAN bench for another map of the corpus.
func hosting(t *testing.T, file string, oldNew ...string) *rigBench {
	t.Helper()
	b := newRigBench(t, "lan.toml", append(oldNew, `map = "dota-6.59d"`, `map = "`+file+`"`)...)
	require.NoError(t, os.WriteFile(filepath.Join(b.dir, "maps", file), corpus.Read(t, "maps/"+file), 0o600))
	b.bot = background(t, b.dir, "wisp is running", "run")
	return b
}

type w3mmdResult struct {
	File    string
	Replay  string
	Players []struct{ Name string }
	W3MMD   struct{ Players []struct{ Name, Flag string } }
}

func (b *rigBench) shownGame() (game w3mmdResult) {
	b.t.Helper()
	b.storedGame()
	b.runJSON(&game, "wisp", "games", "show", "1", "--json")
	if !filepath.IsAbs(game.Replay) {
		game.Replay = filepath.Join(b.dir, game.Replay)
	}
	return game
}

// requireW3GJSFinds lets an independent parser read the stored game's replay.
func (b *rigBench) requireW3GJSFinds(players []string, chat ...string) {
	b.t.Helper()
	parser := os.Getenv("WISP_W3GJS")
	if parser == "" {
		b.t.Skip("set WISP_W3GJS to the folder of the npm package w3gjs to finish this test")
	}
	script, err := filepath.Abs("testdata/w3gjs.js")
	require.NoError(b.t, err)
	var found struct{ Players, Chat []string }
	b.runJSON(&found, "node", script, parser, b.shownGame().Replay)
	assert.ElementsMatch(b.t, players, found.Players)
	assert.Equal(b.t, chat, found.Chat)
}

func TestRigPlaysWith24Slots(t *testing.T) {
	b := hosting(t, "blank-24-players.w3m", `"1.26"`, `"1.29"`, "start_at = 10", "start_at = 24")
	assert.Positive(t, b.rig("play", "-version", "29", "-slots", "24", "-players", "24", "-seconds", "2").ActionsRelayed)
	assert.Len(t, b.shownGame().Players, 24)
}

func TestRigW3MMDGameStoresItsFlagsAndW3GJSReadsItsReplay(t *testing.T) {
	b := hosting(t, "element-td-4.1b.w3x", "start_at = 10", "start_at = 6")
	expected := corpus.JSON[[]w3mmdResult](t, "replays/expected.json")
	want := expected[slices.IndexFunc(expected, func(r w3mmdResult) bool { return r.File == "w3mmd-131-civwars.w3g" })]
	var names []string
	for _, p := range want.Players {
		names = append(names, p.Name)
	}
	actions, err := filepath.Abs(corpus.Path(t, "replays/w3mmd-131-civwars.actions.jsonl"))
	require.NoError(t, err)
	b.rig("play", "-names", strings.Join(names, ","), "-actions", actions, "-speed", "200")
	assert.Equal(t, want.W3MMD, b.shownGame().W3MMD)
	b.requireW3GJSFinds(names, names[len(names)-1]+": hello game")
}

// searchLAN finds the example config's lobby.
func searchLAN(t *testing.T) w3gs.GameInfo {
	t.Helper()
	conn, err := net.Dial("udp4", "127.0.0.1:6112")
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(10*time.Second)))
	_, err = conn.Write(w3gs.Append(nil, w3gs.Search{Product: w3gs.FrozenThrone, Version: w3gs.DefaultVersion.Number()}))
	require.NoError(t, err)
	buf := make([]byte, w3gs.MaxPacket)
	n, err := conn.Read(buf)
	require.NoError(t, err)
	packet, err := w3gs.Parse(buf[:n])
	require.NoError(t, err)
	return packet.(w3gs.GameInfo)
}

func TestRigReplayHoldsASplitTickAndBothKindsOfLeaver(t *testing.T) {
	b := hosting(t, "dota-6.59d.w3x", "start_at = 10", "start_at = 3")
	require.True(t, b.bot.await("lobby open", 10*time.Second))
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	info, names := searchLAN(t), []string{"ann", "bob", "cy"}
	var players []*client.Session
	for _, name := range names {
		p, err := client.Dial(ctx, "127.0.0.1:6113", client.Options{Name: name, HostCounter: info.HostCounter, EntryKey: info.EntryKey, HasMap: true})
		require.NoError(t, err)
		defer p.Close()
		players = append(players, p)
	}
	when := func(p *client.Session, ready func(*client.Player) bool, act func(*client.Player)) {
		require.NoError(t, p.Wait(ctx, ready))
		p.Do(act)
	}
	loading := func(p *client.Player) bool { return p.Phase() == client.Loading }
	leave := func(p *client.Player) { p.Leave(w3gs.LeftLost) }
	ann, bob, cy := players[0], players[1], players[2]
	when(cy, loading, leave)
	when(ann, loading, (*client.Player).FinishLoading)
	when(bob, loading, (*client.Player).FinishLoading)
	when(bob, func(p *client.Player) bool { return p.GameTime() > 0 }, func(p *client.Player) {
		for range 4 {
			p.Act(bytes.Repeat([]byte{0x61}, 1000))
		}
		p.Say("gg")
		leave(p)
	})
	var seen []client.Step
	when(ann, func(p *client.Player) bool { return len(p.Roster()) == 1 }, func(p *client.Player) {
		seen = slices.Clone(p.Stream())
		leave(p)
	})

	require.True(t, slices.ContainsFunc(seen, func(s client.Step) bool { return s.Kind == client.OverflowStep }))
	assert.Equal(t, seen, stepsOf(t, b.shownGame().Replay)[:len(seen)])
	b.requireW3GJSFinds(names, "bob: gg")
}

// stepsOf reads a replay as the stream that a client's simulation would get.
func stepsOf(t *testing.T, path string) (steps []client.Step) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	r, err := replay.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return steps
		}
		require.NoError(t, err)
		switch blocks := append(w3gs.Blocks(nil), record.Tick.Blocks...); record.Kind {
		case replay.KindTick:
			steps = append(steps, client.Step{Kind: client.TickStep, Millis: record.Tick.Millis, Blocks: blocks})
		case replay.KindOverflow:
			steps = append(steps, client.Step{Kind: client.OverflowStep, Blocks: blocks})
		case replay.KindLeft:
			steps = append(steps, client.Step{Kind: client.LeaveStep, Player: record.Left.Player, Reason: record.Left.Reason})
		}
	}
}
