package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"wisp/bot/config"
	"wisp/stats/league"
	"wisp/stats/legacy"
)

// migrationReport is what `wisp import` prints.
type migrationReport struct {
	DryRun     bool   `json:"dry_run"`
	Config     string `json:"config"`
	NewConfig  bool   `json:"new_config"`
	Maps       int    `json:"maps"`
	NewMaps    int    `json:"new_maps"`
	Blocked    int    `json:"blocked"`
	NewBlocked int    `json:"new_blocked"`
	legacy.Counts
	Skipped     []*skipGroup `json:"skipped"`
	SkippedFile string       `json:"skipped_file"`

	list *bufio.Writer
}

// skipGroup is what was left out of one file or table for one reason.
type skipGroup struct {
	Where string   `json:"where"`
	Why   string   `json:"why"`
	Count int      `json:"count"`
	First []string `json:"first"`
}

func newMigrationReport(configPath string, dryRun bool) *migrationReport {
	return &migrationReport{
		DryRun: dryRun, Config: configPath, Counts: legacy.Counts{Leagues: []string{}}, Skipped: []*skipGroup{}, list: bufio.NewWriter(io.Discard),
	}
}

func (r *migrationReport) openList() (closeList func() error, err error) {
	if r.SkippedFile == "" {
		return r.list.Flush, nil
	}
	if err := os.MkdirAll(filepath.Dir(r.SkippedFile), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(r.SkippedFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	r.list.Reset(file)
	return func() error { return errors.Join(r.list.Flush(), file.Close()) }, nil
}

func (r *migrationReport) skip(s legacy.Skip) {
	const kept = 100
	fmt.Fprintln(r.list, printable(s.Where+": "+s.What+": "+s.Why))
	i := slices.IndexFunc(r.Skipped, func(g *skipGroup) bool { return g.Where == s.Where && g.Why == s.Why })
	if i < 0 {
		i, r.Skipped = len(r.Skipped), append(r.Skipped, &skipGroup{Where: s.Where, Why: s.Why})
	}
	group := r.Skipped[i]
	if group.Count++; group.Count <= kept {
		group.First = append(group.First, s.What)
	}
}

func (r *migrationReport) print(out *console, cfg *config.Config) error {
	const shown = 5
	for _, g := range r.Skipped {
		items := strings.Join(g.First[:min(shown, g.Count)], ", ")
		if g.Count > shown {
			items += fmt.Sprintf(" and %d more", g.Count-shown)
		}
		out.line("skipped in %s: %s: %s", g.Where, items, g.Why)
	}
	rows := [][]string{{"", "found", "new"}}
	for _, kind := range []struct {
		name       string
		found, new int
	}{
		{"maps", r.Maps, r.NewMaps}, {"blocked addresses", r.Blocked, r.NewBlocked}, {"admins", r.Admins, r.NewAdmins},
		{"bans", r.Bans, r.NewBans}, {"games", r.Games, r.NewGames},
	} {
		added := "-"
		if !r.DryRun {
			added = fmt.Sprint(kind.new)
		}
		rows = append(rows, []string{kind.name, fmt.Sprint(kind.found), added})
	}
	if err := out.table(append(rows, []string{"ratings", fmt.Sprint(r.Ratings), "-"})); err != nil {
		return err
	}
	for _, name := range r.Leagues {
		if !slices.ContainsFunc(cfg.Leagues, func(l league.Rules) bool { return strings.EqualFold(l.Name, name) }) {
			out.line("The config has no league %q. To play on with its ratings, add a [[league]] of that name.", name)
		}
	}
	switch {
	case r.DryRun:
		out.line("This was a dry run, so nothing was imported.")
	case r.NewConfig:
		out.line("Wrote %s. Look it over, then run wisp doctor.", r.Config)
	default:
		out.line("Kept %s as it was.", r.Config)
	}
	if r.SkippedFile == "" {
		out.line("Add --skipped FILE for a list of all that would be skipped.")
	} else {
		out.line("%s lists all that was skipped.", r.SkippedFile)
	}
	return nil
}

// gamesBar appears with the first game, and only on a terminal.
type gamesBar struct {
	terminal io.Writer
	bar      *progressbar.ProgressBar
}

func importBar(out *console) *gamesBar {
	if file, ok := out.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &gamesBar{terminal: file}
	}
	return &gamesBar{}
}

func (b *gamesBar) show(done, total int) {
	if b.terminal == nil {
		return
	}
	if b.bar == nil {
		b.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(b.terminal), progressbar.OptionSetDescription("games"),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = b.bar.Set(done) // the import does not depend on the terminal
}

func (b *gamesBar) clear() {
	if b.bar != nil {
		fmt.Fprintln(b.terminal)
	}
}
