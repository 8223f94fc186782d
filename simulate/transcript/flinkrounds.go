package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// turn is one run of Flink's chat action. It calls models, and ends in a tool
// request or in the response.
type turn struct {
	// asks is the tool request, and results its tool response. Either may be missing.
	asks, results *entry
	action        link
}

// toolTurns returns the turns that ended in a tool request, in order and each once.
func toolTurns(x *exchange) []turn {
	var asks []*entry
	for i := range x.entries {
		if e := &x.entries[i]; e.part == toolRequestPart {
			asks = append(asks, e)
		}
	}
	// Rotated files come in any order.
	slices.SortStableFunc(asks, func(a, b *entry) int { return a.time.Compare(b.time) })
	var turns []turn
	byID, byParent := map[link]int{}, map[link]int{}
	for _, e := range asks {
		if _, repeated := byID[e.id]; repeated && e.id != 0 {
			continue
		}
		// A recovery ran the action again, and the loop went on from there.
		if i, again := byParent[e.parent]; again && e.parent != 0 {
			turns = turns[:min(i, len(turns))]
		}
		byID[e.id], byParent[e.parent] = len(turns), len(turns)
		turns = append(turns, turn{asks: e, action: e.action})
	}
	for i := range x.entries {
		e := &x.entries[i]
		if e.part != toolResponsePart {
			continue
		}
		at, asked := byID[e.parent]
		if !asked {
			byID[e.parent] = len(turns)
			turns = append(turns, turn{results: e})
		} else if at < len(turns) && turns[at].results == nil && turns[at].asks.id == e.parent {
			turns[at].results = e
		}
	}
	return turns
}

// flinkRounds turns a recording of the last call into one of the first call and its rounds.
func (d *decoder) flinkRounds(recorded *simulate.Recording, x *exchange) {
	turns := toolTurns(x)
	calls := make([]simulate.Round, len(turns), len(turns)+1)
	for i, t := range turns {
		calls[i].Reply, calls[i].FinishReason = d.toolCalls(t.asks), "tool_calls"
	}
	if response := x.first(responsePart); response != nil {
		turns = append(turns, turn{action: response.action})
		calls = append(calls, simulate.Round{
			Reply: recorded.Reply, FinishReason: recorded.FinishReason, Usage: recorded.Usage,
		})
	} else if routing := x.first(routingPart); routing != nil && len(turns) == 0 {
		turns = append(turns, turn{action: routing.action})
		calls = append(calls, simulate.Round{})
	}
	if len(turns) == 0 {
		return
	}
	traced := d.tracedCalls(x)
	for i, t := range turns {
		if i > 0 {
			calls[i].Added = d.added(calls[i-1].Reply, turns[i-1].results)
			if results := turns[i-1].results; results != nil {
				calls[i].Time = results.time
			}
		}
		account(recorded, i, &calls[i], traced[t.action])
	}
	recorded.Reply, recorded.FinishReason = calls[0].Reply, calls[0].FinishReason
	recorded.Usage, recorded.Latency = calls[0].Usage, calls[0].Latency
	if len(calls) > 1 {
		recorded.Rounds = calls[1:]
	}
}

// toolCalls returns the reply that asked for tools. Its text, if it had any, is never logged.
func (d *decoder) toolCalls(asks *entry) simulate.Message {
	if asks == nil || d.UserTextOnly {
		return simulate.Message{}
	}
	attributes, tooDeep := uncutObject(d.reopen(asks))
	calls, tooMany := uncutList(attributes.Get("tool_calls"))
	reply := simulate.Message{Role: simulate.Assistant}
	if tooDeep {
		reply.Cut = d.cutBy("the tool calls", "max-depth")
	} else if tooMany {
		reply.Cut = d.cutBy("some tool calls", "max-array-elements")
	}
	for _, call := range calls.Items() {
		call, _ = uncutObject(call)
		reply.Blocks = append(reply.Blocks, toolCall(call))
	}
	return reply
}

// added returns what a round is sent beyond the call before: its reply and the tools' results.
func (d *decoder) added(reply simulate.Message, results *entry) []simulate.Message {
	if d.UserTextOnly {
		return nil
	}
	var messages []simulate.Message
	if results != nil {
		attributes, _ := uncutObject(d.reopen(results))
		responses, _ := uncutObject(attributes.Get("responses"))
		for id, response := range responses.Members() {
			messages = append(messages, d.toolResult(jsonscan.Valid(id), response))
		}
	}
	if len(messages) > 1 {
		// The results are logged as a map, and sent in the order of the calls.
		order := map[string]int{}
		for i, call := range reply.Blocks {
			order[call.Tool.CallID] = i - len(reply.Blocks)
		}
		slices.SortStableFunc(messages, func(a, b simulate.Message) int {
			return cmp.Compare(order[a.Blocks[0].Tool.CallID], order[b.Blocks[0].Tool.CallID])
		})
	}
	if reply.Role == "" {
		return messages
	}
	return slices.Insert(messages, 0, reply)
}

// toolResult reads a result with its status around it, or the bare one of an older Python job.
func (d *decoder) toolResult(id string, response value) simulate.Message {
	use := &simulate.ToolUse{CallID: id}
	content := response
	report, tooDeep := uncutObject(response)
	if report.Get("success").Kind() == jsonscan.Bool && isToolReport(report) {
		use.IsError = report.Get("success").Raw() == "false"
		content = report.First("blocks", "result")
		if use.IsError && isEmpty(content) {
			content = report.Get("error")
		}
	}
	message := simulate.Message{Role: simulate.Tool}
	use.Blocks, message.Cut = d.resultBlocks(content)
	if tooDeep {
		message.Cut = d.cutBy("a tool's result", "max-depth")
	}
	message.Blocks = []simulate.Block{{Type: simulate.ToolResultBlock, Tool: use}}
	return message
}

func isToolReport(v value) bool {
	return v.Get("blocks").Exists() || v.Get("result").Exists() || v.Get("execution_time_ms").Exists()
}

// tracedCall is what the "llm" records say of one call.
type tracedCall struct {
	model, providerModel string
	failed               bool
	usage                *simulate.Usage
	start, end           time.Time
}

// tracedCalls returns the calls that ended, each once, by the run of the action that made them.
func (d *decoder) tracedCalls(x *exchange) map[link][]tracedCall {
	if !x.has(callPart) || d.UserTextOnly {
		return nil
	}
	starts, counted := map[link]time.Time{}, map[link]bool{}
	for _, e := range slices.Backward(x.entries) {
		if e.started {
			starts[e.id] = e.time
		}
	}
	calls := map[link][]tracedCall{}
	for i := range x.entries {
		e := &x.entries[i]
		if e.part != callPart || e.started || e.id != 0 && counted[e.id] {
			continue
		}
		counted[e.id] = true
		record := d.reopen(e)
		about := record.Get("entityMetadata")
		var counted tokens
		counted.read(about.Get("usage"))
		calls[e.action] = append(calls[e.action], tracedCall{
			model:         record.Get("entityName").Str(),
			providerModel: about.Get("model").Str(),
			failed:        record.Get("status").Name() == "failed",
			usage:         counted.usage(),
			start:         starts[e.id],
			end:           e.time,
		})
	}
	for _, made := range calls {
		slices.SortStableFunc(made, func(a, b tracedCall) int { return a.end.Compare(b.end) })
	}
	return calls
}

// account sorts the calls of one turn. The last that succeeded gave its reply.
func account(recorded *simulate.Recording, round int, answer *simulate.Round, calls []tracedCall) {
	calls = withoutRouting(recorded, round, calls)
	if last := len(calls) - 1; last >= 0 && !calls[last].failed {
		call := calls[last]
		calls = calls[:last]
		// The response repeats its call's counts, and may add those of the cache.
		answer.Usage = cmp.Or(answer.Usage, call.usage)
		if !call.start.IsZero() {
			answer.Time, answer.Latency = call.start, max(0, call.end.Sub(call.start))
		}
		recorded.ProviderModel = cmp.Or(recorded.ProviderModel, call.providerModel)
	}
	for _, call := range calls {
		recorded.OtherCalls = append(recorded.OtherCalls, simulate.OtherCall{
			Model: call.model, Round: round, Failed: call.failed, Usage: call.usage,
		})
	}
}

// withoutRouting leaves out the calls that routing events account for: the
// judge's verdict, and each answer that escalation discarded.
func withoutRouting(recorded *simulate.Recording, round int, calls []tracedCall) []tracedCall {
	for _, e := range recorded.Events {
		model, _ := e.Metadata["escalated_from"].(string)
		judge, _ := e.Metadata["judge_model"].(string)
		judged := judge != "" && round == 0 && !followsDecision(e) &&
			!strings.HasPrefix(e.Reason, "judge call failed")
		if judged {
			model = judge
		}
		// The judge may be a candidate too; then its first reply is the verdict.
		i := slices.IndexFunc(calls, func(c tracedCall) bool { return c.model == model && !c.failed })
		if model == "" || i < 0 || !judged && i == len(calls)-1 {
			continue
		}
		if judged {
			recorded.JudgeProviderModel = calls[i].providerModel
		}
		if used := calls[i].usage; judged && used != nil && e.Metadata["judge_prompt_tokens"] == nil {
			e.Metadata["judge_prompt_tokens"] = float64(used.Input)
			e.Metadata["judge_completion_tokens"] = float64(used.Output)
		}
		calls = slices.Delete(calls, i, i+1)
	}
	return calls
}
