package client

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/gproxy"
	"wisp/w3gs/wire"
)

// How long a real client waits before it gives up on a host.
const (
	PingPatience = 90 * time.Second // in the lobby and while loading
	TickPatience = gproxy.TickPatience
)

// allowed gives the first and last phase in which each packet may come.
var allowed = map[w3gs.ID][2]Phase{
	w3gs.IDPing:           {Joining, Playing},
	w3gs.IDJoined:         {Joining, Joining},
	w3gs.IDRejected:       {Joining, Joining},
	w3gs.IDPlayerInfo:     {Lobby, Lobby},
	w3gs.IDSlotInfo:       {Lobby, Lobby},
	w3gs.IDMapCheck:       {Lobby, Lobby},
	w3gs.IDStartDownload:  {Lobby, Lobby},
	w3gs.IDMapPart:        {Lobby, Lobby},
	w3gs.IDCountdownStart: {Lobby, Lobby},
	w3gs.IDCountdownEnd:   {Countdown, Countdown},
	w3gs.IDPlayerLeft:     {Lobby, Playing},
	w3gs.IDChat:           {Lobby, Playing},
	w3gs.IDPlayerLoaded:   {Loading, Loading},
	w3gs.IDTick:           {Playing, Playing},
	w3gs.IDTickOverflow:   {Playing, Playing},
	w3gs.IDStartLag:       {Playing, Playing},
	w3gs.IDStopLag:        {Playing, Playing},
}

// Receive takes one frame from the host and keeps no reference to it. An error
// means that the host broke a rule, and the player is of no further use.
func (p *Player) Receive(frame wire.Frame) error {
	switch {
	case len(frame) > w3gs.MaxPacket:
		return p.blame(fmt.Errorf("packet %#02x has %d bytes, over the limit of %d", frame.ID(), len(frame), w3gs.MaxPacket))
	case p.opts.GProxy:
		return p.blame(p.receiveThroughRelay(frame))
	}
	return p.blame(p.receive(frame))
}

// Advance lets time pass. It fails once a real client would have given up on the host.
func (p *Player) Advance(elapsed time.Duration) error {
	p.sincePing += elapsed
	if p.phase == Playing {
		p.sinceTick += elapsed
		if err := p.advanceRelay(elapsed); err != nil {
			return p.blame(err)
		}
	}
	switch {
	case p.phase >= Lobby && p.phase <= Loading && p.sincePing > PingPatience:
		return p.blame(fmt.Errorf("no ping for %s", p.sincePing))
	case p.phase == Playing && p.sinceTick > TickPatience:
		return p.blame(fmt.Errorf("no tick for %s", p.sinceTick))
	}
	return nil
}

func (p *Player) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("player %q, %s: %w", p.opts.Name, p.phase, err)
}

func (p *Player) receive(frame wire.Frame) error {
	if p.phase > Playing {
		return nil
	}
	packet, err := w3gs.Parse(frame)
	if err != nil {
		return fmt.Errorf("frame %x: %w", []byte(frame[:wire.HeaderSize]), err)
	}
	if span, ok := allowed[packet.ID()]; !ok || p.phase < span[0] || p.phase > span[1] {
		return fmt.Errorf("%T is out of place", packet)
	}
	if packet.ID() == w3gs.IDTickOverflow && wire.NewReader(frame.Body()).Uint16() != 0 {
		return errors.New("an overflow carries time")
	}
	return p.apply(packet)
}

func (p *Player) apply(packet w3gs.Packet) error {
	switch packet := packet.(type) {
	case w3gs.Ping:
		p.sincePing = 0
		if len(p.sim.laggers) == 0 { // real clients go quiet on the lag screen
			p.Send(w3gs.Pong(packet))
		}
	case w3gs.Rejected:
		p.phase, p.rejection = Refused, packet.Reason
	case w3gs.Joined:
		return p.joined(packet)
	case w3gs.PlayerInfo:
		return p.introduce(packet)
	case w3gs.SlotInfo:
		return p.replaceTable(packet.Table)
	case w3gs.MapCheck:
		return p.checkMap(packet)
	case w3gs.StartDownload:
		return p.startDownload(packet)
	case w3gs.MapPart:
		return p.addMapPart(packet)
	case w3gs.CountdownStart:
		return p.startCountdown()
	case w3gs.CountdownEnd:
		return p.endCountdown()
	case w3gs.PlayerLeft:
		return p.playerLeft(packet)
	case w3gs.Chat:
		return p.hear(packet)
	case w3gs.PlayerLoaded:
		return p.playerLoaded(packet.Player)
	case w3gs.Tick:
		return p.step(Step{Kind: TickStep, Millis: packet.Millis, Blocks: packet.Blocks})
	case w3gs.TickOverflow:
		return p.step(Step{Kind: OverflowStep, Blocks: packet.Blocks})
	case w3gs.StartLag:
		return p.startLag(packet.Laggers)
	case w3gs.StopLag:
		return p.stopLag(packet.Player)
	}
	return nil
}

func (p *Player) hear(chat w3gs.Chat) error {
	kind, limit := w3gs.LobbyChat, w3gs.MaxLobbyChat
	if p.phase == Playing {
		kind, limit = w3gs.GameChat, w3gs.MaxGameChat
	}
	switch {
	case p.phase == Loading || chat.Kind != kind:
		return fmt.Errorf("chat of kind %#02x is out of place: %q", chat.Kind, chat.Text)
	case !p.present(chat.From):
		return fmt.Errorf("chat from absent player %d: %q", chat.From, chat.Text)
	case !slices.Contains(chat.To, p.id):
		return fmt.Errorf("chat is addressed to %v, not to player %d: %q", chat.To, p.id, chat.Text)
	case chat.Text == "" || len(chat.Text) > limit:
		return fmt.Errorf("chat has %d bytes, not 1 to %d: %q", len(chat.Text), limit, chat.Text)
	}
	p.heard = append(p.heard, Line{From: chat.From, Name: p.roster[chat.From], Scope: chat.Scope, Text: chat.Text})
	return nil
}

func (p *Player) playerLeft(left w3gs.PlayerLeft) error {
	switch {
	case !p.present(left.Player):
		return fmt.Errorf("absent player %d leaves", left.Player)
	case left.Player == p.id:
		p.phase = Gone
		return nil
	case slices.Contains(p.sim.laggers, left.Player):
		return fmt.Errorf("player %d leaves while on the lag screen", left.Player)
	case p.sim.split:
		return fmt.Errorf("player %d leaves between an overflow and its tick", left.Player)
	}
	delete(p.roster, left.Player)
	if p.phase >= Loading {
		p.consume(Step{Kind: LeaveStep, Player: left.Player, Reason: left.Reason})
		p.playIfAllLoaded()
	}
	return nil
}
