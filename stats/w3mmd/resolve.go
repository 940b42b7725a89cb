package w3mmd

import (
	"cmp"
	"maps"
	"slices"
)

// resolve gives each message once, in the order in which it counts, and for
// each sender the ids on which the vote went against them.
func resolve(arrivals []arrival) (messages []*message, dissent map[*sender][]int) {
	byID := map[int][]int{}
	for i, a := range arrivals {
		byID[a.id] = append(byID[a.id], i)
	}
	dissent = map[*sender][]int{}
	firstArrival := map[*message]int{}
	numbered := true
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		isReused := reused(arrivals, byID[id])
		texts := merge(arrivals, byID[id], isReused, firstArrival)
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
		slices.SortFunc(messages, func(a, b *message) int { return cmp.Compare(firstArrival[a], firstArrival[b]) })
	}
	return messages, dissent
}

// reused tells whether a map sends many messages under this one id. A minority
// of the id's senders cannot make it seem so, and thereby escape the vote.
func reused(arrivals []arrival, copies []int) bool {
	first, several := map[*sender]string{}, map[*sender]bool{}
	for _, i := range copies {
		a := arrivals[i]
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
func merge(arrivals []arrival, copies []int, isReused bool, firstArrival map[*message]int) []*message {
	type said struct {
		text string
		by   *sender
	}
	var merged []*message
	times, byText := map[said]int{}, map[string][]*message{}
	for _, i := range copies {
		a := arrivals[i]
		earlier := times[said{a.text, a.from}]
		if earlier > 0 && !isReused {
			continue
		}
		times[said{a.text, a.from}]++
		if earlier == len(byText[a.text]) {
			m := &message{id: a.id, text: a.text, at: a.at}
			merged, byText[a.text], firstArrival[m] = append(merged, m), append(byText[a.text], m), i
		}
		m := byText[a.text][earlier]
		m.senders = append(m.senders, a.from)
	}
	return merged
}
