package main

import (
	"slices"

	"wisp/maps/catalog"
	"wisp/w3gs"
)

// botMaps is the map folder, and maps from elsewhere that answer to their exact names.
type botMaps struct {
	*catalog.Catalog
	loose []*catalog.Map
}

func (m botMaps) Search(query string) []string {
	if slices.ContainsFunc(m.loose, func(l *catalog.Map) bool { return l.File == query }) {
		return []string{query}
	}
	return m.Catalog.Search(query)
}

func (m botMaps) Load(name string, version w3gs.Version) (*catalog.Map, error) {
	for _, loose := range m.loose {
		if loose.File == name && loose.Version == version {
			return loose, nil
		}
	}
	return m.Catalog.Load(name, version)
}
