package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/internal/format"
	"routerctl/plan"
)

const subagentResource plan.ResourceType = "agent"

const (
	subagentClass   = "org.apache.flink.agents.runtime.subagent.InternalSubagentSetup"
	providerTypeKey = "__resource_provider_type__"
	// bareRouterName is what a router is called where its document has no place for a name.
	bareRouterName = "router"
)

// planJSON writes a serialized AgentPlan, or a descriptor for a router that stands alone.
func (c *converter) planJSON() (string, error) {
	agent, err := c.agent()
	if err != nil {
		return "", err
	}
	c.noteOtherAgents(agent)
	alone := agent.SharedOnly && len(agent.Resources) == 1 && agent.File.Root.Get("actions") == nil && agent.Resources[0].Name == bareRouterName
	switch {
	case agent.Bare && len(agent.Routers) == 0:
		return "", fmt.Errorf("%s declares no router", agent.File.Name)
	case (agent.Bare || alone) && len(agent.Routers) == 1:
		return format.JSON(jsonText(c.descriptor(agent.Resources[0])))
	}
	return format.JSON(jsonText(c.agentPlan(agent)))
}

func (c *converter) agentPlan(agent *plan.Agent) *plan.Node {
	providers := object()
	for _, resource := range agent.Resources {
		if provider := c.provider(agent, resource); provider != nil {
			add(child(providers, string(resource.Type), plan.Map), resource.Name, provider)
		}
	}
	if agent.File.Shape == plan.AgentPlan {
		return with(agent.Node, "resource_providers", providers)
	}
	if description := agent.Node.Field("description"); !isEmpty(description.Value) {
		c.leaveOut(description.Key.Pos, "the agent's description", "plan JSON has no place for it")
	}
	return object(
		entry("agent_name", cmp.Or(asText(agent.Node.Get("name")), &plan.Node{})),
		entry("actions", c.planActions(agent)),
		entry("resource_providers", providers),
		entry("config", object(entry("conf_data", object()))),
	)
}

// provider returns a resource as a plan holds it, or nil if it cannot.
func (c *converter) provider(agent *plan.Agent, resource *plan.Resource) *plan.Node {
	declared := object(entry("name", text(resource.Name)), entry("type", text(string(resource.Type))))
	fromPlan, subagent := agent.File.Shape == plan.AgentPlan, c.subagent(agent, resource)
	switch section := flink.SectionFor(string(resource.Type)); {
	case fromPlan && resource.Node.Get("descriptor") == nil:
		if subagent != nil {
			return with(resource.Node, "childPlan", c.agentPlan(subagent))
		}
		return resource.Node
	case subagent != nil:
		return c.descriptorProvider(declared, c.subagentSetup(resource, subagent))
	case fromPlan && c.beforeLanguages() && resource.Type != plan.ModelRouter && resource.Node.Get("descriptor").Get("language") == nil:
		// It may be a wrapper for the other language's class, which that Flink needs.
		return resource.Node
	case fromPlan:
		return c.descriptorProvider(resource.Node, resource)
	case section.Descriptors:
		return c.descriptorProvider(declared, resource)
	case resource.Type == plan.PromptResource:
		return c.promptProvider(declared, resource, jobLanguage(agent))
	}
	c.leaveOut(resource.Pos, fmt.Sprintf("%s %q", resource.Type, resource.Name), "Flink builds its plan form from your code and files")
	return nil
}

func (c *converter) subagentSetup(resource *plan.Resource, subagent *plan.Agent) *plan.Resource {
	args := resource.Args
	if subagent.File.Shape == plan.AgentFile {
		args = object(entry("description", cmp.Or(unlessEmpty(asText(args.Get("description"))), text(""))), entry("scope", text(resource.Name)))
		if schema := resource.Args.Get("input_schema"); schema.Is(plan.Map) {
			add(args, "input_schema", text(jsonText(schema)))
		}
	}
	return &plan.Resource{Type: subagentResource, Language: plan.Java, Class: subagentClass, Args: with(args, "plan", c.agentPlan(subagent))}
}

func (c *converter) descriptorProvider(provider *plan.Node, resource *plan.Resource) *plan.Node {
	kind := map[plan.Language]string{plan.Java: "JavaResourceProvider", plan.Python: "PythonResourceProvider"}[resource.Language]
	return with(with(provider, "descriptor", c.descriptor(resource)), providerTypeKey, text(kind))
}

func (c *converter) descriptor(resource *plan.Resource) *plan.Node {
	class := resource.Class
	if class == flink.JavaRouter {
		class = c.Validate.Profile.JavaRouterClass()
	}
	if written := resource.Node.Get("clazz"); written != nil && !strings.Contains(class, ".") {
		c.note("%s: %q is no alias that Flink knows here, so it is written as a class name", written.Pos, class)
	}
	source := cmp.Or(resource.Node.Get("descriptor"), resource.Node)
	if source.Get("target_clazz") != nil && source.Get("language") == nil && !c.beforeLanguages() {
		c.note("descriptors now have the language that Flink %s needs and PR 1042 refuses: "+
			"for that one, use --flink pr1042", c.Validate.Profile.Label())
	}
	return descriptorOf(resource.Language, class, resource.Args, !c.beforeLanguages())
}

func descriptorOf(language plan.Language, class string, args *plan.Node, namesLanguage bool) *plan.Node {
	descriptor, module := object(), ""
	if namesLanguage {
		add(descriptor, "language", text(string(language)))
	}
	if dot := strings.LastIndexByte(class, '.'); language == plan.Python && dot >= 0 {
		module, class = class[:dot], class[dot+1:]
	}
	add(descriptor, "target_module", text(module))
	add(descriptor, "target_clazz", text(class))
	add(descriptor, "arguments", object(args.Entries()...))
	return descriptor
}

// jobLanguage is the language of the loader that an agent file is meant for.
// Without a router, it is that of the agent's first action or descriptor.
func jobLanguage(agent *plan.Agent) plan.Language {
	if agent.File.Language != "" {
		return agent.File.Language
	}
	entries := slices.Concat(agent.Node.Get("actions").Elements(), agent.File.Root.Get("actions").Elements())
	for _, resource := range agent.Resources {
		entries = append(entries, resource.Node)
	}
	if i := slices.IndexFunc(entries, func(entry *plan.Node) bool { return entry.Get("function") != nil || entry.Get("clazz") != nil }); i >= 0 {
		return languageOf(entries[i])
	}
	return plan.Python
}

// languageOf returns the language of an entry of an agent file.
func languageOf(entry *plan.Node) plan.Language {
	return cmp.Or(plan.Language(entry.Get("type").Str()), plan.Python)
}
