//go:build !unix

package main

import (
	"context"
	"errors"
	"os"
)

var upgradeSignals []os.Signal

var errNoUpgrade = errors.New("this system cannot pass sockets to a new program; press Ctrl+C once, and start the new one when the games have ended")

func askForUpgrade(int) error                      { return errNoUpgrade }
func (*bot) upgrade(context.Context, string) error { return errNoUpgrade }
func inherit() (inheritance, error)                { return inheritance{}, nil }
