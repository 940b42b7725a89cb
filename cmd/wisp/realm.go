package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"

	"wisp/bnet/practice"
)

type realmCmd struct {
	Listen    string   `default:"127.0.0.1:6112" placeholder:"ADDR" help:"Address to listen on (default: ${default})."`
	NoQuota   bool     `help:"Turn the flood quota off."`
	NoWatch   bool     `help:"Deactivate /watch and /watchall."`
	Mute      []string `placeholder:"NAME" help:"Accounts that may not talk or whisper."`
	MuteAllow []string `placeholder:"NAME" help:"Accounts that muted users may still whisper to."`
}

func (c *realmCmd) Run(ctx context.Context, out *console) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; give a free IPv4 address and port with --listen, such as 127.0.0.1:7112", err)
	}
	log, flush := newLogger(out.stderr, slog.LevelInfo)
	defer flush()
	server := practice.New(practice.Options{
		NoQuota:     c.NoQuota,
		NoWatch:     c.NoWatch,
		MuteAllowed: c.MuteAllow,
		Log:         log,
	})
	for _, name := range c.Mute {
		server.Mute(name)
	}
	out.line("Practice realm listening on %s. Accounts last until it stops; Ctrl+C stops it.", listener.Addr())
	return server.Serve(ctx, listener)
}
