// Package plan reads Apache Flink Agents plans into typed values that keep
// their source positions.
package plan

// Language is the runtime that a resource is declared for.
type Language string

// The two runtimes of Flink Agents.
const (
	Java   Language = "java"
	Python Language = "python"
)

// Job is what Flink would load together: one file, or several that share a scope.
type Job struct {
	Files []*File
	// Agents lists every agent, sub-agents included, in the order written.
	Agents []*Agent
}

// Agent is one agent with the shared resources merged in.
type Agent struct {
	// Name is empty where the document names no agent.
	Name string
	// Parent is set for a sub-agent.
	Parent *Agent
	// File and Node are where the agent is declared. A SharedOnly agent has no Node.
	File *File
	Node *Node
	// Resources holds the agent's own resources, then the shared ones. Routers are among them.
	Resources []*Resource
	Routers   []*Router
	// Options holds the job's configuration under Flink's dotted keys.
	Options map[string]string
	// Config is a map of the same options, with their positions.
	Config *Node
	// Bare marks a document that holds a router alone. It cannot declare
	// models, so every model that it names counts as declared.
	Bare bool
	// SharedOnly marks the agent that holds the shared resources of a job that declares no agent.
	SharedOnly bool

	// job is nil for an agent that Parse did not make.
	job *Job
	// chosen is set by Job.ChooseProfile.
	chosen *Profile
}

// Resource finds a resource as a running job does: the agent's own first, then
// its ancestors'. It returns nil if there is none.
func (a *Agent) Resource(kind ResourceType, name string) *Resource {
	for ; a != nil; a = a.Parent {
		for _, resource := range a.Resources {
			if resource.Type == kind && resource.Name == name {
				return resource
			}
		}
	}
	return nil
}

// ResourceType is Flink's name for a kind of resource.
type ResourceType string

// The resource types that take part in routing.
const (
	ModelRouter             ResourceType = "model_router"
	ChatModel               ResourceType = "chat_model"
	ChatModelConnection     ResourceType = "chat_model_connection"
	DecisionModel           ResourceType = "decision_model"
	DecisionModelConnection ResourceType = "decision_model_connection"
	PromptResource          ResourceType = "prompt"
	ToolResource            ResourceType = "tool"
)

// Resource is a model, connection, prompt or other named part of an agent.
type Resource struct {
	Type     ResourceType
	Name     string
	Pos      Pos
	Language Language
	// Node is the declaration: an entry of a section, a provider or a descriptor.
	Node *Node
	// Shared marks a resource from the top level of an agent file.
	Shared bool
	// Class is the full class name, with aliases and cross-language wrappers
	// resolved. Every spelling of the router class gives the same name.
	Class string
	// Provider is the alias of a class that ships with Flink, such as "ollama",
	// however the document spelt it. It is empty for any other class.
	Provider string
	Args     *Node
	// Prompt is a prompt's template, or the one that a chat model holds inline.
	Prompt []PromptMessage
	// Schema is the JSON Schema of a tool's arguments, where the document holds it.
	Schema string
}

// PromptMessage is one message of a prompt. A text prompt is one user message.
type PromptMessage struct {
	Role, Content string
}

// BoundPrompt returns the prompt that a chat model binds, if any. It reports
// false if the model names a prompt that the agent does not declare.
func (a *Agent) BoundPrompt(model *Resource) ([]PromptMessage, bool) {
	name := model.Args.Get("prompt")
	if name == nil || name.Kind != String {
		return model.Prompt, true
	}
	prompt := a.Resource(PromptResource, name.Text)
	if prompt == nil {
		return nil, false
	}
	return prompt.Prompt, true
}
