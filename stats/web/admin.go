package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"

	"wisp/stats"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/w3gs"
)

const maxReason = 200 // bytes; a reason is repeated in chat

func forAdmins(h handler) handler {
	return func(r *request) (reply, error) {
		if r.session == nil && r.Method == http.MethodPost {
			return reply{}, failure{http.StatusUnauthorized, "Nothing was done: you are not signed in, or your session has ended."}
		} else if r.session == nil {
			return r.redirect(r.site.base.Path + "/admin/login"), nil
		}
		return h(r)
	}
}

type deskData struct {
	State
	Pending paged[store.PendingGame]
	Reports paged[store.Report]
}

// desk pages one list at a time, which the parameter list names.
func (s *Site) desk(r *request) (d deskData, err error) {
	d.State = s.cfg.Bot.State()
	only := r.query.Get("list")
	if only != "reports" {
		r.query.Set("list", "pending")
		d.Pending, err = newestFirst(r, func(g store.PendingGame) int64 { return g.ID }, func(page store.Page) ([]store.PendingGame, error) {
			return s.db.Pending(r.Context(), page)
		})
	}
	if only != "pending" && err == nil {
		r.query.Set("list", "reports")
		d.Reports, err = newestFirst(r, func(report store.Report) int64 { return report.ID }, func(page store.Page) ([]store.Report, error) {
			return s.db.OpenReports(r.Context(), page)
		})
	}
	r.query.Set("list", only)
	return d, err
}

func (s *Site) auditLog(r *request) (paged[store.AuditEntry], error) {
	return newestFirst(r, func(e store.AuditEntry) int64 { return e.ID }, func(page store.Page) ([]store.AuditEntry, error) {
		return s.db.Audit(r.Context(), page)
	})
}

// action has the bot do what a form asks, and says what to tell the admin if that works.
type action func(r *request, by stats.Identity, reason string) (done string, err error)

func (s *Site) actions() map[string]action {
	bot := s.cfg.Bot
	return map[string]action{
		"games/{id}/void": func(r *request, by stats.Identity, reason string) (string, error) {
			return "The game is void.", bot.Void(r.Context(), by, r.id(), reason)
		},
		"games/{id}/winner": func(r *request, by stats.Identity, reason string) (string, error) {
			team := r.number("team", 0, 1, w3gs.MaxSlots)
			if team == 0 {
				return "", Refusal("Choose the team that won.")
			}
			return "The winner is set.", bot.SetWinner(r.Context(), by, r.id(), uint8(team-1), reason)
		},
		"bans": func(r *request, by stats.Identity, reason string) (string, error) {
			who := r.Form
			if who.Has("who") { // an option of a list, escaped so that a name keeps its bytes
				who, _ = url.ParseQuery(who.Get("who")) // a damaged one names nobody, which is refused
			}
			ban, err := s.ban(r, by, banOrder{
				Player:  stats.Identity{Realm: who.Get("realm"), Name: strings.TrimSpace(who.Get("name"))},
				Address: strings.TrimSpace(r.FormValue("address")), Length: r.FormValue("length"), Reason: reason,
				GameID: int64(r.number("game", 0, 1, math.MaxInt)),
			})
			return fmt.Sprintf("%s is banned.", ban.Target), err
		},
		"bans/{id}/lift": func(r *request, by stats.Identity, _ string) (string, error) {
			return "The ban is lifted.", bot.Unban(r.Context(), by, r.id())
		},
		"reports/{id}/resolve": func(r *request, by stats.Identity, note string) (string, error) {
			return "The report is resolved.", bot.Resolve(r.Context(), by, r.id(), note)
		},
		"log/{id}/undo": func(r *request, by stats.Identity, _ string) (string, error) {
			return "That is undone.", bot.Undo(r.Context(), by, r.id())
		},
		"close": func(r *request, by stats.Identity, _ string) (string, error) {
			return "The lobby is closed.", bot.CloseLobby(r.Context(), by, r.FormValue("key"))
		},
	}
}

// fromForm acts, and goes back to the form's page with a message.
func (s *Site) fromForm(act action) handler {
	return func(r *request) (reply, error) {
		if err := r.ParseForm(); err != nil {
			return reply{}, Refusal("The form is too large or damaged.")
		}
		told := message{}
		reason, err := cleanReason(r.FormValue("reason"))
		if err == nil {
			told.Text, err = act(r, r.session.who, reason)
		}
		if err != nil {
			told = message{s.failureOf(r, err).text, true}
		}
		r.session.message.Store(&told)
		return r.redirect(s.cameFrom(r)), nil
	}
}

// cameFrom is the page of this site that held the form, or else the desk.
func (s *Site) cameFrom(r *request) string {
	back, err := url.Parse(r.Referer())
	if err != nil || !strings.HasPrefix(back.Path, s.base.Path+"/") || strings.HasPrefix(back.Path, "//") {
		return s.base.Path + "/admin"
	}
	return back.RequestURI()
}

func cleanReason(text string) (string, error) {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxReason {
		return "", Refusal(fmt.Sprintf("A reason may have %d bytes at most.", maxReason))
	}
	return text, nil
}

// banOrder is a ban as a form or a program asks for it.
type banOrder struct {
	Player  stats.Identity `json:"player"`
	Address string         `json:"address"`
	Length  string         `json:"length"`
	Reason  string         `json:"reason"`
	GameID  int64          `json:"game_id"`
}

func (s *Site) ban(r *request, by stats.Identity, o banOrder) (_ store.Ban, err error) {
	if r.invalid != nil {
		return store.Ban{}, r.invalid
	}
	var order store.BanOrder
	if o.Player.Name != "" {
		order.Player = o.Player
	}
	var rangeErr, reasonErr error
	if o.Address != "" {
		order.Range, rangeErr = store.ParseRange(o.Address)
	}
	order.Reason, reasonErr = cleanReason(o.Reason)
	var length league.Span
	if o.Length != "forever" && (length.UnmarshalText([]byte(o.Length)) != nil || length.Duration() <= 0) {
		err = errors.New(`length must be such as "12h" or "7d", or "forever"`)
	}
	if err := errors.Join(err, rangeErr, reasonErr); err != nil {
		return store.Ban{}, Refusal(err.Error())
	}
	order.Length = length.Duration()
	if o.GameID != 0 {
		g, err := s.db.Game(r.Context(), o.GameID)
		if err != nil {
			return store.Ban{}, err
		}
		order.GameKey, order.GameName = g.Key, g.Name
		if p, ok := find(g.Players, func(p stats.Player) bool { return p.Is(o.Player) }); ok && !p.Verified && p.Realm != stats.LAN && o.Address == "" {
			order.Target = store.TargetInGame(p)
		}
	}
	return s.cfg.Bot.Ban(r.Context(), by, order)
}
