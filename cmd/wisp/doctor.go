package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"wisp/bot/config"
	"wisp/bot/doctor"
	"wisp/bot/realm"
)

const askAsVariable = "WISP_ASK_AS_PASSWORD"

type doctorCmd struct {
	configFlag
	JSON     bool       `help:"Print JSON."`
	PublicIP netip.Addr `name:"public-ip" placeholder:"IP" help:"The address that players must be sent to. Any other is then a problem."`
	AskAs    string     `placeholder:"NAME" help:"A realm account that no bot uses, through which to ask who is online. Its password is asked for, or read from WISP_ASK_AS_PASSWORD."`
}

func (c *doctorCmd) Run(ctx context.Context, out *console) error {
	opts, err := c.options(out)
	if err != nil {
		return err
	}
	var findings []doctor.Finding
	problems := 0
	c.examine(ctx, opts, func(f doctor.Finding) {
		if ctx.Err() != nil { // whatever fails now says nothing of the bot
			return
		}
		findings = append(findings, f)
		if f.Level == doctor.Problem {
			problems++
		}
		if !c.JSON {
			out.line("%-8s %-12s %s", f.Level, f.Check, f.Text)
			if f.Cure != "" {
				out.line("%21s -> %s", "", f.Cure)
			}
		}
	})
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if c.JSON {
		if err := out.json(findings); err != nil {
			return err
		}
	}
	if problems > 0 {
		return fmt.Errorf("problems that must be fixed: %d", problems)
	}
	return nil
}

func (c *doctorCmd) options(out *console) (opts doctor.Options, err error) {
	if c.PublicIP.IsValid() && !c.PublicIP.Is4() {
		return opts, errors.New("--public-ip must be an IPv4 address; the game knows no other")
	}
	opts = doctor.Options{PublicIP: c.PublicIP, AskAs: realm.Account{Name: c.AskAs, Password: os.Getenv(askAsVariable)}}
	if c.AskAs == "" || opts.AskAs.Password != "" {
		return opts, nil
	}
	err = interview(out, func(q *questions) { q.secret("Password of "+c.AskAs, &opts.AskAs.Password) })
	if err == nil && opts.AskAs.Password == "" {
		err = errors.New("--ask-as needs that account's password; set " + askAsVariable)
	}
	return opts, err
}

func (c *doctorCmd) examine(ctx context.Context, opts doctor.Options, report func(doctor.Finding)) {
	cfg, absent, err := c.read()
	if err != nil {
		f := doctor.Failure("config", err, "correct "+cmp.Or(c.Config, config.DefaultFile))
		if absent {
			f.Cure = "write one with wisp init, or " + f.Cure
		}
		report(f)
		return
	}
	if runs, err := botRuns(cfg); errors.Is(err, os.ErrPermission) {
		report(doctor.Failure("bot", fmt.Errorf("cannot tell whether one is running: %w", err), "run the doctor as the bot's user"))
		return
	} else if runs {
		if opts.Running, err = doctor.ReadStatus(cfg); err != nil {
			report(doctor.Failure("bot", fmt.Errorf("the data folder is in use, with no status: %w", err), "run the doctor again in a few seconds"))
			return
		}
	}
	doctor.Examine(ctx, cfg, opts, report)
}

// informDoctor returns when the bot has stopped.
func (b *bot) informDoctor() {
	doctor.Publish(b.alive, b.cfg, b.gamePortNumber(), b.realms, b.log)
}
