package validate

import (
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	badCandidates = &Check{
		Code:     "bad-candidates",
		Severity: Error,
		Doc:      "`candidates` is missing or is not a list of distinct, non-empty names.",
	}
	unknownDefault = &Check{
		Code:     "unknown-default",
		Severity: Error,
		Doc:      "`default_model` is not one of the router's candidates.",
	}
	badArgument = &Check{
		Code:     "bad-argument",
		Severity: Error,
		Doc: "An argument of a router or its strategy has the wrong type, is empty or is out " +
			"of range.",
	}
	missingArgument = &Check{
		Code:     "missing-argument",
		Severity: Error,
		Doc: "An argument that the router's strategy needs is absent, misspelt or in the wrong " +
			"place.",
	}
	fallbackNotBoolean = &Check{
		Code:     "fallback-not-boolean",
		Severity: Warning,
		Doc: "`fallback` is a string or a number. Java reads that as false, even `\"true\"`, " +
			"while Python reads it as it looks.",
	}
)

// routerName is where a fault of the whole router is shown.
func (p *pass) routerName() *plan.Node {
	return &plan.Node{Kind: plan.String, Pos: p.router.Pos, Text: p.router.Name}
}

var readableRouter = checker{
	Stage:   eachRouter,
	Reports: []*Check{missingArgument, tooLarge},
	Run:     checkRouterIsReadable,
}

// checkRouterIsReadable stops the checks of a router without arguments, or with too many.
func checkRouterIsReadable(p *pass) {
	p.stopped = !checkHasArguments(p) || !checkRouterSize(p)
}

// checkHasArguments reports whether there are arguments to check.
func checkHasArguments(p *pass) bool {
	router := p.router
	if router.Args.Is(plan.Map) {
		return true
	}
	var declaration *plan.Node
	if router.Resource != nil {
		declaration = router.Resource.Node
	}
	// Where the declaration's shape is at fault, that has been said.
	if !p.explained[declaration] && !p.hasFault(declaration) && !p.hasFault(declaration.Get("descriptor")) {
		p.report(missingArgument, p.routerName(), "the router has no arguments").
			hint("it needs candidates and a strategy_type")
	}
	p.routerFailed = true
	return false
}

// maxCandidates is far more models than any provider offers. Some checks compare every pair.
const maxCandidates = 1000

// checkRouterSize reports whether the router is within routerctl's limit.
func checkRouterSize(p *pass) bool {
	args := p.router.Args
	if max(len(args.Get("candidates").Elements()), len(args.Get("candidate_descriptions").Entries()),
		len(p.rules())) > maxCandidates {
		p.report(tooLarge, p.routerName(),
			"the router has more than %d candidates, which is routerctl's limit", maxCandidates)
		return false
	}
	return true
}

var candidateList = checker{
	Stage:   eachRouter,
	Reports: []*Check{badCandidates},
	Run:     checkCandidates,
}

func checkCandidates(p *pass) {
	list := p.router.Args.Get("candidates")
	switch {
	case list.Is(plan.Null):
		p.missing(badCandidates, p.routerName(), p.router.Args, flink.RouterArguments,
			"candidates", "the router has no candidates").
			orHint("list the chat models that it may select")
	case list.Kind != plan.List:
		p.wrongType(badCandidates, list, "candidates", "a list")
	case len(list.Items) == 0:
		p.report(badCandidates, list, "candidates is empty").
			hint("list the chat models that the router may select")
	}
	checkNameList(p, badCandidates, list, "candidate")
}

// checkNameList reports the items of a list that are not distinct, non-empty strings.
func checkNameList(p *pass, check *Check, list *plan.Node, noun string) {
	seen := map[string]*plan.Node{}
	for _, item := range list.Elements() {
		switch first := seen[item.Text]; {
		case item.Kind != plan.String:
			p.wrongType(check, item, "a "+noun, "a string")
		case item.Text == "":
			p.report(check, item, "a %s's name is empty", noun)
		case first != nil:
			p.report(check, item, "%s %q is listed twice", noun, item.Text).
				related(first.Pos, "first listed here")
		default:
			seen[item.Text] = item
		}
	}
}

// notCandidate reports whether a name is known not to be a candidate. While
// the list itself is at fault, that is the one thing to say.
func (p *pass) notCandidate(name string) bool {
	return !p.candidates[name] && len(p.candidates) > 0 &&
		len(p.router.Candidates) == len(p.router.Args.Get("candidates").Elements())
}

func (p *pass) candidateHint(name string) string { return p.didYouMean(name, p.router.CandidateNames) }

var defaultModel = checker{
	Stage:   eachRouter,
	Reports: []*Check{unknownDefault, badArgument},
	Run:     checkDefault,
}

func checkDefault(p *pass) {
	switch name := p.router.Args.Get("default_model"); {
	case name.Is(plan.Null):
	case name.Kind != plan.String:
		p.wrongType(badArgument, name, "default_model", "a string")
	case p.notCandidate(name.Text):
		p.report(unknownDefault, name, "default model %q is not a candidate", name.Text).
			hint("%s", p.candidateHint(name.Text))
	}
}

// optional returns a router argument that is given. Java takes null for absent; Python refuses it.
func (p *pass) optional(key string) *plan.Node {
	field := p.router.Args.Field(key)
	if !field.Value.Is(plan.Null) {
		return field.Value
	}
	if field.Key != nil && p.router.Language == plan.Python {
		p.report(badArgument, field.Key, "%s is null, which a Python router refuses", key).
			hint("give it a value, or remove it")
	}
	return nil
}

var candidateDescriptions = checker{
	Stage:   eachRouter,
	Reports: []*Check{badArgument},
	Run:     checkDescriptions,
}

func checkDescriptions(p *pass) {
	descriptions := p.optional("candidate_descriptions")
	if descriptions != nil && descriptions.Kind != plan.Map {
		p.wrongType(badArgument, descriptions, "candidate_descriptions", "a map")
	}
	for _, field := range descriptions.Entries() {
		read := p.router.Language == plan.Python ||
			p.candidates[field.Key.Text] && field.Value.Kind != plan.Null
		if read && field.Value.Kind != plan.String {
			p.wrongType(badArgument, field.Value, "a description", "a string")
		}
	}
}

var fallbackFlag = checker{
	Stage:   eachRouter,
	Reports: []*Check{fallbackNotBoolean, badArgument},
	Run:     checkFallback,
}

func checkFallback(p *pass) {
	value := p.optional("fallback")
	if value == nil || value.Kind == plan.Bool {
		return
	}
	if p.router.Language == plan.Java {
		p.report(fallbackNotBoolean, value, "fallback is not a boolean, so Java reads it as false").
			hint("write true or false, without quotes")
		return
	}
	number, isNumber := value.Float()
	if !p.router.Fallback && (!isNumber || number != 0) &&
		!slices.Contains([]string{"false", "no", "off", "f", "n", "0"}, strings.ToLower(value.Text)) {
		p.wrongType(badArgument, value, "fallback", "true or false")
	} else if p.agent.Config.Get("ModelRouter.fallback") != value {
		p.report(fallbackNotBoolean, value,
			"fallback is not a boolean; Python reads it as %t, and Java would read false", p.router.Fallback).
			hint("write true or false, without quotes")
	}
}
