package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"routerctl/simulate"
)

// What the logs of model calls share: gateways, providers, Langfuse and spans.

const (
	noModelCall = "no model call"
	// The retry of a failed call is logged too, and the two are one request.
	failedCall = "a failed provider call"
)

// loggedInput fills in a request's messages. If the log has none, it says so with remedy.
func (d *decoder) loggedInput(request *simulate.Request, input value, remedy string) error {
	input = d.named.Or(input).Inner().Inner()
	switch {
	case isEmpty(input):
		request.Lost = &simulate.Loss{Newest: "the call was logged without its messages; " + remedy}
	case isJSON(input.Name()):
		request.Lost = &simulate.Loss{Newest: "the call's messages are cut off, or not JSON; raise the logger's limit on the length of a value"}
	default:
		if err := d.anyMessages(input, simulate.User); err != nil {
			return err
		}
		request.Lost = storedHistory(input)
		request.Tools = cmp.Or(d.tools(input), d.offeredTools(input))
		d.origin.follows = cmp.Or(d.origin.follows, input.Get("previous_response_id").Text())
	}
	for i, m := range d.drafts {
		// Providers take no user message without content, so the logger left it out.
		if m.Role == simulate.User && !m.text.Exists() && len(m.Blocks) == 0 && m.Cut == "" {
			d.drafts[i].Cut = "the message was logged without its content; " + remedy
		}
	}
	request.Messages = d.takeMessages()
	return nil
}

// offeredTools returns the tool definitions that LangGraph lists as if they were messages.
func (d *decoder) offeredTools(messages value) string {
	list := []byte{'['}
	for _, message := range messages.Items() {
		if content := message.Get("content"); isToolDefinition(content) {
			list = append(separate(list), content.Raw()...)
		}
	}
	if len(list) == 1 {
		return ""
	}
	return d.toolList(reparse(append(list, ']')))
}

// loggedOutput reads a provider's response, or just its message, into recorded.
// One of an unknown shape is left out: the request can be routed without it.
func (d *decoder) loggedOutput(recorded *simulate.Recording, logged value) {
	output := logged.Inner().Inner()
	choice := output.First("choices", "candidates").At(0)
	model := output.First("model", "modelVersion", "model_version")
	recorded.ProviderModel = cmp.Or(recorded.ProviderModel, model.Str())
	reason := choice.Or(output.At(0)).Or(output).First("finish_reason", "finishReason", "stop_reason", "stopReason")
	reason = reason.Or(output.Get("incomplete_details").Get("reason"))
	recorded.FinishReason = finishReason(cmp.Or(reason.Str(), recorded.FinishReason))

	reply := choice.First("message", "text", "content").Or(output.First("output", "completion")).Or(output)
	// Bedrock puts the message under "message", and ADK under "content".
	if inner := reply.First("message", "content"); isMessage(inner) {
		reply = inner
	}
	if !reply.IsSet() {
		return
	}
	if err := d.anyMessages(reply, simulate.Assistant); err != nil {
		d.drafts = d.drafts[:0]
	}
	recorded.Reply = oneReply(d.takeMessages())
}

// oneReply joins the reasoning, the answer and the calls that a logger lists
// apart. A second answer is another choice, and is left out.
func oneReply(messages []simulate.Message) (reply simulate.Message) {
	answered := false
	for _, message := range messages {
		if message.Role != simulate.Assistant || message.Cut != "" && len(message.Blocks) == 0 {
			continue
		}
		answers := message.Text() != ""
		if answered && answers {
			break
		}
		answered = answered || answers
		reply.Role, reply.Cut = message.Role, cmp.Or(reply.Cut, message.Cut)
		reply.Blocks = append(reply.Blocks, message.Blocks...)
	}
	return reply
}

// loggedCall makes a record of the call at d.origin.
func (d *decoder) loggedCall(request simulate.Request, fields []string) {
	o := d.origin
	request.ID, request.Conversation = o.id, cmp.Or(o.session, o.trace)
	if !o.start.IsZero() {
		request.Time = o.start.UTC()
		request.Recorded.Latency = cmp.Or(request.Recorded.Latency, max(0, o.end.Sub(o.start)))
	}
	d.call(request, fields)
}

// link notes a span that is no call, but may stand between a call and its wrapper.
func (d *decoder) link(o origin) {
	if o.id != "" && o.parent != "" {
		d.links = append(d.links, o)
	}
}

// finishReason gives each provider's reason its OpenAI spelling, which Flink tests for.
func finishReason(reason string) string {
	switch reason = strings.ToLower(reason); reason {
	case "end_turn", "stop_sequence":
		return "stop"
	case "max_tokens", "max_output_tokens":
		return "length"
	case "tool_use", "tool_call":
		return "tool_calls"
	}
	return reason
}

// instant reads a date, or seconds, milliseconds, microseconds or nanoseconds since 1970.
func instant(v value) time.Time { return instantText(v.Text()) }

func instantText(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 1e14 {
		if n < 1e16 {
			return time.UnixMicro(n)
		}
		return time.Unix(0, n)
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 && n < 1e14 {
		if n < 1e11 {
			n *= 1000
		}
		return time.UnixMicro(int64(n*1000 + 0.5))
	}
	return writtenTime(text)
}

// nestedCall is one of the calls in an export of many.
type nestedCall struct {
	// at is where it stands in the export.
	at     value
	origin origin
	read   func() error
}

// eachCall makes a record of each call, which must be in file order, in order of time.
func (d *decoder) eachCall(calls []nestedCall) {
	if len(calls) == 0 {
		d.skip(noModelCall)
		return
	}
	lines, order := make([]int, len(calls)), make([]int, len(calls))
	line, offset := d.at.line, 0
	for i, call := range calls {
		next := max(offset, call.at.Offset())
		line, offset = line+strings.Count(d.at.text[offset:next], "\n"), next
		lines[i], order[i] = line, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return calls[a].origin.start.Compare(calls[b].origin.start) })
	for _, i := range order {
		d.line, d.origin = lines[i], &calls[i].origin
		if err := calls[i].read(); err != nil {
			d.add(Record{Err: err})
		}
	}
}
