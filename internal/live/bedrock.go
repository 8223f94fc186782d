package live

import (
	"encoding/json"
	"slices"
	"strings"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

// writeBedrock writes a Converse request. Tool results in a row share one message.
func writeBedrock(body object, turns []turn, tools []tool) {
	var system []object
	messages := []object{}
	var results []object
	for _, turn := range turns {
		role, content := turn.role, partsOf(turn.content, bedrockPart)
		if role == simulate.System {
			system = append(system, object{"text": turn.text()})
			continue
		}
		if turn.result == nil {
			results = nil
		} else {
			if results != nil {
				messages = messages[:len(messages)-1]
			}
			results = append(results, bedrockResult(turn.result, content))
			role, content = simulate.User, results
		}
		for _, call := range turn.calls {
			use := object{"toolUseId": call.CallID, "name": call.Name, "input": arguments(call)}
			content = append(content, object{"toolUse": use})
		}
		messages = append(messages, object{"role": role, "content": content})
	}
	body["messages"] = messages
	if system != nil {
		body["system"] = system
	}
	var offered []object
	for _, tool := range tools {
		offered = append(offered, object{"toolSpec": object{
			"name": tool.name, "description": tool.description, "inputSchema": object{"json": tool.schema},
		}})
	}
	if offered != nil {
		body["toolConfig"] = object{"tools": offered}
	}
}

func bedrockPart(block simulate.Block) object { return object{"text": block.Text} }

func bedrockResult(result *simulate.ToolUse, content []object) object {
	status := "success"
	if result.IsError {
		status = "error"
	}
	return object{"toolResult": object{"toolUseId": result.CallID, "content": content, "status": status}}
}

func parseBedrock(body []byte) journal.Result {
	var reply struct {
		Output struct {
			Message *struct {
				Content []struct {
					Text             string
					ReasoningContent struct{ ReasoningText struct{ Text string } }
					ToolUse          *struct {
						ToolUseID, Name string
						Input           json.RawMessage
					}
				}
			}
		}
		StopReason string
		Usage      bedrockUsage
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	if reply.Output.Message == nil {
		return journal.Result{Err: malformed("no message under output")}
	}
	var blocks replyBuilder
	for _, block := range reply.Output.Message.Content {
		blocks.add(simulate.ReasoningBlock, block.ReasoningContent.ReasoningText.Text)
		blocks.add(simulate.TextBlock, block.Text)
		if call := block.ToolUse; call != nil {
			blocks.addCall(call.ToolUseID, call.Name, call.Input)
		}
	}
	finish := anthropicFinish(reply.StopReason)
	if finish == "guardrail_intervened" {
		finish = "content_filter"
	}
	return blocks.result(finish, reply.Usage.counted())
}

type bedrockUsage struct {
	InputTokens, OutputTokens                   *int
	CacheReadInputTokens, CacheWriteInputTokens int
	CacheDetails                                []struct {
		TTL         string
		InputTokens int
	}
}

func (u bedrockUsage) counted() *simulate.Usage {
	parts := simulate.Usage{CachedInput: u.CacheReadInputTokens, CacheWrite: u.CacheWriteInputTokens}
	for _, written := range u.CacheDetails {
		if written.TTL == "1h" {
			parts.CacheWriteHour += written.InputTokens
		}
	}
	return withCacheOnTop(u.InputTokens, u.OutputTokens, parts)
}

// withoutFence takes a reply of text alone out of its Markdown code fence, as Flink's connection does.
func withoutFence(blocks []simulate.Block) []simulate.Block {
	if slices.ContainsFunc(blocks, func(b simulate.Block) bool { return b.Type != simulate.TextBlock }) {
		return blocks
	}
	const fence = "```"
	said := strings.TrimSpace(simulate.Message{Blocks: blocks}.Text())
	if strings.HasPrefix(said, fence) {
		if _, rest, found := strings.Cut(said, "\n"); found {
			said = rest
		}
		if inside, found := strings.CutSuffix(said, fence); found {
			said = strings.TrimSpace(inside)
		}
	}
	return []simulate.Block{textBlock(said)}
}
