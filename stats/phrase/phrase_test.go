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

func TestReadRecoversTheFormAndAnyText(t *testing.T) {
	const other, form phrase.Form = "Ban #%s (old)", "Ban #%s, for good. Reason: %s"
	rapid.Check(t, func(t *rapid.T) {
		reason := string(rapid.SliceOf(rapid.Byte()).Draw(t, "reason")) + ", for good. Reason: %s"
		format, args := phrase.Read(form.Fill("7", reason), other, form).Parts()
		assert.Equal(t, string(form), format)
		assert.Equal(t, []any{"7", reason}, args)
	})
}

func TestTextOfNoFormStaysAsItIs(t *testing.T) {
	assert.Equal(t, "100%s sure", phrase.Read("100%s sure", "%s left early").String())
}

func TestListKeepsItsOrder(t *testing.T) {
	assert.Equal(t, "a, 2, c", phrase.List(phrase.New("a"), phrase.New("%d", 2), phrase.New("c")).String())
}
