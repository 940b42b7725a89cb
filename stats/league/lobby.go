package league

import (
	"fmt"
	"slices"
	"strings"

	"wisp/stats/phrase"
	"wisp/stats/rating"
)

// A player with fewer than provenGames decided games counts as winning newcomerWinRate percent.
const (
	provenGames     = 10
	newcomerWinRate = 35
)

// Standing is what a lobby knows of a player.
type Standing struct {
	Rating, Wins, Losses int
}

func (s Standing) winRate() float64 {
	if s.Wins+s.Losses < provenGames {
		return newcomerWinRate
	}
	return 100 * float64(s.Wins) / float64(s.Wins+s.Losses)
}

// Forecast compares a lobby's teams. Its gaps are between the highest and the
// lowest team with players, in percentage points.
type Forecast struct {
	Teams      []TeamForecast
	ChanceGap  float64
	WinRateGap float64
}

// TeamForecast is one team's prospects. Chance and WinRate are percentages.
type TeamForecast struct {
	Mean, Chance, WinRate float64
	Stakes                []rating.Stake // by player
}

// Forecast gives the figures behind !psr, !ratings and !checkbalance. teams is
// indexed by the lobby's team number, and has no observers.
func (r *Rules) Forecast(teams [][]Standing, mode string) Forecast {
	ratings := make([][]int, len(teams))
	f := Forecast{Teams: make([]TeamForecast, len(teams))}
	for t, team := range teams {
		for _, s := range team {
			ratings[t] = append(ratings[t], s.Rating)
			f.Teams[t].WinRate += s.winRate()
		}
	}
	var chances, winRates []float64
	stakes := r.Rating.Stakes(ratings, mode)
	for t, chance := range r.Rating.Chances(ratings) {
		if team := &f.Teams[t]; len(teams[t]) > 0 {
			*team = TeamForecast{rating.Mean(ratings[t]), 100 * chance, team.WinRate / float64(len(teams[t])), stakes[t]}
			chances, winRates = append(chances, team.Chance), append(winRates, team.WinRate)
		}
	}
	if len(chances) > 0 {
		f.ChanceGap, f.WinRateGap = slices.Max(chances)-slices.Min(chances), slices.Max(winRates)-slices.Min(winRates)
	}
	return f
}

// CheckStart says in words why these teams may not start, or returns nil.
func (r *Rules) CheckStart(teams [][]Standing, mode string) error {
	if err := r.checkSizes(teams); err != nil {
		return err
	}
	if _, err := r.Mode(mode); err != nil {
		return err
	}
	f := r.Forecast(teams, mode)
	if limit := r.Start.MaxChanceGap; limit > 0 && f.ChanceGap > float64(limit) {
		return phrase.New("the win chances are %.1f points apart and the limit is %d; balance the teams", f.ChanceGap, limit)
	}
	if limit := r.Start.MaxWinRateGap; limit > 0 && f.WinRateGap > float64(limit) {
		return phrase.New("the win rates are %.1f points apart and the limit is %d; swap some players", f.WinRateGap, limit)
	}
	return nil
}

func (r *Rules) checkSizes(teams [][]Standing) error {
	var sizes []int
	for _, team := range teams {
		if len(team) > 0 {
			sizes = append(sizes, len(team))
		}
	}
	switch {
	case len(r.TeamSizes) > 0 && !slices.Equal(sizes, r.TeamSizes):
		return phrase.New("this league plays %s, and the teams are %s", versus(r.TeamSizes), versus(sizes))
	case len(sizes) < 2:
		return phrase.New("a rated game needs at least two teams")
	case len(r.TeamSizes) == 0 && slices.Min(sizes) != slices.Max(sizes):
		return phrase.New("this league plays with equal teams, and they are %s", versus(sizes))
	}
	return nil
}

// versus spells sizes as 5v4.
func versus(sizes []int) string {
	sizes = append(slices.Clone(sizes), make([]int, max(2-len(sizes), 0))...)
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "v")
}

// Mode gives the mode that a player means by text, or says why the league does
// not play it. The empty mode leaves the choice to the map, so it is allowed
// only if the league lists no modes.
func (r *Rules) Mode(text string) (string, error) {
	if len(r.Modes) == 0 {
		return text, nil
	}
	mode := plainMode(text)
	if mode == "" {
		return "", phrase.New("this league needs a mode, made of: %s", strings.Join(r.Modes, " "))
	}
	if len(mode) > rating.MaxPlayers || !r.spells(mode) { // a mode takes a slot for each letter
		return "", phrase.New("this league's modes are made of: %s", strings.Join(r.Modes, " "))
	}
	return mode, nil
}

// spells tells whether mode is a chain of the league's words.
func (r *Rules) spells(mode string) bool {
	reached := make([]bool, len(mode)+1)
	reached[0] = true
	for i := range len(mode) {
		for _, word := range r.Modes {
			if word = plainMode(word); reached[i] && strings.HasPrefix(mode[i:], word) {
				reached[i+len(word)] = true
			}
		}
	}
	return reached[len(mode)]
}

var separators = strings.NewReplacer("-", "", " ", "")

func plainMode(text string) string { return separators.Replace(strings.ToLower(text)) }
