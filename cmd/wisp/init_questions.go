package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// questions asks at a terminal, and remembers its first failure.
type questions struct {
	terminal *term.Terminal
	err      error
}

// interview runs ask, unless standard input is no terminal.
func interview(out *console, ask func(*questions)) error {
	keyboard := int(os.Stdin.Fd())
	if !term.IsTerminal(keyboard) {
		return nil
	}
	// In raw mode Ctrl+C is a key, so it cannot leave the terminal with its echo off.
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return err
	}
	q := newQuestions(os.Stdin, out.stderr)
	if width, height, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		q.err = q.terminal.SetSize(width, height)
	}
	ask(q)
	if errors.Is(q.err, io.EOF) {
		fmt.Fprint(out.stderr, "\r\n") // the terminal would redraw its line, and so show a password
		q.err = errors.New("cancelled; nothing was changed")
	}
	return errors.Join(q.err, term.Restore(keyboard, before))
}

func newQuestions(keys io.Reader, screen io.Writer) *questions {
	return &questions{terminal: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, screen}, "")}
}

// ask repeats a question until accept takes the answer. An empty answer stands for preset.
func (q *questions) ask(question, preset string, accept func(string) error) {
	if preset != "" {
		question += " [" + preset + "]"
	}
	q.terminal.SetPrompt(question + ": ")
	for q.err == nil {
		var answer string
		if answer, q.err = q.terminal.ReadLine(); q.err != nil {
			return
		}
		if answer = strings.TrimSpace(answer); answer == "" {
			answer = preset
		}
		err := accept(answer)
		if err == nil {
			return
		}
		fmt.Fprintln(q.terminal, " ", printable(oneLine(err)))
	}
}

// secret asks without echo until it has an answer.
func (q *questions) secret(question string, answer *string) {
	for q.err == nil && *answer == "" {
		*answer, q.err = q.terminal.ReadPassword(question + " (not shown): ")
	}
}

// confirm takes an empty answer for yes.
func (q *questions) confirm(question string) (yes bool) {
	q.ask(question+" (y/n)", "y", func(answer string) error {
		switch strings.ToLower(answer) {
		case "y", "yes":
			yes = true
		case "n", "no":
		default:
			return errors.New("answer y or n")
		}
		return nil
	})
	return yes
}
