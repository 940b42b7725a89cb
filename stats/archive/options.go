package archive

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"wisp/stats/league"
)

// Options is the [replays] section. Without a limit, replays are kept for ever.
type Options struct {
	MaxAge  league.Span `toml:"max_age"`
	MaxSize Size        `toml:"max_size"` // of all replays together
}

// Size is a number of bytes, written with a unit.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler. It insists on the unit,
// since "500" taken for bytes would empty the folder.
func (s *Size) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > math.MaxInt64 || size > 0 && !strings.ContainsAny(string(text), "BbKkMmGgTt") {
		return fmt.Errorf(`%q is no size; write one with a unit, such as "20 GB" or "500 MiB"`, text)
	}
	*s = Size(size)
	return nil
}
