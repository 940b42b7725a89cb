package w3gs

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wisp/testdata/corpus"
	"wisp/w3gs/wire"
)

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

const (
	noAddr    = "00000000000000000000000000000000"
	homeAddr  = "0200 17e0 c0a80102 0000000000000000"
	tableHex  = "1000 01 026402000107480150 78563412 03 01"
	twentyHex = "0102030405060708090a0b0c0d0e0f1011121314"
)

var (
	home     = netip.MustParseAddrPort("192.168.1.2:6112")
	oneSlot  = Slot{Player: 2, Download: 100, Status: SlotTaken, Team: 1, Color: 7, Race: RaceUndead | RaceSelectable, Skill: SkillNormal, Handicap: 80}
	oneTable = SlotTable{Slots: []Slot{oneSlot}, Seed: 0x12345678, Layout: LayoutCustomForces | LayoutFixedSettings, Playable: 1}
)

// vectors were laid out field by field from the protocol's description, with
// checksums from zlib. None comes from this package's encoder.
var vectors = []struct {
	packet Packet
	hex    string
}{
	{Ping{0x01020304}, "f7010800 04030201"},
	{Pong{0x01020304}, "f7460800 04030201"},
	{Join{HostCounter: 3, EntryKey: 9, ListenPort: 6112, JoinCounter: 1, Name: "ann", Extra: []byte{0}, Internal: home},
		"f71e2900 03000000 09000000 00 e017 01000000 616e6e00 0100" + homeAddr},
	{Rejected{RejectWrongKey}, "f7050800 1b000000"},
	{Joined{oneTable, 2, home}, "f7042700" + tableHex + "02" + homeAddr},
	{SlotInfo{oneTable}, "f7091600" + tableHex},
	{PlayerInfo{JoinCounter: 2, Player: 5, Name: "ann", Extra: []byte{0}, External: home}, "f7062f00 02000000 05 616e6e00 0100" + homeAddr + noAddr},
	{Leave{LeftLost}, "f7210800 07000000"},
	{LeaveAck{}, "f71b0400"},
	{PlayerLeft{5, LeftLobby}, "f7070900 05 0d000000"},
	{CountdownStart{}, "f70a0400"},
	{CountdownEnd{}, "f70b0400"},
	{Loaded{}, "f7230400"},
	{PlayerLoaded{5}, "f7080500 05"},
	{Action{[]byte("abc")}, "f7260b00 c2412435 616263"},
	{Tick{}, "f70c0600 0000"},
	{Tick{100, Blocks{}.Add(2, []byte("ab")).Add(5, []byte("a"))}, "f70c1100 6400 4c08 0202006162 05010061"},
	{TickOverflow{Blocks{}.Add(2, []byte("ab"))}, "f7480d00 0000 6436 0202006162"},
	{Keepalive{7, 0x01020304}, "f7270900 07 04030201"},
	{StartLag{[]Lagger{{2, 1000}, {5, 0}}}, "f7100f00 02 02e8030000 0500000000"},
	{StopLag{2, 1000}, "f7110900 02e8030000"},
	{DropVote{}, "f7290400"},
	{Chat{To: []PlayerID{2, 3}, From: 1, Kind: LobbyChat, Text: "hi"}, "f70f0c00 020203 01 10 686900"},
	{Say{To: []PlayerID{2}, From: 1, Kind: GameChat, Scope: ScopePrivate + 7, Text: "\xff"}, "f7280e00 0102 01 20 0a000000 ff00"},
	{Say{To: []PlayerID{255}, From: 2, Kind: HandicapRequest, Value: 50}, "f7280900 01ff 02 14 32"},
	{MapCheck{"a", 1, 2, 3, [20]byte(unhex(twentyHex))}, "f73d2a00 01000000 6100 01000000 02000000 03000000" + twentyHex},
	{MapSize{MapReceiving, 1442}, "f7420d00 01000000 03 a2050000"},
	{StartDownload{1}, "f73f0900 01000000 01"},
	{MapPart{To: 2, From: 1, Offset: 1442, Data: []byte("abc")}, "f7431500 02 01 01000000 a2050000 c2412435 616263"},
	{MapPartOK{From: 2, To: 1, Offset: 1442}, "f7440e00 02 01 01000000 a2050000"},
	{Search{ReignOfChaos, 26, 0}, "f72f1000 33524157 1a000000 00000000"},
	{GameCreated{FrozenThrone, 26, 3}, "f7311000 50583357 1a000000 03000000"},
	{GameRefreshed{3, 1, 12}, "f7321000 03000000 01000000 0c000000"},
	{GameClosed{3}, "f7330800 03000000"},
	{
		GameInfo{
			Product: FrozenThrone, Version: 26, HostCounter: 3, EntryKey: 9, Name: "g",
			Stat:  StatString{Settings: DefaultSettings, Width: 1984, Height: 1984, MapChecksum: 0x04030201, MapPath: "a", HostName: "b"},
			Slots: 12, Type: TypeCustom, Players: 1, OpenSlots: 12, AgeSeconds: 5, Port: 6113,
		},
		"f7304300 50583357 1a000000 03000000 09000000 6700 00" +
			"81 0349070101c107  ad c10701030305 61  01 01630101 00" +
			"0c000000 01000000 01000000 0c000000 05000000 e117",
	},
}

func TestPacketsEqualIndependentVectors(t *testing.T) {
	var covered [256]bool
	for _, v := range vectors {
		t.Run(fmt.Sprintf("%T", v.packet), func(t *testing.T) {
			require.Equal(t, unhex(v.hex), Append(nil, v.packet))
			parsed, err := Parse(unhex(v.hex))
			require.NoError(t, err)
			require.Equal(t, v.packet, parsed)
		})
		covered[v.packet.ID()] = true
	}
	for id, parse := range parsers {
		require.Equal(t, parse != nil, covered[id], "packet %#02x needs both a parser and a vector", id)
	}
}

func TestCapturedPacketsEncodeBackToTheSameBytes(t *testing.T) {
	// Between players, of the ladder, or of 1.32.
	unhandled := []byte{0x14, 0x15, 0x16, 0x19, 0x2B, 0x35, 0x36, 0x37, 0x39, 0x3A, 0x3B, 0x47, 0x59}
	for _, file := range []string{"lan-131-game", "lan-132-lobby", "pvpgn-124-ladder-server", "pvpgn-124-ladder-game"} {
		handled := 0
		for _, captured := range corpus.Lines[corpus.Packet](t, "wire/"+file+".jsonl") {
			if !strings.HasPrefix(captured.Name, "W3GS_") {
				continue
			}
			frame, err := wire.NextFrame(captured.Bytes, MaxPacket)
			require.NoError(t, err)
			packet, err := Parse(frame)
			if slices.Contains(unhandled, frame.ID()) {
				require.ErrorIs(t, err, ErrUnknownPacket)
				continue
			}
			require.NoError(t, err, "%s: %s, %s", file, captured.Name, captured.Note)
			require.Equal(t, []byte(captured.Bytes), Append(nil, packet), "%s: %s, %s", file, captured.Name, captured.Note)
			handled++
		}
		require.NotZero(t, handled, file)
		t.Logf("%s: %d packets", file, handled)
	}
}

func TestDamagedPacketsAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		hex  string
		want error
	}{
		"short":               {"f7010700 040302", wire.ErrShort},
		"long":                {"f7010900 0403020100", wire.ErrLeftover},
		"unended text":        {"f70f0a00 0102 01 10 6869", wire.ErrShort},
		"more slots than fit": {"f7091600 1000 02 026402000107480150 78563412 03 01", wire.ErrShort},
		"tick checksum":       {"f70c0d00 6400 6437 0202006162", ErrChecksum},
		"map part checksum":   {"f7431500 02 01 01000000 a2050000 c2412436 616263", ErrChecksum},
		"unknown chat kind":   {"f7280900 01ff 02 15 32", ErrUnknownPacket},
		"other protocol":      {"f8010800 04030201", ErrUnknownPacket},
	} {
		_, err := Parse(unhex(c.hex))
		require.ErrorIs(t, err, c.want, name)
	}
}

// requireStable checks that whatever Parse accepts survives another trip unchanged.
func requireStable(t require.TestingT, id byte, body []byte) {
	packet, err := Parse(append([]byte{Magic, id, 0, 0}, body...))
	if err != nil {
		return
	}
	again, err := Parse(Append(nil, packet))
	require.NoError(t, err)
	require.True(t, reflect.DeepEqual(packet, again), "%+v became %+v", packet, again)
}

func TestMutatedPacketsFailOrSurviveARoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, v := range vectors {
			frame := wire.Frame(unhex(v.hex))
			body := append(frame.Body(), 0)
			body[rapid.IntRange(0, len(body)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "value")
			requireStable(t, frame.ID(), body[:len(body)-1])
			requireStable(t, frame.ID(), body[:rapid.IntRange(0, len(body)).Draw(t, "size")])
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, v := range vectors {
		f.Add(byte(v.packet.ID()), unhex(v.hex)[wire.HeaderSize:])
	}
	f.Fuzz(func(t *testing.T, id byte, body []byte) { requireStable(t, id, body) })
}

func TestCutFillsPacketsWithWholeBlocksInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, MaxAction), rapid.SampledFrom([]int{MaxAction, 422, 423})), 1, 20).Draw(t, "sizes")
		var rest Blocks
		for i, size := range sizes {
			rest = rest.Add(PlayerID(i), make([]byte, size))
		}
		next := 0
		for len(rest) > 0 {
			var head Blocks
			head, rest = rest.Cut()
			require.NotEmpty(t, head)
			require.LessOrEqual(t, len(Append(nil, TickOverflow{head})), MaxPacket)
			for from, payload := range head.All() {
				require.EqualValues(t, next, from)
				require.Len(t, payload, sizes[next])
				next++
			}
			if len(rest) > 0 {
				require.Greater(t, len(head)+BlockOverhead+sizes[next], MaxBlocks, "another block would have fitted")
			}
		}
		require.Len(t, sizes, next)
	})
}

func TestLargestPacketsFillTheLimitExactly(t *testing.T) {
	require.Len(t, Append(nil, MapPart{Data: make([]byte, MaxMapPart)}), MaxPacket)
	require.Len(t, Append(nil, Tick{Blocks: make(Blocks, MaxBlocks)}), MaxPacket)
}

func TestStatStringHoldsNoZeroAndReadsBack(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.ByteMin(1)), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		stat := StatString{
			Settings: Settings(rapid.Uint32().Draw(t, "settings")), MapChecksum: rapid.Uint32().Draw(t, "checksum"),
			Width: rapid.Uint16().Draw(t, "width"), Height: rapid.Uint16().Draw(t, "height"),
			MapPath: text.Draw(t, "path"), HostName: text.Draw(t, "host"),
		}
		if rapid.Bool().Draw(t, "hashed") {
			stat.MapSHA1 = rapid.SliceOfN(rapid.Byte(), sha1Size, sha1Size).Draw(t, "sha1")
		}
		require.NotContains(t, stat.Encode(), "\x00")
		parsed, err := ParseStatString(stat.Encode())
		require.NoError(t, err)
		require.Equal(t, stat, parsed)
	})
}

func TestTickEncodesWithoutAllocating(t *testing.T) {
	buf, tick := make([]byte, 0, MaxPacket), Tick{100, Blocks{}.Add(1, make([]byte, 40))}
	require.Zero(t, testing.AllocsPerRun(10, func() { buf = Append(buf[:0], tick) }))
}
