package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

var demoNames = [2 * demoPerSide]string{"Acorn", "Birch", "Cedar", "Dusk", "Ember", "Frost", "Gale", "Hail", "Ivy", "Jade"}

// demoPlayer is a simulated person: a realm account and a game client.
type demoPlayer struct {
	demoHero
	realm *bnet.Session
	game  *client.Session // nil until joined
}

// demoCast is the ten players. They reach the realm and the bot by sockets alone.
type demoCast struct {
	story   *demoStory
	realm   string
	players []*demoPlayer       // the owner first; in order of colour once the game starts
	events  chan bncs.ChatEvent // from the bot to the owner
}

func (c *demoCast) perform(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, c.disconnect()) }()
	for _, act := range []func(context.Context) error{c.logOn, c.host, c.join, c.start, c.play, c.leave} {
		if err := act(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *demoCast) disconnect() (err error) {
	for _, p := range c.players {
		if p.realm.Close(); p.game != nil {
			err = cmp.Or(err, p.game.Close())
		}
	}
	return err
}

func (c *demoCast) logOn(ctx context.Context) error {
	c.story.chapter("The realm")
	c.events = make(chan bncs.ChatEvent, 16)
	for i, name := range demoNames {
		cfg := bnet.Config{Address: c.realm, Account: name, Password: demoPassword, Create: true}
		if i == 0 {
			cfg.OnEvent = c.noteBotEvent
		}
		session, err := bnet.Connect(ctx, cfg)
		if err != nil {
			return fmt.Errorf("%s cannot log on: %w", name, err)
		}
		c.players = append(c.players, &demoPlayer{demoHero: demoHero{name: name}, realm: session})
		if err := session.JoinChannel(ctx, demoChannel); err != nil {
			return err
		}
	}
	if _, err := c.awaitBot(ctx, bncs.EventUserPresent, bncs.EventUserJoined); err != nil {
		return err
	}
	c.story.tell("The bot, %s, and ten players log on at %s and meet in channel %s.", demoBot, c.realm, demoChannel)
	return nil
}

func (c *demoCast) noteBotEvent(event bncs.ChatEvent) {
	if event.User == demoBot {
		select {
		case c.events <- event:
		default: // nobody listens once the lobby is up
		}
	}
}

func (c *demoCast) awaitBot(ctx context.Context, kinds ...bncs.EventKind) (string, error) {
	for {
		select {
		case event := <-c.events:
			if slices.Contains(kinds, event.Kind) {
				return event.Text, nil
			}
		case <-ctx.Done():
			return "", fmt.Errorf("waiting for the bot: %w", context.Cause(ctx))
		}
	}
}

func (c *demoCast) host(ctx context.Context) error {
	owner := c.players[0]
	for _, command := range []string{"!map dota", "!pub " + demoGameName} {
		if err := c.story.pause(ctx, 600*time.Millisecond); err != nil {
			return err
		}
		c.story.tell("%s whispers: %s", owner.name, command)
		if _, err := owner.realm.Chat(ctx, "/w "+demoBot+" "+command); err != nil {
			return err
		}
		reply, err := c.awaitBot(ctx, bncs.EventWhisper)
		if err != nil {
			return err
		}
		c.story.tell("%s whispers: %s", demoBot, reply)
	}
	return nil
}

func (c *demoCast) join(ctx context.Context) error {
	c.story.chapter("The lobby")
	for i, p := range c.players {
		if err := c.story.pause(ctx, 250*time.Millisecond); err != nil {
			return err
		}
		if err := p.join(ctx, i%4 != 3); err != nil {
			return fmt.Errorf("%s cannot join: %w", p.name, err)
		}
		p.game.Do(func(self *client.Player) {
			what := "has the map"
			if size := len(self.Downloaded()); size > 0 {
				what = "downloads the map, " + humanize.Bytes(uint64(size))
			}
			c.story.tell("%s finds the game in the list, joins and %s.", p.name, what)
		})
	}
	return nil
}

// join does what a click in the realm's game list does.
func (p *demoPlayer) join(ctx context.Context, hasMap bool) error {
	games, err := p.realm.Games(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(games, func(g bncs.Game) bool { return g.Name == demoGameName })
	if i < 0 {
		return bnet.ErrNotListed
	}
	info, err := bncs.ParseGameInfo(games[i].Info)
	if err != nil {
		return err
	}
	if p.game, err = client.Dial(ctx, games[i].Addr.String(), client.Options{Name: p.name, HostCounter: info.HostCounter, HasMap: hasMap}); err != nil {
		return err
	}
	if err := p.game.Wait(ctx, func(self *client.Player) bool { return self.Phase() == client.Lobby }); err != nil {
		return err
	}
	if err := p.realm.NotifyJoin(ctx, demoGameName); err != nil {
		return err
	}
	return p.game.Wait(ctx, (*client.Player).HasMap)
}

func (c *demoCast) start(ctx context.Context) error {
	owner := c.players[0]
	if err := c.story.pause(ctx, 400*time.Millisecond); err != nil {
		return err
	}
	c.story.tell("%s: !start", owner.name)
	var told int
	owner.game.Do(func(self *client.Player) {
		told = len(self.Heard())
		self.Say("!start")
	})
	err := owner.game.Wait(ctx, func(self *client.Player) bool {
		for _, line := range self.Heard()[told:] {
			c.story.tell("%s: %s", line.Name, line.Text)
		}
		told = len(self.Heard())
		return self.Phase() == client.Loading
	})
	if err != nil {
		return err
	}
	c.story.tell("The realm has vouched for all ten names (the spoof check), so the map loads.")
	if err := cmp.Or(c.all(ctx, client.Loading), c.story.pause(ctx, 600*time.Millisecond)); err != nil {
		return err
	}
	for _, p := range c.players {
		p.game.Do(func(self *client.Player) {
			slot, _ := self.Slot()
			p.color = int(slot.Color)
			self.FinishLoading()
		})
	}
	slices.SortFunc(c.players, func(a, b *demoPlayer) int { return a.color - b.color })
	return c.all(ctx, client.Playing)
}

func (c *demoCast) all(ctx context.Context, phase client.Phase) error {
	for _, p := range c.players {
		if err := p.game.Wait(ctx, func(self *client.Player) bool { return self.Phase() == phase }); err != nil {
			return err
		}
	}
	return nil
}

func (c *demoCast) play(ctx context.Context) error {
	c.story.chapter("The game")
	var heroes []*demoHero
	for _, p := range c.players {
		heroes = append(heroes, &p.demoHero)
	}
	match := newDemoMatch(heroes)
	c.players[demoPerSide].game.Do(func(self *client.Player) { self.Say("gl hf") })
	for _, scene := range match.scenes() {
		for _, p := range c.players {
			p.game.Do(func(self *client.Player) { self.Act(moveOrder()) })
		}
		if err := c.report(ctx, scene(), match); err != nil {
			return err
		}
	}
	var played time.Duration
	c.players[demoPerSide].game.Do(func(self *client.Player) {
		self.Say("gg")
		played = self.GameTime()
	})
	return c.report(ctx, match.end(played), match)
}

// report sends a scene's records from the lowest colour, as DotA does, and
// narrates it once they have come back in a tick.
func (c *demoCast) report(ctx context.Context, narration string, match *demoMatch) error {
	sender, payloads := c.players[0].game, match.takePayloads()
	var seen int
	sender.Do(func(self *client.Player) {
		seen = len(self.Stream())
		for _, payload := range payloads {
			self.Act(payload)
		}
	})
	last := payloads[len(payloads)-1]
	err := sender.Wait(ctx, func(self *client.Player) bool {
		return slices.ContainsFunc(self.Stream()[seen:], func(step client.Step) bool { return bytes.Contains(step.Blocks, last) })
	})
	if err != nil {
		return err
	}
	c.story.tell("%s", narration)
	return c.story.pause(ctx, 350*time.Millisecond)
}

func (c *demoCast) leave(context.Context) error {
	for i, p := range c.players {
		reason := w3gs.LeftWon
		if i >= demoPerSide {
			reason = w3gs.LeftLost
		}
		p.game.Do(func(self *client.Player) { self.Leave(reason) })
	}
	c.story.tell("Everybody leaves.")
	return nil
}
