package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// isLangfuseRow reports whether v is one observation or trace of a table or bulk export.
func isLangfuseRow(v value) bool {
	return v.Get("type").Name() == "GENERATION" ||
		v.First("traceId", "trace_id").IsSet() && v.Get("type").IsSet() && v.First("startTime", "start_time").IsSet() ||
		v.First("projectId", "project_id").IsSet() && v.Get("timestamp").IsSet() && v.Get("input").Exists() && v.Get("output").Exists()
}

// readLangfuse reads a trace with its observations, a page of the API, or a row of an export.
func readLangfuse(d *decoder, record value) error {
	trace := record.Get("trace").Or(record)
	list := record.First("observations", "data").Or(trace.Get("observations"))
	if list.At(0).Kind() != jsonscan.Object {
		switch kind := record.Get("type").Name(); {
		case kind == "GENERATION", kind == "" && record.Get("input").Exists():
			o := langfuseOrigin(record, record)
			d.origin = &o
			return d.generation(record, record)
		case kind == "" && !list.Exists():
			return fmt.Errorf(`there is no "observations" in %s`, shape(record))
		}
		d.link(langfuseOrigin(record, record))
		d.skip(noModelCall)
		return nil
	}
	var calls []nestedCall
	for _, row := range list.Items() {
		o := langfuseOrigin(row, trace)
		if kind := row.Get("type").Name(); kind == "GENERATION" || kind == "" {
			calls = append(calls, nestedCall{row, o, func() error { return d.generation(row, trace) }})
		} else {
			d.link(o)
		}
	}
	d.eachCall(calls)
	return nil
}

// isLangfuse reports whether a table is an export of observations or traces.
func (t *table) isLangfuse() bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(t.header, name) })
	}
	return has("input") && (has("type") && has("traceId", "trace_id") && has("startTime", "start_time") ||
		has("timestamp") && has("output") && has("projectId", "project_id") && has("sessionId", "session_id") || has("bookmarked"))
}

// decodeLangfuse reads a row as the record that a JSON export has in its place.
func (t *table) decodeLangfuse(d *decoder, row piece) error {
	if err := t.check(row); err != nil {
		return err
	}
	record := map[string]any{"input": nil}
	for i, cell := range row.cells[:min(len(row.cells), t.width)] {
		if cell != "" && cell != "null" {
			record[t.header[i]] = cell
		}
	}
	text, _ := json.Marshal(record) // strings cannot fail
	return readLangfuse(d, reparse(text))
}

func langfuseOrigin(row, trace value) origin {
	o := origin{
		id:      row.Get("id").Text(),
		trace:   row.First("traceId", "trace_id").Text(),
		session: cmp.Or(trace.First("sessionId", "session_id").Text(), row.First("sessionId", "session_id").Text()),
		parent:  row.First("parentObservationId", "parent_observation_id").Text(),
		nested:  true,
		start:   instant(row.First("startTime", "start_time", "timestamp")),
		end:     instant(row.First("endTime", "end_time")),
	}
	if o.trace == "" && trace != row {
		o.trace = trace.Get("id").Text()
	}
	return o
}

func (d *decoder) generation(row, trace value) error {
	if row.Get("level").Name() == "ERROR" && row.Get("output").Text() == "" {
		d.skip(failedCall)
		return nil
	}
	output := row.Get("output").Inner().Inner()
	counted := langfuseTokens(row.First("usageDetails", "usage_details", "usage"))
	counted.readResponse(output)
	request := simulate.Request{Recorded: &simulate.Recording{
		ProviderModel: row.First("model", "providedModelName", "provided_model_name").Str(),
		Usage:         counted.usage(),
	}}
	if isReply(output) {
		d.origin.response = output.Get("id").Text()
		d.origin.follows = output.Get("previous_response_id").Text()
	}
	// A Responses call is logged without its instructions, which the answer repeats.
	if output.Get("object").Name() == "response" && !row.Get("input").Inner().Get("instructions").IsSet() {
		d.system(output.Get("instructions"))
	}
	if err := d.loggedInput(&request, row.Get("input"), "capture the input of generations in Langfuse, and export it"); err != nil {
		return err
	}
	request.Lost = cmp.Or(request.Lost, storedHistory(output))
	d.loggedOutput(request.Recorded, output)
	request.Tools = cmp.Or(request.Tools, d.tools(output))
	d.loggedCall(request, d.fields(row, trace))
	return nil
}

// langfuseTokens reads usage details. Most integrations count cached and
// reasoning tokens apart from "input" and "output"; the total shows which do not.
func langfuseTokens(details value) tokens {
	details = details.Inner()
	var counted tokens
	counted.read(details)
	if !hasAny(details, "input") || counted.input+counted.output == counted.total {
		return counted
	}
	counted.input, counted.output = 0, 0
	counted.cacheApart = false
	for key, n := range details.Members() {
		switch {
		case strings.Contains(strings.ToLower(key), "cost"):
		case strings.Contains(key, "input"):
			counted.input += count(n)
		case strings.Contains(key, "output"):
			counted.output += count(n)
		}
	}
	return counted
}
