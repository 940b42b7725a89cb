package host

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"wisp/bot/game"
	"wisp/bot/journal"
	"wisp/w3gs"
	"wisp/w3gs/gproxy"
)

// Handover is the running games of one process, by key, on their way to the next.
type Handover map[string]HandedGame

// HandedGame is what a game's journal cannot hold: its connections.
type HandedGame struct{ Conns []HandedConn }

// HandedConn is a player's socket and the bytes on their way in each direction.
type HandedConn struct {
	Player         w3gs.PlayerID
	File           *os.File
	Unread, Unsent []byte
}

const (
	// longestWait is when the most patient proxy has given up.
	longestWait = (gproxy.MaxEmptyTicks + 2) * time.Minute
	// suspendLimit is how long a suspension waits for a disk that has fallen behind.
	suspendLimit = time.Second
)

// HandOver closes the lobbies and gives up every other game. If no other
// process takes them, pass them to Resume.
func (h *Host) HandOver() Handover {
	<-h.ready
	return h.suspend(true)
}

func (h *Host) suspend(keepConnections bool) Handover {
	h.setMode(suspended)
	h.opening.Wait() // a realm may be slow to list one, and the games must not stand still for that
	runners := h.allRunners()
	for _, r := range runners {
		r.post(mail{event: game.Suspended{KeepsConnections: keepConnections}})
	}
	h.running.Wait()
	games := Handover{}
	for _, r := range runners {
		if r.handed != nil {
			games[r.key] = *r.handed
		}
	}
	return games
}

// detach leaves a suspended game to its journal.
func (r *runner) detach() {
	ctx, cancel := context.WithTimeout(context.Background(), suspendLimit)
	defer cancel()
	if !r.recorder.leave(ctx) || !r.suspension.KeepsConnections {
		return
	}
	r.handed = &HandedGame{}
	r.conns = slices.DeleteFunc(r.conns, func(c *conn) bool {
		player := r.game.PlayerOn(c.id)
		if player == 0 || c.broken {
			return false
		}
		c.stopCheck()
		file, unread, unsent, err := c.socket.detach()
		if err != nil {
			r.log.Error("cannot hand over a player's connection", "error", err)
			return true
		}
		r.handed.Conns = append(r.handed.Conns, HandedConn{
			Player: player, File: file, Unread: slices.Concat(c.partial, unread), Unsent: slices.Concat(unsent, c.backlog.Bytes()),
		})
		return true
	})
}

// Resume takes up every game that has a journal and no runner, and hands in those that cannot go on.
func (h *Host) Resume(handed Handover) error {
	paths, err := journalsIn(h.outbox.running)
	var games errgroup.Group
	games.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range paths {
		games.Go(func() error {
			key := strings.TrimSuffix(filepath.Base(path), journalSuffix)
			switch err := h.resume(key, handed[key]); {
			case err == nil:
				return nil
			case !errors.Is(err, journal.ErrEmpty):
				h.Log.Warn("a game cannot be resumed; it gets a result and a replay up to where it stopped", "game", key, "cause", err)
			}
			h.outbox.handIn(path, true)
			return nil
		})
	}
	err = errors.Join(err, games.Wait())
	for _, g := range handed {
		for _, c := range g.Conns {
			c.File.Close() // the runners have copies
		}
	}
	h.setMode(serving)
	return err
}

func (h *Host) resume(key string, handed HandedGame) error {
	path := h.outbox.pathOf(key)
	if info, err := os.Stat(path); err != nil {
		return err
	} else if len(handed.Conns) == 0 && time.Since(info.ModTime()) > longestWait {
		return game.ErrNobodyCanReturn
	}
	r, err := h.newRunner(key, time.Now())
	if err != nil {
		return err
	}
	revival := game.Revival{Created: r.created, Secret: randomSecret(), Conns: r.inherit(handed)}
	err = readJournal(path, atOnce, func(reader *journal.Reader) (err error) {
		if r.game, err = game.Restore(reader, revival); err != nil {
			return err
		}
		return os.Truncate(path, reader.Size()) // new batches behind a torn one would never be read
	})
	if err != nil {
		r.recorder.leave(h.ctx)
		r.release()
		return err
	}
	status := r.game.Status()
	r.adverts, r.recorder.begun, r.log = &adverts{}, true, h.Log.With("game", status.Name)
	r.log.Info("game resumed", "players", len(status.Players), "connected", len(r.conns))
	h.mu.Lock()
	h.register(r, status.Number)
	h.mu.Unlock()
	for _, ticket := range r.game.Tickets() {
		r.grant(ticket)
	}
	go r.run()
	return nil
}

func (r *runner) inherit(handed HandedGame) map[w3gs.PlayerID]game.ConnID {
	conns := map[w3gs.PlayerID]game.ConnID{}
	for _, old := range handed.Conns {
		netConn, err := net.FileConn(old.File)
		if err != nil {
			r.log.Error("cannot take over a player's connection", "error", err)
		} else if c := r.adopt(netConn); c != nil {
			c.partial, conns[old.Player] = old.Unread, c.id
			c.queue(old.Unsent)
		}
	}
	return conns
}
