package simulate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"routerctl/plan"
)

// chatModel is what the plan says of one chat model.
type chatModel struct {
	name, durableID string
	// loadErr is why Flink could not create the model, or can make no call with it.
	loadErr error
	python  bool
	prompt  []plan.PromptMessage
	// tools is nil for a model of a bare router, which cannot say.
	tools []tool
}

func newChatModel(agent *plan.Agent, name, durableID string) *chatModel {
	model := &chatModel{name: name, durableID: durableID}
	if agent.Bare {
		return model
	}
	resource := agent.Resource(plan.ChatModel, name)
	if resource == nil {
		model.loadErr = fmt.Errorf("chat model '%s' %w: the plan does not declare it", name, ErrCannotLoad)
		return model
	}
	model.python, model.tools = resource.Language == plan.Python, toolsOf(agent, resource)
	if resource.Args.Get("prompt").Is(plan.Map) {
		model.loadErr = inlinePromptError(model)
		return model
	}
	var found bool
	if model.prompt, found = agent.BoundPrompt(resource); !found {
		model.loadErr = missingPrompt(agent, name, resource.Args.Get("prompt").Str())
	}
	if model.prompt != nil && len(model.prompt) == 0 && !model.python {
		model.loadErr = fmt.Errorf("chat model '%s' %w: its prompt has no messages", name, ErrCannotLoad)
	}
	return model
}

var errInlinePrompt = errors.New("its prompt is an inline object: declare the prompt, and give its name")

// inlinePromptError is for a Prompt object, which reaches the workers as a plain map.
// Python refuses that when it creates the model. Java does so in each call, which is retried.
func inlinePromptError(model *chatModel) error {
	if model.python {
		return fmt.Errorf("chat model '%s' %w: %w", model.name, ErrCannotLoad, errInlinePrompt)
	}
	return fmt.Errorf("chat model '%s' fails every call: %w", model.name, errInlinePrompt)
}

// missingPrompt is the error of a model that binds an undeclared prompt, which
// an MCP server could still add when the job starts.
func missingPrompt(agent *plan.Agent, model, prompt string) error {
	for _, resource := range agent.Resources {
		if resource.Type == "mcp_server" {
			return &Unknown{
				Cause:  fmt.Sprintf("chat model '%s' binds the prompt '%s', which only an MCP server could supply", model, prompt),
				Remedy: "declare the prompt in the plan",
			}
		}
	}
	return fmt.Errorf("chat model '%s' %w: the plan does not declare its prompt '%s'", model, ErrCannotLoad, prompt)
}

// prepare returns the messages as the model would send them to its provider.
// The first len(m.prompt) of them are generated from its bound prompt.
func (m *chatModel) prepare(request *Request, profile *plan.Profile) []Message {
	if len(m.prompt) == 0 {
		return request.Messages
	}
	messages := slices.Grow(m.renderPrompt(request), len(request.Messages))
	for _, message := range request.Messages {
		if followsPrompt(message, profile) {
			messages = append(messages, message)
		}
	}
	return messages
}

func (m *chatModel) renderPrompt(request *Request) (messages []Message) {
	for _, template := range m.prompt {
		messages = append(messages, NewMessage(Role(template.Role), fill(template.Content, request.PromptArgs, m.python)))
	}
	return messages
}

// followsPrompt reports whether a model with a bound prompt sends a message too.
func followsPrompt(message Message, profile *plan.Profile) bool {
	empty := len(message.Blocks) == 0 || !profile.ContentBlocks && flatText(message) == ""
	return !empty || message.Role == Assistant
}

// Prompt returns what a candidate's bound prompt puts before a request's messages.
func (s *Simulator) Prompt(candidate string, request *Request) []Message {
	if model := s.candidate(candidate); model != nil {
		return model.renderPrompt(request)
	}
	return nil
}

// fill replaces each {name} that args knows, in one pass from left to right.
func fill(template string, args map[string]any, python bool) string {
	var text strings.Builder
	for len(args) > 0 {
		end := strings.IndexByte(template, '}')
		if end < 0 {
			break
		}
		start := strings.LastIndexByte(template[:end], '{')
		value, known := args[template[start+1:end]]
		switch {
		case start < 0 || start+1 == end || !known:
			text.WriteString(template[:end+1])
		case python:
			text.WriteString(template[:start] + pythonString(value))
		default:
			text.WriteString(template[:start] + javaString(value, ""))
		}
		template = template[end+1:]
	}
	return text.String() + template
}

// flatText is a message's content where messages have no blocks: its text, or its tool result's.
func flatText(message Message) string {
	text := message.Text()
	for _, block := range message.Blocks {
		if block.Type == ToolResultBlock && block.Tool != nil {
			text += Message{Blocks: block.Tool.Blocks}.Text()
		}
	}
	return text
}
