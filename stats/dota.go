package stats

import "time"

// Side is one of DotA's two teams.
type Side string

// The sides. A game without a winner has the empty Side.
const (
	Sentinel Side = "sentinel"
	Scourge  Side = "scourge"
)

// Opponent is the other side.
func (s Side) Opponent() Side {
	if s == Sentinel {
		return Scourge
	}
	return Sentinel
}

// DotA is what a DotA map reported.
type DotA struct {
	Winner   Side          `json:"winner"`
	Mode     string        `json:"mode"`     // such as "cd" or "apem"
	Clock    time.Duration `json:"-"`        // the map's own clock at the end
	Reporter string        `json:"reporter"` // the player whose client sent the winner
	Players  []DotAPlayer  `json:"players"`  // by colour
}

// DotAPlayer is one player's hero and figures.
type DotAPlayer struct {
	PID   uint8  `json:"-"` // that of the game's Player
	Name  string `json:"name"`
	Color uint8  `json:"color"` // in the lobby: 1 to 5, 7 to 11
	Side  Side   `json:"side"`  // at the end, which -sp and -switch can change
	Hero  string `json:"hero"`  // four-character id
	Level int    `json:"level"`
	DotAFigures
	Gold  int       `json:"gold"`
	Items [6]string `json:"items"` // four-character ids; "" is an empty slot
}

// DotAFigures are the counts that add up over games.
type DotAFigures struct {
	Kills        int `json:"kills"`
	Deaths       int `json:"deaths"`
	Assists      int `json:"assists"`
	CreepKills   int `json:"creep_kills"`
	CreepDenies  int `json:"creep_denies"`
	NeutralKills int `json:"neutral_kills"`
	TowerKills   int `json:"tower_kills"`
	RaxKills     int `json:"rax_kills"`
	CourierKills int `json:"courier_kills"`
}
