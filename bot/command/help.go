package command

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"wisp/stats/phrase"
)

// Guide explains the commands of several tables as one set.
type Guide []Info

func (i Info) usableBy(caller Caller) bool {
	return i.Where&caller.Place != 0 && caller.Role >= i.Role
}

// Overview lists what the caller may use where they are.
func (g Guide) Overview(caller Caller) string {
	var names []string
	for _, info := range g {
		if info.usableBy(caller) {
			names = append(names, "!"+info.Name)
		}
	}
	return caller.Language.Translate("Commands: %s. More: !help <command>", strings.Join(names, " "))
}

// Describe explains one command, in its meaning for the caller's place if it has one there.
func (g Guide) Describe(name string, caller Caller) string {
	rows := g.called(name)
	if len(rows) == 0 {
		return g.suggest(name, caller)
	}
	here := slices.IndexFunc(rows, func(i Info) bool { return i.Where&caller.Place != 0 })
	info := rows[max(here, 0)]
	text := info.Usage() + ": " + caller.Language.Translate(info.Summary, nil...)
	if here < 0 {
		text += " " + caller.Language.Translate("Works %s.", info.Where.phrase())
	}
	if caller.Role < info.Role {
		text += " " + caller.Language.Translate("For %s.", holders[info.Role])
	}
	return text
}

// Miss answers a line that no table knows in the caller's place. It gives ""
// for an unknown word that may be meant for another bot, or be no command at all.
func (g Guide) Miss(line Line, caller Caller) string {
	var where Place
	for _, info := range g.called(line.Command) {
		where |= info.Where
	}
	switch {
	case where != 0:
		return caller.Language.Translate("!%s works only %s.", line.Command, where.phrase())
	case caller.Place == Channel || line.Trigger == '.':
		return ""
	}
	return g.suggest(line.Command, caller)
}

func (g Guide) called(name string) (rows []Info) {
	for _, info := range g {
		if info.Name == name || slices.Contains(info.Aliases, name) {
			rows = append(rows, info)
		}
	}
	return rows
}

func (g Guide) suggest(name string, caller Caller) string {
	if near := g.nearest(name, caller); near != "" {
		return caller.Language.Translate("No such command. Did you mean !%s?", near)
	}
	return caller.Language.Translate("No such command. Try !help.")
}

// nearest gives the command that name is most likely a slip for, or "". Of
// equals it prefers one that the caller can use.
func (g Guide) nearest(name string, caller Caller) string {
	const maxSlips = 2 // two swapped letters count as two
	best, bestCost := "", 2*(maxSlips+1)
	for _, info := range g {
		for _, candidate := range info.names() {
			slips := levenshtein.ComputeDistance(name, candidate)
			cost := 2 * slips
			if !info.usableBy(caller) {
				cost++
			}
			if cost < bestCost && slips < min(len(name), len(candidate)) {
				best, bestCost = info.Name, cost
			}
		}
	}
	return best
}

var placePhrases = map[string]*phrase.Phrase{
	"channel": phrase.New("in the channel"), "whisper": phrase.New("by whisper"),
	"lobby": phrase.New("in a lobby"), "game": phrase.New("in a running game"),
}

func (p Place) phrase() *phrase.Phrase {
	var places []*phrase.Phrase
	for _, name := range p.Names() {
		places = append(places, placePhrases[name])
	}
	return either(places)
}

func either(choices []*phrase.Phrase) *phrase.Phrase {
	if len(choices) == 1 {
		return choices[0]
	}
	return phrase.New("%s or %s", choices[0], either(choices[1:]))
}
