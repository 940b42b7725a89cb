package gate

import (
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Countries places addresses. The zero value knows none.
type Countries struct{ db *maxminddb.Reader }

// ReadCountries takes a whole .mmdb file into memory, so that an updater may overwrite it.
func ReadCountries(path string) (Countries, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Countries{}, err
	}
	db, err := maxminddb.OpenBytes(data)
	if err != nil {
		return Countries{}, fmt.Errorf("%s is no .mmdb file (%w); unpack it if it is an archive", path, err)
	}
	return Countries{db}, nil
}

// codePaths are where the makers of such files put the country's code.
var codePaths = [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}}

// Of gives the two letters of an address's country, or "".
func (c Countries) Of(address netip.Addr) string {
	if c.db == nil {
		return ""
	}
	record := c.db.Lookup(address.Unmap())
	for _, path := range codePaths {
		var code string
		if record.DecodePath(&code, path...) == nil && len(code) == 2 {
			return strings.ToUpper(code)
		}
	}
	return ""
}
