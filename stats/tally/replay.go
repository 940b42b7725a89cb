package tally

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"wisp/stats"
	"wisp/w3gs"
	"wisp/w3gs/replay"
)

// maxChat is the most lines that are kept of a replay's chat.
const maxChat = 50_000

// ReplayFile gives the game in a .w3g file, and what the file's header says.
func ReplayFile(name string) (*stats.Game, replay.Stamp, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, replay.Stamp{}, err
	}
	defer file.Close()
	var game *stats.Game
	r, err := replay.NewReader(bufio.NewReaderSize(file, 64<<10))
	if err == nil {
		game, err = Replay(r)
	}
	if err != nil {
		return nil, replay.Stamp{}, fmt.Errorf("%s: %w", name, err)
	}
	return game, r.Stamp, nil
}

// Replay reads the rest of a replay and gives its game. A replay does not tell
// when it was played, on which realm, or whether the names are true.
func Replay(r *replay.Reader) (*stats.Game, error) {
	game, err := lobby(r.Header)
	if err != nil {
		return nil, err
	}
	var byPID [256]*stats.Player
	for i, p := range game.Players {
		byPID[p.PID] = &game.Players[i]
	}
	t := New(game)
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		game.Duration = record.At
		switch record.Kind {
		case replay.KindTick, replay.KindOverflow:
			for from, payload := range record.Tick.Blocks.All() {
				t.Action(record.At, from, payload)
			}
		case replay.KindLeft:
			if p := byPID[record.Left.Player]; p != nil && p.Left == "" {
				p.LeftAt, p.Left = record.At, leaveReason(record.Left.Reason)
				t.Leave(record.At, record.Left.Player)
			}
		case replay.KindChat:
			if p := byPID[record.Chat.From]; p != nil && len(game.Chat) < maxChat {
				text := record.Chat.Text[:min(len(record.Chat.Text), w3gs.MaxAction)]
				game.Chat = append(game.Chat, stats.ChatLine{At: record.At, Name: p.Name, Scope: Scope(record.Chat), Text: strings.Clone(text)})
			}
		}
	}
	for i := range game.Players {
		if p := &game.Players[i]; p.Left == "" {
			p.LeftAt = game.Duration
		}
	}
	t.Finish()
	return game, nil
}

func lobby(h replay.Header) (*stats.Game, error) {
	file := path.Base(strings.ReplaceAll(h.Stat.MapPath, `\`, "/"))
	game := &stats.Game{
		Name: h.GameName, Map: strings.TrimSuffix(file, path.Ext(file)), MapPath: h.Stat.MapPath,
		Version: fmt.Sprintf("1.%d", h.Version.Minor), Private: h.Type&w3gs.TypePrivate != 0, Seed: h.Table.Seed,
	}
	for _, slot := range h.Table.Slots {
		i := slices.IndexFunc(h.Players, func(p replay.Player) bool { return p.ID == slot.Player })
		if !slot.Human() || i < 0 {
			continue
		}
		if slices.ContainsFunc(game.Players, func(p stats.Player) bool { return p.PID == uint8(slot.Player) }) {
			return nil, fmt.Errorf("%w: player %d has two slots", replay.ErrDamaged, slot.Player)
		}
		game.Players = append(game.Players, stats.Player{
			Identity: stats.Identity{Name: h.Players[i].Name}, PID: uint8(slot.Player),
			Color: slot.Color, Team: slot.Team, Observer: slot.Team == h.Version.ObserverTeam(),
		})
	}
	return game, nil
}

func leaveReason(code w3gs.LeaveReason) stats.LeaveReason {
	if code == w3gs.LeftDisconnected {
		return stats.LeftDisconnected
	}
	return stats.LeftQuit
}

// Scope says who a line was for.
func Scope(line w3gs.Chat) stats.ChatScope {
	switch {
	case line.Kind != w3gs.GameChat:
		return stats.ChatLobby
	case line.Scope == w3gs.ScopeAll:
		return stats.ChatAll
	case line.Scope == w3gs.ScopeAllies:
		return stats.ChatAllies
	case line.Scope == w3gs.ScopeObservers:
		return stats.ChatObservers
	}
	return stats.ChatPrivate
}
