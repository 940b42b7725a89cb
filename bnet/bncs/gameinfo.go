package bncs

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"

	"wisp/w3gs"
)

// GameInfo is an advert's stat string: what a player needs in order to join.
type GameInfo struct {
	FreeSlots   uint8 // below 36, since it travels as one digit or letter
	HostCounter uint32
	Stat        w3gs.StatString
}

const (
	slotsBase  = 36
	infoPrefix = 1 + 8 // free slots and host counter
)

// Encode gives the form that travels.
func (g GameInfo) Encode() string {
	slots := strconv.FormatUint(uint64(min(g.FreeSlots, slotsBase-1)), slotsBase)
	return fmt.Sprintf("%s%08x%s", slots, reverseDigits(g.HostCounter), g.Stat.Encode())
}

// ParseGameInfo reads what Encode writes.
func ParseGameInfo(text string) (GameInfo, error) {
	if len(text) < infoPrefix {
		return GameInfo{}, errors.New("game info: no host counter")
	}
	slots, slotsErr := strconv.ParseUint(text[:1], slotsBase, 8)
	counter, counterErr := strconv.ParseUint(text[1:infoPrefix], 16, 32)
	stat, statErr := w3gs.ParseStatString(text[infoPrefix:])
	if err := errors.Join(slotsErr, counterErr, statErr); err != nil {
		return GameInfo{}, fmt.Errorf("game info: %w", err)
	}
	return GameInfo{uint8(slots), reverseDigits(uint32(counter)), stat}, nil
}

// reverseDigits reverses the order of n's eight hex digits.
func reverseDigits(n uint32) uint32 {
	n = bits.ReverseBytes32(n)
	return n&0x0F0F0F0F<<4 | n>>4&0x0F0F0F0F
}
