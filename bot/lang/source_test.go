package lang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Every function of these packages that ends in (format string, args ...any) is taken to speak to players.
var speakingPackages = []string{"command", "game", "manager"}

// formatType is the one whose constants are formats.
const formatType = "Cause"

// sharedSinks gives the place of the format in calls that any package may make.
var sharedSinks = map[string]int{"phrase.New": 0, "command.Refuse": 0, ".Reply": 0, ".Translate": 0}

var (
	verbPattern = regexp.MustCompile(`%([-+# 0]*[\d.]*)(?:\[(\d+)\])?([a-zA-Z%])`)
	letter      = regexp.MustCompile(`[a-zA-Z]`)
	word        = regexp.MustCompile(`(^|\s)[a-zA-Z]{2,}($|[\s.,:;?])`)
)

// source is what a walk over Go files finds.
type source struct {
	positions *token.FileSet
	formats   []string // in the order of the files
	faults    []string // words that no catalog could reach
}

func readSource(t *testing.T) *source {
	t.Helper()
	s, packages := &source{positions: token.NewFileSet()}, map[string][]*ast.File{}
	for _, root := range []string{"../../bot", "../../maps", "../../stats", "../../cmd"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(s.positions, path, nil, parser.SkipObjectResolution)
			packages[filepath.Dir(path)] = append(packages[filepath.Dir(path)], file)
			return err
		}))
	}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		s.readPackage(packages[dir])
	}
	return s
}

func (s *source) readPackage(files []*ast.File) {
	name, sinks := files[0].Name.Name, maps.Clone(sharedSinks)
	speaks := slices.Contains(speakingPackages, name)
	if speaks || name == "phrase" || name == "store" {
		inspect(files, func(n ast.Node) { noteSink(sinks, n) })
	}
	inspect(files, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if at, ok := formatPlace(sinks, n); ok {
				s.readCall(n, at)
			} else if speaks && types.ExprString(n.Fun) == "fmt.Sprintf" {
				s.refuseProse(n.Args[0])
			}
		case *ast.KeyValueExpr:
			if speaks && types.ExprString(n.Key) == "Summary" {
				s.add(n.Value)
			}
		case *ast.ValueSpec:
			if n.Type != nil && types.ExprString(n.Type) == formatType {
				s.add(n.Values[0])
			}
		}
	})
}

func inspect(files []*ast.File, visit func(ast.Node)) {
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			call, isCall := n.(*ast.CallExpr)
			visit(n)
			return !isCall || types.ExprString(call.Fun) != "panic"
		})
	}
}

// noteSink records a function, method or parameter that takes a format.
func noteSink(sinks map[string]int, n ast.Node) {
	var name string
	var signature *ast.FuncType
	switch n := n.(type) {
	case *ast.FuncDecl:
		if name, signature = n.Name.Name, n.Type; n.Recv != nil {
			name = "." + name
		}
	case *ast.Field:
		if f, ok := n.Type.(*ast.FuncType); ok && len(n.Names) == 1 {
			name, signature = n.Names[0].Name, f
		}
	}
	if signature == nil {
		return
	}
	if params := signature.Params.List; len(params) >= 2 &&
		types.ExprString(params[len(params)-2].Type) == "string" && types.ExprString(params[len(params)-1].Type) == "...any" {
		sinks[name] = signature.Params.NumFields() - 2
	}
}

func formatPlace(sinks map[string]int, call *ast.CallExpr) (int, bool) {
	at, ok := sinks[types.ExprString(call.Fun)]
	if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod && !ok {
		at, ok = sinks["."+method.Sel.Name]
	}
	return at, ok && at < len(call.Args)
}

func (s *source) readCall(call *ast.CallExpr, at int) {
	if !s.add(call.Args[at]) && !call.Ellipsis.IsValid() { // which passes on a format that was found elsewhere
		s.fault(call, "the format is no literal")
	}
	for _, arg := range call.Args[at+1:] {
		s.refuseProse(arg)
	}
}

func literal(e ast.Expr) (string, bool) {
	if lit, ok := e.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, err := strconv.Unquote(lit.Value)
		return text, err == nil
	}
	return "", false
}

// add tells whether e is a literal. One without words, such as "%s", needs no translation.
func (s *source) add(e ast.Expr) bool {
	format, ok := literal(e)
	if letter.MatchString(verbPattern.ReplaceAllString(format, "")) && !slices.Contains(s.formats, format) {
		s.formats = append(s.formats, format)
	}
	return ok
}

// refuseProse lets a slash command for the realm pass.
func (s *source) refuseProse(e ast.Expr) {
	if text, _ := literal(e); word.MatchString(verbPattern.ReplaceAllString(text, "")) && text[0] != '/' {
		s.fault(e, fmt.Sprintf("%q would stay English; use phrase.New", text))
	}
}

func (s *source) fault(n ast.Node, what string) {
	s.faults = append(s.faults, fmt.Sprintf("%s: %s", s.positions.Position(n.Pos()), what))
}
