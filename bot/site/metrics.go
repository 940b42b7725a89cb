package site

import (
	"github.com/prometheus/client_golang/prometheus"

	"wisp/bot/link"
)

var (
	gamesMetric   = prometheus.NewDesc("wisp_games", "Lobbies and running games.", []string{"phase"}, nil)
	playersMetric = prometheus.NewDesc("wisp_players", "Players in lobbies and running games.", []string{"phase"}, nil)
	queueMetric   = prometheus.NewDesc("wisp_queue_length", "Requests that wait for a lobby.", nil, nil)
	realmMetric   = prometheus.NewDesc("wisp_realm_accounts", "The bot's accounts on a realm.", []string{"realm", "state"}, nil)
)

// Describe implements prometheus.Collector.
func (b *Bot) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(b, out) }

// Collect implements prometheus.Collector.
func (b *Bot) Collect(out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value), labels...)
	}
	games, players := map[link.Phase]int{}, map[link.Phase]int{}
	for _, g := range b.manager.Games() {
		games[g.Phase]++
		players[g.Phase] += len(g.Players)
	}
	for _, phase := range []link.Phase{link.Lobby, link.Loading, link.Playing} {
		gauge(gamesMetric, games[phase], string(phase))
		gauge(playersMetric, players[phase], string(phase))
	}
	gauge(queueMetric, len(b.manager.Queue()))
	for _, r := range b.manager.Realms() {
		online := map[bool]int{}
		for _, a := range r.Accounts {
			online[a.Online]++
		}
		gauge(realmMetric, online[true], r.Name, "online")
		gauge(realmMetric, online[false], r.Name, "offline")
	}
}
