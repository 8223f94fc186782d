package simulate

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"routerctl/plan"
)

// tool is a tool that a model is given.
type tool struct {
	ToolSpec
	check func() schemaCheck
}

func toolsOf(agent *plan.Agent, model *plan.Resource) []tool {
	listed := func(key string) (names []string) {
		if list := model.Args.Get(key); list != nil {
			for _, item := range list.Items {
				names = append(names, item.Str())
			}
		}
		return names
	}
	names := listed("tools")
	if len(listed("skills")) > 0 {
		names = append(names, "load_skill", "bash")
	}
	for _, subagent := range listed("subagents") {
		names = append(names, "_subagent_"+subagent)
	}
	tools := make([]tool, len(names))
	for i, name := range names {
		tools[i].Name = name
		if declared := agent.Resource(plan.ToolResource, name); declared != nil {
			tools[i].Schema = declared.Schema
		}
		tools[i].check = sync.OnceValue(func() schemaCheck { return compileSchema(tools[i].Schema) })
	}
	return tools
}

// structuralFault returns why an answer is rejected before any signal sees it, or "".
func (r *run) structuralFault(model *chatModel, answer []Block) (string, error) {
	calls := toolCalls(answer)
	if len(calls) == 0 {
		if !hasSubstance(answer) {
			return "empty response: no text, media or tool call", nil
		}
		return "", nil
	}
	if model.tools == nil {
		return "", &Unknown{Cause: "an answer calls a tool, and the plan does not say which tools '" + model.name + "' has", Remedy: "simulate a plan that declares its models"}
	}
	// Flink cannot see the tools of a model that runs in Python.
	if !model.python {
		for _, call := range calls {
			if fault, err := model.callFault(call); fault != "" || err != nil {
				return fault, err
			}
		}
	}
	for _, message := range slices.Backward(r.request.Messages) {
		if message.Role == Assistant && slices.Equal(callSet(calls), callSet(toolCalls(message.Blocks))) {
			return "tool call repeated with identical arguments in consecutive rounds", nil
		}
		if message.Role == Assistant || message.Role == User {
			break
		}
	}
	return "", nil
}

func (m *chatModel) callFault(call *ToolUse) (string, error) {
	i := slices.IndexFunc(m.tools, func(t tool) bool { return t.Name == call.Name })
	if i < 0 {
		return fmt.Sprintf("call to tool '%s' that the candidate does not have", call.Name), nil
	}
	err := m.tools[i].check()(toolInput(call))
	if err == nil || errors.Is(err, errSchemaTooCostly) {
		return "", err
	}
	return fmt.Sprintf("arguments for tool '%s' fail its schema: %v", call.Name, err), nil
}

// hasSubstance reports whether an answer has media or text that is not blank.
func hasSubstance(answer []Block) bool {
	return slices.ContainsFunc(answer, func(b Block) bool { return isMedia(b) || isText(b) && !isBlank(b.Text) })
}

func isMedia(block Block) bool {
	return slices.Contains([]BlockType{ImageBlock, AudioBlock, VideoBlock, DocumentBlock}, block.Type)
}

func toolCalls(blocks []Block) (calls []*ToolUse) {
	for _, block := range blocks {
		if block.Type == ToolCallBlock && block.Tool != nil {
			calls = append(calls, block.Tool)
		}
	}
	return calls
}

// callSet spells calls so that ids, their order and the order of keys do not count.
func callSet(calls []*ToolUse) []string {
	set := make([]string, len(calls))
	for i, call := range calls {
		set[i] = compactJSON(call.Name) + toolInput(call)
	}
	slices.Sort(set)
	return slices.Compact(set)
}
