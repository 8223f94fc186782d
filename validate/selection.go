package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/flink"
	"routerctl/internal/suggest"
	"routerctl/plan"
)

var (
	noRules = &Check{
		Code:     "no-rules",
		Severity: Warning,
		Doc: "A `rule_based` router has neither rules nor tiers, so every request takes the " +
			"default.",
	}
	unreachableCandidate = &Check{
		Code:     "unreachable-candidate",
		Severity: Warning,
		Doc:      "No rule, default, tier or fallback can select a candidate.",
	}
	implicitDefault = &Check{
		Code:     "implicit-default",
		Severity: Warning,
		Doc: "A router has no `default_model`, so its first candidate is the default, and " +
			"reordering the list changes that without a word. A router with tiers is left " +
			"alone: its default is the first tier.",
	}
	judgeTemplate = &Check{
		Code:     "judge-template",
		Severity: Warning,
		Doc: "A judge's `prompt_template` lacks `{candidates}`, or does not ask for a " +
			"`\"model\"` verdict. Flink accepts it, then cannot parse the replies, and the " +
			"default answers. A bare name counts only as the whole reply, so one full stop " +
			"loses it. A template that names every candidate itself needs no `{candidates}`, " +
			"unless there are descriptions to show.",
	}
	uninformedJudge = &Check{
		Code:     "uninformed-judge",
		Severity: Warning,
		Doc: "A judge has one candidate to choose from, or knows nothing of a candidate but " +
			"its name. The default may go without a description when the others have one, as " +
			"in Flink's own example: it takes whatever is left. A template that presents the " +
			"candidates itself, without `{candidates}`, needs no descriptions.",
	}
)

var candidateReach = checker{
	Stage:   routerLints,
	Reports: []*Check{noRules, unreachableCandidate, implicitDefault},
	Run:     lintSelection,
}

// lintSelection asks which candidates can be selected, unless another finding bears on that.
func lintSelection(p *pass) {
	router := p.router
	if p.routerFailed || p.hasMisplaced("strategy_args",
		"rules", "default_model", "fallback", "escalation", "escalation_tiers", "arguments") {
		return
	}
	reached := map[string]bool{router.Default(): true}
	for _, rule := range router.Strategy.Rules {
		reached[rule.Model] = true
	}
	if router.Strategy.Type == plan.RuleBased {
		if len(router.Strategy.Rules) == 0 && router.Escalation.Tiers == nil {
			p.report(noRules, router.Args.Get("strategy_type"),
				"the router has no rules, so every request goes to %q", router.Default()).
				hint("add rules under strategy_args")
			return
		}
		if lintReach(p, reached) {
			return
		}
	}
	if router.DefaultModel != "" || router.Escalation.Tiers != nil || len(router.Candidates) < 2 {
		return
	}
	// If the first candidate is not even declared, that is the one thing to say of it.
	if first := router.Args.Get("candidates").Items[0]; !p.explained[first] {
		p.report(implicitDefault, first, "%q is the default only because it is listed first", first.Text).
			hint("add default_model")
	}
}

// hasMisplaced reports whether a key that nothing reads was likely meant as one of these, or as a rule.
func (p *pass) hasMisplaced(meant ...string) bool {
	stray := func(fields *plan.Node, known []string) bool {
		return known != nil && slices.ContainsFunc(fields.Entries(), func(field plan.Field) bool {
			key := field.Key.Text
			return !slices.Contains(known, key) &&
				(key == "<<" || p.candidates[key] || slices.Contains(meant, key) ||
					nearestKey(key, meant) != "")
		})
	}
	return stray(p.router.Args, flink.RouterArguments) ||
		stray(p.router.Strategy.Args, strategyArguments(p.router.Strategy.Type))
}

// lintReach reports whether it found a candidate that nothing selects.
func lintReach(p *pass, selected map[string]bool) (found bool) {
	router := p.router
	fallback := router.Args.Get("fallback")
	if router.Fallback || p.explained[fallback] || p.explained[router.Args.Field("escalation_tiers").Key] {
		return false
	}
	reached, hops := map[string]bool{}, 0
	for _, tier := range router.Escalation.Tiers {
		if hops > 0 {
			reached[tier] = true
			hops--
		}
		if selected[tier] {
			hops = router.Escalation.MaxHops
		}
	}
	for _, item := range router.Args.Get("candidates").Items {
		if !selected[item.Text] && !reached[item.Text] {
			hint := "give it a rule, make it the default, or turn fallback on"
			if router.DefaultModel == "" && router.Escalation.Tiers == nil {
				hint = "without default_model, the first candidate is the default; " + hint
			}
			p.report(unreachableCandidate, item, "nothing can select candidate %q", item.Text).
				hint("%s", hint)
			found = true
		}
	}
	return found
}

const candidatesPlaceholder = "{candidates}"

var judgeInput = checker{
	Stage:   routerLints,
	Reports: []*Check{judgeTemplate, uninformedJudge},
	Run:     lintJudge,
}

func lintJudge(p *pass) {
	router := p.router
	if router.Strategy.Type != plan.LLMJudge {
		return
	}
	template, list := router.Strategy.PromptTemplate, router.Args.Get("candidates")
	if template != "" {
		lintTemplate(p, router.Strategy.Args.Get("prompt_template"))
	}
	if p.routerFailed {
		return
	}
	if len(router.Candidates) == 1 {
		p.report(uninformedJudge, list, "the judge has only one candidate to choose from").
			hint("add a candidate, or call the model without a router")
		return
	}
	if template != "" && !strings.Contains(template, candidatesPlaceholder) ||
		p.hasMisplaced("candidate_descriptions", "prompt_template") ||
		p.hasFault(router.Args.Get("candidate_descriptions")) {
		return
	}
	if !slices.ContainsFunc(router.Candidates, isDescribed) {
		p.report(uninformedJudge, list, "no candidate has a description, so the judge goes by names alone").
			hint("add candidate_descriptions")
		return
	}
	for i, candidate := range router.Candidates {
		if !isDescribed(candidate) && candidate.Name != router.Default() {
			p.report(uninformedJudge, list.Items[i],
				"candidate %q has no description, so the judge goes by its name alone", candidate.Name).
				hint("add it under candidate_descriptions")
		}
	}
}

func isDescribed(candidate plan.Candidate) bool { return !isBlank(candidate.Description) }

func lintTemplate(p *pass, template *plan.Node) {
	if !strings.Contains(template.Text, candidatesPlaceholder) {
		lintMissingPlaceholder(p, template)
	}
	if !strings.Contains(template.Text, `"model"`) {
		p.report(judgeTemplate, template, `the template does not ask for a "model" verdict`).
			hint(`ask for {"model": "<name>"}; Flink reads a bare name only if it is the whole reply`)
	}
}

var loosePlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{ *\w+ *\}`) })

func lintMissingPlaceholder(p *pass, template *plan.Node) {
	for _, span := range loosePlaceholder().FindAllStringIndex(template.Text, maxSuggestions) {
		written := template.Text[span[0]:span[1]]
		if suggest.Nearest(written, []string{candidatesPlaceholder}) != "" {
			p.report(judgeTemplate, template, "Flink leaves %s in the template as it is", written).
				hint("did you mean %s?", candidatesPlaceholder).inside(span[0], span[1])
			return
		}
	}
	switch candidates := p.router.Candidates; {
	case slices.ContainsFunc(candidates, func(c plan.Candidate) bool {
		return !strings.Contains(template.Text, c.Name)
	}):
		p.report(judgeTemplate, template, "the template does not show the judge its candidates").
			hint("add %s", candidatesPlaceholder)
	case slices.ContainsFunc(candidates, isDescribed):
		p.report(judgeTemplate, template, "the template does not show the judge the candidates' descriptions").
			hint("add %s", candidatesPlaceholder)
	}
}
