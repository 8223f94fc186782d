package transcript

import (
	"fmt"
	"strings"
	"time"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// span is a span of OTLP, of Jaeger's export or of a flat dump.
type span struct {
	value
	attributes, input value
	// output is set when the reply is in an event.
	output value
	// indexed is true when each message has attributes of its own, and
	// beheaded when those of the first messages are missing.
	indexed, beheaded bool
}

func isFlatSpan(v value) bool {
	return v.Get("attributes").Exists() && v.Get("context").Or(v).First("span_id", "spanId").IsSet()
}

// jaegerTraces returns the traces of Jaeger's export or API, or nothing.
func jaegerTraces(record value) []value {
	isTrace := func(v value) bool { return hasAny(v, "spans") && hasAny(v.Get("spans").At(0), "spanID") }
	if isTrace(record) {
		return []value{record}
	}
	var traces []value
	if isTrace(record.Get("data").At(0)) {
		for _, trace := range record.Get("data").Items() {
			traces = append(traces, trace)
		}
	}
	return traces
}

func fitsJaeger(record value) bool { return jaegerTraces(record) != nil }

// hexID takes off the prefix that the console exporter adds.
func hexID(v value) string { return strings.TrimPrefix(v.Text(), "0x") }

func (s span) id() string {
	return hexID(s.Get("context").Or(s.value).First("spanId", "span_id", "spanID"))
}

func (s span) origin() origin {
	o := origin{
		id:     s.id(),
		trace:  hexID(s.Get("context").Or(s.value).First("traceId", "trace_id", "traceID")),
		parent: hexID(s.First("parentSpanId", "parent_span_id", "parent_id", "parentSpanID")),
		nested: true,
		start:  instant(s.First("startTimeUnixNano", "start_time", "startTime", "timeUnixNano")),
		end:    instant(s.First("endTimeUnixNano", "end_time")),
	}
	for _, reference := range s.Get("references").Items() {
		if reference.Get("refType").Name() == "CHILD_OF" {
			o.parent = reference.Get("spanID").Text()
		}
	}
	if hasAny(s.value, "spanID") && !o.start.IsZero() {
		o.end = o.start.Add(time.Duration(count(s.Get("duration"))) * time.Microsecond)
	}
	return o
}

// readSpans reads an export of spans or log records, or one span of a flat dump.
func readSpans(d *decoder, record value) error {
	var calls []nestedCall
	addCall := func(s span) {
		calls = append(calls, nestedCall{s.value, s.origin(), func() error { return d.span(s) }})
	}
	add := func(v value) {
		if s, isCall := modelCall(v); isCall {
			addCall(s)
		} else {
			d.link(s.origin())
		}
	}
	addAll := func(owner value) {
		for _, item := range owner.Get("spans").Items() {
			add(item)
		}
	}
	resources := record.First("resourceSpans", "batches", "resource_spans")
	switch {
	case resources.Kind() == jsonscan.Array:
		for _, resource := range resources.Items() {
			for _, scope := range resource.First("scopeSpans", "instrumentationLibrarySpans", "scope_spans").Items() {
				addAll(scope)
			}
		}
	case hasAny(record, "resourceLogs"):
		for _, s := range loggedCalls(record.Get("resourceLogs")) {
			addCall(s)
		}
	case isFlatSpan(record):
		add(record)
	case fitsJaeger(record):
		for _, trace := range jaegerTraces(record) {
			addAll(trace)
		}
	default:
		return fmt.Errorf("there are no spans in %s", shape(record))
	}
	d.eachCall(calls)
	return nil
}
