package stats

// W3MMD is what a map reported through the W3MMD standard.
type W3MMD struct {
	Players []W3MMDPlayer `json:"players"` // by number
}

// Flag is a player's result in a W3MMD map.
type Flag string

// The flags. A player without a result has the empty Flag.
const (
	Winner Flag = "winner"
	Loser  Flag = "loser"
	Drawer Flag = "drawer"
)

// W3MMDPlayer is one player's result and variables.
type W3MMDPlayer struct {
	Number     int    `json:"number"` // the map's player number; match a Player by name
	Name       string `json:"name"`
	Flag       Flag   `json:"flag"`
	Reporter   string `json:"reporter"` // the first player whose client sent the flag
	Leaver     bool   `json:"leaver"`
	Practicing bool   `json:"practicing"`
	Vars       Vars   `json:"vars"`
}

// Vars holds the variables that were set, ordered by name.
type Vars []Var

// Var is a W3MMD variable: a number or a string.
type Var struct {
	Name   string
	IsText bool
	Number float64
	Text   string
}
