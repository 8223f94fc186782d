package live

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/simulate"
)

const planKey = "sk-plan-8f3a9c1d7e5b2a4c6d"

func TestRequestsFollowThePlanAndFlinksDefaults(t *testing.T) {
	const hi = `"messages":[{"role":"user","content":"hi"}]`
	const anthropicHi = `"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]}]`
	key := "api_key: " + planKey
	for _, test := range []struct {
		name, class, connection, setup string
		endpoint                       config.Endpoint
		url, header, body              string
		timeout                        time.Duration
		retries                        int
	}{
		{
			name: "Java OpenAI", class: javaOpenAI, connection: key, setup: "max_tokens: 50",
			url: "api.openai.com/v1/chat/completions", header: "Authorization: Bearer " + planKey, timeout: time.Minute, retries: 3,
			body: `{"model":"gpt-4o-mini","temperature":0.1,"max_completion_tokens":50,` + hi + `}`,
		},
		{
			name: "Python OpenAI", class: "openai", connection: key + ", timeout: 2.5, max_retries: '1', default_headers: {X-Team: blue}",
			setup: "model: o, temperature: 0, max_tokens: 50, reasoning_effort: low, additional_kwargs: {seed: 7, stream: true, model: dear}",
			url:   "api.openai.com/v1/chat/completions", header: "X-Team: blue", timeout: 2500 * time.Millisecond, retries: 1,
			body: `{"model":"dear","temperature":0,"max_tokens":50,"reasoning_effort":"low","seed":7,` + hi + `}`,
		},
		{
			name: "Responses", class: "openai_responses, type: java", connection: key + ", timeout: 0", setup: "max_tokens: 50, reasoning_effort: low, instructions: Be brief",
			url: "api.openai.com/v1/responses", header: "Authorization: Bearer " + planKey, retries: 3,
			body: `{"model":"gpt-4o","temperature":0.1,"store":false,"max_output_tokens":50,"reasoning":{"effort":"low"},"instructions":"Be brief",
				"input":[{"type":"message","role":"user","content":"hi"}]}`,
		},
		{
			name: "Azure", class: "azure_openai, type: java", connection: key + ", api_version: 2024-10-21, azure_endpoint: 'https://mine.openai.azure.com/'", setup: "model: a/b",
			url: "mine.openai.azure.com/openai/deployments/a%2Fb/chat/completions?api-version=2024-10-21", header: "Api-Key: " + planKey, timeout: time.Minute, retries: 3,
			body: `{"model":"a/b",` + hi + `}`,
		},
		{
			name: "Azure v1", class: "azure_openai, type: java", connection: key + ", api_version: x, azure_url_path_mode: UNIFIED, azure_endpoint: 'https://mine.openai.azure.com/openai/v1'", setup: "model: d",
			url: "mine.openai.azure.com/openai/v1/chat/completions?api-version=x", header: "Api-Key: " + planKey, timeout: time.Minute, retries: 3,
			body: `{"model":"d",` + hi + `}`,
		},
		{
			name: "vLLM", class: "vllm", connection: "api_key: EMPTY", setup: "model: q",
			url: "localhost:8000/v1/chat/completions", header: "Authorization: Bearer EMPTY", timeout: time.Minute, retries: 3,
			body: `{"model":"q","temperature":0.1,` + hi + `}`,
		},
		{
			name: "Anthropic", class: "anthropic, type: java", connection: key,
			url: "api.anthropic.com/v1/messages", header: "X-Api-Key: " + planKey, timeout: 10 * time.Minute, retries: 2,
			body: `{"model":"claude-sonnet-4-6","temperature":0.1,"max_tokens":1024,` + anthropicHi + `}`,
		},
		{
			name: "Claude that takes no temperature", class: "anthropic", connection: key, setup: "model: claude-opus-4-7, max_tokens: 9",
			url: "api.anthropic.com/v1/messages", header: "Anthropic-Version: 2023-06-01", timeout: time.Minute, retries: 3,
			body: `{"model":"claude-opus-4-7","max_tokens":9,` + anthropicHi + `}`,
		},
		{
			name: "Java Ollama", class: "ollama, type: java", connection: "endpoint: 'http://localhost:1234', requestTimeout: 5", setup: "model: q, temperature: 1, max_tokens: 9",
			url: "localhost:1234/api/chat", header: "Authorization: ", timeout: 5 * time.Second,
			body: `{"model":"q","think":true,"stream":false,"options":{},` + hi + `}`,
		},
		{
			name: "Python Ollama", class: "ollama", setup: "model: q, think: false, additional_kwargs: {num_predict: 9}",
			url: "localhost:11434/api/chat", header: "Authorization: ", timeout: 30 * time.Second,
			body: `{"model":"q","think":false,"stream":false,"keep_alive":"5m","options":{"temperature":0.75,"num_ctx":2048,"num_predict":9},` + hi + `}`,
		},
		{
			name: "an endpoint in another protocol", class: "gemini, type: java", connection: key + ", timeout: 1", setup: "temperature: 0.5, max_output_tokens: 9, additional_kwargs: {top_k: 1}",
			endpoint: config.Endpoint{Protocol: "OpenAI", URL: "http://localhost:4000/v1/"},
			url:      "localhost:4000/v1/chat/completions", header: "Authorization: ", timeout: time.Minute, retries: 3,
			body: `{"model":"gemini-3.1-pro-preview","temperature":0.5,"max_tokens":9,` + hi + `}`,
		},
		{
			name: "an endpoint over the plan", class: javaOpenAI, connection: key + ", default_headers: {X-Team: blue}",
			endpoint: config.Endpoint{
				URL: "http://localhost:4000", Model: "q", MaxTokens: 7, Timeout: time.Second, MaxRetries: new(0),
				Params: object{"temperature": nil, "response_format": object{"type": "json_object"}},
			},
			url: "localhost:4000/chat/completions", header: "X-Team: ", timeout: time.Second,
			body: `{"model":"q","max_tokens":7,"response_format":{"type":"json_object"},` + hi + `}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := serve(t, hello)
			r := newRig(t, s, Options{Live: true, Endpoints: map[string]config.Endpoint{"m": test.endpoint}})
			models := r.models(t, routerWith(t, s, test.class, test.connection, test.setup))
			outcome(t, models, asking("hi"))
			wantRequests(t, s, 1)
			got, target := s.seen()[0], models.models[modelName{chatKind, "m"}].target
			if name, value, _ := strings.Cut(test.header, ": "); got.url != test.url || got.header.Get(name) != value {
				t.Errorf("sent to %s with %v", got.url, got.header)
			}
			if target.timeout != test.timeout || target.retries != test.retries {
				t.Errorf("time-out %s and %d retries", target.timeout, target.retries)
			}
			wantJSON(t, got.body, test.body)
		})
	}
}

// sentWith returns what a protocol sends for some messages, or the outcome if it sends nothing.
func sentWith(t *testing.T, protocol string, messages ...simulate.Message) (object, string) {
	s := serve(t, hello)
	r := newRig(t, s, Options{Live: true, Endpoints: map[string]config.Endpoint{"m": {Protocol: protocol, URL: s.URL, Model: "x"}}})
	call := asking("")
	call.Messages = messages
	got := outcome(t, r.models(t, routerOf(t, "{candidates: [m], strategy_type: rule_based}")), call)
	if len(s.seen()) == 0 {
		return nil, got
	}
	return s.seen()[0].body, ""
}

func attached(blockType simulate.BlockType, media simulate.Media) simulate.Message {
	return simulate.Message{Role: simulate.User, Blocks: []simulate.Block{textBlock("USER: "), textBlock("see"), {Type: blockType, Media: &media}}}
}

func TestMediaAndToolBlocks(t *testing.T) {
	messages := []simulate.Message{
		simulate.NewMessage(simulate.System, "rules"),
		attached(simulate.ImageBlock, simulate.Media{URL: "data:image/png;base64,AAAA"}),
		{Role: simulate.Assistant, Blocks: []simulate.Block{
			{Type: simulate.ReasoningBlock, Text: "hm"},
			{Type: simulate.ToolCallBlock, Tool: &simulate.ToolUse{CallID: "c1", Name: "add", Input: json.RawMessage(`{"a":1}`)}},
		}},
		{Role: simulate.Tool, Blocks: []simulate.Block{{Type: simulate.ToolResultBlock, Tool: &simulate.ToolUse{CallID: "c1", Blocks: []simulate.Block{textBlock("2")}}}}},
	}
	for _, test := range []struct{ protocol, field, want string }{
		{openAI, "messages", `[{"role":"system","content":"rules"},
			{"role":"user","content":[{"type":"text","text":"USER: see"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]},
			{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}}]},
			{"role":"tool","tool_call_id":"c1","content":"2"}]`},
		{responses, "input", `[{"type":"message","role":"system","content":"rules"},
			{"type":"message","role":"user","content":[{"type":"input_text","text":"USER: see"},{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]},
			{"type":"function_call","call_id":"c1","name":"add","arguments":"{\"a\":1}"},
			{"type":"function_call_output","call_id":"c1","output":"2"}]`},
		{anthropic, "system", `[{"type":"text","text":"rules"}]`},
		{anthropic, "messages", `[
			{"role":"user","content":[{"type":"text","text":"USER: see"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"add","input":{"a":1}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","is_error":false,"content":[{"type":"text","text":"2"}]}]}]`},
		{ollama, "messages", `[{"role":"system","content":"rules"},{"role":"user","content":"USER: see","images":["AAAA"]},
			{"role":"assistant","content":"","tool_calls":[{"function":{"name":"add","arguments":{"a":1}}}]},{"role":"tool","content":"2"}]`},
	} {
		t.Run(test.protocol, func(t *testing.T) {
			body, _ := sentWith(t, test.protocol, messages...)
			wantJSON(t, body[test.field], test.want)
		})
	}
}

func TestWhatCannotBeSentIsUnknown(t *testing.T) {
	for _, test := range []struct {
		protocol string
		message  simulate.Message
		want     string
	}{
		{openAI, attached(simulate.ImageBlock, simulate.Media{MediaType: "image/png"}), "does not hold the content of an attached image"},
		{openAI, attached(simulate.VideoBlock, simulate.Media{Data: "AAAA"}), "cannot carry this video"},
		{anthropic, attached(simulate.AudioBlock, simulate.Media{Data: "AAAA"}), "cannot carry this audio"},
		{ollama, attached(simulate.ImageBlock, simulate.Media{URL: "https://pictures.example/a.png"}), "cannot carry this image"},
		{openAI, simulate.NewMessage(simulate.Tool, "2"), "has no call id"},
	} {
		_, got := sentWith(t, test.protocol, test.message)
		wantOutcome(t, got, "unknown", test.want)
	}
	s := serve(t, hello)
	models, _ := openAIAt(t, s, Options{})
	cut := asking("hi")
	cut.Incomplete = "the log cut a message"
	wantOutcome(t, outcome(t, models, cut), "unknown", cut.Incomplete)
	wantRequests(t, s, 0)
}

func TestToolsOfASerializedPlanAreOffered(t *testing.T) {
	const java = "org.apache.flink.agents.integrations.chatmodels.openai.OpenAICompletions"
	s := serve(t, replying(http.StatusOK, `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,
		"tool_calls":[{"id":"c1","function":{"name":"add","arguments":"{\"a\": 1}"}}]}}]}`))
	router := routerOf(t, `{"actions": {}, "resource_providers": {
		"chat_model_connection": {"c": {"descriptor": {"target_clazz": "`+java+`Connection", "arguments": {"api_base_url": "`+s.URL+`"}},
			"__resource_provider_type__": "JavaResourceProvider"}},
		"chat_model": {"m": {"descriptor": {"target_clazz": "`+java+`Setup", "arguments": {"connection": "c", "tools": ["add"]}},
			"__resource_provider_type__": "JavaResourceProvider"}},
		"tool": {"add": {"serializedResource": "{\"metadata\":{\"description\":\"Adds.\",\"inputSchema\":\"{\\\"type\\\":\\\"object\\\"}\"}}",
			"__resource_provider_type__": "JavaSerializableResourceProvider"}},
		"model_router": {"r": {"descriptor": {"target_clazz": "ModelRouter", "arguments": {"candidates": ["m"]}},
			"__resource_provider_type__": "JavaResourceProvider"}}}}`)
	reply, err := newRig(t, s, Options{Live: true}).models(t, router).Chat(t.Context(), asking("hi"))
	if err != nil || len(reply.Blocks) != 1 || string(reply.Blocks[0].Tool.Input) != `{"a":1}` || reply.Usage != nil {
		t.Fatalf("got %+v, %v", reply, err)
	}
	wantJSON(t, s.seen()[0].body["tools"], `[{"type":"function","function":{"name":"add","description":"Adds.","parameters":{"type":"object"}}}]`)
}

func TestSetUpFaultsStopTheRun(t *testing.T) {
	bare := routerOf(t, "{candidates: [m], strategy_type: rule_based}")
	for want, test := range map[string]struct {
		class, connection string
		endpoint          config.Endpoint
	}{
		`does not speak watsonx, the provider of "m"` + "\n  give it a protocol": {class: "watsonx, type: java"},
		`does not speak com.acme.Chat`:                                           {class: "com.acme.Chat, type: java"},
		`does not declare the chat model "m"`:                                    {},
		`did you mean "anthropic"?`:                                              {endpoint: config.Endpoint{Protocol: "antropic"}},
		`which of the provider's models "m" is`:                                  {endpoint: config.Endpoint{Protocol: ollama}},
		`no URL that starts with http://`:                                        {class: javaOpenAI, connection: "api_base_url: 'localhost:8000'"},
		"needs a key for api.openai.com\n  set OPENAI_API":                       {class: javaOpenAI, connection: "api_key: your-key-here"},
		`the header "X-Team"`:                                                    {class: javaOpenAI, connection: `api_base_url: 'http://localhost', default_headers: {X-Team: "a\r\nHost: b"}`},
	} {
		router := bare
		if test.class != "" {
			router = routerWith(t, nil, test.class, test.connection, "")
		}
		_, err := newRig(t, nil, Options{Live: true, Endpoints: map[string]config.Endpoint{"m": test.endpoint}}).Models(router, stubs{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
