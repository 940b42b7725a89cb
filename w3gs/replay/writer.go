package replay

import (
	"cmp"
	"errors"
	"io"
	"math"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Writer writes a replay as the game goes by. It remembers its first error,
// which Close reports.
type Writer struct {
	stream *packer
	loaded bool
	early  []byte // chat from before the first tick
}

// NewWriter starts a replay at the beginning of an empty file.
func NewWriter(file io.WriteSeeker, h Header) (*Writer, error) {
	if len(h.Players) == 0 {
		return nil, errors.New("a replay needs at least one player")
	}
	w := &Writer{stream: newPacker(file, stampOf(h.Version), multiplayer)}
	if w.stream.err != nil {
		return nil, w.stream.err
	}
	w.stream.pending = h.append(nil)
	w.mark(idCountdown)
	w.mark(idLoading)
	return w, nil
}

func (w *Writer) mark(id byte) { w.stream.pending = wire.AppendUint32(append(w.stream.pending, id), 1) }

// endLoading waits for the first tick, because those who left while loading belong before its mark.
func (w *Writer) endLoading() {
	if !w.loaded {
		w.mark(idLoaded)
		w.stream.pending, w.early, w.loaded = append(w.stream.pending, w.early...), nil, true
	}
}

// Left records a leave. Before the first tick it is a leave while loading.
func (w *Writer) Left(p w3gs.PlayerLeft) {
	b := wire.AppendUint32(append(w.stream.pending, idLeave), 1)
	w.stream.pending = wire.AppendUint32(append(b, byte(p.Player)), uint32(p.Reason), 1)
}

// Tick records a tick.
func (w *Writer) Tick(t w3gs.Tick) { w.tick(idTick, t) }

// Overflow records the actions that went ahead of the next tick.
func (w *Writer) Overflow(t w3gs.TickOverflow) { w.tick(idOverflow, w3gs.Tick{Blocks: t.Blocks}) }

func (w *Writer) tick(id byte, t w3gs.Tick) {
	w.endLoading()
	b := w.appendSize(append(w.stream.pending, id), 2+len(t.Blocks))
	w.stream.pending = append(wire.AppendUint16(b, t.Millis), t.Blocks...)
	w.stream.Duration += time.Duration(t.Millis) * time.Millisecond
	w.stream.flush()
}

// Chat records a line of the running game. Other kinds have no place in a replay.
func (w *Writer) Chat(c w3gs.Chat) {
	if c.Kind != w3gs.GameChat {
		return
	}
	out := &w.stream.pending
	if !w.loaded {
		out = &w.early
	}
	body := wire.AppendText(wire.AppendUint32([]byte{byte(c.Kind)}, uint32(c.Scope)), c.Text)
	*out = append(w.appendSize(append(*out, idChat, byte(c.From)), len(body)), body...)
	w.stream.flush()
}

func (w *Writer) appendSize(b []byte, size int) []byte {
	if size > math.MaxUint16 {
		w.stream.err = cmp.Or(w.stream.err, errors.New("a replay's record cannot hold 64 KiB"))
	}
	return wire.AppendUint16(b, uint16(size))
}

// Close completes the replay. It neither syncs nor closes the file.
func (w *Writer) Close() error {
	w.endLoading()
	return w.stream.close()
}
