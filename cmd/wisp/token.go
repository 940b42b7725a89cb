package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/stats/web"
)

type tokenCmd struct {
	Create tokenCreateCmd `cmd:"" help:"Make a token and print it, this once."`
	List   tokenListCmd   `cmd:"" help:"List the tokens."`
	Revoke tokenRevokeCmd `cmd:"" help:"End a token and its sessions."`
}

type tokenCreateCmd struct {
	configFlag
	Name string      `arg:"" help:"What to call it, such as league-bot."`
	As   string      `placeholder:"NAME@REALM" help:"The admin whose rights it has (default: root's)."`
	For  league.Span `default:"90d" placeholder:"TIME" help:"How long it lasts (default: 90d)."`
}

func (c *tokenCreateCmd) Run(out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	token := web.Token{Name: c.Name, As: store.Terminal, Until: time.Now().Add(c.For.Duration()).UTC().Truncate(time.Second)}
	if at := strings.LastIndexByte(c.As, '@'); at > 0 && at < len(c.As)-1 {
		token.As = stats.Identity{Name: c.As[:at], Realm: c.As[at+1:]}
	} else if c.As != "" {
		return fmt.Errorf("--as %q names no admin; write it like ann@eurobattle, with the realm's name from the config", c.As)
	}
	if c.For.Duration() <= 0 {
		return errors.New("--for must be a length of time, such as 12h or 365d")
	}
	secret, err := tokensOf(cfg).Create(token)
	if err == nil {
		out.line("%s", secret)
	}
	return err
}

type tokenListCmd struct {
	configFlag
	JSON bool `help:"Print JSON."`
}

func (c *tokenListCmd) Run(out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	tokens, err := tokensOf(cfg).List()
	if err != nil {
		return err
	} else if c.JSON {
		return out.json(tokens)
	}
	rows := [][]string{{"token", "as", "realm", "until"}}
	for _, t := range tokens {
		rows = append(rows, cells(t.Name, t.As.Name, cmp.Or(t.As.Realm, "all"), t.Until.Local().Format(timeLayout)))
	}
	return out.table(rows)
}

type tokenRevokeCmd struct {
	configFlag
	Name string `arg:"" help:"As in the list."`
}

func (c *tokenRevokeCmd) Run() error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	return tokensOf(cfg).Revoke(c.Name)
}
