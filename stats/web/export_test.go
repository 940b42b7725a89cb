package web

import (
	"maps"
	"slices"
)

// APIPatterns lists the API's routes, as "GET /api/v1/games".
func (s *Site) APIPatterns() []string { return slices.Collect(maps.Keys(s.api())) }

// MaxWaiting is how many requests may wait for their turn.
const MaxWaiting = maxWaiting

// Patterns lists every route.
func (s *Site) Patterns() []string { return slices.Sorted(maps.Keys(s.routes())) }
