package config_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"wisp/bot/config"
	"wisp/bot/manager"
	"wisp/testdata/corpus"
	"wisp/w3gs"
)

const sample = `data_dir = "data"
game_version = "1.28"

[host]
listen = "127.0.0.1:7000"
latency = "50ms"

[maps]
dir = "maps"
aliases = { Dota = "6.59" }

[[realm]]
name = "east"
address = "127.0.0.1"
account = { name = "bot", password = "${WISP_TEST_PASSWORD}" }
host_accounts = [
  { name = "bot1", password = "pa$$${word}" },
  { name = "bot2", password = "${WISP_TEST_PASSWORD}" },
]

[[realm]]
name = "west"
address = "127.0.0.1:6200"
game_version = "1.26"
account = { name = "bot", password = "x" }

[[autohost]]
map = "dota"
name = "League"
`

func loadIn(t require.TestingT, dir, text string) (*config.Config, error) {
	path := filepath.Join(dir, "wisp.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(path)
}

func TestSettingsAreLaidOverDefaults(t *testing.T) {
	c, err := loadIn(t, t.TempDir(), sample)
	require.NoError(t, err)
	v128 := w3gs.Version{Minor: 28, Patch: 5}
	assert.Equal(t, 50*time.Millisecond, c.Host.Latency)
	assert.Equal(t, config.Default().Host.Countdown, c.Host.Countdown)
	assert.Equal(t, map[string]string{"Dota": "6.59"}, c.Maps.Aliases)
	assert.False(t, c.LAN.Enabled)
	assert.Equal(t, "127.0.0.1:8080", c.Web.Listen)
	assert.Equal(t, []w3gs.Version{v128, w3gs.DefaultVersion}, []w3gs.Version{c.Realms[0].GameVersion, c.Realms[1].GameVersion})
	assert.Equal(t, []manager.Autohost{{Map: "dota", Name: "League", StartAt: w3gs.MaxSlots, GameVersion: v128}}, c.Autohost)
}

func TestRelativePathsStartAtTheFile(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	c, err := loadIn(t, dir, strings.Replace(sample, `dir = "maps"`, "scripts_dir = '"+elsewhere+"'", 1)+`
[[realm]]
name = "strict"
address = "127.0.0.1"
game_dir = "../game"
account = { name = "bot", password = "x" }`)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "data", "wisp.db"), c.DatabasePath())
	assert.Equal(t, filepath.Join(dir, "data", "replays"), c.ReplayDir())
	assert.Equal(t, filepath.Join(dir, "maps"), c.Maps.Dir)
	assert.Equal(t, elsewhere, c.Maps.ScriptsDir)
	assert.Equal(t, filepath.Join(filepath.Dir(dir), "game"), c.Realms[2].GameDir)
	assert.Empty(t, c.Realms[0].GameDir)
}

func TestPasswordsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("WISP_TEST_PASSWORD", "")
	c, err := loadIn(t, t.TempDir(), sample)
	require.NoError(t, err, "reading results needs no password")
	require.ErrorContains(t, c.ExpandPasswords(), `realm "east" needs the environment variable WISP_TEST_PASSWORD`)

	t.Setenv("WISP_TEST_PASSWORD", "Secret1")
	require.NoError(t, c.ExpandPasswords())
	east := c.Realms[0]
	assert.Equal(t, []string{"Secret1", "pa$$${word}", "Secret1"},
		[]string{east.Account.Password, east.HostAccounts[0].Password, east.HostAccounts[1].Password})
}

func TestAMissingFileIsFatal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wisp.toml")
	_, err := config.Load(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, path)
}

func TestFilesAsPeopleSaveThemGiveTheSameSettings(t *testing.T) {
	dir := t.TempDir()
	want, err := loadIn(t, dir, sample)
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")
		for line := range strings.Lines(sample) {
			key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
			if rapid.Bool().Draw(t, "capitals") {
				key = strings.ToUpper(key)
			}
			if isSetting {
				key += "=" + value
			} else if strings.HasPrefix(key, "[[") {
				key = strings.ToLower(key)
			}
			text += key + rapid.SampledFrom([]string{"\n", "\r\n", " \t\r\n\r\n", " # note\n"}).Draw(t, "end")
		}
		got, err := loadIn(t, dir, text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample) // as PowerShell's > writes
	require.NoError(t, err)
	got, err := loadIn(t, dir, wide)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestEachMistakeIsNamedWithItsCure(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`latency =`, `latancy =`, `line 6: unknown key host.latancy; the nearest valid key is "latency"`},
		{`[maps]`, `[map]`, `line 8: unknown key map; the nearest valid key is "maps"`},
		{`data_dir = "data"`, `hots.listen = ":1"`, `line 1: unknown key hots; the nearest valid key is "host"`},
		{`"bot1", password`, `"bot1", pasword`, `line 17: unknown key realm.host_accounts.pasword; the nearest valid key is "password"`},
		{`latency = "50ms"`, `data_dir = "x"`, `"data_dir" belongs above the first section`},
		{`data_dir = "data"`, `latency = "50ms"`, `"latency" belongs in host`},
		{`latency = "50ms"`, `LISTEN = ":1"`, `host.listen: is set twice`},
		{`"50ms"`, `50`, `line 6: host.latency: write a duration with its unit`},
		{`"50ms"`, `"50"`, `line 6: host.latency: write a duration with its unit`},
		{`"50ms"`, `50ms`, `; anything but a whole number, true or false goes in quotes`},
		{`"50ms"`, `"50s"`, `latency`},
		{`"1.28"`, `1.28`, `line 2: game_version: write one value in quotes`},
		{`"1.28"`, `"1.12"`, `line 2: game_version: unknown game version "1.12"`},
		{`"1.28"`, `"1.32"`, `game_version: cannot host for 1.32`},
		{`"data"`, `""`, `data_dir is empty`},
		{`"maps"`, `"C:\Users\me\maps"`, `; in double quotes a backslash starts an escape; write a Windows path in single quotes`},
		{`"maps"`, `"D:\bot\new"`, `line 9: maps.dir: holds a control character: in double quotes a backslash`},
		{`"6.59"`, `6.59`, `line 10: maps.aliases.Dota: write one value in quotes`},
		{`"127.0.0.1:7000"`, `"7000"`, `host.listen: "7000" is not an address and a port`},
		{`[maps]`, "[web]\nlisten = 'localhost'\n[maps]", `web.listen: "localhost" is not an address and a port`},
		{`[maps]`, "[lan]\nenabled = 'yes'\n[maps]", `line 9: lan.enabled: write true or false`},
		{`[maps]`, "[lan]\nbroadcast = '127.0.0.1:1'\n[maps]", `line 9: lan.broadcast: write a list in brackets`},
		{`[host]`, `[[host]]`, `line 4: host: write a table: [host]`},
		{`[[autohost]]`, `[autohost]`, `line 27: autohost: write a list of tables: [[autohost]]`},
		{`name = "east"`, `name = 1`, `realm.name, entry 1: write one value in quotes`},
		{`"west"`, `"EAST"`, `two realms are called "EAST"`},
		{`"west"`, `"LAN"`, `a realm cannot be called "LAN"`},
		{`password = "x"`, `password = ""`, `realm "west": account "bot" has no password`},
		{`map = "dota"`, ``, `autohost, entry 1: map is missing`},
		{`name = "League"`, ``, `autohost, entry 1: name is missing`},
		{`"League"`, "'x'\nstart_at = 25", `autohost, entry 1: start_at is 25`},
		{`"League"`, "'x'\nstart_at = '10'", `line 30: autohost.start_at: write a whole number`},
		{`"League"`, "'x'\n" + strings.Repeat("#\n", 1<<19), `at most 1.0 MiB`},
	} {
		require.Contains(t, sample, c.old)
		_, err := loadIn(t, t.TempDir(), strings.Replace(sample, c.old, c.new, 1))
		assert.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "wisp.toml")
	}
}

func TestTheExamplesLoad(t *testing.T) {
	lan, err := config.Load(corpus.Path(t, "../examples/lan.toml"))
	require.NoError(t, err)
	assert.True(t, lan.LAN.Enabled)
	assert.Zero(t, lan.Host.Countdown)
	assert.Equal(t, 10, lan.Autohost[0].StartAt)

	league, err := config.Load(corpus.Path(t, "../examples/realm.toml"))
	require.NoError(t, err)
	assert.Len(t, league.Realms[0].HostAccounts, 3)
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	f.Add("realm = [[1], {}]\nhost.latency = 1979-05-27")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := loadIn(t, dir, text); err != nil {
			require.ErrorContains(t, err, "wisp.toml")
		} else {
			require.NoError(t, c.Complete(), "what loads must stay valid")
		}
	})
}

func TestAReloadNamesWhatNeedsARestart(t *testing.T) {
	dir := t.TempDir()
	started, err := loadIn(t, dir, sample)
	require.NoError(t, err)
	_, needRestart := started.Reloaded(started)
	assert.Empty(t, needRestart)

	next, err := loadIn(t, dir, strings.NewReplacer(":7000", ":7001", "50ms", "60ms", `name = "west"`, "name = 'west'\nroot_admins = ['ann']\nchannel = 'new'").Replace(sample)+
		"[[league]]\nname = 'ladder'\nmaps = ['dota*']")
	require.NoError(t, err)
	running, needRestart := started.Reloaded(next)
	assert.Equal(t, []string{"host.listen", "realm.channel"}, needRestart)
	assert.Equal(t, 60*time.Millisecond, running.Host.Latency)
	assert.Equal(t, []string{"ann"}, running.Realms[1].RootAdmins)
	assert.Equal(t, []int{5, 5}, running.Leagues[0].TeamSizes)
	assert.Empty(t, started.Realms[1].RootAdmins)
}
