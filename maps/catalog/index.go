package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Limits of a query. A chat line is shorter, and so is any real name.
const (
	maxQuerySize  = 512
	maxQueryWords = 16
)

// file is a map and its settings file, which need not exist, as paths below the folder.
type file struct{ name, config string }

type entry struct {
	file
	folded string   // the name
	baseAt int      // where the folders end in it
	words  []string // of the file's name, then of its folders
	ids    []int32  // of the words, in the vocabulary
	joined term     // the words of the file's name, with nothing between
}

// index is the folder at one moment. It never changes.
type index struct {
	files      []file
	entries    []entry // in the order of results
	vocabulary []term
	byName     map[string]*entry
	aliases    map[string]string
}

func newIndex(files []file, aliases map[string]string) *index {
	x := &index{
		files: files, byName: make(map[string]*entry, len(files)), aliases: map[string]string{},
		entries: make([]entry, 0, len(files)),
	}
	for _, f := range files {
		folded := fold(f.name)
		dir, base := path.Split(stem(folded))
		own := words(base)
		x.entries = append(x.entries, entry{file: f, folded: folded, baseAt: len(dir), joined: newTerm(strings.Join(own, "")), words: append(own, words(dir)...)})
	}
	slices.SortFunc(x.entries, func(a, b entry) int {
		return cmp.Or(slices.CompareFunc(a.words, b.words, compareWords), strings.Compare(a.name, b.name))
	})
	// Numbering the words after sorting lets a search walk memory in order.
	ids := map[string]int32{}
	for i := range x.entries {
		e := &x.entries[i]
		x.byName[e.name], e.ids = e, make([]int32, len(e.words))
		for j, word := range e.words {
			if _, ok := ids[word]; !ok {
				ids[word], x.vocabulary = int32(len(ids)), append(x.vocabulary, newTerm(word))
			}
			e.ids[j] = ids[word]
		}
	}
	for alias, target := range aliases {
		x.aliases[fold(strings.TrimSpace(alias))] = target
	}
	return x
}

// exact gives the maps of that name or stem, with or without their folders.
func (x *index) exact(name string) []string {
	if x.byName[name] != nil {
		return []string{name}
	}
	name = fold(strings.TrimSpace(name))
	is := func(folded string) bool {
		return strings.HasPrefix(folded, name) && (folded == name || stem(folded) == name)
	}
	if found := x.filter(func(e *entry) bool { return is(e.folded) }); found != nil {
		return found
	}
	return x.filter(func(e *entry) bool { return is(e.folded[e.baseAt:]) })
}

// search gives the matches of the strictest kind that has any.
func (x *index) search(query string) []string {
	if target, ok := x.aliases[fold(strings.TrimSpace(query))]; ok {
		query = target
	}
	if found := x.exact(query); len(found) > 0 || len(query) > maxQuerySize {
		return found
	}
	query = fold(strings.TrimSpace(query))
	typed := words(stem(query))
	if len(typed) > maxQueryWords || len(typed) == 0 && query != "" {
		return nil
	}
	joined := strings.Join(typed, "")
	if found := x.filter(func(e *entry) bool { return e.joined.text == joined && sameNumbers(e.words, typed) }); len(found) > 0 && query != "" {
		return found
	}
	if found := x.match(typed, false); len(found) > 0 {
		return found
	}
	return x.match(typed, true)
}

// sameNumbers keeps "td 1 2" from being taken for "td 12".
func sameNumbers(name, typed []string) bool {
	return !slices.ContainsFunc(typed, func(w string) bool { return isNumber(w) && !slices.Contains(name, w) })
}

func (x *index) filter(keep func(*entry) bool) (names []string) {
	for i := range x.entries {
		if e := &x.entries[i]; keep(e) {
			names = append(names, e.name)
		}
	}
	return names
}

// match gives the maps in whose names every typed word has a fit.
func (x *index) match(typed []string, typos bool) []string {
	// ranks holds each map's worst fit so far, for letters and for numbers.
	type rank struct {
		*entry
		letters, numbers fit
	}
	ranks := make([]rank, len(x.entries))
	for i := range x.entries {
		ranks[i].entry = &x.entries[i]
	}
	for _, word := range typed {
		fitOf, kept := x.fitter(newTerm(word), typos), ranks[:0]
		for _, r := range ranks {
			if f := fitOf(r.entry); f == fitNone {
				continue
			} else if isNumber(word) {
				r.numbers = max(r.numbers, f)
			} else {
				r.letters = max(r.letters, f)
			}
			kept = append(kept, r)
		}
		if ranks = kept; len(ranks) == 0 {
			return nil
		}
	}
	// Whoever has 6.5 means that, not 6.59; but "war" does not rule out "wars".
	if slices.ContainsFunc(ranks, func(r rank) bool { return r.numbers == fitWhole }) {
		ranks = slices.DeleteFunc(ranks, func(r rank) bool { return r.numbers != fitWhole })
	}
	var names []string
	for f := range fitNone {
		for _, r := range ranks {
			if r.letters == f {
				names = append(names, r.name)
			}
		}
	}
	return names
}

// fitter judges each word of the vocabulary once, however many names hold it.
func (x *index) fitter(typed term, typos bool) func(*entry) fit {
	const unjudged = fitNone + 1
	fits := slices.Repeat([]fit{unjudged}, len(x.vocabulary))
	return func(e *entry) fit {
		best := fitNone
		for _, id := range e.ids {
			if fits[id] == unjudged {
				fits[id] = fitWord(typed, x.vocabulary[id], typos)
			}
			best = min(best, fits[id])
		}
		if best == fitNone && !typed.number && e.joined.contains(typed) {
			return fitPart // "echoisles"
		}
		return best
	}
}
