package manager

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"wisp/bnet"
	"wisp/bot/command"
	"wisp/stats"
)

// What PvPGN's Lua scripts whisper for a user's /host, /chost and their kin. A
// map's file name may hold spaces, so it is told from the game's by its extension.
var (
	handedOver = regexp.MustCompile(`^/pvpgn /?(\w+) (\S+) ?(.*)$`)
	hostArgs   = regexp.MustCompile(`^(?:\d+x\d+ (\S+)|(\S+) \d+x\d+) (.+)$`)
	chostArgs  = regexp.MustCompile(`(?i)^(?:(.+?\.w3[xm])|(\S+)) (.+)$`)
)

// hearServer acts for the user whom the realm names, with that user's own rights and limits.
func (l listener) hearServer(ctx context.Context, text string) {
	match := handedOver.FindStringSubmatch(text)
	if match == nil || !bnet.IsAccountName(match[2]) || match[1] == "ping" {
		return
	}
	verb, who, args := match[1], l.identity(match[2]), match[3]
	l.submit(ctx, who, true, func(r request, reply func(string)) error {
		switch verb {
		case "host":
			return l.hostHandedOver(r, who, hostArgs.FindStringSubmatch(args), func(mode string) Wish { return Wish{Mode: stats.Fold(mode)} })
		case "chost":
			return l.hostHandedOver(r, who, chostArgs.FindStringSubmatch(args), func(file string) Wish { return Wish{Map: file, Unrated: true} })
		case "unhost":
			return r.run(command.Caller{Identity: who, Place: command.Whisper, Verified: true}, command.Line{Trigger: '!', Command: verb}, reply)
		}
		return command.Refuse("Type !%s in your lobby instead.", verb)
	})
}

// hostHandedOver takes the groups of hostArgs or chostArgs.
func (l listener) hostHandedOver(r request, who stats.Identity, groups []string, wishFor func(string) Wish) error {
	if groups == nil {
		return command.Refuse("Write it as /host 5x5 ap my game, or as /chost code my game.")
	}
	wish := wishFor(groups[1] + groups[2])
	wish.Name = strings.TrimSpace(groups[3])
	hosted, err := l.Host(r.ctx, who, wish)
	if err != nil {
		return err
	}
	hosted.announce(func(format string, args ...any) { l.tell(who, format, args...) })
	if hosted.Place > 0 {
		return nil
	}
	// This makes /unhost work. The scripts' handler for "host" reads a variable
	// that they never set, so the one for "chost" serves both.
	if _, err := l.realm.Command(r.ctx, fmt.Sprintf("/ghost chost ok %s %s", who.Name, wish.Name)); err != nil {
		l.cfg.Log.Warn("cannot tell the realm of a lobby that it asked for", "game", wish.Name, "error", err)
	}
	return nil
}
