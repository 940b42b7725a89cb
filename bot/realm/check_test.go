package realm

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
)

var verified = []Verdict{{Kind: Verified}}

func elsewhere(detail string) []Verdict { return []Verdict{{Elsewhere, detail}} }

func TestTenSilentJoinersAreVerified(t *testing.T) {
	for name, c := range map[string]struct {
		realm        practice.Options
		pool, wheres int
		within       time.Duration
	}{
		"by notices":                 {},
		"by notices from the server": {realm: practice.Options{NoticesFromServer: true}},
		"by a lone account asking":   {practice.Options{NoWatch: true}, 0, 10, 11 * time.Second},
		"by a pool asking":           {practice.Options{NoWatch: true}, 2, 10, firstAskAfter},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, c.realm, func(t *testing.T, w *world) {
				l := w.advertise("League 1")
				var results []*record[Verdict]
				for i, u := range w.users(10) {
					if i%2 == 0 { // the realm may hear of the join before or after the lobby does
						u.join("League 1")
						pass(0)
					}
					verdicts, _ := claim(l, strings.ToUpper(u.name))
					results = append(results, verdicts)
					u.join("League 1")
				}
				pass(c.within)
				for _, verdicts := range results {
					assert.Equal(t, verified, verdicts.all())
				}
				assert.Equal(t, c.wheres, w.network.timesSent("/where"))
				assert.NotContains(t, w.log.String(), "flooding")
			}, withPool(c.pool))
		})
	}
}

func TestOwnWhisperProvesAName(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		l := w.advertise("League 1")
		for i, u := range w.users(len(proofWords)) {
			whisper := []string{"/w bot ", "/w bot1 "}[i%2] + strings.ToUpper(proofWords[i])
			if i == 0 {
				u.say(whisper)
				pass(time.Second)
			}
			verdicts, _ := claim(l, u.name)
			if i > 0 {
				u.say(whisper)
			}
			pass(0)
			assert.Equal(t, verified, verdicts.all(), whisper)
		}
	}, withPool(1))
}

func TestImpostorIsPlacedElsewhere(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		l := w.advertise("League 1")
		w.user("idle")
		w.user("gone").Close()
		w.user("near").host("League 10")
		w.user("lost").join("No such game")
		for name, where := range map[string]string{
			"idle": `in channel "League"`, "gone": "offline", "near": "in another game", "lost": "online but in no game",
			"nobody": "unknown to the realm", "idle x": "unknown to the realm", "#1": "unknown to the realm", "BOT1": "one of the bot's own",
		} {
			verdicts, _ := claim(l, name)
			pass(9 * time.Second)
			assert.Equal(t, elsewhere(where), verdicts.all(), name)
		}
	}, withPool(1))
}

func TestClientThatTellsTheRealmLateIsNotFailed(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		verdicts, _ := claim(w.advertise("League 1"), "ann")
		pass(8 * time.Second)
		ann.join("League 1")
		pass(time.Minute)
		assert.Equal(t, verified, verdicts.all())
	}, withoutWatch)
}

func TestNobodyIsFailedForOurOwnOutage(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		w.network.deafen()
		ann.join("League 1")
		verdicts, _ := claim(l, "ann")
		pass(5 * time.Second)
		w.network.setDown(true)
		pass(10 * time.Minute)
		assert.Empty(t, verdicts.all())
		w.network.setDown(false)
		pass(5 * time.Second)
		assert.Equal(t, verified, verdicts.all())
	}, withoutWatch)
}

func TestUnreadableAnswersFailNobody(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		ann.join("League 1")
		verdicts, _ := claim(l, "ann")
		pass(10 * time.Minute)
		assert.Empty(t, verdicts.all())
		assert.Equal(t, 1, w.network.timesSent("/lang enUS"))
		assert.Less(t, w.network.timesSent("/where"), 20)
		assert.Equal(t, 1, strings.Count(w.log.String(), "set patterns"))
	}, withoutWatch, func(o *Options) { o.Patterns.Game = `(?P<user>\S+) plays (?P<place>.*)` })
}

func TestChecksGoBeforeChatAndEndWithThePlayer(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		ann.join("League 1")
		w.Whisper("ann", strings.Join(numbered(20), "\n"))
		left, cancel := claim(l, "leaver")
		verdicts, _ := claim(l, "ann")
		pass(time.Second)
		cancel()
		pass(5 * time.Second)
		assert.Equal(t, verified, verdicts.all())
		pass(time.Minute)
		assert.Empty(t, left.all())
		assert.Zero(t, w.network.timesSent("/where leaver"))
		assert.Len(t, ann.texts(bncs.EventWhisper), 20)
	}, withoutWatch)
}

func TestNoticeFromAnotherUserProvesNothing(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		w.user("ann")
		verdicts, _ := claim(w.advertise("League 1"), "ann")
		w.user("bob").say(`/w bot Watched user ann has entered a Warcraft III Frozen Throne game named "League 1".`)
		pass(time.Minute)
		assert.Equal(t, elsewhere(`in channel "League"`), verdicts.all())
		assert.Empty(t, w.unread())
	})
}

func TestProofIsNotLeftForTheNextClaimant(t *testing.T) {
	for name, prove := range map[string]func(*user, *Listing){
		"used": func(ann *user, l *Listing) {
			ann.say("/w bot sc")
			pass(0)
			_, cancel := claim(l, "ann")
			cancel()
		},
		"old": func(ann *user, _ *Listing) {
			ann.say("/w bot sc")
			pass(evidenceLifetime)
		},
		"overtaken": func(ann *user, _ *Listing) {
			ann.join("League 1")
			require.NoError(ann.tb, ann.JoinChannel(ann.tb.Context(), testChannel))
			pass(0)
		},
	} {
		simulate(t, practice.Options{}, func(t *testing.T, w *world) {
			l := w.advertise("League 1")
			prove(w.user("ann"), l)
			verdicts, _ := claim(l, "ann")
			pass(time.Minute)
			assert.Equal(t, elsewhere(`in channel "League"`), verdicts.all(), name)
		})
	}
}

func TestLocationDecidesBetweenTwoLobbies(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		honest, _ := claim(w.advertise("One"), "ann")
		impostor, _ := claim(w.advertise("Two"), "ann")
		ann.join("One")
		ann.say("/w bot sc")
		pass(0)
		assert.Empty(t, honest.all())
		pass(time.Minute)
		assert.Equal(t, verified, honest.all())
		assert.Equal(t, elsewhere("in another game"), impostor.all())
	}, withPool(2), withoutWatch)
}

func TestStartedGameOfTheSameNameProvesNothing(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, started := w.user("ann"), w.advertise("League")
		claim(started, "ann")
		ann.join("League")
		pass(0)
		started.Close()
		impostor, _ := claim(w.advertise("League"), "ann")
		pass(time.Minute)
		assert.Empty(t, impostor.all())
	})
}

func TestCodeArrivesUntilThePlayerLeaves(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, l := w.user("ann"), w.advertise("League 1")
		verdicts, cancel := claim(l, "ann")
		ann.join("League 1")
		pass(time.Minute)
		ann.say("/w bot sc K7QX")
		pass(0)
		cancel()
		ann.say("/w bot sc LATE")
		pass(0)
		assert.Equal(t, []Verdict{{Kind: Verified}, {Coded, "K7QX"}}, verdicts.all())
	})
}

func TestFormerNamePassesOnlyThoseWhoCameUnderIt(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann, bob, l := w.user("ann"), w.user("bob"), w.advertise("Old")
		ann.join("Old")
		bob.join("Old")
		before, _ := claim(l, "ann")
		require.NoError(t, l.Rename(t.Context(), "New", true))
		just, _ := claim(l, "bob")
		pass(renameGrace)
		w.user("cat").host("Old")
		late, _ := claim(l, "cat")
		pass(time.Minute)
		assert.Equal(t, verified, before.all())
		assert.Equal(t, verified, just.all())
		assert.Equal(t, elsewhere("in another game"), late.all())
	}, withoutWatch)
}
