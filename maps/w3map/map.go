// Package w3map derives from a map file what a host must know: its slots, and
// the checksums that each game version expects.
package w3map

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"wisp/mpq"
	"wisp/w3gs"
)

// MaxSize is the largest map file.
const MaxSize = 512 << 20

// ErrTooLarge refuses a file above MaxSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// Kinds of stats that a map may send.
const (
	StatsDotA  = "dota"
	StatsW3MMD = "w3mmd"
)

// Map is a map as one game version sees it. It is shared: change nothing in it.
type Map struct {
	Name    string // with its colour codes; see PlainName
	Author  string
	Data    []byte // the whole file
	Version w3gs.Version

	Size, CRC32, Xoro uint32
	SHA1              [20]byte
	Width, Height     uint16

	Melee, FixedSettings, CustomForces bool
	Slots                              []w3gs.Slot // without observers
	Forces                             int         // means nothing without CustomForces

	InfoVersion, Editor uint32 // the format of war3map.w3i, and the build that wrote it
	Script              string // the member that counts as the map's script
	Stats               string // StatsDotA, StatsW3MMD or ""
	Warnings            []string
}

// Parse reads a map and keeps data. A map that cannot be hashed exactly is an
// error; one that version could not open is only warned about.
func Parse(data []byte, version w3gs.Version, scripts Scripts) (*Map, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	archive, err := mpq.Open(bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, mpq.ErrNotArchive) {
		return nil, fmt.Errorf("not a Warcraft III map: %w", err)
	} else if err != nil {
		return nil, err
	}
	info, err := readInfo(archive)
	if err != nil {
		return nil, err
	}
	m := &Map{
		Data: data, Version: version, Size: uint32(len(data)), CRC32: crc32.ChecksumIEEE(data),
		Width: uint16(info.width), Height: uint16(info.height),
		Melee: info.flags&flagMelee != 0, FixedSettings: info.flags&flagFixed != 0, CustomForces: info.flags&flagCustomForces != 0,
		Forces: len(info.forces), InfoVersion: info.version, Editor: info.editor,
	}
	if m.Slots, err = info.slots(); err != nil {
		return nil, err
	}
	if err := m.checksum(archive, info.lua, scripts); err != nil {
		return nil, err
	}
	m.Name, m.Author = info.name, info.author
	if err := resolveStrings(archive, &m.Name, &m.Author); err != nil {
		m.warn("the map's name may be missing: %v", err) // no checksum depends on it
	}
	m.warnAboutVersion()
	return m, nil
}

// Layout is the layout byte of the map's slot table.
func (m *Map) Layout() w3gs.Layout {
	switch {
	case !m.CustomForces:
		return 0
	case m.FixedSettings:
		return w3gs.LayoutCustomForces | w3gs.LayoutFixedSettings
	}
	return w3gs.LayoutCustomForces
}

// MaxSlots is how many slots a lobby may have, observers included. Clients drop
// out at the start if a map from a 12-player editor is given more than 12.
func (m *Map) MaxSlots() int {
	if m.Editor < firstEditor24 && len(m.Slots) <= classicSlots {
		return classicSlots
	}
	return m.Version.Slots()
}

// Fits says why the clients of m.Version cannot hold m.Slots, or returns nil.
func (m *Map) Fits() error {
	limit := m.Version.Slots()
	if len(m.Slots) > limit || slices.ContainsFunc(m.Slots, func(s w3gs.Slot) bool { return int(max(s.Color, s.Team)) >= limit }) {
		return fmt.Errorf("the map uses players beyond the %d of game version %s; set game_version to 1.29 or later", limit, m.Version)
	}
	return nil
}

const (
	classicSlots  = 12
	firstEditor24 = 6060
)

func (m *Map) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

func (m *Map) warnAboutVersion() {
	if minor := m.editorMinor(); minor > m.Version.Minor {
		m.warn("the map was saved by the editor of 1.%d or later, so %s clients may not open it", minor, m.Version)
	}
	if m.Version.ReignOfChaos && m.InfoVersion == infoFrozenThrone {
		m.warn("the map is for The Frozen Throne, so Reign of Chaos clients may not open it")
	}
	if limit := sizeCap(m.Version); int(m.Size) > limit {
		m.warn("the map is larger than the %d MiB that %s allows, so only patched clients can join", limit>>20, m.Version)
	}
}

// editorMinor is the oldest game version whose editor can have saved the map.
func (m *Map) editorMinor() uint8 {
	switch {
	case m.InfoVersion > infoLua:
		return 32
	case m.InfoVersion > infoFrozenThrone:
		return 31
	case m.Editor >= firstEditor24:
		return 29
	}
	return 0
}

func sizeCap(v w3gs.Version) int {
	switch {
	case v.Minor >= 29:
		return MaxSize
	case v.Minor == 28, v.Minor == 27 && v.Patch > 0:
		return 128 << 20
	}
	return 8 << 20
}
