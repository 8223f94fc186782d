package simulate

import "routerctl/plan"

// Memo keeps what was worked out about a conversation's messages, so that each
// turn costs only the work for its new ones. It serves requests whose Messages
// extend one slice, and starts afresh for any other. The zero value is ready.
// It is not safe for concurrent use, and the messages must not change meanwhile.
type Memo struct {
	messages []Message
	// whole counts the messages before the first one that is cut.
	whole     int
	histories map[historyKind]*history
}

// historyKind is all that decides how messages are cut into turns.
type historyKind struct{ contentBlocks, skipsEmpty bool }

// memo returns the request's Memo, brought up to its messages.
func (r *Request) memo() *Memo {
	m := r.Memo
	if m == nil {
		m = &Memo{}
	}
	known := len(m.messages)
	if known > len(r.Messages) || known > 0 && &m.messages[0] != &r.Messages[0] {
		*m = Memo{}
	}
	m.messages = r.Messages
	return m
}

// firstCut returns the Cut of the first message that has one.
func (m *Memo) firstCut() string {
	for ; m.whole < len(m.messages); m.whole++ {
		if cut := m.messages[m.whole].Cut; cut != "" {
			return cut
		}
	}
	return ""
}

// historyFor returns the messages as a model sends them after its prompt.
func (m *Memo) historyFor(model *chatModel, profile *plan.Profile) *history {
	kind := historyKind{contentBlocks: profile.ContentBlocks, skipsEmpty: len(model.prompt) > 0}
	h := m.histories[kind]
	if h == nil {
		if m.histories == nil {
			m.histories = map[historyKind]*history{}
		}
		h = &history{turns: make([]turn, 0, len(m.messages))}
		m.histories[kind] = h
	}
	for _, message := range m.messages[h.read:] {
		if !kind.skipsEmpty || followsPrompt(message, profile) {
			h.add(turn{message: message, pieces: piecesOf(message, profile)})
		}
	}
	h.read = len(m.messages)
	return h
}
