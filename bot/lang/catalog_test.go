package lang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func formatsOf(t *testing.T, l Language) (formats map[string]string) {
	t.Helper()
	_, err := toml.DecodeFS(files, string(l)+".toml", &formats)
	require.NoError(t, err)
	return formats
}

// placeholders gives each verb under the number of its argument, whatever their order.
func placeholders(format string) map[int]string {
	verbs, next := map[int]string{}, 1
	for _, match := range verbPattern.FindAllStringSubmatch(format, -1) {
		if match[2] != "" {
			next, _ = strconv.Atoi(match[2])
		}
		if match[3] != "%" {
			verbs[next] = match[1] + match[3]
			next++
		}
	}
	return verbs
}

func TestCatalogsHoldExactlyTheSentencesOfTheSource(t *testing.T) {
	source := readSource(t)
	assert.Empty(t, source.faults)
	for _, l := range All()[1:] {
		formats := formatsOf(t, l)
		var missing, unused strings.Builder
		for _, english := range source.formats {
			if formats[english] == "" {
				fmt.Fprintf(&missing, "%q = \"\"\n", english)
			}
			delete(formats, english)
		}
		for _, english := range slices.Sorted(maps.Keys(formats)) {
			fmt.Fprintf(&unused, "%q\n", english)
		}
		if missing.Len() > 0 {
			t.Errorf("add to %s.toml, and translate:\n%s", l, &missing)
		}
		if unused.Len() > 0 {
			t.Errorf("remove from %s.toml:\n%s", l, &unused)
		}
	}
}

var typedByPlayers = regexp.MustCompile(`\B[!?][a-z]+|\B\.pub|/w %s sc|/c?host`)

func TestTranslationsKeepPlaceholdersAndCommands(t *testing.T) {
	for _, l := range All()[1:] {
		for english, format := range formatsOf(t, l) {
			assert.Equal(t, placeholders(english), placeholders(format), "%s: %s", l, format)
			assert.ElementsMatch(t, typedByPlayers.FindAllString(english, -1), typedByPlayers.FindAllString(format, -1), "%s: %s", l, format)
			assert.NotRegexp(t, `^/`, format, "a realm would take it for a command")
		}
	}
}

func TestEveryTranslationPrintsAsFmtWouldPrintIt(t *testing.T) {
	samples := map[byte]any{'d': 1234567, 'f': 1234.56, 'g': 1234.5, 's': "N\xffme %d", 'q': "map", 'v': "why"}
	for _, l := range All()[1:] {
		for english, format := range formatsOf(t, l) {
			verbs := placeholders(english)
			args := make([]any, len(verbs))
			for i, verb := range verbs {
				args[i-1] = samples[verb[len(verb)-1]]
			}
			got := l.Translate(english, args...)
			assert.Equal(t, fmt.Sprintf(format, args...), got)
			assert.NotContains(t, got, "%!")
		}
	}
}

func TestCatalogsSayThatAModelWroteThem(t *testing.T) {
	for _, l := range All()[1:] {
		text, err := files.ReadFile(string(l) + ".toml")
		require.NoError(t, err)
		first, _, _ := strings.Cut(string(text), "\n")
		assert.Contains(t, first, "model-written", l)
	}
}

func TestTheWalkFindsSentencesAndThoseThatWouldEscape(t *testing.T) {
	s := &source{positions: token.NewFileSet()}
	file, err := parser.ParseFile(s.positions, "new.go", `package game
const cause Cause = "a cause"
var row = spec{Summary: "A summary."}
func (g *Game) shout(p *player, format string, args ...any) { g.Reply(format, args...) }
func (g *Game) run(say func(format string, args ...any), text string) {
	g.shout(nil, "Shouted %d.", 1)
	say("Said.")
	c.Reply("%s: %s", text, phrase.New("a part"))
	c.Reply(text)
	c.Reply("%s", fmt.Sprintf("Hidden %d.", 1))
	c.Reply("%s", "hidden too")
}`, 0)
	require.NoError(t, err)
	s.readPackage([]*ast.File{file})
	assert.Equal(t, []string{"a cause", "A summary.", "Shouted %d.", "Said.", "a part"}, s.formats)
	assert.Len(t, s.faults, 3)
}
