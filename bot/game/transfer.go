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

	sent, acked int // bytes
	window      int // parts that may be on their way
	progress    int // acked at progressAt

	// One part at a time is timed, to see whether a queue builds up on the way.
	probeEnd int
	probeAt  time.Duration
	bestTrip time.Duration
	lastTrip time.Duration
	// doubleUpTo is where quick growth ends; 0 until a queue has been seen.
	doubleUpTo int
}

const (
	firstWindow, minWindow, maxWindow = 100, 4, 1600
	windowStep                        = 2
	// queueTarget is the wait that a download may add. On the host's own line, running games wait in the same queue.
	queueTarget = 20 * time.Millisecond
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
		d.acknowledge(g.now, int(report.Size))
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
	p.download = download{running: true, progressAt: g.now, window: firstWindow, bestTrip: Never}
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

func (d *download) acknowledge(now time.Duration, held int) {
	if d.acked = held; held >= d.progress+leastProgress {
		d.progress, d.progressAt = held, now
	}
	if d.probeEnd == 0 || held < d.probeEnd {
		return
	}
	// Of two trips the shorter counts, so that jitter is not taken for a queue.
	trip := now - d.probeAt
	steady := min(trip, d.lastTrip)
	d.probeEnd, d.bestTrip, d.lastTrip = 0, min(d.bestTrip, trip), trip
	switch allowed := d.bestTrip + queueTarget; {
	case steady > allowed && d.doubleUpTo == 0:
		// Letting the queue drain once shows the true trip to a downloader who came while others filled it.
		d.window, d.doubleUpTo, d.lastTrip = minWindow, int(time.Duration(d.window)*d.bestTrip/steady)+1, 0
	case steady > allowed:
		d.window = max(int(time.Duration(d.window)*(d.bestTrip+queueTarget/2)/steady), minWindow)
		d.doubleUpTo = min(d.doubleUpTo, d.window)
	case trip > allowed:
	case d.doubleUpTo == 0 || 2*d.window <= d.doubleUpTo:
		d.window = min(2*d.window, maxWindow)
	default: // the same step for all evens out their shares
		d.window = min(d.window+windowStep, maxWindow)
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
	for parts := 0; d.running && d.sent < len(data) && d.sent-d.acked < d.window*w3gs.MaxMapPart; parts++ {
		if parts == partsPerStep {
			g.wakeBy(g.now)
			break
		}
		end := min(d.sent+w3gs.MaxMapPart, len(data))
		send(g, p.alone(), w3gs.MapPart{To: p.id, From: g.speaker(), Offset: uint32(d.sent), Data: data[d.sent:end]})
		if d.sent = end; d.probeEnd == 0 {
			d.probeEnd, d.probeAt = end, g.now
		}
	}
	return true
}
