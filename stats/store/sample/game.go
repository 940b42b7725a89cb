package sample

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"wisp/stats"
)

const (
	perSide  = seats / 2
	creepsAt = 2 * time.Minute
)

var (
	sides  = [2]stats.Side{stats.Sentinel, stats.Scourge}
	lanes  = []string{"top", "mid", "bottom"}
	modes  = []string{"ap", "ap", "cd", "cm", "rd", "sd"}
	heroes = strings.Fields("Hvwd Hlgr Edem Emoo Hjai H001 Hblm Hamg Usyl Nbbc Orkn Ogrh Hmkg Nbrn Hvsh Harf Huth Otch Ucrl Ntin " +
		"U000 U006 U008 U00A U00C U00E U00F U00K UC01 UC11 UC18 UC42 UC60 UC76 UC91 EC45 EC57 EC77 NC00 Ulic")
	items   = strings.Fields("I02S I02Q I04G I05C I05E I061 I063 I06A I08P I08Y I090 I094 I09A I09H I0A3 I0AB I0BC I0FS")
	phrases = []string{"gl hf", "mid missing", "b", "push top", "rosh?", "need wards", "def bot", "wp", "my bad", "ult ready", "go go go"}
)

// match is a game being made up.
type match struct {
	*rand.Rand
	*stats.Game
	brief  bool
	skills [seats]float64
	winner int // team
}

// Game makes up the n'th game, from 0. Some have a leaver, a forfeit, a remake or a disputed result.
func (s Season) Game(n int) *stats.Game {
	const tenYears = 3650 * 24 * time.Hour
	gap := min(3*time.Hour, tenYears/time.Duration(max(s.Games, 1)))
	m := &match{Rand: rand.New(rand.NewPCG(s.Seed, uint64(n))), brief: s.Brief}
	m.Game = &stats.Game{
		Key: fmt.Sprintf("simulated-%d-%08d", s.Seed, n), Name: fmt.Sprint("Simulated game #", n+1), League: League, Version: "1.26a",
		Map: "Simulated DotA", MapPath: `Maps\Download\Simulated DotA.w3x`, Mode: pick(m, modes), Seed: m.Uint32(),
		StartedAt: s.End.Add(-time.Duration(s.Games-n)*gap - time.Hour - m.between(0, gap)).Truncate(time.Second),
		Duration:  m.between(28*time.Minute, 58*time.Minute),
	}
	m.seat(s.Players)
	m.conclude()
	m.fight()
	m.farm()
	if !m.brief {
		m.talk()
	}
	slices.SortStableFunc(m.Events, func(a, b stats.Event) int { return cmp.Compare(a.At, b.At) })
	return m.Game
}

func pick[T any](m *match, list []T) T { return list[m.IntN(len(list))] }

func (m *match) between(low, high time.Duration) time.Duration {
	return (low + time.Duration(m.Float64()*float64(high-low))).Truncate(time.Millisecond)
}

func (m *match) seat(players int) {
	m.DotA = &stats.DotA{Mode: m.Mode}
	var taken []int
	for len(taken) < seats {
		if n := int(math.Pow(m.Float64(), 1.5) * float64(players)); !slices.Contains(taken, n) {
			taken = append(taken, n)
		}
	}
	lead, picks := 0.0, m.Perm(len(heroes))
	for i, n := range taken {
		team := i / perSide
		p := stats.Player{
			Identity: Player(n), PID: uint8(i + 2), Color: uint8(i + 1 + team), Team: uint8(team), Verified: true, Address: address(n),
			LoadTime: m.between(8*time.Second, 50*time.Second), Left: stats.LeftQuit,
		}
		m.Players, m.skills[i] = append(m.Players, p), skill(n)
		m.DotA.Players = append(m.DotA.Players, stats.DotAPlayer{PID: p.PID, Name: p.Name, Color: p.Color, Side: sides[team], Hero: heroes[picks[i]]})
		m.detail(stats.Event{At: m.between(5*time.Second, time.Minute), Kind: stats.EventPick, Actor: p.Name, Target: heroes[picks[i]]})
		lead += skill(n) * float64(1-2*team)
	}
	if m.Owner = m.Players[0].Identity; m.Float64() > 1/(1+math.Exp(-1.5*lead)) {
		m.winner = 1
	}
}

func (m *match) note(e stats.Event) {
	e.Sender = m.Players[0].Name
	m.Events = append(m.Events, e)
}

func (m *match) detail(e stats.Event) {
	if !m.brief {
		m.note(e)
	}
}

func (m *match) conclude() {
	m.note(stats.Event{At: creepsAt, Kind: stats.EventStart})
	switch chance := m.IntN(100); {
	case chance < 3:
		m.Duration = m.between(3*time.Minute, 6*time.Minute)
		m.Vote = &stats.Vote{Kind: stats.VoteRemake, At: m.Duration}
	case chance < 20:
		m.Vote = &stats.Vote{Kind: stats.VoteForfeit, Team: uint8(1 - m.winner), At: m.Duration}
	default:
		m.DotA.Winner, m.DotA.Reporter = sides[m.winner], m.Players[0].Name
		m.note(stats.Event{At: m.Duration, Kind: stats.EventWinner, Actor: string(m.DotA.Winner)})
		if chance == 20 {
			m.Disputes = []string{"the players' clients reported different winners"}
		}
	}
	m.DotA.Clock = m.Duration - creepsAt
	for i := range m.Players {
		m.Players[i].LeftAt = m.Duration
	}
	if m.IntN(12) == 0 {
		m.Players[m.member(1-m.winner)].LeftAt = m.between(creepsAt, m.Duration)
	}
}

// member picks one of a team, the better players more often.
func (m *match) member(team int) int {
	for {
		if i := team*perSide + m.IntN(perSide); 1.4*m.Float64() < m.skills[i] {
			return i
		}
	}
}

func (m *match) fight() {
	players := m.DotA.Players
	for at := creepsAt + time.Minute; at < m.Duration; at += m.between(5*time.Second, 70*time.Second) {
		team := m.winner
		if m.IntN(100) < 38 {
			team = 1 - team
		}
		killer, victim := m.member(team), (1-team)*perSide+m.IntN(perSide)
		if min(m.Players[killer].LeftAt, m.Players[victim].LeftAt) < at {
			continue
		}
		players[killer].Kills++
		players[victim].Deaths++
		var helpers []string
		for i := team * perSide; i < (team+1)*perSide; i++ {
			if i != killer && at < m.Players[i].LeftAt && m.IntN(3) == 0 {
				players[i].Assists++
				helpers = append(helpers, players[i].Name)
			}
		}
		m.detail(stats.Event{At: at, Kind: stats.EventKill, Actor: players[killer].Name, Target: players[victim].Name, Detail: strings.Join(helpers, ", ")})
	}
	if m.Vote == nil || m.Vote.Kind != stats.VoteRemake {
		m.raze(m.winner, 7+m.IntN(3), 1+m.IntN(3))
		m.raze(1-m.winner, m.IntN(6), 0)
		m.detail(stats.Event{At: m.between(m.Duration/2, m.Duration), Kind: stats.EventRoshan, Actor: string(sides[m.winner])})
	}
}

// raze lets a team destroy towers, the outer ones first, and then the barracks of some lanes.
func (m *match) raze(team, towers, openLanes int) {
	var places []string
	order := m.Perm(len(lanes))
	for i := range towers {
		places = append(places, fmt.Sprintf("%s tower %d", lanes[order[i%len(lanes)]], i/len(lanes)+1))
	}
	for _, lane := range order[:min(openLanes, max(towers-2*len(lanes), 0))] {
		places = append(places, lanes[lane]+" melee barracks", lanes[lane]+" ranged barracks")
	}
	step := (m.Duration * 3 / 4 / time.Duration(len(places)+1)).Truncate(time.Second)
	for i, place := range places {
		by := m.member(team)
		p := &m.DotA.Players[by]
		e := stats.Event{At: m.Duration - time.Duration(len(places)-i)*step, Kind: stats.EventTower, Actor: p.Name, Target: string(sides[1-team]), Detail: place}
		count := &p.TowerKills
		if i >= towers {
			e.Kind, count = stats.EventRax, &p.RaxKills
		}
		if e.At < m.Players[by].LeftAt {
			*count++
		} else {
			e.Actor = string(sides[team])
		}
		m.detail(e)
	}
}

func (m *match) farm() {
	for i := range m.DotA.Players {
		p, minutes := &m.DotA.Players[i], (m.Players[i].LeftAt - creepsAt).Minutes()
		effort := minutes * m.skills[i] * (0.5 + m.Float64())
		p.CreepKills, p.CreepDenies, p.NeutralKills = int(2.8*effort), int(0.3*effort), int(1.2*effort*m.Float64())
		p.Level, p.Gold = min(1+int(0.35*minutes+0.1*effort), 25), m.IntN(3500)
		for slot := range min(1+int(effort/7), len(p.Items)) {
			p.Items[slot] = pick(m, items)
		}
	}
}

func (m *match) talk() {
	m.Chat = []stats.ChatLine{{Name: m.Owner.Name, Scope: stats.ChatLobby, Text: "This game is simulated."}}
	for at := 20 * time.Second; at < m.Duration; at += m.between(10*time.Second, 150*time.Second) {
		if p := pick(m, m.Players); at < p.LeftAt {
			scope := pick(m, []stats.ChatScope{stats.ChatAll, stats.ChatAllies, stats.ChatAllies})
			m.Chat = append(m.Chat, stats.ChatLine{At: at, Name: p.Name, Scope: scope, Text: pick(m, phrases)})
		}
	}
}
