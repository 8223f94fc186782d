package validate

import (
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	badEscalation = &Check{
		Code:     "bad-escalation",
		Severity: Error,
		Doc: "`escalation_tiers` is not a list of two or more distinct candidates, or other " +
			"escalation arguments are given without it.",
	}
	badSignal = &Check{
		Code:     "bad-signal",
		Severity: Error,
		Doc: "An escalation signal has no known `type`, or lacks what its type needs: " +
			"`decision_model` and `min_probability`, or `signal_class`.",
	}
	ignoredEscalation = &Check{
		Code:     "ignored-escalation",
		Severity: Warning,
		Doc: "A Python router has escalation arguments. Only Java escalates, and Python " +
			"ignores them.",
	}
	idleEscalation = &Check{
		Code:     "idle-escalation",
		Severity: Warning,
		Doc: "Part of the escalation can never act: the default or a rule's model is the last " +
			"tier or is no tier, or `escalation_max` is more than the tiers allow. Where a " +
			"rule is meant to go straight to the best model, silence the finding.",
	}
)

var escalationArguments = checker{
	Stage: eachRouter,
	Reports: []*Check{
		badEscalation, badSignal, ignoredEscalation, unsupportedFeature,
		badArgument, unknownDecisionModel, unregisteredSignal, classNotFound,
		unusableClass, unportedStrategy, unusedArguments, uncheckedClass,
	},
	Run: checkEscalation,
}

func checkEscalation(p *pass) {
	args := p.router.Args
	first := slices.IndexFunc(args.Fields, func(field plan.Field) bool {
		return strings.HasPrefix(field.Key.Text, "escalation_") &&
			slices.Contains(flink.RouterArguments, field.Key.Text) &&
			(field.Value.Kind != plan.Null || field.Key.Text != "escalation_tiers" && p.Profile.Escalation)
	})
	switch tiers := args.Get("escalation_tiers"); {
	case first < 0:
	case p.router.Language == plan.Python:
		p.report(ignoredEscalation, args.Fields[first].Key, "a Python router does not escalate").
			hint("remove the escalation arguments, or use a Java job")
	case !p.Profile.Escalation:
		p.unsupportedByProfile(args.Fields[first].Key, "escalation")
	case tiers.Is(plan.Null):
		key := args.Fields[first].Key
		p.missing(badEscalation, key, args, flink.RouterArguments,
			"escalation_tiers", key.Text+" needs escalation_tiers").
			orHint("list two or more candidates, cheapest first")
	default:
		checkTiers(p, tiers)
		if hops, ok := p.number(args.Get("escalation_max"), "escalation_max"); ok && hops < 1 {
			p.report(badArgument, args.Get("escalation_max"), "escalation_max must be at least 1")
		}
		signals := args.Get("escalation_signals")
		if !signals.Is(plan.Null) && signals.Kind != plan.List {
			p.wrongType(badSignal, signals, "escalation_signals", "a list")
		}
		for _, signal := range signals.Elements() {
			checkSignal(p, signal)
		}
	}
}

func checkTiers(p *pass, tiers *plan.Node) {
	if tiers.Kind != plan.List {
		p.wrongType(badEscalation, tiers, "escalation_tiers", "a list")
	} else if len(tiers.Items) < 2 {
		p.report(badEscalation, tiers, "escalation needs at least two tiers").
			hint("list candidates, cheapest first")
	}
	checkNameList(p, badEscalation, tiers, "tier")
	for _, tier := range tiers.Items {
		switch {
		case tier.Str() == "":
		case isBlank(tier.Text):
			p.report(badEscalation, tier, "a tier's name is empty")
		case p.notCandidate(tier.Text):
			p.report(badEscalation, tier, "tier %q is not a candidate", tier.Text).
				hint("%s", p.candidateHint(tier.Text))
		}
	}
}

// signalKeys lists what a signal of that type reads.
func signalKeys(kind string) []string {
	return map[string][]string{
		"decision_model": {"type", "decision_model", "min_probability", "instructions"},
		"custom":         {"type", "signal_class", "args"},
	}[kind]
}

func checkSignal(p *pass, signal *plan.Node) {
	if signal.Kind != plan.Map {
		p.wrongType(badSignal, signal, "a signal", "a map")
		return
	}
	kind := signal.Get("type")
	required := func(key string) *plan.Node {
		if signal.Get(key).Is(plan.Null) {
			p.missing(badSignal, kind, signal, signalKeys(kind.Text), key, "a "+kind.Text+" signal needs "+key).
				orHint("add it beside type")
		}
		return signal.Get(key)
	}
	switch {
	case kind.Is(plan.Null):
		p.missing(badSignal, signal, signal, []string{"type"}, "type", "the signal has no type").
			orHint("use one of decision_model, custom")
	case kind.Str() == "decision_model":
		p.declaredModel(unknownDecisionModel, plan.DecisionModel,
			p.checkText(required("decision_model"), "decision_model", isBlank))
		p.checkProbability(required("min_probability"))
		p.checkText(signal.Get("instructions"), "instructions", isBlank)
	case kind.Str() == "custom":
		if class := p.checkText(required("signal_class"), "signal_class", isBlank); class != nil {
			checkClass(p, classUse{name: class, args: signal.Get("args"), signal: true})
		}
		if args := signal.Get("args"); !args.Is(plan.Null) && args.Kind != plan.Map {
			p.wrongType(badSignal, args, "args", "a map")
		}
	default:
		p.report(badSignal, kind, "unknown signal type %q", kind.Text).
			hint("%s", p.didYouMean(kind.Text, func() []string { return []string{"decision_model", "custom"} }))
	}
}

var escalationReach = checker{
	Stage:   routerLints,
	Reports: []*Check{idleEscalation},
	Run:     lintEscalation,
}

func lintEscalation(p *pass) {
	router := p.router
	tiers := router.Escalation.Tiers
	if p.routerFailed || len(tiers) == 0 {
		return
	}
	if limit, ok := router.Args.Get("escalation_max").Float(); ok && limit >= float64(len(tiers)) {
		p.report(idleEscalation, router.Args.Get("escalation_max"),
			"with %d tiers, escalation_max is cut to %d", len(tiers), len(tiers)-1).
			hint("leave it out to allow every tier")
	}
	selected := []*plan.Node{router.Args.Get("default_model")}
	for _, rule := range p.rules() {
		selected = append(selected, rule.Key)
	}
	for _, name := range selected {
		switch {
		case name.Is(plan.Null):
		case !slices.Contains(tiers, name.Text):
			p.report(idleEscalation, name, "%q is not a tier, so its answers never escalate", name.Text).
				hint("add it to escalation_tiers")
		case name.Text != tiers[len(tiers)-1]:
		case name == selected[0]:
			p.report(idleEscalation, name, "the default model is the last tier, so its answers never escalate").
				hint("tiers go from cheapest to best")
		default:
			p.report(idleEscalation, name,
				"%q is the last tier, so what this rule selects never escalates", name.Text).
				hint("tiers go from cheapest to best; if this is meant, add # %s %s", ignoreMark,
					idleEscalation.Code)
		}
	}
}

// rules returns the rules as written, if the router's strategy reads them.
func (p *pass) rules() []plan.Field {
	if p.router.Strategy.Type != plan.RuleBased {
		return nil
	}
	return p.router.Strategy.Args.Get("rules").Entries()
}
