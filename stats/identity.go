// Package stats holds the types of a game's result.
package stats

// LAN is the realm of players who joined from a LAN advert. No configured realm may have this name.
const LAN = "lan"

// Identity is who a player is: a realm and a name, whatever their ASCII case.
type Identity struct {
	Realm string `json:"realm"`
	Name  string `json:"name"`
}

// Folded gives the form in which identities are compared.
func (id Identity) Folded() Identity { return Identity{Realm: Fold(id.Realm), Name: Fold(id.Name)} }

// Is tells whether both name the same player.
func (id Identity) Is(other Identity) bool {
	return SameName(id.Name, other.Name) && SameName(id.Realm, other.Realm)
}

// SameName compares as realms do. strings.EqualFold would take any two bytes that are not UTF-8 for the same.
func SameName(a, b string) bool { return a == b || len(a) == len(b) && Fold(a) == Fold(b) }

// Fold lowers ASCII letters and keeps every other byte, as realms do with names.
func Fold(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}
