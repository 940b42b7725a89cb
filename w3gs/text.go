package w3gs

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// colorCodeSize is the length of |cAARRGGBB, the longest markup.
const colorCodeSize = 10

// SplitText breaks text into lines of at most limit bytes: at a space where
// one is near, and never inside a character or a colour code. Empty text gives no line.
func SplitText(text string, limit int) []string {
	var lines []string
	for text != "" {
		end := LineEnd(text, limit)
		lines, text = append(lines, text[:end]), strings.TrimLeft(text[end:], " ")
	}
	return lines
}

// LineEnd is the length of the first line that SplitText gives.
func LineEnd(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	if space := strings.LastIndexByte(text[:limit+1], ' '); space > limit/2 {
		return space
	}
	if bar := strings.LastIndexByte(text[:limit], '|'); bar > 0 {
		if bar == limit-1 || text[bar+1]|0x20 == 'c' && bar+colorCodeSize > limit {
			return bar
		}
	}
	for end := limit; end > max(limit-utf8.UTFMax, 0); end-- {
		if utf8.RuneStart(text[end]) {
			return end
		}
	}
	return limit
}

// NumberedName gives "base #n", with as much of base as a game's name has room for.
func NumberedName(base string, n int) string {
	suffix := fmt.Sprintf(" #%d", n)
	return strings.TrimSpace(base[:LineEnd(base, MaxGameName-len(suffix))]) + suffix
}
