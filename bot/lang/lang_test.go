package lang

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/stats/phrase"
)

const german, russian, turkish Language = "de", "ru", "tr"

func TestParseTakesCodesTagsAndNames(t *testing.T) {
	for text, want := range map[string]Language{
		"de": german, "DE": german, "de-AT": german, "de_DE": german, "deutsch": german, "German": german,
		"русский": russian, "rus": russian, "Türkçe": turkish, "es-419": "es", "en": English,
		"": "", "fr": "", "uk": "", "und": "", "und-DE": "", "klingon": "", "\xff": "",
	} {
		got, ok := Parse(text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, want != "", ok, text)
	}
}

func TestAnUnknownLanguageInTheConfigNamesTheKnownOnes(t *testing.T) {
	var l Language
	require.EqualError(t, l.UnmarshalText([]byte("fr")), `wisp does not speak "fr"; choose one of: en de es ru tr`)
	require.NoError(t, l.UnmarshalText([]byte("RU")))
	assert.Equal(t, russian, l)
}

func TestPhrasesWithinPhrasesAreTranslatedAndUsersTextIsNot(t *testing.T) {
	why := phrase.New("you can forfeit in %s", phrase.Duration(90*time.Second))
	assert.Equal(t, "Keine Abstimmung: aufgeben geht in 1 Min 30 s.", german.Translate("No vote: %v.", why))
	assert.Equal(t, "Kurucu: owner.", turkish.Translate("The owner is %s.", "owner"))
	assert.Equal(t, "muted", german.Translate("%s", errors.New("muted")))
	for _, l := range []Language{"", English, "fr"} {
		assert.Equal(t, "No vote: you can forfeit in 1m30s.", l.Translate("No vote: %v.", why))
	}
}

func TestNumbersAreNotGrouped(t *testing.T) {
	assert.Equal(t, "Erledigt. Rückgängig: !undo 12345", german.Translate("Done. To take it back: !undo %d", 12345))
}

func TestASentenceStartsWithItsLanguagesCapital(t *testing.T) {
	sentence := Sentence{Of: phrase.New("a ban on a name needs its realm")}
	assert.Equal(t, "A ban on a name needs its realm.", English.Translate("%s", sentence))
	assert.Equal(t, "Для бана ника нужен сервер.", russian.Translate("%s", sentence))
	assert.Equal(t, "İsim banı için sunucusu gerek.", turkish.Translate("%s", sentence))
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		russian.load()
	}
}

func BenchmarkTranslate(b *testing.B) {
	for b.Loop() {
		russian.Translate("%s votes to drop %s (%d of %d).", "ann", "bob", 1, 5)
	}
}
