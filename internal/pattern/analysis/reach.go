package analysis

import (
	"slices"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/syntax"
)

const (
	// reachSteps is the budget for one router's rules: a tenth of a second or so.
	reachSteps = 3_000_000
	// solverStepCost is about how many of the matcher's steps one of the solver's takes.
	solverStepCost = 3
	// samplesPerRule is how many of a rule's alternatives are tried before any automaton is built.
	samplesPerRule = 4
)

// A Verdict is what was proved of a rule.
type Verdict uint8

// Sound is also the verdict where a pattern is beyond what can be proved.
const (
	Sound             Verdict = iota
	MatchesNothing            // but perhaps the empty text, which no rule sees
	MatchesEverything         // but perhaps a text of line breaks only
	Shadowed                  // whatever it matches, an earlier rule matches
	Unchecked                 // the budget ran out
)

// A Reach says which texts a rule can win.
type Reach struct {
	Verdict Verdict
	By      []int // if Shadowed: earlier rules that together take all its texts
}

// Reaches judges each rule of a router. For a sound router it seldom builds an
// automaton: one text that a rule wins, and one that it misses, are proof enough.
func (l *Linter) Reaches(patterns []*pattern.Pattern) []Reach {
	reaches := make([]Reach, len(patterns))
	var s *solver
	for rule, p := range patterns {
		if l.spent() {
			reaches[rule].Verdict = Unchecked
			continue
		}
		wins := l.winsSample(patterns[:rule+1])
		misses := l.missesSample(p)
		if wins && misses {
			continue
		}
		if s == nil {
			// The solver's last rule matches any text that is more than line breaks.
			dot, _ := pattern.Compile(".", syntax.Java17)
			s = newSolver(append(slices.Clip(patterns), dot), reachSteps)
		}
		if !wins {
			reaches[rule] = s.reach(rule)
		}
		if !misses && reaches[rule].Verdict == Sound && s.covers([]int{rule}, len(patterns)) {
			reaches[rule].Verdict = MatchesEverything
		}
		if s.steps < 0 && reaches[rule].Verdict == Sound {
			reaches[rule].Verdict = Unchecked
		}
	}
	if s != nil {
		l.work += solverStepCost * int64(reachSteps-s.steps)
	}
	return reaches
}

func (l *Linter) winsSample(patterns []*pattern.Pattern) bool {
	p, earlier := patterns[len(patterns)-1], patterns[:len(patterns)-1]
	var last string
	pr := l.prober()
	for variant := range samplesPerRule {
		text, evident := sample(p.Tree(), variant)
		if text == "" {
			text, evident = "x", false
		}
		// A sample that was cut short will not match, and to find that out is costly.
		if text == last || !evident && len(text) >= maxSample/2 {
			break
		}
		last = text
		pr.charge(int64(len(text)))
		chars := charsOf(text)
		taken := func(p *pattern.Pattern) bool { return spellable(p.Tree().Root, chars) && !pr.misses(p, text) }
		if (evident || pr.matches(p, text)) && !slices.ContainsFunc(earlier, taken) {
			return true
		}
	}
	return false
}

func (l *Linter) missesSample(p *pattern.Pattern) bool {
	pr := l.prober()
	return !spellable(p.Tree().Root, []rune{'~'}) || pr.misses(p, "~") || pr.misses(p, "x") || pr.misses(p, "~ x 1\n~")
}

func charsOf(text string) []rune {
	var chars []rune
	for _, c := range text {
		if !slices.Contains(chars, c) {
			chars = append(chars, c)
		}
	}
	return chars
}

// spellable reports whether n may match a text made of chars. It is far cheaper
// than a search of a long text, and rules out most.
func spellable(n *syntax.Node, chars []rune) bool {
	switch n.Op {
	case syntax.OpChar:
		return !n.Regular() || slices.ContainsFunc(chars, n.Set().Contains)
	case syntax.OpAlternate:
		return slices.ContainsFunc(n.Sub, func(sub *syntax.Node) bool { return spellable(sub, chars) })
	case syntax.OpConcat, syntax.OpGroup, syntax.OpAtomic:
		return !slices.ContainsFunc(n.Sub, func(sub *syntax.Node) bool { return !spellable(sub, chars) })
	case syntax.OpRepeat:
		return n.Min == 0 || spellable(n.Sub[0], chars)
	}
	return true
}

func (s *solver) reach(rule int) Reach {
	if s.covers(nil, rule) {
		return Reach{Verdict: MatchesNothing}
	}
	var by []int
	for _, a := range s.rules[rule] {
		answer := s.solve([]*atom{a}, func(a *atom) bool { return a.rules[0] < rule })
		if answer.outcome != impossible {
			return Reach{}
		}
		for _, cause := range answer.because {
			by = append(by, cause.rules[0])
		}
	}
	if len(by) == 0 {
		return Reach{Verdict: MatchesNothing}
	}
	slices.Sort(by)
	by = slices.Compact(by)
	// The proof may have leaned on rules that it can do without.
	for i := len(by) - 1; i >= 0 && len(by) > 1; i-- {
		if fewer := slices.Delete(slices.Clone(by), i, i+1); s.covers(fewer, rule) {
			by = fewer
		}
	}
	return Reach{Verdict: Shadowed, By: by}
}

// covers reports whether one of rules is proved to match wherever rule does.
func (s *solver) covers(rules []int, rule int) bool {
	covering := func(a *atom) bool {
		return slices.ContainsFunc(a.rules, func(r int) bool { return slices.Contains(rules, r) })
	}
	return !slices.ContainsFunc(s.rules[rule], func(a *atom) bool {
		return s.solve([]*atom{a}, covering).outcome != impossible
	})
}

// HasEmptyAlternative reports whether a | has nothing on one side, at the top
// of the pattern or in a group that is all of it.
func HasEmptyAlternative(p *pattern.Pattern) bool {
	n := ungrouped(p.Tree().Root)
	return n.Op == syntax.OpAlternate &&
		slices.ContainsFunc(n.Sub, func(sub *syntax.Node) bool { return sub.Op == syntax.OpEmpty })
}
