package practice_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs"
)

const quotaExceeded = "Your message quota has been exceeded!"

func users(all []line) (names []string) {
	for _, l := range all {
		names = append(names, l.User)
	}
	return names
}

func TestChannelShowsWhoComesTalksAndGoes(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice, bob, channel := r.user("Alice"), r.user("Bob"), r.unique("League")
		alice.join(channel)

		entered := bob.join(strings.ToUpper(channel))
		assert.Equal(t, []line{{bncs.EventChannel, bob.name, channel}}, ofKind(bncs.EventChannel, entered))
		assert.ElementsMatch(t, []string{alice.name, bob.name}, users(ofKind(bncs.EventUserPresent, entered)))
		assert.Equal(t, []string{bob.name}, users(ofKind(bncs.EventUserJoined, alice.heard())))
		assert.Empty(t, bob.join(channel), "joining again does nothing")

		assert.Empty(t, bob.say("caf\xe9  \x1b ok"), "talk has no echo")
		assert.Equal(t, []line{{bncs.EventTalk, bob.name, "caf\xe9  \x1b ok"}}, alice.heard())

		bob.say("/join " + r.unique("Some where"))
		assert.Equal(t, []line{{bncs.EventUserLeft, bob.name, ""}}, alice.heard())
	})
}

func TestMissingChannelIsNotCreatedUnasked(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		channel := r.unique("Nowhere")
		reply := ask[bncs.ChatEvent](r.user("Alice"), bncs.JoinChannel{Flags: bncs.JoinExisting, Name: channel})
		assert.Equal(t, bncs.EventChannelMissing, reply.Kind)
		assert.Equal(t, channel, reply.Text)
	})
}

func TestTheVoidCarriesNoTalk(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice, bob := r.user("Alice"), r.user("Bob")
		alice.join("The Void")
		assert.Empty(t, ofKind(bncs.EventUserPresent, bob.join("The Void")))
		bob.say("hello")
		assert.Empty(t, ofKind(bncs.EventTalk, alice.heard()))
	})
}

func TestWhisperIsEchoedWithTheRecipientsName(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice, bob := r.user("Alice"), r.user("Bob")
		assert.Equal(t, []line{{bncs.EventWhisperSent, bob.name, "!pub a b"}}, alice.say("/w "+strings.ToUpper(bob.name)+" !pub a b"))
		assert.Equal(t, []line{{bncs.EventWhisper, alice.name, "!pub a b"}}, bob.heard())
		assert.Equal(t, []line{failure("That user is not logged on.")}, alice.say("/w "+r.unique("gone")+" hi"))
		assert.Equal(t, []line{failure("Unknown command.")}, alice.say("/nonsense"))
	})
}

func TestAwayAddsALineAndDoNotDisturbStopsWhispers(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		asker, away, busy := r.user("Asker"), r.user("Away"), r.user("Busy")
		away.say("/away back soon")
		busy.say("/dnd busy")
		assert.Equal(t, []line{
			info(away.name + using + "."), info(away.name + " away (back soon)"),
			info(busy.name + using + "."), info(busy.name + " is refusing messages (busy)"),
			{bncs.EventWhisperSent, away.name, "hi"}, info(away.name + " is away (back soon)"),
			info(busy.name + " is unavailable (busy)"),
		}, asker.say("/where "+away.name, "/where "+busy.name, "/w "+away.name+" hi", "/w "+busy.name+" hi"))
		assert.Len(t, away.heard(), 1)
		assert.Empty(t, busy.heard())
	})
}

func TestWhereNamesThePlaceUnescaped(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		asker, alice := r.user("Asker"), r.user("Alice")
		channel, game := r.unique("League"), r.unique(`x" game "%s {}`)
		is := alice.name + using + " and is currently in "

		alice.join(channel)
		assert.Equal(t, []line{info(is + `channel "` + channel + `".`)}, asker.say("/where "+strings.ToLower(alice.name)))
		assert.Equal(t, []line{info(`You are using Warcraft III Frozen Throne and are currently in channel "` + channel + `".`)},
			alice.say("/where "+alice.name))
		alice.host(game, 0)
		assert.Equal(t, []line{info(is + ` game "` + game + `".`)}, asker.say("/whois "+alice.name))
		alice.do(bncs.LeaveGame{}, advert(game, bncs.StatePrivate))
		assert.Equal(t, []line{info(is + `private game "` + game + `".`)}, asker.say("/whereis "+alice.name))
	})
}

func TestWhereGivesNoNameForOfflineAndUnknownUsers(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		asker := r.user("Asker")
		r.connect().create(r.unique("never"), password)
		replies := asker.say("/where "+r.unique("never"), "/where "+r.unique("nobody"))
		require.Len(t, replies, 2)
		assert.Equal(t, bncs.EventInfo, replies[0].Kind)
		assert.Regexp(t, `^User was last seen on ?: \w{3} \w{3} \d\d \d\d:\d\d:\d\d$`, replies[0].Text)
		assert.Equal(t, failure("Unknown user."), replies[1])
	})
}

func TestLangGivesEnglishWhateverTheCountry(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		german := r.connectAs(w3gs.FrozenThrone, "DEU").register(r.unique("Hans"))
		roc := r.connectAs(w3gs.ReignOfChaos, "USA").register(r.unique("Roc"))
		assert.Len(t, ofKind(bncs.EventError, german.say("/lang enUS")), 1)
		assert.Equal(t, []line{info(roc.name + " is using Warcraft III.")}, german.say("/where "+roc.name))
	})
}

// notices gives the texts of the whispers that have arrived, all of which must be about one user.
func (u *user) notices(about string) (texts []string) {
	u.t.Helper()
	for _, l := range ofKind(bncs.EventWhisper, u.heard()) {
		if strings.Contains(l.Text, u.name) {
			continue
		}
		assert.Contains(u.t, []string{about, practice.ServerName}, l.User, l.Text)
		texts = append(texts, l.Text)
	}
	return texts
}

func TestWatchTellsOnlyOfTheFirstGameAfterAChannel(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, bob := r.user("bot"), r.user("Alice"), r.user("Bob")
		entered := func(game string) []string {
			return []string{"Watched user " + alice.name + ` has entered a Warcraft III Frozen Throne game named "` + game + `".`}
		}
		assert.Equal(t, []line{info("User " + alice.name + " added to your watch list.")}, bot.say("/watch "+alice.name))

		bob.joinGame("Unwatched")
		alice.joinGame("No such game")
		alice.joinGame("Second")
		assert.Equal(t, entered("No such game"), bot.notices(alice.name))

		alice.join(r.unique("League"))
		alice.host(r.unique("Third"), 0)
		assert.Equal(t, entered(r.unique("Third")), bot.notices(alice.name))
		alice.do(bncs.LeaveGame{})
		assert.Equal(t, []string{"Watched user " + alice.name + " has left a Warcraft III Frozen Throne game."}, bot.notices(alice.name))

		bot.say("/unwatch " + alice.name)
		alice.join(r.unique("League"))
		alice.joinGame("Fourth")
		assert.Empty(t, bot.notices(alice.name))
	})
}

func TestWatchAllTellsOfLogonsGamesAndLogoffs(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot := r.user("bot")
		assert.Equal(t, []line{info("All users added to your watch list.")}, bot.say("/watchall"))
		alice := r.user("Alice")
		alice.joinGame("League 1")
		alice.quit()
		who := "Watched user " + alice.name
		assert.Equal(t, []string{
			who + " has entered PvPGN Realm.",
			who + ` has entered a Warcraft III Frozen Throne game named "League 1".`,
			who + " has left PvPGN Realm",
		}, bot.notices(alice.name))
	})
}

func TestFriendsAreListedAndMutualOnesToldOfGames(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, bob := r.user("bot"), r.user("Alice"), r.user("Bob")
		never, game, channel := r.unique("never"), r.unique("Final"), r.unique("League")
		r.connect().create(never, password)
		bot.say("/f add "+alice.name, "/f add "+bob.name, "/f add "+never)
		alice.say("/f add " + bot.name)
		alice.host(game, bncs.StatePrivate)
		bob.joinGame("Elsewhere")
		bob.join(channel)

		assert.Equal(t, []string{"Your friend " + alice.name + ` has entered a Warcraft III Frozen Throne game named "` + game + `".`},
			bot.notices(alice.name))
		assert.Equal(t, []bncs.Friend{
			{Name: alice.name, Flags: 1, Place: 5, Product: w3gs.FrozenThrone, PlaceName: game},
			{Name: bob.name, Place: 2, Product: w3gs.FrozenThrone, PlaceName: channel},
			{Name: never},
		}, ask[bncs.FriendsListReply](bot, bncs.FriendsList{}).Friends)

		assert.Equal(t, []line{info("Removed " + bob.name + " from your friends list.")}, bot.say("/f del "+bob.name))
		assert.Len(t, ask[bncs.FriendsListReply](bot, bncs.FriendsList{}).Friends, 2)
	})
}

func TestAccountWithNoClanGetsNoList(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		assert.Empty(t, r.user("Alice").do(bncs.ClanList{Cookie: 1}))
	})
}

// whisperOf is a whisper that takes size bytes with its prefix.
func whisperOf(size int, to *user) string {
	prefix := "/w " + to.name + " "
	return prefix + strings.Repeat("x", size-len(prefix))
}

func TestFifthUnitIsDroppedUntilTheWindowPasses(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice, bob := r.user("Alice"), r.user("Bob")
		replies := alice.say(whisperOf(40, bob), whisperOf(41, bob), whisperOf(30, bob), whisperOf(30, bob))
		assert.Len(t, bob.heard(), 3)
		refusals := ofKind(bncs.EventError, replies)
		require.Len(t, refusals, 2)
		assert.Equal(t, quotaExceeded, refusals[0].Text)
		assert.Regexp(t, `^You are sending commands to (PvPGN Realm|Battle\.net) too quickly and risk being disconnected for flooding\. Please slow down\.$`,
			refusals[1].Text)

		time.Sleep(5500 * time.Millisecond)
		alice.say(whisperOf(160, bob))
		assert.Len(t, bob.heard(), 1)
	})
}

func TestNoLineOver160BytesArrives(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice, bob := r.user("Alice"), r.user("Bob")
		assert.Contains(t, alice.say(whisperOf(201, bob)), failure("Your line length quota has been exceeded!"))
		assert.Contains(t, alice.say(whisperOf(161, bob)), failure(quotaExceeded))
		assert.Empty(t, bob.heard())
	})
}

func TestDroppedTalkStillCountsAndTheTenthUnitDisconnects(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		alice := r.user("Alice")
		alice.join(r.unique("League"))
		assert.Equal(t, slices.Repeat([]line{info("No one hears you.")}, 4), alice.say(slices.Repeat([]string{"hi"}, 4)...))
		assert.Equal(t, slices.Repeat([]line{failure(quotaExceeded)}, 5), alice.say(slices.Repeat([]string{"hi"}, 5)...))
		alice.write(bncs.Append(nil, bncs.ChatCommand{Text: "hi"}))
		alice.awaitClose()
	})
}

func TestAdvertsAndTalkOutsideAChannelCostNoQuota(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, bob := r.user("bot"), r.user("Bob")
		bot.do(slices.Repeat([]bncs.Packet{advert(r.unique("One"), 0), bncs.ChatCommand{Text: "hi"}}, 12)...)
		bot.say(whisperOf(160, bob))
		assert.Len(t, bob.heard(), 1)
	})
}
