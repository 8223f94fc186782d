package convert

import (
	"cmp"
	"fmt"
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
)

const noPlaceInYAML = "an agent file has no place for it"

// agentFile writes what Flink's YAML loaders read.
func (c *converter) agentFile() (string, error) {
	c.noteRoutersInYAML()
	onlyAgentFiles := !slices.ContainsFunc(c.job.Files, func(file *plan.File) bool { return file.Shape != plan.AgentFile })
	if onlyAgentFiles && c.Router == "" && c.Agent == "" {
		if file := c.job.Files[0]; len(c.job.Files) == 1 && !file.JSON && !c.Migrated {
			return file.Text, nil
		}
		return YAMLText(c.joinAgentFiles(c.job.Agents))
	}
	agent, err := c.agent()
	if err != nil {
		return "", err
	}
	c.noteOtherAgents(agent)
	switch {
	case agent.File.Shape == plan.AgentFile:
		return YAMLText(c.joinAgentFiles(c.family(agent)))
	case agent.Bare && len(agent.Routers) == 0:
		return "", fmt.Errorf("%s declares no router", agent.File.Name)
	case agent.Bare:
		c.note("the router is named %q, and its models are not declared: add them, or load the file beside one that has them", bareRouterName)
		return YAMLText(object(entry("model_routers", list(c.sectionEntry(agent, agent.Resources[0])))))
	}
	for _, option := range agent.Config.Entries() {
		c.leaveOut(option.Key.Pos, fmt.Sprintf("option %q", option.Key.Text), "set it in Flink's configuration, and under options in routerctl.yaml")
	}
	file := &agentList{taken: map[string]bool{}}
	c.declareAgent(file, agent)
	if only := file.agents[0]; agent.Name == "" && len(file.agents) == 1 && only.Get("actions") == nil && len(only.Fields) > 1 {
		// With no name and no code, there is no agent to declare: the resources are shared.
		return YAMLText(without(only, "name"))
	}
	return YAMLText(object(entry("agents", list(file.agents...))))
}

func (c *converter) noteRoutersInYAML() {
	switch profile := c.Validate.Profile; {
	case len(c.job.Routers()) == 0:
	case c.beforeLanguages():
		c.note("the agent files of PR 1042 have no model_routers: for that Flink, use --to java")
	case profile.RoutersNeedLoader && !c.Validate.Loader:
		c.note("loadYaml refuses model_routers in Flink %s: load this file with the class that "+
			"routerctl loader prints, and set loader: true in routerctl.yaml; or use --to java", profile.Label())
	}
}

// joinAgentFiles makes one file of the job's, with only these agents.
func (c *converter) joinAgentFiles(agents []*plan.Agent) *plan.Node {
	wanted := map[*plan.Node]bool{}
	for _, agent := range agents {
		wanted[agent.Node] = true
	}
	joined := object()
	for _, file := range c.job.Files {
		for _, section := range file.Root.Fields {
			if file.Shape == plan.AgentFile {
				items := slices.DeleteFunc(slices.Clone(section.Value.Items), func(item *plan.Node) bool { return section.Key.Text == "agents" && !wanted[item] })
				push(joined, section.Key.Text, items...)
			}
		}
	}
	return joined
}

// agentList is the agents of a file. A plan nests its sub-agents, and a file lists them by unique names.
type agentList struct {
	agents []*plan.Node
	taken  map[string]bool
}

// declareAgent adds the agent of a serialized plan and its sub-agents, and returns its name.
func (c *converter) declareAgent(file *agentList, agent *plan.Agent) string {
	base := cmp.Or(agent.Node.Get("agent_name").Str(), agent.Name, "agent")
	if file.taken[base] {
		base = agent.Name
	}
	name := base
	for n := 2; file.taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	declared := object(entry("name", text(name)))
	file.taken[name], file.agents = true, append(file.agents, declared)
	c.leaveOutOthers(agent.Node, noPlaceInYAML, "agent_name", "actions", "resource_providers", "config", "actions_by_event")
	if options := agent.Node.Get("config").Field("conf_data"); agent.Parent != nil && !isEmpty(options.Value) {
		c.leaveOut(options.Key.Pos, "the sub-agent's configuration", noPlaceInYAML)
	}
	for _, resource := range agent.Resources {
		section := flink.SectionFor(string(resource.Type))
		if subagent := c.subagent(agent, resource); subagent != nil {
			push(declared, section.Key, c.subagentEntry(resource, c.declareAgent(file, subagent)))
		} else if written := c.sectionEntry(agent, resource); written != nil {
			push(declared, section.Key, written)
		}
	}
	push(declared, "actions", c.fileActions(agent)...)
	return name
}

func (c *converter) subagentEntry(resource *plan.Resource, agentName string) *plan.Node {
	c.leaveOutOthers(resource.Args, noPlaceInYAML, "plan", "scope", "description", "input_schema")
	source := cmp.Or(resource.Args, resource.Node)
	return object(
		entry("name", text(resource.Name)),
		entry("agent", text(agentName)),
		entry("description", unlessEmpty(source.Get("description"))),
		entry("input_schema", embedded(source.Get("input_schema"))),
	)
}

// sectionEntry returns a resource of a plan as an agent file holds it, or nil if it cannot.
func (c *converter) sectionEntry(agent *plan.Agent, resource *plan.Resource) *plan.Node {
	section, serialized := flink.SectionFor(string(resource.Type)), cmp.Or(resource.Node.Get("serialized"), embedded(resource.Node.Get("serializedResource")))
	switch {
	case section != nil && section.Descriptors && serialized == nil:
		return c.descriptorEntry(agent, resource)
	case resource.Type == plan.PromptResource && len(resource.Prompt) > 0:
		return c.promptEntry(resource, serialized)
	case resource.Type == plan.ToolResource:
		if tool := c.toolEntry(resource, serialized); tool != nil {
			return tool
		}
	}
	c.leaveOut(resource.Pos, fmt.Sprintf("%s %q", resource.Type, resource.Name), "its plan form does not say how it was declared")
	return nil
}

func (c *converter) descriptorEntry(agent *plan.Agent, resource *plan.Resource) *plan.Node {
	written := object(
		entry("name", text(resource.Name)),
		entry("clazz", text(c.classOrAlias(resource))),
		entry("type", text(string(resource.Language))),
	)
	args, ownKeys := resource.Args, len(written.Fields)
	for _, router := range agent.Routers {
		if router.Resource == resource {
			// These include what a Python router takes from the job's options.
			args = router.Args
		}
	}
	for _, argument := range args.Entries() {
		if object(written.Fields[:ownKeys]...).Get(argument.Key.Text) != nil {
			c.leaveOut(argument.Key.Pos, fmt.Sprintf("argument %q", argument.Key.Text), "an agent file uses that key itself")
		} else {
			written.Fields = append(written.Fields, argument)
		}
	}
	return written
}

// classOrAlias returns the shortest name of a resource's class that the profile knows.
func (c *converter) classOrAlias(resource *plan.Resource) string {
	aliases := c.Validate.Profile.Aliases(resource.Type, resource.Language)
	if resource.Type == plan.ModelRouter || slices.Contains(aliases, resource.Provider) {
		return resource.Provider
	}
	return resource.Class
}

func (c *converter) toolEntry(resource *plan.Resource, serialized *plan.Node) *plan.Node {
	code := cmp.Or(serialized.Get("function"), serialized.Get("func"))
	tool := functionEntry(resource.Name, code)
	if tool == nil {
		return nil
	}
	if languageOf(tool) == plan.Java {
		add(tool, "parameter_types", list(code.Get("parameter_types").Elements()...))
	}
	c.note("%s: tool %q is written as its function alone: Flink reads the rest from your code, and injected_args are yours to add", resource.Pos, resource.Name)
	return tool
}
