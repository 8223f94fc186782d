package replay

import (
	"strings"
	"sync"

	"routerctl/internal/pattern"
	"routerctl/internal/runfile"
	"routerctl/plan"
)

// patternsOf compiles a side's rules, by the reason that each gives, once a request has moved.
func patternsOf(side *Side) func() map[string]*pattern.Pattern {
	return sync.OnceValue(func() map[string]*pattern.Pattern {
		patterns := map[string]*pattern.Pattern{}
		for _, rule := range side.Router.Strategy.Rules {
			// The simulator has refused a pattern that does not compile.
			patterns["matched rule: "+rule.Pattern], _ = pattern.Compile(rule.Pattern, dialectOf(side))
		}
		return patterns
	})
}

func dialectOf(side *Side) pattern.Dialect {
	if side.Router.Language == plan.Python {
		return pattern.Python
	}
	dialect, known := pattern.ForJDK(side.JDK)
	if !known {
		dialect, _ = pattern.ForJDK(plan.DefaultJDK)
	}
	return dialect
}

// noteMatches gives a decision that moved the words by which each side's rule won.
func (r *routing) noteMatches(l *lane, d *runfile.Decision) {
	if !d.Moved() || d.Baseline.Kind == runfile.LabelBaseline {
		return
	}
	d.Matched = l.matched(string(d.Reason), d.Text)
	if l.against >= 0 {
		d.Baseline.Matched = r.lanes[l.against].matched(d.Baseline.Reason, d.Text)
	}
}

// matched returns the start of what the rule behind a reason finds in a text, or "".
func (l *lane) matched(reason, text string) string {
	rule := l.patterns()[reason]
	if rule == nil {
		return ""
	}
	start, end, err := rule.Find(text)
	if err != nil || start < 0 {
		return ""
	}
	const longest = 40
	words := strings.TrimSpace(text[start:end])
	letters := 0
	for at := range words {
		if letters == longest {
			return words[:at] + "…"
		}
		letters++
	}
	return words
}
