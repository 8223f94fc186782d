package live

import (
	"cmp"
	"maps"

	"routerctl/plan"
)

// nesting returns the object in a request that holds the sampling parameters,
// and the name of the limit on a reply there. Both are "" for a flat request.
func nesting(protocol string) (section, limit string) {
	switch protocol {
	case ollama:
		return "options", "num_predict"
	case gemini:
		return "generationConfig", "maxOutputTokens"
	case bedrock:
		return "inferenceConfig", "maxTokens"
	case dashScope:
		return "parameters", "max_tokens"
	}
	return "", ""
}

// tuning returns the part of the parameters that holds those for sampling, and makes it if need be.
func (t *target) tuning() object {
	section, _ := nesting(t.protocol)
	if section == "" {
		return t.params
	}
	nested, present := t.params[section].(object)
	if !present {
		nested = object{}
		t.params[section] = nested
	}
	return nested
}

// setupLimit returns the limit on a reply that a setup gives, or 0.
func (t *target) setupLimit() int {
	argument := func(name string) int { return count(text(t.setup.Get(name))) }
	switch {
	case t.connection == nil:
		return cmp.Or(argument("max_tokens"), argument("max_output_tokens"))
	case t.protocol == gemini:
		return cmp.Or(argument("max_output_tokens"), 1024)
	case t.protocol == ollama, t.protocol == dashScope:
		return 0
	}
	return argument("max_tokens")
}

// takeLimit moves the cap on a reply's tokens out of the parameters, under
// whichever name it has there, so that a budget knows it.
func (t *target) takeLimit() {
	t.limit = t.setupLimit()
	if t.limit > 0 && t.connection != nil {
		t.limitField = "max_completion_tokens"
		if t.language == plan.Python {
			t.limitField = "max_tokens"
		}
	}
	for _, name := range []string{"max_output_tokens", "max_tokens", "max_completion_tokens"} {
		if limit := count(t.params[name]); limit > 0 {
			t.limit, t.limitField = limit, name
		}
		delete(t.params, name)
	}
	section, name := nesting(t.protocol)
	nested, _ := t.params[section].(object)
	t.limit = cmp.Or(count(nested[name]), t.limit)
	delete(nested, name)
	if t.endpoint.MaxTokens > 0 {
		t.limit, t.limitField = t.endpoint.MaxTokens, ""
	}
	if t.protocol == anthropic {
		t.limit = cmp.Or(t.limit, 1024)
	}
}

// replies returns how many replies one request asks for.
func (t *target) replies() int {
	section, _ := nesting(t.protocol)
	nested, _ := t.params[section].(object)
	return max(1, count(t.params["n"]), count(t.params["best_of"]),
		count(nested["n"]), count(nested["candidateCount"]))
}

// onWire returns a request's body as it is sent, with the reply capped at so many tokens unless 0.
func (t *target) onWire(body object, limit int) object {
	body = maps.Clone(body)
	if t.protocol == gemini || t.protocol == bedrock {
		// The address names the model. The body held it for the journal's hash.
		delete(body, "model")
	}
	section, name := nesting(t.protocol)
	switch {
	case limit == 0:
	case section != "":
		nested := object{name: limit}
		given, _ := body[section].(object)
		maps.Copy(nested, given)
		body[section] = nested
	case t.protocol == responses:
		body["max_output_tokens"] = limit
	case t.protocol == anthropic:
		body["max_tokens"] = limit
	case t.limitField != "" && t.endpoint.URL == "":
		body[t.limitField] = limit
	case t.protocol == azure || t.atOwnHost:
		body["max_completion_tokens"] = limit
	default:
		// Compatible servers may ignore the newer name; OpenAI's reasoning models refuse this one.
		body["max_tokens"] = limit
	}
	return body
}
