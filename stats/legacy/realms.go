package legacy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wisp/stats"
)

// UnknownRealmsError lists the realms of the old database that have no name in wisp.
type UnknownRealmsError []string

func (e UnknownRealmsError) Error() string {
	var flags []string
	for _, old := range e {
		flags = append(flags, fmt.Sprintf("--realm %q", old+"=NAME"))
	}
	return fmt.Sprintf("the old database has players on realms that the config does not name; say which realm each is with %s, "+
		"where NAME is a realm of the config, %s, or a new name for one that is gone", strings.Join(flags, " "), stats.LAN)
}

func realmKey(old string) string { return stats.Fold(strings.TrimSpace(old)) }

// realm gives wisp's name for an address or id of the old database.
func (r *run) realm(old string) string { return cmp.Or(r.realms[realmKey(old)], old) }

// findRealms makes sure, before anything is stored, that every realm has a name.
func (r *run) findRealms(columns map[string][]string) error {
	r.realms = map[string]string{"": stats.LAN}
	for old, name := range r.Realms {
		r.realms[realmKey(old)] = name
	}
	if r.Bot == PDManager {
		r.nameServerIDs()
	}
	unknown := map[string]bool{}
	for name, names := range columns {
		t := r.source.table(name)
		for _, column := range slices.DeleteFunc(slices.Clone(names), func(column string) bool { return !t.has(column) }) {
			var old string
			c := &cursor{run: r, table: t, into: []any{text{&old, r.decoder}}}
			for c.start(fmt.Sprintf("SELECT DISTINCT %s FROM %s", t.column(column), t)); c.next(); {
				if r.realms[realmKey(old)] == "" {
					unknown[realmKey(old)] = true
				}
			}
		}
	}
	if r.err == nil && len(unknown) > 0 {
		return UnknownRealmsError(slices.Sorted(maps.Keys(unknown)))
	}
	return r.err
}

// nameServerIDs names the ids whose address pd-manager's own table gives.
func (r *run) nameServerIDs() {
	var address string
	t := r.source.table("new_server")
	for c := r.query(t, "", r.text(t, "address", &address)); c.next(); {
		if id := fmt.Sprint(c.id); r.realms[id] == "" && realmKey(address) != "" {
			r.realms[id] = r.realms[realmKey(address)]
		}
	}
}
