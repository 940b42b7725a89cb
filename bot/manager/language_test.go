package manager_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/command"
	"wisp/bot/lang"
	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
)

// polyglot runs a test against a bot that speaks Spanish, but German on the realm east.
func polyglot(t *testing.T, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.east.options.Language = "de"
		test(t, w.start(manager.Settings{DefaultMap: "6.83", Language: "es"}))
	})
}

func TestOwnChoiceGoesBeforeTheRealmsAndThatBeforeTheBots(t *testing.T) {
	polyglot(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{
			"Ann: Hier läuft wisp 1.2.", "Ann: Unbekannte Sprache. Zur Wahl: en de es ru tr default",
			"Ann: Язык: Русский. Выбор через !lang: en de es ru tr default", "Ann: Это wisp 1.2.",
		}, w.east.whisper("Ann", "!version", "!lang fr", "!lang RU", "!version"))
		for who, want := range map[stats.Identity]lang.Language{
			east("ANN"): "ru", east("Bob"): "de", {Realm: "west", Name: "Ann"}: "es", {Realm: stats.LAN, Name: "Ann"}: "es",
		} {
			assert.Equal(t, want, w.lookup(who, "192.0.2.1", "").Language, who)
		}
		assert.Contains(t, w.east.whisper("Ann", "!lang default")[0], "Sprache: Deutsch.")
		assert.Equal(t, []string{"This is wisp 1.2."}, w.root("version"))
	})
}

func TestHelpAndRefusalsBuiltFromPartsAreTranslatedThroughout(t *testing.T) {
	polyglot(t, func(t *testing.T, w *world) {
		assert.ElementsMatch(t, []string{
			"Ann: !end <number>: Beendet ein Spiel nach Nummer. Für Admins.",
			"Ann: !start geht nur in der Lobby.",
			`Ann: Keine Map passt zu "zzz"; prüfe den Namen oder lass die Datei in den Map-Ordner legen.`,
		}, w.east.whisper("Ann", "!help end", "!start", "!map zzz"))
		assert.Equal(t, []string{"Boss: Bann #1 sperrt troll noch 3 T. Grund: maphack"}, w.east.whisper("Boss", "!ban troll 3d maphack"))
	})
}

func TestAChoiceInAGameNeedsProofOfNameAndReachesThatGame(t *testing.T) {
	polyglot(t, func(t *testing.T, w *world) {
		w.lookup(east("Ann"), "192.0.2.1", "")
		ask := func(verified bool) []string {
			caller := command.Caller{Identity: east("Ann"), Place: command.InGame, Verified: verified}
			replies, err := w.Ask(t.Context(), link.Question{Caller: caller, Line: "!lang tr"})
			require.NoError(t, err)
			return replies
		}
		assert.Equal(t, []string{"Bestätige erst deinen Namen. Wie, zeigt !sc."}, ask(false))
		assert.Empty(t, w.orders)
		assert.Contains(t, ask(true)[0], "Dil: Türkçe.")
		require.Len(t, w.orders, 1)
		assert.Equal(t, lang.Language("tr"), w.orders[0].Update.Profile.Language)
	})
}
