package plan

import (
	"cmp"
	"strings"

	"routerctl/internal/flink"
)

// readAgentPlan returns the agent of a serialized plan, then its sub-agents.
func readAgentPlan(file *File, root *Node, name string, parent *Agent) []*Agent {
	agent := &Agent{Name: name, Parent: parent, File: file, Node: root}
	if parent != nil {
		agent.Options, agent.Config = parent.Options, parent.Config
	} else {
		agent.Options, agent.Config = map[string]string{}, &Node{Kind: Map, Pos: root.Pos}
		agent.readOptions("", root.Get("config").Get("conf_data"))
	}
	agents := []*Agent{agent}
	for _, group := range root.Get("resource_providers").Entries() {
		for _, provider := range group.Value.Fields {
			resource := readProvider(ResourceType(group.Key.Text), provider)
			agent.Resources = append(agent.Resources, resource)
			if child := cmp.Or(resource.Args.Get("plan"), provider.Value.Get("childPlan")); resource.Type == subagentResource && child.Is(Map) {
				agents = append(agents, readAgentPlan(file, child, resource.Name, agent)...)
			}
		}
	}
	return agents
}

// readOptions flattens nested maps into dotted keys.
func (a *Agent) readOptions(prefix string, options *Node) {
	for _, field := range options.Entries() {
		key, value := prefix+field.Key.Text, field.Value
		switch value.Kind {
		case Null:
			continue
		case Map:
			a.readOptions(key+".", value)
			continue
		case List:
			a.Options[key] = string(value.appendJSON(nil))
		default:
			a.Options[key] = value.Text
		}
		a.Config.Fields = append(a.Config.Fields, Field{&Node{Kind: String, Pos: field.Key.Pos, Text: key}, value})
	}
}

func readProvider(kind ResourceType, provider Field) *Resource {
	node := provider.Value
	resource := &Resource{Type: kind, Name: provider.Key.Text, Pos: provider.Key.Pos, Node: node, Language: Java}
	if strings.HasPrefix(node.Get("__resource_provider_type__").Str(), "Python") {
		resource.Language = Python
	}
	if descriptor := node.Get("descriptor"); descriptor != nil {
		resource.readDescriptor(descriptor)
		return resource
	}
	resource.Class = className(node.Get("module").Str(), node.Get("clazz").Str(), resource.Language)
	content := node.Get("serialized")
	if text := node.Get("serializedResource"); text.Is(String) {
		// Java's form is JSON inside a string. One that cannot be read leaves the resource empty.
		content, _ = readJSON(&File{Text: text.Text})
	}
	switch kind {
	case PromptResource:
		resource.Prompt = readTemplate(content)
	case ToolResource:
		metadata := content.Get("metadata")
		if schema := cmp.Or(metadata.Get("args_schema"), metadata.Get("inputSchema")); schema.Is(Map) {
			resource.Schema = string(schema.appendJSON(nil))
		} else {
			resource.Schema = schema.Str()
		}
	}
	return resource
}

// readDescriptor fills in class and arguments. Type, and the language that the provider implies, are set.
func (r *Resource) readDescriptor(descriptor *Node) {
	r.Language = languageNamed(descriptor.Get("language").Str(), r.Language)
	r.Args = descriptor.Get("arguments")
	class := className(descriptor.Get("target_module").Str(), descriptor.Get("target_clazz").Str(), r.Language)
	if r.Type != ModelRouter {
		wrapped := r.unwrap("pythonClazz", Python)
		if wrapped == "" {
			wrapped = r.unwrap("java_clazz", Java)
		}
		class = cmp.Or(wrapped, class)
	}
	r.setClass(class)
	if r.Type == ChatModel {
		r.readInlinePrompt()
	}
}

// unwrap takes out the argument in which a wrapper class named the other language's
// class, before descriptors had a language. It returns that class, if there is one.
func (r *Resource) unwrap(argument string, language Language) string {
	class := r.Args.Get(argument).Str()
	if class != "" {
		r.Language, r.Args = language, without(r.Args, argument)
	}
	return class
}

// readBare reads a document that holds one router and nothing else.
func readBare(file *File) *Agent {
	root := file.Root
	agent := &Agent{File: file, Node: root, Bare: true}
	resource := &Resource{Type: ModelRouter, Name: "router", Pos: root.Pos, Node: root, Language: Java}
	if file.Shape == Arguments {
		resource.Args = root
		resource.setClass("")
	} else {
		if root.Get("target_module").Str() != "" {
			resource.Language = Python
		}
		resource.readDescriptor(root)
		class := root.Get("target_clazz").Str()
		if !flink.IsRouterClass(class) && !strings.HasSuffix(class, "Router") && shapeOf(resource.Args) != Arguments {
			return agent
		}
	}
	agent.Resources = []*Resource{resource}
	return agent
}

func className(module, class string, language Language) string {
	if language == Java || module == "" {
		return class
	}
	return module + "." + class
}

func languageNamed(name string, otherwise Language) Language {
	if language := Language(strings.ToLower(name)); language == Java || language == Python {
		return language
	}
	return otherwise
}

func (r *Resource) setClass(written string) {
	switch {
	case r.Type != ModelRouter:
		r.Class, r.Provider = flink.Resolve(string(r.Type), string(r.Language), written)
	case r.Language == Java:
		// Compiling a plan replaces whatever class a router names.
		r.Class, r.Provider = flink.JavaRouter, "router"
	default:
		r.Class, r.Provider = flink.PythonRouter, "router"
	}
}
