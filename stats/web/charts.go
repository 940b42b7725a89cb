package web

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/go-analyze/charts"

	"wisp/stats"
	"wisp/stats/store"
)

// Charts are images of their own, since their SVG needs inline styles, which
// pages forbid. Their colours read on a light and on a dark page.
const (
	chartPolicy = "default-src 'none'; style-src 'unsafe-inline'"
	chartHeight = 220
	narrowChart = 420
	wideChart   = 760
	chartSteps  = 60
)

var (
	chartText  = charts.FontStyle{FontSize: 9.5, FontColor: charts.ColorFromHex("7d8799")}
	plainTheme = chartTheme("12a5b8")
	sideTheme  = chartTheme("e0603f", "2fa36f")
)

func chartTheme(series ...string) charts.ColorPalette {
	faint := chartText.FontColor.WithAlpha(50)
	option := charts.ThemeOption{AxisStrokeColor: faint, AxisSplitLineColor: faint, TextColor: chartText.FontColor, BackgroundColor: charts.ColorTransparent}
	for _, hex := range series {
		option.SeriesColors = append(option.SeriesColors, charts.ColorFromHex(hex))
	}
	return charts.MakeTheme(option)
}

func (r *request) draw(paint func(*charts.Painter) error) (reply, error) {
	width := narrowChart
	if r.query.Has("wide") {
		width = wideChart
	}
	p := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width, Height: chartHeight})
	if err := paint(p); err != nil {
		return reply{}, err
	}
	r.header.Set("Content-Security-Policy", chartPolicy)
	svg, err := p.Bytes()
	return reply{contentType: "image/svg+xml", body: svg}, err
}

// valueAxis spans the values in four whole steps.
func valueAxis(low, high float64) []charts.ValueAxisOption {
	const steps = 4
	unit := math.Pow(10, max(math.Floor(math.Log10((high-low)/steps)), 0))
	if unit > 10 {
		unit /= 4
	}
	low = math.Floor(low/unit) * unit
	high = low + steps*unit*max(math.Ceil((high-low)/steps/unit), 1)
	return []charts.ValueAxisOption{{
		Min: &low, Max: &high, LabelCount: steps + 1, LabelFontStyle: chartText,
		ValueFormatter: func(v float64) string { return strconv.Itoa(int(math.Round(v))) },
	}}
}

func (r *request) drawLines(theme charts.ColorPalette, labels []string, series ...[]float64) (reply, error) {
	all := slices.Concat(series...)
	o := charts.NewLineChartOptionWithData(series)
	o.Theme, o.Padding, o.YAxis = theme, charts.NewBox(4, 12, 14, 4), valueAxis(slices.Min(all), slices.Max(all))
	o.XAxis = charts.XAxisOption{Labels: labels, LabelCount: min(len(labels), 5), BoundaryGap: new(false), LabelFontStyle: chartText}
	o.Symbol.Shape, o.LineStrokeWidth, o.FillArea, o.FillOpacity = charts.SymbolNone, 2.2, new(true), 28
	return r.draw(func(p *charts.Painter) error { return p.LineChart(o) })
}

func (s *Site) ratingChart(r *request) (reply, error) {
	parts, err := s.db.History(r.Context(), r.player(), store.Page{Size: formGames})
	if err != nil {
		return reply{}, err
	}
	var days []string
	var ratings []float64
	for _, p := range slices.Backward(parts) {
		if p.Rated && p.League == r.query.Get("league") {
			days, ratings = append(days, p.StartedAt.Format("2 Jan")), append(ratings, float64(p.Before+p.Change))
		}
	}
	if len(ratings) < 2 {
		return reply{}, store.ErrNotFound
	}
	return r.drawLines(plainTheme, days, ratings)
}

func isKill(e stats.Event) bool { return e.Kind == stats.EventKill }

func isBuilding(e stats.Event) bool {
	return e.Kind == stats.EventTower || e.Kind == stats.EventRax || e.Kind == stats.EventDeny
}

func (s *Site) killChart(r *request) (reply, error) { return s.timeline(r, isKill) }

func (s *Site) buildingChart(r *request) (reply, error) { return s.timeline(r, isBuilding) }

// timeline draws how many heroes or buildings each side has cost the other.
func (s *Site) timeline(r *request, counts func(stats.Event) bool) (reply, error) {
	g, err := s.db.Game(r.Context(), r.id())
	if err != nil {
		return reply{}, err
	} else if g.DotA == nil {
		return reply{}, store.ErrNotFound
	}
	sideOf := map[string]stats.Side{string(stats.Sentinel): stats.Sentinel, string(stats.Scourge): stats.Scourge}
	for _, p := range g.DotA.Players {
		sideOf[p.Name] = p.Side
	}
	labels := make([]string, chartSteps+1)
	totals := map[stats.Side][]float64{stats.Sentinel: make([]float64, len(labels)), stats.Scourge: make([]float64, len(labels))}
	for i := range labels {
		until := g.Duration * time.Duration(i) / chartSteps
		labels[i] = clock(until.Milliseconds())
		for _, e := range g.Events {
			if counts(e) && min(e.At, g.Duration) <= until && sideOf[e.Target] != "" {
				totals[sideOf[e.Target].Opponent()][i]++
			}
		}
	}
	return r.drawLines(sideTheme, labels, totals[stats.Sentinel], totals[stats.Scourge])
}

func (s *Site) monthChart(r *request) (reply, error) {
	const shown = 12
	months, err := s.db.Months(r.Context())
	if err != nil {
		return reply{}, err
	} else if len(months) == 0 {
		return reply{}, store.ErrNotFound
	}
	games := map[string]int{}
	for _, m := range months {
		games[m.Name] = m.Games
	}
	labels, values := make([]string, shown), make([]float64, shown)
	for i := range shown {
		month := months[0].Last.AddDate(0, i+1-shown, 1-months[0].Last.Day())
		labels[i], values[i] = month.Format("Jan"), float64(games[month.Format("2006-01")])
	}
	o := charts.NewBarChartOptionWithData([][]float64{values})
	o.Theme, o.Padding, o.ValueAxis = plainTheme, charts.NewBox(4, 12, 4, 4), valueAxis(0, slices.Max(values))
	o.CategoryAxis = charts.CategoryAxisOption{Labels: labels, LabelCount: shown, LabelFontStyle: chartText}
	return r.draw(func(p *charts.Painter) error { return p.BarChart(o) })
}
