package live

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

// prefill is what json_prefill puts in the model's mouth.
const prefill = "{"

// anthropicTokenVariable holds a key that goes as a bearer token, as gateways want it.
const anthropicTokenVariable = "ANTHROPIC_AUTH_TOKEN"

// fixesSampling reports whether a model refuses a temperature. Flink leaves it out for these.
func fixesSampling(model string) bool {
	return slices.Contains([]string{
		"claude-opus-4-7", "claude-opus-4-8", "claude-opus-5", "claude-sonnet-5", "claude-fable-5", "claude-mythos-5", "claude-mythos-preview",
	}, model)
}

// prefills reports whether json_prefill applies. Flink passes over it beside tools, and for models that refuse it.
func (t *target) prefills() bool {
	return t.protocol == anthropic && text(t.setup.Get("json_prefill")) == "true" && len(t.tools)+len(t.toolsLeftOut) == 0 &&
		!fixesSampling(t.model) && t.model != "claude-opus-4-6" && t.model != "claude-sonnet-4-6"
}

func parsePrefilled(body []byte) journal.Result {
	result := parseAnthropic(body)
	if result.Reply != nil {
		result.Reply.Blocks = slices.Insert(result.Reply.Blocks, 0, textBlock(prefill))
	}
	return result
}

func writeAnthropic(body object, turns []turn, tools []tool) {
	var system []object
	messages := []object{}
	for _, turn := range turns {
		role, content := turn.role, partsOf(turn.content, anthropicPart)
		if role == simulate.System {
			system = append(system, content...)
			continue
		}
		if turn.result != nil {
			role = simulate.User
			content = []object{{"type": "tool_result", "tool_use_id": turn.result.CallID, "content": content, "is_error": turn.result.IsError}}
		}
		for _, call := range turn.calls {
			content = append(content, object{"type": "tool_use", "id": call.CallID, "name": call.Name, "input": arguments(call)})
		}
		messages = append(messages, object{"role": role, "content": content})
	}
	body["messages"] = messages
	if system != nil {
		body["system"] = system
	}
	var offered []object
	for _, tool := range tools {
		offered = append(offered, tool.describe("input_schema"))
	}
	if offered != nil {
		body["tools"] = offered
	}
}

func anthropicPart(block simulate.Block) object {
	if block.Type == simulate.TextBlock {
		return object{"type": "text", "text": block.Text}
	}
	if block.Type != simulate.ImageBlock && block.Type != simulate.DocumentBlock {
		return nil
	}
	mediaType, data := inline(block.Media)
	source := object{"type": "base64", "media_type": mediaType, "data": data}
	if data == "" {
		source = object{"type": "url", "url": block.Media.URL}
	} else if strings.HasPrefix(mediaType, "text/plain") {
		plain, err := base64.StdEncoding.DecodeString(data)
		if err != nil {
			return nil
		}
		source = object{"type": "text", "media_type": "text/plain", "data": string(plain)}
	}
	return object{"type": block.Type, "source": source}
}

// parseAnthropic reads a message. Flink takes only max_tokens for a cut reply, so a refusal is an answer.
func parseAnthropic(body []byte) journal.Result {
	var reply struct {
		Content []struct {
			Type, Text, Thinking, ID, Name string
			Input                          json.RawMessage
		}
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input    *int `json:"input_tokens"`
			Output   *int `json:"output_tokens"`
			Cached   int  `json:"cache_read_input_tokens"`
			Written  int  `json:"cache_creation_input_tokens"`
			Creation struct {
				Hour int `json:"ephemeral_1h_input_tokens"`
			} `json:"cache_creation"`
			Details struct {
				Thinking int `json:"thinking_tokens"`
			} `json:"output_tokens_details"`
		}
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	if reply.Content == nil && reply.StopReason == "" {
		return journal.Result{Err: malformed("no content")}
	}
	var blocks replyBuilder
	for _, block := range reply.Content {
		switch block.Type {
		case "text":
			blocks.add(simulate.TextBlock, block.Text)
		case "thinking":
			blocks.add(simulate.ReasoningBlock, block.Thinking)
		case "tool_use":
			blocks.addCall(block.ID, block.Name, block.Input)
		}
	}
	usage := withCacheOnTop(reply.Usage.Input, reply.Usage.Output, simulate.Usage{
		CachedInput: reply.Usage.Cached, CacheWrite: reply.Usage.Written,
		CacheWriteHour: reply.Usage.Creation.Hour, Reasoning: reply.Usage.Details.Thinking,
	})
	return blocks.result(anthropicFinish(reply.StopReason), usage)
}

// anthropicFinish names a stop reason, Bedrock's too, as OpenAI does.
func anthropicFinish(reason string) string {
	switch reason {
	case "max_tokens":
		return "length"
	case "end_turn", "stop_sequence", "tool_use":
		return "stop"
	}
	return reason
}
