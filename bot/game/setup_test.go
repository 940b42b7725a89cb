package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/game"
)

func TestEveryWrongOptionIsNamed(t *testing.T) {
	o := game.DefaultOptions()
	require.NoError(t, o.Validate())
	o.Downloads, o.MaxLatency, o.StartVotePercent, o.Greeting = "yes", 15*time.Millisecond, 101, make([]string, 9)
	for _, key := range []string{"downloads", "max_latency", "start_vote_percent", "greeting"} {
		assert.ErrorContains(t, o.Validate(), key)
	}
}
