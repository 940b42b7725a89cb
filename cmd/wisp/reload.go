package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// controls implements manager.Process.
type controls struct{ *bot }

func (p controls) Drain() { p.drain() }

func (p controls) Stop() { p.stopNow() }

// Reload changes nothing unless the whole new config can work.
func (p controls) Reload(ctx context.Context) (needRestart []string, err error) {
	if p.reread == nil {
		return nil, errors.New("this bot was started without a config")
	}
	p.reloading.Lock()
	defer p.reloading.Unlock()
	next, err := p.reread()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(next.ExpandPasswords(), next.Complete()); err != nil {
		return nil, err
	}
	running, needRestart := p.cfg.Reloaded(next)
	if p.manager != nil {
		if err := p.manager.Reconfigure(ctx, running.ManagerSettings()); err != nil {
			return nil, err
		}
	}
	if p.host != nil {
		p.host.Reconfigure(running.Host)
	}
	p.log.Info("config reloaded")
	p.warnOfLeaguesWithoutMaps(running.Leagues)
	if len(needRestart) > 0 {
		p.log.Warn("some changed settings need a restart", "keys", strings.Join(needRestart, ", "))
	}
	return needRestart, nil
}

// listenForHangups must come before the bot opens, since an unheard SIGHUP kills.
func listenForHangups() chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}

func (b *bot) reloadOn(hangups chan os.Signal) {
	defer signal.Stop(hangups)
	for {
		select {
		case <-b.alive.Done():
			return
		case <-hangups:
			if _, err := b.command(b.alive, "reload"); err != nil {
				b.log.Error("the reload failed, and the bot goes on as it was", "error", err)
			}
		}
	}
}
