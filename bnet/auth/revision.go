package auth

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	mpqSeeds = [8]uint32{0xE7F4CB62, 0xF6A14FFC, 0xAA5504AF, 0x871FCDC2, 0x11BF6A18, 0xC57292E6, 0x7927D27E, 0x2FEC8733}

	mpqPattern     = regexp.MustCompile(`(?i)([0-7])\.mpq$`)
	formulaPattern = regexp.MustCompile(`^((?:[ABC]=\d+ ){3})\d((?: [ABC]=[ABCS][-+^][ABCS]){1,9})$`)
)

const (
	registerNames = "ABCS"
	revisionBlock = 1024
)

// step is one assignment of a formula, such as A=A-S.
type step struct {
	to, left, right int
	operator        byte
}

// CheckRevision runs the realm's formula over the game's files.
func CheckRevision(formula, mpqName string, files ...[]byte) (uint32, error) {
	registers, steps, err := parseFormula(formula)
	if err != nil {
		return 0, err
	}
	digit := mpqPattern.FindStringSubmatch(mpqName)
	if digit == nil {
		return 0, fmt.Errorf("unknown version check %q", mpqName)
	}
	registers[0] ^= mpqSeeds[digit[1][0]-'0']
	for _, file := range files {
		for chunk := range slices.Chunk(file, revisionBlock) {
			for pad := byte(0xFF); len(chunk) < revisionBlock; pad-- {
				chunk = append(chunk, pad)
			}
			for word := range slices.Chunk(chunk, 4) {
				registers[3] = binary.LittleEndian.Uint32(word)
				for _, s := range steps {
					registers[s.to] = s.apply(registers[s.left], registers[s.right])
				}
			}
		}
	}
	return registers[2], nil
}

func (s step) apply(left, right uint32) uint32 {
	switch s.operator {
	case '+':
		return left + right
	case '-':
		return left - right
	default:
		return left ^ right
	}
}

func parseFormula(formula string) (registers [4]uint32, steps []step, err error) {
	parts := formulaPattern.FindStringSubmatch(formula)
	if parts == nil {
		return registers, nil, fmt.Errorf("unknown version check formula %q", formula)
	}
	register := func(name byte) int { return strings.IndexByte(registerNames, name) }
	for start := range strings.FieldsSeq(parts[1]) {
		value, err := strconv.ParseUint(start[2:], 10, 32)
		if err != nil {
			return registers, nil, fmt.Errorf("version check formula: %w", err)
		}
		registers[register(start[0])] = uint32(value)
	}
	for s := range strings.FieldsSeq(parts[2]) {
		steps = append(steps, step{to: register(s[0]), left: register(s[2]), operator: s[3], right: register(s[4])})
	}
	return registers, steps, nil
}
