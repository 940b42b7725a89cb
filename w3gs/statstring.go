package w3gs

import (
	"fmt"
	"slices"

	"wisp/w3gs/wire"
)

// Settings holds a lobby's speed, visibility, observer and team flags.
type Settings uint32

// Settings bits.
const (
	SpeedSlow   Settings = 0
	SpeedNormal Settings = 1
	SpeedFast   Settings = 2

	HideTerrain       Settings = 0x100
	MapExplored       Settings = 0x200
	AlwaysVisible     Settings = 0x400
	DefaultVisibility Settings = 0x800

	ObserversOnDefeat Settings = 0x2000
	FullObservers     Settings = 0x3000
	Referees          Settings = 0x40000000

	TeamsTogether Settings = 0x4000
	LockedTeams   Settings = 0x60000
	SharedControl Settings = 0x1000000
	RandomHero    Settings = 0x2000000
	RandomRaces   Settings = 0x4000000

	DefaultSettings = SpeedFast | DefaultVisibility | TeamsTogether | LockedTeams
)

// ObserverSlots tells whether people may join only to watch.
func (s Settings) ObserverSlots() bool { return s&FullObservers == FullObservers || s&Referees != 0 }

// GameType holds the bits by which a realm's game list is filtered.
type GameType uint32

// GameType bits.
const (
	TypeCustom            GameType = 0x1
	TypeSavedGame         GameType = 0x200
	TypePrivate           GameType = 0x800
	TypeUserMade          GameType = 0x2000
	TypeMelee             GameType = 0x8000
	TypeScenario          GameType = 0x10000
	TypeSmall             GameType = 0x20000
	TypeMedium            GameType = 0x40000
	TypeLarge             GameType = 0x80000
	TypeObservers         GameType = 0x100000
	TypeObserversOnDefeat GameType = 0x200000
	TypeNoObservers       GameType = 0x400000
)

// StatString describes a game in adverts and replays.
type StatString struct {
	Settings      Settings
	Width, Height uint16
	MapChecksum   uint32 // the "xoro"
	MapPath       string
	HostName      string
	MapSHA1       []byte // 20 bytes, or none in older games
}

const (
	statRun  = 7 // bytes under one mask
	sha1Size = 20
)

// Encode gives the form that travels, which holds no zero byte.
func (s StatString) Encode() string {
	plain := append(wire.AppendUint32(nil, uint32(s.Settings)), 0)
	plain = wire.AppendUint32(wire.AppendUint16(wire.AppendUint16(plain, s.Width), s.Height), s.MapChecksum)
	plain = append(wire.AppendText(plain, s.MapPath, s.HostName, ""), s.MapSHA1...)
	var coded []byte
	for run := range slices.Chunk(plain, statRun) {
		mask := len(coded)
		coded = append(coded, 1)
		for i, c := range run {
			coded[mask] |= c & 1 << (i + 1)
			coded = append(coded, c|1)
		}
	}
	return string(coded)
}

// ParseStatString reads what Encode writes.
func ParseStatString(coded string) (StatString, error) {
	var plain []byte
	for run := range slices.Chunk([]byte(coded), statRun+1) {
		for i, c := range run[1:] {
			plain = append(plain, c&^1|run[0]>>(i+1)&1)
		}
	}
	r := wire.NewReader(plain)
	s := StatString{Settings: Settings(r.Uint32())}
	r.Skip(1)
	s.Width, s.Height, s.MapChecksum, s.MapPath, s.HostName = r.Uint16(), r.Uint16(), r.Uint32(), r.Text(), r.Text()
	if err := r.Err(); err != nil {
		return StatString{}, fmt.Errorf("stat string: %w", err)
	}
	if r.Text(); r.Len() >= sha1Size {
		s.MapSHA1 = r.Bytes(sha1Size)
	}
	return s, nil
}
