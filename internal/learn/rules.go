package learn

import (
	"slices"

	"routerctl/plan"
)

// ruleSet is rules as a plan holds them.
type ruleSet struct {
	rules []plan.Rule
	terms int
}

// ruleList is rules while they are fitted. It names a rule by its place in task.taught.
type ruleList struct {
	*task
	index *termIndex
	// order lists the rules by priority, and chosen holds the terms in use.
	order  []int
	chosen []int32
	// ruleOf holds the rule that each term speaks for.
	ruleOf []uint8
}

// route returns the candidate for some of the index's rows.
func (l *ruleList) route(rows []int) []uint8 {
	priority := l.priorities()
	choices := always(l.Default, len(rows))
	for i, at := range rows {
		if first := l.firstMatch(int32(at), priority); first < len(l.order) {
			choices[i] = uint8(l.taught[l.order[first]])
		}
	}
	return choices
}

// priorities returns the place of each term's rule, or one past the last if it is not in use.
func (l *ruleList) priorities() []int {
	priority := slices.Repeat([]int{len(l.order)}, len(l.ruleOf))
	for _, id := range l.chosen {
		priority[id] = slices.Index(l.order, int(l.ruleOf[id]))
	}
	return priority
}

func (l *ruleList) firstMatch(at int32, priority []int) int {
	first := len(l.order)
	for _, id := range l.index.ofRow[at] {
		first = min(first, priority[id])
	}
	return first
}

// written returns the patterns, without the terms that earlier rules always get to first.
func (l *ruleList) written() (set ruleSet) {
	priority := l.priorities()
	for place, rule := range l.order {
		wins := func(at int32) bool { return l.firstMatch(at, priority) == place }
		terms := slices.DeleteFunc(slices.Clone(l.chosen), func(id int32) bool {
			return priority[id] != place || !slices.ContainsFunc(l.index.rowsOf[id], wins)
		})
		if len(terms) > 0 {
			set.rules = append(set.rules, plan.Rule{Model: l.Candidates[l.taught[rule]], Pattern: l.index.pattern(terms)})
			set.terms += len(terms)
		}
	}
	return set
}
