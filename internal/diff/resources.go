package diff

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/plan"
)

// declared is a resource with the agent in which its references resolve.
type declared struct {
	*plan.Resource
	agent *plan.Agent
}

func placeOf(kind plan.ResourceType, name string) place {
	noun := strings.ReplaceAll(string(kind), "_", " ")
	switch kind {
	case plan.ChatModel:
		noun = "model"
	case plan.ChatModelConnection:
		noun = "connection"
	}
	return place{string(kind) + "." + name, noun + " " + name}
}

// resource compares what a reference leads to on each side, and reports whether
// that differs. A name is empty where a side has no such reference. Changes lie
// under the resource's own name, or under via where the reference names another.
func (c *comparison) resource(kind plan.ResourceType, oldName, newName string, via place) bool {
	if newName == "" || c.old.Agent.Bare || c.new.Agent.Bare {
		return oldName != newName
	}
	at := placeOf(kind, newName)
	if oldName != "" && oldName != newName {
		at = via
	}
	differs, seen := c.compared[at.path]
	if !seen {
		old := declared{c.old.Agent.Resource(kind, cmp.Or(oldName, newName)), c.old.Agent}
		new := declared{c.new.Agent.Resource(kind, newName), c.new.Agent}
		differs = c.declarations(at, old, new) || old.Resource == nil && oldName != newName
		c.compared[at.path] = differs
	}
	return differs || oldName == ""
}

func (c *comparison) declarations(at place, old, new declared) (differs bool) {
	switch {
	case old.Resource == nil && new.Resource == nil:
		return false
	case new.Resource == nil:
		return c.value(at, old.summary(), nil)
	case old.Resource == nil:
		c.value(at, nil, new.summary())
		old = declared{&plan.Resource{Type: new.Type}, old.agent}
		c.references(at, old, new)
		return true
	case new.Type == plan.ToolResource:
		return c.opaque(at, []*plan.Resource{old.Resource}, []*plan.Resource{new.Resource})
	}
	differs = c.value(at.in("language"), string(old.Language), string(new.Language))
	if old.Class != new.Class {
		// One alias stands for a class in each language, and that change is already recorded.
		c.value(at.in("clazz"), old.className(), new.className())
		differs = true
	}
	oldArgs, newArgs := old.arguments(), new.arguments()
	// Only what a side writes is shown: the defaults of another class would bury the change.
	for _, key := range keysOf(oldArgs, newArgs) {
		old.fillDefault(oldArgs, key)
		new.fillDefault(newArgs, key)
	}
	differs = c.fields(at, oldArgs, newArgs) || differs
	return c.references(at, old, new) || differs
}

// references compares what two setups lead to. The names of connections and
// prompts mean nothing in themselves.
func (c *comparison) references(at place, old, new declared) bool {
	if !new.isSetup() {
		return false
	}
	oldName, newName := old.Args.Get("connection").Str(), new.Args.Get("connection").Str()
	before := len(c.changes)
	differs := c.resource(new.Type+"_connection", oldName, newName, at.in("connection"))
	if differs && old.Node != nil && c.value(at.in("connection"), present(oldName), present(newName)) {
		// The new name goes before what it brings.
		last := len(c.changes) - 1
		c.changes = slices.Insert(c.changes[:last:last], before, c.changes[last])
	}
	if new.Type == plan.DecisionModel {
		return differs
	}
	differs = c.prompts(at, old, new) || differs
	for _, tool := range within(namesIn(new.Args.Get("tools")), namesIn(old.Args.Get("tools"))) {
		differs = c.resource(plan.ToolResource, tool, tool, place{}) || differs
	}
	if old.hasSkills() && new.hasSkills() {
		differs = c.opaque(place{"skills", "skills"}, old.every("skills"), new.every("skills")) || differs
	}
	if old.needsServer() && new.needsServer() {
		servers := place{"mcp_server", "MCP server"}
		differs = c.opaque(servers, old.every("mcp_server"), new.every("mcp_server")) || differs
	}
	return differs
}

func (c *comparison) prompts(at place, old, new declared) bool {
	if c.samePrompt(old, new) {
		return false
	}
	at = at.in("prompt")
	if name := new.Args.Get("prompt").Str(); name != "" && name == old.Args.Get("prompt").Str() {
		at = placeOf(plan.PromptResource, name)
	}
	if !c.compared[at.path] && !c.text(at, old.promptText(), new.promptText()) {
		// The same words, divided into messages otherwise.
		c.record(at, c.mask(old.promptText(), false), c.mask(new.promptText(), false))
	}
	c.compared[at.path] = true
	return true
}

func (c *comparison) samePrompt(old, new declared) bool {
	oldPrompt, oldFound := old.agent.BoundPrompt(old.Resource)
	newPrompt, newFound := new.agent.BoundPrompt(new.Resource)
	sameMessages := slices.EqualFunc(oldPrompt, newPrompt, func(a, b plan.PromptMessage) bool {
		return a.Role == b.Role && c.sameProse(a.Content, b.Content)
	})
	return sameMessages && oldFound == newFound && (oldFound || old.promptText() == new.promptText())
}

// opaque compares tools, skills or MCP servers, which Flink compiles into another form than
// an agent file gives them. So it compares only like with like.
func (c *comparison) opaque(at place, old, new []*plan.Resource) bool {
	if differs, seen := c.compared[at.path]; seen {
		return differs
	}
	if len(old) > 0 && len(new) > 0 && isCompiled(old[0]) != isCompiled(new[0]) {
		c.note("Tools, skills and MCP servers are compared by name only, because one side holds them compiled.")
		return false
	}
	contents := func(resources []*plan.Resource) object {
		if len(resources) == 1 && resources[0].Type == plan.ToolResource {
			return contentOf(resources[0])
		}
		byName := object{}
		for _, resource := range resources {
			byName[resource.Name] = contentOf(resource)
		}
		return byName
	}
	c.compared[at.path] = c.fields(at, contents(old), contents(new))
	return c.compared[at.path]
}

func isCompiled(resource *plan.Resource) bool {
	return resource.Node.Get("__resource_provider_type__") != nil
}

func contentOf(resource *plan.Resource) object {
	content := cmp.Or(resource.Args, resource.Node.Get("serialized"))
	if text := resource.Node.Get("serializedResource").Str(); text != "" {
		// Java's form is JSON inside a string. One that cannot be read is empty.
		content, _ = plan.ParseNode("", []byte(text))
	}
	fields := objectOf(content)
	for key, value := range fields {
		if isEmpty(value) {
			delete(fields, key)
		}
	}
	return fields
}

func isEmpty(value any) bool { return value == nil || equal(value, []any{}) || equal(value, object{}) }

// every lists the resources of a type that a model can use.
func (d declared) every(kind plan.ResourceType) (resources []*plan.Resource) {
	for agent := d.agent; agent != nil; agent = agent.Parent {
		for _, resource := range agent.Resources {
			if resource.Type == kind && d.agent.Resource(kind, resource.Name) == resource {
				resources = append(resources, resource)
			}
		}
	}
	return resources
}

// needsServer reports whether a model names a prompt or tool that only an MCP server could supply.
func (d declared) needsServer() bool {
	_, found := d.agent.BoundPrompt(d.Resource)
	isUndeclared := func(tool string) bool { return d.agent.Resource(plan.ToolResource, tool) == nil }
	return !found || slices.ContainsFunc(namesIn(d.Args.Get("tools")), isUndeclared)
}

func (d declared) isSetup() bool { return d.Type == plan.ChatModel || d.Type == plan.DecisionModel }

func namesIn(node *plan.Node) (names []string) {
	for _, item := range node.Elements() {
		names = append(names, item.Str())
	}
	return names
}

func (d declared) hasSkills() bool { return len(d.Args.Get("skills").Elements()) > 0 }

func (d declared) className() any { return present(cmp.Or(d.Provider, d.Class)) }

// summary is a whole declaration, as one change shows it.
func (d declared) summary() object {
	if d.Type == plan.ToolResource {
		return contentOf(d.Resource)
	}
	fields := d.arguments()
	fields["clazz"] = d.className()
	if connection := d.Args.Get("connection").Str(); connection != "" {
		fields["connection"] = connection
	}
	return fields
}

// promptText is a bound prompt as one text, with a role before each message unless it is a plain text prompt.
func (d declared) promptText() string {
	messages, found := d.agent.BoundPrompt(d.Resource)
	if !found {
		return "(" + d.Args.Get("prompt").Str() + ", which is not declared)"
	}
	if len(messages) == 1 && messages[0].Role == "user" {
		return messages[0].Content
	}
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = message.Role + ": " + message.Content
	}
	return strings.Join(lines, "\n")
}
