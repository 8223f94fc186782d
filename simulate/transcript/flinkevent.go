package transcript

import (
	"errors"
	"fmt"
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// The types of event that tell a request's story.
const (
	requestEvent      = "_chat_request_event"
	routingEvent      = "_model_routing_event"
	toolRequestEvent  = "_tool_request_event"
	toolResponseEvent = "_tool_response_event"
	responseEvent     = "_chat_response_event"
)

// Flink logs the events of ctx.chat and of sub-agents only inside these.
const (
	subgraphEvent = "_internal_subgraph"
	chatCallEvent = "_internal_chat_call"
)

// part is the place that a record has in a request's story.
type part uint8

const (
	noPart part = iota
	requestPart
	routingPart
	toolRequestPart
	toolResponsePart
	responsePart
	// callPart is an "llm" record, which traces one call to a model.
	callPart
)

func partOf(eventType string) part {
	switch eventType {
	case requestEvent:
		return requestPart
	case routingEvent:
		return routingPart
	case toolRequestEvent:
		return toolRequestPart
	case toolResponseEvent:
		return toolResponsePart
	case responseEvent:
		return responsePart
	}
	return noPart
}

// event is a record of a Flink log, out of its envelope.
type event struct {
	part part
	// trace is true in a Trace Log.
	trace bool
	// name is the event's type; it is empty for a record that is no event.
	name               string
	record, attributes value
	id, parent, time   value
	// action is the run of an action that sent the event or made the call.
	action value
	// wrapper holds the attributes of the event that this one was logged inside.
	wrapper value
}

// unwrap opens any of the four envelopes.
func unwrap(record value) (e event, ok bool) {
	ok = e.unwrap(record)
	return e, ok
}

func (e *event) unwrap(record value) bool {
	*e = event{record: record}
	var eventType, entityType, nested, attributes value
	for key, member := range record.Members() {
		switch key {
		case "timestamp":
			e.time = member
		case "eventId":
			e.id = member
		case "upstreamEventId":
			e.parent = member
		case "executionId":
			e.action = member
		case "eventAttributes":
			e.attributes = member
		case "eventType":
			eventType = member
		case "entityType":
			entityType = member
		case "event":
			nested = member
		case "attributes":
			attributes = member
		}
	}
	switch {
	case eventType.Exists() && (e.attributes.Exists() || e.id.Exists() && record.Get("logLevel").Exists()):
		e.name = eventType.Name()
	case nested.Get("attributes").Exists():
		e.name = eventType.Or(nested.First("type", "eventType")).Name()
		e.id, e.attributes = nested.Get("id"), nested.Get("attributes")
	case entityType.Exists() && record.Get("entityName").Exists():
		e.trace = true
		if entityType.Name() == "event" {
			about := record.Get("entityMetadata")
			e.name, e.attributes = record.Get("entityName").Name(), attributes
			e.id, e.parent = about.Get("eventId"), about.Get("upstreamEventId")
			e.action = about.Get("producerExecutionId")
		}
	case attributes.Kind() == jsonscan.Object && isBuiltIn(record.Get("type").Name()):
		e.name = record.Get("type").Name()
		e.id, e.attributes = record.Get("id"), attributes
	default:
		return false
	}
	e.openWrappers()
	e.part = partOf(e.name)
	if e.part == noPart && entityType.Name() == "llm" && record.Get("parentExecutionId").IsSet() {
		e.part, e.name = callPart, ""
		e.id, e.action = record.Get("executionId"), record.Get("parentExecutionId")
	}
	return true
}

func isBuiltIn(eventType string) bool {
	return strings.HasSuffix(eventType, "_event") || strings.HasPrefix(eventType, "_internal_")
}

// openWrappers puts the event that a wrapper holds in the wrapper's place.
func (e *event) openWrappers() {
	for e.name == subgraphEvent || e.name == chatCallEvent {
		wrapper, tooDeep := uncutObject(e.attributes)
		name, inner := wrapper.Get("delegate_type").Name(), wrapper.Get("delegate_attributes")
		if name == "" || !tooDeep && partOf(name) != noPart && inner.Kind() != jsonscan.Object {
			return
		}
		e.name, e.wrapper = name, wrapper
		if !tooDeep {
			e.attributes = inner
		}
	}
}

var errEnvelope = errors.New("unknown envelope")

// hiddenEvent returns an error if an event that has no part may hold one that does.
func (e *event) hiddenEvent() error {
	if e.name == "" || e.name == "_input_event" || e.name == "_output_event" {
		return nil
	}
	attributes, _ := uncutObject(e.attributes)
	inner := attributes.Get("delegate_type")
	switch {
	case inner.Get("truncatedString").Exists():
		return fmt.Errorf("%w %.60q: the log cut the type of the event inside; "+
			"set trace-log.standard.max-string-length: 0", errEnvelope, jsonscan.Valid(e.name))
	case inner.Exists(), attributes.Get("delegate_attributes").Exists(),
		strings.HasPrefix(e.name, "_internal"),
		!isBuiltIn(e.name) && strings.Contains(attributes.Raw(), `"`+requestEvent+`"`):
		return fmt.Errorf("%w %.60q, which may hold chat events: its attributes are %s",
			errEnvelope, jsonscan.Valid(e.name), shape(attributes))
	}
	return nil
}

// payloadID returns the event's "request_id", unless a low limit on strings cut it.
func (e *event) payloadID() string {
	kept, _ := uncutObject(e.attributes)
	id := kept.Get("request_id")
	if id.Kind() == jsonscan.Object {
		return ""
	}
	return idOf(id)
}

// idOf is Text without the check of its UTF-8, which comparing ids does not need.
func idOf(v value) string {
	if v.Kind() == jsonscan.String {
		return v.Name()
	}
	return v.Text()
}

// isStart reports whether a call's record only says that it has begun.
func (e *event) isStart() bool {
	status := e.record.Get("status").Name()
	return status == "created" || status == "started"
}
