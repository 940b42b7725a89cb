package w3map

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const maxStringSize = 1 << 20 // of a line, and of a text, in war3map.wts

var colorCode = regexp.MustCompile(`(?i)\|c[0-9a-f]{8}|\|r`)

// PlainName is the name without colour codes, fit for a chat line or a terminal.
func (m *Map) PlainName() string { return plain(m.Name) }

func plain(text string) string {
	words := strings.FieldsFunc(colorCode.ReplaceAllString(text, ""), func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
	return strings.Join(words, " ")
}

// resolveStrings replaces each text of the form TRIGSTR_n by that entry of war3map.wts, if there is one.
func resolveStrings(archive fs.FS, texts ...*string) error {
	wanted := map[int][]*string{}
	for _, text := range texts {
		if digits, ok := strings.CutPrefix(*text, "TRIGSTR_"); ok {
			if id, err := strconv.Atoi(digits); err == nil {
				wanted[id] = append(wanted[id], text)
			}
		}
	}
	f, err := archive.Open("war3map.wts")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	return scanStrings(f, wanted)
}

// scanStrings stops as soon as it has what is wanted: names come first in a file that may take megabytes.
func scanStrings(wts io.Reader, wanted map[int][]*string) error {
	lines := bufio.NewScanner(wts)
	lines.Buffer(nil, maxStringSize)
	id := -1
	for len(wanted) > 0 && lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		if digits, ok := bytes.CutPrefix(line, []byte("STRING ")); ok {
			if n, err := strconv.Atoi(string(bytes.TrimSpace(digits))); err == nil {
				id = n
			}
		} else if bytes.HasPrefix(line, []byte("{")) {
			var text []byte
			for lines.Scan() && !bytes.HasPrefix(lines.Bytes(), []byte("}")) {
				if wanted[id] != nil && len(text) < maxStringSize {
					text = append(append(text, lines.Bytes()...), '\n')
				}
			}
			for _, target := range wanted[id] {
				*target = string(bytes.Trim(text, "\r\n"))
			}
			delete(wanted, id)
			id = -1
		}
	}
	return lines.Err()
}
