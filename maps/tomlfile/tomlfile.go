// Package tomlfile reads settings strictly, for a map's file and for wisp.toml,
// and names the line and the cure of each mistake.
package tomlfile

import (
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const backslashCure = `in double quotes a backslash starts an escape; write a Windows path in single quotes, as 'C:\wisp\maps'`

// decoder walks a file beside the struct that it fills. It is stricter than the
// TOML library, which skips unknown keys and reads a bare number as nanoseconds.
type decoder struct {
	meta toml.MetaData
	root reflect.Type
}

// node is a value of the file and the way to it.
type node struct {
	toml.Primitive
	key   toml.Key
	entry int // position in the innermost list around it, from 1
}

func (n node) name() string { return n.key[len(n.key)-1] }

// Read gives the text of a settings file of at most limit bytes.
func Read(path string, limit int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return "", err
	} else if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is no settings file: one has at most %s", filepath.Base(path), humanize.IBytes(uint64(limit)))
	}
	text, _, err := transform.String(utf.BOMOverride(transform.Nop), string(data))
	return text, err
}

// Decode lays the settings of text over a struct.
func Decode[T any](text string, into *T) error {
	var root toml.Primitive
	meta, err := toml.Decode(text, &root)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return syntaxError(text, syntax)
	}
	if err != nil {
		return err
	}
	d := decoder{meta: meta, root: reflect.TypeFor[T]()}
	return d.value(node{Primitive: root}, reflect.ValueOf(into).Elem())
}

var unquoted = regexp.MustCompile(`=\s*[\pL\d$/.:]`)

// syntaxError adds the cure for the two commonest slips.
func syntaxError(text string, e toml.ParseError) error {
	lines, cure := strings.Split(text, "\n"), ""
	switch line := lines[min(max(e.Position.Line, 1), len(lines))-1]; {
	case strings.Contains(line, `\`):
		cure = "; " + backslashCure
	case unquoted.MatchString(line):
		cure = "; anything but a whole number, true or false goes in quotes"
	}
	return fmt.Errorf("line %d: %s%s", e.Position.Line, e.Message, cure)
}

func (d *decoder) value(n node, v reflect.Value) error {
	var raw any
	if err := d.meta.PrimitiveDecode(n.Primitive, &raw); err != nil {
		return err
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if want := mismatch(raw, v, n.key); want != "" {
		return d.fault(n, "write "+want)
	}
	switch raw := raw.(type) {
	case map[string]any:
		if v.Kind() == reflect.Map {
			return d.freeTable(n, v)
		}
		return d.table(n, v)
	case []any, []map[string]any:
		return d.list(n, v)
	case string:
		if strings.ContainsFunc(raw, unicode.IsControl) {
			return d.fault(n, "holds a control character: "+backslashCure)
		}
	}
	err := d.meta.PrimitiveDecode(n.Primitive, v.Addr().Interface())
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		return d.fault(n, bad.Message)
	}
	return err
}

// mismatch says what should stand in place of raw, or "" if it suits v.
func mismatch(raw any, v reflect.Value, key toml.Key) string {
	text, isText := raw.(string)
	_, readsText := v.Addr().Interface().(encoding.TextUnmarshaler)
	kind := reflect.TypeOf(raw).Kind()
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		if _, err := time.ParseDuration(text); err != nil {
			return `a duration with its unit, in quotes, such as "100ms", "5s" or "2m"`
		}
	case readsText || v.Kind() == reflect.String:
		if !isText {
			return "one value in quotes"
		}
	case v.Kind() == reflect.Bool && kind != reflect.Bool:
		return "true or false, without quotes"
	case (v.CanInt() || v.CanUint()) && kind != reflect.Int64:
		return "a whole number, without quotes"
	case (v.Kind() == reflect.Struct || v.Kind() == reflect.Map) && kind != reflect.Map:
		return fmt.Sprintf("a table: [%s], or { key = value }", key)
	case v.Kind() == reflect.Slice && kind == reflect.Map:
		return fmt.Sprintf("a list of tables: [[%s]], with two brackets", key)
	case v.Kind() == reflect.Slice && kind != reflect.Slice:
		return "a list in brackets"
	}
	return ""
}

// children gives a table's entries in the order of their names, and nothing for any other value.
func (d *decoder) children(n node) []node {
	var entries map[string]toml.Primitive
	_ = d.meta.PrimitiveDecode(n.Primitive, &entries) // a failure leaves no entries
	var nodes []node
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		nodes = append(nodes, node{Primitive: entries[name], key: append(slices.Clone(n.key), name), entry: n.entry})
	}
	return nodes
}

func (d *decoder) table(n node, v reflect.Value) error {
	fields, seen := fieldsOf(v.Type()), map[string]bool{}
	for _, child := range d.children(n) {
		name := strings.ToLower(child.name())
		field, known := fields[name]
		if !known {
			return fmt.Errorf("line %d: unknown key %s; %s", d.line(child), child.key, d.advice(name, fields))
		}
		if seen[name] {
			return d.fault(child, "is set twice, in different letter case")
		}
		seen[name] = true
		if err := d.value(child, v.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

// freeTable fills a map, whose keys the user chooses.
func (d *decoder) freeTable(n node, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	for _, child := range d.children(n) {
		element := reflect.New(v.Type().Elem()).Elem()
		if err := d.value(child, element); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(child.name()), element)
	}
	return nil
}

func (d *decoder) list(n node, v reflect.Value) error {
	var items []toml.Primitive
	if err := d.meta.PrimitiveDecode(n.Primitive, &items); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.value(node{Primitive: item, key: n.key, entry: i + 1}, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// fault names the line of n. Of a key that a list repeats, the library knows
// only the last line, so there the entry is named instead.
func (d *decoder) fault(n node, problem string) error {
	uses := 0
	for _, key := range d.meta.Keys() {
		if slices.Equal(key, n.key) {
			uses++
		}
	}
	if uses != 1 {
		return fmt.Errorf("%s, entry %d: %s", n.key, max(n.entry, 1), problem)
	}
	return fmt.Errorf("line %d: %s: %s", d.line(n), n.key, problem)
}

// line provokes an error, since only errors carry a position.
func (d *decoder) line(n node) int {
	e, _ := errors.AsType[toml.ParseError](d.meta.PrimitiveDecode(n.Primitive, &refuser{}))
	if below := d.children(n); e.Position.Line == 0 && len(below) > 0 { // a table that only a dotted key implies
		return d.line(below[0])
	}
	return e.Position.Line
}

type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// fieldsOf gives a struct's settings by key, those of embedded structs included.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
			fields[key] = field
		}
	}
	return fields
}

// Keys lists every setting of a struct, as dotted keys.
func Keys[T any]() []string { return keysUnder(reflect.TypeFor[T]()) }

func keysUnder(t reflect.Type) []string {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var keys []string
	for name, field := range fieldsOf(t) {
		keys = append(keys, name)
		for _, below := range keysUnder(field.Type) {
			keys = append(keys, name+"."+below)
		}
	}
	slices.Sort(keys)
	return keys
}

// advice names the nearest key of the table, and the right place of a key that is only misplaced.
func (d *decoder) advice(name string, fields map[string]reflect.StructField) string {
	nearest := slices.MinFunc(slices.Sorted(maps.Keys(fields)), func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	text := fmt.Sprintf("the nearest valid key is %q", nearest)
	var homes []string
	for _, key := range keysUnder(d.root) {
		if key == name {
			homes = append(homes, "above the first section")
		} else if section, ok := strings.CutSuffix(key, "."+name); ok {
			homes = append(homes, "in "+section)
		}
	}
	if len(homes) > 0 {
		text += fmt.Sprintf(", and %q belongs %s", name, strings.Join(homes, " or "))
	}
	return text
}
