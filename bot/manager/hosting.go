package manager

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"wisp/bot/command"
	"wisp/bot/link"
	"wisp/stats"
	"wisp/w3gs"
)

// hostingCommands never touch the database.
var hostingCommands = command.NewTable(
	command.Spec[request]{
		Name:    "map",
		Aliases: []string{"load"},
		Args:    []command.Arg{command.Text("name").Optional()},
		Where:   command.OnRealm,
		Summary: "Choose your map by part of its name, or see your choice.",
		Example: "map 6.59",
		Run:     request.chooseMap,
	},
	command.Spec[request]{
		Name:    "pub",
		Args:    []command.Arg{command.Text("name")},
		Where:   command.OnRealm,
		Summary: "Host a public game on your map.",
		Example: "pub dota apem",
		Run:     func(r request, c *command.Call) error { return r.host(c, false) },
	},
	command.Spec[request]{
		Name:    "priv",
		Args:    []command.Arg{command.Text("name")},
		Where:   command.Whisper,
		Summary: "Host a game that is joined by its name only.",
		Example: "priv clan war",
		Run:     func(r request, c *command.Call) error { return r.host(c, true) },
	},
	command.Spec[request]{
		Name:    "unhost",
		Args:    []command.Arg{command.Text("game").Optional()},
		Where:   command.OnRealm,
		Summary: "Close your lobby. Admins may name any lobby.",
		Example: "unhost",
		Run:     request.unhost,
	},
)

func (r request) chooseMap(c *command.Call) error {
	if !c.Has("name") {
		name, err := r.currentMap()
		if err == nil {
			c.Reply("Your map is %s.", name)
		}
		return err
	}
	name, err := r.hostableMap(c.Text("name"), r.realm.Options().GameVersion)
	if err != nil {
		return refuseMap(err, r.user.chosenMap)
	}
	r.user.chosenMap = name
	c.Reply("Map: %s.", name)
	return nil
}

func refuseMap(err error, kept string) error {
	text := err.Error()
	text = strings.ToUpper(text[:1]) + text[1:] + "."
	if kept != "" {
		text += " Your map is still " + kept + "."
	}
	return command.Refusal(text)
}

// currentMap looks the map up again, since the folder may have changed since it was chosen.
func (r request) currentMap() (string, error) {
	query := cmp.Or(r.user.chosenMap, r.cfg.DefaultMap)
	name, err := r.hostableMap(query, r.realm.Options().GameVersion)
	if err != nil {
		return "", refuseMap(err, "")
	}
	if r.user.chosenMap != "" && name != query { // never a look-alike in its place
		return "", command.Refuse("Your map %s is gone. Choose another with !map.", query)
	}
	return name, nil
}

// hostableMap gives the one map that query means, if it loads. The empty query means any.
func (m *Manager) hostableMap(query string, version w3gs.Version) (string, error) {
	switch names := m.cfg.Maps.Search(query); {
	case len(names) == 1:
		if _, err := m.cfg.Maps.Load(names[0], version); err != nil {
			return "", fmt.Errorf("cannot host %w", err)
		}
		return names[0], nil
	case len(names) == 0 && query == "":
		return "", errors.New("the map folder is empty; ask an admin to add a map")
	case len(names) == 0:
		return "", fmt.Errorf("no map matches %q; check the name, or have the file put in the map folder", query)
	case query == "":
		return "", fmt.Errorf("choose a map with !map <name>: %s", someOf(names))
	default:
		return "", fmt.Errorf("several maps match; give more of the name: %s", someOf(names))
	}
}

// someOf lists as many names as fit in a chat line.
func someOf(names []string) string {
	const room = 70
	list := names[0]
	for i, name := range names[1:] {
		if len(list)+len(name) > room {
			return fmt.Sprintf("%s and %d more", list, len(names)-1-i)
		}
		list += ", " + name
	}
	return list
}

func (r request) host(c *command.Call, private bool) error {
	name := c.Text("name")
	if r.cfg.Options.OnlyAdminsHost && c.Rights() < command.Admin {
		return command.Refusal("Only admins may host on this bot.")
	}
	if len(name) > w3gs.MaxGameName {
		return command.Refuse("That name is %d bytes long. The limit is %d.", len(name), w3gs.MaxGameName)
	}
	if strings.ContainsFunc(name, unicode.IsControl) {
		return command.Refusal("A game's name cannot hold control characters.")
	}
	if lobby, ok := r.games.lobbyOf(c.Identity); ok {
		return command.Refuse(`Your lobby "%s" is still open. Close it with !unhost.`, lobby.Name)
	}
	mapName, err := r.currentMap()
	if err != nil {
		return err
	}
	_, err = r.open(r.ctx, link.Request{
		Name: name, Map: mapName, Version: r.realm.Options().GameVersion, Private: private, Owner: c.Identity,
	})
	if err != nil {
		return explain(err)
	}
	c.Reply(`Hosted "%s". Join it now.`, name)
	return nil
}

func (r request) unhost(c *command.Call) error {
	lobby, found := r.games.lobbyOf(c.Identity)
	if c.Has("game") {
		// To others a foreign lobby looks absent, so that private names cannot be guessed here.
		lobby, found = r.games.lobby(func(s link.Status) bool {
			return stats.Fold(s.Name) == stats.Fold(c.Text("game")) && (s.Owner.Is(c.Identity) || c.Rights() >= command.Admin)
		})
		if !found {
			return command.Refusal("No lobby that you may close has that name.")
		}
	}
	if !found {
		return command.Refusal("You have no open lobby.")
	}
	if err := r.cfg.Host.Unhost(r.ctx, lobby.Key); err != nil {
		return explain(err)
	}
	select { // a !pub right behind must find the lobby gone
	case <-r.games.leftLobby(lobby.Key):
	case <-r.ctx.Done():
	}
	c.Reply(`Closed "%s".`, lobby.Name)
	return nil
}

// explain puts a host's refusal in words for a player.
func explain(err error) error {
	switch {
	case errors.Is(err, link.ErrNameTaken):
		return command.Refusal("Another game has that name. Choose a different one.")
	case errors.Is(err, link.ErrBusy):
		return command.Refusal("Every hosting account has a lobby open. Try again when one starts.")
	case errors.Is(err, link.ErrFull):
		return command.Refusal("The bot runs as many games as it may. Try again when one ends.")
	case errors.Is(err, link.ErrOffline):
		return command.Refusal("No hosting account is logged on. Try again in a minute.")
	case errors.Is(err, link.ErrNoLobby):
		return command.Refusal("That lobby has already started or closed.")
	}
	return err
}
