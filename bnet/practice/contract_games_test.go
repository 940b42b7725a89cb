package practice_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/w3gs"
)

func noGame(status uint32) bncs.GameListReply { return bncs.GameListReply{Status: status} }

// lobby gives a bot that hosts a public game on port 6113, and a player outside it.
func (r *realm) lobby() (bot, player *user, game string) {
	bot, player, game = r.user("bot"), r.user("Alice"), r.unique("League")
	bot.do(bncs.GamePort{Port: 6113})
	require.EqualValues(r.t, bncs.AdvertAccepted, bot.host(game, 0))
	return bot, player, game
}

func TestGameIsListedAtTheHostsAddress(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		want := bncs.Game{
			Language: 0x10000, Addr: netip.MustParseAddrPort("127.0.0.1:6113"), Status: 4, Age: 43,
			Name: game, Info: advert(game, 0).Info,
		}
		assert.Equal(t, []bncs.Game{want}, alice.find(strings.ToUpper(game)).Games)
		assert.Contains(t, alice.find("").Games, want)
		assert.Equal(t, noGame(bncs.ListNotFound), alice.find(game+"0"))
		assert.Len(t, only[bncs.Ping](bot.do(advert(game, 0))), 1, "a ping follows each advert")
	})
}

func TestPortIsIgnoredBeforeLogonAndBelow1024(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, game := r.connect(), r.unique("League")
		bot.do(bncs.GamePort{Port: 7000})
		bot.register(r.unique("bot")).do(bncs.GamePort{Port: 1023}, advert(game, 0))
		assert.EqualValues(t, 6112, bot.portOf(game))
	})
}

func TestNewPortMovesTheLobbyAtTheNextJoin(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		bot.do(bncs.GamePort{Port: 7000})
		assert.EqualValues(t, 6113, alice.portOf(game))
		alice.joinGame(game)
		assert.EqualValues(t, 7000, alice.portOf(game))
	})
}

func TestOverlongAdvertGetsNoReply(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot := r.user("bot")
		sized := func(name, info int) bncs.StartAdvert {
			p := advert(r.unique(strings.Repeat("n", name-len(r.suffix))), 0)
			p.Info = strings.Repeat("i", info)
			return p
		}
		assert.Empty(t, bot.do(sized(33, 20), sized(20, 129)))
		assert.EqualValues(t, bncs.AdvertAccepted, ask[bncs.StartAdvertReply](bot, sized(31, 127)).Status)
	})
}

func TestFirstAdvertMayNotClaimPlayersOrAStart(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot := r.user("bot")
		assert.EqualValues(t, bncs.AdvertRefused, bot.host(r.unique("League"), bncs.StateHasPlayers))
		assert.EqualValues(t, bncs.AdvertRefused, bot.host(r.unique("League"), bncs.StateStarted))
	})
}

func TestNameClashLastsUntilTheGameStarts(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, rival, game := r.lobby()
		assert.EqualValues(t, bncs.AdvertRefused, rival.host(strings.ToUpper(game), 0))
		bot.host(game, bncs.StateStarted)
		assert.Equal(t, noGame(bncs.ListStarted), rival.find(game))
		assert.EqualValues(t, bncs.AdvertAccepted, rival.host(game, 0))
		assert.EqualValues(t, 6112, bot.portOf(game))
	})
}

func TestRefusedAdvertStillLeavesTheChannel(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		_, rival, game := r.lobby()
		bob := r.user("Bob")
		rival.join(r.unique("Chat"))
		bob.join(r.unique("Chat"))
		require.EqualValues(t, bncs.AdvertRefused, rival.host(game, 0))
		assert.Empty(t, rival.say("anyone?"))
		assert.Equal(t, []line{{bncs.EventUserLeft, rival.name, ""}}, bob.heard())
	})
}

func TestSecondAdvertIsAcceptedButChangesOnlyTheState(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		before, renamed := alice.find(game), r.unique("Two")
		assert.EqualValues(t, bncs.AdvertAccepted, bot.host(renamed, bncs.StatePrivate))
		assert.Equal(t, noGame(bncs.ListNotFound), alice.find(renamed))
		assert.Equal(t, before, alice.find(game))
		assert.Contains(t, alice.list(), game)

		bot.host(game, bncs.StateFull)
		assert.Equal(t, noGame(bncs.ListFull), alice.find(game))
		assert.NotContains(t, alice.list(), game)
		bot.host(game, 0)
		assert.Contains(t, alice.list(), game)
	})
}

func TestPrivateGameIsFoundOnlyByName(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, game := r.user("bot"), r.unique("Final")
		bot.host(game, bncs.StatePrivate)
		assert.NotContains(t, bot.list(), game)
		assert.Len(t, bot.find(game).Games, 1)
		assert.Equal(t, noGame(bncs.ListWrongPassword), ask[bncs.GameListReply](bot, bncs.GameList{Name: game, Password: "x"}))
	})
}

func TestAdvertAfterStopListsNothingUntilTheGameIsLeft(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		next := r.unique("Two")
		bot.do(bncs.StopAdvert{})
		assert.EqualValues(t, bncs.AdvertAccepted, bot.host(next, 0))
		assert.Equal(t, noGame(bncs.ListNotFound), alice.find(next))
		assert.Equal(t, noGame(bncs.ListStarted), alice.find(game))

		bot.do(bncs.LeaveGame{}, advert(next, 0))
		assert.Contains(t, alice.list(), next)
		assert.Equal(t, noGame(bncs.ListNotFound), alice.find(game))
	})
}

func TestJoiningAChannelLeavesTheGameAndEnteringChatDoesNot(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		bot.do(bncs.EnterChat{})
		assert.Contains(t, alice.list(), game)
		bot.join(r.unique("Chat"))
		assert.Equal(t, noGame(bncs.ListNotFound), alice.find(game))
	})
}

func TestJoiningAMissingOrStartedGameOnlyLeavesTheChannel(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		bot.do(bncs.StopAdvert{})
		for _, name := range []string{game, r.unique("Missing")} {
			alice.join(r.unique("Chat"))
			alice.joinGame(name)
			assert.Equal(t, []line{info(alice.name + using + ".")}, bot.say("/where "+alice.name))
		}
	})
}

func TestLobbyOutlivesItsHostAtAMembersAddress(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		alice.joinGame(game)
		bot.quit()
		assert.EqualValues(t, 6112, alice.portOf(game))

		bot = r.connect().enter(bot.name)
		bot.do(bncs.GamePort{Port: 6113})
		assert.EqualValues(t, bncs.AdvertRefused, bot.host(game, 0))
		bot.joinGame(game)
		assert.EqualValues(t, 6113, alice.portOf(game))
	})
}

func TestAnyMembersStopEndsTheLobby(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		alice.joinGame(game)
		alice.do(bncs.StopAdvert{})
		assert.EqualValues(t, bncs.AdvertAccepted, bot.host(game, 0))
		assert.Equal(t, noGame(bncs.ListStarted), bot.find(game))
	})
}

func TestPlayersStayInTheOldNameAfterARehost(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		bot, alice, game := r.lobby()
		alice.joinGame(strings.ToUpper(game))
		bot.do(bncs.StopAdvert{}, bncs.LeaveGame{}, advert(r.unique("Two"), 0))
		assert.Equal(t, []line{info(alice.name + using + ` and is currently in  game "` + game + `".`)}, bot.say("/where "+alice.name))
	})
}

func TestProductsNeverSeeEachOthersGames(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		_, _, game := r.lobby()
		roc := r.connectAs(w3gs.ReignOfChaos, "USA").register(r.unique("Roc"))
		assert.NotContains(t, roc.list(), game)
		assert.Equal(t, noGame(bncs.ListNotFound), roc.find(game))
		assert.EqualValues(t, bncs.AdvertAccepted, roc.host(game, 0))
	})
}

func TestOldLobbiesFallOffTheListDespiteRefreshes(t *testing.T) {
	contract(t, func(t *testing.T, r *realm) {
		oldest, alice, game := r.lobby()
		var newestFirst []string
		for i := range 18 {
			p := advert(r.unique(fmt.Sprintf("%0*d", 31-len(r.suffix), i)), 0)
			p.Info = strings.Repeat("i", 127)
			r.user(fmt.Sprint("host", i)).do(p)
			newestFirst = slices.Insert(newestFirst, 0, p.Name)
		}
		oldest.host(game, 0)
		assert.Equal(t, newestFirst[:15], alice.list(), "fifteen entries of 193 bytes fit in a packet")
		assert.Len(t, alice.find(game).Games, 1)
	})
}
