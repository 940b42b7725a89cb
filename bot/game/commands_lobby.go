package game

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/maps/w3map"
	"wisp/stats"
)

// notice is a line that a lobby repeats.
type notice struct {
	text        string
	every, next time.Duration
}

const (
	shortestNotice, longestNotice = 5, 3600 // seconds
	maxHolds                      = 48
)

var lobbyCommands = append([]spec{
	{
		Name: "hcl", Aliases: []string{"mode"}, Args: args{command.Text("mode").Optional()},
		Where: command.Lobby, Example: "hcl ap", Run: (*Game).modeCommand,
		Summary: "Show the mode that is passed to the map. The owner can set it; each character needs an occupied slot.",
	},
	{
		Name: "clearhcl", Role: command.Owner, Where: command.Lobby, Example: "clearhcl", Run: (*Game).clearModeCommand,
		Summary: "Pass no mode to the map.",
	},
	{
		Name: "hold", Args: args{command.Word("name").Many().Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "hold grubby moon", Run: (*Game).holdCommand,
		Summary: "Reserve slots for players, who may then enter a full lobby. With no name, list them.",
	},
	{
		Name: "unhold", Args: args{command.Word("name").Many().Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "unhold", Run: (*Game).unholdCommand,
		Summary: "Take back the reservations named, or all.",
	},
	{
		Name: "download", Aliases: []string{"dl"}, Args: args{playerArg},
		Role: command.Owner, Where: command.Lobby, Example: "download gru", Run: (*Game).downloadCommand,
		Summary: "Send the map to a player, where downloads are on request.",
	},
	{
		Name: "url", Args: args{command.Word("link").Optional()},
		Where: command.Lobby, Example: "url", Run: (*Game).urlCommand,
		Summary: "Show where to get the map. The owner can set the link.",
	},
	{
		Name: "announce", Args: args{command.Word("seconds|off").Optional(), command.Text("text").Optional()},
		Role: command.Owner, Where: command.Lobby, Example: "announce 30 Pros only", Run: (*Game).noticeCommand,
		Summary: "Repeat a line in the lobby.",
	},
	{
		Name: "virtualhost", Args: args{command.Text("name")},
		Role: command.Owner, Where: command.Lobby, Example: "virtualhost referee", Run: (*Game).virtualHostCommand,
		Summary: "Rename the bot in this lobby.",
	},
	{
		Name: "sc", Aliases: []string{"spoof", "spoofcheck"}, Where: command.Lobby, Example: "sc", Run: (*Game).proofCommand,
		Summary: "Show the whisper that proves your name.",
	},
}, rehostCommands...)

func (g *Game) greet(p *player) {
	for _, line := range g.setup.Options.Greeting {
		g.tellText(p, line)
	}
	if rules := g.rules(); rules != nil {
		g.tell(p, "This game is rated in %s, where you have %d. Leaving it can cost rating and earn a ban.", rules.Name, p.kept.Profile.Standing.Rating)
	}
}

// readMode gives the mode that text stands for here.
func (g *Game) readMode(text string) (mode string, err error) {
	if mode = stats.Fold(text); g.rules() != nil {
		if mode, err = g.rules().Mode(mode); err != nil {
			return "", err
		}
	}
	return mode, w3map.CheckHCL(mode, len(g.table.Slots))
}

func (g *Game) modeCommand(c *command.Call) error {
	switch {
	case c.Has("mode"):
		return g.setMode(c)
	case g.kept.Mode == "":
		c.Reply("No mode is set.")
	default:
		c.Reply("The mode is %s.", g.kept.Mode)
	}
	return nil
}

func (g *Game) setMode(c *command.Call) error {
	if err := cmp.Or(g.needOwner(c), g.mayRearrange()); err != nil {
		return err
	}
	mode, err := g.readMode(c.Text("mode"))
	if err != nil {
		return command.Refuse("The mode stays as it is: %v.", err)
	}
	g.kept.Mode = mode
	g.announce("The mode is %s.", mode)
	return nil
}

func (g *Game) clearModeCommand(*command.Call) error {
	if err := g.mayRearrange(); err != nil {
		return err
	}
	g.kept.Mode = ""
	g.announce("No mode is set.")
	return nil
}

// named is the player present who has this whole name, or else that name on the caller's realm.
func (g *Game) named(c *command.Call, name string) stats.Identity {
	if p := g.playerNamed(name); p != nil {
		return p.Identity
	}
	return stats.Identity{Realm: c.Realm, Name: name}
}

func (g *Game) holdCommand(c *command.Call) error {
	held := slices.Clone(g.kept.Held)
	for _, name := range c.Words("name") {
		if who := g.named(c, name); !validName(who) {
			return command.Refuse("No player can be called %s.", name)
		} else if !slices.ContainsFunc(held, who.Is) {
			held = append(held, who)
		}
	}
	if len(held) > max(maxHolds, len(g.kept.Held)) {
		return command.Refuse("A lobby holds slots for at most %d names.", maxHolds)
	}
	g.setHolds(c, held)
	return nil
}

func (g *Game) unholdCommand(c *command.Call) error {
	var held []stats.Identity
	if c.Has("name") {
		held = slices.Clone(g.kept.Held)
	}
	for _, name := range c.Words("name") {
		i := slices.IndexFunc(held, func(who stats.Identity) bool { return stats.Fold(who.Name) == stats.Fold(name) })
		if i < 0 {
			return command.Refuse("No slot is held for %s.", name)
		}
		held = slices.Delete(held, i, i+1)
	}
	g.setHolds(c, held)
	return nil
}

func (g *Game) setHolds(c *command.Call, held []stats.Identity) {
	if g.kept.Held, g.out.Changed = held, true; len(held) == 0 {
		c.Reply("No slots are held.")
	} else {
		c.Reply("Slots are held for: %s.", listed(held, func(who stats.Identity) string { return who.Name }))
	}
}

func (g *Game) downloadCommand(c *command.Call) error {
	p, err := g.findPlayer(c.Text("player"))
	switch {
	case err != nil:
		return err
	case g.downloads() == link.DownloadsOff:
		return command.Refuse("This host sends no maps.")
	case !p.download.wanted:
		return command.Refuse("%s is not waiting for the map.", p.Name)
	}
	g.announce("Sending the map to %s.", p.Name)
	g.beginDownload(p)
	return nil
}

func (g *Game) urlCommand(c *command.Call) error {
	if url := c.Text("link"); url != "" {
		if err := g.needOwner(c); err != nil {
			return err
		}
		if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
			return command.Refuse("A link starts with https:// or http://.")
		}
		g.setup.Map.URL = url
	}
	if g.setup.Map.URL == "" {
		return command.Refuse("No link is known for this map.")
	}
	c.Reply("Get the map at %s", g.setup.Map.URL)
	return nil
}

func (g *Game) noticeCommand(c *command.Call) error {
	if isOff(c) {
		g.lobby.notice = notice{}
		c.Reply("Nothing is repeated now.")
		return nil
	}
	seconds, err := strconv.Atoi(c.Text("seconds|off"))
	if err != nil || seconds < shortestNotice || seconds > longestNotice || !c.Has("text") {
		return command.Refuse("Give %d to %d seconds and then the text, or off.", shortestNotice, longestNotice)
	}
	g.lobby.notice = notice{text: c.Text("text"), every: time.Duration(seconds) * time.Second, next: g.now}
	return nil
}

func (g *Game) repeatNotice() {
	if n := &g.lobby.notice; n.text != "" && g.due(n.next) {
		g.announce("%s", n.text)
		n.next = g.now + n.every
		g.wakeBy(n.next)
	}
}

func (g *Game) virtualHostCommand(c *command.Call) error {
	name := c.Text("name")
	taken := g.playerNamed(name) != nil || g.isOwnName(name) || g.savedID(name) != 0 || g.claimsReservation(g.named(c, name), link.Profile{})
	if taken || !validName(stats.Identity{Realm: stats.LAN, Name: name}) {
		return command.Refuse("Choose a plain name of up to 15 bytes that nobody here has.")
	}
	g.unseatVirtualHost()
	g.setup.Options.VirtualHost = name
	g.seatVirtualHost()
	c.Reply("The bot is now called %s.", name)
	return nil
}

func (g *Game) proofCommand(c *command.Call) error {
	if !c.Verified {
		return command.ErrUnverified
	}
	c.Reply("Your name is proved.")
	return nil
}
