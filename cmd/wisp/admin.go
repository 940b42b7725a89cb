package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"wisp/bot/config"
	"wisp/bot/game"
	"wisp/bot/manager"
	"wisp/stats/store"
)

const (
	maxAdminLine = 4096
	adminTimeout = 2 * time.Minute
)

type adminCmd struct {
	configFlag
	Command []string `arg:"" passthrough:"partial" help:"A chat command without its trigger, such as: void 12 maphack. Try: help."`
}

// adminAnswer is what the running bot says to a line on its admin socket.
type adminAnswer struct {
	Replies []string
	Failure string
}

func adminSocket(cfg *config.Config) string { return filepath.Join(cfg.DataDir, "admin", "sock") }

func (c *adminCmd) Run(ctx context.Context, out *console) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	if _, err := os.Stat(cfg.DataDir); err != nil {
		return fmt.Errorf("%w; run the bot once, or name its config with -c FILE", err)
	}
	line := strings.Join(c.Command, " ")
	if lock, err := takeDataDir(cfg); err == nil {
		defer lock.Close()
		return runOnRecords(ctx, out, cfg, line)
	} else if !errors.Is(err, errDataDirTaken) {
		return err
	}
	replies, err := askRunningBot(ctx, cfg, line)
	printReplies(out, replies)
	return err
}

func printReplies(out *console, replies []string) {
	for _, reply := range replies {
		out.line("%s", reply)
	}
}

// runOnRecords stands in for the bot, with a manager that has only the database.
func runOnRecords(ctx context.Context, out *console, cfg *config.Config, line string) error {
	if !cfg.Cluster.Role.Manages() {
		return errHostHasNoCommands
	}
	db, err := store.Open(ctx, cfg.DatabasePath())
	if err != nil {
		return err
	}
	defer db.Close()
	m, err := manager.New(ctx, manager.Config{
		Settings: cfg.ManagerSettings(), GameCommands: game.Commands(), Version: thisBuild().Version, Store: db, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	replies, err := m.Command(ctx, line)
	if printReplies(out, replies); err != nil {
		return err
	}
	return db.Settle(ctx) // no bot is there to finish a re-rating
}

func askRunningBot(ctx context.Context, cfg *config.Config, line string) ([]string, error) {
	if len(line) > maxAdminLine/2 {
		return nil, fmt.Errorf("the command is longer than %d bytes; shorten it", maxAdminLine/2)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", adminSocket(cfg))
	if err != nil {
		return nil, fmt.Errorf("the data folder is in use, but no bot answers: %w; try again, or see the bot's log", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer adminAnswer
	if err := errors.Join(conn.SetDeadline(time.Now().Add(adminTimeout)), gob.NewEncoder(conn).Encode(line), gob.NewDecoder(conn).Decode(&answer)); err != nil {
		return nil, fmt.Errorf("the bot gave no answer: %w; see whether it acted with: wisp admin audit", err)
	}
	if answer.Failure != "" {
		return answer.Replies, errors.New(answer.Failure)
	}
	return answer.Replies, nil
}

// openAdminSocket gives the socket a folder of its own, which only the bot's user can enter. Games can go on without it, so a failure gives nil.
func (b *bot) openAdminSocket() net.Listener {
	path := adminSocket(b.cfg)
	err := errors.Join(os.RemoveAll(filepath.Dir(path)), os.Mkdir(filepath.Dir(path), 0o700))
	var socket net.Listener
	if err == nil {
		socket, err = net.Listen("unix", path)
	}
	if err != nil {
		b.log.Warn("wisp admin cannot reach this bot; a data_dir with a path under 90 bytes may help", "error", err)
	}
	return socket
}

// serveAdmin takes the commands of `wisp admin`.
func (b *bot) serveAdmin(ctx context.Context, socket net.Listener) {
	context.AfterFunc(ctx, func() { socket.Close() })
	var answering sync.WaitGroup
	defer answering.Wait()
	for {
		conn, err := socket.Accept()
		if ctx.Err() != nil {
			return
		} else if err != nil { // such as a shortage of descriptors, which passes
			time.Sleep(time.Second)
			continue
		}
		answering.Go(func() { b.answerAdmin(ctx, conn) })
	}
}

func (b *bot) answerAdmin(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var line string
	if conn.SetReadDeadline(time.Now().Add(5*time.Second)) != nil || gob.NewDecoder(io.LimitReader(conn, maxAdminLine)).Decode(&line) != nil {
		return
	}
	replies, err := b.command(ctx, line)
	answer := adminAnswer{Replies: replies}
	if err != nil {
		answer.Failure = err.Error()
	}
	_ = gob.NewEncoder(conn).Encode(answer) // whoever asked has gone
}
