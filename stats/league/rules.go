// Package league holds a league's settings, and its rules as pure functions.
//
// A running game is described by the same stats.Game as a stored one, filled in
// as far as it has come, with Duration as the present game time. So what a
// player is told and what is booked come from the same code.
package league

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"wisp/stats/rating"
)

// Kind says how a league's maps report results.
type Kind string

// The kinds.
const (
	DotA  Kind = "dota"
	W3MMD Kind = "w3mmd"
)

// Rules is one [[league]] of the config. It is plain data that survives gob and
// JSON. All methods but WithDefaults expect the defaults to be filled in.
type Rules struct {
	Name string `toml:"name"`
	Kind Kind   `toml:"kind"`
	// Maps are catalog names, in which * and ? are wildcards.
	Maps []string `toml:"maps"`
	// Modes are the words of which a mode may be made. With none, any mode is allowed.
	Modes []string `toml:"modes"`
	// TeamSizes gives the players of each team. With none, any equal teams may start.
	TeamSizes []int          `toml:"team_sizes"`
	Rating    rating.Options `toml:"rating"`
	Start     Limits         `toml:"start"`
	Votes     Votes          `toml:"votes"`
	Leavers   Leavers        `toml:"leavers"`
	Bans      Bans           `toml:"bans"`
	Season    Season         `toml:"season"`
}

// Limits keep uneven teams from starting. They are in percentage points; 0 is off.
type Limits struct {
	MaxChanceGap  int `toml:"max_chance_gap"`
	MaxWinRateGap int `toml:"max_win_rate_gap"`
}

// Leavers says what leaving does. Times are play time, which in DotA starts with the creeps.
type Leavers struct {
	// DrawBefore is the time before which any leave draws the game.
	DrawBefore Span `toml:"draw_before"`
	// ShortBy is how many players a team must lose for bans to end.
	ShortBy Amount `toml:"short_by"`
	// CountAfter is the time after which a game still counts when a team falls that short.
	CountAfter Span `toml:"count_after"`
	// AncientPercent is the health at which an ancient is as good as lost.
	AncientPercent Amount `toml:"ancient_percent"`
	// PenaltyPercent is the share of the normal loss that a leaver pays.
	PenaltyPercent Amount `toml:"penalty_percent"`
	// FaultDrops lost connections within FaultWindow are a fault, and no quit.
	FaultDrops  Amount `toml:"fault_drops"`
	FaultWindow Span   `toml:"fault_window"`
}

// Season says how ratings pass into a new season.
type Season struct {
	// KeepPercent is the share that a player keeps of their distance from a newcomer's rating.
	KeepPercent int `toml:"keep_percent"`
}

// Carry gives the rating with which a player begins a new season.
func (r *Rules) Carry(last int) int {
	start := r.Rating.Initial()
	return start + (last-start)*r.Season.KeepPercent/100
}

// Owns tells whether the map with this catalog name belongs to the league. A
// pattern may leave out the map's folder and its extension.
func (r *Rules) Owns(mapName string) bool {
	full := strings.ToLower(mapName)
	bare := strings.TrimSuffix(strings.TrimSuffix(full, ".w3x"), ".w3m")
	for _, pattern := range r.Maps {
		pattern = glob.Replace(strings.ToLower(pattern))
		for _, name := range []string{full, bare, path.Base(full), path.Base(bare)} {
			if matches, _ := path.Match(pattern, name); matches { // glob makes no bad pattern
				return true
			}
		}
	}
	return false
}

// glob takes their meaning from brackets, which are common in the names of maps.
var glob = strings.NewReplacer(`[`, `\[`, `\`, `\\`)

// WithDefaults fills in what was not set. Call it once, on what the config
// gave: a list that was written empty stays so, but gob forgets that it was written.
func (r Rules) WithDefaults() Rules {
	r.Kind = Kind(strings.ToLower(string(cmp.Or(r.Kind, DotA))))
	r.Rating.System = rating.System(strings.ToLower(string(r.Rating.System)))
	l := &r.Leavers
	if r.Kind == DotA {
		fillList(&r.Modes, "ap", "ar", "rd", "sd", "cd", "cm", "em")
		fillList(&r.TeamSizes, 5, 5)
		fill(&r.Rating.System, rating.PSR)
		fill(&r.Votes.ForfeitAfter, Span(25*time.Minute))
		fill(&l.DrawBefore, Span(6*time.Minute))
		fill(&l.CountAfter, Span(15*time.Minute))
	}
	fill(&r.Rating.System, rating.Elo)
	fill(&r.Rating.Start, r.Rating.Initial())
	fill(&r.Votes.ForfeitAfter, Span(5*time.Minute))
	fill(&l.DrawBefore, Span(2*time.Minute))
	fill(&l.CountAfter, Span(5*time.Minute))
	fill(&l.ShortBy, 2)
	fill(&l.AncientPercent, 50)
	fill(&l.PenaltyPercent, 100)
	fill(&l.FaultDrops, 3)
	fill(&l.FaultWindow, Span(30*time.Second))
	r.Votes = r.Votes.WithDefaults()
	r.Bans = r.Bans.withDefaults()
	return r
}

func fill[T comparable](setting *T, value T) { *setting = cmp.Or(*setting, value) }

func fillList[T any](setting *[]T, values ...T) {
	if *setting == nil {
		*setting = values
	}
}

// Validate names the first setting that is wrong, and its cure.
func (r *Rules) Validate() error {
	if strings.TrimSpace(r.Name) == "" {
		return errors.New(`a league has no name; give it one, as name = "ladder"`)
	}
	err := cmp.Or(r.validateGames(), r.validatePercentages(), r.Bans.validate())
	if wrong := r.Rating.Validate(); err == nil && wrong != nil {
		err = fmt.Errorf("rating.%w", wrong)
	}
	if err != nil {
		return fmt.Errorf("league %q: %w", r.Name, err)
	}
	return nil
}

func (r *Rules) validateGames() error {
	players := 0
	for _, size := range r.TeamSizes {
		players += min(size, rating.MaxPlayers)
	}
	switch {
	case r.Kind != DotA && r.Kind != W3MMD:
		return fmt.Errorf("kind %q is unknown; write %q or %q", r.Kind, DotA, W3MMD)
	case len(r.Maps) == 0 || slices.Contains(r.Maps, ""):
		return errors.New(`maps must name the league's maps, as maps = ["dota*"]`)
	case slices.ContainsFunc(r.Modes, func(word string) bool { return plainMode(word) == "" }):
		return errors.New("modes holds an empty word; remove it")
	case len(r.TeamSizes) > 0 && (len(r.TeamSizes) < 2 || slices.Min(r.TeamSizes) < 1 || players > rating.MaxPlayers):
		return fmt.Errorf("team_sizes must list two or more teams with at most %d players in all, as [5, 5]", rating.MaxPlayers)
	case r.Kind == DotA && len(r.TeamSizes) > 0 && (len(r.TeamSizes) > 2 || slices.Max(r.TeamSizes) > 5):
		return errors.New(`team_sizes: DotA has two teams of at most 5; for another map write kind = "w3mmd"`)
	case r.Leavers.FaultDrops == 1:
		return errors.New("leavers.fault_drops = 1 would excuse anybody who pulls the plug; write 2 or more, or 0 for off")
	}
	return nil
}

func (r *Rules) validatePercentages() error {
	return cmp.Or(
		percentage("start.max_chance_gap", r.Start.MaxChanceGap, 100),
		percentage("start.max_win_rate_gap", r.Start.MaxWinRateGap, 100),
		percentage("votes.forfeit_percent", r.Votes.ForfeitPercent.Int(), 100),
		percentage("votes.remake_percent", r.Votes.RemakePercent.Int(), 100),
		percentage("votes.kick_percent", r.Votes.KickPercent.Int(), 100),
		percentage("leavers.ancient_percent", r.Leavers.AncientPercent.Int(), 99),
		percentage("leavers.penalty_percent", r.Leavers.PenaltyPercent.Int(), 1000),
		percentage("season.keep_percent", r.Season.KeepPercent, 100),
	)
}

func percentage(key string, value, most int) error {
	if value < 0 || value > most {
		return fmt.Errorf("%s is %d; write 0 to %d", key, value, most)
	}
	return nil
}
