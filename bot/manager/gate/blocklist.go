// Package gate holds the files by which a joiner's address is judged: a block list and a table of countries.
package gate

import (
	"fmt"
	"io"
	"net/netip"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wisp/stats/store"
)

const maxBlocklistSize = 64 << 20

// Blocklist is a set of addresses and ranges. The zero value blocks nobody.
type Blocklist struct {
	ranges map[netip.Prefix]bool
	widths []int // the prefix lengths that occur
}

// ReadBlocklist reads a file with one address or range a line. A comment starts with # or ;.
func ReadBlocklist(path string) (Blocklist, error) {
	file, err := os.Open(path)
	if err != nil {
		return Blocklist{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBlocklistSize+1))
	if err != nil {
		return Blocklist{}, err
	} else if len(text) > maxBlocklistSize {
		return Blocklist{}, fmt.Errorf("%s is larger than %d MiB; merge its addresses into ranges", path, maxBlocklistSize>>20)
	}
	list, number := Blocklist{ranges: map[netip.Prefix]bool{}}, 0
	for line := range strings.Lines(lineEnds.Replace(string(text))) {
		number++
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		if err := list.add(strings.TrimSpace(line)); err != nil {
			return Blocklist{}, fmt.Errorf("%s, line %d: %w", path, number, err)
		}
	}
	return list, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (b *Blocklist) add(entry string) error {
	if entry == "" {
		return nil
	}
	network, err := store.ParseRange(entry)
	if err != nil {
		return err
	}
	b.ranges[network] = true
	if !slices.Contains(b.widths, network.Bits()) {
		b.widths = append(b.widths, network.Bits())
	}
	return nil
}

// Blocks tells whether the list holds an address.
func (b Blocklist) Blocks(address netip.Addr) bool {
	return slices.ContainsFunc(b.widths, func(bits int) bool {
		return b.ranges[netip.PrefixFrom(address.Unmap(), bits).Masked()]
	})
}

// Len is the number of entries.
func (b Blocklist) Len() int { return len(b.ranges) }
