package validate

import (
	"strconv"
	"strings"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/analysis"
)

var (
	shadowedRule = &Check{
		Code:     "shadowed-rule",
		Severity: Warning,
		Doc: "A rule can never win, because the rules before it take every text that it " +
			"matches. This is proved over all texts, for one earlier rule or several " +
			"together. A rule that merely overlaps an earlier one is left alone.",
	}
	matchesNothing = &Check{
		Code:     "matches-nothing",
		Severity: Warning,
		Doc: "A rule's pattern matches no text. The usual cause is a `$` or `^` that was meant " +
			"as the character itself.",
	}
	matchesEverything = &Check{
		Code:     "matches-everything",
		Severity: Warning,
		Doc: "A rule's pattern matches every text, or all but those of line breaks only, so it " +
			"hides the later rules and the default. A pattern is searched for anywhere in the " +
			"text, and one that can match nothing, as with a `|` at its end, is always found.",
	}
)

var ruleReach = checker{
	Stage:   routerLints,
	Reports: []*Check{shadowedRule, matchesNothing, matchesEverything},
	Run:     lintRuleReach,
}

func lintRuleReach(p *pass) {
	patterns := make([]*pattern.Pattern, len(p.compiled))
	for i, rule := range p.compiled {
		patterns[i] = rule.pattern
	}
	for i, reach := range p.linter.Reaches(patterns) {
		rule := p.compiled[i]
		switch reach.Verdict {
		case analysis.Unchecked:
			p.skip(rule, shadowedRule, matchesNothing, matchesEverything)
		case analysis.Shadowed:
			reportShadowed(p, rule, reach.By)
		case analysis.MatchesNothing:
			found := p.report(matchesNothing, rule.Value, "the rule for %q matches no text", rule.Key.Text)
			if strings.ContainsAny(rule.Value.Text, "$^") {
				found.hint(`$ and ^ stand for the ends of the text; write \$ or \^ for the character itself`)
			}
		case analysis.MatchesEverything:
			hint := "make it the default_model instead, or narrow the pattern"
			if analysis.HasEmptyAlternative(rule.pattern) {
				hint = "remove the | that has nothing on one side"
			}
			p.report(matchesEverything, rule.Value, "the rule for %q matches every text", rule.Key.Text).
				hint("%s", hint)
		}
	}
}

func reportShadowed(p *pass, rule compiledRule, by []int) {
	names := make([]string, len(by))
	for i, earlier := range by {
		names[i] = strconv.Quote(p.compiled[earlier].Key.Text)
	}
	takers := "the rule for " + names[0] + " takes"
	if last := len(names) - 1; last > 0 {
		takers = "the rules for " + strings.Join(names[:last], ", ") + " and " + names[last] + " together take"
	}
	found := p.report(shadowedRule, rule.Value,
		"the rule for %q can never win: %s every text that it matches", rule.Key.Text, takers).
		hint("the first rule that matches wins: move this one up, or narrow what comes before it")
	for i, earlier := range by {
		found.related(p.compiled[earlier].Value.Pos, "the rule for %s is tried first", names[i])
	}
}
