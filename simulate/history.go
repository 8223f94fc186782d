package simulate

import "slices"

// history is a conversation's turns, indexed so that max_context_chars can be
// applied without visiting those that it drops.
type history struct {
	// read counts the messages behind turns, and indexed the turns behind the rest.
	read, indexed int
	turns         []turn
	// system lists the system turns, which are always kept, and systemSize adds them up.
	system     []int
	systemSize int
	// optional lists the other turns that have something to show.
	optional []optionalTurn
}

type optionalTurn struct {
	place, size int
	// smaller is the nearest earlier optional turn of a smaller size, or -1.
	smaller int
}

func (h *history) add(t turn) { h.turns = append(h.turns, t) }

// index covers every turn but the last, which is always kept.
func (h *history) index() {
	for ; h.indexed < len(h.turns)-1; h.indexed++ {
		t := &h.turns[h.indexed]
		size := t.size()
		if t.message.Role == System {
			h.system = append(h.system, h.indexed)
			h.systemSize += size
		} else if len(t.pieces) > 0 {
			smaller := h.latestWithin(len(h.optional)-1, size-1)
			h.optional = append(h.optional, optionalTurn{place: h.indexed, size: size, smaller: smaller})
		}
	}
}

// latestWithin returns the last optional turn up to from that has at most this size, or -1.
func (h *history) latestWithin(from, size int) int {
	for from >= 0 && h.optional[from].size > size {
		from = h.optional[from].smaller
	}
	return from
}

// fit returns the places of the turns to show in so many characters, and whether
// any is dropped. From the newest back, each turn that still fits is kept.
func (h *history) fit(room int) (kept []int, truncated bool) {
	if len(h.turns) == 0 {
		return nil, false
	}
	h.index()
	last := len(h.turns) - 1
	room -= h.systemSize + h.turns[last].size()
	// Where the pinned turns alone are too long, even an empty one counts as dropped.
	truncated = room < 0 && len(h.system) < last
	for i := h.latestWithin(len(h.optional)-1, room); i >= 0; i = h.latestWithin(i-1, room) {
		kept = append(kept, h.optional[i].place)
		room -= h.optional[i].size
	}
	truncated = truncated || len(kept) < len(h.optional)
	kept = append(append(kept, h.system...), last)
	slices.Sort(kept)
	return kept, truncated
}
