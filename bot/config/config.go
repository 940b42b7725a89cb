// Package config reads wisp.toml, which is made of each package's own options.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"wisp/bot/host"
	"wisp/bot/lang"
	"wisp/bot/link/natslink"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/maps/tomlfile"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/discord"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/web"
	"wisp/w3gs"
	"wisp/w3gs/lan"
)

// DefaultFile is read when no file is named.
const DefaultFile = "wisp.toml"

const maxFileSize = 1 << 20

// Config is a whole wisp.toml.
type Config struct {
	DataDir     string        `toml:"data_dir"`
	GameVersion w3gs.Version  `toml:"game_version"`
	Language    lang.Language `toml:"language"`

	Host     host.Options        `toml:"host"`
	Manager  manager.Options     `toml:"manager"`
	Maps     catalog.Options     `toml:"maps"`
	LAN      lan.Options         `toml:"lan"`
	Web      web.Options         `toml:"web"`
	Discord  discord.Options     `toml:"discord"`
	Replays  archive.Options     `toml:"replays"`
	Backups  store.BackupOptions `toml:"backups"`
	Cluster  natslink.Options    `toml:"cluster"`
	Leagues  []league.Rules      `toml:"league"`
	Realms   []realm.Options     `toml:"realm"`
	Autohost []manager.Autohost  `toml:"autohost"`
}

// Default gives the settings of an empty file in the current folder.
func Default() *Config {
	return &Config{
		DataDir:     "wisp-data",
		GameVersion: w3gs.DefaultVersion,
		Host:        host.DefaultOptions(),
		Manager:     manager.DefaultOptions(),
		Maps:        catalog.Options{Dir: "maps"},
		LAN:         lan.DefaultOptions(),
		Web:         web.DefaultOptions(),
	}
}

// Load reads and checks the file at path. Passwords stay as written until
// ExpandPasswords, so that reading results needs none.
func Load(path string) (*Config, error) {
	text, err := read(path)
	if err != nil {
		return nil, err
	}
	c, err := Parse(text, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse is Load for the text of a file in the folder dir.
func Parse(text, dir string) (*Config, error) {
	c := Default()
	if err := tomlfile.Decode(text, c); err != nil {
		return nil, err
	}
	for _, p := range c.paths() {
		if *p != "" && !filepath.IsAbs(*p) {
			*p = filepath.Join(dir, *p)
		}
	}
	return c, c.Complete()
}

func read(path string) (string, error) {
	text, err := tomlfile.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		if absolute, absErr := filepath.Abs(path); absErr == nil {
			path = absolute
		}
		return "", fmt.Errorf("there is no config at %s (%w); name one with -c FILE", path, fs.ErrNotExist)
	} else if err != nil {
		return "", fmt.Errorf("cannot read the config: %w", err)
	}
	return text, nil
}

func (c *Config) paths() []*string {
	paths := []*string{&c.DataDir, &c.Cluster.CAFile, &c.Maps.Dir, &c.Maps.ScriptsDir, &c.Manager.Blocklist, &c.Manager.Countries, &c.Manager.SavesDir, &c.Backups.Dir}
	for i := range c.Realms {
		paths = append(paths, &c.Realms[i].GameDir)
	}
	return paths
}

// Complete hands the game version down to realms and autohost entries that
// have none, fills in the leagues' defaults, and reports the first setting that cannot work.
func (c *Config) Complete() error {
	if c.DataDir == "" {
		return errors.New(`data_dir is empty; name a folder, such as "wisp-data"`)
	}
	if err := c.GameVersion.Hostable(); err != nil {
		return fmt.Errorf("game_version: %w", err)
	}
	err := cmp.Or(checkAddress("host.listen", c.Host.Listen), c.Host.Validate(), c.LAN.Validate(), c.Web.Validate(), c.Backups.Validate(), c.completeRealms(), c.completeCluster(), c.completeLeagues())
	if err == nil && c.Web.Listen != "" {
		err = checkAddress("web.listen", c.Web.Listen)
	}
	if err != nil {
		return err
	}
	for i := range c.Autohost {
		entry := &c.Autohost[i]
		entry.GameVersion = cmp.Or(entry.GameVersion, c.GameVersion)
		entry.StartAt = cmp.Or(entry.StartAt, w3gs.MaxSlots)
		if err := entry.Validate(); err != nil {
			return fmt.Errorf("autohost, entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (c *Config) completeRealms() error {
	names := map[string]bool{}
	for i := range c.Realms {
		r := &c.Realms[i]
		r.GameVersion = cmp.Or(r.GameVersion, c.GameVersion)
		if err := r.Validate(); err != nil {
			return err
		}
		if stats.Fold(r.Name) == stats.LAN {
			return fmt.Errorf("a realm cannot be called %q, which stands for LAN players; choose another name", r.Name)
		}
		if names[stats.Fold(r.Name)] {
			return fmt.Errorf("two realms are called %q; players are told apart by it, so give each its own name", r.Name)
		}
		names[stats.Fold(r.Name)] = true
	}
	return nil
}

func (c *Config) completeLeagues() error {
	names := map[string]bool{}
	for i := range c.Leagues {
		rules := &c.Leagues[i]
		*rules = rules.WithDefaults()
		if err := rules.Validate(); err != nil {
			return err
		}
		if names[stats.Fold(rules.Name)] {
			return fmt.Errorf("two leagues are called %q; standings are kept by it, so give each its own name", rules.Name)
		}
		names[stats.Fold(rules.Name)] = true
	}
	return nil
}

func checkAddress(key, address string) error {
	_, port, _ := net.SplitHostPort(address) // a failure leaves no port
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf(`%s: %q is not an address and a port; write it like "127.0.0.1:6200", or ":6200" for every address`, key, address)
	}
	return nil
}

var envReference = regexp.MustCompile(`^\$\{(\w+)\}$`)

// ExpandPasswords replaces each password that reads ${NAME} with that environment variable.
func (c *Config) ExpandPasswords() error {
	var err error
	expand := func(secret *string, user string) {
		if match := envReference.FindStringSubmatch(*secret); match == nil || err != nil {
			return
		} else if value := os.Getenv(match[1]); value != "" {
			*secret = value
		} else {
			err = fmt.Errorf("%s needs the environment variable %s, which is not set; set it, or write its value in the config", user, match[1])
		}
	}
	for i := range c.Realms {
		r := &c.Realms[i]
		user := fmt.Sprintf("realm %q", r.Name)
		expand(&r.Account.Password, user)
		for j := range r.HostAccounts {
			expand(&r.HostAccounts[j].Password, user)
		}
	}
	expand(&c.Cluster.Invitation, "cluster.invitation")
	return err
}

// DatabasePath is the SQLite file.
func (c *Config) DatabasePath() string { return filepath.Join(c.DataDir, "wisp.db") }

// ReplayDir is the folder of saved replays.
func (c *Config) ReplayDir() string { return filepath.Join(c.DataDir, "replays") }
