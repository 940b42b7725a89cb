package practice

import (
	"fmt"
	"slices"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

const (
	friendMutual = 1
	friendDND    = 2
	friendAway   = 4

	placeOffline     = 0
	placeOnline      = 1
	placeChannel     = 2
	placePublicGame  = 3
	placePrivateGame = 5

	clanPrivateGame = 4 // a clan list numbers the other places as above

	rankGrunt     = 2
	rankChieftain = 4
)

const noSuchUser = "That user does not exist."

func (c *client) watch(name string, on bool) {
	a := c.server.account(name)
	switch {
	case a == nil:
		c.inform(noSuchUser)
	case on:
		c.watched[a] = true
		c.inform("User " + name + " added to your watch list.")
	default:
		delete(c.watched, a)
		c.inform("User " + name + " removed from your watch list.")
	}
}

func (c *client) watchAll(on bool) {
	c.watchesAll = on
	if on {
		c.inform("All users added to your watch list.")
	} else {
		c.inform("All users removed from your watch list.")
	}
}

// notify tells mutual friends and watchers what c has done.
func (c *client) notify(deed string) {
	c.notifyFriends(deed)
	c.notifyWatchers(deed)
}

func (c *client) notifyFriends(deed string) {
	for _, friend := range c.account.friends {
		if friend.online != nil && slices.Contains(friend.friends, c.account) {
			c.notice(friend.online, "Your friend ", deed)
		}
	}
}

func (c *client) notifyWatchers(deed string) {
	for _, watcher := range c.server.clients {
		// Whoever watches in both ways hears it twice.
		for _, watches := range []bool{watcher.watchesAll, watcher.watched[c.account]} {
			if watches {
				c.notice(watcher, "Watched user ", deed)
			}
		}
	}
}

func (c *client) notice(to *client, role, deed string) {
	sender := c.name
	if c.server.options.NoticesFromServer {
		sender = ServerName
	}
	to.event(bncs.EventWhisper, sender, role+c.account.name+" "+deed)
}

func (c *client) editFriends(verb, name string) {
	friend := c.server.account(name)
	switch verb = auth.Lower(verb); {
	case friend == nil:
		c.inform(noSuchUser)
	case verb == "add" || verb == "a":
		c.addFriend(friend, name)
	case verb == "del" || verb == "remove" || verb == "r":
		c.removeFriend(friend, name)
	default:
		c.inform("usage: /friends add|del <player>")
	}
}

func (c *client) addFriend(friend *account, typedName string) {
	switch me := c.account; {
	case friend == me:
		c.inform("You can't add yourself to your friends list.")
	case len(me.friends) >= maxFriends:
		c.inform(fmt.Sprintf("You can only have a maximum of %d friends.", maxFriends))
	case slices.Contains(me.friends, friend):
		c.inform(typedName + " is already on your friends list!")
	default:
		me.friends = append(me.friends, friend)
		c.inform("Added " + typedName + " to your friends list.")
		if friend.online != nil {
			friend.online.inform(c.name + " added you to his/her friends list.")
		}
	}
}

func (c *client) removeFriend(friend *account, typedName string) {
	i := slices.Index(c.account.friends, friend)
	if i < 0 {
		c.inform(typedName + " was not found on your friends list.")
		return
	}
	c.account.friends = slices.Delete(c.account.friends, i, i+1)
	c.inform("Removed " + typedName + " from your friends list.")
}

func (a *account) place() (kind uint8, name string) {
	switch c := a.online; {
	case c == nil:
		return placeOffline, ""
	case c.game != nil && c.game.private:
		return placePrivateGame, c.game.name
	case c.game != nil:
		return placePublicGame, c.game.name
	case c.channel != nil:
		return placeChannel, c.channel.name
	default:
		return placeOnline, ""
	}
}

func (c *client) listFriends() {
	var reply bncs.FriendsListReply
	for _, friend := range c.account.friends {
		entry := bncs.Friend{Name: friend.name}
		entry.Place, entry.PlaceName = friend.place()
		if user := friend.online; user != nil {
			entry.Product, entry.Flags = user.product, user.friendFlags(c.account)
		}
		reply.Friends = append(reply.Friends, entry)
	}
	c.send(reply)
}

func (c *client) friendFlags(asker *account) (flags uint8) {
	if slices.Contains(c.account.friends, asker) {
		flags |= friendMutual
	}
	if c.dnd != "" {
		flags |= friendDND
	}
	if c.away != "" {
		flags |= friendAway
	}
	return flags
}

// listClan gives no reply to an account that has no clan.
func (c *client) listClan(cookie uint32) {
	for _, clan := range c.server.options.Clans {
		if slices.ContainsFunc(clan, func(name string) bool { return sameName(name, c.name) }) {
			c.send(bncs.ClanListReply{Cookie: cookie, Members: c.server.clanMembers(clan)})
			return
		}
	}
}

func (s *Server) clanMembers(names []string) []bncs.ClanMember {
	members := make([]bncs.ClanMember, len(names))
	for i, name := range names {
		members[i] = bncs.ClanMember{Name: name, Rank: rankGrunt}
		if a := s.account(name); a != nil {
			place, placeName := a.place()
			members[i].Status, members[i].PlaceName = min(place, clanPrivateGame), placeName
		}
	}
	members[0].Rank = rankChieftain
	return members
}
