// Package auth holds the arithmetic of logging on to a realm: the two password
// proofs, the version check and CD keys.
package auth

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// XSHA1 is Blizzard's variant of SHA-1 as PvPGN computes it. Applied to a
// password it gives the "pvpgn" proof, which has no salt and so is as good as
// the password to anyone who sees it.
func XSHA1(data []byte) (sum [20]byte) {
	state := [5]uint32{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}
	for chunk := range slices.Chunk(data, 64) {
		var block [64]byte // zero-filled, with no end marker or length
		copy(block[:], chunk)
		xsha1Block(&state, &block)
	}
	for i, word := range state {
		binary.LittleEndian.PutUint32(sum[4*i:], word)
	}
	return sum
}

func xsha1Block(state *[5]uint32, block *[64]byte) {
	var w [80]uint32
	for i := range 16 {
		w[i] = binary.LittleEndian.Uint32(block[4*i:])
	}
	for i := 16; i < len(w); i++ {
		w[i] = 1 << ((w[i-3] ^ w[i-8] ^ w[i-14] ^ w[i-16]) % 32)
	}
	a, b, c, d, e := state[0], state[1], state[2], state[3], state[4]
	for i, word := range w {
		var mix uint32
		switch i / 20 {
		case 0:
			mix = (b&c | ^b&d) + 0x5A827999
		case 1:
			mix = (b ^ c ^ d) + 0x6ED9EBA1
		case 2:
			mix = (b&c | b&d | c&d) + 0x8F1BBCDC
		default:
			mix = (b ^ c ^ d) + 0xCA62C1D6
		}
		a, b, c, d, e = bits.RotateLeft32(a, 5)+mix+e+word, a, bits.RotateLeft32(b, 30), c, d
	}
	for i, word := range [5]uint32{a, b, c, d, e} {
		state[i] += word
	}
}

// Lower lower-cases ASCII letters and keeps every other byte, as a realm does
// with names and passwords.
func Lower(s string) string { return flipCase(s, 'A', 'Z') }

func upper(s string) string { return flipCase(s, 'a', 'z') }

func flipCase(s string, first, last byte) string {
	b := []byte(s)
	for i, c := range b {
		if first <= c && c <= last {
			b[i] ^= 'a' - 'A'
		}
	}
	return string(b)
}
