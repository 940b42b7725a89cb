package catalog

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strings"

	"wisp/maps/w3map"
	"wisp/w3gs"
)

// AbsentSuffix follows a map's whole name in that of a settings file that stands in for it: x.w3x.toml.
const AbsentSuffix = ".toml"

// Absent tells, with Expected, what a lobby needs of a map whose file is not
// there. Such a Map has no Data, so only players who own it can play.
type Absent struct {
	Width         uint16 `toml:"width"`
	Height        uint16 `toml:"height"`
	Players       int    `toml:"players"`
	Melee         bool   `toml:"melee"`
	FixedSettings bool   `toml:"fixed_player_settings"`
	CustomForces  bool   `toml:"custom_forces"`
	Editor        uint32 `toml:"editor,omitzero"` // from 6060 on, a lobby may have 24 slots
}

// standsFor gives the map for which a file of this name stands in, if any.
func standsFor(name string) (mapName string, ok bool) {
	mapName = strings.TrimSuffix(name, path.Ext(name))
	return mapName, strings.EqualFold(path.Ext(name), AbsentSuffix) && isMapFile(mapName)
}

// NewAbsent makes a map ready to host from its settings alone.
func NewAbsent(file string, config Config, version w3gs.Version) (*Map, error) {
	a, want := config.Absent, config.Expect
	if a == nil || a.Width == 0 || a.Height == 0 || a.Players < 1 || a.Players > w3gs.MaxSlots {
		return nil, fmt.Errorf("with no map file, [absent] needs width, height and 1 to %d players; add them, or the file", w3gs.MaxSlots)
	}
	m := &w3map.Map{
		Name: stem(path.Base(file)), Version: version, Size: want.Size, Width: a.Width, Height: a.Height,
		Melee: a.Melee, FixedSettings: a.FixedSettings, CustomForces: a.CustomForces, Editor: a.Editor,
	}
	var crc, xoro [4]byte
	err := errors.Join(unhex(crc[:], "crc32", want.CRC32), unhex(xoro[:], "xoro", want.Xoro), unhex(m.SHA1[:], "sha1", want.SHA1))
	if want.Size == 0 {
		err = errors.Join(errors.New("with no map file, expect.size is needed"), err)
	}
	if err != nil {
		return nil, err
	}
	m.CRC32, m.Xoro = binary.BigEndian.Uint32(crc[:]), binary.BigEndian.Uint32(xoro[:])
	for i := range uint8(a.Players) {
		m.Slots = append(m.Slots, w3map.OpenSlot(i, i))
	}
	hosted, err := New(file, m, config)
	if err != nil {
		return nil, err
	}
	for _, slot := range hosted.Slots {
		hosted.Forces = max(hosted.Forces, int(slot.Team)+1)
	}
	return hosted, nil
}

func unhex(into []byte, key, value string) error {
	raw, err := hex.DecodeString(strings.TrimSpace(value))
	if err != nil || len(raw) != len(into) {
		return fmt.Errorf("with no map file, expect.%s needs the %d hex digits that `wisp map inspect` prints", key, 2*len(into))
	}
	copy(into, raw)
	return nil
}

func loadAbsent(file, configPath string, version w3gs.Version) (*Map, error) {
	return withSettings(configPath, func(config Config) (*Map, error) { return NewAbsent(file, config, version) })
}
