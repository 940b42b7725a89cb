//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRootCommandsFromTheTerminalAndTheCommandLine(t *testing.T) {
	const settings = "host.listen = '127.0.0.1:0'\nweb.listen = ''\n"
	dir := t.TempDir()
	path := filepath.Join(dir, "wisp.toml")
	configure := func(more string) { require.NoError(t, os.WriteFile(path, []byte(settings+more), 0o600)) }
	admin := func(status int, line string) string {
		var out bytes.Buffer
		require.Equal(t, status, execute(t.Context(), append([]string{"admin", "-c", path}, strings.Fields(line)...), &out, &out), out.String())
		return out.String()
	}
	configure("[[league]]\nname = 'first'\nmaps = ['none*']")
	assert.Contains(t, admin(exitFailure, "bans"), "run the bot once")

	p := &process{cmd: exec.Command("wisp", "run"), exited: make(chan struct{}), grew: make(chan struct{}, 1)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, p, p
	terminal, err := p.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start())
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() { assert.NoError(t, p.stop()) })
	await := func(pattern string) { require.True(t, p.await(pattern, patience), p.output()) }

	_, err = io.WriteString(terminal, "ban troll 3d spam\r\n\n!stauts\n")
	require.NoError(t, err)
	require.NoError(t, terminal.Close())
	await(`(?s)Ban #1 keeps troll out.*Did you mean !sta`)
	await("wisp is running")
	assert.Contains(t, admin(0, "status"), "lobbies 0", "the end of input is no exit")
	await("league .*first.* owns no map")
	configure("")
	admin(0, "reload")
	assert.Contains(t, admin(exitFailure, "top"), "runs no league")

	configure("[[league]]\nname = 'ladder'\nmaps = []")
	require.NoError(t, p.cmd.Process.Signal(syscall.SIGHUP))
	await("the reload failed.*maps must name")
	configure("maps.dir = 'other'\n[[league]]\nname = 'ladder'\nmaps = ['dota*']")
	assert.Equal(t, "Reloaded. These need a restart: maps.dir.\n", admin(0, "reload"))
	await("league .*ladder.* owns no map")
	assert.Contains(t, admin(0, "psr ann"), "rating 1500")
	admin(0, "exit")
	<-p.exited

	assert.Contains(t, admin(0, "checkban troll"), "Reason: spam")
	assert.Contains(t, admin(0, "unban troll -- sorry"), "Done.")
	assert.Contains(t, admin(0, "checkban troll"), "no ban")
	assert.Contains(t, admin(exitFailure, "games"), "only while the bot runs")
}
