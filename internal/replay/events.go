package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/google/uuid"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

type object = map[string]any

// eventsOf returns a request's routing events. They stand between the request
// and its response, without which they could not be replayed.
func eventsOf(d *runfile.Decision, request *simulate.Request, result *simulate.Result) []runfile.Event {
	// Flink's ids are random. These come from the request's, so that a replay repeats.
	id, err := uuid.Parse(d.ID)
	if err != nil || d.Turn > 0 {
		id = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Appendf(nil, "%s %d %d %d", d.ID, d.Input, d.Ordinal, d.Turn))
	}
	events := []runfile.Event{{ID: id.String(), Type: "_chat_request_event", Attributes: requestAttributes(d.Router, request)}}
	// Only a link to the event before ties a tool's events to their request.
	add := func(kind string, attributes any, upstream string) string {
		next := uuid.NewSHA1(id, []byte(strconv.Itoa(len(events)))).String()
		events = append(events, runfile.Event{ID: next, Type: kind, Attributes: attributes, Upstream: upstream})
		return next
	}
	routed := result.Events()
	pending := routed
	addRouting := func(count int) {
		for _, event := range pending[:count] {
			event.RequestID, event.Score = id.String(), finite(event.Score)
			add("_model_routing_event", event, "")
		}
		pending = pending[count:]
	}
	addRouting(max(0, len(routed)-laterHops(result)))
	round, cause := 0, ""
	for i := range result.Steps {
		step := &result.Steps[i]
		if step.Round > round {
			round = step.Round
			recorded := &request.Recorded.Rounds[round-1]
			cause = add("_tool_request_event", toolRequestAttributes(step.Model, recorded), cmp.Or(cause, id.String()))
			cause = add("_tool_response_event", toolResponseAttributes(cause, recorded), cause)
		}
		if round > 0 && step.Discarded && len(pending) > 0 {
			addRouting(1)
		}
	}
	response := object{"request_id": id.String(), "retry_count": d.RetryCount, "response": nil, "error": d.StatusReason}
	profile := result.Profile()
	if profile.RetryWaitInSeconds {
		response["total_retry_wait_sec"] = int64(result.RetryWait.Seconds())
	} else {
		response["total_retry_wait_ms"] = d.RetryWaitMS
	}
	switch {
	case d.Status == simulate.StatusOK:
		response["status"], response["model_routing"] = "SUCCESS", routingBlock(d, &routed[0], &profile)
		if profile.StructuredOutputInResponse {
			response["structured_output"] = nil
		}
		response["response"] = lastAnswer(result)
		add("_chat_response_event", response, cause)
	case d.Status == simulate.StatusFailed && !d.JobFails:
		response["status"] = "FAILED"
		add("_chat_response_event", response, cause)
	}
	return events
}

// laterHops counts the escalations in tool rounds, whose events come last.
func laterHops(result *simulate.Result) (hops int) {
	for i := range result.Steps {
		if step := &result.Steps[i]; step.Round > 0 && step.Discarded {
			hops++
		}
	}
	return hops
}

// lastAnswer describes the reply that ended an answered request.
func lastAnswer(result *simulate.Result) object {
	var last *simulate.Step
	for i := range result.Steps {
		if step := &result.Steps[i]; step.Purpose == simulate.ForAnswer || step.Purpose == simulate.ForToolRound {
			last = step
		}
	}
	answer := object{"message": messageOf(simulate.Message{Role: simulate.Assistant, Blocks: last.Reply}), "metadata": object{}}
	if usage := last.Usage; usage != nil {
		details := object{"cached_tokens": usage.CachedInput, "cache_creation_tokens": usage.CacheWrite}
		answer["usage"] = object{"prompt_tokens": usage.Input, "completion_tokens": usage.Output, "prompt_token_details": details}
	}
	return answer
}

func routingBlock(d *runfile.Decision, first *simulate.Event, profile *plan.Profile) object {
	block := object{
		"router": d.Router, "candidates": first.Candidates, "fallback_enabled": first.FallbackEnabled,
		"selected_model": d.SelectedModel, "final_model": d.FinalModel, "decision_source": d.Source, "metadata": first.Metadata,
		"fallback_attempted": d.FallbackAttempted, "fallback_models_tried": d.FallbackModelsTried,
	}
	if !profile.RoutingBlockWithoutEscalation {
		discarded := 0
		for _, hop := range d.Escalations {
			discarded += hop.DiscardedTokens
		}
		block["escalation_attempted"] = len(d.Escalations) > 0
		block["escalations"] = d.Escalations
		block["escalated_tokens"] = discarded
	}
	if d.Reason != "" {
		block["reason"] = d.Reason
	}
	if d.Score != nil {
		block["score"] = d.Score
	}
	return block
}

// requestAttributes marks what the recording lacked as a Flink log would, so that it stays unknown when read back.
func requestAttributes(router string, request *simulate.Request) object {
	messages := make([]object, len(request.Messages))
	for i, message := range request.Messages {
		messages[i] = messageOf(message)
	}
	attributes := object{"model": router, "messages": messages, "prompt_args": request.PromptArgs}
	if request.OutputSchema != nil {
		attributes["output_schema"] = request.OutputSchema
	}
	if lost := request.Lost; lost != nil && lost.Newest != "" {
		attributes["messages"] = object{"truncatedList": messages}
	}
	if lost := request.Lost; lost != nil && lost.Args != "" {
		attributes["prompt_args"] = object{"truncatedObject": request.PromptArgs}
	}
	return attributes
}

func messageOf(message simulate.Message) object {
	blocks := blocksOf(message.Blocks)
	if message.Cut != "" {
		blocks = append(blocks, object{"type": simulate.TextBlock, "text": object{"truncatedString": "..."}})
	}
	return object{"role": message.Role, "blocks": blocks, "metadata": object{}}
}

func blocksOf(blocks []simulate.Block) []object {
	written := make([]object, len(blocks))
	for i, block := range blocks {
		tool, media := cmp.Or(block.Tool, &simulate.ToolUse{}), cmp.Or(block.Media, &simulate.Media{})
		switch block.Type {
		case simulate.TextBlock, simulate.ReasoningBlock:
			written[i] = object{"text": block.Text}
		case simulate.ToolCallBlock:
			written[i] = object{"call_id": tool.CallID, "name": tool.Name, "input": object{}}
			if json.Valid(tool.Input) {
				written[i]["input"] = tool.Input
			}
		case simulate.ToolResultBlock:
			written[i] = object{"call_id": tool.CallID, "blocks": blocksOf(tool.Blocks), "is_error": tool.IsError}
		default:
			// Like Flink's logs, these events keep no media.
			written[i] = object{"media_type": media.MediaType, "source": object{"type": "base64"}}
		}
		written[i]["type"] = block.Type
	}
	return written
}
