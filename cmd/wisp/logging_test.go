package main

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABlockedLogDelaysNobodyAndCountsWhatItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		log, flush := newLogger(w, slog.LevelInfo)
		log.Info("line")
		synctest.Wait() // the first line is now stuck in the pipe
		for range logBacklog + 7 {
			log.Info("line")
		}
		go func() {
			flush()
			w.Close()
		}()
		written, err := io.ReadAll(r)
		require.NoError(t, err)
		assert.Equal(t, 1+logBacklog, strings.Count(string(written), "msg=line"))
		assert.Contains(t, string(written), `dropped" lines=7`)
	})
}

func TestABlockedLogDoesNotPreventExit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		defer r.Close()
		log, flush := newLogger(w, slog.LevelInfo)
		log.Info("line")
		start := time.Now()
		flush()
		assert.Equal(t, logFlushWait, time.Since(start))
	})
}

func TestPlayersTextCannotSteerTheTerminal(t *testing.T) {
	assert.Equal(t, `Игрок "x" \x1b[2J\n\xff\u202e C:\maps`, printable("Игрок \"x\" \x1b[2J\n\xff\u202e C:\\maps"))
}
