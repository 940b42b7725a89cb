package proxy

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"wisp/bnet"
	"wisp/bnet/bncs"
)

const (
	maxErrands    = 8
	answerTimeout = 3 * time.Second

	// The proxy's lines count against the player's flood quota, which is four in any five seconds.
	lineBurst    = 2
	lineInterval = 3 * time.Second
)

// errand is something that the proxy says to the realm in the player's name.
type errand func(context.Context, *speaker) error

// speaker paces the lines of all errands.
type speaker struct {
	*realmLink
	quota    *rate.Limiter
	watching bool
}

// question is a /where that awaits its answer.
type question struct {
	account string
	answer  chan bnet.Location
}

func (l *realmLink) queue(e errand) {
	select {
	case l.errands <- e:
	default: // the player can still type it
	}
}

func (l *realmLink) runErrands(ctx context.Context) error {
	s := &speaker{realmLink: l, quota: rate.NewLimiter(rate.Every(lineInterval), lineBurst)}
	for {
		select {
		case <-ctx.Done():
			return nil
		case e := <-l.errands:
			if err := e(ctx, s); err != nil {
				return err
			}
		}
	}
}

func (s *speaker) say(ctx context.Context, line string) error {
	if err := s.quota.Wait(ctx); err != nil {
		return err
	}
	return s.write(line)
}

func (s *speaker) write(line string) error {
	_, err := s.realm.Write(bncs.Append(nil, bncs.ChatCommand{Text: line}))
	return err
}

// where gives the zero Location if no answer that it understands comes in time.
func (s *speaker) where(ctx context.Context, account string) (bnet.Location, error) {
	if err := s.quota.Wait(ctx); err != nil {
		return bnet.Location{}, err
	}
	q := &question{account, make(chan bnet.Location, 1)}
	s.setQuestion(q)
	defer s.setQuestion(nil)
	if err := s.write("/where " + account); err != nil {
		return bnet.Location{}, err
	}
	select {
	case location := <-q.answer:
		return location, nil
	case <-time.After(answerTimeout):
		return bnet.Location{}, nil
	case <-ctx.Done():
		return bnet.Location{}, ctx.Err()
	}
}

func (l *realmLink) setQuestion(q *question) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asking = q
}

// takeAnswer tells whether the event answers the proxy's question, and so is not for the player.
func (l *realmLink) takeAnswer(event bncs.ChatEvent) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.asking == nil {
		return false
	}
	location, ok := l.replies.Where(l.asking.account, []bncs.ChatEvent{event})
	if ok {
		l.asking.answer <- location
		l.asking = nil
	}
	return ok
}

// proveName whispers "sc" to account, unless the realm places it outside the
// game. A host could otherwise name another bot, in whose lobby an impostor waits.
func (l *realmLink) proveName(account, game string) {
	if !bnet.IsAccountName(account) {
		return
	}
	l.queue(func(ctx context.Context, s *speaker) error {
		location, err := s.where(ctx, account)
		if err != nil || location.Place != 0 && (location.Place != bnet.InGame || !bnet.SameName(location.Name, game)) {
			return err
		}
		l.opts.Log.Info("whispering sc", "to", account)
		return s.say(ctx, "/w "+account+" sc")
	})
}

// startFollowing runs whenever the game enters chat, as it does again after each game.
func (l *realmLink) startFollowing() {
	friend := l.opts.Follow
	if friend == "" {
		return
	}
	l.queue(func(ctx context.Context, s *speaker) error {
		if !s.watching {
			if err := s.say(ctx, "/watch "+friend); err != nil {
				return err
			}
			s.watching = true
		}
		location, err := s.where(ctx, friend)
		if err != nil || location.Place != bnet.InGame {
			return err
		}
		_, err = l.game.Write(l.friendJoined(location.Name))
		return err
	})
}

// takeNotice gives the announcement that replaces the realm's notice of the friend's new game, or nil.
func (l *realmLink) takeNotice(event bncs.ChatEvent) []byte {
	if event.Kind != bncs.EventWhisper {
		return nil
	}
	notice, ok := l.replies.Notice(event.Text)
	if !ok || notice.Game == "" || !bnet.SameName(notice.User, l.opts.Follow) || !notice.SentBy(event.User, "") {
		return nil
	}
	return l.friendJoined(notice.Game)
}

// friendJoined notes the friend's game and gives its announcement.
func (l *realmLink) friendJoined(game string) []byte {
	if len(game) > bncs.MaxGameName { // a realm may not answer its lookup
		return nil
	}
	l.mu.Lock()
	l.friendGame = game
	l.mu.Unlock()
	l.opts.Log.Info("the friend is in a game", "friend", l.opts.Follow, "game", game)
	text := fmt.Sprintf(`%s%s is in "%s". While it is open, it comes first in the game list.`, label, l.opts.Follow, game)
	return bncs.Append(nil, bncs.ChatEvent{Kind: bncs.EventInfo, Text: text})
}
