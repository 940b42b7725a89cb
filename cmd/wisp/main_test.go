package main

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"wisp/bnet/practice"
	"wisp/maps/mapgen"
)

// TestMain puts this binary on PATH as wisp.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"wisp": main}) }

// TestScripts runs testdata/script/*.txtar, in which the commands below are known.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"genmap": scriptGenmap, "occupy": scriptOccupy, "practice": scriptPractice,
			"expand": scriptExpand, "until": scriptUntil,
		},
	})
}

var dotaMap = mapgen.Spec{Name: "Practice", Teams: []int{5, 5}, DotA: true}

// genmap FILE writes a map for five against five.
func scriptGenmap(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), mapgen.Generate(dotaMap), 0o600))
}

// occupy sets $TCP and $UDP to loopback addresses that are taken.
func scriptOccupy(ts *testscript.TestScript, _ bool, _ []string) {
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	ts.Check(err)
	udp, err := net.ListenPacket("udp4", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv("TCP", tcp.Addr().String())
	ts.Setenv("UDP", udp.LocalAddr().String())
	ts.Defer(func() {
		tcp.Close()
		udp.Close()
	})
}

// practice NAME PASSWORD starts a realm with that account, and sets $REALM to its address.
func scriptPractice(ts *testscript.TestScript, _ bool, args []string) {
	address, stop, err := servePractice(practice.Options{Accounts: map[string]string{args[0]: args[1]}})
	ts.Check(err)
	ts.Setenv("REALM", address)
	ts.Defer(stop)
}

func servePractice(options practice.Options) (address string, stop func(), err error) {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var served sync.WaitGroup
	served.Go(func() { _ = practice.New(options).Serve(ctx, l) }) // its clients notice a failure
	return l.Addr().String(), func() { cancel(); served.Wait() }, nil
}

// expand FILE... replaces $NAME in the files.
func scriptExpand(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o600))
	}
}

// until PATTERN ARG... runs wisp until its output matches, and lets it run on to the script's end.
// The output so far becomes stderr.
func scriptUntil(ts *testscript.TestScript, _ bool, args []string) {
	p, err := startWisp(ts.MkAbs("."), args[1:]...)
	ts.Check(err)
	ts.Defer(func() { _ = p.stop() }) // a script checks only the start
	found := p.await(args[0], 20*time.Second)
	_, err = ts.Stderr().Write([]byte(p.output()))
	ts.Check(err)
	if !found {
		ts.Fatalf("wisp never wrote %q", args[0])
	}
}

// process is a wisp that runs in the background.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed

	mu      sync.Mutex
	written bytes.Buffer
	grew    chan struct{}
}

func startWisp(dir string, args ...string) (*process, error) {
	return startProgram(dir, "wisp", args...)
}

func startProgram(dir, program string, args ...string) (*process, error) {
	p := &process{cmd: exec.Command(program, args...), exited: make(chan struct{}), grew: make(chan struct{}, 1)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, p, p
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.grew <- struct{}{}:
	default:
	}
	return p.written.Write(b)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.written.String()
}

// await tells whether the output came to match pattern in time.
func (p *process) await(pattern string, limit time.Duration) bool {
	re, timeout := regexp.MustCompile(pattern), time.After(limit)
	for !re.MatchString(p.output()) {
		select {
		case <-p.grew:
		case <-p.exited:
			return re.MatchString(p.output())
		case <-timeout:
			return false
		}
	}
	return true
}

// stop interrupts the process and tells how it ended.
func (p *process) stop() error {
	if p.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-p.exited:
		case <-time.After(20 * time.Second):
		}
	}
	_ = p.cmd.Process.Kill() // fails if it has ended, as it should have
	<-p.exited
	return p.err
}
