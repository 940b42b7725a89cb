package web

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"wisp/stats/browse"
)

const maxLadderExport = 10_000

// formulaStart matches where a spreadsheet would begin a formula. Some of them split cells at semicolons and tabs.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@])`)

// TextCell keeps a spreadsheet from running a player's text as a formula.
func TextCell(text string) string {
	if !strings.ContainsAny(text, "=+-@") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

func numberCells(numbers ...int) []string {
	cells := make([]string, len(numbers))
	for i, n := range numbers {
		cells[i] = strconv.Itoa(n)
	}
	return cells
}

func csvReply[T any](r *request, name, columns string, list paged[T], row func(T) []string) reply {
	text := bytes.NewBufferString("\uFEFF" + columns + "\r\n") // without the mark, Excel takes UTF-8 for its own code page
	w := csv.NewWriter(text)
	w.UseCRLF = true
	for _, item := range list.Items {
		_ = w.Write(row(item)) // a buffer takes everything
	}
	w.Flush()
	r.header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.csv"`, name))
	if list.Next != "" {
		r.header.Set("Link", fmt.Sprintf(`<%s>; rel="next"`, list.Next))
	}
	return reply{contentType: "text/csv; charset=utf-8", body: validText(text.Bytes())}
}

func (s *Site) ladderCSV(r *request) (reply, error) {
	l, err := s.ladderOf(r, r.number("limit", maxLadderExport, 1, maxLadderExport))
	return csvReply(r, "ladder", "realm,name,rank,rating,highest,games,wins,losses,draws,leaves,streak", l.paged, func(p browse.Rung) []string {
		return append([]string{TextCell(p.Realm), TextCell(p.Name)}, numberCells(p.Rank, p.Rating, p.Highest, p.Games, p.Wins, p.Losses, p.Draws, p.Leaves, p.Streak)...)
	}), err
}

func (s *Site) gamesCSV(r *request) (reply, error) {
	games, err := s.games(r)
	return csvReply(r, "games", "id,duration_ms,player_count,started_at,name,map,league,status,winner", games, func(g browse.Listing) []string {
		return append(numberCells(int(g.ID), int(g.Duration), g.Players),
			timeCell(g.StartedAt), TextCell(g.Name), TextCell(g.Map), TextCell(g.League), string(g.Status), string(g.Winner))
	}), err
}

func (s *Site) bansCSV(r *request) (reply, error) {
	bans, err := s.bans(r)
	return csvReply(r, "bans", "id,realm,name,reason,by,at,until,active", bans, func(b banData) []string {
		return append(numberCells(int(b.ID)), TextCell(b.Player.Realm), TextCell(b.Player.Name), TextCell(b.Reason), TextCell(b.By.Name),
			timeCell(b.At), timeCell(b.Until), strconv.FormatBool(b.Active))
	}), err
}
