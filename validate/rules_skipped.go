package validate

import (
	"fmt"
	"strings"
)

var lintsNotRun = &Check{
	Code:     "lints-not-run",
	Severity: Note,
	Doc: "Some lints were not run to their end, because the patterns are too costly to " +
		"reason about. The lints of a job share a budget of about half a second, counted " +
		"in steps, so the answer is the same on every machine. Errors are always looked for.",
}

// skippedLints holds the lints that gave up on a router, and on which of its rules.
type skippedLints struct {
	codes, rules map[string]bool
}

func (p *pass) skip(rule compiledRule, checks ...*Check) {
	if p.skipped.codes == nil {
		p.skipped = skippedLints{codes: map[string]bool{}, rules: map[string]bool{}}
	}
	p.skipped.rules[rule.Key.Text] = true
	for _, check := range checks {
		p.skipped.codes[check.Code] = true
	}
}

var unfinishedLints = checker{
	Stage:   routerLints,
	Reports: []*Check{lintsNotRun},
	Run:     noteSkippedLints,
}

func noteSkippedLints(p *pass) {
	for _, rule := range p.compiled {
		if !p.skipped.rules[rule.Key.Text] {
			continue
		}
		rules := "this rule"
		if later := len(p.skipped.rules) - 1; later > 0 {
			rules += fmt.Sprintf(" and %d more", later)
		}
		p.report(lintsNotRun, rule.Value, "the patterns are too costly, so %s went unchecked for %s",
			rules, strings.Join(sortedKeys(p.skipped.codes), ", ")).
			hint("lower the largest counts in the job's patterns, or split the longest")
		return
	}
}
