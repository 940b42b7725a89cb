package catalog

import (
	"cmp"
	"math/bits"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// stem is name without .w3x or .w3m. The ".59d" of "6.59d" is no extension.
func stem(name string) string {
	if isMapFile(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// fold removes letter case, accents and width, and takes either slash.
func fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = cases.Fold().String(norm.NFKD.String(text))
	}
	return strings.Map(func(r rune) rune {
		if r == '\\' {
			return '/'
		} else if r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func isNumber(w string) bool { return isDigit(rune(w[0])) }

// span is the length of the run at the start of text.
func span(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

// words cuts folded text into runs of letters and numbers. A number keeps its
// inner dots and up to two letters behind it, and loses a "v" in front:
// "dota_v6.59d" gives "dota" and "6.59d".
func words(text string) (list []string) {
	for text != "" {
		n := span(text, unicode.IsLetter)
		if digits := span(text, isDigit); digits > 0 {
			for n = digits; n+1 < len(text) && text[n] == '.' && isNumber(text[n+1:]); {
				n += 1 + span(text[n+1:], isDigit)
			}
			if letters := span(text[n:], func(r rune) bool { return 'a' <= r && r <= 'z' }); letters <= 2 {
				n += letters
			}
		}
		if n == 0 {
			_, n = utf8.DecodeRuneInString(text)
		} else if text[:n] != "v" || span(text[n:], isDigit) == 0 {
			list = append(list, text[:n])
		}
		text = text[n:]
	}
	return list
}

// fit says how well a typed word stands for a word of a name. Less is better.
type fit uint8

const (
	fitWhole fit = iota // for a number, the letters behind it may be missing
	fitPart
	fitTypo
	fitNone
)

const maxSlips = 2

// term is text with a sketch that rules out most comparisons at once.
type term struct {
	text   string
	length int    // in runes
	runes  uint64 // a bit for each rune in it
	number bool
}

func newTerm(text string) term {
	t := term{text: text, number: span(text, isDigit) > 0}
	for _, r := range text {
		t.length, t.runes = t.length+1, t.runes|1<<(r%64)
	}
	return t
}

// lacks is at most the number of runes of other that t does not have.
func (t term) lacks(other term) int { return bits.OnesCount64(other.runes &^ t.runes) }

func (t term) contains(part term) bool {
	return t.lacks(part) == 0 && strings.Contains(t.text, part.text)
}

func fitWord(typed, word term, typos bool) fit {
	switch {
	case typed.number != word.number:
		return fitNone
	case typed.number:
		return fitNumber(typed.text, word.text)
	case word.lacks(typed) > maxSlips:
		return fitNone
	case word.contains(typed) && word.length == typed.length:
		return fitWhole
	case word.contains(typed):
		return fitPart
	case typos && isTypo(typed, word):
		return fitTypo
	}
	return fitNone
}

// fitNumber forgives what was left out and nothing that was typed wrong: 6.54 is another map than 6.59.
func fitNumber(typed, word string) fit {
	if rest, ok := strings.CutPrefix(word, typed); ok {
		if span(rest, isDigit) == 0 {
			return fitWhole
		}
		return fitPart
	}
	if !strings.Contains(typed, ".") { // "659" and "59" for "6.59"
		if major, minor, ok := strings.Cut(word, "."); ok && (strings.HasPrefix(minor, typed) || strings.HasPrefix(major+minor, typed)) {
			return fitPart
		}
	}
	return fitNone
}

// isTypo allows one slip from four letters on and two from eight on. Swapped neighbours are one slip.
func isTypo(typed, word term) bool {
	slips := min(typed.length/4, maxSlips)
	if slips == 0 || max(word.length-typed.length, typed.length-word.length, word.lacks(typed), typed.lacks(word)) > slips {
		return false
	}
	distance := levenshtein.ComputeDistance(typed.text, word.text)
	return distance <= slips || distance == 2 && isSwap([]rune(typed.text), word.text)
}

func isSwap(typed []rune, word string) bool {
	for i := range len(typed) - 1 {
		typed[i], typed[i+1] = typed[i+1], typed[i]
		if string(typed) == word {
			return true
		}
		typed[i], typed[i+1] = typed[i+1], typed[i]
	}
	return false
}

// compareWords orders letters alphabetically and puts the higher version first.
func compareWords(a, b string) int {
	if isNumber(a) && isNumber(b) {
		return cmp.Or(span(b, isDigit)-span(a, isDigit), strings.Compare(b, a))
	}
	return strings.Compare(a, b)
}
