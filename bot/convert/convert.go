// Package convert turns the config files of GHost++ and pd-manager into wisp's.
package convert

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"wisp/bot/config"
	"wisp/stats"
	"wisp/stats/legacy"
	"wisp/w3gs"
)

// Options says where an old bot's files are.
type Options struct {
	Bot legacy.Bot
	Dir string
	// Main is the config that the bot was started with, if not the usual one.
	Main string
	// Hosts are the files of pd-manager's hosts, if not the usual ones.
	Hosts []string
	// Encoding is the code page of files without a byte order mark. Nil is UTF-8.
	Encoding encoding.Encoding
}

// Setup is an old bot's settings in wisp's terms.
type Setup struct {
	Config  string // the text of a wisp.toml
	Maps    []Map
	Blocked []string // addresses
	Skipped []legacy.Skip
	// Garbled says which text is not UTF-8. Config is then not fit to be written.
	Garbled error

	SQLite       string // the database's path; empty if it is MySQL
	MySQL        legacy.MySQL
	BanAddresses bool

	realms []oldRealm
}

// oldRealm is a realm as the old database spells it.
type oldRealm struct{ name, address, id string }

// Realms gives the realm of cfg for each spelling that the old database is known to use.
func (s *Setup) Realms(cfg *config.Config) map[string]string {
	names := map[string]string{}
	for _, r := range cfg.Realms {
		host, _, err := net.SplitHostPort(r.Address)
		if err != nil {
			host = r.Address
		}
		names[stats.Fold(r.Name)], names[stats.Fold(host)] = r.Name, r.Name
	}
	for _, old := range s.realms {
		if name := cmp.Or(names[old.address], names[old.name]); name != "" {
			names[old.address], names[cmp.Or(old.id, old.address)] = name, name
		}
	}
	return names
}

// converter collects a Setup. After the first failure it goes on, but to no effect.
type converter struct {
	Options
	Setup
	err error

	// GHost++ has one set of keys. pd-manager has the manager's, and a set for each host.
	main, host *keys
	hosts      []*keys
	sets       []*keys
	version    w3gs.Version
	aliases    map[string]string // a map config's name, for its map
	reported   map[legacy.Skip]bool
}

// Read converts what is in an old bot's folder, and writes nothing.
func Read(opts Options) (*Setup, error) {
	c := &converter{Options: opts, aliases: map[string]string{}, reported: map[legacy.Skip]bool{}}
	if c.readKeys(); c.err != nil {
		return nil, c.err
	}
	c.readVersion()
	c.readDatabase()
	c.readMaps()
	c.readBlockList()
	c.writeConfig()
	for _, set := range c.sets {
		set.reportUnused()
	}
	if c.err != nil {
		return nil, cmp.Or(c.Garbled, c.err)
	}
	return &c.Setup, nil
}

func (c *converter) skip(where, what, why string) {
	if skip := (legacy.Skip{Where: where, What: what, Why: why}); !c.reported[skip] {
		c.Skipped, c.reported[skip] = append(c.Skipped, skip), true
	}
}

func (c *converter) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *converter) readKeys() {
	if c.Bot == legacy.Ghost {
		defaults, own := c.find("default.cfg"), cmp.Or(c.Main, c.find("ghost.cfg"))
		if defaults == "" && own == "" {
			c.fail(fmt.Errorf("%s has neither ghost.cfg nor default.cfg; name GHost++'s folder, or its config with --cfg", c.Dir))
		}
		c.main = c.keys(defaults, own)
		c.host = c.main
		return
	}
	manager := cmp.Or(c.Main, c.find("pd-manager.cfg"), c.find("manager/pd-manager.cfg"))
	if manager == "" {
		c.fail(fmt.Errorf("%s has no pd-manager.cfg; name pd-manager's folder, or the manager's config with --cfg", c.Dir))
	}
	c.main = c.keys(manager)
	files := c.Hosts
	if len(files) == 0 {
		files = c.list(c.find("slave_cfgs"), ".cfg")
	}
	if len(files) == 0 {
		files = []string{c.find("ghost.cfg")}
	}
	for _, file := range files {
		c.hosts = append(c.hosts, c.keys(cmp.Or(c.find("ghost/default.cfg"), c.find("default.cfg")), file))
	}
	c.host = c.hosts[0]
}

func (c *converter) readVersion() {
	c.version = w3gs.DefaultVersion
	key := "lan_war3version"
	if c.main.text("bnet_username") != "" && c.host.text("bnet_custom_war3version") != "" || c.host.text(key) == "" {
		key = "bnet_custom_war3version"
	}
	if text := c.versionName(c.host, key); text != "" {
		version, err := w3gs.ParseVersion(text)
		if err = cmp.Or(err, version.Hostable()); err != nil {
			c.host.reject(key, err.Error())
		} else {
			c.version = version
		}
	}
	if lan := c.versionName(c.host, "lan_war3version"); lan != "" && lan != c.versionName(c.host, key) {
		c.host.reject("lan_war3version", "LAN games take game_version, which is the realm's")
	}
}

func (c *converter) versionName(from *keys, key string) string {
	minor, ok := from.number(key)
	if !ok {
		return ""
	}
	if c.host.numberOr("bot_tft", 1) == 0 {
		return fmt.Sprintf("1.%d roc", minor)
	}
	return fmt.Sprintf("1.%d", minor)
}

func (c *converter) readDatabase() {
	const byAddress, byEither = 2, 3
	k := c.main
	if c.Bot == legacy.Ghost {
		method := k.numberOr("bot_banmethod", 1)
		c.BanAddresses = method == byAddress || method == byEither
		if !strings.EqualFold(k.text("db_type"), "mysql") {
			name := cmp.Or(k.text("db_sqlite3_file"), "ghost.dbs")
			c.SQLite = cmp.Or(c.find(name), c.path(name))
			return
		}
	}
	c.MySQL = legacy.MySQL{
		Server: cmp.Or(k.text("db_mysql_server"), "localhost"), Database: cmp.Or(k.text("db_mysql_database"), "ghost"),
		User: k.text("db_mysql_user"), Password: k.text("db_mysql_password"), Charset: "latin1",
	}
	if c.Bot == legacy.PDManager {
		c.MySQL.Charset = "utf8mb4"
	}
	if port := k.numberOr("db_mysql_port", 0); port != 0 {
		c.MySQL.Port = fmt.Sprint(port)
	}
}

func (c *converter) readBlockList() {
	seen := map[netip.Addr]bool{}
	for _, set := range slices.Concat([]*keys{c.main}, c.hosts) {
		file := c.named(set, "bot_ipblacklistfile", "ipblacklist.txt")
		for _, line := range c.lines(file) {
			switch address, err := netip.ParseAddr(line); {
			case line == "" || line[0] == '#' || seen[address]:
			case err != nil:
				c.skip(filepath.Base(file), line, "it is not one address, so the old bot ignored it too")
			default:
				seen[address] = true
				c.Blocked = append(c.Blocked, line)
			}
		}
	}
}
