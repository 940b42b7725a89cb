// Package phrase carries words for players as a format and its arguments, so
// that they can be put into a language once the listener is known.
package phrase

import (
	"fmt"
	"time"
)

// Phrase is a sentence or a part of one. Printed as it is, it is English. As
// an error it says why something cannot be done.
type Phrase struct {
	format string
	args   []any
}

// New takes a literal format, which is the key in every catalog. An argument may be another phrase.
func New(format string, args ...any) *Phrase {
	if false {
		_ = fmt.Sprintf(format, args...) // has go vet check the callers
	}
	return &Phrase{format, args}
}

// Parts gives what New was given.
func (p *Phrase) Parts() (string, []any) { return p.format, p.args }

func (p *Phrase) String() string { return fmt.Sprintf(p.format, p.args...) }

func (p *Phrase) Error() string { return p.String() }

// List joins one or more phrases with commas.
func List(items ...*Phrase) *Phrase {
	list := items[0]
	for _, item := range items[1:] {
		list = New("%s, %s", list, item)
	}
	return list
}

// Duration words whole seconds, in English as time.Duration does.
func Duration(d time.Duration) *Phrase {
	hours, minutes, seconds := int(d/time.Hour), int(d/time.Minute%60), int(d/time.Second%60)
	switch {
	case hours > 0:
		return New("%dh%dm%ds", hours, minutes, seconds)
	case minutes > 0:
		return New("%dm%ds", minutes, seconds)
	}
	return New("%ds", seconds)
}
