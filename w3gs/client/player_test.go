package client

import (
	"bytes"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/testdata/corpus"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// In these scripts the player is ann.
const virtualHost, ann, bob, cyd w3gs.PlayerID = 1, 2, 3, 4

type script = []w3gs.Packet

var (
	mapFile  = bytes.Repeat([]byte("map"), 1000)
	mapCheck = w3gs.MapCheck{Path: `Maps\a.w3x`, Size: uint32(len(mapFile)), CRC32: crc32.ChecksumIEEE(mapFile)}
	tick     = w3gs.Tick{Millis: 100}
	order    = w3gs.Blocks{}.Add(bob, []byte{1})

	toLobby = script{
		w3gs.Joined{Table: table(), Player: ann}, info(virtualHost, "wisp"), info(bob, "bob"), info(cyd, "cyd"),
		mapCheck, w3gs.SlotInfo{Table: table()},
	}
	toLoading = then(toLobby, w3gs.CountdownStart{}, left(virtualHost), w3gs.CountdownEnd{})
	toPlaying = then(toLoading, loaded(ann), loaded(bob), loaded(cyd))
)

func then(first script, more ...w3gs.Packet) script { return slices.Concat(first, more) }
func left(id w3gs.PlayerID) w3gs.Packet             { return w3gs.PlayerLeft{Player: id, Reason: w3gs.LeftLost} }
func loaded(id w3gs.PlayerID) w3gs.Packet           { return w3gs.PlayerLoaded{Player: id} }

func info(id w3gs.PlayerID, name string) w3gs.Packet {
	return w3gs.PlayerInfo{Player: id, Name: name, Extra: []byte{0}}
}

func chat(from w3gs.PlayerID, kind w3gs.ChatKind, text string) w3gs.Packet {
	return w3gs.Chat{To: []w3gs.PlayerID{ann}, From: from, Kind: kind, Text: text}
}

func lag(ids ...w3gs.PlayerID) w3gs.Packet {
	var start w3gs.StartLag
	for _, id := range ids {
		start.Laggers = append(start.Laggers, w3gs.Lagger{Player: id})
	}
	return start
}

func table() (t w3gs.SlotTable) {
	for i, id := range []w3gs.PlayerID{ann, bob, cyd} {
		t.Slots = append(t.Slots, w3gs.Slot{Player: id, Download: 100, Status: w3gs.SlotTaken, Color: uint8(i), Race: w3gs.RaceOrc, Handicap: 100})
	}
	return t
}

func bobsSlot(change func(*w3gs.Slot)) w3gs.Packet {
	t := table()
	change(&t.Slots[1])
	return w3gs.SlotInfo{Table: t}
}

// feed plays a script that must be accepted, and loads the map when it is time.
func feed(t require.TestingT, p *Player, packets ...w3gs.Packet) *Player {
	for _, packet := range packets {
		require.NoError(t, p.Receive(w3gs.Append(nil, packet)))
		if packet.ID() == w3gs.IDCountdownEnd {
			p.FinishLoading()
		}
	}
	return p
}

func newAnn() *Player { return New(Options{Name: "ann", HasMap: true}) }

func frames(t require.TestingT, stream []byte) (all []wire.Frame) {
	for len(stream) > 0 {
		frame, err := wire.NextFrame(stream, w3gs.MaxPacket)
		require.NoError(t, err)
		require.NotNil(t, frame)
		all, stream = append(all, frame), stream[len(frame):]
	}
	return all
}

func output(t *testing.T, p *Player) (packets script) {
	for _, frame := range frames(t, p.TakeOutput()) {
		packet, err := w3gs.Parse(frame)
		require.NoError(t, err)
		packets = append(packets, packet)
	}
	return packets
}

func TestWhatBreaksARealClientIsAnError(t *testing.T) {
	big := w3gs.Blocks{}.Add(bob, make([]byte, 1000))
	for want, s := range map[string]script{
		"SlotInfo is out of place":                {w3gs.SlotInfo{}},
		"13 slots, over the limit of 12":          {w3gs.Joined{Player: ann, Table: w3gs.SlotTable{Slots: make([]w3gs.Slot, 13)}}},
		"player id 13 is not within 1 to 12":      then(toLobby, info(13, "one too many")),
		"player id 3 still belongs":               then(toLobby, info(bob, "reserved")),
		"does not have 1 to 15 bytes":             then(toLobby, info(5, "sixteen-letters!")),
		"2 bytes follow the name":                 then(toLobby, w3gs.PlayerInfo{Player: 5, Name: "dee", Extra: []byte{0, 0}}),
		"absent player 3 leaves":                  then(toLobby, left(bob), left(bob)),
		"slot 1 holds absent player 5":            then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Player = 5 })),
		"both be below 12":                        then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Team, s.Color = 24, 24 })),
		"colour is taken twice":                   then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Color = 0 })),
		"has two slots":                           then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Player = ann })),
		"impossible race":                         then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Race = 3 })),
		"belongs in a person's slot":              then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Status = w3gs.SlotOpen })),
		"shown at 99%":                            then(toLobby, bobsSlot(func(s *w3gs.Slot) { s.Download = 99 }), w3gs.CountdownStart{}),
		"needs backslashes":                       then(toLobby[:1], w3gs.MapCheck{Path: "Maps/a.w3x", Size: 1}),
		"not asked for":                           then(toLobby, w3gs.StartDownload{From: virtualHost}),
		`"wisp", who has no slot`:                 then(toLobby, w3gs.CountdownStart{}, w3gs.CountdownEnd{}),
		"in the lobby: chat of kind 0x20":         then(toLobby, chat(bob, w3gs.GameChat, "hi")),
		"chat has 255 bytes":                      then(toLobby, chat(bob, w3gs.LobbyChat, strings.Repeat("x", 255))),
		"PlayerLoaded is out of place":            then(toLobby, loaded(bob)),
		"Action is out of place":                  then(toLobby, w3gs.Action{}),
		"loading: chat of kind":                   then(toLoading, chat(bob, w3gs.LobbyChat, "hi")),
		"loaded twice":                            then(toLoading, loaded(bob), loaded(bob)),
		"Tick is out of place":                    then(toLoading, loaded(ann), loaded(bob), tick),
		"playing: chat of kind 0x10":              then(toPlaying, chat(bob, w3gs.LobbyChat, "hi")),
		"chat from absent player 1":               then(toPlaying, chat(virtualHost, w3gs.GameChat, "hi")),
		"chat has 128 bytes":                      then(toPlaying, chat(bob, w3gs.GameChat, strings.Repeat("x", 128))),
		"over the limit of 1460":                  then(toPlaying, w3gs.Tick{Millis: 100, Blocks: slices.Concat(big, big)}),
		"over the limit of 1024":                  then(toPlaying, w3gs.Tick{Millis: 100, Blocks: w3gs.Blocks{}.Add(bob, make([]byte, 1025))}),
		"an action is cut off":                    then(toPlaying, w3gs.TickOverflow{Blocks: big[:500]}),
		"carries no time":                         then(toPlaying, w3gs.TickOverflow{Blocks: order}, w3gs.Tick{}),
		"leaves between an overflow and its tick": then(toPlaying, w3gs.TickOverflow{Blocks: order}, left(cyd)),
		"action comes from absent player 3":       then(toPlaying, left(bob), w3gs.Tick{Millis: 100, Blocks: order}, w3gs.Tick{Millis: 100, Blocks: order}),
		"while the lag screen is up":              then(toPlaying, lag(bob), w3gs.Tick{}),
		"on top of another":                       then(toPlaying, lag(bob), lag(cyd)),
		"lists 3 of 3 players":                    then(toPlaying, lag(ann, bob, cyd)),
		"leaves while on the lag screen":          then(toPlaying, lag(bob), left(bob)),
		"without being on the lag screen":         then(toPlaying, lag(bob), w3gs.StopLag{Player: cyd}),
	} {
		t.Run(want, func(t *testing.T) {
			p := feed(t, newAnn(), s[:len(s)-1]...)
			require.ErrorContains(t, p.Receive(w3gs.Append(nil, s[len(s)-1])), want)
		})
	}
}

func TestOverflowWithTimeIsAnError(t *testing.T) {
	frame := w3gs.Append(nil, w3gs.Tick{Millis: 100, Blocks: order})
	frame[1] = byte(w3gs.IDTickOverflow)
	require.ErrorContains(t, feed(t, newAnn(), toPlaying...).Receive(frame), "overflow carries time")
}

func TestOldMapHoldsTwelveSlotsOnAnyVersion(t *testing.T) {
	joined := w3gs.Append(nil, w3gs.Joined{Player: 24, Table: w3gs.SlotTable{Slots: make([]w3gs.Slot, 24)}})
	require.NoError(t, New(Options{Version: w3gs.Version{Minor: 29}}).Receive(joined))
	require.ErrorContains(t, New(Options{Version: w3gs.Version{Minor: 29}, OldMap: true}).Receive(joined), "limit of 12")
}

func TestPlayerGivesUpWithoutPingsOrTicks(t *testing.T) {
	p := feed(t, newAnn(), toLobby...)
	require.NoError(t, p.Advance(PingPatience))
	require.NoError(t, feed(t, p, w3gs.Ping{}).Advance(PingPatience))
	require.ErrorContains(t, p.Advance(time.Second), "no ping")

	p = feed(t, newAnn(), then(toPlaying, lag(bob))...)
	require.NoError(t, p.Advance(time.Minute))
	require.NoError(t, feed(t, p, w3gs.StopLag{Player: bob}, w3gs.Tick{}, lag(bob)).Advance(TickPatience))
	require.ErrorContains(t, p.Advance(time.Second), "no tick")
}

func TestRefusalIsRemembered(t *testing.T) {
	p := feed(t, newAnn(), w3gs.Rejected{Reason: w3gs.RejectFull})
	require.Equal(t, Refused, p.Phase())
	require.Equal(t, w3gs.RejectFull, p.Rejection())
}

func TestDownloadIsAcknowledgedAndChecked(t *testing.T) {
	part := func(from, to int) w3gs.MapPart {
		return w3gs.MapPart{To: ann, From: virtualHost, Offset: uint32(from), Data: mapFile[from:to]}
	}
	started := func() *Player {
		return feed(t, New(Options{Name: "ann"}), then(toLobby, w3gs.StartDownload{From: virtualHost}, part(0, 1442), part(1442, 2884))...)
	}
	p := feed(t, started(), part(2884, 3000))
	require.Equal(t, mapFile, p.Downloaded())
	require.True(t, p.HasMap())
	require.Equal(t, script{
		w3gs.MapSize{State: w3gs.MapSettled}, w3gs.MapSize{State: w3gs.MapReceiving, Size: 1442},
		w3gs.MapSize{State: w3gs.MapReceiving, Size: 2884}, w3gs.MapSize{State: w3gs.MapSettled, Size: 3000},
	}, slices.DeleteFunc(output(t, p), func(p w3gs.Packet) bool { return p.ID() != w3gs.IDMapSize }))

	wrong := part(2884, 3000)
	wrong.Data = make([]byte, len(wrong.Data))
	for want, packet := range map[string]w3gs.Packet{
		"not the one that was named": wrong, "starts at byte 2885": part(2885, 3000), "before this player has the map": w3gs.CountdownStart{},
	} {
		require.ErrorContains(t, started().Receive(w3gs.Append(nil, packet)), want)
	}
}

func TestChatTakesTheFormOfThePhase(t *testing.T) {
	p := feed(t, newAnn(), then(toLobby, chat(virtualHost, w3gs.LobbyChat, "welcome"))...)
	p.TakeOutput()
	p.Say("hi")
	p.Request(w3gs.TeamRequest, 1)
	require.Equal(t, script{
		w3gs.Say{To: []w3gs.PlayerID{virtualHost, bob, cyd}, From: ann, Kind: w3gs.LobbyChat, Text: "hi"},
		w3gs.Say{To: []w3gs.PlayerID{255}, From: ann, Kind: w3gs.TeamRequest, Value: 1},
	}, output(t, p))
	feed(t, p, toPlaying[len(toLobby):]...).TakeOutput()
	p.Say("gl")
	require.Equal(t, script{w3gs.Say{To: []w3gs.PlayerID{bob, cyd}, From: ann, Kind: w3gs.GameChat, Text: "gl"}}, output(t, p))
	require.Equal(t, []Line{{From: virtualHost, Name: "wisp", Text: "welcome"}}, p.Heard())
}

func TestOneKeepaliveAnswersEachTickWithTime(t *testing.T) {
	p := feed(t, newAnn(), toPlaying...)
	p.TakeOutput()
	feed(t, p, w3gs.Tick{}, w3gs.TickOverflow{Blocks: order}, tick, left(cyd))
	require.Len(t, output(t, p), 1)
	require.Equal(t, []Step{
		{Kind: TickStep}, {Kind: OverflowStep, Blocks: order}, {Kind: TickStep, Millis: 100}, {Kind: LeaveStep, Player: cyd, Reason: w3gs.LeftLost},
	}, p.Stream())

	p.Stall()
	require.Empty(t, output(t, feed(t, p, tick, tick, lag(bob), w3gs.Ping{})), "nor is a ping answered on the lag screen")
	require.Equal(t, []w3gs.PlayerID{bob}, p.Laggers())
	p.CatchUp()
	require.Len(t, output(t, p), 2)
	require.Equal(t, 300*time.Millisecond, p.GameTime())
}

func TestChecksumsAgreeOnlyOnTheSameGame(t *testing.T) {
	checksum := func(p *Player, packets ...w3gs.Packet) w3gs.Packet {
		sent := output(t, feed(t, p, then(packets, tick)...))
		return sent[len(sent)-1]
	}
	playing := func() *Player { return feed(t, newAnn(), toPlaying...) }
	usual := checksum(playing(), tick, left(bob))
	require.Equal(t, usual, checksum(playing(), tick, left(bob)))
	require.NotEqual(t, usual, checksum(playing(), left(bob), tick))
	require.NotEqual(t, usual, checksum(playing(), tick, w3gs.Tick{}, left(bob)))
	desynced := playing()
	desynced.Desync(0)
	require.NotEqual(t, usual, checksum(desynced, tick, left(bob)))
}

func TestRealHostIsAcceptedAndAnsweredAsARealClientDid(t *testing.T) {
	p := New(Options{Name: "Bogdan", Version: w3gs.Version{Minor: 31}, HasMap: true})
	var answers []wire.Frame
	for _, captured := range corpus.Lines[corpus.Packet](t, "wire/lan-131-game.jsonl") {
		answers = append(answers, frames(t, p.TakeOutput())...)
		switch frame := wire.Frame(captured.Bytes); {
		case captured.Name == "W3GS_GAMELOADED_SELF":
			p.FinishLoading()
		case captured.Name == "W3GS_MAPSIZE" || captured.Name == "W3GS_PONG_TO_HOST":
			require.Equal(t, frame, answers[len(answers)-1])
		case captured.Name == "W3GS_LEAVEGAME":
			require.Equal(t, Playing, p.Phase())
			p.Leave(w3gs.LeftLost)
		case captured.Dir == "s2c" && strings.HasPrefix(captured.Name, "W3GS_"):
			require.NoError(t, p.Receive(frame), captured.Note)
		}
	}
	require.Greater(t, len(p.Stream()), 20)
}

func FuzzReceive(f *testing.F) {
	for _, packet := range then(toPlaying, tick, lag(bob), chat(bob, w3gs.GameChat, "hi")) {
		f.Add(uint8(len(toPlaying)), w3gs.Append(nil, packet))
		f.Add(uint8(len(toLobby)), w3gs.Append(nil, packet))
	}
	f.Fuzz(func(t *testing.T, after uint8, stream []byte) {
		p := feed(t, New(Options{Name: "ann", HasMap: true, GProxy: true}), toPlaying[:min(int(after), len(toPlaying))]...)
		for {
			frame, _ := wire.NextFrame(stream, len(stream))
			if frame == nil || p.Receive(frame) != nil {
				break
			}
			stream = stream[len(frame):]
		}
		frames(t, p.TakeOutput())
	})
}
