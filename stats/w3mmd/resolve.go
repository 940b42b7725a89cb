package w3mmd

import (
	"cmp"
	"slices"
)

// resolve gives each message once, in the order in which it counts, and for
// each sender the ids on which the vote went against them. It sorts arrivals.
func resolve(arrivals []arrival) (messages []*message, dissent map[*sender][]int) {
	slices.SortFunc(arrivals, func(a, b arrival) int { return cmp.Or(cmp.Compare(a.id, b.id), a.order-b.order) })
	dissent = map[*sender][]int{}
	numbered := true
	for rest := arrivals; len(rest) > 0; {
		id, n := rest[0].id, 1
		for n < len(rest) && rest[n].id == id {
			n++
		}
		isReused := reused(rest[:n])
		texts := merge(rest[:n], isReused)
		rest = rest[n:]
		if isReused {
			numbered = false
			messages = append(messages, texts...)
			continue
		}
		// In a tie the text that came first stands.
		chosen := slices.MaxFunc(texts, func(a, b *message) int { return cmp.Compare(len(a.senders), len(b.senders)) })
		messages = append(messages, chosen)
		for _, m := range texts {
			for _, s := range m.senders {
				if ids := dissent[s]; m != chosen && (len(ids) == 0 || ids[len(ids)-1] != id) {
					dissent[s] = append(ids, id)
				}
			}
		}
	}
	if !numbered {
		slices.SortFunc(messages, func(a, b *message) int { return a.order - b.order })
	}
	return messages, dissent
}

// reused tells whether a map sends many messages under this one id. A minority
// of the id's senders cannot make it seem so, and thereby escape the vote.
func reused(copies []arrival) bool {
	first, several := map[*sender]string{}, map[*sender]bool{}
	for _, a := range copies {
		if text, ok := first[a.from]; !ok {
			first[a.from] = a.text
		} else if text != a.text {
			several[a.from] = true
		}
	}
	return 2*len(several) >= len(first)
}

// merge joins the copies that arrived under one id. If the id is reused, a
// sender who repeats a text means it again, and the others' repeats are copies of that.
func merge(copies []arrival, isReused bool) []*message {
	type said struct {
		text string
		by   *sender
	}
	var merged []*message
	times, byText := map[said]int{}, map[string][]*message{}
	for _, a := range copies {
		earlier := times[said{a.text, a.from}]
		if earlier > 0 && !isReused {
			continue
		}
		times[said{a.text, a.from}]++
		if earlier == len(byText[a.text]) {
			m := &message{text: a.text, at: a.at, order: a.order}
			merged, byText[a.text] = append(merged, m), append(byText[a.text], m)
		}
		m := byText[a.text][earlier]
		m.senders = append(m.senders, a.from)
	}
	return merged
}
