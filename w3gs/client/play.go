package client

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// StepKind says what a Step holds.
type StepKind uint8

// Step kinds.
const (
	TickStep StepKind = iota
	OverflowStep
	LeaveStep
)

// Step is one input of the simulation that all clients run alike.
type Step struct {
	Kind   StepKind
	Millis uint16           // of a tick; 0 in an empty one
	Blocks w3gs.Blocks      // of a tick or overflow; nil without actions
	Player w3gs.PlayerID    // of a leave
	Reason w3gs.LeaveReason // of a leave
}

// simulation stands in for the game. Its state is a checksum of its inputs, so
// players who were told different things report a desync, as real ones would.
type simulation struct {
	stream     []Step
	state      uint32
	clock      time.Duration
	emptyTicks uint32
	ready      bool // this player has said that it is loaded
	loaded     []w3gs.PlayerID
	justLeft   []w3gs.PlayerID // their actions may still come in the next tick
	laggers    []w3gs.PlayerID
	split      bool // between an overflow and its tick
	stalled    bool
	held       []w3gs.Keepalive
}

func (s *simulation) begin(table w3gs.SlotTable) { s.mix(table.Append(nil)) }

func (s *simulation) mix(input []byte) { s.state = crc32.Update(s.state, crc32.IEEETable, input) }

// Stream is every tick, overflow and leave since loading began, with the empty
// ticks of the host and of the player's own proxy.
func (p *Player) Stream() []Step { return slices.Clip(p.sim.stream) }

// GameTime is the sum of the ticks.
func (p *Player) GameTime() time.Duration { return p.sim.clock }

// Laggers lists who is on the lag screen, which is closed if nobody is.
func (p *Player) Laggers() []w3gs.PlayerID { return append([]w3gs.PlayerID(nil), p.sim.laggers...) }

// Desync makes every later checksum wrong. Players who are given the same
// branch between the same two ticks still agree with each other.
func (p *Player) Desync(branch uint32) { p.sim.mix(wire.AppendUint32(nil, branch)) }

// Stall holds back keepalives, as a slow computer does, until CatchUp.
func (p *Player) Stall() { p.sim.stalled = true }

// CatchUp sends the keepalives that Stall held back.
func (p *Player) CatchUp() {
	for _, keepalive := range p.sim.held {
		p.Send(keepalive)
	}
	p.sim.stalled, p.sim.held = false, p.sim.held[:0]
}

func (p *Player) playerLoaded(id w3gs.PlayerID) error {
	switch {
	case !p.present(id):
		return fmt.Errorf("absent player %d is announced as loaded", id)
	case slices.Contains(p.sim.loaded, id):
		return fmt.Errorf("player %d is announced as loaded twice", id)
	case id == p.id && !p.sim.ready:
		return errors.New("this player is announced as loaded before it is")
	}
	p.sim.loaded = append(p.sim.loaded, id)
	p.playIfAllLoaded()
	return nil
}

func (p *Player) playIfAllLoaded() {
	for id := range p.roster {
		if !slices.Contains(p.sim.loaded, id) {
			return
		}
	}
	p.phase = Playing
}

func (p *Player) step(step Step) error {
	switch {
	case len(p.sim.laggers) > 0:
		return errors.New("a tick comes while the lag screen is up")
	case step.Kind == OverflowStep && len(step.Blocks) == 0:
		return errors.New("an overflow holds no actions")
	case step.Kind == TickStep && step.Millis == 0 && (p.sim.split || len(step.Blocks) > 0):
		return errors.New("a tick with actions carries no time")
	}
	if err := p.checkBlocks(step.Blocks); err != nil {
		return err
	}
	step.Blocks = slices.Clone(step.Blocks)
	p.consume(step)
	return nil
}

func (p *Player) checkBlocks(blocks w3gs.Blocks) error {
	size := 0
	for from, payload := range blocks.All() {
		if !p.present(from) && !slices.Contains(p.sim.justLeft, from) {
			return fmt.Errorf("an action comes from absent player %d", from)
		}
		if len(payload) > w3gs.MaxAction {
			return fmt.Errorf("an action of player %d has %d bytes, over the limit of %d", from, len(payload), w3gs.MaxAction)
		}
		size += w3gs.BlockOverhead + len(payload)
	}
	if size != len(blocks) {
		return errors.New("an action is cut off")
	}
	return nil
}

func (p *Player) consume(step Step) {
	s := &p.sim
	s.stream = append(s.stream, step)
	switch {
	case step.Kind == LeaveStep:
		s.justLeft = append(s.justLeft, step.Player)
		s.mix(wire.AppendUint32(nil, uint32(step.Player), uint32(step.Reason)))
	case step.Kind == OverflowStep:
		s.split = true
		s.mix(step.Blocks)
	case step.Millis == 0:
		// Only counted: a cut-off proxy cannot know where among the leaves its empty ticks belong.
		s.emptyTicks++
		p.sinceTick = 0
	default:
		s.mix(step.Blocks)
		s.mix(wire.AppendUint32(nil, uint32(step.Millis), s.emptyTicks))
		s.clock += time.Duration(step.Millis) * time.Millisecond
		s.split, s.justLeft, p.sinceTick = false, nil, 0
		if s.held = append(s.held, w3gs.Keepalive{Checksum: s.state}); !s.stalled {
			p.CatchUp()
		}
	}
}

func (p *Player) startLag(laggers []w3gs.Lagger) error {
	switch {
	case len(p.sim.laggers) > 0:
		return errors.New("a lag screen opens on top of another")
	case p.sim.split:
		return errors.New("a lag screen opens between an overflow and its tick")
	case len(laggers) == 0 || len(laggers) >= len(p.roster):
		return fmt.Errorf("a lag screen lists %d of %d players, and needs some but not all", len(laggers), len(p.roster))
	}
	for _, lagger := range laggers {
		if !p.present(lagger.Player) || slices.Contains(p.sim.laggers, lagger.Player) {
			return fmt.Errorf("a lag screen lists player %d, who is absent or listed already", lagger.Player)
		}
		p.sim.laggers = append(p.sim.laggers, lagger.Player)
	}
	return nil
}

func (p *Player) stopLag(id w3gs.PlayerID) error {
	i := slices.Index(p.sim.laggers, id)
	if i < 0 {
		return fmt.Errorf("player %d stops lagging without being on the lag screen", id)
	}
	p.sim.laggers = slices.Delete(p.sim.laggers, i, i+1)
	return nil
}
