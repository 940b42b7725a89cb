package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"wisp/bot/config"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/store"
	"wisp/stats/tally"
)

type replayCmd struct {
	Inspect replayInspectCmd `cmd:"" help:"Show a replay's players and result."`
	Import  replayImportCmd  `cmd:"" help:"Store the games of replays."`
}

type replayInspectCmd struct {
	File string `arg:"" help:"A .w3g file."`
	gameView
}

type replayReport struct {
	Version  uint32 `json:"version"`
	Build    uint16 `json:"build"`
	Duration int64  `json:"duration_ms"`
	stats.Report
}

func (c *replayInspectCmd) Run(out *console) error {
	game, stamp, err := tally.ReplayFile(c.File)
	if err != nil {
		return err
	}
	if c.JSON {
		return out.json(replayReport{stamp.Number, stamp.Build, stamp.Duration.Milliseconds(), game.Report()})
	}
	return c.print(out, game, [][]string{
		{"game", game.Name},
		{"map", game.MapPath},
		{"version", fmt.Sprintf("%s, build %d", game.Version, stamp.Build)},
	})
}

type replayImportCmd struct {
	configFlag
	Paths []string `arg:"" name:"path" help:"Replays, and folders to search for them."`
	Realm string   `placeholder:"NAME" help:"Credit the games to the players' accounts on this realm (default: to nobody)."`
	JSON  bool     `help:"Print JSON."`
}

type importReport struct {
	Imported   []importedFile `json:"imported"`
	Duplicates []importedFile `json:"duplicates"`
	Failed     []string       `json:"failed"`
}

type importedFile struct {
	File string `json:"file"`
	ID   int64  `json:"id"`
}

func (c *replayImportCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	if err := checkImportRealm(cfg, c.Realm); err != nil {
		return err
	}
	files, unreadable := archive.Find(c.Paths)
	if len(files)+len(unreadable) == 0 {
		return fmt.Errorf("found no .w3g file in %s", strings.Join(c.Paths, ", "))
	}
	db, err := store.Open(ctx, cfg.DatabasePath())
	if err != nil {
		return err
	}
	defer db.Close()
	// The limits are left to the bot: applying them reads the whole folder.
	importer := archive.Importer{Store: db, Replays: archive.New(cfg.ReplayDir(), archive.Options{}), Realm: c.Realm}
	report, err := importFiles(ctx, out, importer, files, unreadable)
	if c.JSON {
		err = errors.Join(err, out.json(report))
	} else {
		out.line("%d imported, %d already stored, %d unreadable", len(report.Imported), len(report.Duplicates), len(report.Failed))
	}
	if err == nil && len(report.Failed) > 0 {
		return fmt.Errorf("could not read %d of %d files", len(report.Failed), len(files)+len(unreadable))
	}
	return err
}

// checkImportRealm catches a slip that would credit games to accounts nobody has.
func checkImportRealm(cfg *config.Config, name string) error {
	known := []string{stats.LAN}
	for _, r := range cfg.Realms {
		known = append(known, stats.Fold(r.Name))
	}
	if name != "" && !slices.Contains(known, stats.Fold(name)) {
		return fmt.Errorf("the config has no realm %q; give --realm one of: %s", name, strings.Join(known, ", "))
	}
	return nil
}

// importFiles names each bad file as it comes, and shows a terminal the progress.
func importFiles(ctx context.Context, out *console, importer archive.Importer, files []string, unreadable []error) (importReport, error) {
	terminal, isFile := out.stderr.(*os.File)
	bar := progressbar.NewOptions(max(len(files), 1),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(terminal.Fd()))), progressbar.OptionSetWriter(out.stderr),
		progressbar.OptionSetDescription("importing"), progressbar.OptionShowCount())
	defer func() { _ = bar.Clear() }()
	report := importReport{Imported: []importedFile{}, Duplicates: []importedFile{}, Failed: []string{}}
	fail := func(err error) {
		_ = bar.Clear()
		fmt.Fprintln(out.stderr, "skipped", printable(err.Error()))
		report.Failed = append(report.Failed, err.Error())
	}
	for _, err := range unreadable {
		fail(err)
	}
	err := importer.Import(ctx, files, func(o archive.Outcome) {
		switch {
		case o.Unreadable != nil:
			fail(o.Unreadable)
		case o.IsNew:
			report.Imported = append(report.Imported, importedFile{o.File, o.ID})
		default:
			report.Duplicates = append(report.Duplicates, importedFile{o.File, o.ID})
		}
		_ = bar.Add(1)
	})
	return report, err
}
