package validate

import (
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	unknownJudge = &Check{
		Code:     "unknown-judge",
		Severity: Error,
		Doc: "`judge_model` is not a chat model of the router's own agent. A router does not " +
			"count, nor does a model that only a parent agent declares. In a job without " +
			"agents this is a warning, since an agent may yet declare the judge.",
	}
	judgeNotPlain = &Check{
		Code:     "judge-not-plain",
		Severity: Error,
		Doc: "The judge binds a prompt, tools or skills. A judge gets exactly the two messages " +
			"that the router writes, so Flink refuses one that would add to them.",
	}
	judgeSubagents = &Check{
		Code:     "judge-subagents",
		Severity: Warning,
		Doc: "The judge lists sub-agents. Flink's check that a judge is plain overlooks them, " +
			"but a judge that calls one gives no verdict.",
	}
	unknownDecisionModel = &Check{
		Code:     "unknown-decision-model",
		Severity: Error,
		Doc: "A strategy or signal names a decision model that the router's own agent does not " +
			"declare.",
	}
	badDecisionSetup = &Check{
		Code:     "bad-decision-setup",
		Severity: Error,
		Doc: "The decision model of a strategy has a blank `model`, or a `connection` that is " +
			"blank or is not a declared decision connection.",
	}
	undeclaredCandidate = &Check{
		Code:     "undeclared-candidate",
		Severity: Warning,
		Doc: "A candidate is not a declared chat model. Flink never checks this, and the " +
			"request fails when the candidate is selected. Where code adds the model, silence " +
			"the finding.",
	}
)

func noun(kind plan.ResourceType) string { return strings.ReplaceAll(string(kind), "_", " ") }

// declaredModel returns the resource that Flink finds for a name when it builds
// the plan, or nil after saying why not. A router alone declares nothing to find.
func (p *pass) declaredModel(check *Check, kind plan.ResourceType, name *plan.Node) *plan.Resource {
	if name == nil || p.agent.Bare {
		return nil
	}
	if resource := p.own(kind, name.Text); resource != nil {
		return resource
	}
	found := p.reportUndeclared(check, kind, name)
	if inherited := p.agent.Parent.Resource(kind, name.Text); inherited != nil {
		found.hint("a sub-agent's plan is checked alone, so declare it there too").
			related(inherited.Pos, "only a parent declares it")
	}
	if p.agent.SharedOnly {
		found.level(Warning).Message += ", so every agent that takes the router must declare it"
	}
	return nil
}

// reportUndeclared says that a name is no resource of that type, and what it may be instead.
func (p *pass) reportUndeclared(check *Check, kind plan.ResourceType, name *plan.Node) *finding {
	if p.unread[name.Text] {
		return &finding{}
	}
	role := map[*Check]string{unknownJudge: "judge ", undeclaredCandidate: "candidate "}[check]
	found := p.report(check, name, "%s%q is not a declared %s", role, name.Text, noun(kind))
	for _, section := range flink.Sections {
		other := p.own(plan.ResourceType(section.Type), name.Text)
		if other != nil && other.Type != kind && strings.Contains(section.Type, "model") {
			return found.hint("that is the name of a %s", noun(other.Type)).related(other.Pos, "declared here")
		}
	}
	where := "declare it under resource_providers." + string(kind)
	if p.file.Shape == plan.AgentFile {
		where = "declare it under " + flink.SectionFor(string(kind)).Key + ", or add its file with --together"
	}
	return found.hint("%s", p.nearestOr(name.Text, p.namesOf(kind), where))
}

func checkJudge(p *pass, name *plan.Node) {
	judge := p.declaredModel(unknownJudge, plan.ChatModel, name)
	if judge == nil {
		return
	}
	for _, field := range judge.Args.Entries() {
		if field.Value.Kind == plan.Null || field.Value.Kind == plan.List && len(field.Value.Items) == 0 {
			continue
		}
		switch field.Key.Text {
		case "prompt", "tools", "skills":
			p.report(judgeNotPlain, field.Key,
				"judge %q must be a plain chat model, but it binds %s", judge.Name, field.Key.Text).
				hint("remove it, or declare a second model without it to judge").
				related(name.Pos, "it is the judge here")
		case "subagents":
			p.report(judgeSubagents, field.Key, "judge %q lists sub-agents", judge.Name).
				hint("remove them, or declare a second model without them to judge").
				related(name.Pos, "it is the judge here")
		}
	}
}

func checkDecisionSetup(p *pass, setup *plan.Resource) {
	if setup == nil {
		return
	}
	for _, key := range []string{"connection", "model"} {
		switch value := setup.Args.Get(key); {
		case value.Is(plan.Null):
		case value.Kind != plan.String:
			p.wrongType(badDecisionSetup, value, key, "a string")
		case isBlank(value.Text):
			p.report(badDecisionSetup, value, "the decision model's %s is empty", key)
		case key == "connection":
			p.declaredModel(badDecisionSetup, plan.DecisionModelConnection, value)
		}
	}
}

var declaredCandidates = checker{
	Stage:   routerLints,
	Reports: []*Check{undeclaredCandidate},
	Run:     lintCandidates,
}

func lintCandidates(p *pass) {
	for _, item := range p.router.Args.Get("candidates").Elements() {
		if item.Kind == plan.String && !p.agent.Bare && !p.explained[item] &&
			p.resource(plan.ChatModel, item.Text) == nil {
			p.reportUndeclared(undeclaredCandidate, plan.ChatModel, item)
		}
	}
}
