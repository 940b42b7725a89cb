//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// surviveBackgroundReads makes reading the terminal after `wisp run &` fail. It would otherwise suspend every game.
func surviveBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
