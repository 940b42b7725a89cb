package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// drain closes the lobbies and stops the bot once its games have ended.
func (b *bot) drain() {
	if b.draining.Swap(true) {
		return
	}
	b.log.Info("stopping once the running games have ended; a second signal stops now")
	go func() {
		if b.host != nil {
			b.host.Drain(b.alive)
		}
		b.stopNow()
	}()
}

// listenForSignals must come before the bot opens, so that no signal is lost.
func listenForSignals() chan os.Signal {
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, append(upgradeSignals, os.Interrupt, syscall.SIGTERM)...)
	return signals
}

// obey drains on the first signal to stop and stops now on the second. A third finds nobody listening, and kills.
func (b *bot) obey(ctx context.Context, signals chan os.Signal, upgrade func(context.Context)) {
	defer signal.Stop(signals)
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-signals:
			switch {
			case s != os.Interrupt && s != syscall.SIGTERM:
				upgrade(ctx)
			case b.draining.Load():
				b.stopNow()
			default:
				b.drain()
			}
		}
	}
}
