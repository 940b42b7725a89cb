//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"wisp/bot/host"
	"wisp/w3gs"
)

var upgradeSignals = []os.Signal{syscall.SIGUSR2}

func askForUpgrade(pid int) error {
	if err := syscall.Kill(pid, syscall.SIGUSR2); err != nil {
		return fmt.Errorf("cannot signal process %d: %w; run this as the bot's user", pid, err)
	}
	return nil
}

// parcel is a host.Handover with descriptors in place of files.
type parcel struct {
	Listen   string
	GamePort int // 0 for a manager that hosts nothing
	Conns    []parcelConn
}

type parcelConn struct {
	Game           string
	Player         w3gs.PlayerID
	Descriptor     int
	Unread, Unsent []byte
}

// upgrade returns only if it failed, and the bot then goes on as it was.
func (b *bot) upgrade(ctx context.Context, program string) error {
	if b.draining.Load() {
		return errors.New("the bot is stopping")
	}
	if err := b.tryProgram(ctx, program); err != nil {
		return err
	}
	if b.host == nil {
		return b.become(program, nil)
	}
	games := b.host.HandOver()
	return errors.Join(b.become(program, games), b.host.Resume(games))
}

func (b *bot) tryProgram(ctx context.Context, program string) error {
	held := predecessor{DataDir: b.cfg.DataDir, Role: b.cfg.Cluster.Role}
	for _, address := range listenAddresses(b.cfg) {
		held.Addresses = append(held.Addresses, *address)
	}
	description, err := json.Marshal(held)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunLimit)
	defer cancel()
	var complaint bytes.Buffer
	trial := exec.CommandContext(ctx, program, os.Args[1:]...)
	trial.Env, trial.Stderr, trial.WaitDelay = append(os.Environ(), dryRunVariable+"="+string(description)), &complaint, upgradePoll
	answer, err := trial.Output()
	if err != nil {
		return fmt.Errorf("%s failed its dry run: %s", program, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	if string(answer) != dryRunPassed {
		return fmt.Errorf("%s cannot take over from this version; stop the bot and start it instead", program)
	}
	return nil
}

// become replaces this program, and so returns only an error.
func (b *bot) become(program string, games host.Handover) error {
	var kept []int
	var failure error
	defer func() {
		for _, descriptor := range kept {
			syscall.Close(descriptor)
		}
	}()
	// keepOpen makes a copy of a descriptor that, unlike Go's own, stays open in the new program.
	keepOpen := func(file syscall.Conn) (descriptor int) {
		raw, err := file.SyscallConn()
		if err == nil {
			failure = errors.Join(failure, raw.Control(func(fd uintptr) { descriptor, err = syscall.Dup(int(fd)) }))
		}
		if failure = errors.Join(failure, err); err == nil {
			kept = append(kept, descriptor)
		}
		return descriptor
	}
	p := parcel{Listen: b.cfg.Host.Listen}
	if b.gamePort != nil {
		p.GamePort = keepOpen(b.gamePort.(*net.TCPListener))
	}
	for key, game := range games {
		for _, c := range game.Conns {
			p.Conns = append(p.Conns, parcelConn{Game: key, Player: c.Player, Descriptor: keepOpen(c.File), Unread: c.Unread, Unsent: c.Unsent})
		}
	}
	path := filepath.Join(b.cfg.DataDir, "handover")
	defer os.Remove(path)
	data, err := json.Marshal(p)
	if err := errors.Join(failure, err, os.WriteFile(path, data, 0o600)); err != nil {
		return err
	}
	return syscall.Exec(program, os.Args, append(os.Environ(), handoverVariable+"="+path))
}

// inherit picks up what become left, if this program was started by it.
func inherit() (inheritance, error) {
	path, upgraded := os.LookupEnv(handoverVariable)
	if !upgraded {
		return inheritance{}, nil
	}
	var p parcel
	data, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(data, &p), os.Remove(path), os.Unsetenv(handoverVariable)); err != nil {
		return inheritance{}, fmt.Errorf("cannot read the handover: %w", err)
	}
	left := inheritance{listen: p.Listen, games: host.Handover{}}
	for _, c := range p.Conns {
		conn := host.HandedConn{Player: c.Player, File: os.NewFile(uintptr(c.Descriptor), "player"), Unread: c.Unread, Unsent: c.Unsent}
		left.games[c.Game] = host.HandedGame{Conns: append(left.games[c.Game].Conns, conn)}
	}
	if p.GamePort == 0 {
		return left, nil
	}
	port := os.NewFile(uintptr(p.GamePort), "game port")
	defer port.Close()
	left.gamePort, err = net.FileListener(port)
	return left, err
}
