package phrase_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"wisp/stats/phrase"
)

func TestDurationReadsInEnglishAsGoWritesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.IntRange(0, 200_000).Draw(t, "seconds")) * time.Second
		assert.Equal(t, d.String(), phrase.Duration(d).String())
	})
}

func TestListKeepsItsOrder(t *testing.T) {
	assert.Equal(t, "a, 2, c", phrase.List(phrase.New("a"), phrase.New("%d", 2), phrase.New("c")).String())
}
