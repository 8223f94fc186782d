package live

import (
	"cmp"
	"encoding/json"
	"strings"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

// writeOpenAI writes a chat completions request, which Azure and vLLM take too.
func writeOpenAI(body object, turns []turn, tools []tool) {
	body["messages"] = openAIMessages(turns)
	writeFunctions(body, tools)
}

// openAIMessages writes one message for each turn.
func openAIMessages(turns []turn) []object {
	messages := []object{}
	for _, turn := range turns {
		message := object{"role": turn.role, "content": plainOrParts(turn, openAIPart)}
		if turn.result != nil {
			message["tool_call_id"] = turn.result.CallID
		}
		var calls []object
		for _, call := range turn.calls {
			calls = append(calls, object{
				"id": call.CallID, "type": "function",
				"function": object{"name": call.Name, "arguments": string(arguments(call))},
			})
		}
		if calls != nil {
			message["tool_calls"] = calls
			if len(turn.content) == 0 {
				delete(message, "content")
			}
		}
		messages = append(messages, message)
	}
	return messages
}

func writeFunctions(body object, tools []tool) {
	var functions []object
	for _, tool := range tools {
		functions = append(functions, object{"type": "function", "function": tool.describe("parameters")})
	}
	if functions != nil {
		body["tools"] = functions
	}
}

func openAIPart(block simulate.Block) object {
	if block.Type == simulate.TextBlock {
		return object{"type": "text", "text": block.Text}
	}
	mediaType, data := inline(block.Media)
	switch {
	case block.Type == simulate.ImageBlock:
		return object{"type": "image_url", "image_url": object{"url": mediaURL(block.Media)}}
	case block.Type == simulate.AudioBlock && data != "":
		format := "mp3"
		if strings.Contains(mediaType, "wav") {
			format = "wav"
		}
		return object{"type": "input_audio", "input_audio": object{"data": data, "format": format}}
	case block.Type == simulate.DocumentBlock && data != "":
		return object{"type": "file", "file": object{"filename": "document", "file_data": mediaURL(block.Media)}}
	}
	return nil
}

// functionCall is a tool call in OpenAI's and Ollama's replies.
type functionCall struct {
	ID       string
	Function *struct {
		Name      string
		Arguments json.RawMessage
	}
}

func (b *replyBuilder) addFunctionCalls(calls []functionCall) {
	for _, call := range calls {
		if call.Function != nil {
			b.addCall(call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
}

// choices are the replies in a chat completion.
type choices []struct {
	Message *struct {
		Content          string
		Reasoning        string
		ReasoningContent string         `json:"reasoning_content"`
		ToolCalls        []functionCall `json:"tool_calls"`
	}
	FinishReason string `json:"finish_reason"`
}

// result reads the first choice. As in Flink, a refusal's words are not the reply's text.
func (c choices) result(usage *simulate.Usage) journal.Result {
	if len(c) == 0 || c[0].Message == nil {
		return journal.Result{Err: malformed("no message under choices")}
	}
	var blocks replyBuilder
	message := c[0].Message
	blocks.add(simulate.ReasoningBlock, cmp.Or(message.ReasoningContent, message.Reasoning))
	blocks.add(simulate.TextBlock, message.Content)
	blocks.addFunctionCalls(message.ToolCalls)
	return blocks.result(c[0].FinishReason, usage)
}

// parseOpenAI reads a chat completion.
func parseOpenAI(body []byte) journal.Result {
	var reply struct {
		Choices choices
		Usage   struct {
			Input  *int          `json:"prompt_tokens"`
			Output *int          `json:"completion_tokens"`
			In     inputDetails  `json:"prompt_tokens_details"`
			Out    outputDetails `json:"completion_tokens_details"`
		}
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	usage := reply.Usage
	return reply.Choices.result(usageOf(usage.Input, usage.Output, breakdown(usage.In, usage.Out)))
}
