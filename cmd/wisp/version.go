package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// buildInfo is what `wisp version` prints.
type buildInfo struct {
	Version  string `json:"version"` // the tag, or else the commit and its time
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() buildInfo {
	build := buildInfo{Version: "(devel)", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		build.Version = info.Main.Version
	}
	return build
}

func (b buildInfo) String() string {
	return fmt.Sprintf("wisp %s, %s, %s", b.Version, b.Go, b.Platform)
}

type versionCmd struct {
	JSON bool `help:"Print JSON."`
}

func (c *versionCmd) Run(out *console) error {
	if c.JSON {
		return out.json(thisBuild())
	}
	out.line("%s", thisBuild())
	return nil
}

type versionFlag bool

// BeforeReset is kong's earliest hook, so the flag needs no subcommand.
func (versionFlag) BeforeReset(app *kong.Kong, out *console) error {
	out.line("%s", thisBuild())
	app.Exit(0)
	return nil
}
