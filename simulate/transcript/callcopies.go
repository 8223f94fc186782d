package transcript

import (
	"cmp"
	"slices"
)

// How the copies of one call are found. Equal text alone never makes a copy.

const (
	// neighbours is how far on either side, in order of time, a copy is looked for.
	neighbours = 16
	// maxNesting is far above the depth of an agent's spans, and ends a loop of parents.
	maxNesting = 64
)

func (s *callStore) mergeCopies() {
	s.join(ofStanding(func(m *mark) uint64 { return m.self }), s.mergeRepeats)
	s.join(func(m *mark) uint64 {
		if !m.nested || m.fate == asCopy {
			return 0
		}
		return m.trace
	}, s.mergeWithinTrace)
	s.join(ofStanding(func(m *mark) uint64 { return m.response }), s.mergeRepeats)
}

// ofStanding limits a key to the calls that nothing has absorbed.
func ofStanding(key func(*mark) uint64) func(*mark) uint64 {
	return func(m *mark) uint64 {
		if !m.standing() {
			return 0
		}
		return key(m)
	}
}

// adopt makes other, and all that it holds, part of home's record.
func (s *callStore) adopt(home, other *mark, as fate) {
	other.fate, other.home = as, home.index
	home.next, other.next = other.next, home.next
	s.put(home)
	s.put(other)
}

// absorb makes other a copy of call, which takes from it what it lacks.
func (s *callStore) absorb(call, other *mark) {
	// A framework such as smolagents passes tool results on as the user's words.
	knowsResults := other.rank == call.rank && other.depth > 0 && call.depth == 0
	if other.rank > call.rank || knowsResults {
		call.wording, call.textAt = other.wording, other.textAt
	} else if call.sameText(other) && call.opening == 0 && !call.final {
		call.opening, call.final = other.opening, other.final
	}
	if !call.hasUsage() {
		call.input, call.output = other.input, other.output
		call.usageAt = other.usageAt
	}
	call.session = cmp.Or(call.session, other.session)
	call.response = cmp.Or(call.response, other.response)
	call.follows = cmp.Or(call.follows, other.follows)
	s.adopt(call, other, asCopy)
}

// mergeRepeats takes calls that share an id. Some servers reuse their ids, so
// neither the times nor the texts may tell the calls apart.
func (s *callStore) mergeRepeats(group []mark) {
	slices.SortFunc(group, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.asked, b.asked), byStart(a, b))
	})
	var kept []*mark
	for i := range group {
		m := &group[i]
		recent := kept[max(0, len(kept)-neighbours):]
		found := slices.IndexFunc(recent, func(k *mark) bool {
			return k.simultaneous(m) && !k.otherText(m) && !k.otherResponse(m)
		})
		switch {
		case found < 0:
			kept = append(kept, m)
		case m.rank > recent[found].rank:
			// Its trace is the one that the call's rounds will share.
			s.absorb(m, recent[found])
			recent[found] = m
		default:
			s.absorb(recent[found], m)
		}
	}
}

func (s *callStore) mergeWithinTrace(group []mark) {
	slices.SortFunc(group, byStart)
	var calls []*mark
	spans := make(map[uint64]*mark, len(group))
	for i := range group {
		m := &group[i]
		if m.standing() {
			calls = append(calls, m)
		}
		if m.self != 0 && (spans[m.self] == nil || m.standing()) {
			spans[m.self] = m
		}
	}
	if len(calls) > 1 {
		s.mergeWrappers(calls, spans)
		s.mergeWordless(calls)
	}
}

// mergeWrappers folds each call that only wraps others into one of them, from the inside out.
func (s *callStore) mergeWrappers(calls []*mark, spans map[uint64]*mark) {
	type nest struct {
		call, outer *mark
		level       int
	}
	nests := make([]nest, len(calls))
	for i, call := range calls {
		n := nest{call: call}
		for up := spans[call.parent]; up != nil && up != call && n.level < maxNesting; up = spans[up.parent] {
			if n.level++; n.outer == nil && up.standing() {
				n.outer = up
			}
		}
		nests[i] = n
	}
	slices.SortStableFunc(nests, func(a, b nest) int { return b.level - a.level })
	inside := map[*mark][]*mark{}
	for _, n := range nests {
		inner := slices.DeleteFunc(inside[n.call], func(m *mark) bool { return m == n.call || !m.standing() })
		if wrapped := wrappedCall(n.call, inner); wrapped != nil {
			s.absorb(wrapped, n.call)
		} else {
			inner = []*mark{n.call}
		}
		if n.outer != nil {
			inside[n.outer] = append(inside[n.outer], inner...)
		}
	}
}

// wrappedCall returns the inner call that outer repeats. It returns nil for a
// real call, whose tools or sub-agents made the inner ones.
func wrappedCall(outer *mark, inner []*mark) *mark {
	if len(inner) == 0 {
		return nil
	}
	var input, output int64
	var alike *mark
	for _, m := range inner {
		input, output = input+int64(m.input), output+int64(m.output)
		switch {
		case outer.response != 0 && outer.response == m.response:
			return m
		case alike != nil || outer.otherResponse(m):
		case outer.sameText(m), outer.sameUsage(m):
			alike = m
		case !outer.otherText(m) && (!m.hasUsage() || m.input == outer.input || m.output == outer.output):
			alike = m
		}
	}
	sumsUp := len(inner) > 1 && input == int64(outer.input) && output == int64(outer.output)
	if alike == nil && (sumsUp || !outer.hasUsage() && outer.response == 0) {
		return inner[0]
	}
	return alike
}

// mergeWordless folds a span without messages into one that has them, from the
// same moment of its trace: an SDK's own span may stand beside an instrumentor's.
func (s *callStore) mergeWordless(calls []*mark) {
	for i, m := range calls {
		if !m.standing() || m.rank != textAbsent {
			continue
		}
		for _, other := range calls[max(0, i-neighbours):min(len(calls), i+1+neighbours)] {
			agrees := !m.hasUsage() || !other.hasUsage() || m.input == other.input
			if other.standing() && other.rank > textAbsent && agrees && m.simultaneous(other) &&
				!m.otherResponse(other) {
				s.absorb(other, m)
				break
			}
		}
	}
}
