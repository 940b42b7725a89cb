package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"wisp/maps/catalog"
	"wisp/stats/league"
	"wisp/w3gs"
)

// maxMapsLoaded keeps the doctor quick on a folder of thousands.
const maxMapsLoaded = 100

func (e *examination) checkMaps(ctx context.Context) {
	dir := e.cfg.Maps.Dir
	folder, err := catalog.Open(e.cfg.Maps, slog.New(slog.DiscardHandler))
	if err != nil {
		e.report(Failure("maps", err, "correct [maps] in the config"))
		return
	}
	defer folder.Close()
	if folder.Len() == 0 {
		e.report(Finding{"maps", Problem, "there is no map in " + dir, "copy .w3x or .w3m files there, or set maps.dir"})
		return
	}
	e.checkNamedMaps(folder)
	names := folder.Search("")
	sound := 0
	for _, name := range names[:min(len(names), maxMapsLoaded)] {
		if ctx.Err() != nil {
			return
		}
		m, err := folder.Load(name, e.cfg.GameVersion)
		if err != nil {
			f := Failure("maps", err, "replace the file, or take it out of the folder")
			f.Level = Warning
			e.report(f)
			continue
		}
		sound++
		for _, warning := range m.Warnings {
			e.report(Finding{"maps", Warning, name + ": " + warning, "try the map in a game; wisp map inspect shows what was read"})
		}
	}
	if sound == 0 {
		e.report(Finding{"maps", Problem, "no map in " + dir + " loads", "mend one of them, or add another"})
	} else {
		e.ok("maps", "%d of %d in %s loaded", sound, len(names), dir)
	}
	if len(names) > maxMapsLoaded {
		e.report(Finding{"maps", Skipped, fmt.Sprintf("only the first %d were tried", maxMapsLoaded), "try another with wisp map inspect FILE"})
	}
}

// checkNamedMaps loads the maps that the config relies on.
func (e *examination) checkNamedMaps(folder *catalog.Catalog) {
	load := func(key, name string, version w3gs.Version) {
		if _, err := folder.Load(name, version); err != nil {
			e.report(Failure("maps", fmt.Errorf("%s: %w", key, err), "name one map of "+e.cfg.Maps.Dir))
		}
	}
	if name := e.cfg.Maps.Default; name != "" {
		load("maps.default", name, e.cfg.GameVersion)
	}
	for _, alias := range slices.Sorted(maps.Keys(e.cfg.Maps.Aliases)) {
		load("maps.aliases."+alias, alias, e.cfg.GameVersion)
	}
	for _, f := range LeaguesWithoutMaps(e.cfg.Leagues, folder.Search(""), e.cfg.Maps.Dir) {
		e.report(f)
	}
	for i, entry := range e.cfg.Autohost {
		for _, name := range entry.Rotation() {
			load(fmt.Sprintf("autohost, entry %d", i+1), name, entry.GameVersion)
		}
	}
}

// LeaguesWithoutMaps warns of each league that owns none of the named maps of the folder dir.
func LeaguesWithoutMaps(leagues []league.Rules, names []string, dir string) (warnings []Finding) {
	for _, rules := range leagues {
		if !slices.ContainsFunc(names, rules.Owns) {
			warnings = append(warnings, Finding{"maps", Warning, fmt.Sprintf("league %q owns no map of %s, so it rates no game", rules.Name, dir),
				`let its maps match a whole file name, as in maps = ["dota*"]`})
		}
	}
	return warnings
}
