package catalog

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settleTime is how long a new file must go unchanged to count as fully copied.
	settleTime = time.Second
	// Scans that no event asks for, in settle times: network file systems send
	// no events, and a folder that is missing cannot be watched.
	idleScan, blindScan = 60, 3
)

func isMapFile(name string) bool {
	ext := path.Ext(name)
	return strings.EqualFold(ext, ".w3x") || strings.EqualFold(ext, ".w3m")
}

// unsettled tells whether a file was written to a moment ago, while the catalog was open.
func (c *Catalog) unsettled(stat fs.FileInfo) bool {
	return stat.ModTime().After(c.opened) && time.Since(stat.ModTime()).Abs() < c.settle
}

// follow scans after wait, and again whenever the folder changes.
func (c *Catalog) follow(wait time.Duration, done <-chan struct{}) {
	defer close(c.stopped)
	var (
		events <-chan fsnotify.Event
		lost   <-chan error
	)
	if c.watcher != nil {
		events, lost = c.watcher.Events, c.watcher.Errors
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for {
		select {
		case <-done:
			return
		case <-timer.C:
			wait = c.scan()
			timer.Reset(wait)
			continue
		case event := <-events:
			if !event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
				continue // the index holds only names
			}
		case <-lost:
		}
		if soon := c.settle / 4; wait > soon { // one scan serves a burst of events
			wait = soon
			timer.Reset(wait)
		}
	}
}

// walk is one pass over the folder.
type walk struct {
	*Catalog
	known     *index
	files     []file
	unsettled bool
	problems  map[string]bool
}

// scan replaces the index and says when to scan again.
func (c *Catalog) scan() time.Duration {
	w := walk{Catalog: c, known: c.index.Load(), problems: map[string]bool{}}
	w.folder("", nil)
	blind := c.watcher == nil || len(w.problems) > 0
	next := w.known
	if next == nil || !slices.Equal(next.files, w.files) {
		next = newIndex(w.files, c.opts.Aliases)
		c.index.Store(next)
	}
	for alias, target := range c.opts.Aliases {
		if n := len(next.search(alias)); n != 1 {
			w.problems[fmt.Sprintf("alias %q stands for %q, which matches %d maps; make it name one", alias, target, n)] = true
		}
	}
	for problem := range w.problems {
		if !c.problems[problem] {
			c.log.Warn("problem in the map folder", "problem", problem)
		}
	}
	c.problems = w.problems

	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.cache, func(name string, _ *cached) bool { return next.byName[name] == nil })
	switch {
	case w.unsettled:
		return c.settle / 2
	case blind:
		return blindScan * c.settle
	}
	return idleScan * c.settle
}

// folder follows links, except those that lead back to a folder above.
func (w *walk) folder(name string, above []fs.FileInfo) {
	dir := filepath.Join(w.opts.Dir, name)
	stat, err := os.Stat(dir)
	if err != nil {
		w.problems[err.Error()+"; create the folder, or correct dir in [maps]"] = true
		return
	}
	if slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, stat) }) {
		return
	}
	if w.watcher != nil { // before listing, so that no change falls between the two
		if err := w.watcher.Add(dir); err != nil {
			w.problems[fmt.Sprintf("cannot watch %s: %v", dir, err)] = true
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.problems[err.Error()] = true
	}
	spelt := make(map[string]string, len(entries))
	for _, e := range entries {
		spelt[strings.ToLower(e.Name())] = e.Name()
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".") { // also the ._x.w3x that macOS leaves behind
			continue
		}
		child, kind := path.Join(name, e.Name()), e.Type()
		if kind&fs.ModeSymlink != 0 {
			if target, err := os.Stat(filepath.Join(dir, e.Name())); err == nil {
				kind = target.Mode().Type()
			}
		}
		if kind.IsDir() {
			w.folder(child, append(above, stat))
		} else if kind.IsRegular() && isMapFile(child) && w.ready(child) {
			own := configName(e.Name())
			config := cmp.Or(spelt[strings.ToLower(own)], spelt[strings.ToLower(e.Name())+AbsentSuffix], own)
			w.files = append(w.files, file{child, path.Join(name, config)})
		} else if absent, ok := standsFor(e.Name()); ok && kind.IsRegular() && spelt[strings.ToLower(absent)] == "" {
			w.files = append(w.files, file{path.Join(name, absent), child})
		}
	}
}

// ready keeps a new file out of the index until its copy is done.
func (w *walk) ready(name string) bool {
	if w.known == nil || w.known.byName[name] != nil {
		return true
	}
	stat, err := os.Stat(filepath.Join(w.opts.Dir, name))
	if err == nil && w.Catalog.unsettled(stat) {
		w.unsettled = true
		return false
	}
	return err == nil
}
