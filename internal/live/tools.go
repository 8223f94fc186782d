package live

import (
	"cmp"
	"encoding/json"

	"routerctl/plan"
)

// tool is what a model is told about a tool.
type tool struct {
	name, description string
	schema            json.RawMessage
	strict            bool
}

// describe writes a tool with its schema under the protocol's name for that.
func (t tool) describe(schemaField string) object {
	described := object{"name": t.name, "description": t.description, schemaField: t.schema}
	if t.strict {
		described["strict"] = true
	}
	return described
}

// strictTools reports whether the connection marks its tools as strict.
func (t *target) strictTools() bool {
	isSet := func(name string) bool { return text(t.setup.Get(name)) == "true" }
	switch t.protocol {
	case gemini, bedrock, dashScope:
		return false
	}
	switch {
	case t.connection == nil:
		return isSet("strict") || isSet("strict_tools")
	case t.protocol == anthropic:
		return t.language == plan.Java && isSet("strict_tools")
	}
	return t.protocol != azure && t.protocol != ollama && isSet("strict")
}

// readTools finds the tools that a setup offers its model.
func (t *target) readTools(agent *plan.Agent) {
	strict := t.strictTools()
	for _, item := range t.setup.Get("tools").Elements() {
		resource := agent.Resource(plan.ToolResource, item.Str())
		if resource == nil || !json.Valid([]byte(resource.Schema)) {
			t.toolsLeftOut = append(t.toolsLeftOut, item.Str())
			continue
		}
		var java struct{ Metadata struct{ Description string } }
		// A Python provider has no such string, and a description is optional.
		_ = json.Unmarshal([]byte(resource.Node.Get("serializedResource").Str()), &java)
		python := resource.Node.Get("serialized").Get("metadata").Get("description").Str()
		description := cmp.Or(python, java.Metadata.Description)
		t.tools = append(t.tools, tool{resource.Name, description, json.RawMessage(resource.Schema), strict})
	}
}
