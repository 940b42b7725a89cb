package w3gs

import (
	"fmt"
	"strconv"
	"strings"
)

// Version is the one value that decides slot count, observer team, checksums,
// adverts and the replay header. It is written "1.26", "1.27a" or "1.29.0",
// with " roc" behind it for Reign of Chaos.
type Version struct {
	Minor        uint8 // 26 for 1.26
	Patch        uint8 // counted from 0: 1.27a is 0 and 1.27b is 1
	ReignOfChaos bool
}

// DefaultVersion is 1.26a, which most realms run.
var DefaultVersion = Version{Minor: 26}

const (
	oldestMinor       = 24
	newestHostedMinor = 31
	newestMinor       = 36
	firstNumbered     = 28 // earlier patches have letters
)

// lastPatch gives what a bare "1.29" means.
var lastPatch = map[uint8]uint8{24: 4, 25: 1, 26: 0, 27: 1, 28: 5, 29: 2, 30: 4, 31: 1, 32: 10}

// ParseVersion reads a version from 1.24 on. See Hostable for the upper limit.
func ParseVersion(text string) (Version, error) {
	bad := fmt.Errorf(`unknown game version %q; write one from 1.24 on, such as "1.26", "1.27a", "1.29.2" or "1.26 roc"`, text)
	number, roc := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), " roc")
	rest, ok := strings.CutPrefix(number, "1.")
	if !ok || len(rest) < 2 {
		return Version{}, bad
	}
	minor, err := strconv.ParseUint(rest[:2], 10, 8)
	if err != nil || minor < oldestMinor || minor > newestMinor {
		return Version{}, bad
	}
	v := Version{Minor: uint8(minor), Patch: lastPatch[uint8(minor)], ReignOfChaos: roc}
	if suffix := rest[2:]; suffix != "" {
		for v.patchName() != suffix && "."+strconv.Itoa(int(v.Patch)) != suffix {
			if v.Patch == 0 {
				return Version{}, bad
			}
			v.Patch--
		}
	}
	return v, nil
}

func (v Version) patchName() string {
	if v.Minor < firstNumbered {
		return string('a' + rune(v.Patch))
	}
	return "." + strconv.Itoa(int(v.Patch))
}

// String gives the form that ParseVersion reads.
func (v Version) String() string {
	s := fmt.Sprintf("1.%d%s", v.Minor, v.patchName())
	if v.ReignOfChaos {
		s += " roc"
	}
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// Hostable says why no game can be hosted for v, or returns nil.
func (v Version) Hostable() error {
	if v.Minor > newestHostedMinor {
		return fmt.Errorf("cannot host for %s: from 1.32 on, clients use another lobby protocol and cannot log on to PvPGN; choose 1.24 to 1.31", v)
	}
	return nil
}

// MaxSlots is the most slots that any version has.
const MaxSlots = 24

// Slots is the number of slots and of player ids that a client holds.
func (v Version) Slots() int {
	if v.Minor >= 29 {
		return MaxSlots
	}
	return 12
}

// ObserverTeam is the team and colour of observers.
func (v Version) ObserverTeam() uint8 { return uint8(v.Slots()) }

// Number is the version as LAN adverts and replay headers give it.
func (v Version) Number() uint32 {
	if v.Minor > 30 || v.Minor == 30 && v.Patch >= 2 {
		return 10000 + uint32(v.Minor)
	}
	return uint32(v.Minor)
}

// Product is a four-letter product tag as the number that travels.
type Product uint32

// The two products.
const (
	FrozenThrone Product = 'W'<<24 | '3'<<16 | 'X'<<8 | 'P'
	ReignOfChaos Product = 'W'<<24 | 'A'<<16 | 'R'<<8 | '3'
)

// Product is the tag of v's product.
func (v Version) Product() Product {
	if v.ReignOfChaos {
		return ReignOfChaos
	}
	return FrozenThrone
}
