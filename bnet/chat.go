package bnet

import (
	"context"
	"fmt"
	"strings"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

// SameName compares the names of accounts or games as a realm does: ASCII
// letters in any case, all other bytes exactly.
func SameName(a, b string) bool { return len(a) == len(b) && auth.Lower(a) == auth.Lower(b) }

// IsAccountName tells whether some realm might have an account of this name,
// and a command would take it for one. Most realms allow fewer.
func IsAccountName(name string) bool {
	const otherAddressing = `#*` // by account number, and from a Diablo II realm
	return name != "" && len(name) <= bncs.MaxAccountName && !strings.Contains(otherAddressing, name[:1]) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' })
}

// JoinChannel enters a channel, creating it if need be. It takes the account out of any game.
func (s *Session) JoinChannel(ctx context.Context, name string) error {
	return s.send(ctx, bncs.JoinChannel{Flags: bncs.JoinCreate, Name: name})
}

// Chat sends one line as it is, talk or slash command, and returns the info
// and error events that answered it. The caller minds the flood quota.
func (s *Session) Chat(ctx context.Context, line string) ([]bncs.ChatEvent, error) {
	if len(line) > bncs.MaxChat {
		return nil, fmt.Errorf("a chat line of %d bytes is over the realm's limit of %d", len(line), bncs.MaxChat)
	}
	answer, err := s.exchange(ctx, bncs.ChatCommand{Text: line})
	return only[bncs.ChatEvent](answer), err
}

// Friends lists the accounts that this one has added as friends.
func (s *Session) Friends(ctx context.Context) (names []string, err error) {
	answer, err := s.exchange(ctx, bncs.FriendsList{})
	for _, list := range only[bncs.FriendsListReply](answer) {
		for _, friend := range list.Friends {
			names = append(names, friend.Name)
		}
	}
	return names, err
}

// Clan lists the members of this account's clan, if it has one.
func (s *Session) Clan(ctx context.Context) (names []string, err error) {
	answer, err := s.exchange(ctx, bncs.ClanList{})
	for _, list := range only[bncs.ClanListReply](answer) {
		for _, member := range list.Members {
			names = append(names, member.Name)
		}
	}
	return names, err
}

// IsRealm tells whether a whisper's sender is the realm itself, which goes by
// realmName or by a name that no account can have.
func IsRealm(sender, realmName string) bool {
	return sender == realmName || sender == "" || strings.Contains(sender, " ")
}
