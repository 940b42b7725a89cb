package command

import (
	"errors"
	"fmt"

	"wisp/stats/phrase"
)

// Table holds commands that act on a T. Two rows may share a name if they share no place.
type Table[T any] struct {
	rows   []Spec[T]
	byName map[string][]Spec[T]
}

// NewTable panics on a row that is undocumented or that hides another, so the
// mistake cannot outlive start-up.
func NewTable[T any](rows ...Spec[T]) *Table[T] {
	t := &Table[T]{rows: rows, byName: map[string][]Spec[T]{}}
	for _, row := range rows {
		if row.Summary == "" || row.Example == "" || row.Where == 0 || row.Run == nil {
			panic(fmt.Sprintf("command %q lacks a summary, example, place or function", row.Name))
		}
		for _, name := range row.info().names() {
			if t.Knows(name, row.Where) {
				panic(fmt.Sprintf("two commands are called %q in one place", name))
			}
			t.byName[name] = append(t.byName[name], row)
		}
	}
	return t
}

// Infos describes every row.
func (t *Table[T]) Infos() []Info {
	infos := make([]Info, len(t.rows))
	for i, row := range t.rows {
		infos[i] = row.info()
	}
	return infos
}

// Knows tells whether name means something in place.
func (t *Table[T]) Knows(name string, place Place) bool {
	_, ok := t.find(name, place)
	return ok
}

func (t *Table[T]) find(name string, place Place) (Spec[T], bool) {
	for _, row := range t.byName[name] {
		if row.Where&place != 0 {
			return row, true
		}
	}
	return Spec[T]{}, false
}

// ErrUnknown means that the table has no such command for the caller's place.
var ErrUnknown = errors.New("unknown command")

// ErrUnverified means that the caller's name has the rights, but is not proved yet.
var ErrUnverified = errors.New("caller is not verified")

// Run checks rights and arguments and runs the command. A Refusal says why nothing was done.
func (t *Table[T]) Run(target T, caller Caller, line Line, reply func(string)) error {
	row, ok := t.find(line.Command, caller.Place)
	switch {
	case !ok:
		return ErrUnknown
	case caller.Role < row.Role:
		return Refuse("Only %s may use !%s.", holders[row.Role], row.Name)
	case caller.Rights() < row.Role:
		return ErrUnverified
	}
	values, complaint := bind(row.Args, line.Rest)
	if complaint != nil {
		return Refuse("%s Usage: %s", complaint, row.info().Usage())
	}
	return row.Run(target, &Call{Caller: caller, Line: line, values: values, reply: reply})
}

// Dispatch is Run with refusals going to reply. Any other error is left to its caller.
func (t *Table[T]) Dispatch(target T, caller Caller, line Line, reply func(string)) error {
	err := t.Run(target, caller, line, reply)
	if refusal, ok := errors.AsType[Refusal](err); ok {
		reply(caller.Language.Translate("%s", refusal))
		return nil
	}
	return err
}

var holders = map[Role]*phrase.Phrase{Owner: phrase.New("the owner and admins"), Admin: phrase.New("admins"), Root: phrase.New("root admins")}
