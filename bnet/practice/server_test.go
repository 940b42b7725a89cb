package practice_test

import (
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs"
)

func TestMutedUserMayWhisperOnlyToTheAllowList(t *testing.T) {
	onPractice(t, practice.Options{MuteAllowed: []string{"bot"}, NoQuota: true}, func(t *testing.T, r *realm) {
		r.server.Mute("ALICE")
		alice, bob, bot := r.user("Alice"), r.user("Bob"), r.user("bot")
		bob.join("League")
		alice.join("League")
		bob.heard()

		refused := failure("Your account has been muted, you can't whisper to other users.")
		assert.Equal(t, []line{
			failure("You can't talk on the channel. Your account has been muted"),
			refused, refused, {bncs.EventWhisperSent, "bot", "sc"},
			info("bot" + using + "."),
		}, alice.say("hi", "/w Bob hi", "/w BOT sc", "/w bot sc", "/where bot"))
		assert.Empty(t, bob.heard())
		assert.Equal(t, []line{{bncs.EventWhisper, "Alice", "sc"}}, bot.heard())
		assert.EqualValues(t, bncs.AdvertAccepted, alice.host("Mine", 0))
	})
}

func TestNoQuotaPassesManyLongLines(t *testing.T) {
	onPractice(t, practice.Options{NoQuota: true}, func(t *testing.T, r *realm) {
		alice, bob := r.user("Alice"), r.user("Bob")
		alice.say(slices.Repeat([]string{whisperOf(bncs.MaxChat, bob)}, 20)...)
		assert.Len(t, bob.heard(), 20)
	})
}

func TestQuotaUnitsExpireOnTheFifthWholeSecond(t *testing.T) {
	onPractice(t, practice.Options{}, func(t *testing.T, r *realm) {
		alice, carol, bob := r.user("Alice"), r.user("Carol"), r.user("Bob")
		time.Sleep(900 * time.Millisecond)
		alice.say(whisperOf(160, bob))
		carol.say(whisperOf(160, bob))
		time.Sleep(4099 * time.Millisecond)
		assert.Contains(t, alice.say("/w Bob hi"), failure(quotaExceeded))
		time.Sleep(time.Millisecond)
		assert.NotContains(t, carol.say("/w Bob hi"), failure(quotaExceeded))
	})
}

func TestNoWatchSendsNoNotices(t *testing.T) {
	onPractice(t, practice.Options{NoWatch: true}, func(t *testing.T, r *realm) {
		bot, alice := r.user("bot"), r.user("Alice")
		assert.Len(t, ofKind(bncs.EventError, bot.say("/watchall", "/watch Alice")), 2)
		alice.joinGame("League 1")
		assert.Empty(t, bot.heard())
	})
}

func TestNoticeSenderIsTheUserOrTheServer(t *testing.T) {
	for sender, fromServer := range map[string]bool{"Alice": false, practice.ServerName: true} {
		onPractice(t, practice.Options{NoticesFromServer: fromServer}, func(t *testing.T, r *realm) {
			bot, alice := r.user("bot"), r.user("Alice")
			bot.say("/watch alice")
			alice.joinGame("League 1")
			assert.Equal(t, []string{sender}, users(bot.heard()))
		})
	}
}

func TestWhereFollowsTheAskersCountryUntilLangIsSet(t *testing.T) {
	onPractice(t, practice.Options{}, func(t *testing.T, r *realm) {
		r.user("Alice").host("League 1", 0)
		hans := r.connectAs(w3gs.FrozenThrone, "DEU").register("Hans")
		assert.Equal(t, []line{info(`Alice ist nutzt Warcraft III Frozen Throne und ist ist momentan im  Spiel "League 1"`)},
			hans.say("/where alice"))
		hans.say("/lang esES")
		hans = r.connectAs(w3gs.FrozenThrone, "DEU").enter("Hans")
		assert.Equal(t, []line{info(`Alice está usando Warcraft III Frozen Throne y está actualmente dentro de  juego "League 1".`)},
			hans.say("/where alice"))
	})
}

func TestClosedRealmServesGivenAccountsAndClans(t *testing.T) {
	options := practice.Options{
		NoNewAccounts: true,
		Accounts:      map[string]string{"bot": password, "Alice": password},
		Clans:         [][]string{{"Chief", "BOT", "Alice"}},
	}
	onPractice(t, options, func(t *testing.T, r *realm) {
		assert.EqualValues(t, bncs.CreateRefused, r.connect().create("Bob", password))
		bot := r.connect().enter("bot")
		bot.join("League")
		r.connect().enter("Alice").host("Final", bncs.StatePrivate)
		assert.Equal(t, bncs.ClanListReply{Cookie: 7, Members: []bncs.ClanMember{
			{Name: "Chief", Rank: 4},
			{Name: "BOT", Rank: 2, Status: 2, PlaceName: "League"},
			{Name: "Alice", Rank: 2, Status: 4, PlaceName: "Final"},
		}}, ask[bncs.ClanListReply](bot, bncs.ClanList{Cookie: 7}))
	})
}

func TestClientThatNeverReadsIsDroppedAlone(t *testing.T) {
	onPractice(t, practice.Options{NoQuota: true}, func(t *testing.T, r *realm) {
		alice, deaf := r.user("Alice"), r.user("Deaf")
		burst := slices.Repeat([]string{whisperOf(bncs.MaxChat, deaf)}, 100)
		for range 25 {
			alice.say(burst...)
		}
		synctest.Wait()
		assert.Equal(t, []line{failure("That user is not logged on.")}, alice.say("/w Deaf hi"))
	})
}

func TestImpossibleLengthDropsItsSenderAlone(t *testing.T) {
	onPractice(t, practice.Options{}, func(t *testing.T, r *realm) {
		bot, _, game := r.lobby()
		for _, header := range [][]byte{{bncs.Magic, 0, 0, 0}, {bncs.Magic, 0, 0xFF, 0xFF}} {
			u := r.connect()
			u.write(header)
			u.awaitClose()
		}
		assert.Contains(t, bot.list(), game)
	})
}

func TestSilentConnectionIsClosedOnlyBeforeItsFirstByte(t *testing.T) {
	onPractice(t, practice.Options{}, func(t *testing.T, r *realm) {
		idle := r.user("Idle")
		silent, err := r.server.Dial(t.Context(), "tcp", "")
		require.NoError(t, err)
		start := time.Now()
		_, err = silent.Read(make([]byte, 1))
		require.ErrorIs(t, err, io.EOF)
		assert.Equal(t, 2*time.Minute, time.Since(start))
		time.Sleep(time.Hour)
		assert.Len(t, idle.say("/where Idle"), 1)
	})
}

func TestDialIsRefusedWhenFullOrClosed(t *testing.T) {
	onPractice(t, practice.Options{}, func(t *testing.T, r *realm) {
		for range 1000 {
			_, err := r.server.Dial(t.Context(), "tcp", "")
			require.NoError(t, err)
		}
		_, err := r.server.Dial(t.Context(), "tcp", "")
		require.ErrorIs(t, err, practice.ErrFull)
		r.server.Close()
		_, err = r.server.Dial(t.Context(), "tcp", "")
		require.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestServeEndsWithItsContextAndKeepsAccountsButNoGames(t *testing.T) {
	s := practice.New(practice.Options{})
	serve := func() (r *realm, stop func()) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() { done <- s.Serve(ctx, l) }()
		return &realm{t: t, dial: new(net.Dialer).DialContext, addr: l.Addr().String()}, func() {
			cancel()
			require.NoError(t, <-done)
		}
	}

	r, stop := serve()
	bot, _, game := r.lobby()
	assert.Equal(t, "127.0.0.1:6113", bot.find(game).Games[0].Addr.String())
	stop()
	bot.awaitClose()

	r, stop = serve()
	defer stop()
	assert.Empty(t, r.connect().enter("bot").list())
}

// FuzzPackets has two logged-on users send anything, and then checks that
// nothing of theirs outlives them. Each packet is a sender, an id and a body up to "||".
func FuzzPackets(f *testing.F) {
	seed := func(packets ...bncs.Packet) {
		var script []string
		for i, p := range packets {
			script = append(script, string([]byte{byte(i), p.ID()})+string(bncs.Append(nil, p)[4:]))
		}
		f.Add(strings.Join(script, "||"))
	}
	seed(advert("One", 0), bncs.NotifyJoin{Name: "one"}, bncs.LeaveGame{}, bncs.StopAdvert{}, bncs.GameList{})
	seed(bncs.ChatCommand{Text: "/watchall"}, bncs.ChatCommand{Text: "/f add Alice"}, bncs.JoinChannel{Flags: 2, Name: "a"},
		bncs.ChatCommand{Text: "/join a"}, bncs.ChatCommand{Text: "/"}, bncs.FriendsList{})
	f.Fuzz(func(t *testing.T, script string) {
		if len(script) > bncs.MaxPacket-4 {
			t.Skip()
		}
		onPractice(t, practice.Options{NoQuota: true}, func(t *testing.T, r *realm) {
			senders := []*user{r.user("Alice"), r.user("Bob")}
			for step := range strings.SplitSeq(script, "||") {
				if len(step) < 2 || step[1] == (bncs.Null{}).ID() {
					continue
				}
				size := len(step) + 2
				u := senders[step[0]%2]
				u.write(append([]byte{bncs.Magic, step[1], byte(size), byte(size >> 8)}, step[2:]...))
				u.do()
			}
			senders[0].quit()
			senders[1].quit()
			carol := r.user("Carol")
			assert.Empty(t, carol.list())
			assert.Equal(t, []line{failure("That user is not logged on.")}, carol.say("/w Alice hi"))
		})
	})
}
