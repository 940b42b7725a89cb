package game

import (
	"log/slog"
	"time"

	"wisp/bot/link"
	"wisp/w3gs"
)

// download is a player's way to having the map.
type download struct {
	complete   bool
	wanted     bool // the player lacks the map, and waits for leave to download it
	running    bool
	progressAt time.Duration
	finishedAt time.Duration // 0 for a player who brought the map
	progress   int           // bytes acknowledged at progressAt
	pacer
}

const (
	// leastProgress is what must arrive within each stallLimit.
	leastProgress = 32 << 10
	// partsPerStep keeps a step short, so that downloaders take turns and other games get the processor.
	partsPerStep = 32
	stallLimit   = time.Minute
	requestLimit = 2 * time.Minute
)

func (g *Game) mapReported(p *player, report w3gs.MapSize) {
	d, size := &p.download, len(g.setup.Map.Data)
	switch {
	case g.phase != link.Lobby || d.complete:
	case report.State == w3gs.MapSettled && report.Size == g.setup.Map.Check.Size:
		if d.running {
			d.finishedAt = g.now
			g.log(slog.LevelDebug, "map downloaded", p.attr(), slog.Duration("took", g.now-p.joinedAt))
		}
		d.complete, d.running, d.wanted = true, false, false
		g.slotOf(p).Download = 100
		g.lobby.slotsChanged = true
	case !d.running && !d.wanted && report.State == w3gs.MapSettled:
		g.offerDownload(p)
	case d.running && int(report.Size) > d.acked && int(report.Size) <= d.sent:
		if d.acknowledge(g.now, int(report.Size)); d.acked >= d.progress+leastProgress {
			d.progress, d.progressAt = d.acked, g.now
		}
		g.showProgress(p, min(d.acked*100/size, 99))
	}
}

func (g *Game) offerDownload(p *player) {
	p.download.wanted, p.download.progressAt = true, g.now
	switch g.downloads() {
	case link.DownloadsOn:
		g.beginDownload(p)
		return
	case link.DownloadsOnRequest:
		g.announce("%s lacks the map. The owner can send it: !download %[1]s", p.Name)
	case link.DownloadsOff:
		g.tell(p, "You lack the map, and this host does not send it.")
	}
	if g.setup.Map.URL != "" {
		g.tell(p, "Get the map at %s", g.setup.Map.URL)
	}
}

func (g *Game) beginDownload(p *player) {
	p.download = download{running: true, progressAt: g.now, pacer: newPacer()}
	send(g, p.alone(), w3gs.StartDownload{From: g.speaker()})
	g.showProgress(p, 0)
}

// awaitDownload tells whether a player who waits for leave to download is still there.
func (g *Game) awaitDownload(p *player) bool {
	patience := requestLimit
	switch g.downloads() {
	case link.DownloadsOn:
		g.beginDownload(p)
		return true
	case link.DownloadsOff:
		patience = readingTime
	case link.DownloadsOnRequest:
	}
	if g.due(p.download.progressAt + patience) {
		g.kick(p, "Removed %s, who lacks the map.", p.Name)
		return false
	}
	return true
}

func (g *Game) showProgress(p *player, percent int) {
	if s := g.slotOf(p); s.Download != uint8(percent) {
		s.Download, g.lobby.percentChanged = uint8(percent), true
	}
}

// downloads is the policy for this lobby's map, which may be known by its checksums alone.
func (g *Game) downloads() link.Downloads {
	if len(g.setup.Map.Data) == 0 {
		return link.DownloadsOff
	}
	return g.setup.Options.Downloads
}

// advanceDownload sends what the window allows, and tells whether the player is still there.
func (g *Game) advanceDownload(p *player) bool {
	d, data := &p.download, g.setup.Map.Data
	if d.wanted && !g.awaitDownload(p) {
		return false
	}
	if !d.complete && !d.wanted && g.due(d.progressAt+stallLimit) {
		g.kick(p, "Removed %s, whose map download stands still.", p.Name)
		return false
	}
	if !d.running || d.sent == len(data) {
		return true
	}
	parts, pause := d.room(g.wallTime())
	if parts > partsPerStep {
		g.wakeBy(g.now)
	} else if pause > 0 {
		g.wakeBy(g.now + pause)
	}
	for parts = min(parts, partsPerStep); parts > 0 && d.sent < len(data); parts-- {
		end := min(d.sent+w3gs.MaxMapPart, len(data))
		send(g, p.alone(), w3gs.MapPart{To: p.id, From: g.speaker(), Offset: uint32(d.sent), Data: data[d.sent:end]})
		d.note(g.now, end)
	}
	return true
}
