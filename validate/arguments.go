package validate

import (
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	ignoredArgument = &Check{
		Code:     "ignored-argument",
		Severity: Warning,
		Doc: "A router has an argument that Flink ignores: it is misspelt, in the wrong place, " +
			"or belongs to another strategy. Of Flink's own chat models and connections, only " +
			"a misspelling of a common argument is found. A custom executor's `strategy_args` " +
			"are its own, and are left alone.",
	}
	ignoredCache = &Check{
		Code:     "ignored-cache",
		Severity: Warning,
		Doc: "A router has `cache` or `cache_size`. Flink's design proposed a cache of " +
			"decisions for each conversation, but it never shipped, and every request is " +
			"routed afresh.",
	}
	strayDescription = &Check{
		Code:     "stray-description",
		Severity: Warning,
		Doc:      "A description's key is not one of the router's candidates, so nothing reads it.",
	}
)

var routerArguments = checker{
	Stage:   routerLints,
	Reports: []*Check{ignoredArgument, ignoredCache, strayDescription},
	Run:     lintArguments,
}

func lintArguments(p *pass) {
	router := p.router
	for _, field := range p.unknownFields(router.Args, flink.RouterArguments) {
		if !lintCache(p, field.Key) {
			p.report(ignoredArgument, field.Key, "Flink ignores the router argument %q", field.Key.Text).
				hint("%s", p.routerArgumentHint(field.Key.Text))
		}
	}
	if known := strategyArguments(router.Strategy.Type); known != nil {
		for _, field := range p.unknownFields(router.Strategy.Args, known) {
			if !lintCache(p, field.Key) {
				p.report(ignoredArgument, field.Key,
					"%s ignores the argument %q", router.Strategy.Type, field.Key.Text).
					hint("%s", p.strategyArgumentHint(field.Key.Text, known))
			}
		}
	}
	for _, signal := range router.Args.Get("escalation_signals").Elements() {
		if known := signalKeys(signal.Get("type").Str()); known != nil && router.Escalation.Tiers != nil {
			for _, field := range p.unknownFields(signal, known) {
				p.report(ignoredArgument, field.Key,
					"a %s signal ignores %q", signal.Get("type").Text, field.Key.Text).
					hint("%s", p.keyHint(field.Key.Text, known))
			}
		}
	}
	for _, field := range router.Args.Get("candidate_descriptions").Entries() {
		if p.notCandidate(field.Key.Text) && !p.explained[field.Key] {
			p.report(strayDescription, field.Key,
				"%q has a description, but is not a candidate", field.Key.Text).
				hint("%s", p.candidateHint(field.Key.Text))
		}
	}
}

// unknownFields returns the entries that nothing reads and no finding accounts for yet.
// A << key is the trace of an alias, which has its own finding.
func (p *pass) unknownFields(fields *plan.Node, known []string) (unknown []plan.Field) {
	for _, field := range fields.Entries() {
		if !slices.Contains(known, field.Key.Text) && field.Key.Text != "<<" &&
			field.Value.Kind != plan.Null && !p.explained[field.Key] {
			unknown = append(unknown, field)
		}
	}
	return unknown
}

func lintCache(p *pass, key *plan.Node) bool {
	if !slices.Contains([]string{"cache", "cachesize"},
		strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key.Text))) {
		return false
	}
	p.report(ignoredCache, key, "Flink ignores %s: it has no cache of routing decisions", key.Text).
		hint("remove it; routerctl simulate --sticky shows what a cache would change")
	return true
}

func (p *pass) keyHint(key string, known []string) string {
	if nearest := nearestKey(key, known); nearest != "" {
		return `did you mean "` + nearest + `"?`
	}
	return "it reads " + strings.Join(known, ", ")
}

// ownerOf returns the strategy that reads an argument, the router's own if it does.
func (p *pass) ownerOf(key string) plan.StrategyType {
	for _, strategy := range []plan.StrategyType{p.router.Strategy.Type, plan.RuleBased, plan.LLMJudge,
		plan.DecisionRouting} {
		if slices.Contains(strategyArguments(strategy), key) {
			return strategy
		}
	}
	return ""
}

func (p *pass) routerArgumentHint(key string) string {
	switch inner := nearestKey(key, strategyArguments(p.router.Strategy.Type)); {
	case p.ownerOf(key) == p.router.Strategy.Type && p.ownerOf(key) != "":
		return "move it under strategy_args"
	case p.ownerOf(key) != "":
		return "it belongs in the strategy_args of " + string(p.ownerOf(key))
	case key == "escalation":
		return "there is no such block: write escalation_tiers, escalation_max and escalation_signals beside candidates"
	case key == "strategy_clazz":
		return "strategy_type has replaced it, so remove it"
	case key == "arguments":
		return "arguments stand beside name and clazz, with no wrapper"
	case slices.Contains([]string{"name", "clazz", "type"}, key):
		return "this file is read as a Java router's arguments alone; put the entry under model_routers"
	case slices.Contains(plan.OptionNames(), strings.ReplaceAll(key, "_", "-")):
		return "it is an option of the whole job, not of a router"
	case inner != "" && nearestKey(key, flink.RouterArguments) == "":
		return `did you mean "` + inner + `", under strategy_args?`
	}
	return p.keyHint(key, flink.RouterArguments)
}

func (p *pass) strategyArgumentHint(key string, known []string) string {
	switch {
	case slices.Contains(flink.RouterArguments, key):
		return "move it out of strategy_args"
	case p.ownerOf(key) != "":
		return "it belongs to " + string(p.ownerOf(key))
	case p.candidates[key] && p.router.Strategy.Type == plan.RuleBased:
		return "move it under rules"
	}
	return p.keyHint(key, known)
}
