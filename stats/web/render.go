package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"hash/crc32"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"wisp/stats"
	"wisp/stats/polite"
)

//go:embed templates static
var files embed.FS

// pages holds a template for each file, with the layout and the shared parts. Each is parsed when it is first shown.
type pages map[string]func() *template.Template

func (s *Site) newPages() pages {
	links := template.FuncMap{
		"root":   func() string { return s.base.Path },
		"static": s.staticLinks(),
		"profile": func(who stats.Identity) string {
			return s.base.Path + "/players/" + url.PathEscape(who.Realm) + "/" + url.PathEscape(who.Name)
		},
	}
	all := pages{}
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is well formed
	for _, name := range names {
		all[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(formats).Funcs(links).ParseFS(files, "templates/shared/*.html", name))
		})
	}
	return all
}

// staticLinks gives addresses that change with the file, so that browsers may keep it for ever.
func (s *Site) staticLinks() func(name string) string {
	links := map[string]string{}
	entries, _ := files.ReadDir("static") // embedded
	for _, entry := range entries {
		data, _ := files.ReadFile("static/" + entry.Name())
		links[entry.Name()] = fmt.Sprintf("%s/static/%s?v=%.6x", s.base.Path, entry.Name(), sha256.Sum256(data))
	}
	return func(name string) string { return links[name] }
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, files, "static/"+path.Base(r.PathValue("file")))
}

// view is what a template sees.
type view struct {
	r       *request
	Site    Options
	Page    string
	Admin   *stats.Identity
	Message message
	Data    any // each page has a type of its own
}

// Here is the page's own address, with pairs of parameters changed.
func (v view) Here(pairs ...string) string { return v.r.here(pairs...) }

// Param is a parameter of the page's address.
func (v view) Param(name string) string { return v.r.query.Get(name) }

func page[T any](name string, load func(*request) (T, error)) handler {
	return fragment(name, "layout", load)
}

func fragment[T any](name, part string, load func(*request) (T, error)) handler {
	return func(r *request) (reply, error) {
		data, err := load(r)
		if err != nil {
			return reply{}, err
		}
		return r.render(name, part, data)
	}
}

func (r *request) render(name, part string, data any) (reply, error) {
	v := view{r: r, Site: r.site.cfg.Options, Page: name, Data: data}
	if r.session != nil {
		r.header.Set("Cache-Control", "no-store")
		if v.Admin = &r.session.who; part == "layout" {
			v.Message = *cmp.Or(r.session.message.Swap(nil), &message{})
		}
	}
	var html bytes.Buffer
	err := r.site.pages[name]().ExecuteTemplate(polite.Writer(&html), part, v)
	return reply{contentType: "text/html; charset=utf-8", body: validText(html.Bytes())}, err
}

func validText(text []byte) []byte { return bytes.ToValidUTF8(text, []byte("\uFFFD")) }

var formats = template.FuncMap{
	"count":   func(n int) string { return humanize.Comma(int64(n)) },
	"add":     func(a, b int) int { return a + b },
	"abs":     func(n int) int { return max(n, -n) },
	"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	"rate":    func(wins, losses int) int { return (200*wins + wins + losses) / max(2*(wins+losses), 1) },
	"mean":    func(sum, games int) string { return fmt.Sprintf("%.1f", float64(sum)/float64(max(games, 1))) },
	"per":     func(ms int64, games int) int64 { return ms / int64(max(games, 1)) },
	"hours":   func(ms int64) string { return humanize.Comma(ms / time.Hour.Milliseconds()) },
	"seconds": func(ms int64) string { return fmt.Sprintf("%.1f s", float64(ms)/1000) },
	"clock":   clock,
	"since":   func(t time.Time) string { return clock(time.Since(t).Milliseconds()) },
	"ago":     humanize.Time,
	"stamp":   func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
	"mapName": mapTitle,
	"hue":     func(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) % 12 },
	"initials": func(name string) (letters string) {
		words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
		for _, word := range words[:min(len(words), 2)] {
			letters += fmt.Sprintf("%.1s", word)
		}
		return strings.ToUpper(letters)
	},
	"list": func(texts ...string) []string { return texts },
}

func clock(ms int64) string { return fmt.Sprintf("%d:%02d", ms/60_000, ms/1000%60) }

// mapTitle is a map's file name without folder and extension.
func mapTitle(file string) string {
	file = file[strings.LastIndexAny(file, `/\`)+1:]
	if strings.HasPrefix(strings.ToLower(path.Ext(file)), ".w3") {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return file
}
