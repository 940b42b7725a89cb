package realm

import (
	"context"
	"errors"
	"fmt"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
)

const (
	maxCommands = 32     // slash commands that wait for the quota
	maxPresent  = 10_000 // users of the channel who are kept track of
)

// Why a slash command or a move was not sent.
var (
	ErrTooLong  = errors.New("it is longer than the realm allows")
	ErrBacklog  = errors.New("too many commands are waiting for the realm's quota")
	errUnpassed = errors.New("the realm did not take the command")
)

// Command sends a slash command as the chat account, and gives the realm's
// answer. Whoever chooses the start of text has all of that account's rights.
func (r *Realm) Command(ctx context.Context, text string) ([]string, error) {
	if len(text) > r.opts.Quota.longest() {
		return nil, ErrTooLong
	}
	done := make(chan outcome, 1)
	link, err := r.queueCommand(&line{text: blankControls(text), done: done})
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-link.Done():
		return nil, ErrOffline
	case o := <-done:
		if !o.delivered {
			return nil, errUnpassed
		}
		var answer []string
		for _, event := range o.answer {
			answer = append(answer, event.Text)
		}
		return answer, nil
	}
}

func (r *Realm) queueCommand(command *line) (*link, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	link := r.chatAccount().link
	if link == nil {
		return nil, ErrOffline
	} else if len(link.commands) >= maxCommands {
		return nil, ErrBacklog
	}
	link.commands = append(link.commands, command)
	r.work.raise()
	return link, nil
}

// Move takes every account to another channel. One that holds a lobby follows when that is gone.
func (r *Realm) Move(channel string) error {
	if len(channel) > bncs.MaxChannelName {
		return ErrTooLong
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.channel = blankControls(channel)
	for _, a := range r.accounts {
		if a.link != nil {
			a.link.inChannel = false
		}
		a.changed.raise()
	}
	return nil
}

// Channel gives the bot's channel, and the number of other users in it.
func (r *Realm) Channel() (name string, users int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.channel, len(r.seenInChannel())
}

// InChannel tells whether the bot sees a user in its channel.
func (r *Realm) InChannel(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seenInChannel()[auth.Lower(name)]
}

func (r *Realm) seenInChannel() map[string]bool {
	if link := r.chatAccount().link; link == nil || !link.inChannel {
		return nil
	}
	return r.present
}

// notePresence follows who is in the chat account's channel.
func (r *Realm) notePresence(event bncs.ChatEvent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case event.Kind == bncs.EventChannel:
		clear(r.present)
	case event.Kind == bncs.EventUserLeft:
		delete(r.present, auth.Lower(event.User))
	case !r.isOwn(event.User) && len(r.present) < maxPresent:
		r.present[auth.Lower(event.User)] = true
	}
}

// IsFriend tells whether a user is a friend of the chat account, or in its clan.
func (r *Realm) IsFriend(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.friends[auth.Lower(name)]
}

// RefreshFriends asks the realm anew for what IsFriend goes by, as each logon does.
func (r *Realm) RefreshFriends(ctx context.Context) (friends, clan int, err error) {
	r.mu.Lock()
	link := r.chatAccount().link
	r.mu.Unlock()
	if link == nil {
		return 0, 0, ErrOffline
	}
	added, friendsErr := link.Friends(ctx)
	members, clanErr := link.Clan(ctx)
	if err := errors.Join(friendsErr, clanErr); err != nil {
		return 0, 0, fmt.Errorf("list friends and clan: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.friends)
	for _, name := range append(added, members...) {
		r.friends[auth.Lower(name)] = true
	}
	return len(added), len(members), nil
}
