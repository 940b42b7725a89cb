package client

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"wisp/w3gs"
)

type download struct {
	check            w3gs.MapCheck
	checked, started bool
	data             []byte
}

// HasMap tells whether the host has named the map and the player holds all of it.
func (p *Player) HasMap() bool {
	d := &p.download
	return d.checked && (p.opts.HasMap || len(d.data) == int(d.check.Size))
}

// Downloaded is as much of the map as the host has sent.
func (p *Player) Downloaded() []byte { return p.download.data }

func (p *Player) checkMap(check w3gs.MapCheck) error {
	const firstWithSlashes = 30
	switch {
	case p.download.checked:
		return errors.New("the map is named twice")
	case check.Path == "" || check.Size == 0:
		return errors.New("the map has no path or no size")
	case p.opts.Version.Minor < firstWithSlashes && strings.Contains(check.Path, "/"):
		return fmt.Errorf("map path %q needs backslashes", check.Path)
	}
	p.download = download{check: check, checked: true}
	reply := w3gs.MapSize{State: w3gs.MapSettled}
	if p.opts.HasMap {
		reply.Size = check.Size
	}
	p.Send(reply)
	return nil
}

func (p *Player) startDownload(start w3gs.StartDownload) error {
	switch {
	case !p.download.checked || p.download.started || p.HasMap():
		return errors.New("a download starts that was not asked for")
	case !p.present(start.From):
		return fmt.Errorf("a download starts from absent player %d", start.From)
	}
	p.download.started = true
	return nil
}

func (p *Player) addMapPart(part w3gs.MapPart) error {
	d := &p.download
	switch {
	case !d.started:
		return errors.New("a map part comes before the download starts")
	case part.To != p.id || !p.present(part.From):
		return fmt.Errorf("a map part goes from player %d to %d, not from one who is present to %d", part.From, part.To, p.id)
	case int(part.Offset) != len(d.data):
		return fmt.Errorf("a map part starts at byte %d, not %d", part.Offset, len(d.data))
	case len(part.Data) == 0 || len(d.data)+len(part.Data) > int(d.check.Size):
		return fmt.Errorf("a map part of %d bytes at %d does not fit a map of %d", len(part.Data), part.Offset, d.check.Size)
	}
	d.data = append(d.data, part.Data...)
	reply := w3gs.MapSize{State: w3gs.MapReceiving, Size: uint32(len(d.data))}
	if p.HasMap() {
		if crc32.ChecksumIEEE(d.data) != d.check.CRC32 {
			return errors.New("the downloaded map is not the one that was named")
		}
		reply.State = w3gs.MapSettled
	}
	p.Send(w3gs.MapPartOK{From: p.id, To: part.From, Offset: reply.Size})
	p.Send(reply)
	return nil
}
