package main

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

//go:embed packaging/completion
var completionScripts embed.FS

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCmd) Run(out *console) error {
	script, err := completionScripts.ReadFile("packaging/completion/" + c.Shell)
	if err == nil {
		_, err = out.stdout.Write(script)
	}
	return err
}

// completeCmd answers those scripts, which therefore never go out of date.
type completeCmd struct {
	Words []string `arg:"" help:"The command line after wisp, up to the word being typed."`
}

func (c *completeCmd) Run(app *kong.Context, out *console) error {
	typed, current := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, offer := range offers(app.Model.Node, typed, strings.HasPrefix(current, "-")) {
		if strings.HasPrefix(offer, current) {
			out.line("%s", offer)
		}
	}
	return nil
}

// offers gives the flags, or else the other words, that may follow typed.
func offers(node *kong.Node, typed []string, flags bool) (words []string) {
	for _, word := range typed {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
	}
	if flags {
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
		return words
	}
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	if len(node.Positional) > 0 && node.Positional[0].Enum != "" {
		words = append(words, node.Positional[0].EnumSlice()...)
	}
	return words
}
