package auth

import (
	"encoding/binary"
	"errors"
	"math/big"
	"slices"
	"strings"

	"wisp/w3gs/wire"
)

const (
	keyAlphabet = "246789BCDEFGHJKMNPRTVWXYZ" // each character is two base-5 digits
	keyLength   = 26
	keyNibbles  = 30
	keyBits     = 4 * keyNibbles
)

// keyBoxes are the key format's substitutions: a permutation of the sixteen
// hex digits for each nibble of a key.
var keyBoxes = [keyNibbles]uint64{
	0x947FDA3B12C86E50, 0x9B548F1E7032A6DC, 0xCE149FABD6087253, 0xB25ED3901F7CA648, 0x6245B8CEDF71A039,
	0x54EC76DAF2910B83, 0xC78FB059DA6E2431, 0x3AE81B542FDC6790, 0xCD1F8E5B3A907246, 0xDA7E16B8FC523049,
	0x3E75BF8C1A4D0692, 0xB69418AD7E0CF235, 0xC78D3B0E6F94A152, 0xC6D9B012F734AE85, 0x3615BC80FE947AD2,
	0xA7BF280DEC169354, 0xABD4385910FC7E26, 0xB4DF163E7AC89250, 0x96701AD23EFC5B48, 0xDE56198C2F37B40A,
	0x9F4016AE237D5B8C, 0x3E1A2C84B7D0F695, 0x72C6A8B0F43E91D5, 0xC459A28D3F1E67B0, 0xA8ED9F30461C7B25,
	0x3C4A2FDE705816B9, 0xAC109EDB37F85246, 0xEA18765C2F0D3B49, 0x38E079FC16D25AB4, 0x3AC4DB9EF6172058,
}

// ErrBadKey means that a text is not a CD key. It never repeats the text.
var ErrBadKey = errors.New("a CD key has 26 characters out of " + keyAlphabet + ", with or without dashes")

// Key is a decoded CD key.
type Key struct {
	Product uint32
	Public  uint32
	Private [10]byte
}

// ParseKey decodes a 26-character key, in any letter case.
func ParseKey(text string) (Key, error) {
	text = strings.NewReplacer("-", "", " ", "").Replace(upper(text))
	if len(text) != keyLength || strings.Trim(text, keyAlphabet) != "" {
		return Key{}, ErrBadKey
	}
	n := keyNumber(text)
	substitute(n)
	plain := new(big.Int).Set(n)
	for i := range keyBits {
		plain.SetBit(plain, i, n.Bit(i*11%keyBits))
	}
	b := plain.FillBytes(make([]byte, 16))
	key := Key{Product: binary.BigEndian.Uint32(b) >> 10, Public: binary.BigEndian.Uint32(b[2:]) & (1<<26 - 1)}
	slices.Reverse(b[6:8])
	slices.Reverse(b[8:12])
	slices.Reverse(b[12:])
	copy(key.Private[:], b[6:])
	return key, nil
}

// keyNumber reads the key as a base-5 number whose digits lie scattered.
func keyNumber(text string) *big.Int {
	const count, first, stride = 2 * keyLength, 30, 49
	var digits [count]byte
	for i := range count {
		pair := byte(strings.IndexByte(keyAlphabet, text[i/2]))
		digits[count-1-(first+i*stride)%count] = '0' + [2]byte{pair / 5, pair % 5}[i%2]
	}
	n, _ := new(big.Int).SetString(string(digits[:]), 5)
	return n
}

// substitute replaces each nibble, highest first, by a mix of it with all the others.
func substitute(n *big.Int) {
	b := n.FillBytes(make([]byte, 16))
	nibble := func(i int) byte { return b[15-i/2] >> (i % 2 * 4) & 0xF }
	for i, box := range slices.Backward(keyBoxes[:]) {
		through := func(v byte) byte { return byte(box >> (60 - 4*v) & 0xF) }
		mixed := nibble(i)
		for other := keyNibbles - 1; other >= 0; other-- {
			if other != i {
				mixed = through(nibble(other) ^ through(mixed))
			}
		}
		b[15-i/2] ^= (nibble(i) ^ through(mixed)) << (i % 2 * 4)
	}
	n.SetBytes(b)
}

// Block is the key as the version check sends it, with the private part hashed.
func (k Key) Block(clientToken, serverToken uint32) [36]byte {
	proof := hash(wire.AppendUint32(nil, clientToken, serverToken, k.Product, k.Public), k.Private[:])
	return [36]byte(append(wire.AppendUint32(nil, keyLength, k.Product, k.Public, 0), proof...))
}
