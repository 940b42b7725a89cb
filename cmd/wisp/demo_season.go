package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"wisp/maps/catalog"
	"wisp/maps/mapgen"
	"wisp/maps/w3map"
	"wisp/stats/store"
	"wisp/stats/store/sample"
	"wisp/w3gs"
)

func demoSeason() sample.Season {
	return sample.Season{Games: 900, Players: 80, Seed: 1, End: time.Now()}
}

// demoObjectNames are map members that give the season's heroes and items invented names.
func demoObjectNames() map[string][]byte {
	const gamesToSeeAll = 50
	season, heroes, items := demoSeason(), map[string]bool{}, map[string]bool{}
	for n := range gamesToSeeAll {
		for _, p := range season.Game(n).DotA.Players {
			heroes[p.Hero] = true
			for _, item := range p.Items {
				items[item] = true
			}
		}
	}
	return map[string][]byte{
		`Units\CampaignUnitStrings.txt`: demoNameTable(heroes,
			[]string{"Tide", "Grave", "Sun", "Thorn", "Glacier", "Void", "Dune"}, []string{"Warden", "Reaver", "Oracle", "Stalker", "Titan", "Witch"}),
		`Units\ItemStrings.txt`: demoNameTable(items, []string{"Swift", "Arcane", "Dire", "Ivory"}, []string{"Boots", "Blade", "Orb", "Mail", "Staff"}),
	}
}

// demoSeasonMap is the map that the simulated season was played on.
func demoSeasonMap(version w3gs.Version) (*catalog.Map, error) {
	name := demoSeason().Game(0).Map
	parsed, err := w3map.Parse(mapgen.Generate(mapgen.Spec{Name: name, DotA: true, Files: demoObjectNames()}), version, w3map.Scripts{})
	if err != nil {
		return nil, err
	}
	m, err := catalog.New(name+".w3x", parsed, catalog.Config{})
	if err == nil {
		m.File = name
	}
	return m, err
}

// demoNameTable pairs words from two lists, whose lengths have no common factor.
func demoNameTable(codes map[string]bool, first, second []string) (table []byte) {
	for i, code := range slices.Sorted(maps.Keys(codes)) {
		table = fmt.Appendf(table, "[%s]\r\nName=%s %s\r\n", code, first[i%len(first)], second[i%len(second)])
	}
	return table
}

// fillSite stores the season, and some reports for the admin desk.
func (d *demo) fillSite(ctx context.Context) error {
	season := demoSeason()
	d.story.plain("Filling the site with a simulated season of %d games...", season.Games)
	if err := season.Fill(ctx, d.bot.store); err != nil {
		return err
	}
	for i, reason := range []string{"simulated report: fed on purpose", "simulated report: stood in the base all game"} {
		g := season.Game(season.Games - 1 - i)
		_, err := d.bot.store.FileReport(ctx, store.Complaint{
			GameKey: g.Key, GameName: g.Name, GameTime: g.Duration / 2, By: g.Players[0].Identity, Player: g.Players[1].Identity, Reason: reason,
		})
		if err != nil && !errors.Is(err, store.ErrExists) {
			return err
		}
	}
	d.story.plain("Watch at %s", d.bot.siteURL())
	return nil
}
