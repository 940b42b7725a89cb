package league

import (
	"errors"
	"slices"
	"time"
)

// Bans says how long leavers are banned.
type Bans struct {
	// First is the length for a player without points. Off means that nobody is banned.
	First Span `toml:"first"`
	// Step is added for every PointsPerStep held, up to Longest.
	Step          Span   `toml:"step"`
	PointsPerStep Amount `toml:"points_per_step"`
	Longest       Span   `toml:"longest"`
	// Points is what each ban adds.
	Points Amount `toml:"points"`
	// Decay is the time without a new ban that removes one point.
	Decay     Span       `toml:"decay"`
	Discounts []Discount `toml:"discounts"`
}

// Discount shortens the bans of players with at least so many games.
type Discount struct {
	Games   int `toml:"games"`
	Percent int `toml:"percent"`
}

func (b Bans) withDefaults() Bans {
	fill(&b.First, Span(day))
	fill(&b.Step, Span(day))
	fill(&b.PointsPerStep, 2)
	fill(&b.Longest, max(Span(7*day), b.First))
	fill(&b.Points, 2)
	fill(&b.Decay, Span(30*day))
	fillList(&b.Discounts, []Discount{{100, 10}, {1000, 20}, {2000, 30}, {3000, 40}, {4000, 50}}...)
	return b
}

func (b *Bans) validate() error {
	if b.Longest.Duration() < b.First.Duration() {
		return errors.New("bans.longest is shorter than bans.first; make it at least as long")
	}
	for i, d := range b.Discounts {
		if d.Games < 0 || i > 0 && d.Games <= b.Discounts[i-1].Games {
			return errors.New("bans.discounts must be in rising order of games, from 0 up")
		}
		if err := percentage("bans.discounts.percent", d.Percent, 100); err != nil {
			return err
		}
	}
	return nil
}

// Held gives a player's points at now, from the times of their automatic bans
// in any order. Leave out a ban that was lifted, and its points are gone too.
func (b *Bans) Held(banned []time.Time, now time.Time) int {
	points, since := 0, time.Time{}
	for _, at := range slices.SortedFunc(slices.Values(banned), time.Time.Compare) {
		if !at.After(now) {
			points, since = b.decayed(points, at.Sub(since))+b.Points.Int(), at
		}
	}
	return b.decayed(points, now.Sub(since))
}

func (b *Bans) decayed(points int, clean time.Duration) int {
	if b.Decay <= 0 {
		return points
	}
	return points - int(min(int64(points), int64(clean/b.Decay.Duration())))
}

// Length is the ban of a leaver who held so many points before, and has played so many league games.
func (b *Bans) Length(points, games int) time.Duration {
	length := b.First.Duration()
	if length > 0 && b.Step > 0 && b.PointsPerStep > 0 {
		step, longest := b.Step.Duration(), b.Longest.Duration()
		steps := min(int64(points/b.PointsPerStep.Int()), int64(longest/step))
		length = min(length+time.Duration(steps)*step, longest)
	}
	discount := 0
	for _, d := range b.Discounts {
		if games >= d.Games {
			discount = d.Percent
		}
	}
	return length / 100 * time.Duration(100-discount)
}

// BanEnd gives the end of a new ban, which follows one that runs until running.
func BanEnd(now, running time.Time, length time.Duration) time.Time {
	if running.After(now) {
		return running.Add(length)
	}
	return now.Add(length)
}
