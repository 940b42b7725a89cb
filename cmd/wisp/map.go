package main

import (
	"cmp"
	"fmt"
	"strconv"

	"wisp/maps/catalog"
	"wisp/w3gs"
)

type mapCmd struct {
	Inspect mapInspectCmd `cmd:"" help:"Show what the bot derives from a map."`
}

type mapInspectCmd struct {
	File        string       `arg:"" help:"A .w3x or .w3m file."`
	GameVersion w3gs.Version `default:"1.26" placeholder:"V" help:"Game version whose checksums to show (default: 1.26)."`
	Scripts     string       `placeholder:"DIR" help:"Folder with common.j and blizzard.j (default: built-in checksums)."`
	JSON        bool         `help:"Print JSON."`
}

type mapReport struct {
	Name          string          `json:"name"`
	Author        string          `json:"author"`
	GameVersion   w3gs.Version    `json:"game_version"`
	Path          string          `json:"path"`
	Size          uint32          `json:"size"`
	CRC32         string          `json:"crc32"`
	Xoro          string          `json:"xoro"`
	SHA1          string          `json:"sha1"`
	Width         uint16          `json:"width"`
	Height        uint16          `json:"height"`
	Players       int             `json:"players"`
	Teams         int             `json:"teams"`
	Melee         bool            `json:"melee"`
	FixedSettings bool            `json:"fixed_player_settings"`
	CustomForces  bool            `json:"custom_forces"`
	Slots         []mapSlotReport `json:"slots"`
	ObserverSlots int             `json:"observer_slots"`
	InfoVersion   uint32          `json:"w3i_version"`
	Script        string          `json:"script"`
	Stats         string          `json:"stats"`
	Settings      string          `json:"settings"`
	HCL           string          `json:"hcl"`
	URL           string          `json:"url"`
	LoadInGame    bool            `json:"load_in_game"`
	Warnings      []string        `json:"warnings"`
}

type mapSlotReport struct {
	Team     uint8     `json:"team"`
	Color    uint8     `json:"color"`
	Race     w3gs.Race `json:"race"`
	Computer bool      `json:"computer"`
	Closed   bool      `json:"closed,omitempty"`
}

func (c *mapInspectCmd) Run(out *console) error {
	m, err := catalog.Inspect(c.File, c.GameVersion, c.Scripts)
	if err != nil {
		return err
	}
	r := reportMap(m)
	if c.JSON {
		return out.json(r)
	}
	r.Name = m.PlainName()
	return r.print(out)
}

func reportMap(m *catalog.Map) mapReport {
	r := mapReport{
		Name: m.Name, Author: m.Author, GameVersion: m.Version, Path: m.Path, Size: m.Size,
		CRC32: fmt.Sprintf("%08x", m.CRC32), Xoro: fmt.Sprintf("%08x", m.Xoro), SHA1: fmt.Sprintf("%x", m.SHA1),
		Width: m.Width, Height: m.Height, Players: len(m.Slots), Teams: m.Forces,
		Melee: m.Melee, FixedSettings: m.FixedSettings, CustomForces: m.CustomForces,
		ObserverSlots: len(m.Table.Slots) - len(m.Slots), InfoVersion: m.InfoVersion, Script: m.Script, Stats: m.Stats,
		Settings: fmt.Sprintf("%08x", uint32(m.Settings)), HCL: m.HCL, URL: m.URL, LoadInGame: m.LoadInGame,
		Warnings: append([]string{}, m.Warnings...),
	}
	for _, s := range m.Table.Slots[:len(m.Slots)] {
		r.Slots = append(r.Slots, mapSlotReport{s.Team, s.Color, s.Race, s.Computer, s.Status == w3gs.SlotClosed})
	}
	if err := m.Fits(); err != nil {
		r.Warnings = append(r.Warnings, err.Error())
	}
	return r
}

func (r mapReport) print(out *console) error {
	teams := "chosen by the players"
	if r.FixedSettings {
		teams = "fixed by the map"
	}
	rows := [][]string{
		{"name", r.Name},
		{"path", r.Path},
		{"size", fmt.Sprint(r.Size, " bytes")},
		{"crc32", r.CRC32},
		{"xoro", fmt.Sprintf("%s (for %s)", r.Xoro, r.GameVersion)},
		{"sha1", r.SHA1},
		{"area", fmt.Sprintf("%d x %d", r.Width, r.Height)},
		{"slots", fmt.Sprintf("%d for players, %d for observers", r.Players, r.ObserverSlots)},
		{"teams", teams},
		{"stats", cmp.Or(r.Stats, "none")},
		{"hcl", cmp.Or(r.HCL, "none")},
	}
	for _, warning := range r.Warnings {
		rows = append(rows, []string{"warning", warning})
	}
	rows = append(rows, nil, []string{"slot", "team", "color", "race", "status"})
	for i, s := range r.Slots {
		status := "open"
		if s.Computer {
			status = "computer"
		} else if s.Closed {
			status = "closed"
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), fmt.Sprint(s.Team + 1), fmt.Sprint(s.Color + 1), catalog.RaceName(s.Race), status})
	}
	return out.table(rows)
}
