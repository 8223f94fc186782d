package pattern

import (
	"math/bits"
	"slices"
	"sync"

	"routerctl/internal/pattern/automaton"
)

// Terms tells through which alternatives of its keyword lists a pattern matches. It is safe for concurrent use.
//
// A term matches where the whole pattern would if its list held nothing else. One pass of a DFA
// flags the terms whose triggers are in a text, and only those that this leaves open are tried.
type Terms struct {
	expr   string
	terms  []term
	search func() *termSearch
}

// A TermHit is a term that matches. Alone says that without it the pattern would not.
type TermHit struct {
	Term  int
	Alone bool
}

// NewTerms finds the terms of a pattern. Its automata are built when a text needs them.
func NewTerms(p *Pattern) *Terms {
	t := &Terms{expr: p.String(), terms: termsOf(p.tree)}
	t.search = sync.OnceValue(func() *termSearch { return newTermSearch(p, t.terms) })
	return t
}

// List returns the terms as they are written. It is empty for a pattern without a keyword list.
func (t *Terms) List() (texts []string) {
	for _, term := range t.terms {
		texts = append(texts, t.expr[term.span.Start:term.span.End])
	}
	return texts
}

// AppendHits appends the terms through which a text matches, or none if that cannot be decided.
// The pattern must be known to match the text.
func (t *Terms) AppendHits(hits []TermHit, text string) []TermHit {
	if len(t.terms) == 0 {
		return hits
	}
	first := len(hits)
	hits = t.search().appendMatching(hits, text)
	found := hits[first:]
	for i := range found {
		own := &t.terms[found[i].Term]
		found[i].Alone = !slices.ContainsFunc(found, func(other TermHit) bool { return t.terms[other.Term].replaces(own) })
	}
	return hits
}

// The memory for the automata of one rule's terms, and the least that one of them gets.
const (
	termsRoom = 2 << 20
	leastRoom = 32 << 10
)

type termSearch struct {
	sieve  *sieve
	probes []probe
}

// A probe decides one term.
type probe struct {
	// trigger is in every text that the term matches, or nil if nothing rare is. If whole is set, it proves a match.
	trigger *automaton.Expr
	whole   bool
	rules   func() *Rules
}

func newTermSearch(p *Pattern, terms []term) *termSearch {
	s := &termSearch{}
	room := max(leastRoom, termsRoom/len(terms))
	for _, t := range terms {
		tree := *p.tree
		tree.Root = t.narrowed
		narrowed := ofTree(&tree)
		next := probe{rules: sync.OnceValue(func() *Rules { return newRules([]*Pattern{narrowed}, room, room) })}
		next.trigger, next.whole = triggerOf(automaton.Branches(&tree))
		s.probes = append(s.probes, next)
	}
	s.sieve = newSieve(s.probes, 0, max(leastRoom, termsRoom/(1+len(terms)/flagsPerScan)))
	return s
}

func triggerOf(branches []automaton.Branch) (trigger *automaton.Expr, whole bool) {
	var triggers []*automaton.Expr
	whole = true
	for _, branch := range branches {
		trigger, proves := branch.Trigger()
		if trigger == nil {
			return nil, false
		}
		triggers = append(triggers, trigger)
		whole = whole && proves
	}
	return automaton.Union(triggers), whole
}

func (s *termSearch) appendMatching(hits []TermHit, text string) []TermHit {
	first := len(hits)
	hits, complete := s.sieve.appendFlagged(hits, text)
	// Some term matches, so a single suspect needs no trial.
	if len(hits) == first+1 {
		return hits
	}
	kept := hits[:first]
	for _, hit := range hits[first:] {
		if probe := &s.probes[hit.Term]; !probe.whole || !complete {
			rule, err := probe.rules().First(text)
			if err != nil {
				return hits[:first]
			}
			if rule < 0 {
				continue
			}
		}
		kept = append(kept, hit)
	}
	return kept
}

// flagsPerScan is how many things one scan tells apart.
const flagsPerScan = 64

// A sieve finds the terms whose triggers are in a text. If there are more terms
// than flags, each flag stands for a finer sieve.
type sieve struct {
	first int
	finer []func() *sieve
	dfa   *automaton.DFA
	// all has every flag, and always those of the terms without a trigger.
	all, always uint64
}

func newSieve(probes []probe, first, room int) *sieve {
	s := &sieve{first: first}
	size := 1
	for size*flagsPerScan < len(probes) {
		size *= flagsPerScan
	}
	var goals []automaton.Goal
	for start := 0; start < len(probes); start += size {
		group := probes[start:min(start+size, len(probes))]
		flag := uint64(1) << (start / size)
		s.all |= flag
		if size > 1 {
			s.finer = append(s.finer, sync.OnceValue(func() *sieve { return newSieve(group, first+start, room) }))
		}
		if slices.ContainsFunc(group, func(p probe) bool { return p.trigger == nil }) {
			s.always |= flag
			continue
		}
		var triggers []*automaton.Expr
		for _, p := range group {
			triggers = append(triggers, p.trigger)
		}
		goals = append(goals, automaton.Goal{Expr: automaton.Union(triggers), Flag: flag})
	}
	if goals != nil {
		s.dfa = automaton.NewDFA(automaton.Compile(goals...), min(sharedRoom, room*size))
	}
	return s
}

// appendFlagged is not complete if a scan gave up. It has then appended all of that scan's terms.
func (s *sieve) appendFlagged(hits []TermHit, text string) (_ []TermHit, complete bool) {
	flags, complete := s.always, true
	if s.dfa != nil {
		var seen automaton.Result
		seen, complete = s.dfa.Scan(text, new(automaton.Effort))
		flags |= seen.Flags
	}
	if !complete {
		flags = s.all
	}
	for ; flags != 0; flags &= flags - 1 {
		place := bits.TrailingZeros64(flags)
		if s.finer == nil {
			hits = append(hits, TermHit{Term: s.first + place})
			continue
		}
		var scanned bool
		hits, scanned = s.finer[place]().appendFlagged(hits, text)
		complete = complete && scanned
	}
	return hits, complete
}
