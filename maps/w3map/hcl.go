package w3map

import (
	"strings"

	"wisp/stats/phrase"
	"wisp/w3gs"
)

const (
	hclAlphabet    = "abcdefghijklmnopqrstuvwxyz0123456789 -=,."
	handicapLevels = 6 // 50 to 100, in tens
)

// ValidHandicap tells whether a player can choose h.
func ValidHandicap(h int) bool { return h >= 50 && h <= 100 && h%10 == 0 }

// hclCodes are the handicaps that no player can choose.
var hclCodes = func() (codes []uint8) {
	for h := uint8(1); h != 0; h++ {
		if !ValidHandicap(int(h)) {
			codes = append(codes, h)
		}
	}
	return codes
}()

// CheckHCL says why mode cannot be carried by that many occupied slots, or returns nil.
func CheckHCL(mode string, occupied int) error {
	for _, c := range mode {
		if !strings.ContainsRune(hclAlphabet, c) {
			return phrase.New("the mode cannot hold %q: use only a-z, 0-9, space and -=,. in it", c)
		}
	}
	if len(mode) > occupied {
		return phrase.New("the mode %q needs %d players or computers, one for each character, and there are %d: shorten it or fill more slots",
			mode, len(mode), occupied)
	}
	return nil
}

// EncodeHCL hides mode in the handicaps of the occupied slots, one character in
// each, for the map to read. Call it once, just before loading starts. After an
// error the slots are as they were.
func EncodeHCL(slots []w3gs.Slot, mode string) error {
	var carriers []*w3gs.Slot
	for i := range slots {
		if slots[i].Status != w3gs.SlotTaken {
			continue
		}
		if len(carriers) < len(mode) && !ValidHandicap(int(slots[i].Handicap)) {
			return phrase.New("slot %d has handicap %d, and a mode needs 50, 60, 70, 80, 90 or 100 there", i+1, slots[i].Handicap)
		}
		carriers = append(carriers, &slots[i])
	}
	if err := CheckHCL(mode, len(carriers)); err != nil {
		return err
	}
	for i, c := range mode {
		carriers[i].Handicap = hclCodes[handicapLevels*strings.IndexRune(hclAlphabet, c)+int(carriers[i].Handicap-50)/10]
	}
	return nil
}
