package convert

import (
	"cmp"
	"fmt"
	"slices"

	"routerctl/plan"
)

const javaPromptClass = "org.apache.flink.agents.api.prompt.Prompt$LocalPrompt"

// promptProvider completes the provider of an agent file's prompt, as the job's language serializes it.
func (c *converter) promptProvider(provider *plan.Node, resource *plan.Resource, language plan.Language) *plan.Node {
	template := unlessEmpty(asText(resource.Node.Get("text")))
	if template == nil {
		template = list()
		for _, message := range resource.Prompt {
			template.Items = append(template.Items, c.planMessage(message))
		}
	}
	if language == plan.Python {
		add(provider, "module", text("flink_agents.api.prompts.prompt"))
		add(provider, "clazz", text("LocalPrompt"))
		add(provider, "serialized", object(entry("template", template)))
		return with(provider, providerTypeKey, text("PythonSerializableResourceProvider"))
	}
	class, key := "$StringTemplate", "content"
	if template.Is(plan.List) {
		class, key = "$MessagesTemplate", "messages"
	}
	template = object(entry("@class", text(javaPromptClass+class)), entry(key, template))
	add(provider, "module", text("org.apache.flink.agents.api.prompt"))
	add(provider, "clazz", text(javaPromptClass))
	add(provider, "serializedResource", text(jsonText(object(entry("@class", text(javaPromptClass)), entry("template", template)))))
	return with(provider, providerTypeKey, text("JavaSerializableResourceProvider"))
}

func (c *converter) planMessage(message plan.PromptMessage) *plan.Node {
	role, content := entry("role", text(message.Role)), text(message.Content)
	if !c.Validate.Profile.ContentBlocks {
		return object(role, entry("content", content), entry("tool_calls", list()), entry("extra_args", object()))
	}
	return object(role, entry("blocks", list(object(entry("type", text("text")), entry("text", content)))))
}

// promptEntry returns the prompt of a plan as an agent file holds it.
func (c *converter) promptEntry(resource *plan.Resource, serialized *plan.Node) *plan.Node {
	name, template := entry("name", text(resource.Name)), serialized.Get("template")
	messages := cmp.Or(template.Get("messages"), template)
	// An agent file can hold an empty text only as a message.
	if !messages.Is(plan.List) && resource.Prompt[0].Content != "" {
		return object(name, entry("text", text(resource.Prompt[0].Content)))
	}
	if slices.ContainsFunc(messages.Elements(), holdsMoreThanText) {
		c.leaveOut(resource.Pos, fmt.Sprintf("all but the roles and text of prompt %q", resource.Name), noPlaceInYAML)
	}
	written := list()
	for _, message := range resource.Prompt {
		written.Items = append(written.Items, object(entry("role", text(message.Role)), entry("content", text(message.Content))))
	}
	return object(name, entry("messages", written))
}

func holdsMoreThanText(message *plan.Node) bool {
	return slices.ContainsFunc(without(message, "role", "content", "blocks").Fields, func(field plan.Field) bool { return !isEmpty(field.Value) }) ||
		slices.ContainsFunc(message.Get("blocks").Elements(), func(block *plan.Node) bool { return block.Get("type").Str() != "text" })
}
