package live

import (
	"maps"
	"slices"

	"routerctl/plan"
)

// A setup's additional_kwargs go into the body in Java. In Python they are the
// keyword arguments of the client's call, and some of those are not for the body.

// readKwargs splits additional_kwargs into the client's options, which it
// keeps, and the request's fields, which it returns.
func (t *target) readKwargs(setup *plan.Node) object {
	python := t.language == plan.Python
	hasKwargs := true
	switch t.protocol {
	case bedrock:
		hasKwargs = false
	case ollama:
		hasKwargs = python
	case anthropic:
		hasKwargs = !python
	}
	kwargs := setup.Get("additional_kwargs")
	fields, _ := kwargs.Value().(object)
	if !hasKwargs || fields == nil {
		return nil
	}
	if !python {
		return fields
	}
	t.clientOptions = map[string]*plan.Node{}
	for _, name := range clientOptionsOf(t.protocol) {
		t.clientOptions[name] = kwargs.Get(name)
		delete(fields, name)
	}
	body, _ := t.clientOptions["extra_body"].Value().(object)
	maps.Copy(fields, body)
	if model, _ := fields["model"].(string); model != "" && t.endpoint.Model == "" {
		t.renamed = t.renamed || model != t.model
		t.model = model
	}
	delete(fields, "model")
	return fields
}

func clientOptionsOf(protocol string) []string {
	switch protocol {
	case ollama:
		return nil
	case dashScope:
		return []string{
			"api_key", "base_address", "workspace", "headers", "request_timeout",
			"extract_reasoning", "stream",
		}
	}
	return []string{"extra_body", "extra_headers", "extra_query", "timeout"}
}

// addKwargs puts the fields from additional_kwargs where the connection does.
func (t *target) addKwargs(fields object) {
	switch {
	case t.protocol == gemini:
		// The connection knows these three, and drops the rest.
		known := map[string]string{"top_k": "topK", "top_p": "topP", "stop_sequences": "stopSequences"}
		for name, field := range known {
			if fields[name] != nil {
				t.tuning()[field] = fields[name]
			}
		}
	case t.protocol == ollama && t.kind == embeddingKind:
		options := object{}
		for name, value := range fields {
			if name == "truncate" || name == "keep_alive" {
				t.params[name] = value
			} else {
				options[name] = value
				t.params["options"] = options
			}
		}
	case t.protocol == ollama:
		// These two stay among the options too, where Ollama passes over them.
		maps.Copy(t.tuning(), fields)
		for _, name := range []string{"think", "keep_alive"} {
			if value, given := fields[name]; given {
				t.params[name] = value
			}
		}
	case t.protocol == openAI && t.kind == embeddingKind && t.language == plan.Python:
		maps.DeleteFunc(fields, func(name string, _ any) bool {
			return !slices.Contains([]string{"dimensions", "user"}, name)
		})
		maps.Copy(t.params, fields)
	case len(fields) > 0:
		maps.Copy(t.tuning(), fields)
	}
}
