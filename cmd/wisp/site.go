package main

import (
	"cmp"
	"context"
	"net"
	"path/filepath"
	"strconv"

	"golang.org/x/sync/errgroup"

	"wisp/bot/config"
	"wisp/bot/site"
	"wisp/stats"
	"wisp/stats/archive"
	"wisp/stats/web"
)

// outside is what the bot shows beyond the game: the site and its news for Discord.
type outside struct {
	site *web.Site // nil if off, and on a cluster's host
	news *site.News
}

func tokensOf(cfg *config.Config) web.Tokens { return web.Tokens(filepath.Join(cfg.DataDir, "tokens")) }

// siteURL is the configured one, or else one that works on this machine.
func (b *bot) siteURL() string {
	address := b.webPort.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return cmp.Or(b.cfg.Web.URL, "http://"+net.JoinHostPort(host, strconv.Itoa(address.Port)))
}

// loginLink is for the manager, which is made before the site. It is nil if the site is off.
func (b *bot) loginLink() func(stats.Identity) string {
	if b.webPort == nil {
		return nil
	}
	return func(who stats.Identity) string { return b.outside.site.LoginLink(who) }
}

func (b *bot) openOutside() (err error) {
	if b.manager == nil {
		return nil
	}
	if b.outside.news, err = site.NewNews(b.cfg.Discord, b.cfg.Web.URL, b.log); err != nil || b.webPort == nil {
		return err
	}
	shown, options := site.NewBot(b.manager, b.maps, b.cfg.GameVersion, b.log), b.cfg.Web
	options.URL = b.siteURL()
	b.metrics.MustRegister(shown)
	b.outside.site, err = web.New(web.Config{
		Options: options, Store: b.store, Replays: archive.New(b.cfg.ReplayDir(), archive.Options{}), Tokens: tokensOf(b.cfg),
		Bot: shown, Metrics: b.metrics, Log: b.log,
	})
	return err
}

// runOutside must come before the manager runs, or the first news is missed.
func (b *bot) runOutside(ctx context.Context, parts *errgroup.Group) {
	if b.manager != nil {
		events := b.manager.Subscribe(ctx)
		parts.Go(func() error {
			b.outside.news.Run(ctx, events)
			return nil
		})
	}
	if b.outside.site != nil {
		parts.Go(func() error { return web.Serve(ctx, b.webPort, b.outside.site, b.log) })
	} else if b.webPort != nil {
		parts.Go(func() error { return web.Serve(ctx, b.webPort, web.Probes(b.metrics), b.log) })
	}
}
