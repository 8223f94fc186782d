package validate

import (
	"math"
	"strconv"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	badStrategy = &Check{
		Code:     "bad-strategy",
		Severity: Error,
		Doc: "`strategy_type` is missing or unknown. The `strategy_clazz` of the first routers " +
			"is no longer read.",
	}
	unsupportedFeature = &Check{
		Code:     "unsupported-feature",
		Severity: Error,
		Doc: "The router uses something that its runtime lacks. `pr1042` and `0.4` have neither " +
			"the `decision_model` strategy nor escalation, and in `0.4` Python cannot declare a " +
			"router. Later Python routers have only `rule_based` and `custom`.",
	}
	strategyCase = &Check{
		Code:     "strategy-case",
		Severity: Warning,
		Doc: "`strategy_type` is not in lower case. Java reads it, but Python does not, so on " +
			"a Python router this is an error.",
	}
	unknownRuleKey = &Check{
		Code:     "unknown-rule-key",
		Severity: Error,
		Doc: "A rule's key is not one of the router's candidates. The key is the model that " +
			"the rule selects.",
	}
	missingDescription = &Check{
		Code:     "missing-description",
		Severity: Error,
		Doc: "A `decision_model` router has under two candidates, or one without a " +
			"description. The descriptions are the options that the model chooses from.",
	}
)

// strategyArguments lists what each strategy reads from strategy_args. A custom executor may read anything.
func strategyArguments(strategy plan.StrategyType) []string {
	switch strategy {
	case plan.RuleBased:
		return []string{"rules"}
	case plan.LLMJudge:
		return []string{"judge_model", "prompt_template", "max_context_chars"}
	case plan.DecisionRouting:
		return []string{"decision_model", "instructions", "min_probability", "max_context_chars"}
	}
	return nil
}

func strategyNames() []string {
	return []string{string(plan.RuleBased), string(plan.LLMJudge), string(plan.DecisionRouting),
		string(plan.Custom)}
}

var routerStrategy = checker{
	Stage: eachRouter,
	Reports: []*Check{
		badStrategy, unsupportedFeature, strategyCase, badArgument,
		missingArgument, unknownRuleKey, badPattern, patternTooComplex,
		unknownJudge, judgeNotPlain, judgeSubagents, unknownDecisionModel,
		badDecisionSetup, missingDescription, strayExecutor, unregisteredExecutor,
		builtInExecutor, classNotFound, unusableClass, unportedStrategy,
		uncreatableExecutor, unusedArguments, uncheckedClass,
		classTooNew, standInOnly,
	},
	Run: checkStrategy,
}

func checkStrategy(p *pass) {
	if !checkStrategyType(p) {
		return
	}
	checkExecutorArgument(p)
	if args := p.optional("strategy_args"); args != nil && args.Kind != plan.Map {
		p.wrongType(badArgument, args, "strategy_args", "a map")
		return
	}
	switch args := p.router.Strategy.Args; p.router.Strategy.Type {
	case plan.RuleBased:
		checkRules(p, args.Get("rules"))
	case plan.LLMJudge:
		checkJudge(p, p.requiredName("judge_model", "name the chat model that judges"))
		p.checkText(args.Get("prompt_template"), "prompt_template", isEmpty)
		checkContextCap(p, args.Get("max_context_chars"))
	case plan.DecisionRouting:
		name := p.requiredName("decision_model", "name the decision model that chooses")
		checkDecisionSetup(p, p.declaredModel(unknownDecisionModel, plan.DecisionModel, name))
		p.checkText(args.Get("instructions"), "instructions", isBlank)
		p.checkProbability(args.Get("min_probability"))
		checkContextCap(p, args.Get("max_context_chars"))
		checkOptions(p)
	}
}

// checkStrategyType reports whether the strategy is one that this router can have.
func checkStrategyType(p *pass) bool {
	router := p.router
	written, strategy := router.Args.Get("strategy_type"), router.Strategy.Type
	switch old := router.Args.Field("strategy_clazz"); {
	case written.Is(plan.Null) && router.Language == plan.Java &&
		!router.Args.Get("escalation_tiers").Is(plan.Null):
		return true
	case written.Is(plan.Null) && old.Key != nil:
		p.report(badStrategy, old.Key, "strategy_clazz is no longer read, and the router has no strategy_type").
			hint("routerctl convert migrates it")
	case written.Is(plan.Null):
		p.missing(badStrategy, p.routerName(), router.Args, flink.RouterArguments,
			"strategy_type", "the router has no strategy_type").
			orHint("use one of " + strings.Join(strategyNames(), ", "))
	case written.Kind != plan.String:
		p.wrongType(badStrategy, written, "strategy_type", "a string")
	case strategy == "":
		short := map[string]plan.StrategyType{
			"rule":     plan.RuleBased,
			"rules":    plan.RuleBased,
			"judge":    plan.LLMJudge,
			"decision": plan.DecisionRouting,
		}
		found := p.report(badStrategy, written, "unknown strategy_type %q", written.Text).
			hint("%s", p.didYouMean(written.Text, strategyNames))
		if meant := short[strings.ToLower(written.Text)]; meant != "" {
			found.hint("did you mean %q?", meant)
		}
	case router.Language == plan.Python && (strategy == plan.LLMJudge || strategy == plan.DecisionRouting):
		found := p.report(unsupportedFeature, written, "a Python router cannot use %s", strategy).
			hint("use rule_based or custom, or a Java job")
		if p.file.Shape == plan.AgentFile && router.Resource.Node.Get("type") == nil {
			found.hint("for a Java job add type: java; a type that is left out means python")
		}
	case strategy == plan.DecisionRouting && !p.Profile.DecisionModels:
		p.unsupportedByProfile(written, "decision_model strategy")
	default:
		if written.Text != string(strategy) {
			found := p.report(strategyCase, written, "only Java reads strategy_type %q", written.Text).
				hint("write %s", strategy)
			if router.Language == plan.Python {
				found.level(Error)
			}
		}
		return true
	}
	return false
}

func (p *pass) unsupportedByProfile(node *plan.Node, feature string) {
	found := p.report(unsupportedFeature, node, "Flink %s has no %s", p.Profile.Name, feature).
		hint("it needs --flink %s", plan.ProfileFor().Label())
	option := p.agent.Config.Field(plan.OptionFailurePolicy).Key
	if option != nil && p.Profile.FailurePolicy {
		found.related(option.Pos, "only %s has this option", p.Profile.Name)
	}
}

func checkRules(p *pass, rules *plan.Node) {
	if !rules.Is(plan.Null) && rules.Kind != plan.Map {
		p.wrongType(badArgument, rules, "rules", "a map from candidate to pattern")
	}
	for _, rule := range rules.Entries() {
		switch key := rule.Key; {
		case key.Kind != plan.String && p.router.Language == plan.Python:
			p.report(badArgument, key, "Python does not read the rule key %s as a string", key.Text).
				hint("put it in quotes")
		case key.Text == "":
			p.report(badArgument, key, "a rule's key is empty").hint("%s", p.candidateHint(""))
		case p.notCandidate(key.Text):
			found := p.report(unknownRuleKey, key, "rule key %q is not a candidate", key.Text).
				hint("%s", p.candidateHint(key.Text))
			if p.candidates[rule.Value.Str()] {
				found.hint("the model is the key, and the pattern is the value")
			}
		}
		switch rule.Value.Kind {
		case plan.String:
			compileRule(p, rule)
		case plan.List:
			p.report(badArgument, rule.Value, "a pattern must be a string, not a list").
				hint("put it in single quotes, and join alternatives with |")
		case plan.Null:
			p.report(badArgument, rule.Key, "the rule for %q has no pattern", rule.Key.Text).
				hint("put the pattern in single quotes")
		default:
			p.wrongType(badArgument, rule.Value, "a pattern", "a string")
		}
	}
}

// requiredName returns a strategy argument that must be a name, or nil after saying why not.
func (p *pass) requiredName(key, hint string) *plan.Node {
	router := p.router
	value := router.Strategy.Args.Get(key)
	if !value.Is(plan.Null) {
		return p.checkText(value, key, isEmpty)
	}
	message := string(router.Strategy.Type) + " needs " + key + " in strategy_args"
	switch misplaced := router.Args.Field(key).Key; {
	case misplaced != nil:
		p.report(missingArgument, misplaced, "%s", message).hint("move it under strategy_args")
	case router.Strategy.Args == nil:
		p.missing(missingArgument, router.Args.Get("strategy_type"), router.Args, flink.RouterArguments,
			"strategy_args", message).
			orHint(hint)
	default:
		p.missing(missingArgument, router.Args.Get("strategy_type"), router.Strategy.Args,
			strategyArguments(router.Strategy.Type), key, message).
			orHint(hint)
	}
	return nil
}

func isEmpty(text string) bool { return text == "" }
func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// checkText returns an argument if it is given and is a string with content.
func (p *pass) checkText(value *plan.Node, key string, lacksContent func(string) bool) *plan.Node {
	switch {
	case value.Is(plan.Null):
	case value.Kind != plan.String:
		p.wrongType(badArgument, value, key, "a string")
	case lacksContent(value.Text):
		p.report(badArgument, value, "%s is empty", key)
	default:
		return value
	}
	return nil
}

// number returns an argument's value if it is given and is a number.
func (p *pass) number(value *plan.Node, key string) (float64, bool) {
	number, ok := value.Float()
	if !ok && !value.Is(plan.Null) {
		p.wrongType(badArgument, value, key, "a number")
	}
	return number, ok
}

func (p *pass) checkProbability(value *plan.Node) {
	if probability, ok := p.number(value, "min_probability"); ok && (probability < 0 || probability > 1) {
		p.report(badArgument, value, "min_probability must be from 0 to 1").hint("write 70%% as 0.7")
	}
}

func checkContextCap(p *pass, value *plan.Node) {
	const hint = "leave it out for no cap"
	switch limit, ok := p.number(value, "max_context_chars"); {
	case !ok:
	case limit < 1:
		p.report(badArgument, value, "max_context_chars must be at least 1").hint(hint)
	case math.Trunc(limit) > math.MaxInt32:
		p.report(badArgument, value, "max_context_chars must be at most %d", math.MaxInt32).hint(hint)
	}
}

// checkOptions checks the candidates as the options of a decision model.
func checkOptions(p *pass) {
	list, descriptions := p.router.Args.Get("candidates"), p.router.Args.Get("candidate_descriptions")
	if len(list.Elements()) == 1 {
		p.report(missingDescription, list, "decision_model needs at least two candidates")
	}
	if descriptions.Is(plan.Null) && len(p.candidates) > 0 {
		p.missing(missingDescription, list, p.router.Args, flink.RouterArguments,
			"candidate_descriptions", "decision_model needs a description of every candidate").
			orHint("add candidate_descriptions")
	}
	if !descriptions.Is(plan.Map) {
		return
	}
	known := p.router.CandidateNames()
	for _, item := range list.Elements() {
		value := descriptions.Get(item.Text)
		if item.Kind == plan.String &&
			(value.Is(plan.Null) || value.Kind == plan.String && isBlank(value.Text)) {
			p.missing(missingDescription, item, descriptions, known, item.Text,
				"decision_model needs a description of candidate "+strconv.Quote(item.Text)).
				orHint("add it under candidate_descriptions")
		}
	}
}
