package command

import (
	"slices"
	"strconv"
	"strings"

	"wisp/stats"
	"wisp/stats/phrase"
)

// Arg describes one argument.
type Arg struct {
	name     string
	optional bool
	many     bool // takes all remaining words, one by one
	rest     bool // takes the rest of the line as it is
	check    func(word string) (complaint *phrase.Phrase)
}

// Word is one word.
func Word(name string) Arg { return Arg{name: name} }

// Text is the rest of the line.
func Text(name string) Arg { return Arg{name: name, rest: true} }

// Number is a whole number within bounds.
func Number(name string, low, high int) Arg {
	return Arg{name: name, check: func(word string) *phrase.Phrase {
		if n, err := strconv.Atoi(word); err != nil || n < low || n > high {
			return phrase.New("The %s must be a number from %d to %d.", name, low, high)
		}
		return nil
	}}
}

// Choice is one of a few lower-case words, typed in any case. Its name is the words joined by "|".
func Choice(words ...string) Arg {
	return Arg{name: strings.Join(words, "|"), check: func(word string) *phrase.Phrase {
		if !slices.Contains(words, stats.Fold(word)) {
			choices := make([]*phrase.Phrase, len(words))
			for i, choice := range words {
				choices[i] = phrase.New("%s", choice)
			}
			return phrase.New("Choose %s.", either(choices))
		}
		return nil
	}}
}

// Optional lets the argument be left out.
func (a Arg) Optional() Arg {
	a.optional = true
	return a
}

// Many lets the last argument be repeated.
func (a Arg) Many() Arg {
	a.many = true
	return a
}

func (a Arg) usage() string {
	s := "<" + a.name + ">"
	if a.optional {
		s = "[" + a.name + "]"
	}
	if a.many {
		s += "..."
	}
	return s
}

// bind gives each argument its words, or says what is wrong with them.
func bind(args []Arg, text string) (values map[string][]string, complaint *phrase.Phrase) {
	values = map[string][]string{}
	for _, a := range args {
		if text == "" && !a.optional {
			return nil, phrase.New("The %s is missing.", a.name)
		}
		for more := text != ""; more; more = a.many && text != "" {
			word, rest := text, ""
			if !a.rest {
				word, rest, _ = strings.Cut(text, " ")
			}
			if a.check != nil {
				if complaint := a.check(word); complaint != nil {
					return nil, complaint
				}
			}
			values[a.name], text = append(values[a.name], word), strings.TrimLeft(rest, " ")
		}
	}
	if text != "" {
		return nil, phrase.New("That is too many words.")
	}
	return values, nil
}

// Call is a command that passed the checks of its row.
type Call struct {
	Caller
	Line
	values map[string][]string
	reply  func(string)
}

// Reply answers the caller in their language.
func (c *Call) Reply(format string, args ...any) { c.reply(c.Language.Translate(format, args...)) }

// Has tells whether an optional argument was given.
func (c *Call) Has(arg string) bool { return len(c.values[arg]) > 0 }

// Words gives every value of an argument.
func (c *Call) Words(arg string) []string { return c.values[arg] }

// Text gives an argument, or "" if it was left out.
func (c *Call) Text(arg string) string { return strings.Join(c.values[arg], " ") }

// Numbers gives every value of a Number argument.
func (c *Call) Numbers(arg string) []int {
	var numbers []int
	for _, word := range c.values[arg] {
		n, _ := strconv.Atoi(word) // bind has checked it
		numbers = append(numbers, n)
	}
	return numbers
}

// Number gives a Number argument, or 0 if it was left out.
func (c *Call) Number(arg string) int {
	if !c.Has(arg) {
		return 0
	}
	return c.Numbers(arg)[0]
}
