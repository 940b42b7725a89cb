package site

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"wisp/bot/link"
	"wisp/bot/manager"
	"wisp/stats"
	"wisp/stats/discord"
	"wisp/stats/league"
	"wisp/stats/store"
)

// News tells Discord of public lobbies, results and reports.
type News struct {
	urls    map[manager.EventKind]string
	hooks   map[string]*discord.Webhook // by URL, since kinds that share a webhook share its rate limit
	siteURL string
}

// NewNews links to the site, unless siteURL is "".
func NewNews(options discord.Options, siteURL string, log *slog.Logger) (*News, error) {
	options, err := options.Expanded()
	n := &News{
		urls:  map[manager.EventKind]string{manager.LobbyOpened: options.Lobbies, manager.ResultStored: options.Results, manager.ReportFiled: options.Reports},
		hooks: map[string]*discord.Webhook{}, siteURL: strings.TrimRight(siteURL, "/"),
	}
	for _, url := range n.urls {
		if url != "" {
			n.hooks[url] = discord.New(url, http.DefaultClient, log)
		}
	}
	return n, err
}

// Run posts until ctx ends and events is closed.
func (n *News) Run(ctx context.Context, events <-chan manager.Event) {
	var posting sync.WaitGroup
	defer posting.Wait()
	for _, hook := range n.hooks {
		posting.Go(func() { hook.Run(ctx) })
	}
	for e := range events {
		switch hook := n.hooks[n.urls[e.Kind]]; {
		case hook == nil:
		case e.Kind == manager.LobbyOpened && !e.Lobby.Private:
			hook.Post(lobbyNews(e.Lobby))
		case e.Kind == manager.ResultStored:
			hook.Post(resultNews(e.Game, e.Booking) + n.link(fmt.Sprint("/games/", e.Game.ID)))
		case e.Kind == manager.ReportFiled: // without the game's name, which may be private
			hook.Post(fmt.Sprintf("Report %d: **%s** reports **%s**: %s", e.Report.ID,
				discord.Escape(e.Report.By.Name), discord.Escape(e.Report.Player.Name), discord.Escape(e.Report.Reason)) + n.link("/admin"))
		}
	}
}

func (n *News) link(path string) string {
	if n.siteURL == "" {
		return ""
	}
	return "\n<" + n.siteURL + path + ">"
}

func lobbyNews(s link.Status) string {
	text := fmt.Sprintf("Lobby open: **%s** on %s", discord.Escape(s.Name), discord.Escape(s.Map))
	if s.Owner.Name != "" {
		text += ", by " + discord.Escape(s.Owner.Name)
	}
	return text
}

func resultNews(g *stats.Game, booking store.Booking) string {
	text := fmt.Sprintf("Game %d, **%s**, ended after %.0f min.", g.ID, discord.Escape(g.Name), g.Duration.Minutes())
	if g.League != "" && booking.Status != league.Counted {
		text += fmt.Sprintf(" It is %s: %s.", map[league.Status]string{
			league.Drawn: "a draw", league.Pending: "waiting for an admin", league.Unrated: "unrated",
		}[booking.Status], discord.Escape(booking.Why))
	} else if g.League == "" && g.DotA != nil && g.DotA.Winner != "" && !g.Disputed() {
		text += fmt.Sprintf(" The %s won.", g.DotA.Winner)
	}
	byResult := map[stats.Flag][]string{}
	for _, p := range booking.Players {
		name := discord.Escape(p.Name)
		if !booking.Stale { // a post is not corrected later
			name += fmt.Sprintf(" (%+d)", p.Change)
		}
		byResult[p.Result] = append(byResult[p.Result], name)
	}
	for i, result := range []stats.Flag{stats.Winner, stats.Loser} {
		if players := byResult[result]; len(players) > 0 {
			text += []string{"\nWon: ", "\nLost: "}[i] + strings.Join(players, ", ")
		}
	}
	return text
}
