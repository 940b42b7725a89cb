package gate_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/manager/gate"
)

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestBlocklistAsPeopleSaveIt(t *testing.T) {
	const clean = "# proxies\n192.0.2.7\n\n 198.51.100.9/24 ; a range\n2001:DB8::/32"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r")} {
		list, err := gate.ReadBlocklist(file(t, text))
		require.NoError(t, err)
		for address, want := range map[string]bool{"192.0.2.7": true, "::ffff:192.0.2.7": true, "192.0.2.8": false, "198.51.100.200": true, "2001:db8::1": true} {
			assert.Equal(t, want, list.Blocks(netip.MustParseAddr(address)), address)
		}
		assert.False(t, list.Blocks(netip.Addr{}))
	}
	_, err := gate.ReadBlocklist(file(t, "192.0.2.7\r\n192.0.2\r\n"))
	assert.ErrorContains(t, err, `line 2: "192.0.2" is no address`)
}

// The MaxMind DB format's control byte holds a type in its top three bits, and a size below.
func text(s string) string { return string([]byte{2<<5 | byte(len(s))}) + s }

func number(n byte) string { return string([]byte{5<<5 | 1, n}) }

func table(pairs ...string) string {
	return string([]byte{7<<5 | byte(len(pairs)/2)}) + strings.Join(pairs, "")
}

// database has one node: addresses below 128.0.0.0 have the record, and the others none.
func database(record string) string {
	const tree, gap = "\x00\x00\x11\x00\x00\x01", 16
	return tree + strings.Repeat("\x00", gap) + record + "\xAB\xCD\xEFMaxMind.com" + table(
		text("node_count"), number(1), text("record_size"), number(24), text("ip_version"), number(4), text("binary_format_major_version"), number(2))
}

func TestCountriesFromEachMakersLayout(t *testing.T) {
	for _, record := range []string{
		table(text("country"), table(text("iso_code"), text("SE"))),
		table(text("country"), text("Sweden"), text("country_code"), text("SE")),
		table(text("country"), text("se")),
	} {
		countries, err := gate.ReadCountries(file(t, database(record)))
		require.NoError(t, err)
		assert.Equal(t, "SE", countries.Of(netip.MustParseAddr("10.0.0.1")))
		assert.Empty(t, countries.Of(netip.MustParseAddr("192.0.2.1")))
		assert.Empty(t, countries.Of(netip.Addr{}))
	}
	_, err := gate.ReadCountries(file(t, "10.0.0.0,10.255.255.255,SE"))
	assert.ErrorContains(t, err, "is no .mmdb file")
}
