package convert

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxTextSize = 16 << 20 // a block list of a million addresses

// path gives the place of a file that a config names, perhaps with backslashes.
func (c *converter) path(name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.Dir, name)
}

// find is path for a file that exists, and else empty.
func (c *converter) find(name string) string { return findFold(c.path(name)) }

// findFold ignores letter case, as the Windows that many folders come from does.
func findFold(path string) string {
	if _, err := os.Stat(path); err == nil {
		return path
	}
	if filepath.Dir(path) == path {
		return ""
	}
	dir := findFold(filepath.Dir(path))
	entries, _ := os.ReadDir(dir) // what cannot be listed is not found
	for _, e := range entries {
		if strings.EqualFold(e.Name(), filepath.Base(path)) {
			return filepath.Join(dir, e.Name())
		}
	}
	return ""
}

// named finds the file or folder that a key names, also where pd-manager's source tree keeps it.
func (c *converter) named(set *keys, key, usual string) string {
	name := set.text(key)
	if name == "" {
		name = usual
	}
	for _, candidate := range []string{name, "ghost/" + name, "data/" + name} {
		if path := c.find(candidate); path != "" {
			return path
		}
	}
	set.reject(key, fmt.Sprintf("there is no %s", name))
	return ""
}

// list gives the files of a folder that have one of the extensions.
func (c *converter) list(dir string, extensions ...string) (paths []string) {
	if dir == "" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	c.fail(err)
	for _, e := range entries {
		if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") && slices.Contains(extensions, strings.ToLower(filepath.Ext(e.Name()))) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// lines gives a file's lines without the blanks around them, and none if path is empty.
func (c *converter) lines(path string) (lines []string) {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		c.fail(err)
		return nil
	}
	defer file.Close()
	var decoder transform.Transformer = transform.Nop
	if c.Encoding != nil {
		decoder = c.Encoding.NewDecoder()
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(decoder)), maxTextSize+1))
	if c.fail(err); len(text) > maxTextSize {
		c.fail(fmt.Errorf("%s is larger than %d MiB, so it is none of a bot's text files; move it away", path, maxTextSize>>20))
		return nil
	}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// checked notes text that a TOML file cannot hold.
func (c *converter) checked(file, what, text string) string {
	if !utf8.ValidString(text) {
		c.Garbled = cmp.Or(c.Garbled, fmt.Errorf("%s: %s is not UTF-8; name the code page, such as --encoding windows-1251", file, what))
	}
	return text
}

// keys is what a bot reads from its config files.
type keys struct {
	*converter
	values map[string]*value
}

type value struct {
	text, file string
	used       bool
}

// keys reads files, of which the later win. An empty path is no file.
func (c *converter) keys(paths ...string) *keys {
	set := &keys{c, map[string]*value{}}
	for _, path := range paths {
		for i, line := range c.lines(path) {
			file := filepath.Base(path)
			key, text, found := strings.Cut(line, "=")
			switch name := strings.TrimSpace(key); {
			case line == "" || line[0] == '#':
			case !found || name == "" || strings.ContainsAny(name, " \t"):
				c.skip(file, fmt.Sprint("line ", i+1), "it is not key = value")
			case name == key:
				c.skip(file, name, "with no space before the = the old bot ignored it too; add one to have it imported")
			case text != "":
				set.values[strings.ToLower(name)] = &value{text: strings.TrimSpace(text), file: file}
			}
		}
	}
	c.sets = append(c.sets, set)
	return set
}

// text gives a value, or "", and counts the key as imported.
func (k *keys) text(key string) string {
	v := k.values[key]
	if v == nil {
		return ""
	}
	v.used = true
	return k.checked(v.file, key, v.text)
}

func (k *keys) number(key string) (n int, ok bool) {
	text := k.text(key)
	n, err := strconv.Atoi(text)
	if err != nil {
		k.reject(key, "it is not a whole number")
	}
	return n, err == nil
}

func (k *keys) numberOr(key string, usual int) int {
	if n, ok := k.number(key); ok {
		return n
	}
	return usual
}

// bytes reads count decimal bytes, or gives nil.
func (k *keys) bytes(key string, count int) []byte {
	var list []byte
	words := strings.Fields(k.text(key))
	for _, word := range words {
		if b, err := strconv.ParseUint(word, 10, 8); err == nil {
			list = append(list, byte(b))
		}
	}
	if len(list) != count || len(words) != count {
		k.reject(key, fmt.Sprintf("it is not %d numbers from 0 to 255", count))
		return nil
	}
	return list
}

// reject reports a key, if it is set, as left out. Values stay out of the report, since some are secret.
func (k *keys) reject(key, why string) {
	if v := k.values[key]; v != nil {
		v.used = true
		k.skip(v.file, key, why)
	}
}

// reportUnused passes over a key that another host's set took from the same file.
func (k *keys) reportUnused() {
	for _, key := range slices.Sorted(maps.Keys(k.values)) {
		v, taken := k.values[key], k.host.values[key]
		switch {
		case v.used || taken != nil && *taken == value{v.text, v.file, true}:
		case taken != nil && taken.used && slices.Contains(k.hosts, k):
			k.reject(key, "one wisp stands for all hosts, and takes this from the first")
		default:
			k.reject(key, "wisp has no such setting, or does not need it")
		}
	}
}
