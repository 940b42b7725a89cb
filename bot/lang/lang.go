// Package lang puts what the bot says into a player's language. A catalog's
// keys are the English formats of the source.
package lang

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

// Language is a two-letter code. The zero value is no choice, and speaks English.
type Language string

// English is the language of the source.
const English Language = "en"

type entry struct {
	Language
	name, englishName string
	printer           func() *message.Printer // nil for English
}

//go:embed *.toml
var files embed.FS

var entries = []entry{
	{English, "English", "English", nil},
	translated("de", "Deutsch", "German"),
	translated("es", "Español", "Spanish"),
	translated("ru", "Русский", "Russian"),
	translated("tr", "Türkçe", "Turkish"),
}

func translated(l Language, name, englishName string) entry {
	return entry{l, name, englishName, sync.OnceValue(l.load)}
}

// load cannot fail on a file that has passed the tests. Otherwise what it could not read stays English.
func (l Language) load() *message.Printer {
	var formats map[string]string
	_, _ = toml.DecodeFS(files, string(l)+".toml", &formats)
	builder, tag := catalog.NewBuilder(), l.tag()
	for english, format := range formats {
		_ = builder.SetString(tag, english, format)
	}
	return message.NewPrinter(tag, message.Catalog(builder))
}

func (l Language) tag() language.Tag { return language.Make(string(l)) }

// entry gives English for a language that is unknown here, as one from a newer manager may be.
func (l Language) entry() entry {
	return entries[max(slices.IndexFunc(entries, func(e entry) bool { return e.Language == l }), 0)]
}

// All lists the languages, English first.
func All() []Language {
	all := make([]Language, len(entries))
	for i, e := range entries {
		all[i] = e.Language
	}
	return all
}

// Codes lists the languages for a person to choose from.
func Codes() string { return strings.Trim(fmt.Sprint(All()), "[]") }

// Load reads the catalog, which takes milliseconds, so that its first use in a game need not.
func (l Language) Load() { l.Translate("") }

// Name is what the language calls itself.
func (l Language) Name() string { return l.entry().name }

// Parse takes a code or a tag such as "de" or "de-AT", or a language's own or English name.
func Parse(text string) (Language, bool) {
	base, confidence := language.Make(text).Base()
	for _, e := range entries {
		if confidence == language.Exact && base.String() == string(e.Language) || strings.EqualFold(text, e.name) || strings.EqualFold(text, e.englishName) {
			return e.Language, true
		}
	}
	return "", false
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Language) UnmarshalText(text []byte) error {
	parsed, ok := Parse(string(text))
	if !ok && len(text) > 0 {
		return fmt.Errorf("wisp does not speak %q; choose one of: %s", text, Codes())
	}
	*l = parsed
	return nil
}

// Translate is fmt.Sprintf in l. Arguments that are phrases are translated too; text is left alone.
func (l Language) Translate(format string, args ...any) string {
	e := l.entry()
	if e.printer == nil {
		return fmt.Sprintf(format, args...)
	}
	wrapped := make([]any, len(args))
	for i, arg := range args {
		wrapped[i] = argument{l, arg}
	}
	return e.printer().Sprintf(format, wrapped...)
}

// argument is printed by fmt, since the message printer would group the digits of ids and ratings.
type argument struct {
	language Language
	value    any
}

func (a argument) Format(out fmt.State, verb rune) {
	switch value := a.value.(type) {
	case Sentence:
		a.value = value.in(a.language)
	case interface{ Parts() (string, []any) }: // a phrase, or an error that embeds one
		format, args := value.Parts()
		a.value = a.language.Translate(format, args...)
	}
	fmt.Fprintf(out, fmt.FormatString(out, verb), a.value)
}

// Sentence is an argument that gives an error's words a capital and a full stop.
type Sentence struct{ Of error }

func (s Sentence) String() string { return s.in(English) }

func (s Sentence) in(l Language) string {
	text := l.Translate("%v", s.Of)
	_, size := utf8.DecodeRuneInString(text)
	return cases.Upper(l.tag()).String(text[:size]) + text[size:] + "."
}
