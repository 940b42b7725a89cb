package bnet

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"wisp/bnet/bncs"
	"wisp/w3gs"
)

// Errors of adverts and of the game index.
var (
	ErrBadGameName = fmt.Errorf("a game's name needs 1 to %d bytes and no control characters", bncs.MaxGameName)
	ErrNameTaken   = errors.New("another game has that name")
	ErrNotListed   = errors.New("the realm does not list the game")
	ErrGameFull    = errors.New("the game is full or needs a password")
	ErrGameStarted = errors.New("the game has started")
)

// Advert is a game as its host lists it.
type Advert struct {
	Name    string
	Private bool
	Full    bool
	Type    w3gs.GameType
	Info    string // an encoded bncs.GameInfo
}

// Validate says why a realm would ignore the advert, or returns nil.
func (a Advert) Validate() error {
	if a.Name == "" || len(a.Name) > bncs.MaxGameName || strings.ContainsFunc(a.Name, func(r rune) bool { return r < ' ' }) {
		return ErrBadGameName
	}
	if len(a.Info) > bncs.MaxGameInfo {
		return fmt.Errorf("the advert is %d bytes over the realm's limit; give the map file a shorter name", len(a.Info)-bncs.MaxGameInfo)
	}
	return nil
}

func (a Advert) packet() bncs.StartAdvert {
	p := bncs.StartAdvert{State: bncs.StateOpen, Type: a.Type, Provider: bncs.AdvertProvider, Name: a.Name, Info: a.Info}
	if a.Private {
		p.State |= bncs.StatePrivate
		p.Type |= w3gs.TypePrivate
	}
	if a.Full {
		p.State |= bncs.StateFull
	}
	return p
}

// shownBy checks the index's answer to a lookup of a. It shows nothing of a
// full game, so any full game of that name passes for a full advert.
func (a Advert) shownBy(answer []bncs.Packet) (bncs.Game, error) {
	game, err := foundGame(answer)
	if a.Full && errors.Is(err, ErrGameFull) || !a.Full && err == nil && game.Info == a.Info {
		return game, nil
	}
	return bncs.Game{}, ErrNotListed
}

// Host ends the account's game, if it has one, and lists a in its place. It
// returns the index's entry, which is empty for a full game. The account
// leaves its channel even if the advert is refused.
func (s *Session) Host(ctx context.Context, a Advert) (bncs.Game, error) {
	if err := a.Validate(); err != nil {
		return bncs.Game{}, err
	}
	answer, err := s.exchange(ctx, bncs.StopAdvert{}, bncs.LeaveGame{}, a.packet(), lookup(a.Name))
	if err != nil {
		return bncs.Game{}, err
	}
	// A realm refuses alike for a taken name and for an account that may not host.
	if replies := only[bncs.StartAdvertReply](answer); len(replies) > 0 && replies[0].Status != bncs.AdvertAccepted {
		if _, err := foundGame(answer); err == nil || errors.Is(err, ErrGameFull) {
			return bncs.Game{}, ErrNameTaken
		}
		return bncs.Game{}, fmt.Errorf("%w: it refused the advert; ask its staff whether the account may host", ErrNotListed)
	}
	return a.shownBy(answer)
}

// SetFull hides or shows the hosted game a, as a.Full says. No other change
// to a game reaches the realm, except through Host.
func (s *Session) SetFull(ctx context.Context, a Advert) error { return s.send(ctx, a.packet()) }

// Confirm returns ErrNotListed unless the game index shows a.
func (s *Session) Confirm(ctx context.Context, a Advert) error {
	answer, err := s.exchange(ctx, lookup(a.Name))
	if err == nil {
		_, err = a.shownBy(answer)
	}
	return err
}

// Unlist takes the account's game off the list for good, and leaves it.
func (s *Session) Unlist(ctx context.Context) error {
	return s.send(ctx, bncs.StopAdvert{}, bncs.LeaveGame{})
}

// Withdraw unlists a game that an earlier session hosted. When a host is cut
// off, the realm goes on listing its game at one of the players' addresses.
func (s *Session) Withdraw(ctx context.Context, a Advert) error {
	if err := s.Confirm(ctx, a); errors.Is(err, ErrNotListed) {
		return nil
	} else if err != nil {
		return err
	}
	if err := s.NotifyJoin(ctx, a.Name); err != nil {
		return err
	}
	return s.Unlist(ctx)
}

// NotifyJoin tells the realm that the account has joined a game, which is what /where then reports.
func (s *Session) NotifyJoin(ctx context.Context, game string) error {
	return s.send(ctx, bncs.NotifyJoin{Product: s.version.Product(), Version: uint32(s.version.Minor), Name: game})
}

// FindGame looks a game up by name, private or not. If it cannot be joined,
// the error is ErrNotListed, ErrGameFull or ErrGameStarted.
func (s *Session) FindGame(ctx context.Context, name string) (bncs.Game, error) {
	if err := (Advert{Name: name}).Validate(); err != nil {
		return bncs.Game{}, err
	}
	answer, err := s.exchange(ctx, lookup(name))
	if err != nil {
		return bncs.Game{}, err
	}
	return foundGame(answer)
}

// Games lists the newest open public games, as many as fit in one packet.
func (s *Session) Games(ctx context.Context) ([]bncs.Game, error) {
	answer, err := s.exchange(ctx, lookup(""))
	return listReply(answer).Games, err
}

func lookup(name string) bncs.GameList {
	return bncs.GameList{Filter: 0xE000, FilterMask: 0x7F, MaxCount: 20, Name: name}
}

func listReply(answer []bncs.Packet) bncs.GameListReply {
	if replies := only[bncs.GameListReply](answer); len(replies) > 0 {
		return replies[0]
	}
	return bncs.GameListReply{}
}

func foundGame(answer []bncs.Packet) (bncs.Game, error) {
	switch reply := listReply(answer); {
	case len(reply.Games) > 0:
		return reply.Games[0], nil
	case reply.Status == bncs.ListFull, reply.Status == bncs.ListWrongPassword:
		return bncs.Game{}, ErrGameFull
	case reply.Status == bncs.ListStarted:
		return bncs.Game{}, ErrGameStarted
	default:
		return bncs.Game{}, ErrNotListed
	}
}
