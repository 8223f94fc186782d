package learn

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// ruleSearch adds and drops terms greedily, and reorders rules, to raise the
// worth of the training rows' routes. It supposes that a term for a row's best
// rule is sometimes missed, as in a new wording, and so rewards a second one.
type ruleSearch struct {
	*ruleList
	// missed[n] is the chance that n terms are all missed.
	missed []float64
	// states is indexed like the index's rows, and is nil outside the training rows.
	states []*rowState
	// gains holds what adding each term would bring, and barred those that may not be added.
	gains  []float64
	barred []bool
	// hope is how much of its best worth a row counts for while no rule matches it.
	hope float64
	// minGain is the least for which a term is worth reading.
	minGain float64
	bytes   int
	// before and after are scratch space, with an entry for each rule.
	before, after []float64
}

type rowState struct {
	// worth holds what each rule's candidate earns beyond the default model.
	worth   []float32
	matches []uint16
	best    int
}

// unmatched returns the chance that a rule misses a row, if so many of its terms are in it.
func (s *ruleSearch) unmatched(state *rowState, rule int, terms uint16) float64 {
	if rule == state.best || terms == 0 {
		return s.missed[terms]
	}
	return 0
}

// addition returns how much likelier one more term makes that match.
func (s *ruleSearch) addition(state *rowState, rule int, terms uint16) float64 {
	return s.unmatched(state, rule, terms) - s.unmatched(state, rule, terms+1)
}

// fitRules fits rules to some rows of an index, given what each candidate is worth on each.
func (t *task) fitRules(index *termIndex, train []int, worth func(row, candidate int) float64, miss float64) *ruleList {
	s := &ruleSearch{
		ruleList: &ruleList{task: t, index: index},
		states:   make([]*rowState, len(index.rows)),
		before:   make([]float64, len(t.taught)),
		after:    make([]float64, len(t.taught)),
	}
	s.missed = []float64{1}
	for n := range min(t.MaxTerms, len(index.terms)) + 1 {
		s.missed = append(s.missed, s.missed[n]*miss)
	}
	var stakes float64
	for _, at := range train {
		state := &rowState{matches: make([]uint16, len(t.taught))}
		for _, candidate := range t.taught {
			state.worth = append(state.worth, float32(worth(at, candidate)-worth(at, t.Default)))
		}
		state.best = slices.Index(state.worth, slices.Max(state.worth))
		stakes += float64(slices.Max(state.worth) - slices.Min(state.worth))
		s.states[at] = state
	}
	s.bytes = index.frameBytes(t)
	s.assignTerms()

	s.order = ranked(s.clarity())
	// Early rounds count on later terms for the rows that are left, so they take
	// only precise terms. A broad one, taken first, would block the rules after it.
	hopes := []float64{0.8, 0.6, 0.4, 0.2, 0, 0}
	if len(t.taught) == 2 {
		hopes = []float64{0.5, 0, 0}
	}
	for _, s.hope = range hopes {
		// A term must set more than one row right.
		s.minGain = 1.2*(1-miss)*(1-s.hope)*stakes/float64(len(train)) + tiny
		s.countGains()
		s.grow()
		s.reorder()
	}
	return s.ruleList
}

// assignTerms gives each term to the rule that does best on its rows.
func (s *ruleSearch) assignTerms() {
	s.ruleOf = make([]uint8, len(s.index.terms))
	totals := make([]float64, len(s.taught))
	for id, rows := range s.index.rowsOf {
		clear(totals)
		for _, at := range rows {
			if state := s.states[at]; state != nil {
				for rule, worth := range state.worth {
					totals[rule] += float64(worth)
				}
			}
		}
		s.ruleOf[id] = uint8(best(totals))
	}
}

func (s *ruleSearch) training() iter.Seq2[int, *rowState] {
	return func(yield func(int, *rowState) bool) {
		for at, state := range s.states {
			if state != nil && !yield(at, state) {
				return
			}
		}
	}
}

// effects fills in and returns, for each rule, how much more a row is worth if
// the rule matches it than if it does not.
func (s *ruleSearch) effects(state *rowState, into []float64) []float64 {
	later := s.hope * float64(state.worth[state.best])
	for _, rule := range slices.Backward(s.order) {
		into[rule] = float64(state.worth[rule]) - later
		later += (1 - s.unmatched(state, rule, state.matches[rule])) * into[rule]
	}
	reached := 1.0
	for _, rule := range s.order {
		into[rule] *= reached
		reached *= s.unmatched(state, rule, state.matches[rule])
	}
	return into
}

// additions fills in what a row gains from one more term in each rule.
func (s *ruleSearch) additions(state *rowState, into []float64) {
	for rule, effect := range s.effects(state, into) {
		into[rule] = effect * s.addition(state, rule, state.matches[rule])
	}
}

func (s *ruleSearch) countGains() {
	s.gains = make([]float64, len(s.ruleOf))
	s.barred = make([]bool, len(s.ruleOf))
	for _, id := range s.chosen {
		s.barred[id] = true
	}
	for at, state := range s.training() {
		s.additions(state, s.after)
		for _, id := range s.index.ofRow[at] {
			s.gains[id] += s.after[s.ruleOf[id]]
		}
	}
}

// value returns what dropping a term in use would lose.
func (s *ruleSearch) value(id int32) (total float64) {
	rule := s.ruleOf[id]
	for _, at := range s.index.rowsOf[id] {
		if state := s.states[at]; state != nil {
			others := state.matches[rule] - 1
			total += s.effects(state, s.after)[rule] * s.addition(state, int(rule), others)
		}
	}
	return total
}

// grow adds the best term for as long as there is room, or a worse one to make way.
func (s *ruleSearch) grow() {
	values := map[int32]float64{}
	for _, id := range slices.Clone(s.chosen) {
		values[id] = s.value(id)
		if values[id] < s.minGain {
			s.drop(id)
		}
	}
	weakest := slices.SortedStableFunc(slices.Values(s.chosen), func(a, b int32) int {
		return cmp.Compare(values[a], values[b])
	})
	for id := s.bestTerm(); id >= 0; id = s.bestTerm() {
		if len(s.chosen) < s.MaxTerms && s.bytes+s.size(id) <= s.MaxRuleBytes {
			s.add(id)
			continue
		}
		if len(weakest) == 0 || values[weakest[0]] >= s.gains[id] {
			return
		}
		if slices.Contains(s.chosen, weakest[0]) && s.value(weakest[0]) < s.gains[id] {
			s.drop(weakest[0])
		}
		weakest = weakest[1:]
	}
}

// bestTerm returns the term that gains most, or -1. Of equals it takes the
// plainest kind, a word before a phrase, and then the longer.
func (s *ruleSearch) bestTerm() int32 {
	const equal = 1e-6
	found, most := -1, s.minGain
	for id, gain := range s.gains {
		if gain < most*(1-equal) || s.barred[id] {
			continue
		}
		if found < 0 || gain > most*(1+equal) || plainer(s.index.terms[id], s.index.terms[found]) {
			found, most = id, gain
		}
	}
	return int32(found)
}

func plainer(a, b term) bool {
	switch {
	case a.kind != b.kind:
		return a.kind < b.kind
	case strings.Contains(a.text, " ") != strings.Contains(b.text, " "):
		return strings.Contains(b.text, " ")
	}
	return len(a.text) > len(b.text)
}

// size is an upper bound on a term's bytes in a serialized plan, escapes included.
func (s *ruleSearch) size(id int32) int {
	t := s.index.terms[id]
	if t.kind == anywhere {
		return 3*len(t.text) + 1
	}
	return len(t.text) + 1
}

// add uses a term, unless its rule has a wider form of it. Narrower forms go, if it beats them.
func (s *ruleSearch) add(id int32) {
	s.barred[id] = true
	siblings := slices.DeleteFunc(slices.Clone(s.chosen), func(other int32) bool {
		return s.ruleOf[other] != s.ruleOf[id]
	})
	if slices.ContainsFunc(siblings, func(other int32) bool { return s.index.covers(other, id) }) {
		return
	}
	narrower := slices.DeleteFunc(siblings, func(other int32) bool { return !s.index.covers(id, other) })
	var lost float64
	for _, other := range narrower {
		s.drop(other)
		lost += s.gains[other]
	}
	if s.gains[id] > lost+tiny {
		s.use(id)
		return
	}
	for _, other := range narrower {
		s.use(other)
	}
}

func (s *ruleSearch) use(id int32) {
	s.chosen = append(s.chosen, id)
	s.count(id, 1)
}

func (s *ruleSearch) drop(id int32) {
	s.chosen = slices.DeleteFunc(s.chosen, func(other int32) bool { return other == id })
	s.count(id, -1)
}

// count changes the matches of a term's rows, and the gains of the terms in them.
func (s *ruleSearch) count(id int32, change int) {
	s.bytes += change * s.size(id)
	for _, at := range s.index.rowsOf[id] {
		state := s.states[at]
		if state == nil {
			continue
		}
		s.additions(state, s.before)
		state.matches[s.ruleOf[id]] += uint16(change)
		s.additions(state, s.after)
		for _, other := range s.index.ofRow[at] {
			rule := s.ruleOf[other]
			s.gains[other] += s.after[rule] - s.before[rule]
		}
	}
}
