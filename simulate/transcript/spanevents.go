package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// Older emitters write each message as an event of the span, or as a log record that names the span.

const choiceEvent = "gen_ai.choice"

// eventList gathers the events of one call as JSON lists of messages.
type eventList struct {
	input, output []byte
	// whole is the attributes of an event that holds all messages at once.
	whole value
}

// add takes an event or a log record, and reports whether it ends the call.
func (l *eventList) add(event value) bool {
	attributes := plainAttributes(event)
	name := event.First("name", "eventName", "event_name").Or(attributes.First("event.name", "event")).Name()
	if attributes.First("gen_ai.input.messages", "gen_ai.prompt").Exists() {
		l.whole = attributes
		return true
	}
	body := attributes.Get("gen_ai.event.content").Inner().Or(attributes)
	if logged := event.Get("body"); !isEmpty(logged) {
		body = reparse(appendAnyValue(nil, logged)).Inner()
	}
	if name == choiceEvent {
		l.output = appendMessage(l.output, simulate.Assistant, body.Get("message"))
	} else if speaker, ok := strings.CutPrefix(name, "gen_ai."); ok {
		if role := roleOf(strings.TrimSuffix(speaker, ".message")); role != "" {
			l.input = appendMessage(l.input, role, body)
		}
	}
	return name == choiceEvent
}

func appendMessage(list []byte, role simulate.Role, body value) []byte {
	content := body.Get("content")
	if body.Kind() == jsonscan.String {
		content = body
	}
	if parts := content.Inner(); parts.At(0).Kind() == jsonscan.Object {
		content = parts
	}
	if list == nil {
		list = []byte{'['}
	}
	return fmt.Appendf(separate(list), `{"role":"%s","content":%s,"tool_calls":%s}`,
		role, cmp.Or(content.Raw(), "null"), cmp.Or(body.Get("tool_calls").Raw(), "null"))
}

// fill gives the span the messages, if there are any.
func (l *eventList) fill(s *span) {
	s.input = l.whole.First("gen_ai.input.messages", "gen_ai.prompt").Or(reparse(append(l.input, ']')))
	s.output = l.whole.Get("gen_ai.output.messages").Or(reparse(append(l.output, ']')))
}

// loggedCalls makes a span of each run of log records that names one and ends with the reply.
func loggedCalls(resources value) []span {
	var spans []span
	var lists []*eventList
	open := map[string]*eventList{}
	for _, resource := range resources.Items() {
		for _, scope := range resource.Get("scopeLogs").Items() {
			for _, record := range scope.Get("logRecords").Items() {
				if !strings.Contains(record.Raw(), `"gen_ai.`) {
					continue
				}
				s := span{value: record}
				if open[s.id()] == nil {
					s.attributes, open[s.id()] = plainAttributes(record), new(eventList)
					spans, lists = append(spans, s), append(lists, open[s.id()])
				}
				if open[s.id()].add(record) {
					delete(open, s.id())
				}
			}
		}
	}
	calls := spans[:0]
	for i, s := range spans {
		if lists[i].fill(&s); s.input.Exists() {
			calls = append(calls, s)
		}
	}
	return calls
}
