package manager

import (
	"cmp"
	"strings"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/phrase"
	"wisp/w3gs"
)

func (r request) chooseMap(c *command.Call) error {
	if !c.Has("name") {
		name, err := r.currentMap(c.Identity)
		if err == nil {
			c.Reply("Your map is %s.", name)
		}
		return err
	}
	err := r.choose(c.Identity, c.Text("name"))
	if err == nil {
		c.Reply("Map: %s.", r.user.chosenMap)
	}
	return err
}

func (r request) choose(who stats.Identity, query string) error {
	name, err := r.hostableMap(query, r.settings.Load().versionFor(who))
	switch {
	case err == nil:
		r.user.chosenMap = name
		return nil
	case r.user.chosenMap != "":
		return command.Refuse("%s Your map is still %s.", asSentence(err), r.user.chosenMap)
	}
	return asSentence(err)
}

// currentMap looks the map up again, since the folder may have changed since it was chosen.
func (r request) currentMap(who stats.Identity) (string, error) {
	chosen := r.user.chosenMap
	name, err := r.mapOrDefault(chosen, r.settings.Load().versionFor(who))
	if err == nil && chosen != "" && name != chosen { // never a look-alike in its place
		return "", command.Refuse("Your map %s is gone. Choose another with !map.", chosen)
	}
	return name, err
}

// dotaMap is the default map if that is DotA, and otherwise what "!map dota" finds.
func (r request) dotaMap(who stats.Identity) (string, error) {
	version := r.settings.Load().versionFor(who)
	if name, err := r.mapOrDefault("", version); err == nil && strings.Contains(stats.Fold(name), "dota") {
		return name, nil
	}
	return r.mapOrDefault("dota", version)
}

func (m *Manager) mapOrDefault(query string, version w3gs.Version) (string, error) {
	name, err := m.hostableMap(cmp.Or(query, m.settings.Load().DefaultMap), version)
	if err != nil {
		return "", asSentence(err)
	}
	return name, nil
}

// hostableMap gives the one map that query means, if it loads. The empty query means any.
func (m *Manager) hostableMap(query string, version w3gs.Version) (string, error) {
	switch names := m.cfg.Maps.Search(query); {
	case len(names) == 1:
		if _, err := m.cfg.Maps.Load(names[0], version); err != nil {
			return "", phrase.New("cannot host %v", err)
		}
		return names[0], nil
	case len(names) == 0 && query == "":
		return "", phrase.New("the map folder is empty; ask an admin to add a map")
	case len(names) == 0:
		return "", phrase.New("no map matches %q; check the name, or have the file put in the map folder", query)
	case query == "":
		return "", phrase.New("choose a map with !map <name>: %s", someOf(names, halfALine))
	default:
		return "", phrase.New("several maps match; give more of the name: %s", someOf(names, halfALine))
	}
}
