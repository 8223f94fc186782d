package live

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"routerctl/simulate"
)

const hostedKeys = "GEMINI_API_KEY=gemini-key-0123 DASHSCOPE_API_KEY=dashscope-key-0123 " +
	"AWS_ACCESS_KEY_ID=made-up-key-id AWS_SECRET_ACCESS_KEY=made-up-secret-key " +
	"AWS_SESSION_TOKEN=made-up-session-token"

// toolRound is a conversation in which two tools have answered.
func toolRound() *simulate.Call {
	called := func(id string) simulate.Block {
		use := &simulate.ToolUse{CallID: id, Name: "add", Input: json.RawMessage(`{"a":1}`)}
		return simulate.Block{Type: simulate.ToolCallBlock, Tool: use}
	}
	answered := func(id string, failed bool) simulate.Message {
		use := &simulate.ToolUse{CallID: id, IsError: failed, Blocks: []simulate.Block{textBlock("2")}}
		return simulate.Message{Role: simulate.Tool, Blocks: []simulate.Block{{Type: simulate.ToolResultBlock, Tool: use}}}
	}
	call := asking("hi")
	call.Messages = []simulate.Message{
		simulate.NewMessage(simulate.System, "Be brief."), call.Messages[0],
		{Role: simulate.Assistant, Blocks: []simulate.Block{called("c1"), called("c2")}},
		answered("c1", false), answered("c2", true),
	}
	return call
}

func TestRequestsOfGeminiBedrockAndDashScope(t *testing.T) {
	const setup = "model: x, max_tokens: 9, additional_kwargs: {top_k: 3, seed: 1}"
	for class, want := range map[string]string{
		javaGemini: `{"generationConfig":{"temperature":0.1,"topK":3,"maxOutputTokens":1024},
			"systemInstruction":{"role":"user","parts":[{"text":"Be brief."}]},
			"tools":[{"functionDeclarations":[{"name":"add","description":"Adds.","parametersJsonSchema":{}}]}],
			"contents":[{"role":"user","parts":[{"text":"hi"}]},
			{"role":"model","parts":[
				{"functionCall":{"id":"c1","name":"add","args":{"a":1}},"thoughtSignature":"` + unsignedCall + `"},
				{"functionCall":{"id":"c2","name":"add","args":{"a":1}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"add","response":{"result":"2"}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"add","response":{"result":"2"}}}]}]}`,
		javaBedrock: `{"inferenceConfig":{"temperature":0.1,"maxTokens":9},"system":[{"text":"Be brief."}],
			"toolConfig":{"tools":[{"toolSpec":{"name":"add","description":"Adds.","inputSchema":{"json":{}}}}]},
			"messages":[{"role":"user","content":[{"text":"hi"}]},
			{"role":"assistant","content":[{"toolUse":{"toolUseId":"c1","name":"add","input":{"a":1}}},
				{"toolUse":{"toolUseId":"c2","name":"add","input":{"a":1}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"c1","content":[{"text":"2"}],"status":"success"}},
				{"toolResult":{"toolUseId":"c2","content":[{"text":"2"}],"status":"error"}}]}]}`,
		dashScope: `{"model":"x","parameters":{"result_format":"message","temperature":0.7,"top_k":3,"seed":1,
			"tools":[{"type":"function","function":{"name":"add","description":"Adds.","parameters":{}}}]},
			"input":{"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"hi"},
			{"role":"assistant","content":"","tool_calls":[
				{"id":"c1","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}},
				{"id":"c2","type":"function","function":{"name":"add","arguments":"{\"a\":1}"}}]},
			{"role":"tool","content":"2","tool_call_id":"c1"},{"role":"tool","content":"2","tool_call_id":"c2"}]}}`,
	} {
		t.Run(class, func(t *testing.T) {
			s, model := serve(t, hello), connected{class: class, setup: setup, env: hostedKeys}
			models := model.rig(t, s).models(t, model.router(t))
			add := tool{name: "add", description: "Adds.", schema: json.RawMessage("{}")}
			models.models[modelName{chatKind, "m"}].target.tools = []tool{add}
			outcome(t, models, toolRound())
			wantJSON(t, s.seen()[0].body, want)

			picture := asking("")
			picture.Messages[0] = attached(simulate.ImageBlock, simulate.Media{Data: "AA=="})
			wantOutcome(t, outcome(t, models, picture), "failed", "cannot send media")
			wantRequests(t, s, 1)
		})
	}
}

func TestRepliesOfGeminiBedrockAndDashScope(t *testing.T) {
	candidate := func(finish, parts string) string {
		return fmt.Sprintf(`{"candidates":[{"finishReason":%q,"content":{"parts":[%s]}}],"usageMetadata":
			{"promptTokenCount":9,"cachedContentTokenCount":4,"candidatesTokenCount":2,"thoughtsTokenCount":5}}`,
			finish, parts)
	}
	converse := func(stop, content string) string {
		return fmt.Sprintf(`{"stopReason":%q,"output":{"message":{"content":[%s]}},"usage":
			{"inputTokens":9,"outputTokens":2,"cacheReadInputTokens":10,"cacheWriteInputTokens":100,
			"cacheDetails":[{"ttl":"1h","inputTokens":60},{"ttl":"5m","inputTokens":40}]}}`, stop, content)
	}
	const geminiUsage, bedrockUsage = " &{9 7 4 0 0 5}", " &{119 2 10 100 60 0}"
	for _, test := range []struct {
		class      string
		status     int
		body, want string
	}{
		{javaGemini, 200, candidate("STOP", `{"text":"hm","thought":true},{"text":"a"}`),
			"stop reasoning:hm text:a" + geminiUsage},
		{javaGemini, 200, candidate("STOP", `{"functionCall":{"name":"add"}}`), "tool_calls add{}" + geminiUsage},
		{javaGemini, 200, candidate("MAX_TOKENS", ""), "MAX_TOKENS" + geminiUsage},
		{javaGemini, 200, candidate("SAFETY", ""), "the reply ended early: SAFETY" + geminiUsage},
		{javaGemini, 200, `{"promptFeedback":{"blockReason":"OTHER"}}`, "the prompt was blocked: OTHER"},
		{javaGemini, 200, `{}`, "malformed reply"},
		{javaGemini, 400, `{"error":{"code":400,"message":"API key not valid.","details":[{}]}}`, "refused access"},
		{javaGemini, 400, `{"error":{"message":"No.","status":"FAILED_PRECONDITION"}}`, "does not serve"},
		{javaBedrock, 200, converse("end_turn", "{\"text\":\" ```json\\n{}\\n```\"}"), "stop text:{}" + bedrockUsage},
		{javaBedrock, 200, converse("tool_use", `{"reasoningContent":{"reasoningText":{"text":"hm"}}},
			{"toolUse":{"toolUseId":"c","name":"add","input":{"a":1}}}`), `tool_calls reasoning:hm add{"a":1}`},
		{javaBedrock, 200, converse("max_tokens", `{"text":"a"}`), "length text:a"},
		{javaBedrock, 200, converse("guardrail_intervened", `{"text":"a"}`), "content_filter text:a"},
		{javaBedrock, 200, `{"output":{}}`, "malformed reply"},
		{javaBedrock, 400, `{"message":"Bad made-up-session-token, made-up-key-id"}`, "HTTP 400: Bad ****, ****"},
		{dashScope, 200, `{"output":{"choices":[{"finish_reason":"tool_calls","message":{"content":"a","tool_calls":
			[{"id":"c","function":{"name":"add","arguments":"{\"a\": 1}"}}]}}]},"usage":{"input_tokens":9,"output_tokens":7,
			"prompt_tokens_details":{"cached_tokens":4},"output_tokens_details":{"reasoning_tokens":5}}}`,
			`tool_calls text:a add{"a":1} &{9 7 4 0 0 5}`},
		{dashScope, 400, `{"code":"InvalidParameter","message":"Too long."}`, "HTTP 400: Too long."},
	} {
		s, model := serve(t, replying(test.status, test.body)), connected{class: test.class, env: hostedKeys}
		reply, err := model.rig(t, s).models(t, model.router(t)).Chat(t.Context(), asking("hi"))
		got := reply.FinishReason
		if err != nil {
			got = err.Error()
		}
		for _, block := range reply.Blocks {
			if block.Tool != nil {
				got += fmt.Sprintf(" %s%s", block.Tool.Name, block.Tool.Input)
			} else {
				got += fmt.Sprintf(" %s:%s", block.Type, block.Text)
			}
		}
		if got += fmt.Sprint(" ", reply.Usage); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.body, got, test.want)
		}
	}
}

// The signatures are those that botocore 1.45.8 makes of the same requests.
func TestBedrockRequestsAreSignedAsAWSDoes(t *testing.T) {
	for _, test := range []struct{ model, env, want string }{
		{
			"us.anthropic.claude-sonnet-4-20250514-v1:0", " AWS_SESSION_TOKEN=",
			"host;x-amz-date, Signature=74bd60abca65b277cc59c7647291911c8bb1452d267c324fdb8fad793e0455c5",
		},
		{
			"arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1", "",
			"host;x-amz-date;x-amz-security-token, " +
				"Signature=a89ccfd05bc47ab6fdcf3b00cc2fdbc3c0933398a63d2e0a70feb06e036a1474",
		},
	} {
		model := connected{
			class: javaBedrock, connection: "region: eu-west-1",
			setup: fmt.Sprintf("model: %q", test.model), env: hostedKeys + test.env,
		}
		target, err := model.rig(t, nil).resolve(nil, model.router(t).Agent, chatKind, "m")
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequest(http.MethodPost, target.url.String(), nil)
		err = target.signer.sign(request, []byte("{}"), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC))
		const scope = "AWS4-HMAC-SHA256 Credential=made-up-key-id/20260102/eu-west-1/bedrock/aws4_request"
		if got := request.Header.Get("Authorization"); err != nil || got != scope+", SignedHeaders="+test.want {
			t.Errorf("%s: got %s, %v", test.model, got, err)
		}
	}
}

func TestEmbeddingsOfBedrockAndDashScope(t *testing.T) {
	for class, test := range map[string]struct {
		setup, reply, url, body string
		texts                   []string
	}{
		javaBedrock: {
			"dimensions: 2", `{"embedding":[1,0],"inputTextTokenCount":1}`,
			"bedrock-runtime.us-east-1.amazonaws.com/model/amazon.titan-embed-text-v2%3A0/invoke",
			`{"inputText":"a","dimensions":2,"normalize":true}`, []string{"a"},
		},
		dashScope: {
			"dimension: 2",
			`{"output":{"embeddings":[{"text_index":1,"embedding":[0,1]},{"text_index":0,"embedding":[1,0]}]}}`,
			"dashscope.aliyuncs.com/api/v1/services/embeddings/text-embedding/text-embedding",
			`{"model":"text-embedding-v4","input":{"texts":["a","b"]},"parameters":{"dimension":2}}`, []string{"a", "b"},
		},
	} {
		s := serve(t, replying(http.StatusOK, test.reply))
		agent := routerOf(t, `
agents:
  - name: a
    embedding_model_connections: [{name: c, clazz: `+class+`}]
    embedding_model_setups: [{name: e, clazz: `+class+`, connection: c, `+test.setup+`}]
    model_routers: [{name: r, clazz: router, candidates: [m]}]`).Agent
		embedder, err := connected{env: hostedKeys}.rig(t, s).Embedder(agent, "e")
		if err != nil {
			t.Fatal(err)
		}
		vectors, err := embedder.Embed(t.Context(), test.texts)
		if err != nil || vectors[0][0] != 1 || s.seen()[0].url != test.url {
			t.Fatalf("%s: got %v, %v from %v", class, vectors, err, s.seen())
		}
		wantJSON(t, s.seen()[0].body, test.body)
	}
}
