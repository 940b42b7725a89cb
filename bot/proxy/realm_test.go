package proxy

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/bncs"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

// echo is a server that returns all but the first byte, which selects the protocol.
func echo() net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.CopyN(io.Discard, far, 1)
		_, _ = io.Copy(far, far)
	}()
	return near
}

func TestWhatTheProxyHasNoReasonToChangePassesUntouched(t *testing.T) {
	plainGame := bncs.Game{Addr: netip.MustParseAddrPort("192.0.2.1:6112"), Info: advert("", "bob", 128).Info}
	spare := wire.AppendFrame(nil, bncs.Magic, 0x09, func(b []byte) []byte {
		return append(append(b, bncs.Append(nil, bncs.GameListReply{Games: []bncs.Game{plainGame}})[wire.HeaderSize:]...), "spare"...)
	})
	for name, sent := range map[string]string{
		"a file transfer":                   "\x02" + strings.Repeat("\x00\xFF\x09 not a packet", 9000),
		"unknown, short and padded packets": "\x01\xFF\x44\x06\x00hi\xFF\x09\x05\x00\x01\xFF\x0F\x04\x00" + string(spare),
	} {
		simulate(t, Options{Realm: fileAddr}, func(w *world) {
			conn := w.listener.connect()
			defer conn.Close()
			go func() { _, _ = io.WriteString(conn, sent) }()
			got := make([]byte, len(sent)-1)
			_, err := io.ReadFull(conn, got)
			require.NoError(w.t, err, name)
			assert.Equal(w.t, sent[1:], string(got), name)
		})
	}
}

func TestOnlyReconnectableGamesAreRedirected(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.list("bot1", advert("one", "bot1", gproxy.MapSide))
		w.list("bot2", advert("two", "bot2", gproxy.MapSide))
		direct, err := w.list("bob", advert("plain", "bob", 128)).Games(w.t.Context())
		require.NoError(w.t, err)
		ann := w.logOn("ann")
		games, err := ann.Games(w.t.Context())
		require.NoError(w.t, err)
		require.Len(w.t, games, 3)
		assert.Equal(w.t, direct[0], games[0])
		assert.NotEqual(w.t, games[1].Info[:9], games[2].Info[:9], "two hosts may use one counter")
		for i := 1; i < 3; i++ {
			assert.Equal(w.t, proxyAddr, games[i].Addr)
			assert.Equal(w.t, direct[i].Info[9:], games[i].Info[9:])
			found, err := ann.FindGame(w.t.Context(), games[i].Name)
			require.NoError(w.t, err)
			assert.Equal(w.t, games[i].Info, found.Info)
			assert.Equal(w.t, proxyAddr, found.Addr)
		}
	})
}

func TestOnlyTheLatestLobbiesAreRemembered(t *testing.T) {
	var known lobbies
	kept, dropped := known.add(lobby{name: "kept"}), known.add(lobby{name: "dropped"})
	for i := range maxLobbies {
		known.add(lobby{hostCounter: uint32(i)})
		require.Equal(t, kept, known.add(lobby{name: "kept"}))
	}
	_, found := known.find(dropped)
	assert.False(t, found)
	assert.Len(t, known.known, maxLobbies)
}

func TestWhoGetsTheSpoofCheck(t *testing.T) {
	prompt := func(from w3gs.PlayerID, rest string, to ...w3gs.PlayerID) w3gs.Packet {
		return w3gs.Chat{To: append(to, ann), From: from, Kind: w3gs.LobbyChat, Text: "To prove your name, type: /w " + rest}
	}
	const newcomer = 4
	for name, c := range map[string]struct {
		hostName string
		lobby    []w3gs.Packet
		proved   bool
	}{
		"the advert names the bot":         {"bot", nil, true},
		"it names a player":                {"bob", nil, false},
		"it names a bot in another game":   {"other", nil, false},
		"it names no account":              {"bot sc", nil, false},
		"the virtual host asks twice":      {"bob", []w3gs.Packet{prompt(virtualHost, "bot sc"), prompt(virtualHost, "bot sc")}, true},
		"it asks for a code":               {"bob", []w3gs.Packet{prompt(virtualHost, "bot sc 12345")}, false},
		"it asks for another game's bot":   {"bob", []w3gs.Packet{prompt(virtualHost, "other sc")}, false},
		"it is made to say so to everyone": {"bob", []w3gs.Packet{prompt(virtualHost, "bot sc", bob)}, false},
		"a player asks":                    {"bob", []w3gs.Packet{prompt(bob, "bot sc")}, false},
		"a player not yet seated asks":     {"bob", []w3gs.Packet{introduce(newcomer, "eve"), prompt(newcomer, "bot sc")}, false},
		"a player with the virtual host's id asks": {"bob", []w3gs.Packet{
			w3gs.PlayerLeft{Player: virtualHost}, introduce(virtualHost, "eve"), prompt(virtualHost, "bot sc"),
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, Options{}, func(w *world) {
				bot := w.list("bot", advert("dota", c.hostName, gproxy.MapSide))
				other, player := w.list("other", advert("dota 2", "other", gproxy.MapSide)), w.logOn("bob")
				require.NoError(w.t, player.NotifyJoin(w.t.Context(), "dota"))
				w.join()
				w.host.send(c.lobby...)
				pass(20 * time.Second)
				var want []string
				if c.proved {
					want = []string{"sc"}
				}
				assert.Equal(w.t, want, bot.heard(bncs.EventWhisper))
				assert.Empty(w.t, other.heard(bncs.EventWhisper))
				assert.Empty(w.t, player.heard(bncs.EventWhisper))
			})
		})
	}
}

func TestFollowAnnouncesAFriendsLobbyAndListsItFirst(t *testing.T) {
	for _, friendFirst := range []bool{true, false} {
		simulate(t, Options{Follow: "Bob"}, func(w *world) {
			ctx, private := w.t.Context(), advert("final", "bot", gproxy.MapSide)
			private.Private = true
			w.list("bot", private)
			for i := range 40 {
				w.list(fmt.Sprint("host", i), advert(fmt.Sprint("game ", i), "x", 128))
			}
			friend, stranger := w.logOn("bob"), w.logOn("eve")
			if friendFirst {
				require.NoError(w.t, friend.NotifyJoin(ctx, "final"))
			}
			ann := w.logOn("ann")
			pass(5 * time.Second)
			if !friendFirst {
				require.NoError(w.t, friend.NotifyJoin(ctx, "final"))
			}
			_, err := stranger.Chat(ctx, `/w ann Watched user bob has entered a Warcraft III game named "game 1".`)
			require.NoError(w.t, err)
			pass(time.Second)

			told := strings.Join(ann.heard(bncs.EventInfo), "\n")
			assert.Equal(w.t, 1, strings.Count(told, label), told)
			assert.Contains(w.t, told, `Bob is in "final"`)
			assert.NotContains(w.t, told, "is using", "the answer to the proxy's own question")
			games, err := ann.Games(ctx)
			require.NoError(w.t, err)
			assert.Equal(w.t, []string{"final", "game 39"}, []string{games[0].Name, games[1].Name})
			assert.Equal(w.t, proxyAddr, games[0].Addr)
			found, err := ann.FindGame(ctx, "game 3")
			require.NoError(w.t, err)
			assert.Equal(w.t, "game 3", found.Name)
		})
	}
}
