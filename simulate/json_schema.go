package simulate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// schemaCheck returns what is wrong with a JSON text, or an *Unknown if that is too costly to tell.
type schemaCheck func(text string) error

// compileSchema compiles a user's JSON Schema. One that is missing or
// unreadable passes everything, as in Flink.
func compileSchema(source string) schemaCheck {
	pass := func(string) error { return nil }
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft2020
	compiler.LoadURL = func(url string) (io.ReadCloser, error) { return nil, fmt.Errorf("refusing to load %s", url) }
	budget := &schemaBudget{}
	compiler.RegisterExtension("budget", nil, budget)
	const url = "urn:routerctl:schema"
	if compiler.AddResource(url, strings.NewReader(source)) != nil {
		return pass
	}
	schema, err := compiler.Compile(url)
	if err != nil {
		return pass
	}
	return func(text string) error {
		value, err := decodeJSON([]byte(text))
		if err == nil {
			err = budget.validate(schema, value)
		}
		invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
		if !ok {
			return err
		}
		// The library lists causes in map order; the same one must be reported on every run.
		for len(invalid.Causes) > 0 {
			invalid = slices.MinFunc(invalid.Causes, func(a, b *jsonschema.ValidationError) int {
				return cmp.Compare(a.InstanceLocation+a.KeywordLocation, b.InstanceLocation+b.KeywordLocation)
			})
		}
		return fmt.Errorf("$%s: %s", strings.ReplaceAll(invalid.InstanceLocation, "/", "."), invalid.Message)
	}
}

// decodeJSON decodes the first value in data, keeping numbers as they are spelt.
func decodeJSON(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// standsIn reports whether a step's answer only takes the place of the one that its model would give.
func standsIn(step *Step) bool { return step.Origin == Placeholder || step.Origin == Recorded }

// shapeError returns why a final answer does not parse for the output schema. A stand-in passes.
func (r *run) shapeError(step *Step) error {
	if standsIn(step) || len(toolCalls(step.Reply)) > 0 {
		return nil
	}
	text := javaTrim(Message{Blocks: step.Reply}.Text())
	if inner, fenced := strings.CutPrefix(text, "```"); fenced && strings.HasSuffix(inner, "```") {
		text = javaTrim(strings.TrimPrefix(strings.TrimSuffix(inner, "```"), "json"))
	}
	value, err := decodeJSON([]byte(text))
	if _, isObject := value.(map[string]any); err != nil || !isObject {
		return fmt.Errorf("the answer of '%s' is not a JSON object", step.Model)
	}
	return compileSchema(string(r.request.OutputSchema))(text)
}
