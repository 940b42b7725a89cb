package manager_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/store"
)

// The model below shares no code with the product. It knows each game's story, and applies the manual's rules to it.

type tale struct {
	names  []string
	winner int // team, or -1 for a draw
	leaver int // seat, or -1
	void   bool
}

type modelRecord struct{ rating, games, wins, losses, draws int }

// modelStake is the classic PSR formula.
func modelStake(own, other []float64, r float64) (gain, loss int) {
	strength := func(team []float64) (sum float64) {
		for _, x := range team {
			sum += math.Pow(x, 6.5)
		}
		return math.Pow(sum, 1/6.5)
	}
	p := 1 / (1 + math.Pow(2.7182, -(strength(own)-strength(other))/80))
	mean := (own[0] + own[1] + own[2] + own[3] + own[4]) / 5
	k := (100 - min(max(r-mean-50, 0), 100)) / 100 * min(max((1600-r)/8+20, 10), 40)
	return max(int(math.Ceil((1-p)*k)), 1), max(int(math.Floor(p*k)), 1)
}

func modelStandings(tales []tale) map[string]*modelRecord {
	records := map[string]*modelRecord{}
	for _, g := range tales {
		if g.void {
			continue
		}
		var teams [2][]float64
		for seat, name := range g.names {
			if records[name] == nil {
				records[name] = &modelRecord{rating: 1500}
			}
			teams[seat/5] = append(teams[seat/5], float64(records[name].rating))
		}
		for seat, name := range g.names {
			r, team := records[name], seat/5
			change := 0
			gain, loss := modelStake(teams[team], teams[1-team], float64(r.rating))
			switch r.games++; g.winner {
			case -1:
				r.draws++
			case team:
				r.wins, change = r.wins+1, gain
			default:
				r.losses, change = r.losses+1, -loss
			}
			if seat == g.leaver {
				change = -loss
			}
			r.rating += change
		}
	}
	return records
}

// modelBan is for a season that is too short for points to decay, and in which nobody earns a discount.
func modelBan(earlier int) time.Duration { return time.Duration(min(7, 1+earlier)) * 24 * time.Hour }

// invent gives a game and its story.
func invent(dice *rand.Rand, id int, names []string) (*stats.Game, tale) {
	story := tale{names: names, winner: dice.IntN(2), leaver: -1}
	g := dotaGame(strconv.Itoa(id), names, story.winner)
	switch chance := dice.IntN(100); {
	case chance < 10:
		story.leaver = dice.IntN(10)
		g.Players[story.leaver].LeftAt = 25 * time.Minute
	case chance < 15:
		story.leaver, story.winner = dice.IntN(10), -1
		g.Players[story.leaver].LeftAt = creepsAt + 3*time.Minute
	case chance < 30:
		g.DotA.Winner, g.Events = "", g.Events[:1]
		g.Vote = &stats.Vote{Kind: stats.VoteForfeit, Team: uint8(1 - story.winner), At: 30 * time.Minute}
		g.Players[dice.IntN(10)].LeftAt = 31 * time.Minute // free, since the game is decided
	case chance < 36:
		g.Vote, story.winner = &stats.Vote{Kind: stats.VoteRemake, At: 4 * time.Minute}, -1
	}
	return g, story
}

func TestASeasonOf500GamesMatchesASimpleModel(t *testing.T) {
	const players, forged, neverRuled = 120, 200, 300
	leagueStory(t, func(t *testing.T, w *world) {
		dice, bans := rand.New(rand.NewPCG(6, 500)), map[string][]time.Time{} // their ends
		var tales []tale
		for id := 1; id <= 500; id++ {
			time.Sleep(time.Hour)
			var names []string
			for _, n := range dice.Perm(players) {
				name := fmt.Sprint("p", n)
				ends := bans[name]
				banned := len(ends) > 0 && ends[len(ends)-1].After(time.Now())
				if len(names) < 10 {
					ban := w.lookup(east(name), "192.0.2.1", "").Ban
					require.Equal(t, banned, ban.Bars(), "%s at game %d: %v", name, id, ban)
					if !banned {
						names = append(names, name)
					}
				}
			}
			g, story := invent(dice, id, names)
			if id == forged || id == neverRuled { // a client claims Scourge, though Sentinel won
				g, story = dotaGame(g.Key, names, 1), tale{names: names, leaver: -1, void: id == neverRuled}
				g.Disputes = []string{"the clients reported different winners"}
			}
			w.play(g)
			if tales = append(tales, story); story.leaver >= 0 {
				name := names[story.leaver]
				bans[name] = append(bans[name], time.Now().Add(modelBan(len(bans[name]))))
			}
		}
		require.Len(t, w.root("pending"), 2)
		w.root(fmt.Sprintf("setwinner %d sentinel", forged))

		want := modelStandings(tales)
		require.Len(t, want, players)
		require.Greater(t, len(bans), 30)
		for name, record := range want {
			got, err := w.db.Standing(t.Context(), "ladder", east(name))
			require.NoError(t, err)
			assert.Equal(t, *record, modelRecord{got.Rating, got.Games, got.Wins, got.Losses, got.Draws}, name)
			history, err := w.db.BanHistory(t.Context(), east(name), store.Page{})
			require.NoError(t, err)
			require.Len(t, history, len(bans[name]), name)
			for i, ban := range history {
				assert.WithinDuration(t, bans[name][len(history)-1-i], ban.Until, 0, name)
			}
		}
	})
}
