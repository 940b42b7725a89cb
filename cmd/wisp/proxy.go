package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"

	"wisp/bot/proxy"
)

type proxyCmd struct {
	Realm  string         `arg:"" help:"The realm, as HOST or HOST:PORT."`
	Listen netip.AddrPort `default:"127.0.0.1:6112" placeholder:"ADDR" help:"Loopback address that the game connects to (default: ${default})."`
	Follow string         `placeholder:"NAME" help:"Announce this player's lobby and put it first in the game list."`
}

func (c *proxyCmd) Run(ctx context.Context, out *console) error {
	if err := proxy.CheckAddress(c.Listen); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", c.Listen.String())
	if err != nil {
		return fmt.Errorf("%w; close Warcraft III and any other proxy, and start this one first", err)
	}
	defer listener.Close()
	log, flush := newLogger(out.stderr, slog.LevelInfo)
	defer flush()
	server, err := proxy.New(listener, proxy.Options{Realm: c.Realm, Follow: c.Follow, Log: log})
	if err != nil {
		return err
	}
	out.line("Proxy for %s listening on %s. Choose the gateway %s in Warcraft III; Ctrl+C stops it.", c.Realm, listener.Addr(), c.Listen.Addr())
	return server.Serve(ctx)
}
