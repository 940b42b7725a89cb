package league

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Off is a Span or Amount that was set to nothing. Their zero value means "not
// set" and gives way to the default; a pointer would not survive gob.
const Off = -1

const day = 24 * time.Hour

// Span is a length of time, written as "90s", "7d" or "off".
type Span time.Duration

// Duration is the length, which is 0 if the span is off.
func (s Span) Duration() time.Duration { return max(time.Duration(s), 0) }

// UnmarshalText implements encoding.TextUnmarshaler. A length of 0 is Off.
func (s *Span) UnmarshalText(text []byte) error {
	const longest = 36500 * day
	word := strings.ToLower(string(text))
	length, err := time.ParseDuration(word)
	if digits, ok := strings.CutSuffix(word, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		length = time.Duration(days) * day
	}
	switch {
	case word == "":
		*s = 0
	case word == "off" || err == nil && length == 0:
		*s = Off
	case err != nil || length < 0 || length > longest:
		return fmt.Errorf(`%q is no length of time; write one with a unit, such as "90s", "25m" or "7d", or "off"`, text)
	default:
		*s = Span(length)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (s Span) MarshalText() ([]byte, error) {
	switch {
	case s == 0:
		return nil, nil
	case s < 0:
		return []byte("off"), nil
	}
	return []byte(s.Duration().String()), nil
}

// Amount is a count or a percentage for which a written 0 differs from the default.
type Amount int

// Int is the number, which is 0 if the amount is off.
func (a Amount) Int() int { return max(int(a), 0) }

// UnmarshalTOML implements toml.Unmarshaler. 0 is Off.
func (a *Amount) UnmarshalTOML(value any) error {
	const largest = 1_000_000
	n, ok := value.(int64)
	if !ok || n < 0 || n > largest {
		return fmt.Errorf("write a whole number from 0 to %d", largest)
	}
	if *a = Amount(n); n == 0 {
		*a = Off
	}
	return nil
}
