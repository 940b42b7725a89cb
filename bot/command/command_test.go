package command_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/bot/command"
)

// calls records what ran.
type calls []string

type spec = command.Spec[*calls]

var errDisk = errors.New("disk on fire")

func row(name string, role command.Role, where command.Place, args ...command.Arg) spec {
	return spec{
		Name: name, Role: role, Where: where, Args: args, Summary: "Does " + name + ".", Example: name,
		Run: func(ran *calls, c *command.Call) error {
			switch c.Text("text") {
			case "refuse":
				return fmt.Errorf("wrapped: %w", command.Refuse("Not %d.", 1))
			case "fail":
				return errDisk
			}
			*ran = append(*ran, fmt.Sprint(name, "|", c.Text("text"), "|", c.Numbers("slot"), "|", c.Number("ms"), "|", c.Words("on|off")))
			return nil
		},
	}
}

func aliased(s spec, aliases ...string) spec {
	s.Aliases = aliases
	return s
}

var table = command.NewTable(
	aliased(row("pub", command.Everyone, command.OnRealm, command.Text("text")), "host"),
	row("priv", command.Everyone, command.Whisper, command.Text("text")),
	row("open", command.Owner, command.Lobby, command.Number("slot", 1, 12).Many()),
	row("ping", command.Everyone, command.Lobby|command.InGame, command.Number("ms", 1, 999).Optional()),
	row("mute", command.Admin, command.InGame, command.Choice("on", "off")),
	row("start", command.Owner, command.Lobby),
	row("stats", command.Everyone, command.Anywhere, command.Word("text").Optional()),
	row("load", command.Everyone, command.OnRealm, command.Text("text")),
	row("load", command.Everyone, command.InGame),
)

func caller(place command.Place, role command.Role) command.Caller {
	return command.Caller{Place: place, Role: role, Verified: true}
}

func dispatch(who command.Caller, text string) (ran calls, replies []string, err error) {
	line, ok := command.Parse(text)
	if !ok {
		return nil, nil, nil
	}
	err = table.Dispatch(&ran, who, line, func(s string) { replies = append(replies, s) })
	return ran, replies, err
}

func TestParse(t *testing.T) {
	line, ok := command.Parse("  .PuB   My  Game ")
	require.True(t, ok)
	assert.Equal(t, command.Line{Trigger: '.', Command: "pub", Rest: "My  Game"}, line)
	for _, chat := range []string{"", "!", "...", "!!!", "! pub", ".5 seconds", "pub", "!\xff"} {
		_, ok := command.Parse(chat)
		assert.False(t, ok, "%q", chat)
	}
}

func TestArgumentsReachTheCommand(t *testing.T) {
	for text, want := range map[string]string{
		"!host a  b":    "pub|a  b|[]|0|[]",
		"!open 1  12":   "open||[1 12]|0|[]",
		"!ping":         "ping||[]|0|[]",
		"!ping 250":     "ping||[]|250|[]",
		"!mute ON":      "mute||[]|0|[ON]",
		"!stats B\xffb": "stats|B\xffb|[]|0|[]",
	} {
		ran, replies, err := dispatch(caller(command.Anywhere, command.Root), text)
		require.NoError(t, err)
		assert.Empty(t, replies, text)
		assert.Equal(t, calls{want}, ran)
	}
}

func TestBadArgumentsChangeNothingAndShowTheUsage(t *testing.T) {
	for text, want := range map[string]string{
		"!pub":       "The text is missing. Usage: !pub <text>",
		"!open 1 13": "The slot must be a number from 1 to 12. Usage: !open <slot>...",
		"!ping abc":  "The ms must be a number from 1 to 999. Usage: !ping [ms]",
		"!mute yes":  "Choose on or off. Usage: !mute <on|off>",
		"!start now": "That is too many words. Usage: !start",
	} {
		ran, replies, err := dispatch(caller(command.Anywhere, command.Root), text)
		require.NoError(t, err)
		assert.Empty(t, ran, text)
		assert.Equal(t, []string{want}, replies)
	}
}

func TestANameAloneGivesNoRights(t *testing.T) {
	ran, _, err := dispatch(command.Caller{Place: command.Lobby, Role: command.Root}, "!start")
	require.ErrorIs(t, err, command.ErrUnverified)
	assert.Empty(t, ran)

	ran, replies, err := dispatch(caller(command.InGame, command.Owner), "!mute on")
	require.NoError(t, err)
	assert.Empty(t, ran)
	assert.Equal(t, []string{"Only admins may use !mute."}, replies)
}

func TestRefusalsGoToTheCallerAndFailuresDoNot(t *testing.T) {
	who := caller(command.Whisper, command.Everyone)
	_, replies, err := dispatch(who, "!pub refuse")
	require.NoError(t, err)
	assert.Equal(t, []string{"Not 1."}, replies)

	_, replies, err = dispatch(who, "!pub fail")
	require.ErrorIs(t, err, errDisk)
	assert.Empty(t, replies)

	_, _, err = dispatch(who, "!start")
	require.ErrorIs(t, err, command.ErrUnknown)
}

func TestBadRowsStopStartUp(t *testing.T) {
	undocumented := row("x", command.Everyone, command.Lobby)
	undocumented.Summary = ""
	assert.Panics(t, func() { command.NewTable(undocumented) })
	assert.Panics(t, func() {
		command.NewTable(row("x", command.Everyone, command.Lobby), aliased(row("y", command.Everyone, command.Anywhere), "x"))
	})
}

func TestOverviewListsWhatTheCallerCanUse(t *testing.T) {
	guide := command.Guide(table.Infos())
	assert.Equal(t, "Commands: !ping !stats. More: !help <command>", guide.Overview(caller(command.Lobby, command.Everyone)))
	assert.Equal(t, "Commands: !open !ping !start !stats. More: !help <command>", guide.Overview(caller(command.Lobby, command.Owner)))
}

func TestDescribe(t *testing.T) {
	guide := command.Guide(table.Infos())
	inGame := caller(command.InGame, command.Everyone)
	assert.Equal(t, "!load: Does load.", guide.Describe("load", inGame))
	assert.Equal(t, "!pub <text>: Does pub. Works in the channel or by whisper.", guide.Describe("host", inGame))
	assert.Equal(t, "!mute <on|off>: Does mute. For admins.", guide.Describe("mute", inGame))
	assert.Equal(t, "No such command. Did you mean !ping?", guide.Describe("pnig", inGame))
}

func TestMiss(t *testing.T) {
	for _, c := range []struct {
		place      command.Place
		text, want string
	}{
		{command.Channel, "!priv secret", "!priv works only by whisper."},
		{command.Lobby, "!load", "!load works only in the channel or by whisper or in a running game."},
		{command.Whisper, ".start", "!start works only in a lobby."},
		{command.Whisper, "!pbu x", "No such command. Did you mean !pub?"},
		{command.Whisper, "!hots x", "No such command. Did you mean !pub?"},
		{command.Lobby, "!strat", "No such command. Did you mean !start?"},
		{command.Whisper, "!stat", "No such command. Did you mean !stats?"},
		{command.Whisper, "!weather", "No such command. Try !help."},
		{command.Whisper, "!p", "No such command. Try !help."},
		{command.Channel, "!pbu", ""},
		{command.Lobby, ".strat", ""},
	} {
		line, _ := command.Parse(c.text)
		assert.Equal(t, c.want, command.Guide(table.Infos()).Miss(line, caller(c.place, command.Owner)), c.text)
	}
}

// runsOrExplains holds for every line: a known command runs once or gets one reply.
func runsOrExplains(t require.TestingT, text string) {
	ran, replies, err := dispatch(caller(command.Anywhere, command.Root), text)
	if _, isCommand := command.Parse(text); isCommand && err == nil {
		require.Equal(t, 1, len(ran)+len(replies))
	} else {
		require.Zero(t, len(ran)+len(replies))
	}
}

func TestEveryLineRunsOrIsExplained(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(table.Infos()).Draw(t, "command").Name
		words := rapid.SliceOfN(rapid.StringMatching(`(-?[0-9]{0,3}|on|.{0,4})`), 0, 4).Draw(t, "words")
		runsOrExplains(t, "!"+name+" "+strings.Join(words, " "))
	})
}

func FuzzDispatch(f *testing.F) {
	f.Add("!open 1 2")
	f.Add(".PUB \xff\x00")
	f.Fuzz(func(t *testing.T, text string) { runsOrExplains(t, text) })
}
