package pattern

import (
	"slices"
	"sync"

	"routerctl/internal/pattern/automaton"
)

// The memory for one router's automata, however many goroutines use them. A
// thousand keywords take about 2 MiB of the shared part.
const (
	sharedRoom = 8 << 20
	checksRoom = 8 << 20 // divided among the branches that have a DFA of their own
)

// Rules finds the first of a list of patterns that matches a text. It is safe
// for concurrent use.
//
// One pass of one DFA settles every branch that is made of words and short
// counts. For any other branch that pass looks for the rarest part, and only if
// the part is there, and no earlier rule has won, is the branch checked: by
// counting if it is a length rule, else by a DFA of its own. The backtracker
// runs last, for what no automaton can follow, once a relaxed form has matched.
type Rules struct {
	patterns []*Pattern
	shared   *automaton.DFA // nil if no branch has a trigger
	checks   []check        // in the order of the rules
}

// A check decides one branch that the shared DFA cannot.
type check struct {
	rule   int
	flag   uint64 // of the branch's trigger; 0 if it has none
	exact  bool
	length *automaton.Length
	needs  []func() *automaton.DFA
}

// NewRules prepares patterns, which may be of different dialects.
func NewRules(patterns []*Pattern) *Rules { return newRules(patterns, sharedRoom, checksRoom) }

func newRules(patterns []*Pattern, sharedRoom, checksRoom int) *Rules {
	r := &Rules{patterns: slices.Clone(patterns)}
	var goals []automaton.Goal
	automata := 0 // read only after the loop, when one is first used
	for rule, p := range patterns {
		branches := automaton.Branches(p.Tree())
		var checks []check
		var plain []*automaton.Expr
		for _, branch := range branches {
			trigger, whole := branch.Trigger()
			if whole {
				plain = append(plain, trigger)
				continue
			}
			c := check{rule: rule, exact: branch.Exact, length: branch.Length()}
			if trigger != nil {
				// Branches that share a flag are merely checked more often.
				c.flag = 1 << ((len(r.checks) + len(checks)) % 64)
				goals = append(goals, automaton.Goal{Expr: trigger, Rule: rule, Flag: c.flag})
			}
			for _, need := range branch.Needs {
				automata++
				c.needs = append(c.needs, sync.OnceValue(func() *automaton.DFA {
					return automaton.NewDFA(automaton.Compile(automaton.Goal{Expr: need}), checksRoom/automata)
				}))
			}
			if c.exact {
				checks = slices.Insert(checks, 0, c)
			} else {
				checks = append(checks, c)
			}
		}
		if len(plain) > 0 {
			goals = append(goals, automaton.Goal{Expr: automaton.Union(plain), Rule: rule})
		}
		r.checks = append(r.checks, checks...)
	}
	if len(goals) > 0 {
		r.shared = automaton.NewDFA(automaton.Compile(goals...), sharedRoom)
	}
	return r
}

// First returns the index of the first rule that is found anywhere in text, or
// -1. If a rule that would take priority cannot be decided, it returns that
// rule's index and an [*Undecided].
func (r *Rules) First(text string) (int, error) { return r.FirstCounting(text, new(int64)) }

// FirstCounting is First, and adds to work the steps of all but table look-ups.
func (r *Rules) FirstCounting(text string, work *int64) (int, error) {
	seen := automaton.Result{Rule: automaton.NoRule}
	var effort automaton.Effort
	if r.shared != nil {
		var ok bool
		seen, ok = r.shared.Scan(text, &effort)
		if *work += effort.Total; !ok {
			return r.backtrack(text, seen.Rule, work)
		}
	}
	ruledOut, charged := -1, -1
	for i := range r.checks {
		c := &r.checks[i]
		if c.rule >= seen.Rule {
			break
		}
		if c.rule == ruledOut || c.flag&seen.Flags != c.flag {
			continue
		}
		// The branches of a rule share one limit, however many they are.
		if c.rule != charged {
			effort, charged = automaton.Effort{}, c.rule
		}
		effort.Total = 0
		possible, certain := c.run(text, &effort)
		if *work += effort.Total; possible && !certain {
			start, _, err := r.patterns[c.rule].program().Find(text, work)
			if err != nil {
				return c.rule, err
			}
			certain, ruledOut = start >= 0, c.rule
		}
		if certain {
			return c.rule, nil
		}
	}
	if seen.Rule == automaton.NoRule {
		return -1, nil
	}
	return seen.Rule, nil
}

// backtrack answers without the automata. The rule found, if any, is known to match.
func (r *Rules) backtrack(text string, found int, work *int64) (int, error) {
	for rule, p := range r.patterns {
		if rule == found {
			return rule, nil
		}
		if start, _, err := p.program().Find(text, work); start >= 0 || err != nil {
			return rule, err
		}
	}
	return -1, nil
}

// run reports whether the branch may match text, and whether it surely does.
func (c *check) run(text string, effort *automaton.Effort) (possible, certain bool) {
	if c.length != nil {
		found := c.length.Found(text)
		return found, found
	}
	certain = c.exact
	for _, need := range c.needs {
		switch result, ok := need().Scan(text, effort); {
		case !ok:
			return true, false
		case result.Rule == automaton.NoRule:
			return false, false
		}
	}
	return true, certain
}
