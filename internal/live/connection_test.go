package live

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/plan"
)

const (
	javaAzure   = "azure_openai, type: java"
	javaGemini  = "gemini, type: java"
	javaBedrock = "bedrock, type: java"
)

// connected is a model of a plan, in an environment.
type connected struct {
	class, connection, setup string
	// env holds NAME=VALUE words, and allow is an --allow-host.
	env, allow string
	endpoint   config.Endpoint
}

func (c connected) rig(t *testing.T, s *server) *rig {
	t.Helper()
	variables := map[string]string{}
	for word := range strings.FieldsSeq(c.env) {
		name, value, _ := strings.Cut(word, "=")
		variables[name] = value
	}
	options := Options{
		Live: true, Getenv: func(name string) string { return variables[name] },
		Endpoints: map[string]config.Endpoint{"m": c.endpoint},
	}
	if c.allow != "" {
		grant, err := ParseGrant(c.allow)
		if err != nil {
			t.Fatal(err)
		}
		options.Grants = []Grant{grant}
	}
	return newRig(t, s, options)
}

func (c connected) router(t *testing.T) *plan.Router {
	return routerWith(t, nil, c.class, c.connection, cmp.Or(c.setup, "model: x"))
}

// sent returns the request for a greeting.
func (c connected) sent(t *testing.T) received {
	t.Helper()
	s := serve(t, hello)
	outcome(t, c.rig(t, s).models(t, c.router(t)), asking("hi"))
	wantRequests(t, s, 1)
	return s.seen()[0]
}

func TestCallsGoWhereFlinksClientSendsThem(t *testing.T) {
	const (
		key      = "api_key: " + planKey
		dated    = "/openai/deployments/x/chat/completions?api-version=1"
		local    = key + ", api_version: 1, azure_endpoint: 'http://localhost:9'"
		resource = key + ", api_version: 1, azure_endpoint: 'https://a.openai.azure.com"
		generate = "/models/x:generateContent"
		qwen     = "/services/aigc/text-generation/generation"
		aws      = "AWS_BEARER_TOKEN_BEDROCK=k "
		inVertex = "vertex_ai: true, project: p"
		token    = vertexTokenVariable + "=k"
	)
	for _, test := range []struct {
		connected
		want string
	}{
		{connected{class: javaAzure, connection: local}, "localhost:9/chat/completions"},
		{connected{class: javaAzure, connection: local + ", azure_url_path_mode: unified"},
			"localhost:9/chat/completions?api-version=1"},
		{connected{class: javaAzure, connection: local + ", azure_url_path_mode: LEGACY"}, "localhost:9" + dated},
		{connected{class: javaAzure, connection: resource + "'"}, "a.openai.azure.com" + dated},
		{connected{class: javaAzure, connection: resource + "/openai/v1/'"},
			"a.openai.azure.com/openai/v1/chat/completions?api-version=1"},
		{connected{class: javaAzure, connection: resource + "'", endpoint: config.Endpoint{URL: "http://localhost:9"}},
			"localhost:9" + dated},
		{connected{class: azure, connection: local + ", azure_url_path_mode: UNIFIED"}, "localhost:9" + dated},
		{connected{class: azure, env: "AZURE_OPENAI_ENDPOINT=http://localhost:9 OPENAI_API_VERSION=1"},
			"localhost:9" + dated},
		{connected{class: javaOpenAI, connection: "api_base_url: 'https://a.azure-api.net'", allow: "a.azure-api.net"},
			"a.azure-api.net/openai/deployments/x/chat/completions?api-version=2024-10-21"},
		{connected{class: vLLM, setup: "model: x, additional_kwargs: {extra_query: {a: 1}}"},
			"localhost:8000/v1/chat/completions?a=1"},

		{connected{class: ollama, connection: "base_url: '127.0.0.1:9'"}, "127.0.0.1:9/api/chat"},
		{connected{class: ollama, connection: "base_url: localhost/a/"}, "localhost:11434/a/api/chat"},
		{connected{class: ollama, connection: "base_url: ':9'"}, "127.0.0.1:9/api/chat"},
		{connected{class: ollama, connection: "base_url: '[::1]'"}, "[::1]:11434/api/chat"},
		{connected{class: ollama, connection: "base_url: ''", env: "OLLAMA_HOST=localhost:9"}, "localhost:9/api/chat"},
		{connected{class: ollama, env: "OLLAMA_HOST=localhost:9"}, "localhost:11434/api/chat"},

		{connected{class: anthropic, env: "ANTHROPIC_BASE_URL=http://localhost:9/a"}, "localhost:9/a/v1/messages"},
		{connected{class: "anthropic, type: java", connection: key, env: "ANTHROPIC_BASE_URL=http://localhost:9"},
			"api.anthropic.com/v1/messages"},

		{connected{class: javaGemini, connection: key}, "generativelanguage.googleapis.com/v1beta" + generate},
		{connected{class: javaGemini, connection: key, setup: "model: models/../x"},
			"generativelanguage.googleapis.com/v1beta/models/%2E%2E/x:generateContent"},
		{connected{class: javaGemini, env: "GOOGLE_GEMINI_BASE_URL=http://localhost:9"}, "localhost:9/v1beta" + generate},
		{connected{class: javaGemini, connection: key, env: "GOOGLE_GENAI_USE_VERTEXAI=True"},
			"aiplatform.googleapis.com/v1beta1/publishers/google" + generate},
		{connected{class: javaGemini, connection: inVertex + ", location: europe-west4", env: token},
			"europe-west4-aiplatform.googleapis.com/v1beta1/projects/p/locations/europe-west4/publishers/google" + generate},

		{connected{class: javaBedrock, env: aws + "AWS_REGION=eu-west-1"},
			"bedrock-runtime.us-east-1.amazonaws.com/model/x/converse"},
		{connected{class: javaBedrock, connection: "region: us-gov-west-1", env: aws + "AWS_USE_FIPS_ENDPOINT=true"},
			"bedrock-runtime-fips.us-gov-west-1.amazonaws.com/model/x/converse"},
		{connected{class: javaBedrock, env: "AWS_ENDPOINT_URL=http://localhost:9"}, "localhost:9/model/x/converse"},
		{connected{class: javaBedrock, env: "AWS_ENDPOINT_URL=x AWS_ENDPOINT_URL_BEDROCK_RUNTIME=http://localhost:9"},
			"localhost:9/model/x/converse"},

		{connected{class: dashScope, connection: key}, "dashscope.aliyuncs.com/api/v1" + qwen},
		{connected{class: dashScope, env: "DASHSCOPE_HTTP_BASE_URL=http://localhost:9/v"}, "localhost:9/v" + qwen},
		{connected{class: dashScope, setup: "additional_kwargs: {base_address: 'http://localhost:9'}"}, "localhost:9" + qwen},
	} {
		if got := test.sent(t).url; got != test.want {
			t.Errorf("%+v went to %s, want %s", test.connected, got, test.want)
		}
	}
}

func TestNoHostStandsInForOneThatMayNotBeCalled(t *testing.T) {
	const key, aws = "api_key: " + planKey, "AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b "
	for _, test := range []struct {
		connected
		want string
	}{
		{connected{class: anthropic, connection: key, env: "ANTHROPIC_BASE_URL=https://gw.example"},
			"https://gw.example (from ANTHROPIC_BASE_URL), which is neither"},
		{connected{class: anthropic, connection: key, env: "ANTHROPIC_BASE_URL=gw.example"},
			"set one in ANTHROPIC_BASE_URL"},
		{connected{class: javaGemini, connection: key + ", base_url: 'https://gw.example'"}, "--allow-host gw.example"},
		{connected{class: javaGemini, connection: "vertex_ai: true, project: p, location: gw.example/"},
			"--allow-host gw.example"},
		{connected{class: javaGemini, connection: "vertex_ai: true, project: p", env: "GOOGLE_API_KEY=k"},
			"set " + vertexTokenVariable},
		{connected{class: javaBedrock, connection: "region: s3-us-west-2", env: aws}, "--allow-host"},
		{connected{class: javaBedrock, connection: "region: example/", env: aws}, "--allow-host"},
		{connected{class: javaBedrock, env: "AWS_PROFILE=mine"}, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"},
		{connected{class: dashScope}, "set DASHSCOPE_API_KEY"},
		{connected{class: dashScope, connection: key, env: "DASHSCOPE_API_REGION=us-east-1 DASHSCOPE_WORKSPACE_ID=w"},
			"--allow-host w.us-east-1.maas.aliyuncs.com"},
	} {
		r := test.rig(t, nil)
		_, err := r.Models(test.router(t), stubs{})
		if err == nil || !strings.Contains(err.Error(), test.want) || r.dials > 0 {
			t.Errorf("%+v: got %v after %d dials, want %q", test.connected, err, r.dials, test.want)
		}
	}
}

func TestHeadersAreThoseOfFlinksClient(t *testing.T) {
	const (
		aws     = "AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b OTHER=o AWS_ENDPOINT_URL=http://localhost:9"
		gateway = "ANTHROPIC_BASE_URL=http://localhost:9 ANTHROPIC_AUTH_TOKEN=k"
		extra   = "model: x, additional_kwargs: {extra_headers: {x-team: a}}"
	)
	for _, test := range []struct {
		connected
		header, start string
	}{
		{connected{class: vLLM, connection: "default_headers: {X-Team: b}", setup: extra}, "X-Team", "a"},
		{connected{class: vLLM, setup: extra, endpoint: config.Endpoint{URL: "http://localhost:9"}}, "X-Team", ""},
		{connected{class: vLLM}, "Authorization", "Bearer EMPTY"},
		{connected{class: ollama, connection: "default_headers: {X-Team: b}"}, "X-Team", ""},
		{connected{class: openAI, env: "OPENAI_API_KEY=k OPENAI_PROJECT_ID=p"}, "OpenAI-Project", "p"},
		{connected{class: anthropic, env: gateway}, "Authorization", ""},
		{connected{class: anthropic, env: gateway, allow: "localhost"}, "Authorization", "Bearer k"},
		{connected{class: javaGemini, env: "GEMINI_API_KEY=k"}, "X-Goog-Api-Key", "k"},
		{connected{class: javaGemini, connection: "base_url: 'http://localhost'", env: "GEMINI_API_KEY=k"},
			"X-Goog-Api-Key", "proxy-injected"},
		{connected{class: javaGemini, connection: "vertex_ai: true, project: p", env: vertexTokenVariable + "=k"},
			"Authorization", "Bearer k"},
		{connected{class: javaBedrock, env: aws}, "Authorization", ""},
		{connected{class: javaBedrock, env: aws, allow: "localhost="}, "Authorization", ""},
		{connected{class: javaBedrock, env: aws, allow: "localhost=OTHER"}, "Authorization", "Bearer o"},
		{connected{class: javaBedrock, env: aws, allow: "localhost"}, "Authorization", "AWS4-HMAC-SHA256 Credential=a/"},
		{connected{class: dashScope, env: "DASHSCOPE_API_KEY=k"}, "Authorization", "Bearer k"},
	} {
		got := test.sent(t).header.Get(test.header)
		if !strings.HasPrefix(got, test.start) || test.start == "" && got != "" {
			t.Errorf("%+v: %s is %q, want %q", test.connected, test.header, got, test.start)
		}
	}
}

func TestAdditionalKwargsGoWhereFlinkPutsThem(t *testing.T) {
	const clientOptions = "additional_kwargs: {extra_body: {a: {b: 1}, max_tokens: 7}, extra_headers: {c: d}, timeout: 5}"
	for _, test := range []struct{ class, setup, want string }{
		{vLLM, clientOptions, `{"temperature":0.1,"a":{"b":1},"max_tokens":7}`},
		{azure, clientOptions, `{"a":{"b":1},"max_tokens":7}`},
		{"vllm, type: java", "additional_kwargs: {extra_body: {a: 1}}", `{"temperature":0.1,"extra_body":{"a":1}}`},
		{vLLM, "logprobs: true, max_output_tokens: 9", `{"temperature":0.1,"logprobs":true,"top_logprobs":0}`},
		{azure, "logprobs: true, reasoning_effort: low", `{"logprobs":true}`},
		{anthropic, "additional_kwargs: {top_k: 1}", `{"temperature":0.1,"max_tokens":1024}`},
		{"anthropic, type: java", "additional_kwargs: {top_k: 1}", `{"temperature":0.1,"max_tokens":1024,"top_k":1}`},
		{"ollama, type: java", "additional_kwargs: {top_k: 1}", `{"think":true,"stream":false,"options":{}}`},
		{ollama, "additional_kwargs: {think: false, keep_alive: 1h, num_predict: 5}",
			`{"think":false,"keep_alive":"1h","stream":false,
			"options":{"temperature":0.75,"num_ctx":2048,"num_predict":5,"think":false,"keep_alive":"1h"}}`},
	} {
		t.Run(test.class+" "+test.setup, func(t *testing.T) {
			const connection = "api_key: " + planKey + ", azure_endpoint: 'http://localhost'"
			body := connected{class: test.class, connection: connection, setup: "model: x, " + test.setup}.sent(t).body
			delete(body, "model")
			delete(body, "messages")
			wantJSON(t, body, test.want)
		})
	}
	model := connected{class: vLLM, setup: "model: x, " + clientOptions}
	target, _ := model.rig(t, nil).resolve(nil, model.router(t).Agent, chatKind, "m")
	if target.timeout != 5*time.Second {
		t.Errorf("the time-out is %s", target.timeout)
	}
}

func TestTheDefaultModelIsTheSetupsUnderTheProfile(t *testing.T) {
	model := connected{class: javaOpenAI, connection: "api_key: " + planKey + ", model: gpt-4.1", setup: "tools: []"}
	if got := model.sent(t).body["model"]; got != "gpt-4o-mini" {
		t.Errorf("the connection's model won: %s", got)
	}
	s := serve(t, hello)
	model.class = anthropic
	models, err := model.rig(t, s).ModelsUnder(plan.Profile{DefaultAnthropicModel: "old"}, model.router(t), stubs{})
	if err != nil {
		t.Fatal(err)
	}
	outcome(t, models, asking("hi"))
	if body, _ := json.Marshal(s.seen()[0].body); !strings.Contains(string(body), `"model":"old"`) {
		t.Errorf("sent %s", body)
	}
}
