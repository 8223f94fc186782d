package live

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"

	"routerctl/plan"
)

// object is a JSON object. Its keys are written sorted, which keeps hashes stable.
type object = map[string]any

// text returns a scalar as written, and "" for anything else.
func text(node *plan.Node) string {
	if node.Is(plan.Null) {
		return ""
	}
	return node.Text
}

// number reads an argument that is a number, also where it is quoted.
func number(node *plan.Node) (float64, bool) {
	value, err := strconv.ParseFloat(text(node), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// count reads a positive whole number from a request's parameters, else 0.
func count(value any) int {
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	if err != nil || !(n >= 1) {
		return 0
	}
	return int(min(n, math.MaxInt32))
}

// readParams turns a setup's arguments into request parameters. Unless the
// setup is native to the protocol, only temperature and max_tokens carry over.
func (t *target) readParams(native bool) {
	t.params = object{}
	own := t.setup
	if !native {
		own = nil
	}
	kwargs := t.readKwargs(own)
	switch t.kind {
	case chatKind:
		t.readChatParams(own)
	case embeddingKind:
		t.readEmbeddingParams(own)
	}
	t.addKwargs(kwargs)
	if t.protocol == anthropic && fixesSampling(t.model) {
		maps.DeleteFunc(t.params, func(key string, _ any) bool { return key == "temperature" || key == "top_p" || key == "top_k" })
	}
	overlay(t.params, t.endpoint.Params)
	delete(t.params, "stream")
	t.params["model"] = t.model
	if t.kind == chatKind {
		t.takeLimit()
	}
}

func (t *target) copyArgs(setup *plan.Node, names ...string) {
	for _, name := range names {
		if value := setup.Get(name).Value(); value != nil {
			t.params[name] = value
		}
	}
}

func (t *target) readChatParams(own *plan.Node) {
	temperature, hasTemperature := number(t.setup.Get("temperature"))
	if t.protocol == ollama {
		options := object{}
		if own != nil {
			t.params["think"] = true
			if t.language == plan.Python {
				options["temperature"], options["num_ctx"] = 0.75, cmp.Or(count(text(own.Get("num_ctx"))), 2048)
				t.params["keep_alive"] = "5m"
				t.copyArgs(own, "keep_alive")
			}
			t.copyArgs(own, "think")
		}
		if hasTemperature && (own == nil || t.language == plan.Python) {
			options["temperature"] = temperature
		}
		t.params["options"] = options
		return
	}
	switch {
	case hasTemperature:
		t.tuning()["temperature"] = temperature
	case t.protocol == dashScope:
		t.tuning()["temperature"] = 0.7
	case t.protocol != azure:
		t.tuning()["temperature"] = 0.1
	}
	logprobs := text(own.Get("logprobs")) == "true"
	switch t.protocol {
	case responses:
		t.params["store"] = false
		t.copyArgs(own, "store", "instructions")
		if effort := own.Get("reasoning_effort").Str(); effort != "" {
			t.params["reasoning"] = object{"effort": effort}
		}
	case openAI, vLLM:
		t.copyArgs(own, "reasoning_effort")
		if logprobs {
			t.params["logprobs"], t.params["top_logprobs"] = true, count(text(own.Get("top_logprobs")))
		}
	case azure:
		if logprobs {
			t.params["logprobs"] = true
		}
	}
}

func (t *target) readEmbeddingParams(own *plan.Node) {
	switch t.protocol {
	case bedrock:
		t.params["normalize"] = true
		t.copyArgs(own, "dimensions")
	case dashScope:
		for _, name := range []string{"dimension", "text_type"} {
			if value := own.Get(name).Value(); value != nil {
				t.tuning()[name] = value
			}
		}
	default:
		t.copyArgs(own, "dimensions", "truncate")
	}
}

// overlay lays values over params, object by object. A null removes a parameter.
func overlay(params, values object) {
	for key, value := range values {
		below, belowIsObject := params[key].(object)
		switch above, isObject := value.(object); {
		case value == nil:
			delete(params, key)
		case isObject:
			if !belowIsObject {
				below = object{}
				params[key] = below
			}
			overlay(below, above)
		default:
			params[key] = value
		}
	}
}
