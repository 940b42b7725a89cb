package convert

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"wisp/bot/config"
	"wisp/bot/lang"
	"wisp/bot/link"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/stats/legacy"
	"wisp/w3gs"
)

const absentMap = `map_path = Maps\Download\far.w3x
map_localpath = far.w3x
map_type = dota
map_size = 1 2 0 0
map_info = 1 2 3 4
map_crc = 5 6 7 8
map_sha1 = 1 1 1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 2 2
map_options = 96
map_width = 120 0
map_height = 4 1
map_slot1 = 0 255 0 0 0 1 4 1 100
map_slot2 = 0 255 2 1 1 7 8 2 80
`

var ghostFiles = map[string]string{
	"default.cfg": "# stock\nbot_latency = 100\nbot_maxgames = 5\nbot_lcpings = 1\nbot_autokickping = 150\nbot_log = ghost.log\n",
	"ghost.cfg": `bot_latency = 50
bot_maxgames =
bot_synclimit = 80
bot_hostport=7000
bot_reconnectwaittime = 99
bot_allowdownloads = 2
bot_banmethod = 3
bot_mappath = .\Maps\
bot_defaultmap = near
autohost_maxgames = 3
autohost_startplayers = 2
autohost_gamename = "Open" night
db_type = mysql
db_mysql_password = secret # no comment
bnet_server = Old.Example
bnet_serveralias = Home
bnet_username = bot
bnet_password = se"c\ret
bnet_rootadmin = ann  bob
bnet_custom_war3version = 26
bnet_custom_exeversion = 1 0 26 1
bnet_custom_passwordhashtype = pvpgn
bnet2_server = other.example
bnet2_firstchannel = Lounge
`,
	"motd.txt": "Привет\n\nhave fun\n", "ipblacklist.txt": "# spam\n192.0.2.7\n192.0.2.0/24\n192.0.2.7\n",
	"mapcfgs/far.cfg": absentMap, "mapcfgs/far_obs.cfg": absentMap + "map_observers = 4\n",
	"mapcfgs/near.cfg":   "map_localpath = NEAR.w3x\nmap_flags = 9\nmap_size = 1 0 0 0\nmap_slot1 = 0 255 1 0 0 0 96 1 100\nmap_slot2 = 0 255 0 0 1 1 96 1 100\n",
	"mapcfgs/broken.cfg": "map_path = Maps\\gone.w3x\n",
}

func folder(t *testing.T, files map[string]string, resave func(string) string) string {
	dir := t.TempDir()
	put := func(name string, data []byte) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for name, text := range files {
		put(name, []byte(resave(text)))
	}
	put("maps/near.w3x", mapgen.Generate(mapgen.Spec{Name: "Near", Teams: []int{1, 1}}))
	put("maps/loose.w3m", mapgen.Generate(mapgen.Spec{Name: "Loose", Melee: true}))
	return dir
}

// converted writes what Read gives, and loads it as the bot does.
func converted(t *testing.T, opts Options) (*Setup, *config.Config, *catalog.Catalog) {
	setup, err := Read(opts)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "wisp.toml")
	require.NoError(t, setup.WriteConfig(path))
	require.ErrorIs(t, setup.WriteConfig(path), fs.ErrExist)
	cfg, err := config.Load(path)
	require.NoError(t, err, setup.Config)
	for _, m := range setup.Maps {
		require.NoError(t, m.Write(cfg.Maps.Dir))
		require.ErrorIs(t, m.Write(cfg.Maps.Dir), fs.ErrExist)
	}
	maps, err := catalog.Open(cfg.Maps, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { _ = maps.Close() })
	return setup, cfg, maps
}

func skipped(s *Setup) (list []string) {
	for _, skip := range s.Skipped {
		list = append(list, skip.Where+" "+skip.What)
	}
	return list
}

func TestGhostSettings(t *testing.T) {
	setup, cfg, _ := converted(t, Options{Bot: legacy.Ghost, Dir: folder(t, ghostFiles, strings.Clone)})
	h := cfg.Host
	assert.Equal(t, []time.Duration{50 * time.Millisecond, 4 * time.Second, 300 * time.Millisecond}, []time.Duration{h.Latency, h.LagAfter, h.MaxPing})
	assert.Equal(t, []any{5, link.DownloadsOnRequest, []string{"Привет", "have fun"}}, []any{h.MaxGames, h.Downloads, h.Greeting})
	require.Len(t, cfg.Realms, 1)
	r := cfg.Realms[0]
	assert.Equal(t, []any{"home", realm.Account{Name: "bot", Password: `se"c\ret`}, []string{"ann", "bob"}, uint32(0x011A0001)},
		[]any{r.Name, r.Account, r.RootAdmins, r.ExeVersion})
	assert.Contains(t, setup.Config, `# channel = "Lounge"`, "a realm without an account is kept as a comment")
	assert.Equal(t, map[string]string{"home": "home", "old.example": "home"}, setup.Realms(cfg))
	assert.Equal(t, []any{`"Open" night`, 2, 3}, []any{cfg.Autohost[0].Name, cfg.Autohost[0].StartAt, cfg.Autohost[0].MaxGames})
	assert.Equal(t, []any{"dota_elo", []string{"far.w3x", "far far_obs.w3x"}}, []any{cfg.Leagues[0].Name, cfg.Leagues[0].Maps})
	assert.Equal(t, []any{"secret # no comment", true, []string{"192.0.2.7"}}, []any{setup.MySQL.Password, setup.BanAddresses, setup.Blocked})
	assert.ElementsMatch(t, []string{
		"default.cfg bot_log", "ghost.cfg bot_hostport", "ghost.cfg bot_reconnectwaittime", "ghost.cfg bnet2_server",
		"ipblacklist.txt 192.0.2.0/24", "broken.cfg the whole map config", "near.w3x a sum in its map config",
	}, skipped(setup))
}

func TestTheLanguageGoesByItsFilesName(t *testing.T) {
	for file, want := range map[string]lang.Language{
		"language.cfg": "", "language_german.cfg": "de", `my_texts\Language_Russian.CFG`: "ru", "language_french.cfg": "",
	} {
		dir := folder(t, map[string]string{"ghost.cfg": "bot_language = " + file + "\n"}, strings.Clone)
		setup, cfg, _ := converted(t, Options{Bot: legacy.Ghost, Dir: dir})
		assert.Equal(t, want, cfg.Language, file)
		assert.Equal(t, file == "language_french.cfg", slices.Contains(skipped(setup), "ghost.cfg bot_language"), file)
	}
}

func TestMapConfigs(t *testing.T) {
	_, cfg, maps := converted(t, Options{Bot: legacy.Ghost, Dir: folder(t, ghostFiles, strings.Clone)})
	load := func(name string) *catalog.Map {
		m, err := maps.Load(name, cfg.GameVersion)
		require.NoError(t, err)
		return m
	}
	far := load("far")
	assert.Nil(t, far.Data)
	assert.Equal(t, []uint32{513, 0x04030201, 0x08070605, 120, 260}, []uint32{far.Size, far.CRC32, far.Xoro, uint32(far.Width), uint32(far.Height)})
	assert.Equal(t, w3gs.Slot{
		Download: 255, Status: w3gs.SlotTaken, Computer: true, Team: 1, Color: 7, Race: w3gs.RaceUndead, Skill: w3gs.SkillInsane, Handicap: 80,
	}, far.Table.Slots[1])
	assert.Len(t, load("far_obs").Table.Slots, 12)
	assert.Equal(t, far.Path, load("far_obs").Path)

	near := load(cfg.Maps.Default)
	assert.Len(t, near.Data, int(near.Size), "the file counts, not a stale size")
	assert.Equal(t, w3gs.SlotClosed, near.Table.Slots[0].Status)
	assert.Equal(t, w3gs.TeamsTogether|w3gs.RandomHero, near.Settings&(w3gs.TeamsTogether|w3gs.RandomHero|w3gs.LockedTeams))
	assert.True(t, load("loose").Melee)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	result := func(resave func(string) string, opts Options) string {
		opts.Bot, opts.Dir = legacy.Ghost, folder(t, ghostFiles, resave)
		setup, err := Read(opts)
		require.NoError(t, err)
		return strings.ReplaceAll(fmt.Sprint(*setup), opts.Dir, "")
	}
	clean := result(strings.Clone, Options{})
	for name, resave := range map[string]func(string) string{
		"CRLF":   strings.NewReplacer("\n", "\r\n").Replace,
		"BOM":    func(text string) string { return "\ufeff" + text },
		"blanks": strings.NewReplacer("\n", " \t\n\n  ", " = ", "\t =  ").Replace,
	} {
		assert.Equal(t, clean, result(resave, Options{}), name)
	}
	cyrillic := func(text string) string {
		text, err := charmap.Windows1251.NewEncoder().String(text)
		require.NoError(t, err)
		return text
	}
	assert.Equal(t, clean, result(cyrillic, Options{Encoding: charmap.Windows1251}))
	assert.Contains(t, result(cyrillic, Options{}), "motd.txt: the text is not UTF-8; name the code page")
}

func TestPDManagerSettings(t *testing.T) {
	setup, cfg, _ := converted(t, Options{Bot: legacy.PDManager, Dir: folder(t, map[string]string{
		"pd-manager.cfg": "bnet_server = old.example\nbnet_serverid = 3\nbnet_serveralias = home\nbnet_username = boss\nbnet_password = a\n" +
			"dota_usenewpsrformula = 1\ndota_autoban_psr_multiplier = 3.5\n",
		"default.cfg":        "bnet_server = old.example\nbot_maxgames = 15\nbot_ms_game_time_before_autoban = 300\ndota_max_win_chance_diff = 60\n",
		"slave_cfgs/s01.cfg": "bnet_username = one\nbnet_password = b\nbot_hostport = 6101\nbot_region = sa\n",
		"slave_cfgs/s02.cfg": "bnet_username = two\nbnet_password = c\nbot_hostport = 6102\n",
		"motd.txt":           "hosted in {{region}}\n", "mapcfgs/map.cfg": absentMap,
	}, strings.Clone)})
	assert.Equal(t, []realm.Account{{Name: "one", Password: "b"}, {Name: "two", Password: "c"}}, cfg.Realms[0].HostAccounts)
	assert.Equal(t, "home", setup.Realms(cfg)["3"])
	assert.Equal(t, []any{":6101", 30, []string{"hosted in sa"}}, []any{cfg.Host.Listen, cfg.Host.MaxGames, cfg.Host.Greeting})
	l := cfg.Leagues[0]
	assert.Equal(t, "ladder [far.w3x] psr-new 350 5m0s 60",
		fmt.Sprint(l.Name, " ", l.Maps, " ", l.Rating.System, " ", l.Leavers.PenaltyPercent, " ", l.Leavers.DrawBefore.Duration(), " ", l.Start.MaxChanceGap))
	assert.Equal(t, []string{"s02.cfg bot_hostport"}, skipped(setup))
}

func FuzzConvertedConfigLoads(f *testing.F) {
	f.Add(ghostFiles["ghost.cfg"])
	f.Add("bnet_server = a\"\x01\nbnet_serveralias = lan\nbot_latency = 99999999999999999\nlan_war3version = -1\n")
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		if strings.ContainsAny(text, `/`) || strings.Contains(text, "..") || strings.Contains(text, `= \`) {
			t.Skip("it could name a file outside its folder")
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "ghost.cfg"), []byte(text), 0o600))
		if setup, err := Read(Options{Bot: legacy.Ghost, Dir: dir}); err == nil && setup.Garbled == nil {
			path := filepath.Join(dir, "wisp.toml")
			written := setup.WriteConfig(path)
			_, err := config.Load(path)
			require.NoError(t, cmp.Or(written, err))
		}
	})
}
