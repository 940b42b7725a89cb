// Package doctor finds what would keep a config from hosting games, and names each cure.
package doctor

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"wisp/bot/config"
	"wisp/bot/realm"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Skipped Level = "skipped" // could not be checked
	Warning Level = "warning" // may be as intended
	Problem Level = "problem" // must be fixed
)

// Finding is the outcome of one check.
type Finding struct {
	Check string `json:"check"`
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Cure  string `json:"cure,omitempty"` // for every level but OK
}

// Options is what the doctor knows besides the config.
type Options struct {
	// Running is the bot that holds the config's data folder, if one does.
	Running *Status
	// AskAs, if named, is an account that no bot uses. The realms are asked through it.
	AskAs realm.Account
	// PublicIP, if valid, is the address at which players must reach the bot.
	PublicIP netip.Addr
}

type examination struct {
	Options
	cfg    *config.Config
	report func(Finding)

	gamePort      uint16
	gamePortTaken bool // by something other than Running
}

// Examine reports each finding as it is made. It expands cfg's passwords.
func Examine(ctx context.Context, cfg *config.Config, opts Options, report func(Finding)) {
	e := &examination{Options: opts, cfg: cfg, report: report}
	e.checkConfig()
	e.checkPorts()
	e.checkRealms(ctx)
	if e.cfg.Cluster.Role.Manages() {
		e.checkMaps(ctx)
	}
	e.checkDisk()
	if e.cfg.Cluster.Role.Hosts() {
		e.checkDescriptors()
	}
	if e.cfg.Cluster.Role.Manages() {
		e.checkDatabase(ctx)
	}
}

// Failure makes a problem of an error that reads "cause; cure". Any other gets the cure given.
func Failure(check string, err error, cure string) Finding {
	text, own, hasCure := strings.Cut(strings.ReplaceAll(err.Error(), "\n", "; "), "; ")
	if hasCure {
		cure = own
	}
	return Finding{check, Problem, text, cure}
}

func (e *examination) ok(check, format string, args ...any) {
	e.report(Finding{Check: check, Level: OK, Text: fmt.Sprintf(format, args...)})
}

func (e *examination) checkConfig() {
	if len(e.cfg.Realms) == 0 && (!e.cfg.LAN.Enabled || len(e.cfg.Autohost) == 0) {
		e.report(Finding{"config", Problem, "no game can be hosted", "add a [[realm]], or enable [lan] and add an [[autohost]]"})
	} else {
		e.ok("config", "valid, for Warcraft III %s", e.cfg.GameVersion)
	}
	if e.Running != nil {
		e.ok("bot", "one is running on this data folder, so its accounts are left alone and it reports on them")
	}
}
