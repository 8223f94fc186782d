package live

import (
	"cmp"
	"encoding/json"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

// writeResponses writes a request to OpenAI's Responses API.
func writeResponses(body object, turns []turn, tools []tool) {
	input := []object{}
	for _, turn := range turns {
		content := plainOrParts(turn, responsesPart)
		if turn.result != nil {
			input = append(input, object{"type": "function_call_output", "call_id": turn.result.CallID, "output": content})
		} else if len(turn.content) > 0 || len(turn.calls) == 0 {
			input = append(input, object{"type": "message", "role": turn.role, "content": content})
		}
		for _, call := range turn.calls {
			input = append(input, object{"type": "function_call", "call_id": call.CallID, "name": call.Name, "arguments": string(arguments(call))})
		}
	}
	body["input"] = input
	var functions []object
	for _, tool := range tools {
		function := tool.describe("parameters")
		function["type"], function["strict"] = "function", tool.strict
		functions = append(functions, function)
	}
	if functions != nil {
		body["tools"] = functions
	}
}

func responsesPart(block simulate.Block) object {
	switch block.Type {
	case simulate.TextBlock:
		return object{"type": "input_text", "text": block.Text}
	case simulate.ImageBlock:
		return object{"type": "input_image", "image_url": mediaURL(block.Media)}
	case simulate.DocumentBlock:
		if _, data := inline(block.Media); data == "" {
			return object{"type": "input_file", "file_url": block.Media.URL}
		}
		return object{"type": "input_file", "filename": "document", "file_data": mediaURL(block.Media)}
	}
	return nil
}

func parseResponses(body []byte) journal.Result {
	type part struct{ Type, Text string }
	var reply struct {
		Status     string
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Output     []struct {
			Type, Name       string
			CallID           string `json:"call_id"`
			Arguments        json.RawMessage
			Content, Summary []part
		}
		Usage struct {
			Input  *int          `json:"input_tokens"`
			Output *int          `json:"output_tokens"`
			In     inputDetails  `json:"input_tokens_details"`
			Out    outputDetails `json:"output_tokens_details"`
		}
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	finish := "stop"
	switch {
	case reply.Status == "incomplete" && reply.Incomplete.Reason == "max_output_tokens":
		finish = "length"
	case reply.Status == "incomplete":
		finish = cmp.Or(reply.Incomplete.Reason, reply.Status)
	case reply.Status != "completed" && reply.Status != "":
		return journal.Result{Err: malformed("its status is %.40q", reply.Status)}
	case reply.Output == nil:
		return journal.Result{Err: malformed("no output")}
	}
	var blocks replyBuilder
	for _, item := range reply.Output {
		switch item.Type {
		case "reasoning":
			for _, part := range item.Summary {
				blocks.add(simulate.ReasoningBlock, part.Text)
			}
		case "message":
			for _, part := range item.Content {
				if part.Type == "output_text" {
					blocks.add(simulate.TextBlock, part.Text)
				}
			}
		case "function_call":
			blocks.addCall(item.CallID, item.Name, item.Arguments)
		}
	}
	usage := reply.Usage
	return blocks.result(finish, usageOf(usage.Input, usage.Output, breakdown(usage.In, usage.Out)))
}
