// Package catalog is the map folder: it indexes, searches and watches it, and
// loads maps with their settings.
package catalog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"wisp/w3gs"
)

// Options is [maps] of wisp.toml.
type Options struct {
	Dir        string            `toml:"dir"`
	ScriptsDir string            `toml:"scripts_dir"` // common.j and blizzard.j; optional
	Default    string            `toml:"default"`     // for players who chose no map
	Aliases    map[string]string `toml:"aliases"`     // a short name for anything that Search settles
}

// Errors of Load for a name that does not settle on one map.
var (
	ErrNotFound  = errors.New("no such map")
	ErrAmbiguous = errors.New("several maps match")
)

// Catalog is safe for concurrent use.
type Catalog struct {
	opts   Options
	log    *slog.Logger
	opened time.Time
	settle time.Duration
	index  atomic.Pointer[index]

	mu    sync.Mutex
	cache map[string]*cached

	watcher  *fsnotify.Watcher // nil if the system has none to give
	problems map[string]bool   // of the last scan, so that each is logged once
	stop     func()
	stopped  chan struct{}
}

// Open indexes the folder by file names alone and follows it until Close. A
// folder that is not there yet is logged, and picked up when it appears.
func Open(opts Options, log *slog.Logger) (*Catalog, error) { return open(opts, log, settleTime) }

func open(opts Options, log *slog.Logger, settle time.Duration) (*Catalog, error) {
	if stat, err := os.Stat(opts.Dir); err == nil && !stat.IsDir() {
		return nil, fmt.Errorf("maps: %s is a file; set dir to the folder that holds the maps", opts.Dir)
	}
	done := make(chan struct{})
	c := &Catalog{
		opts: opts, log: log, opened: time.Now(), settle: settle, cache: map[string]*cached{},
		stop: sync.OnceFunc(func() { close(done) }), stopped: make(chan struct{}),
	}
	if opts.Dir == "" {
		c.index.Store(newIndex(nil, nil))
		close(c.stopped)
		return c, nil
	}
	var err error
	if c.watcher, err = fsnotify.NewWatcher(); err != nil {
		log.Warn("cannot watch the map folder, so it is read again at intervals", "error", err)
	}
	go c.follow(c.scan(), done)
	return c, nil
}

// Close stops following the folder. Loaded maps stay usable.
func (c *Catalog) Close() error {
	c.stop()
	<-c.stopped
	if c.watcher == nil {
		return nil
	}
	return c.watcher.Close()
}

// Len is the number of maps.
func (c *Catalog) Len() int { return len(c.index.Load().entries) }

// Search gives the names that match, best first: slash paths below the folder.
// There is exactly one if the query settles it. A word may have a typo; a
// version number may not. An empty query matches every map.
func (c *Catalog) Search(query string) []string { return c.index.Load().search(query) }

// Load loads the map that name settles on, as for Search. A name with its extension must be exact, but for letter case.
func (c *Catalog) Load(name string, version w3gs.Version) (*Map, error) {
	const shown = 3
	index := c.index.Load()
	found := index.search(name)
	if isMapFile(name) { // a file that is gone must not turn into a similar one
		found = index.exact(name)
	}
	if len(found) == 0 || name == "" {
		return nil, explain(name, fmt.Errorf("%w; check the name, or put the file in the map folder", ErrNotFound))
	} else if len(found) > 1 {
		return nil, explain(name, fmt.Errorf("%w, such as %s; give more of the name", ErrAmbiguous, strings.Join(found[:min(shown, len(found))], ", ")))
	}
	return c.load(index.byName[found[0]], version)
}

func (c *Catalog) load(f *entry, version w3gs.Version) (*Map, error) {
	path := filepath.Join(c.opts.Dir, f.name)
	stat, err := os.Stat(path)
	if _, standIn := standsFor(f.config); standIn && errors.Is(err, os.ErrNotExist) {
		m, err := loadAbsent(f.name, filepath.Join(c.opts.Dir, f.config), version)
		if err != nil {
			return nil, err
		}
		return hostable(m)
	}
	if err != nil {
		return nil, explain(f.name, err)
	}
	if c.unsettled(stat) {
		return nil, explain(f.name, ErrChanging)
	}
	parsed, fresh, err := c.cached(f.name).load(path, stat, version, c.opts.ScriptsDir)
	if err != nil {
		return nil, explain(f.name, err)
	}
	m, err := configure(f.name, parsed, filepath.Join(c.opts.Dir, f.config))
	if err != nil {
		return nil, err
	}
	if fresh {
		for _, warning := range m.Warnings {
			c.log.Warn("map loaded with a warning", "map", f.name, "warning", warning)
		}
	}
	return hostable(m)
}

func (c *Catalog) cached(name string) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cache[name] == nil {
		c.cache[name] = new(cached)
	}
	return c.cache[name]
}
