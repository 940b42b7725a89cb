package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"wisp/stats/store"
)

const (
	scarceDisk = 1 << 30
	fullDisk   = 100 << 20
	// maxDatabaseRead keeps the doctor to about a second.
	maxDatabaseRead = 256 << 20

	descriptorsPerGame = 2   // besides one a player: the journal and a timer
	spareDescriptors   = 256 // for realms, the site, maps and the database
)

func (e *examination) checkDisk() {
	const cure = "run wisp as the folder's owner, or set data_dir to a folder that it may write"
	dir := nearestExisting(e.cfg.DataDir)
	probe, err := os.CreateTemp(dir, "wisp-doctor-")
	if err == nil {
		err = errors.Join(probe.Close(), os.Remove(probe.Name()))
	}
	var free uint64
	if err == nil {
		free, err = freeSpace(dir)
	}
	if err != nil {
		e.report(Finding{"disk", Problem, fmt.Sprintf("cannot write to %s: %v", e.cfg.DataDir, err), cure})
		return
	}
	e.report(judgeDisk(e.cfg.DataDir, free))
}

func nearestExisting(dir string) string {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return nearestExisting(filepath.Dir(dir))
	}
	return dir
}

func judgeDisk(dir string, free uint64) Finding {
	f := Finding{Check: "disk", Level: OK, Text: fmt.Sprintf("%s free for %s", humanize.IBytes(free), dir)}
	if free < scarceDisk {
		f.Level, f.Cure = Warning, "free some space, keep fewer replays with [replays], or move data_dir to a larger disk"
	}
	if free < fullDisk {
		f.Level = Problem
	}
	return f
}

func (e *examination) checkDescriptors() {
	limit := descriptorLimit()
	if e.Running != nil {
		limit = e.Running.Descriptors
	}
	perGame := uint64(e.cfg.GameVersion.Slots() + descriptorsPerGame)
	needed := uint64(e.cfg.Host.MaxGames)*perGame + spareDescriptors
	switch {
	case limit == 0:
		e.ok("descriptors", "this system sets no limit")
	case limit >= needed:
		e.ok("descriptors", "the limit of %d is enough for %d games", limit, e.cfg.Host.MaxGames)
	default:
		e.report(Finding{"descriptors", Warning,
			fmt.Sprintf("the limit of %d is enough for %d full games, and host.max_games is %d", limit, (limit-min(limit, spareDescriptors))/perGame, e.cfg.Host.MaxGames),
			fmt.Sprintf("lower host.max_games, or raise the hard limit: LimitNOFILE=%d for a service, nofile in /etc/security/limits.conf for a shell", needed)})
	}
}

func (e *examination) checkDatabase(ctx context.Context) {
	path := e.cfg.DatabasePath()
	info, err := store.Inspect(ctx, path)
	if err == nil && info.Bytes <= maxDatabaseRead {
		info, err = store.Check(ctx, path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.ok("database", "none yet; the bot will create %s", path)
	case err != nil:
		e.report(Failure("database", err, "stop the bot and put a backup back with wisp restore"))
	case info.Bytes > maxDatabaseRead:
		e.report(Finding{"database", Skipped, fmt.Sprintf("%s opens, but is too large to search for damage now; games: %d", path, info.Games),
			"every backup searches all of it; make one with wisp backup FILE"})
	default:
		e.ok("database", "%s is sound; games: %d", path, info.Games)
	}
}
