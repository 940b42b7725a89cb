package mpq

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"strings"
)

// The fixed prefix codes of PKWARE's Data Compression Library, as one hex digit
// of code length for each symbol.
var (
	literalCode = newPrefixCode("bcccccccc87cc7ccccccccccccdccccc4a8caca87789767876777787788cb79b" +
		"c676657886b967667b66679899b8b9c8c566656665b756556a55558788abbccc" +
		"ddddddddddddddddddddddddddddddddddddddddddddddddcccccccccccccccc" +
		"ccccccccccccccccccccccccccccccccdcdddcdddcddddcdddcccddddddddddd")
	lengthCode   = newPrefixCode("2333444555566677")
	distanceCode = newPrefixCode("2445555666666666666666777777777777777777777777778888888888888888")

	lengthBase  = [16]uint16{3, 2, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 40, 72, 136, 264}
	lengthExtra = [16]uint8{8: 1, 2, 3, 4, 5, 6, 7, 8}
)

const endOfStream = 519 // as a match length

var (
	errExplodeHeader   = errors.New("bad PKWARE header")
	errExplodeDistance = errors.New("PKWARE match starts before the data")
)

// prefixCode is indexed by the next bits of the stream.
type prefixCode []struct{ symbol, width uint8 }

// newPrefixCode assigns canonical codes, which the stream holds inverted.
func newPrefixCode(lengths string) prefixCode {
	const digits = "0123456789abcd"
	var longest int
	for _, digit := range lengths {
		longest = max(longest, strings.IndexRune(digits, digit))
	}
	table, code := make(prefixCode, 1<<longest), uint16(0)
	for width := 1; width <= longest; width, code = width+1, code<<1 {
		for symbol, digit := range []byte(lengths) {
			if digit != digits[width] {
				continue
			}
			for i := int(bits.Reverse16(^code) >> (16 - width)); i < len(table); i += 1 << width {
				table[i].symbol, table[i].width = uint8(symbol), uint8(width)
			}
			code++
		}
	}
	return table
}

// bitWindow is the next bits of a stream, lowest first, and its position in bits.
type bitWindow struct {
	bits uint64
	at   uint
}

// windowAt holds at least 57 bits, which is more than any token takes.
func windowAt(src []byte, at uint) bitWindow {
	rest := src[at/8:]
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return bitWindow{binary.LittleEndian.Uint64(rest) >> (at % 8), at}
}

func (w bitWindow) take(n uint8) (int, bitWindow) {
	n &= 63
	return int(w.bits & (1<<n - 1)), bitWindow{w.bits >> n, w.at + uint(n)}
}

func (w bitWindow) decode(code prefixCode) (int, bitWindow) {
	e := code[w.bits&uint64(len(code)-1)]
	return int(e.symbol), bitWindow{w.bits >> (e.width & 63), w.at + uint(e.width)}
}

// explode appends to the empty dst what src unpacks to, up to limit bytes.
func explode(dst, src []byte, limit int) ([]byte, error) {
	if len(src) < 2 || src[0] > 1 || src[1] < 4 || src[1] > 6 {
		return dst, errExplodeHeader
	}
	codedLiterals, dictionaryBits := src[0] == 1, src[1]
	for w := (bitWindow{at: 16}); len(dst) < limit; {
		var isMatch, symbol, extra int
		switch isMatch, w = windowAt(src, w.at).take(1); {
		case isMatch == 0 && codedLiterals:
			symbol, w = w.decode(literalCode)
			dst = append(dst, byte(symbol))
		case isMatch == 0:
			symbol, w = w.take(8)
			dst = append(dst, byte(symbol))
		default:
			symbol, w = w.decode(lengthCode)
			extra, w = w.take(lengthExtra[symbol])
			length, lowBits := int(lengthBase[symbol])+extra, dictionaryBits
			if length == endOfStream {
				return dst, nil
			}
			if length == 2 {
				lowBits = 2
			}
			symbol, w = w.decode(distanceCode)
			extra, w = w.take(lowBits)
			from := len(dst) - (symbol<<lowBits + extra + 1)
			if from < 0 {
				return dst, errExplodeDistance
			}
			// A match may overlap its own output; each round doubles what there is to copy.
			for end := min(len(dst)+length, limit); len(dst) < end; {
				dst = append(dst, dst[from:min(len(dst), from+end-len(dst))]...)
			}
		}
		if w.at > 8*uint(len(src)) {
			return dst, io.ErrUnexpectedEOF
		}
	}
	return dst, nil
}
