package convert

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"wisp/bot/config"
	"wisp/bot/lang"
	"wisp/stats"
	"wisp/stats/legacy"
)

func literal[T string | []string | int | uint32 | bool](value T) string {
	text, _ := toml.Marshal(value) // none of these types can fail
	return string(text)
}

// add appends lines to the config, unless wisp would then refuse it.
func (c *converter) add(lines string) error {
	_, err := config.Parse(c.Config+lines+"\n", "")
	if err == nil {
		c.Config += lines + "\n"
	}
	return err
}

// set gives name a value if the old key is set, and reports the key if wisp does not take that value.
func (k *keys) set(name, value, key string) {
	if k.text(key) == "" {
		return
	}
	if err := k.add(fmt.Sprintf("%s = %s # %s", name, value, key)); err != nil {
		k.reject(key, err.Error())
	}
}

func (k *keys) setText(name, key string) { k.set(name, literal(k.text(key)), key) }

func (k *keys) setNumber(name, key string, convert func(int) string) {
	if n, ok := k.number(key); ok {
		k.set(name, convert(n), key)
	}
}

func flag(n int) string { return literal(n != 0) }

func times(unit time.Duration) func(int) string {
	return func(n int) string { return literal((time.Duration(n) * unit).String()) }
}

func (c *converter) writeConfig() {
	c.fail(c.add(fmt.Sprintf("# Imported from %s. Comments name the old keys; `wisp doctor` checks the result.\n\ngame_version = %s",
		c.Bot, literal(c.version.String()))))
	c.writeLanguage()
	c.writeHost()
	c.writeManager()
	defaultMap := c.writeMaps()
	online := false
	for _, prefix := range []string{"bnet_", "bnet2_", "bnet3_", "bnet4_", "bnet5_", "bnet6_", "bnet7_", "bnet8_", "bnet9_"} {
		if c.main.text(prefix+"server") == "" {
			break
		}
		online = c.writeRealm(prefix) || online
	}
	if target := c.host.text("udp_broadcasttarget"); target != "" || !online && c.Bot == legacy.Ghost {
		c.fail(c.add("\n[lan]\nenabled = true"))
		c.host.set("broadcast", literal([]string{net.JoinHostPort(target, "6112")}), "udp_broadcasttarget")
	}
	if c.Bot == legacy.PDManager {
		c.writeLadder()
		return
	}
	c.writeEloLeagues()
	c.writeAutohost(defaultMap)
}

// writeLanguage goes by the file's name: GHost++ has language.cfg for English, and language_german.cfg and the like.
func (c *converter) writeLanguage() {
	const key = "bot_language"
	file := stats.Fold(c.main.text(key))
	name := strings.TrimSuffix(file[strings.LastIndexAny(file, `/\_`)+1:], ".cfg")
	if spoken, ok := lang.Parse(name); ok {
		c.main.set("language", literal(string(spoken)), key)
	} else if name != "" && name != "language" {
		c.main.reject(key, "its name is not that of a language that wisp speaks; set language to one of: "+lang.Codes())
	}
}

func (c *converter) writeHost() {
	k := c.host
	c.fail(c.add("\n[host]"))
	k.setNumber("listen", "bot_hostport", func(port int) string {
		return literal(net.JoinHostPort(k.text("bot_bindaddress"), strconv.Itoa(port)))
	})
	k.setNumber("max_games", "bot_maxgames", func(n int) string { return literal(n * max(len(c.hosts), 1)) })
	k.setText("virtual_host", "bot_virtualhostname")
	k.setNumber("latency", "bot_latency", times(time.Millisecond))
	k.setNumber("min_latency", "bot_latency_min", times(time.Millisecond))
	k.setNumber("max_latency", "bot_latency_max", times(time.Millisecond))
	k.setNumber("lag_after", "bot_synclimit", times(time.Duration(k.numberOr("bot_latency", 100))*time.Millisecond))
	if k.numberOr("bot_reconnect", 1) == 0 {
		k.set("reconnect_wait", `"0s"`, "bot_reconnect")
	} else {
		k.setNumber("reconnect_wait", "bot_reconnectwaittime", times(time.Minute))
	}
	k.setNumber("owner_timeout", "bot_lobbytimelimit", times(time.Minute))
	pingUnit := time.Millisecond
	if k.numberOr("bot_lcpings", 1) != 0 { // half the round trip
		pingUnit *= 2
	}
	k.setNumber("max_ping", "bot_autokickping", times(pingUnit))
	k.setNumber("require_verified", "bot_requirespoofchecks", flag)
	k.setNumber("autosave", "bot_autosave", flag)
	k.setNumber("downloads", "bot_allowdownloads", func(n int) string {
		return literal(cmp.Or(map[int]string{0: "off", 2: "request"}[n], "on"))
	})
	c.writeText("greeting", "bot_motdfile", "motd.txt")
	c.writeText("loaded_text", "bot_gameloadedfile", "gameloaded.txt")
	c.writeText("game_over_text", "bot_gameoverfile", "gameover.txt")
}

func (c *converter) writeManager() {
	c.fail(c.add("\n[manager]"))
	if c.Bot == legacy.Ghost {
		c.fail(c.add("only_admins_host = true # as in GHost++"))
	}
	c.host.setNumber("reserve_admins", "bot_reserveadmins", flag)
	c.main.setNumber("reserve_friends", "bnet_holdfriends", flag)
	if len(c.Blocked) > 0 {
		c.fail(c.add("blocklist = " + literal(BlockListFile)))
	}
}

func (c *converter) writeText(name, key, usual string) {
	const sent = 8
	path := c.named(c.host, key, usual)
	file := filepath.Base(path)
	var lines []string
	for _, line := range slices.DeleteFunc(c.lines(path), func(line string) bool { return line == "" }) {
		if len(lines) == sent {
			c.skip(file, fmt.Sprint("lines after the first ", sent), "the old bot sent no more either")
			break
		}
		if strings.Contains(line, "{{region}}") {
			line = strings.ReplaceAll(line, "{{region}}", cmp.Or(c.host.text("bot_region"), "eu"))
		}
		lines = append(lines, "  "+literal(c.checked(file, "the text", line))+",\n")
	}
	if len(lines) == 0 {
		return
	}
	if err := c.add(fmt.Sprintf("%s = [\n%s]", name, strings.Join(lines, ""))); err != nil {
		c.skip(file, "the text", err.Error())
	}
}

// writeMaps gives the default map.
func (c *converter) writeMaps() string {
	c.fail(c.add("\n[maps]"))
	defaultMap := c.aliases[strings.TrimSuffix(stats.Fold(c.host.text("bot_defaultmap")), ".cfg")]
	if defaultMap == "" {
		c.host.reject("bot_defaultmap", "no map config of that name was imported")
	} else {
		c.host.set("default", literal(defaultMap), "bot_defaultmap")
	}
	var lines []string // added at once, since each addition parses the whole config
	for _, alias := range slices.Sorted(maps.Keys(c.aliases)) {
		lines = append(lines, fmt.Sprintf("aliases.%s = %s", literal(alias), literal(c.aliases[alias])))
	}
	if len(lines) > 0 {
		c.fail(c.add(strings.Join(lines, "\n")))
	}
	return defaultMap
}

func account(k *keys, prefix string) string {
	return fmt.Sprintf("{ name = %s, password = %s }", literal(k.text(prefix+"username")), literal(k.text(prefix+"password")))
}

// writeRealm leaves a realm that cannot work as a comment, to be completed.
func (c *converter) writeRealm(prefix string) (works bool) {
	k := c.main
	address := k.text(prefix + "server")
	old := oldRealm{name: stats.Fold(cmp.Or(k.text(prefix+"serveralias"), address)), address: stats.Fold(address), id: k.text(prefix + "serverid")}
	c.realms = append(c.realms, old)
	head := fmt.Sprintf("[[realm]]\nname = %s\naddress = %s\naccount = %s", literal(old.name), literal(address), account(k, prefix))
	start := len(c.Config)
	err := c.add("\n" + head)
	if err == nil {
		c.writeRealmKeys(prefix, old.address)
		return true
	}
	k.reject(prefix+"server", "its realm is left as a comment, to be completed: "+strings.ReplaceAll(err.Error(), "\n", "; "))
	const standIn = "\n[[realm]]\nname = '-'\naddress = '-'\naccount = { name = 'stand-in', password = '-' }" // lets the other keys be checked
	c.fail(c.add(standIn))
	c.writeRealmKeys(prefix, old.address)
	entry := head + strings.TrimSuffix(strings.TrimPrefix(c.Config[start:], standIn), "\n")
	c.Config = c.Config[:start] + "\n# " + strings.ReplaceAll(entry, "\n", "\n# ") + "\n"
	return false
}

func (c *converter) writeRealmKeys(prefix, address string) {
	k := c.main
	c.writeHostAccounts(address)
	k.setText("channel", prefix+"firstchannel")
	k.set("root_admins", literal(strings.Fields(k.text(prefix+"rootadmin"))), prefix+"rootadmin")
	if !strings.EqualFold(k.text(prefix+"custom_passwordhashtype"), "pvpgn") {
		c.fail(c.add(`logon = "nls"`))
	}
	if version := c.versionName(k, prefix+"custom_war3version"); version != "" && prefix != "bnet_" {
		k.set("game_version", literal(version), prefix+"custom_war3version")
	}
	for _, pair := range [][2]string{{"exe_version", "custom_exeversion"}, {"exe_checksum", "custom_exeversionhash"}} {
		if raw := k.bytes(prefix+pair[1], 4); raw != nil {
			k.set(pair[0], literal(binary.LittleEndian.Uint32(raw)), prefix+pair[1])
		}
	}
	cdKeys := []string{k.text(prefix + "cdkeyroc"), k.text(prefix + "cdkeytft")}
	if cdKeys = slices.DeleteFunc(cdKeys, func(key string) bool { return strings.Trim(key, "Ff") == "" }); len(cdKeys) > 0 {
		k.set("cd_keys", literal(cdKeys), prefix+"cdkeyroc")
	}
	k.setText("server_name", prefix+"custom_pvpgnrealmname")
	k.setNumber("quota.max_bytes", prefix+"custom_maxmessagelength", strconv.Itoa)
}

// writeHostAccounts pools the accounts that pd-manager's hosts have on a realm.
func (c *converter) writeHostAccounts(address string) {
	var pool []string
	line := func(accounts []string) string {
		return "host_accounts = [\n  " + strings.Join(accounts, ",\n  ") + ",\n]"
	}
	for _, host := range c.hosts {
		for _, key := range slices.Sorted(maps.Keys(host.values)) {
			prefix, ok := strings.CutSuffix(key, "server")
			if !ok || !strings.HasPrefix(prefix, "bnet") || stats.Fold(host.values[key].text) != address {
				continue
			}
			host.text(key)
			more := append(slices.Clone(pool), account(host, prefix))
			if _, err := config.Parse(c.Config+line(more), ""); err != nil {
				host.reject(prefix+"username", err.Error())
			} else {
				pool = more
			}
		}
	}
	if len(pool) > 0 {
		c.fail(c.add(line(pool)))
	}
}

func (c *converter) writeLadder() {
	var owned []string
	for _, m := range c.Maps {
		if m.stats == "dota" {
			owned = append(owned, m.Name)
		}
	}
	if owned == nil {
		owned = []string{"dota*"}
	}
	c.fail(c.add(fmt.Sprintf("\n[[league]]\nname = %s\nmaps = %s", literal(legacy.Ladder), literal(owned))))
	if c.main.numberOr("dota_usenewpsrformula", 0) != 0 {
		c.main.set("rating.system", `"psr-new"`, "dota_usenewpsrformula")
	} else {
		c.main.setNumber("rating.lopsided_gap", "dota_max_win_chance_diff_gain_constant", strconv.Itoa)
	}
	const multiplier = "dota_autoban_psr_multiplier"
	if factor, err := strconv.ParseFloat(c.main.text(multiplier), 64); err != nil {
		c.main.reject(multiplier, "it is not a number")
	} else if factor > 0 {
		c.main.set("leavers.penalty_percent", literal(int(math.Round(100*factor))), multiplier)
	}
	c.host.setNumber("leavers.draw_before", "bot_ms_game_time_before_autoban", times(time.Second))
	c.host.setNumber("start.max_chance_gap", "dota_max_win_chance_diff", strconv.Itoa)
	c.host.setNumber("start.max_win_rate_gap", "dota_max_wl_diff", strconv.Itoa)
	c.host.setNumber("votes.kick_percent", "bot_votekickpercentage", strconv.Itoa)
	if c.host.numberOr("dota_replace_autoban_with_psr_penalty", 0) != 0 {
		c.host.set("bans.first", `"off"`, "dota_replace_autoban_with_psr_penalty")
	}
}

// writeEloLeagues makes a league of each category of scores, which only MySQL holds.
func (c *converter) writeEloLeagues() {
	owned, kinds := map[string][]string{}, map[string]string{}
	for _, m := range c.Maps {
		if m.category != "" && m.stats != "" {
			owned[m.category], kinds[m.category] = append(owned[m.category], m.Name), m.stats
		}
	}
	for _, name := range slices.Sorted(maps.Keys(owned)) {
		err := c.add(fmt.Sprintf("\n[[league]]\nname = %s\nkind = %s\nmaps = %s\nrating.system = \"elo\"\n"+
			"modes = [] # GHost++ rated any mode and teams, and banned no leaver\nteam_sizes = []\nbans.first = \"off\"",
			literal(name), literal(kinds[name]), literal(owned[name])))
		if err != nil {
			c.skip("leagues", name, err.Error())
		}
	}
}

func (c *converter) writeAutohost(defaultMap string) {
	k := c.main
	games, players, name := k.numberOr("autohost_maxgames", 0), k.numberOr("autohost_startplayers", 0), k.text("autohost_gamename")
	if games == 0 || players == 0 || name == "" {
		return // GHost++ did not autohost either
	}
	entry := fmt.Sprintf("\n[[autohost]]\nmap = %s\nname = %s\nstart_at = %d\nmax_games = %d", literal(defaultMap), literal(name), players, games)
	if err := c.add(entry); err != nil {
		k.reject("autohost_gamename", err.Error())
	}
}
