package validate

import (
	"fmt"
	"slices"
	"strconv"

	"routerctl/internal/describe"
	"routerctl/internal/pattern/analysis"
	"routerctl/internal/suggest"
	"routerctl/plan"
)

// pass is one run over a job: what a check looks at, and where it reports.
type pass struct {
	Options
	// checkers are those that the pass runs, and codes lists what they report.
	checkers []checker
	codes    func() []string
	// stopped is set by a checker that finds the file or router past checking.
	stopped bool

	job    *plan.Job
	file   *plan.File
	agent  *plan.Agent
	router *plan.Router
	// served holds the jobs that a routerctl.yaml is checked against.
	served []*plan.Job
	// candidates holds the names of the router's candidates.
	candidates map[string]bool
	// compiled holds the router's rules whose patterns compile, in order.
	compiled []compiledRule
	// linter holds the budget of the job's pattern lints, and skipped what they left of this router.
	linter  analysis.Linter
	skipped skippedLints
	// routerFailed is set once the router has an error. A lint that the error may have caused keeps quiet.
	routerFailed bool

	found []*finding
	seen  map[findingKey]*finding
	// explained holds the keys and values that a finding already accounts for.
	explained map[*plan.Node]bool
	// unread holds names whose declarations have a finding that kept them from being read.
	unread      map[string]bool
	declared    map[resourceKey]*plan.Resource
	sources     map[string]*source
	suggestions int
	// promptPlaceholders is keyed by a prompt's first message.
	promptPlaceholders map[*plan.PromptMessage][]string
}

// finding is a diagnostic in the making.
type finding struct {
	Diagnostic
	node *plan.Node
	// from and to are byte offsets into the node's text, if to is not 0.
	from, to int
	silenced bool
	// quotesNothing says that neither the message nor the hint holds text of the plan.
	quotesNothing bool
	// agents lists those for which a shared router has this fault.
	agents []string
}

type findingKey struct {
	pos           plan.Pos
	code, message string
}

type resourceKey struct {
	kind plan.ResourceType
	name string
}

// report records a finding at a key or value. The same one from several
// agents, as a shared router gives, is kept once.
func (p *pass) report(check *Check, at *plan.Node, format string, args ...any) *finding {
	found := &finding{node: at, Diagnostic: Diagnostic{
		Pos:      at.Pos,
		Severity: check.Severity,
		Code:     check.Code,
		Message:  fmt.Sprintf(format, args...),
	}}
	if p.agent != nil {
		found.Agent = p.agent.Name
	}
	if p.router != nil {
		found.Router = p.router.Name
		p.routerFailed = p.routerFailed || check.Severity == Error
		if p.router.Resource != nil && p.router.Resource.Shared {
			found.agents = []string{found.Agent}
		}
	}
	key := findingKey{at.Pos, check.Code, found.Message}
	if first := p.seen[key]; first != nil {
		if first.Agent != found.Agent {
			first.Agent, first.agents = "", append(first.agents, found.agents...)
		}
		return found
	}
	if p.seen == nil {
		p.seen, p.explained = map[findingKey]*finding{}, map[*plan.Node]bool{}
	}
	p.seen[key], p.explained[at] = found, true
	p.found = append(p.found, found)
	return found
}

// at makes a place to report at out of a position.
func at(pos plan.Pos) *plan.Node { return &plan.Node{Pos: pos} }

// hint gives the way out.
func (f *finding) hint(format string, args ...any) *finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// related points at another place.
func (f *finding) related(pos plan.Pos, format string, args ...any) *finding {
	f.Related = append(f.Related, Related{pos, fmt.Sprintf(format, args...)})
	return f
}

// inside narrows a finding at a string to these bytes of its value.
func (f *finding) inside(from, to int) {
	f.from, f.to = from, max(to, from+1)
}

// level gives the finding another severity than its check's.
func (f *finding) level(severity Severity) *finding {
	f.Severity = severity
	return f
}

// maxSuggestions bounds the searches for a near name, each of which reads every name.
const maxSuggestions = 200

// maySuggest counts one more such search, and reports whether it is within the bound.
func (p *pass) maySuggest() bool {
	p.suggestions++
	return p.suggestions <= maxSuggestions
}

// didYouMean returns a hint with the nearest of the names, or a list of them.
func (p *pass) didYouMean(name string, names func() []string) string {
	if !p.maySuggest() {
		return ""
	}
	return suggest.Hint(name, names())
}

// nearestOr returns a hint with the nearest of the names, or else the other hint.
func (p *pass) nearestOr(name string, names func() []string, otherwise string) string {
	if p.maySuggest() {
		if nearest := suggest.Nearest(name, names()); nearest != "" {
			return fmt.Sprintf("did you mean %q?", nearest)
		}
	}
	return otherwise
}

// own finds a resource of the agent itself, without its ancestors.
func (p *pass) own(kind plan.ResourceType, name string) *plan.Resource {
	if p.declared == nil {
		p.declared = make(map[resourceKey]*plan.Resource, len(p.agent.Resources))
		for _, resource := range slices.Backward(p.agent.Resources) {
			p.declared[resourceKey{resource.Type, resource.Name}] = resource
		}
	}
	return p.declared[resourceKey{kind, name}]
}

// resource finds a resource as a running job does.
func (p *pass) resource(kind plan.ResourceType, name string) *plan.Resource {
	if resource := p.own(kind, name); resource != nil {
		return resource
	}
	return p.agent.Parent.Resource(kind, name)
}

// namesOf lists the agent's resources of a type, when asked.
func (p *pass) namesOf(kind plan.ResourceType) func() []string {
	return func() (names []string) {
		for _, resource := range p.agent.Resources {
			if resource.Type == kind {
				names = append(names, resource.Name)
			}
		}
		return names
	}
}

// wrongType reports a value that is not what its key takes.
func (p *pass) wrongType(check *Check, value *plan.Node, subject, want string) {
	found := p.report(check, value, "%s must be %s, not %s", subject, want, describe.Value(value))
	switch _, err := strconv.ParseFloat(value.Str(), 64); {
	case want == "a string":
		found.Hint = describe.QuoteHint(value)
	case want == "a number" && err == nil:
		found.Hint = "remove the quotes"
	case want == "a list" && value.Kind == plan.String:
		found.Hint = "put the items between [ and ]"
	}
}

// missing reports that a map lacks a key. It points at the key's misspelling if
// there is one among those that are not known, and else at the owner.
func (p *pass) missing(check *Check, owner, fields *plan.Node, known []string, key, message string) *finding {
	if null := fields.Field(key).Key; null != nil {
		return p.report(check, null, "%s", message)
	}
	p.suggestions++
	for _, field := range fields.Entries() {
		if p.suggestions > maxSuggestions {
			break
		}
		if nearestKey(field.Key.Text, []string{key}) != "" && !slices.Contains(known, field.Key.Text) &&
			nearestKey(field.Key.Text, known) == key {
			return p.report(check, field.Key, "%s", message).hint("did you mean %q?", key)
		}
	}
	return p.report(check, owner, "%s", message)
}

// orHint gives the way out unless the finding has a better one.
func (f *finding) orHint(hint string) {
	if f.Hint == "" {
		f.Hint = hint
	}
}

// nearestKey is the known key that an unknown one stands for, or "".
func nearestKey(key string, known []string) string {
	shortened := map[string]string{
		"default":        "default_model",
		"strategy":       "strategy_type",
		"descriptions":   "candidate_descriptions",
		"models":         "candidates",
		"args":           "strategy_args",
		"judge":          "judge_model",
		"prompt":         "prompt_template",
		"threshold":      "min_probability",
		"executor":       "strategy_executor_class",
		"executor_class": "strategy_executor_class",
		"class":          "signal_class",
		"tiers":          "escalation_tiers",
		"signals":        "escalation_signals",
	}
	if full := shortened[key]; slices.Contains(known, full) {
		return full
	}
	return suggest.Nearest(key, known)
}
