// Package command turns chat lines into calls. Parsing, rights, help and the
// reference page all come from one row per command.
package command

import (
	"strings"

	"wisp/bot/lang"
	"wisp/stats"
	"wisp/stats/phrase"
)

// Role is a level of rights. Each includes those below it.
type Role uint8

// Roles.
const (
	Everyone Role = iota
	Owner         // of the lobby or game in which the command is typed
	Admin
	Root
)

func (r Role) String() string { return r.Phrase().String() }

// Phrase names the role to a player.
func (r Role) Phrase() *phrase.Phrase {
	return [...]*phrase.Phrase{phrase.New("everyone"), phrase.New("owner"), phrase.New("admin"), phrase.New("root")}[r]
}

// Place is where a command is typed, or a set of such places.
type Place uint8

// Places.
const (
	Channel Place = 1 << iota
	Whisper
	Lobby
	InGame

	OnRealm  = Channel | Whisper
	Anywhere = OnRealm | Lobby | InGame
)

// Names lists the places in p.
func (p Place) Names() []string {
	var names []string
	for i, name := range [...]string{"channel", "whisper", "lobby", "game"} {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (p Place) String() string { return strings.Join(p.Names(), ", ") }

// Caller is who typed a command, and where.
type Caller struct {
	stats.Identity
	Place Place
	// Role is what the name is entitled to. It counts only if Verified.
	Role     Role
	Verified bool
	Language lang.Language
}

// Rights is the role that the caller has proved.
func (c Caller) Rights() Role {
	if !c.Verified {
		return Everyone
	}
	return c.Role
}

// Info is what users are told about a command.
type Info struct {
	Name    string
	Aliases []string
	Args    []Arg
	Role    Role
	Where   Place
	Summary string
	Example string // without the trigger
}

func (i Info) names() []string { return append([]string{i.Name}, i.Aliases...) }

// Usage shows how to type the command.
func (i Info) Usage() string {
	words := []string{"!" + i.Name}
	for _, a := range i.Args {
		words = append(words, a.usage())
	}
	return strings.Join(words, " ")
}

// Spec is one row of a table whose commands act on a T.
type Spec[T any] struct {
	Name    string
	Aliases []string
	Args    []Arg
	Role    Role
	Where   Place
	Summary string
	Example string
	// Run gets checked arguments. The text of a Refusal goes to the caller.
	Run func(T, *Call) error
}

func (s Spec[T]) info() Info {
	return Info{Name: s.Name, Aliases: s.Aliases, Args: s.Args, Role: s.Role, Where: s.Where, Summary: s.Summary, Example: s.Example}
}

// Refusal is an error in words for the caller: why nothing was done.
type Refusal struct{ *phrase.Phrase }

// Refuse formats a Refusal.
func Refuse(format string, args ...any) error { return Refusal{phrase.New(format, args...)} }

// Line is a chat line that has the form of a command.
type Line struct {
	Trigger byte   // '!' or '.'
	Command string // in lower case
	Rest    string
}

// Parse recognises a trigger, a name that starts with a letter, and the rest.
func Parse(text string) (Line, bool) {
	text = strings.TrimSpace(text)
	if len(text) < 2 || text[0] != '!' && text[0] != '.' {
		return Line{}, false
	}
	name, rest, _ := strings.Cut(text[1:], " ")
	name = stats.Fold(name)
	if name == "" || name[0] < 'a' || name[0] > 'z' {
		return Line{}, false
	}
	return Line{Trigger: text[0], Command: name, Rest: strings.TrimSpace(rest)}, true
}
