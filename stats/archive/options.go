package archive

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Options is the [replays] section. Without a limit, replays are kept for ever.
type Options struct {
	MaxAge  Age  `toml:"max_age"`
	MaxSize Size `toml:"max_size"` // of all replays together
}

// Age is a duration that may also be written in days, as "90d".
type Age time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Age) UnmarshalText(text []byte) error {
	age, err := time.ParseDuration(string(text))
	if digits, ok := strings.CutSuffix(string(text), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return fmt.Errorf(`%q is no age; write one with a unit, such as "90d" or "12h"`, text)
	}
	*a = Age(age)
	return nil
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
