package main

import (
	"bufio"
	"io"
	"strings"
)

// obeyTerminal runs each line of input as root. The end of input is no reason to stop, since a service has none.
func (b *bot) obeyTerminal(input io.Reader, out *console) {
	surviveBackgroundReads()
	lines := bufio.NewScanner(input)
	for lines.Scan() && b.alive.Err() == nil {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		replies, err := b.command(b.alive, lines.Text())
		if err != nil {
			replies = append(replies, oneLine(err))
		}
		printReplies(out, replies)
	}
	if err := lines.Err(); err != nil {
		b.log.Info("the terminal takes no more commands; use wisp admin", "cause", err)
	}
}
