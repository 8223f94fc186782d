package live

import (
	"routerctl/internal/journal"
	"routerctl/simulate"
)

func writeOllama(body object, turns []turn, tools []tool) {
	messages := []object{}
	for _, turn := range turns {
		message := object{"role": turn.role, "content": turn.text()}
		var images []any
		for _, block := range turn.content {
			if block.Type == simulate.ImageBlock {
				images = append(images, ollamaPart(block)["image"])
			}
		}
		if images != nil {
			message["images"] = images
		}
		var calls []object
		for _, call := range turn.calls {
			calls = append(calls, object{"function": object{"name": call.Name, "arguments": arguments(call)}})
		}
		if calls != nil {
			message["tool_calls"] = calls
		}
		messages = append(messages, message)
	}
	body["messages"], body["stream"] = messages, false
	writeFunctions(body, tools)
}

// ollamaPart takes inline images alone: Ollama fetches no URL, and neither do we.
func ollamaPart(block simulate.Block) object {
	if _, data := inline(block.Media); block.Type == simulate.ImageBlock && data != "" {
		return object{"image": data}
	}
	return nil
}

func parseOllama(body []byte) journal.Result {
	var reply struct {
		Message *struct {
			Content, Thinking string
			ToolCalls         []functionCall `json:"tool_calls"`
		}
		DoneReason string `json:"done_reason"`
		Input      *int   `json:"prompt_eval_count"`
		Output     *int   `json:"eval_count"`
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	if reply.Message == nil {
		return journal.Result{Err: malformed("no message")}
	}
	var blocks replyBuilder
	blocks.add(simulate.ReasoningBlock, reply.Message.Thinking)
	blocks.add(simulate.TextBlock, reply.Message.Content)
	blocks.addFunctionCalls(reply.Message.ToolCalls)
	// Ollama leaves out a count of 0.
	if reply.Input == nil && reply.Output != nil {
		reply.Input = new(0)
	} else if reply.Output == nil {
		reply.Output = new(0)
	}
	return blocks.result(reply.DoneReason, usageOf(reply.Input, reply.Output, simulate.Usage{}))
}
