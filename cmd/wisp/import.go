package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"wisp/bot/config"
	"wisp/bot/convert"
	"wisp/stats"
	"wisp/stats/legacy"
	"wisp/stats/store"
)

type importCmd struct {
	Ghost     importGhostCmd `cmd:"" help:"Take over GHost++'s settings, maps and database."`
	PDManager importPDCmd    `cmd:"" name:"pd-manager" help:"Take over pd-manager's settings, maps and database."`
}

type importGhostCmd struct {
	importFlags
	OnlyVerified bool `help:"Credit games only to names that passed the spoof check."`
}

type importPDCmd struct {
	importFlags
	Host []string `placeholder:"FILE" sep:"none" help:"A host's config; repeat for each (default: DIR/slave_cfgs/*.cfg)."`
}

type importFlags struct {
	configFlag
	Dir          string            `arg:"" help:"The old bot's folder, which is only read."`
	Cfg          string            `placeholder:"FILE" help:"The config that the old bot was started with, if not the usual one."`
	DryRun       bool              `help:"Read and report everything, and write nothing."`
	NoDatabase   bool              `help:"Take only settings, maps and the block list."`
	Realm        map[string]string `placeholder:"OLD=NAME" help:"The realm of an address or id in the old database; repeat for each."`
	League       map[string]string `placeholder:"OLD=NAME" help:"The league that gets a category of ratings."`
	Encoding     string            `placeholder:"NAME" help:"Code page of the old text, such as windows-1251 (default: UTF-8)."`
	MySQLServer  string            `name:"mysql-server" placeholder:"ADDR" help:"Host, host:port or socket, in place of db_mysql_server."`
	MySQLCharset string            `name:"mysql-charset" placeholder:"NAME" help:"Character set of the old bot's connection (default: latin1 for GHost++, else utf8mb4)."`
	Skipped      string            `placeholder:"FILE" help:"Where to list all that was skipped (default: import-skipped.txt in the data folder; none in a dry run)."`
	JSON         bool              `help:"Print JSON."`
}

func (c *importGhostCmd) Run(ctx context.Context, out *console) error {
	return c.run(ctx, out, convert.Options{Bot: legacy.Ghost}, c.OnlyVerified)
}

func (c *importPDCmd) Run(ctx context.Context, out *console) error {
	return c.run(ctx, out, convert.Options{Bot: legacy.PDManager, Hosts: c.Host}, false)
}

// migration is one import, with everything checked that can be before the first write.
type migration struct {
	*importFlags
	setup    *convert.Setup
	cfg      *config.Config
	importer *legacy.Importer // nil without a database
	report   *migrationReport
}

func (f *importFlags) run(ctx context.Context, out *console, from convert.Options, onlyVerified bool) (err error) {
	from.Dir, from.Main = f.Dir, f.Cfg
	if from.Encoding, err = codePage(f.Encoding); err != nil {
		return err
	}
	m := &migration{importFlags: f, report: newMigrationReport(cmp.Or(f.Config, config.DefaultFile), f.DryRun)}
	if m.setup, err = convert.Read(from); err != nil {
		return err
	}
	if err := m.settleConfig(); err != nil {
		return err
	}
	bar := importBar(out)
	if !f.NoDatabase {
		source, err := m.openSource(ctx)
		if err != nil {
			return err
		}
		defer source.Close()
		m.importer, err = legacy.Prepare(ctx, source, legacy.Options{
			Bot: from.Bot, Realms: m.realms(), Leagues: f.League, Encoding: from.Encoding, OnlyVerified: onlyVerified,
			BanAddresses: m.setup.BanAddresses, Skipped: m.report.skip, Progress: bar.show,
		})
		if err != nil {
			return err
		}
		defer m.importer.Close()
	}
	err = m.carryOut(ctx)
	bar.clear()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted after %d new games; run the same command to go on", m.report.NewGames)
	} else if err != nil {
		return err
	}
	if f.JSON {
		return out.json(m.report)
	}
	return m.report.print(out, m.cfg)
}

func codePage(name string) (page encoding.Encoding, err error) {
	if name != "" {
		if page, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("--encoding %q is no code page; name one like windows-1251, windows-1254, gbk or euc-kr", name)
		}
	}
	return page, nil
}

// settleConfig takes the config that is there, or else the one that will be written.
func (m *migration) settleConfig() (err error) {
	path := m.report.Config
	m.cfg, err = config.Load(path)
	if m.report.NewConfig = errors.Is(err, fs.ErrNotExist); m.report.NewConfig {
		m.cfg, err = config.Parse(m.setup.Config, filepath.Dir(path))
		err = cmp.Or(m.setup.Garbled, err)
	}
	if err != nil {
		return err
	}
	if m.report.SkippedFile = m.Skipped; m.DryRun {
		return m.checkOutside(m.Skipped)
	}
	m.report.SkippedFile = cmp.Or(m.Skipped, filepath.Join(m.cfg.DataDir, "import-skipped.txt"))
	if m.cfg.Maps.Dir == "" {
		return fmt.Errorf("%s has no map folder; set dir in [maps]", path)
	}
	if runs, _ := botRuns(m.cfg); runs { // a folder that cannot be read fails at the first write
		return fmt.Errorf("a bot is running on %s; stop it, since the import would keep its database busy", m.cfg.DataDir)
	}
	return m.checkOutside(m.report.SkippedFile, m.cfg.DataDir, m.cfg.Maps.Dir, m.cfg.Manager.Blocklist, path)
}

// checkOutside refuses to write below the old bot's folder, by whatever link.
func (m *migration) checkOutside(paths ...string) error {
	old, err := os.Stat(m.Dir)
	if err != nil {
		return err
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == "" }) {
		dir, err := filepath.Abs(path)
		for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if target, err := filepath.EvalSymlinks(dir); err == nil {
				dir = target
			}
			if stat, err := os.Stat(dir); err == nil && os.SameFile(stat, old) {
				return fmt.Errorf("%s is in the old bot's folder, which is never written to; run this from a new folder, or name one with -c FOLDER/wisp.toml", path)
			}
		}
	}
	return nil
}

func (m *migration) openSource(ctx context.Context) (*legacy.Source, error) {
	if m.setup.SQLite != "" {
		return legacy.OpenSQLite(ctx, m.setup.SQLite)
	}
	at := m.setup.MySQL
	at.Server, at.Charset = cmp.Or(m.MySQLServer, at.Server), cmp.Or(m.MySQLCharset, at.Charset)
	return legacy.OpenMySQL(ctx, at)
}

func (m *migration) realms() map[string]string {
	known := m.setup.Realms(m.cfg)
	names := maps.Clone(known)
	for old, name := range m.Realm {
		names[stats.Fold(old)] = cmp.Or(known[stats.Fold(name)], name)
	}
	return names
}

func (m *migration) carryOut(ctx context.Context) (err error) {
	closeList, err := m.report.openList()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeList()) }()
	for _, skip := range m.setup.Skipped {
		m.report.skip(skip)
	}
	m.report.Maps, m.report.Blocked = len(m.setup.Maps), len(m.setup.Blocked)
	var db *store.Store
	if !m.DryRun {
		if err := m.writeFiles(ctx); err != nil {
			return err
		}
		if db, err = store.Open(ctx, m.cfg.DatabasePath()); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		if err := db.SetLeagues(ctx, m.cfg.Leagues); err != nil {
			return err
		}
	}
	if m.importer != nil {
		m.report.Counts, err = m.importer.Run(ctx, db)
	}
	return err
}

func (m *migration) writeFiles(ctx context.Context) error {
	if err := m.writeBlockList(); err != nil {
		return err
	}
	if m.report.NewConfig {
		if err := m.setup.WriteConfig(m.report.Config); err != nil {
			return err
		}
	}
	for _, file := range m.setup.Maps {
		switch err := cmp.Or(ctx.Err(), file.Write(m.cfg.Maps.Dir)); {
		case errors.Is(err, fs.ErrExist):
			m.report.skip(legacy.Skip{Where: "maps", What: file.Name, Why: "what the map folder has of it is kept"})
		case err != nil:
			return err
		default:
			m.report.NewMaps++
		}
	}
	return nil
}

func (m *migration) writeBlockList() error {
	path := m.cfg.Manager.Blocklist
	if len(m.setup.Blocked) == 0 {
		return nil
	} else if path == "" {
		m.report.skip(legacy.Skip{Where: "block list", What: "every address", Why: "the config names no file for it; set blocklist in [manager]"})
		return nil
	}
	err := m.setup.WriteBlockList(path)
	if errors.Is(err, fs.ErrExist) {
		m.report.skip(legacy.Skip{Where: "block list", What: "every address", Why: path + " is there already, and is kept"})
		return nil
	}
	m.report.NewBlocked = len(m.setup.Blocked)
	return err
}
