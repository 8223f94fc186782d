package transcript

import (
	"cmp"
	"slices"
)

// branches gives the pieces of one conversation: usually one, but one for each
// user turn if each has its own labels, or its own line of earlier messages.
type branches struct {
	text     string
	messages storedMessages
	// parents and answers hold each message's predecessor and first successor, or -1.
	parents, answers []int
	// pending are the user messages still to give; nil gives the conversation whole.
	pending []int
	given   int
}

func newBranches(text string, messages storedMessages, options *Options) *branches {
	if !slices.ContainsFunc(messages, func(m storedMessage) bool { return m.order == unordered }) {
		newestFirst := slices.IsSortedFunc(messages, func(a, b storedMessage) int {
			return cmp.Compare(b.order, a.order)
		})
		if newestFirst && messages[0].order > messages[len(messages)-1].order {
			// In an export that starts with the newest, so do messages of the same second.
			slices.Reverse(messages)
		}
		slices.SortStableFunc(messages, func(a, b storedMessage) int { return cmp.Compare(a.order, b.order) })
	}
	b := &branches{text: text, messages: messages}
	labelled := len(options.Fields) > 0 && !options.LastTurn
	linked := slices.ContainsFunc(messages, func(m storedMessage) bool { return m.parent != 0 })
	if !labelled && !linked {
		return b
	}
	if forks := b.link(); !forks && !labelled {
		return b
	}
	followed := make([]bool, len(messages))
	for i, m := range slices.Backward(messages) {
		if parent := b.parents[i]; parent >= 0 && (m.user || followed[i]) {
			followed[parent] = true
		}
		if m.user && (!options.LastTurn || !followed[i]) {
			b.pending = append(b.pending, i)
		}
	}
	slices.Reverse(b.pending)
	return b
}

// link finds each message's parent, which is the one before it unless it names
// an earlier one. It reports whether the conversation forks.
func (b *branches) link() (forks bool) {
	places := map[uint64]int{}
	for i, m := range b.messages {
		parent, named := places[m.parent]
		if !named || m.parent == 0 {
			parent = i - 1
		}
		places[m.id] = i
		b.parents, b.answers = append(b.parents, parent), append(b.answers, -1)
		forks = forks || parent != i-1
		if parent >= 0 && b.answers[parent] < 0 {
			b.answers[parent] = i
		}
	}
	return forks
}

func (b *branches) next() (piece, bool) {
	if b == nil || b.given >= max(1, len(b.pending)) {
		return piece{}, false
	}
	t := &thread{lastOnly: b.pending != nil, continued: b.given > 0}
	b.given++
	if b.pending == nil {
		for _, m := range b.messages {
			t.messages = append(t.messages, m.text)
		}
		return piece{line: b.messages.firstLine(), text: b.text, thread: t}, true
	}
	turn := b.pending[b.given-1]
	for i := turn; i >= 0; i = b.parents[i] {
		t.messages = append(t.messages, b.messages[i].text)
	}
	slices.Reverse(t.messages)
	for i := b.answers[turn]; i >= 0 && !b.messages[i].user; i = b.answers[i] {
		t.messages = append(t.messages, b.messages[i].text)
	}
	return piece{line: b.messages[turn].line, text: b.text, thread: t}, true
}
