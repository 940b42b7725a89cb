package realm

import (
	"iter"
	"slices"
	"strings"
	"time"

	"wisp/bnet"
	"wisp/w3gs"
)

const (
	maxQueued       = 1024 // lines in all
	urgentRoom      = 256  // more, for urgent ones
	maxQueuedForOne = 64
	lineLifetime    = 2 * time.Minute // an answer later than this only confuses
	maxLineTries    = 3
)

// Whisper queues text for a user. It never blocks. Line breaks start new messages.
func (r *Realm) Whisper(to, text string) { r.whisper(address{to: to}, text) }

// WhisperFirst is Whisper for what a user waits on. It goes before all other chat.
func (r *Realm) WhisperFirst(to, text string) { r.whisper(address{to: to, urgent: true}, text) }

func (r *Realm) whisper(a address, text string) {
	if !bnet.IsAccountName(a.to) {
		r.log.Debug("no account can have this name, so it gets no whisper", "to", a.to)
		return
	}
	r.post(a, "/w "+a.to+" ", text)
}

// Say queues text for the channel. It never blocks. A lone account is out of
// the channel while it holds a lobby, and the text then waits for its return.
func (r *Realm) Say(text string) { r.post(address{}, "", text) }

func (r *Realm) post(a address, prefix, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.work.raise()
	for message := range messages(prefix, text, r.opts.Quota.longest()) {
		if !r.outbox.add(a, message) {
			r.log.Warn("dropped chat, since too much is waiting for the realm's quota; host_accounts would share the load", "to", a.to)
			return
		}
	}
}

// messages cuts text into chat lines of at most limit bytes that start with
// prefix. None holds a control character or, but for its prefix, is a command.
func messages(prefix, text string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for paragraph := range strings.Lines(text) {
			for rest := strings.Trim(blankControls(paragraph), " "); rest != ""; {
				start := prefix
				if start == "" && rest[0] == '/' {
					start = " "
				}
				end := w3gs.LineEnd(rest, limit-len(start))
				if !yield(start + strings.TrimRight(rest[:end], " ")) {
					return
				}
				rest = strings.TrimLeft(rest[end:], " ")
			}
		}
	}
}

// blankControls works on bytes, to keep those that are not UTF-8.
func blankControls(text string) string {
	b := []byte(text)
	for i, c := range b {
		if c < ' ' || c == 0x7F {
			b[i] = ' '
		}
	}
	return string(b)
}

// line is one message on its way to the realm.
type line struct {
	text    string
	queued  time.Time
	sending bool
	tries   int
	done    chan<- outcome // of a command whose sender waits
}

// settle ends one try, and tells whether it was the last.
func (l *line) settle(delivered bool) bool {
	l.sending = false
	l.tries++
	return delivered || l.tries == maxLineTries
}

// address names a user, or with "" the channel.
type address struct {
	to     string
	urgent bool
}

// conversation holds the lines for one user, or for the channel. Only the
// first is ever under way, which keeps them in order across accounts.
type conversation struct {
	address
	lines  []*line
	served time.Time // conversations take turns, so a long answer delays no other
}

type outbox struct {
	conversations []*conversation
	size          int
}

func (o *outbox) add(a address, text string) bool {
	if o.size >= maxQueued && !a.urgent || o.size >= maxQueued+urgentRoom {
		return false
	}
	now := time.Now()
	i := slices.IndexFunc(o.conversations, func(c *conversation) bool { return c.urgent == a.urgent && bnet.SameName(c.to, a.to) })
	if i < 0 {
		i, o.conversations = len(o.conversations), append(o.conversations, &conversation{address: a, served: now})
	}
	c := o.conversations[i]
	if len(c.lines) == maxQueuedForOne {
		return false
	}
	c.lines = append(c.lines, &line{text: text, queued: now})
	o.size++
	return true
}

// advance drops c's first line and sends c to the back.
func (o *outbox) advance(c *conversation, now time.Time) {
	c.lines, c.served = c.lines[1:], now
	o.size--
	o.conversations = slices.DeleteFunc(o.conversations, func(other *conversation) bool { return other == c })
	if len(c.lines) > 0 {
		o.conversations = append(o.conversations, c)
	}
}

// expire drops the lines that have waited too long, and counts them.
func (o *outbox) expire(now time.Time) int {
	before := o.size
	for _, c := range slices.Clone(o.conversations) {
		for len(c.lines) > 0 && !c.lines[0].sending && now.Sub(c.lines[0].queued) > lineLifetime {
			o.advance(c, now)
		}
	}
	return before - o.size
}
