package bncs

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

var tables = map[string]map[byte]Packet{"c2s": fromClient, "s2c": fromServer}

// samples hold one packet of each kind, with every field set.
var samples = map[string][]Packet{
	"c2s": {
		Null{}, Ping{7}, StopAdvert{}, LeaveGame{}, FriendsList{}, ClanList{3}, GamePort{6113},
		AuthInfo{1, PlatformWindows, w3gs.FrozenThrone, 26, LanguageEnglish, [4]byte{10, 0, 0, 1}, -60, 2, 3, "USA", "United States"},
		AuthCheck{1, 2, 3, 4, [][36]byte{{5}, {6}}, "war3.exe", "owner"},
		AccountCreate{[32]byte{1}, [32]byte{2}, "ann"}, AccountLogon{[32]byte{1}, "ann"}, LogonProof{[20]byte{1}},
		EnterChat{"a", "b"}, JoinChannel{JoinCreate, "League"}, ChatCommand{"caf\xE9"},
		StartAdvert{StateOpen, 1, w3gs.TypeCustom, AdvertProvider, 2, "name", "pass", "info"},
		NotifyJoin{w3gs.ReignOfChaos, 26, "name", "pass"}, GameList{1, 2, 3, 4, "name", "pass", "info"},
	},
	"s2c": {
		Null{}, Ping{7}, AuthInfoReply{2, 3, 4, 5, "ver.mpq", "A=1", []byte{6}}, AuthCheckReply{CheckBadVersion, "patch"},
		AccountCreateReply{CreateBadName}, AccountLogonReply{LogonRefused, [32]byte{1}, [32]byte{2}},
		LogonProofReply{ProofRefused, [20]byte{1}, "locked"}, EnterChatReply{"a", "b", "c"},
		ChatEvent{EventWhisper, 1, 2, [3]uint32{3, 4, 5}, "ann", "hi"}, StartAdvertReply{AdvertRefused},
		GameListReply{Games: []Game{{1, 2, netip.MustParseAddrPort("192.0.2.1:6113"), 4, 43, "name", "pass", "info"}, {Name: "other"}}},
		FriendsListReply{[]Friend{{"ann", 1, 3, w3gs.FrozenThrone, "League 1"}}},
		ClanListReply{9, []ClanMember{{"ann", 4, 1, "League"}}},
	},
}

func TestEveryKindSurvivesTheWire(t *testing.T) {
	for dir, packets := range samples {
		assert.Len(t, packets, len(tables[dir]), "a sample for each kind")
		for _, p := range packets {
			got, err := decode(tables[dir], Append(nil, p))
			require.NoError(t, err)
			assert.Equal(t, p, got)
		}
	}
}

func TestCutPacketsAreErrors(t *testing.T) {
	for dir, packets := range samples {
		for _, p := range packets {
			frame := Append(nil, p)
			if reply, ok := p.(AuthInfoReply); ok {
				frame = frame[:len(frame)-len(reply.Signature)]
			}
			for size := wire.HeaderSize; size < len(frame); size++ {
				_, err := decode(tables[dir], frame[:size])
				require.ErrorIs(t, err, wire.ErrShort, "%T cut to %d bytes", p, size)
			}
		}
	}
}

func TestRostersThatOverflowAPacketKeepTheirWholeEntries(t *testing.T) {
	member := ClanMember{Name: "fifteen-letters", PlaceName: "a channel with a very long name"}
	friend := Friend{Name: member.Name}
	for sent, want := range map[string]Packet{
		string(Append(nil, ClanListReply{Members: slices.Repeat([]ClanMember{member}, 100)})): ClanListReply{Members: slices.Repeat([]ClanMember{member}, 61)},
		string(Append(nil, FriendsListReply{slices.Repeat([]Friend{friend}, 200)})):           FriendsListReply{slices.Repeat([]Friend{friend}, 133)},
	} {
		got, err := DecodeServer(wire.Frame(sent[:MaxPacket-1] + "\x00"))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestForeignFramesAreToldApart(t *testing.T) {
	_, err := DecodeServer(wire.Frame{Magic, 0x46, 4, 0})
	require.ErrorIs(t, err, ErrUnknown)
	_, err = DecodeClient(wire.Frame{0xF7, 0, 4, 0})
	require.ErrorIs(t, err, ErrMagic)
}

func TestFalseCountIsAnError(t *testing.T) {
	_, err := DecodeServer(wire.Frame{Magic, 0x09, 8, 0, 0xFF, 0xFF, 0xFF, 0xFF})
	require.ErrorIs(t, err, wire.ErrShort)
}

func TestCapturedPacketsEncodeBackToTheSameBytes(t *testing.T) {
	unseen := map[string]map[byte]Packet{"c2s": maps.Clone(fromClient), "s2c": maps.Clone(fromServer)}
	for _, file := range []string{
		"wire/pvpgn-124-bncs-login", "wire/pvpgn-124-bncs-gamelist",
		"realm/ghost-hosting", "realm/player-list", "realm/advertise-edge-cases", "realm/nls-logon",
	} {
		for _, captured := range corpus.Lines[corpus.Packet](t, file+".jsonl") {
			if len(captured.Bytes) == 1 {
				assert.EqualValues(t, Selector, captured.Bytes[0])
				continue
			}
			p, err := decode(tables[captured.Dir], wire.Frame(captured.Bytes))
			if errors.Is(err, ErrUnknown) {
				continue
			}
			require.NoError(t, err, "%s: %s", file, captured.Note)
			assert.Equal(t, []byte(captured.Bytes), Append(nil, p), "%s: %s %s", file, captured.Name, captured.Note)
			delete(unseen[captured.Dir], p.ID())
			for _, text := range gameInfos(p) {
				info, err := ParseGameInfo(text)
				require.NoError(t, err)
				assert.Equal(t, text, info.Encode())
			}
		}
	}
	assert.Equal(t, map[string]map[byte]Packet{"c2s": {}, "s2c": byID(ClanListReply{})}, unseen, "kinds that no capture holds")
}

func gameInfos(p Packet) (infos []string) {
	switch p := p.(type) {
	case StartAdvert:
		infos = append(infos, p.Info)
	case GameListReply:
		for _, game := range p.Games {
			infos = append(infos, game.Info)
		}
	}
	return infos
}

func TestHostCounterTravelsBackwards(t *testing.T) {
	assert.Equal(t, "b70000000", GameInfo{FreeSlots: 11, HostCounter: 7}.Encode()[:9])
	assert.Equal(t, "nf7654321", GameInfo{FreeSlots: 23, HostCounter: 0x1234567F}.Encode()[:9])
}

func TestGameInfoRoundTrips(t *testing.T) {
	text := rapid.StringMatching(`[^\x00]{0,30}`)
	rapid.Check(t, func(t *rapid.T) {
		info := GameInfo{rapid.Uint8Max(35).Draw(t, "slots"), rapid.Uint32().Draw(t, "counter"), w3gs.StatString{
			MapPath: text.Draw(t, "path"), HostName: text.Draw(t, "host"), MapSHA1: rapid.SliceOfN(rapid.Byte(), 20, 20).Draw(t, "sha1"),
		}}
		got, err := ParseGameInfo(info.Encode())
		require.NoError(t, err)
		require.Equal(t, info, got)
	})
}

func FuzzDecode(f *testing.F) {
	for _, packets := range samples {
		for _, p := range packets {
			f.Add(p.ID(), p.appendBody(nil))
		}
	}
	f.Fuzz(func(t *testing.T, id byte, body []byte) {
		for _, table := range tables {
			p, err := decode(table, append(wire.Frame{Magic, id, 0, 0}, body...))
			if err != nil {
				continue
			}
			again, err := decode(table, Append(nil, p))
			require.NoError(t, err)
			require.Equal(t, p, again)
		}
	})
}

func FuzzParseGameInfo(f *testing.F) {
	f.Add(GameInfo{11, 7, w3gs.StatString{MapPath: `Maps\a.w3x`, HostName: "bot"}}.Encode())
	f.Fuzz(func(t *testing.T, text string) {
		if info, err := ParseGameInfo(text); err == nil {
			again, err := ParseGameInfo(info.Encode())
			require.NoError(t, err)
			require.Equal(t, info, again)
		}
	})
}
