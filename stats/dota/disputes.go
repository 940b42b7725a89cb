package dota

import (
	"fmt"
	"time"

	"wisp/stats"
)

const (
	// fallen is the health that a destroyed ancient has surely reported. Its last
	// report, 10, is sent only if it is hit again below that.
	fallen = 25
	// clockSlack is how far the map's clock may be ahead of ours. Pauses put it behind.
	clockSlack = time.Minute
	// afterglow is how long most players stay after a real end, with a wide margin.
	afterglow = time.Minute
	// lostEvents is how many of a player's events may go missing for each client that has been the sender.
	lostEvents = 2
	// A hero cannot die more often than freeDeaths and once in each shortestLife.
	freeDeaths   = 10
	shortestLife = 20 * time.Second
	// maxEvidence is how many rejected records the timeline shows for each sender.
	maxEvidence = 20
)

// forgeries reports records that came from the wrong player. Those that only
// repeat the sender's are harmless: some variants of the map have everybody send.
func (f *Fold) forgeries() (evidence []stats.Event, disputes []string) {
	counts := map[*member]int{}
	for _, r := range f.foreign {
		if f.accepted[r.statement] {
			continue
		}
		if counts[r.from]++; counts[r.from] <= maxEvidence {
			detail := fmt.Sprintf("%s %s %d", r.group, r.key, r.value)
			evidence = append(evidence, stats.Event{At: r.at, Kind: stats.EventRejected, Detail: detail, Sender: r.from.Name})
		}
	}
	for _, m := range f.members {
		if counts[m] > 0 {
			disputes = append(disputes, fmt.Sprintf("%s sent DotA records in another player's place; %d were ignored", m.Name, counts[m]))
		}
	}
	return evidence, disputes
}

// doubts checks what the rightful senders said.
func (f *Fold) doubts(end time.Duration) []string {
	var found []string
	doubt := func(applies bool, format string, args ...any) {
		if applies {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	doubt(f.changed, "the result was reported more than once, and differently")
	doubt(f.rescued, "the result came from %s, who was not known to be the sender; -switch can cause that", f.reporter)
	if f.winner != "" {
		loser, played := f.winner.Opponent(), (f.wonAt - f.startAt).Round(time.Second)
		doubt(f.ancients[loser] > fallen, "the %s won while the ancient of the %s stood at %d%%", f.winner, loser, f.ancients[loser])
		doubt(f.clock() > played+clockSlack, "the map's clock shows %s after %s of play", f.clock(), played)
		doubt(f.playWentOn(end), "most players stayed for more than %s after the winner was reported", afterglow)
	}
	slack, unreported := 0, 0
	for _, m := range f.members {
		if m.reported {
			slack += lostEvents
		}
	}
	positions := map[int]bool{}
	for _, m := range f.seats {
		if m == nil {
			continue
		}
		if len(m.totals) == 0 {
			unreported++
		}
		p := m.result()
		doubt(positions[m.position], "%s was given another player's seat", p.Name)
		positions[m.position] = true
		doubt(min(p.Kills, p.Deaths, p.Assists, p.CreepKills, p.CreepDenies, p.NeutralKills) < 0, "%s has a negative total", p.Name)
		doubt(p.Deaths > freeDeaths+int(end/shortestLife), "%s died %d times in %s", p.Name, p.Deaths, end.Round(time.Second))
		doubt(apart(p.Kills, m.Kills) > slack || apart(p.Deaths, m.Deaths) > slack || f.assists && apart(p.Assists, m.Assists) > slack,
			"%s has %d/%d/%d kills, deaths and assists, but the events show %d/%d/%d",
			p.Name, p.Kills, p.Deaths, p.Assists, m.Kills, m.Deaths, m.Assists)
	}
	doubt(f.winner != "" && unreported > 0, "the winner came without the totals of %d of the players", unreported)
	return found
}

// playWentOn is the one check that the sender cannot pass alone.
func (f *Fold) playWentOn(end time.Duration) bool {
	present, stayed := 0, 0
	for _, m := range f.seats {
		if m == nil {
			continue
		}
		until := end
		if m.left {
			until = m.leftAt
		}
		if until >= f.wonAt {
			present++
		}
		if until > f.wonAt+afterglow {
			stayed++
		}
	}
	return stayed > 1 && 2*stayed > present
}

func apart(a, b int) int { return max(a-b, b-a) }
