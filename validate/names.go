package validate

import (
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	duplicateName = &Check{
		Code:     "duplicate-name",
		Severity: Error,
		Doc: "Two agents, two actions, or two resources of one type in one scope have the same " +
			"name. Files that are loaded together share one scope.",
	}
	nameClash = &Check{
		Code:     "name-clash",
		Severity: Error,
		Doc: "One name is both a chat model and a router, so a request for it is ambiguous. " +
			"Java does not check this when it reads a serialized plan, so there it is a " +
			"warning.",
	}
	unknownAction = &Check{
		Code:     "unknown-action",
		Severity: Error,
		Doc: "An agent names a shared action that its own file does not declare. Shared " +
			"actions, unlike resources, do not reach across files.",
	}
	unknownAgent = &Check{
		Code:     "unknown-agent",
		Severity: Error,
		Doc:      "A sub-agent names an agent that neither this file nor an earlier one declares.",
	}
	agentCycle = &Check{
		Code:     "agent-cycle",
		Severity: Error,
		Doc:      "An agent is its own sub-agent, directly or through others.",
	}
	shadowedResource = &Check{
		Code:     "shadowed-resource",
		Severity: Warning,
		Doc: "An agent's resource has the type and name of a shared one. The agent's own wins " +
			"without a word, also for shared routers.",
	}
)

// scopeNames holds the first place of each name, by section.
type scopeNames map[[2]string]*plan.Node

// add reports each entry whose name the section already has.
func (s scopeNames) add(p *pass, section string, entries []*plan.Node) {
	for _, entry := range entries {
		name := entry.Get("name")
		if section == "actions" && entry.Kind == plan.String {
			name = entry
		}
		if name.Is(plan.Null) {
			continue
		}
		if first := s[[2]string{section, name.Text}]; first == nil {
			s[[2]string{section, name.Text}] = name
		} else if first.Pos == name.Pos {
			p.report(duplicateName, name, "%q is declared twice in %s", name.Text, section).
				hint("the same entry is loaded twice")
		} else {
			p.report(duplicateName, name, "%q is declared twice in %s", name.Text, section).
				related(first.Pos, "first declared here")
		}
	}
}

var jobNames = checker{
	Stage:   wholeJob,
	Reports: []*Check{duplicateName, unknownAction, unknownAgent, shadowedResource},
	Run:     checkNames,
}

// checkNames covers all the agent files of a job, which share one scope.
func checkNames(p *pass) {
	shared := scopeNames{}
	var agents []*plan.Node
	for _, file := range p.job.Files {
		if file.Shape != plan.AgentFile {
			continue
		}
		for _, field := range file.Root.Entries() {
			if field.Key.Text == "agents" || field.Key.Text == "actions" ||
				flink.SectionNamed(field.Key.Text) != nil {
				shared.add(p, field.Key.Text, field.Value.Items)
			}
		}
		for _, agent := range file.Root.Get("agents").Elements() {
			checkReferences(p, agent, file, shared)
			agents = append(agents, agent)
		}
	}
	for _, agent := range agents {
		own := scopeNames{}
		for _, field := range agent.Fields {
			if field.Key.Text == "actions" || flink.SectionNamed(field.Key.Text) != nil {
				own.add(p, field.Key.Text, field.Value.Items)
			}
		}
		for key, name := range own {
			if hidden := shared[key]; hidden != nil && key[0] != "actions" {
				p.report(shadowedResource, name,
					"%q hides the shared entry of %s with that name", name.Text, key[0]).
					hint("rename it, unless the agent is meant to override").
					related(hidden.Pos, "the shared one")
			}
		}
	}
}

// checkReferences checks the shared actions and the agents that an agent names. Known holds the files so far.
func checkReferences(p *pass, agent *plan.Node, file *plan.File, known scopeNames) {
	namesIn := func(section string) func() []string {
		return func() (names []string) {
			for _, entry := range file.Root.Get(section).Elements() {
				names = append(names, entry.Get("name").Str())
			}
			return names
		}
	}
	for _, action := range agent.Get("actions").Elements() {
		first := known[[2]string{"actions", action.Text}]
		if action.Kind == plan.String && (first == nil || first.Pos.File != file.Name) {
			p.report(unknownAction, action, "this file declares no shared action %q", action.Text).
				hint("%s", p.nearestOr(action.Text, namesIn("actions"),
					"declare it under actions at the top level of this file"))
		}
	}
	for _, entry := range agent.Get("subagents").Elements() {
		name := entry.Get("agent")
		if entry.Get("clazz") == nil && name.Is(plan.String) && known[[2]string{"agents", name.Text}] == nil {
			p.report(unknownAgent, name, "no agent %q is declared in this file or an earlier one", name.Text).
				hint("%s", p.nearestOr(name.Text, namesIn("agents"),
					"declare it, or load its file first with --together"))
		}
	}
}

var routerNames = checker{
	Stage:   eachAgent,
	Reports: []*Check{nameClash},
	Run:     checkNameClash,
}

func checkNameClash(p *pass) {
	for _, router := range p.agent.Routers {
		if model := p.own(plan.ChatModel, router.Name); model != nil {
			found := p.report(nameClash, nameOf(router.Resource),
				"%q is both a router and a chat model", router.Name).
				hint("rename one of them").related(model.Pos, "the chat model")
			if p.file.Shape == plan.AgentPlan && router.Language == plan.Java {
				found.level(Warning)
			}
		}
	}
}

var subagentCycles = checker{
	Stage:   eachAgent,
	Reports: []*Check{agentCycle},
	Run:     checkCycle,
}

// checkCycle reports a cycle once, at the reference to the agent of it that is written first.
func checkCycle(p *pass) {
	if p.file.Shape != plan.AgentFile {
		return
	}
	for _, entry := range p.agent.Node.Get("subagents").Elements() {
		target := entry.Get("agent")
		if entry.Get("clazz") != nil || !target.Is(plan.String) {
			continue
		}
		var lines []int
		for member := p.agent; member != nil; member = member.Parent {
			lines = append(lines, member.Node.Pos.Line)
			if member.Node.Get("name").Str() == target.Text {
				if member.Node.Pos.Line == slices.Min(lines) {
					p.report(agentCycle, target, "agent %q is its own sub-agent", target.Text).
						hint("break the cycle")
				}
				break
			}
		}
	}
}
