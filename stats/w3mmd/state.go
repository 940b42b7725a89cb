package w3mmd

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wisp/stats"
	"wisp/w3gs"
)

const (
	maxVars      = 1000 // for each player
	maxEventText = 1024
)

type player struct {
	stats.W3MMDPlayer
	vars       map[string]stats.Var
	backers    []*sender // of the flag
	overturned bool
}

type eventKind struct {
	params []string
	format string
}

// state is what the messages have said. One that makes no sense is passed over.
type state struct {
	lobby   []stats.Player
	players map[int]*player
	isText  map[string]bool // by defined variable
	kinds   map[string]eventKind
	events  []stats.Event
}

func newState(lobby []stats.Player) *state {
	return &state{lobby: lobby, players: map[int]*player{}, isText: map[string]bool{}, kinds: map[string]eventKind{}}
}

// run takes definitions first, since updates can overtake them where ids give no order.
func (s *state) run(messages []*message) {
	for _, m := range messages {
		if strings.HasPrefix(m.text, "init") || strings.HasPrefix(m.text, "Def") {
			s.define(split(m.text))
		}
	}
	for _, m := range messages {
		switch w := split(m.text); {
		case w[0] == "VarP" && len(w) == 5:
			s.update(s.player(w[1]), w[2], w[3], w[4])
		case w[0] == "FlagP" && len(w) == 3:
			s.flag(s.player(w[1]), w[2], m)
		case w[0] == "Event" && len(w) >= 2:
			s.event(m, w[1], w[2:])
		}
	}
}

func (s *state) define(w []string) {
	switch {
	case w[0] == "init" && len(w) >= 4 && w[1] == "pid":
		if p := s.player(w[2]); p != nil {
			p.Name = strings.Join(w[3:], " ")
		}
	case w[0] == "DefVarP" && len(w) >= 3:
		s.isText[w[1]] = w[2] == "string"
	case w[0] == "DefEvent" && len(w) >= 4:
		if n, err := strconv.Atoi(w[2]); err == nil && n >= 0 && n <= len(w)-4 {
			s.kinds[w[1]] = eventKind{params: w[3 : 3+n], format: strings.Join(w[3+n:], " ")}
		}
	}
}

// player gives the one with a number, or nil. Until the map names a player,
// the number is taken for a colour.
func (s *state) player(digits string) *player {
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || number >= w3gs.MaxSlots {
		return nil
	}
	if s.players[number] == nil {
		p := &player{W3MMDPlayer: stats.W3MMDPlayer{Number: number}, vars: map[string]stats.Var{}}
		if i := slices.IndexFunc(s.lobby, func(p stats.Player) bool { return !p.Observer && int(p.Color) == number }); i >= 0 {
			p.Name = s.lobby[i].Name
		}
		s.players[number] = p
	}
	return s.players[number]
}

func (s *state) update(p *player, name, operator, operand string) {
	if p == nil {
		return
	}
	v, exists := p.vars[name]
	if !exists && len(p.vars) >= maxVars {
		return
	}
	quoted := len(operand) >= 2 && operand[0] == '"' && operand[len(operand)-1] == '"'
	isText, defined := s.isText[name]
	if isText || !defined && quoted { // the definition may have been lost with a leaver
		if quoted {
			operand = operand[1 : len(operand)-1]
		}
		if operator == "=" {
			p.vars[name] = stats.Var{Name: name, IsText: true, Text: operand}
		}
		return
	}
	number, err := strconv.ParseFloat(operand, 64)
	switch operator {
	case "=":
	case "+=":
		number = v.Number + number
	case "-=":
		number = v.Number - number
	default:
		return
	}
	if err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		p.vars[name] = stats.Var{Name: name, Number: number}
	}
}

func (s *state) flag(p *player, word string, m *message) {
	senders := m.senders
	if p == nil {
		return
	}
	switch result := stats.Flag(word); result {
	case "leaver":
		p.Leaver = true
	case "practicing":
		p.Practicing = true
	case stats.Winner, stats.Loser, stats.Drawer:
		if result == p.Flag {
			return
		}
		// Maps do change flags: some call everybody a winner at the start. But a
		// stranger to the old flag, or a win that fewer clients saw, is suspect.
		agreed := slices.ContainsFunc(senders, func(s *sender) bool { return slices.Contains(p.backers, s) })
		if p.Flag != "" && (!agreed || result == stats.Winner && len(senders) < len(p.backers)) {
			p.overturned = true
		}
		p.Flag, p.Reporter, p.backers = result, senders[0].name, senders
		if len(s.events) < stats.MaxEvents { // its time tells a leaver from a player whose game was over
			s.events = append(s.events, stats.Event{At: m.at, Kind: stats.EventFlag, Target: p.Name, Detail: word, Sender: p.Reporter})
		}
	}
}

var placeholder = regexp.MustCompile(`\{(\d+)(:player)?\}`)

func (s *state) event(m *message, name string, args []string) {
	if len(s.events) >= stats.MaxEvents {
		return
	}
	event := stats.Event{At: m.at, Kind: stats.EventMap, Target: name, Detail: strings.Join(args, " "), Sender: m.senders[0].name}
	if kind, ok := s.kinds[name]; ok && len(kind.params) == len(args) {
		for i, param := range kind.params {
			if strings.HasPrefix(param, "pid:") {
				args[i] = s.name(args[i])
				event.Actor = cmp.Or(event.Actor, args[i])
			}
		}
		event.Detail = s.fill(kind, args)
	}
	s.events = append(s.events, event)
}

// fill puts an event's arguments into its format, for as long as there is room.
func (s *state) fill(kind eventKind, args []string) string {
	room := maxEventText
	return placeholder.ReplaceAllStringFunc(kind.format, func(field string) string {
		digits, isPlayer := strings.CutSuffix(strings.Trim(field, "{}"), ":player")
		i, err := strconv.Atoi(digits)
		if err != nil || i >= len(args) || len(args[i]) > room {
			return field
		}
		text := args[i]
		if isPlayer && !strings.HasPrefix(kind.params[i], "pid:") {
			text = s.name(text)
		}
		room -= len(text)
		return text
	})
}

// name gives that of the player with a number, or else the number.
func (s *state) name(digits string) string {
	if number, err := strconv.Atoi(digits); err == nil && s.players[number] != nil {
		return cmp.Or(s.players[number].Name, digits)
	}
	return digits
}

func (s *state) result() *stats.W3MMD {
	result := &stats.W3MMD{}
	for _, number := range slices.Sorted(maps.Keys(s.players)) {
		p := s.players[number]
		p.Vars = slices.SortedFunc(maps.Values(p.vars), func(a, b stats.Var) int { return strings.Compare(a.Name, b.Name) })
		result.Players = append(result.Players, p.W3MMDPlayer)
	}
	return result
}

func (s *state) disputes() []string {
	var found []string
	for _, number := range slices.Sorted(maps.Keys(s.players)) {
		if p := s.players[number]; p.overturned {
			found = append(found, fmt.Sprintf("senders gave %s different results; the last was %s, from %s", p.Name, p.Flag, p.Reporter))
		}
	}
	return found
}

// split cuts a message at its spaces. A backslash escapes a space or a backslash.
func split(text string) []string {
	if !strings.Contains(text, `\`) {
		return strings.Split(text, " ")
	}
	var words []string
	var word []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == ' ':
			words, word = append(words, string(word)), word[:0]
		case text[i] == '\\' && i+1 < len(text) && (text[i+1] == ' ' || text[i+1] == '\\'):
			i++
			word = append(word, text[i])
		default:
			word = append(word, text[i])
		}
	}
	return append(words, string(word))
}
