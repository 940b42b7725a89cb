package browse

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/store/sample"
)

func TestListingsRunFromNewestToOldestWithTheWinnerAsBooked(t *testing.T) {
	ctx, start := t.Context(), time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	s, err := store.Open(ctx, filepath.Join(t.TempDir(), "wisp.db"))
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.SetLeagues(ctx, []league.Rules{sample.Rules()}))
	for i, hour := range []int{2, 1, 2, 2, 0} {
		g := sample.Season{Games: 1, Players: 10}.Game(0)
		g.Key, g.StartedAt, g.DotA.Winner, g.Vote = fmt.Sprint(i), start.Add(time.Duration(hour)*time.Hour), stats.Sentinel, nil
		g.Disputes = []string{"why"}[:i%2]
		_, err := s.SaveGame(ctx, g)
		require.NoError(t, err)
	}
	_, err = s.SetWinner(ctx, store.Terminal, 2, 1, "")
	require.NoError(t, err)

	var lines []string
	for page := (store.Page{Size: 2}); len(lines) < 5; {
		games, err := New(s).Listings(ctx, "", page)
		require.NoError(t, err)
		require.Len(t, games, min(2, 5-len(lines)))
		for _, g := range games {
			lines, page.Before = append(lines, fmt.Sprintf("%d %d %s %t", g.ID, g.Players, g.Winner, g.Disputed)), g.ID
		}
	}
	assert.Equal(t, []string{"4 10  true", "3 10 sentinel false", "1 10 sentinel false", "2 10 scourge true", "5 10 sentinel false"}, lines)
}
