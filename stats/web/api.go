package web

import (
	_ "embed"
	"encoding/json"
	"net/http"

	"wisp/stats"
)

//go:embed openapi.yaml
var openAPI []byte

// api gives the handlers by pattern. A test holds them to openapi.yaml.
func (s *Site) api() map[string]handler {
	routes := map[string]handler{
		"POST /api/v1/lobbies": withToken(s.hostByAPI),
		"POST /api/v1/bans":    withToken(s.banByAPI),
	}
	for path, h := range map[string]handler{
		"/live":                         asJSON(s.live),
		"/ladder":                       asJSON(s.ladder),
		"/games":                        asJSON(s.games),
		"/games/{id}":                   asJSON(s.game),
		"/players":                      asJSON(s.players),
		"/players/{realm}/{name}":       asJSON(s.player),
		"/players/{realm}/{name}/games": asJSON(s.history),
		"/heroes":                       asJSON(s.heroes),
		"/maps":                         asJSON(s.activity),
		"/bans":                         asJSON(s.bans),
		"/ladder.csv":                   s.ladderCSV,
		"/games.csv":                    s.gamesCSV,
		"/bans.csv":                     s.bansCSV,
		"/openapi.yaml":                 func(*request) (reply, error) { return reply{contentType: "application/yaml", body: openAPI}, nil },
	} {
		routes["GET /api/v1"+path] = s.gated(h)
	}
	return routes
}

func asJSON[T any](load func(*request) (T, error)) handler {
	return func(r *request) (reply, error) {
		r.header.Set("Access-Control-Allow-Origin", "*") // the API reads no cookie, so this is public anyway
		data, err := load(r)
		if err != nil {
			return reply{}, err
		}
		return jsonReply(data)
	}
}

func jsonReply[T any](data T) (reply, error) {
	body, err := json.Marshal(data)
	return reply{contentType: "application/json", body: append(body, '\n')}, err
}

// withToken has the holder of a token create something.
func withToken[Order, Made any](create func(*request, stats.Identity, Order) (Made, error)) handler {
	return func(r *request) (reply, error) {
		by, err := r.site.bearer(r)
		if err != nil {
			return reply{}, err
		}
		var order Order
		body := json.NewDecoder(r.Body)
		body.DisallowUnknownFields()
		if err := body.Decode(&order); err != nil {
			return reply{}, Refusal("the body is not the JSON of openapi.yaml: " + err.Error())
		}
		made, err := create(r, by, order)
		if err != nil {
			return reply{}, err
		}
		answer, err := jsonReply(made)
		answer.status = http.StatusCreated
		return answer, err
	}
}

func (s *Site) hostByAPI(r *request, by stats.Identity, order HostOrder) (Hosted, error) {
	return s.cfg.Bot.Host(r.Context(), by, order)
}

func (s *Site) banByAPI(r *request, by stats.Identity, order banOrder) (banData, error) {
	ban, err := s.ban(r, by, order)
	return r.showBans(ban)[0], err
}
