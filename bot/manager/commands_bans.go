package manager

import (
	"cmp"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/stats"
	"wisp/stats/store"
)

var optionalReason = command.Text("reason").Optional()

var banRows = []row{{
	Name: "ban", Aliases: []string{"addban"}, Args: []command.Arg{command.Word("player"), command.Word("length").Optional(), optionalReason},
	Role: command.Admin, Where: command.OnRealm,
	Summary: "Ban a name, address or range: for good, or for 30m, 12h, 3d or 2w.", Example: "ban troll 3d maphack",
	Run: request.ban,
}, {
	Name: "unban", Aliases: []string{"delban"}, Args: []command.Arg{command.Word("player"), optionalReason}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Lift the bans on a name, address or range.", Example: "unban leaver",
	Run: request.unban,
}, {
	Name: "liftban", Args: []command.Arg{entryID("ban"), optionalReason}, Role: command.Admin, Where: command.OnRealm,
	Summary: "Lift one ban by its number, even a past one, with its ban points.", Example: "liftban 1 power cut",
	Run: func(r request, c *command.Call) error {
		return confirm(c)(r.LiftBan(r.ctx, c.Identity, int64(c.Number("ban")), c.Text("reason")))
	},
}, {
	Name: "checkban", Args: []command.Arg{optionalPlayer}, Where: command.Anywhere,
	Summary: "Show a player's ban, with its reason and the time left.", Example: "checkban leaver",
	Run: request.checkBan,
}, {
	Name: "bans", Args: []command.Arg{optionalPlayer}, Role: command.Admin, Where: command.OnRealm,
	Summary: "List the latest running bans, or all that a player ever had.", Example: "bans leaver",
	Run: request.listBans,
}, {
	Name: "countbans", Role: command.Admin, Where: command.OnRealm, Summary: "Count this realm's running bans.", Example: "countbans",
	Run: func(r request, c *command.Call) error {
		n, err := r.cfg.Store.CountBans(r.ctx, c.Realm)
		if err == nil {
			c.Reply("Running bans: %d. Block list entries: %d.", n, r.settings.Load().blocklist.Len())
		}
		return err
	},
}}

// confirm answers a change that can be undone.
func confirm(c *command.Call) func(auditID int64, err error) error {
	return func(auditID int64, err error) error {
		if err == nil {
			c.Reply("Done. To take it back: !undo %d", auditID)
		}
		return err
	}
}

var looksLikeAddress = regexp.MustCompile(`^\d+\.\d+\.[\d.*]+(/\d*)?$|^[[:xdigit:]]*:[[:xdigit:]]*:`)

// target reads the argument "player". In a game, a name there is never taken for an address.
func (r request) target(c *command.Call) (store.Target, error) {
	typed := c.Text("player")
	if _, isHere := r.present(typed); isHere || !looksLikeAddress.MatchString(typed) {
		return store.Target{Player: r.subject(c)}, nil
	}
	network, err := store.ParseRange(typed)
	return store.Target{Range: network}, worded(err)
}

func (r request) ban(c *command.Call) (err error) {
	if err := r.checkRealmOf(c); err != nil {
		return err
	}
	var order store.BanOrder
	if order.Length, order.Reason, err = r.banTerms(c.Text("length"), c.Text("reason")); err != nil {
		return err
	}
	if order.Target, err = r.target(c); err != nil {
		return err
	}
	whom := cmp.Or(order.Player.Name, order.String())
	if p, ok := r.present(c.Text("player")); ok {
		game, _ := r.games.status(r.asked.Game)
		order.Target, order.GameKey, order.GameName = store.TargetInGame(p), r.asked.Game, game.Name
	} else if r.fromGame() { // or a host could ban whole networks
		return command.Refuse("No single player of this game matches %s.", c.Text("player"))
	}
	ban, _, err := r.Ban(r.ctx, c.Identity, order)
	if err == nil {
		c.Reply("%s", describeBan(whom, ban))
	}
	return err
}

var (
	banLength = regexp.MustCompile(`^([1-9]\d{0,3})([mhdw])$`)
	banUnits  = map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
	// A slip in a length must not become a reason, and so a ban for good.
	meantAsLength = regexp.MustCompile(`^-?\d[\d.,]*([smhdwy][a-z]*\d*[a-z]*)?$`)
)

// banTerms reads what follows the name: a length if one comes first, then a reason, which may start with a preset.
func (r request) banTerms(first, rest string) (length time.Duration, reason string, err error) {
	timed := true
	switch match := banLength.FindStringSubmatch(stats.Fold(first)); {
	case match != nil:
		n, _ := strconv.Atoi(match[1])
		length = time.Duration(n) * banUnits[match[2]]
	case meantAsLength.MatchString(stats.Fold(first)):
		return 0, "", command.Refuse("Write a length like 30m, 12h, 3d or 2w, or forever.")
	case stats.Fold(first) != "forever":
		timed, rest = false, joinWords(first, rest)
	}
	word, more, _ := strings.Cut(rest, " ")
	for name, preset := range r.settings.Load().Options.BanReasons {
		if stats.Fold(name) == stats.Fold(word) {
			if !timed {
				length = preset.Length.Duration()
			}
			return length, joinWords(cmp.Or(preset.Reason, name), more), nil
		}
	}
	return length, rest, nil
}

func (r request) unban(c *command.Call) error {
	target, err := r.target(c)
	if err != nil {
		return err
	}
	return confirm(c)(r.Unban(r.ctx, c.Identity, target, c.Text("reason")))
}

func (r request) checkBan(c *command.Call) error {
	target, err := r.target(c)
	var from netip.Addr
	if err == nil && target.Range.IsValid() {
		if from = target.Range.Addr(); c.Rights() < command.Admin {
			return command.Refuse("Only admins may look up an address.")
		}
	}
	if err != nil {
		return err
	}
	whom := cmp.Or(target.Player.Name, from.String())
	switch ban, banned, err := r.banOn(r.ctx, target.Player, from); {
	case err != nil:
		return err
	case banned:
		c.Reply("%s", describeBan(whom, ban))
	case r.settings.Load().blocklist.Blocks(from):
		c.Reply("The block list keeps %s out.", whom)
	default:
		c.Reply("There is no ban on %s.", whom)
	}
	return nil
}

func (r request) listBans(c *command.Call) (err error) {
	var bans []store.Ban
	if page := (store.Page{Size: mostListed}); c.Has("player") {
		bans, err = r.cfg.Store.BanHistory(r.ctx, r.subject(c), page)
	} else {
		bans, err = r.cfg.Store.Bans(r.ctx, store.BanFilter{Realm: c.Realm}, page)
	}
	if err == nil && len(bans) == 0 {
		c.Reply("There are none.")
	}
	for _, b := range bans {
		date, author := b.At.Format(time.DateOnly), cmp.Or(b.By.Name, b.League)
		switch {
		case !b.LiftedAt.IsZero():
			c.Reply("#%d %s, %s by %s, lifted by %s: %s", b.ID, b.Target, date, author, b.LiftedBy.Name, reasonOf(b))
		case b.Until.IsZero():
			c.Reply("#%d %s, %s by %s, for good: %s", b.ID, b.Target, date, author, reasonOf(b))
		default:
			c.Reply("#%d %s, %s by %s, for %s: %s", b.ID, b.Target, date, author, brief(b.Until.Sub(b.At)), reasonOf(b))
		}
	}
	return err
}
