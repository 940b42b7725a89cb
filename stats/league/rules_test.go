package league

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/require"
)

func read(text string) (*Rules, error) {
	var r Rules
	if _, err := toml.Decode(text, &r); err != nil {
		return nil, err
	}
	r = r.WithDefaults()
	return &r, r.Validate()
}

const named = "name = 'ladder'\nmaps = ['dota*']\n"

func TestTheManualShowsTheDefaults(t *testing.T) {
	page, err := os.ReadFile("../../docs/leagues.md")
	require.NoError(t, err)
	example, _, _ := strings.Cut(strings.Split(string(page), "```toml")[2], "```")
	var config struct{ League []Rules }
	meta, err := toml.Decode(example, &config)
	require.NoError(t, err)
	require.Empty(t, meta.Undecoded())
	require.Equal(t, []Rules{*rules(DotA)}, config.League)
}

func TestWrittenZerosStayOffOnTheWayToAHost(t *testing.T) {
	r, err := read(named + "votes.remake_percent = 0\nbans.decay = 'off'\nleavers.draw_before = '0s'")
	require.NoError(t, err)
	require.Zero(t, r.Votes.RemakeNeeds(10))
	require.Zero(t, r.Bans.Decay.Duration())
	require.Equal(t, Counted, r.Outcome(play(2, 5, quit(-5, 0), end), Ruling{}).Status)

	var wire bytes.Buffer
	var byGob, byJSON Rules
	require.NoError(t, gob.NewEncoder(&wire).Encode(r))
	require.NoError(t, gob.NewDecoder(&wire).Decode(&byGob))
	require.NoError(t, json.NewEncoder(&wire).Encode(r))
	require.NoError(t, json.NewDecoder(&wire).Decode(&byJSON))
	require.Equal(t, *r, byGob.WithDefaults())
	require.Equal(t, *r, byJSON)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"maps = ['a']":                                        "no name",
		"name = 'a'":                                          "maps must",
		named + "kind = 'melee'":                              `kind "melee"`,
		named + "team_sizes = [5]":                            "two or more teams",
		named + "team_sizes = [2, 2, 2]":                      "DotA has two teams",
		named + "modes = ['-']":                               "empty word",
		named + "rating.system = 'glicko'":                    `rating.system "glicko"`,
		named + "rating.start = -1":                           "rating.start",
		named + "votes.kick_percent = 101":                    "votes.kick_percent is 101",
		named + "votes.kick_percent = -1":                     "whole number from 0",
		named + "bans.decay = '30'":                           "with a unit",
		named + "bans.longest = '1h'":                         "shorter than bans.first",
		named + "leavers.fault_drops = 1":                     "pulls the plug",
		named + "bans.discounts = [{games = -1}]":             "rising order",
		named + "rating = {system = 'elo', lopsided_gap = 5}": "works only with",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestMapsAndModes(t *testing.T) {
	r := rules(DotA)
	r.Maps = append(r.Maps, "td [1.?]")
	require.True(t, r.Owns("DotA-6.83d"))
	require.True(t, r.Owns("towers/TD [1.2].w3x"))
	require.False(t, r.Owns("legion"))

	mode, err := r.Mode("-AP -em")
	require.NoError(t, err)
	require.Equal(t, "apem", mode)
	for _, bad := range []string{"", "ape", "apsp", strings.Repeat("ap", 13)} {
		_, err = r.Mode(bad)
		require.ErrorContains(t, err, "ap ar rd sd cd cm em")
	}
	mode, err = rules(W3MMD).Mode("x-1")
	require.NoError(t, err)
	require.Equal(t, "x-1", mode)
}

func TestStartChecks(t *testing.T) {
	team := func(n int, s Standing) []Standing { return slices.Repeat([]Standing{s}, n) }
	r, newcomers := rules(DotA), team(5, Standing{1500, 9, 0})
	strong := [][]Standing{team(5, Standing{1600, 6, 4}), newcomers}
	require.NoError(t, r.CheckStart(strong, "ap"))
	require.ErrorContains(t, r.CheckStart(strong, "xx"), "modes")
	require.EqualError(t, r.CheckStart([][]Standing{newcomers, newcomers[:4]}, "ap"), "this league plays 5v5, and the teams are 5v4")
	r.Start = Limits{MaxChanceGap: 60}
	require.ErrorContains(t, r.CheckStart(strong, "ap"), "win chances are 66.4 points apart")
	r.Start = Limits{MaxWinRateGap: 24}
	require.ErrorContains(t, r.CheckStart(strong, "ap"), "win rates are 25.0 points apart")
	r.Start = Limits{MaxWinRateGap: 25}
	require.NoError(t, r.CheckStart(strong, "ap"))

	r = rules(W3MMD)
	require.NoError(t, r.CheckStart([][]Standing{newcomers, nil, newcomers, newcomers}, ""))
	require.ErrorContains(t, r.CheckStart([][]Standing{newcomers, newcomers[:1]}, ""), "equal teams")
	require.ErrorContains(t, r.CheckStart([][]Standing{newcomers}, ""), "two teams")
}

func TestVotesNeeded(t *testing.T) {
	v := Votes{}.WithDefaults()
	for people, votes := range map[int]int{10: 8, 9: 7, 8: 6, 7: 5, 6: 4, 5: 4, 4: 3, 3: 2, 2: 2, 1: 0} {
		require.Equal(t, votes, v.RemakeNeeds(people), people)
	}
	require.Equal(t, []int{4, 9, 0}, []int{v.ForfeitNeeds(4), v.KickNeeds(10), v.KickNeeds(2)})
	v.KickPercent = 80
	require.Equal(t, 8, v.KickNeeds(10))
}

func TestBans(t *testing.T) {
	b, now := rules(DotA).Bans, time.Unix(1e9, 0)
	ago := func(days int) time.Time { return now.Add(-time.Duration(days) * day) }
	require.Equal(t, day, b.Length(0, 99))
	require.Equal(t, day*24/10, b.Length(b.Held([]time.Time{ago(5), ago(9)}, now), 1500), "a third offence")
	require.Equal(t, 7*day/2, b.Length(1000, 4000))

	require.Equal(t, 1, b.Held([]time.Time{ago(30)}, now))
	require.Equal(t, 2, b.Held([]time.Time{ago(29), ago(400), ago(-1)}, now))
	b.Decay = Off
	require.Equal(t, 2, b.Held([]time.Time{ago(400)}, now))

	require.Equal(t, ago(-3), BanEnd(now, ago(-2), day))
	require.Equal(t, ago(-1), BanEnd(now, ago(2), day))
}

func TestSeasons(t *testing.T) {
	r := rules(DotA)
	require.Equal(t, 1500, r.Carry(1900))
	r.Season.KeepPercent = 25
	require.Equal(t, []int{1600, 1450}, []int{r.Carry(1900), r.Carry(1300)})
}
