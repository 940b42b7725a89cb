package w3mmd_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/stats"
	"wisp/stats/w3mmd"
	"wisp/w3gs"
	"wisp/w3gs/action"
)

var lobby = []stats.Player{
	{Identity: stats.Identity{Name: "ann"}, PID: 1, Color: 0},
	{Identity: stats.Identity{Name: "bob"}, PID: 2, Color: 1},
	{Identity: stats.Identity{Name: "cid"}, PID: 3, Color: 2},
}

// play takes lines of "senders id message", where senders is a digit for each PID.
func play(lines ...string) (*stats.W3MMD, []stats.Event, []string) {
	f := w3mmd.New(lobby)
	for i, line := range lines {
		senders, rest, _ := strings.Cut(line, " ")
		id, text, _ := strings.Cut(rest, " ")
		payload := action.AppendSync(action.AppendSync(nil, w3mmd.File, "val:"+id, text, 0), w3mmd.File, "chk:"+id, id, 0)
		for _, digit := range []byte(senders) {
			f.Action(time.Duration(i)*time.Second, w3gs.PlayerID(digit-'0'), payload)
		}
	}
	return f.Result()
}

func TestFlagsAndVariables(t *testing.T) {
	result, _, disputes := play(
		"1 0 init version 1 1", "1 1 init pid 5 bob", "1 2 DefVarP kills int high leaderboard",
		"1 3 DefVarP speed real high none", `1 4 DefVarP best\ hero string none none`,
		"1 5 VarP 5 kills += 3", "1 6 VarP 5 kills -= 1", "1 7 VarP 5 speed = 1.500", `1 8 VarP 5 best\ hero = "Oak\ King\\"`,
		"1 9 FlagP 5 winner", "1 10 FlagP 5 leaver", "1 11 FlagP 5 practicing", "1 12 FlagP 5 drawer", "1 13 FlagP 5 1",
		"1 14 Blank", "1 15 Custom tag x", "1 16 VarP 5 speed = NaN", "1 17 VarP 5 kills *= 2", "1 18 FlagP 99 winner", "1 19 ",
	)
	require.Empty(t, disputes)
	require.Equal(t, []stats.W3MMDPlayer{{
		Number: 5, Name: "bob", Flag: stats.Drawer, Reporter: "ann", Leaver: true, Practicing: true,
		Vars: stats.Vars{{Name: "best hero", IsText: true, Text: `Oak King\`}, {Name: "kills", Number: 2}, {Name: "speed", Number: 1.5}},
	}}, result.Players)
}

func TestEvents(t *testing.T) {
	_, events, _ := play(
		"1 0 init pid 0 ann", "1 1 init pid 1 bob", "2 3 Event kill 1 0 axe",
		`1 2 DefEvent kill 3 pid:killer victim weapon {0}\ hit\ {1:player}\ with\ {2}\ {9}`, "3 4 Event undefined a b",
	)
	require.Equal(t, []stats.Event{
		{At: 2 * time.Second, Kind: stats.EventMap, Actor: "bob", Target: "kill", Detail: "bob hit ann with axe {9}", Sender: "bob"},
		{At: 4 * time.Second, Kind: stats.EventMap, Target: "undefined", Detail: "a b", Sender: "cid"},
	}, events)
}

func TestGapsLoseOnlyWhatWasInThem(t *testing.T) {
	result, _, disputes := play("1 4 VarP 1 kills += 2", `1 9 VarP 1 hero = "x"`, "1 30 FlagP 1 loser")
	require.Empty(t, disputes)
	require.Equal(t, []stats.W3MMDPlayer{{
		Number: 1, Name: "bob", Flag: stats.Loser, Reporter: "ann",
		Vars: stats.Vars{{Name: "hero", IsText: true, Text: "x"}, {Name: "kills", Number: 2}},
	}}, result.Players)
}

func TestOrderOfArrivalAndCopiesChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines, want := []string{"1 0 DefVarP n int high none"}, 0.0
		for id := range rapid.IntRange(1, 30).Draw(t, "updates") {
			operator, value := rapid.SampledFrom([]string{"=", "+=", "-="}).Draw(t, "operator"), float64(rapid.IntRange(0, 3).Draw(t, "value"))
			want = map[string]float64{"=": value, "+=": want + value, "-=": want - value}[operator]
			for range rapid.IntRange(1, 4).Draw(t, "copies") {
				lines = append(lines, fmt.Sprintf("%d %d VarP 0 n %s %v", rapid.IntRange(1, 3).Draw(t, "sender"), id+1, operator, value))
			}
		}
		result, _, disputes := play(rapid.Permutation(lines).Draw(t, "arrival")...)
		require.Empty(t, disputes)
		require.Equal(t, stats.Vars{{Name: "n", Number: want}}, result.Players[0].Vars)
	})
}

func TestReusedIDsApplyInOrderOfArrival(t *testing.T) {
	result, _, disputes := play(
		"12 1 FlagP 0 winner", "12 1 VarP 0 n += 1", "12 1 VarP 0 n += 1", "12 9 DefVarP n int high none", "2 0 FlagP 0 loser",
	)
	require.Empty(t, disputes)
	require.Equal(t, stats.Loser, result.Players[0].Flag)
	require.Equal(t, stats.Vars{{Name: "n", Number: 2}}, result.Players[0].Vars)
}

func TestDisagreementIsDisputed(t *testing.T) {
	for name, c := range map[string]struct {
		lines  []string
		flag   stats.Flag
		reason string
	}{
		"the majority stands":         {[]string{"1 7 FlagP 0 winner", "23 7 FlagP 0 loser"}, stats.Loser, "ann disagreed"},
		"repeats are no votes":        {[]string{"1111 7 FlagP 0 winner", "23 7 FlagP 0 loser"}, stats.Loser, "ann disagreed"},
		"one cannot fake reuse":       {[]string{"123 7 FlagP 0 loser", "1 7 FlagP 0 winner"}, stats.Loser, "ann disagreed"},
		"in a tie the first stands":   {[]string{"2 7 FlagP 0 loser", "1 7 FlagP 0 winner"}, stats.Loser, "ann disagreed"},
		"a stranger changes a flag":   {[]string{"2 7 FlagP 0 winner", "3 8 FlagP 0 loser"}, stats.Loser, "gave ann different results"},
		"one claims what all refused": {[]string{"123 7 FlagP 0 loser", "1 8 FlagP 0 winner"}, stats.Winner, "gave ann different results"},
	} {
		t.Run(name, func(t *testing.T) {
			result, _, disputes := play(c.lines...)
			require.Equal(t, c.flag, result.Players[0].Flag)
			require.Len(t, disputes, 1)
			require.Contains(t, disputes[0], c.reason)
		})
	}
}

func TestFloodDoesNotCrowdOutOtherSenders(t *testing.T) {
	result, _, disputes := play(strings.Repeat("1", 3000)+" 0 Custom "+strings.Repeat("x", 900), "2 1 FlagP 1 winner")
	require.Equal(t, stats.Winner, result.Players[0].Flag)
	require.Equal(t, []string{"ann sent more W3MMD messages than are kept"}, disputes)
}

func FuzzFold(f *testing.F) {
	f.Add("12 0 init pid 0 ann\n1 1 DefVarP n real high none\n3 2 VarP 0 n += 1e308\n1 3 DefEvent e 1 pid:a {0}\n2 4 Event e 0\n1 5 FlagP 0 winner")
	f.Fuzz(func(t *testing.T, script string) {
		result, _, _ := play(strings.Split(script, "\n")...)
		again, _, _ := play(strings.Split(script, "\n")...)
		require.Equal(t, result, again)
		_, err := json.Marshal(result)
		require.NoError(t, err)
	})
}
