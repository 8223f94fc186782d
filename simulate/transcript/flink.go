package transcript

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

const requestMissing = "the input has the routing event but not its request; " +
	"add the log that holds its " + requestEvent + ", and do not set that event's level to OFF"

// reopen parses an entry, which was valid when the join kept it.
func (d *decoder) reopen(e *entry) value {
	if len(e.index) > 0 {
		return d.parser.Restore(e.text, e.index)
	}
	parsed, _ := d.parser.Parse(e.text)
	return parsed
}

func decodeExchange(d *decoder, p piece) error {
	x := p.exchange
	d.log.exchanges = append(d.log.exchanges, x)
	record := Record{Skipped: x.skipped, Err: x.err}
	if x.skipped == "" && x.err == nil {
		record = d.flinkRecord(x)
	}
	record.Merged, record.Caveat = x.repeats.copies, x.caveat
	record.NoRouter = x.noRouter
	if x.repeats.sharedID {
		record.Caveat = sharedIDs
	}
	d.add(record)
	d.records[len(d.records)-1].OpensConversation = x.opens && record.Err == nil
	return nil
}

func (d *decoder) flinkRecord(x *exchange) Record {
	d.traceLog = x.trace
	requests := d.requests.take(1)
	request := &requests[0]
	request.ID, request.Conversation = jsonscan.Valid(x.id), x.key
	fields := d.flinkFields(x)
	if e := x.first(requestPart); e != nil {
		request.Time = e.time
		if err := d.flinkRequest(request, d.reopen(e)); err != nil {
			return Record{Err: err}
		}
	} else {
		request.Lost = &simulate.Loss{Newest: requestMissing}
	}
	if x.parts != requestPart.bit() {
		request.Recorded = d.flinkRecording(x, request.ID)
		if events := request.Recorded.Events; request.Target == "" && len(events) > 0 {
			request.Target = events[0].Router
		}
	}
	return Record{Requests: requests, Fields: fields}
}

func (d *decoder) flinkFields(x *exchange) []string {
	if x.record == "" {
		return d.fields()
	}
	record, _ := d.parser.Parse(x.record)
	e, _ := unwrap(record)
	return d.fields(e.attributes, record)
}

func (d *decoder) flinkRequest(request *simulate.Request, attributes value) error {
	var lost simulate.Loss
	attributes, tooDeep := uncutObject(attributes)
	request.Target = keptText(attributes.Get("model"))
	messages, cut := uncutList(attributes.Get("messages"))
	switch {
	case tooDeep:
		lost.Newest = d.cutBy("all of the messages", "max-depth")
	case messages.Kind() != jsonscan.Array:
		return fmt.Errorf(`the request has no list of "messages", but is %s`, shape(attributes))
	case cut:
		lost.Newest = d.cutBy("the newest messages", "max-array-elements")
	}
	if err := d.eachMessage(messages); err != nil {
		return err
	}
	request.Messages = d.takeMessages()

	args := attributes.Get("prompt_args")
	if limit := cutWithin(args); limit != "" {
		lost.Args = d.cutBy("the prompt arguments", limit)
	}
	args, _ = uncutObject(args)
	for name, arg := range args.Members() {
		if request.PromptArgs == nil {
			request.PromptArgs = d.log.object()
			request.PromptArgOrder = d.log.names.take(1)[:0]
		}
		name = jsonscan.Valid(name)
		if _, repeated := request.PromptArgs[name]; !repeated {
			request.PromptArgOrder = append(request.PromptArgOrder, name)
		}
		if arg.Kind() <= jsonscan.Null || arg.Kind() == jsonscan.String || cutWithin(arg) != "" {
			request.PromptArgs[name] = uncut(arg)
		} else {
			request.PromptArgs[name] = json.RawMessage(arg.Text())
		}
	}
	if schema := attributes.Get("output_schema"); cutWithin(schema) != "" {
		request.OutputSchema = json.RawMessage("{}")
	} else if schema.IsSet() {
		request.OutputSchema = json.RawMessage(jsonscan.Valid(schema.Raw()))
	}
	if lost != (simulate.Loss{}) {
		request.Lost = new(lost)
	}
	return nil
}

// keptText keeps the dots of a cut string, so that it equals no whole name.
func keptText(v value) string { return v.Get("truncatedString").Or(v).Str() }

func (d *decoder) flinkRecording(x *exchange, id string) *simulate.Recording {
	recorded := &d.recordings.take(1)[0]
	events := d.log.events.take(1)[:0]
	for i := range x.entries {
		if x.entries[i].part == routingPart {
			events = addRouting(events, d.routingOf(d.reopen(&x.entries[i]), id))
		}
	}
	if response := x.first(responsePart); response != nil {
		block := d.flinkResponse(recorded, d.reopen(response))
		// The response repeats the decision, but not its source if another model answered.
		if block.Exists() && !hasDecision(events) {
			if e := d.routingOf(block, id); !followsDecision(e) {
				events = addRouting(events, e)
			}
		}
	}
	if hasDecision(events) {
		recorded.Events = events
	}
	if x.has(toolRequestPart) || x.has(toolResponsePart) || x.has(callPart) {
		d.flinkRounds(recorded, x)
	}
	return recorded
}

// maxRouting is far above one event for each candidate.
const maxRouting = 100

// addRouting keeps the decision first. After a recovery, a request can be decided again.
func addRouting(events []simulate.Event, e simulate.Event) []simulate.Event {
	same := func(other simulate.Event) bool {
		return other.Source == e.Source && other.SelectedModel == e.SelectedModel
	}
	switch {
	case e.SelectedModel == "":
	case !followsDecision(e) && !hasDecision(events):
		return slices.Insert(events, 0, e)
	case followsDecision(e) && len(events) < maxRouting && !slices.ContainsFunc(events, same):
		return append(events, e)
	}
	return events
}

func hasDecision(events []simulate.Event) bool {
	return len(events) > 0 && !followsDecision(events[0])
}

func followsDecision(e simulate.Event) bool {
	return e.Source == simulate.FromFallback || e.Source == simulate.FromEscalation
}

// routingOf reads a routing event, or the like block of a response.
func (d *decoder) routingOf(attributes value, id string) simulate.Event {
	attributes, _ = uncutObject(attributes)
	e := simulate.Event{RequestID: id, Metadata: d.log.object()}
	for key, member := range attributes.Members() {
		switch key {
		case "router":
			e.Router = keptText(member)
		case "candidates":
			e.Candidates = d.namesOf(member)
		case "selected_model":
			e.SelectedModel = member.Str()
		case "decision_source":
			e.Source = simulate.Source(keptText(member))
		case "fallback_enabled":
			e.FallbackEnabled = member.Raw() == "true"
		case "reason":
			e.Reason = keptText(member)
		case "score":
			e.Score = optionalNumber(member)
		case "decision_ms":
			e.DecisionMS = optionalNumber(member)
		case "metadata":
			metadata, _ := uncutObject(member)
			for name, fact := range metadata.Members() {
				e.Metadata[jsonscan.Valid(name)] = uncut(fact)
			}
		}
	}
	return e
}

func (d *decoder) namesOf(list value) []string {
	list, _ = uncutList(list)
	names := d.log.names.take(list.Len())[:0]
	for _, name := range list.Items() {
		names = append(names, keptText(name))
	}
	return names
}

func optionalNumber(v value) *float64 {
	if number, ok := v.Float(); ok && v.Kind() == jsonscan.Number {
		return &number
	}
	return nil
}

// flinkResponse reads a response that is a message or a result, and returns its routing block.
func (d *decoder) flinkResponse(recorded *simulate.Recording, attributes value) value {
	attributes, _ = uncutObject(attributes)
	response, _ := uncutObject(attributes.Get("response"))
	extra, _ := uncutObject(response.Get("extra_args"))
	counted, _ := uncutObject(response.Get("usage"))
	block, _ := uncutObject(attributes.Get("model_routing").Or(extra.Get("model_routing")))
	recorded.FinalModel = block.Get("final_model").Str()
	recorded.ProviderModel = response.Get("model").Or(extra.Get("model_name")).Str()
	recorded.FinishReason = strings.ToLower(response.Get("finish_reason").Or(extra.Get("finish_reason")).Str())
	recorded.Usage = responseUsage(counted, extra)
	if reply := response.Get("message").Or(response); reply.IsSet() && !d.UserTextOnly {
		err := d.message(reply)
		if messages := d.takeMessages(); err == nil && len(messages) == 1 {
			recorded.Reply = messages[0]
		}
	}
	return block
}

// responseUsage reads the counts of a result, or those in a message's extra arguments.
func responseUsage(counted, extra value) *simulate.Usage {
	t := tokens{
		input:  count(counted.Get("prompt_tokens").Or(extra.Get("promptTokens"))),
		output: count(counted.Get("completion_tokens").Or(extra.Get("completionTokens"))),
	}
	for _, key := range []string{"prompt_token_details", "completion_token_details"} {
		details, _ := uncutObject(counted.Get(key))
		t.readUnder(key, details, 2)
	}
	return t.usage()
}
