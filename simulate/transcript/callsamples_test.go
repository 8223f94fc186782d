package transcript_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// bill gives a line for each record: what is routed, what answered, and each call's tokens.
func bill(records []transcript.Record) []string {
	var out []string
	for _, record := range records {
		if len(record.Requests) == 0 {
			out = append(out, outline([]transcript.Record{record})...)
		}
		for _, request := range record.Requests {
			line := request.LastUserMessage().Text()
			if recorded := request.Recorded; recorded != nil {
				line += " => " + recorded.Reply.Text() + describeUsage(recorded.Usage, recorded.Free)
				for _, round := range recorded.Rounds {
					line += " + " + round.Reply.Text() + describeUsage(round.Usage, round.Free)
				}
			}
			if record.Merged > 0 {
				line += fmt.Sprint(" merged ", record.Merged)
			}
			out = append(out, line)
		}
	}
	return out
}

func describeUsage(u *simulate.Usage, free bool) string {
	if u == nil {
		return ""
	}
	text := fmt.Sprintf(" (%d/%d", u.Input, u.Output)
	names := []string{"cached", "written", "hour", "reasoning"}
	for i, n := range []int{u.CachedInput, u.CacheWrite, u.CacheWriteHour, u.Reasoning} {
		if n > 0 {
			text += fmt.Sprintf(" %s %d", names[i], n)
		}
	}
	if free {
		text += " free"
	}
	return text + ")"
}

func expectBill(t *testing.T, records []transcript.Record, want ...string) {
	t.Helper()
	if got, want := strings.Join(bill(records), "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func sample(t *testing.T, name string) []transcript.Record {
	t.Helper()
	return read(t, options{}, filepath.Join("testdata", "calls", name))
}

func TestWhatLibrariesWriteIsBilledOnce(t *testing.T) {
	const (
		refund = "I want a refund => "
		claude = " => ANSWER (3000/200 cached 1000 written 500)"
		gpt    = " => ANSWER (3000/200 cached 1000 reasoning 50)"
	)
	for name, lines := range map[string][]string{
		"tool-result.jsonl":             {refund + " + Done."},
		"later-round.jsonl":             {refund + "Done. (1000/100) + Done. (1000/100)"},
		"langfuse-wrappers.json":        {refund + "Done. (1000/100) merged 2"},
		"logged-twice.jsonl":            {refund + "Done. (1000/100) merged 1"},
		"console-anthropic-1-call.json": {"ant refund" + claude + " merged 1"},
		"llmetry-anthropic-6-calls.jsonl": {
			"ant refund" + claude + " merged 1",
			"antstream refund => ANSWER (3000/201 cached 1000 written 500) merged 1",
			"antimage refund" + claude + " merged 1", "anttool refund" + claude + " merged 1",
			"CUTME refund" + claude + " merged 1", "antsearch refund" + claude + " merged 1",
		},
		"pydantic-cache.jsonl":       {refund + "Done. (10000/100 cached 9000)"},
		"one-hour-cache.jsonl":       {refund + "Done. (10000/100 written 9000 hour 9000)"},
		"litellm-spend-log.jsonl":    {refund + "Done. (1000/100)"},
		"litellm-instructions.jsonl": {"resp refund" + gpt},
		"bedrock-log.jsonl":          {refund + " (1000/100)"},
		"jaeger.json":                {refund},
		"adk-spans.json":             {refund + " (1000/100) merged 1"},
		"smolagents-spans.json":      {refund},
		"langfuse-sdk.otlp.jsonl": {
			"plain refund" + gpt, "stream refund" + gpt, "image refund" + gpt, "parts refund" + gpt,
			"tool refund" + gpt, "CUTME refund" + gpt, "skipped: a failed provider call",
			`{"ticket": "json refund"}` + gpt, "long refund" + gpt, "resp refund" + gpt, "[urgent] resp refund" + gpt,
			`{"ticket": "resp refund"}` + gpt, "prev refund" + gpt, "resplist refund" + gpt,
		},
		"oi-responses-reasoning.jsonl": {"resplist refund" + gpt},
		"oi-long.jsonl":                {"long refund" + gpt},
		"oi-search-result.jsonl":       {"antsearch refund" + claude},
	} {
		t.Run(name, func(t *testing.T) { expectBill(t, sample(t, name), lines...) })
	}
}

func TestMessagesThatLibrariesWrite(t *testing.T) {
	for name, line := range map[string]string{
		"litellm-instructions.jsonl": "system:sys | user:resp refund => assistant:<reasoning hm>ANSWER",
		"oi-anthropic-tool.jsonl":    "user:anttool refund | assistant:<call t1 f {}> | tool:<result t1 r> => …",
		"oi-previous-response.jsonl": "user:prev refund | lost oldest: the provider holds…",
		"oi-long.jsonl": "assistant:a | user:old 12 | …user:long refund | " +
			"lost oldest: the span dropped its first…",
		"smolagents-spans.json": "user:I want a refund | assistant:Checking. | " +
			"assistant:lookup() | tool:<result  found>",
	} {
		t.Run(name, func(t *testing.T) { expect(t, sample(t, name), line) })
	}
	if got := sample(t, "oi-finish-length.jsonl")[0].Requests[0].Recorded.FinishReason; got != "length" {
		t.Errorf("the finish reason is %q", got)
	}
	const tools = `[{"type":"function","function":{"name":"f","parameters":{"type":"object"}}}]`
	if got := sample(t, "langfuse-sdk.otlp.jsonl")[4].Requests[0].Tools; got != tools {
		t.Errorf("the tools are %s", got)
	}
}

func TestTokensUnderEachName(t *testing.T) {
	span := func(attributes ...string) string {
		return otlp(otlpSpan(`"spanId":"1"`, append(attributes, inputs, said("user", "a"))...))
	}
	generation := func(details string) string {
		return `{"type":"GENERATION","input":"a","usageDetails":` +
			details + `}`
	}
	response := func(usage string) string { return liteLLM(`"messages":"a","response":{"usage":` + usage + `}`) }
	const in, out = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
	for _, tc := range []struct{ name, text, want string }{
		{"thinking only in the total", span(in, "100", out, "20", "llm.usage.total_tokens", "170"),
			"100/70 reasoning 50"},
		{"a cache that only the total includes", span(in, "100", out, "20", "gen_ai.usage.total_tokens", "150",
			"gen_ai.usage.cache_read_input_tokens", "30"), "130/20 cached 30"},
		{"a thinking budget is no count", span(in, "100", out, "20",
			"gen_ai.usage.experimental.reasoning_tokens_limit", "900"), "100/20"},
		{"Anthropic's SDK", span(in, "100", out, "20", "gen_ai.usage.cache_write.input_tokens", "50",
			"anthropic.usage.cache_creation.ephemeral_1h_input_tokens", "30"), "100/20 written 50 hour 30"},
		{"ADK", span(in, "100", out, "20", "gcp.vertex.agent.llm_response",
			`{"usage_metadata":{"prompt_token_count":100,`+
				`"candidates_token_count":20,"thoughts_token_count":7,`+
				`"cached_content_token_count":40,"total_token_count":127}}`),
			"100/27 cached 40 reasoning 7"},
		{"Anthropic's own input", response(`{"input_tokens":100,"output_tokens":20,` +
			`"cache_read_input_tokens":30}`), "130/20 cached 30"},
		{"DeepSeek", response(`{"prompt_tokens":100,"completion_tokens":20,` +
			`"prompt_cache_hit_tokens":64,"prompt_cache_miss_tokens":36}`),
			"100/20 cached 64"},
		{"Langfuse counts apart", generation(`{"input":40,"input_cached_tokens":60,"output":5,` +
			`"output_reasoning_tokens":15,"total":120}`),
			"100/20 cached 60 reasoning 15"},
		{"Langfuse without a total", generation(`{"input":40,"cache_read_input_tokens":10,"output":5}`),
			"50/5 cached 10"},
		{"a gateway's cache", liteLLM(`"messages":"a","cache_hit":true,"prompt_tokens":9,` +
			`"completion_tokens":1`), "9/1 free"},
		{"a gateway's cache in the spend log", liteLLM(`"messages":"a","cache_hit":"True",` +
			`"prompt_tokens":9`), "9/0 free"},
	} {
		t.Run(tc.name, func(t *testing.T) { expectBill(t, readText(t, options{}, tc.text), "a =>  ("+tc.want+")") })
	}
}

func bedrock(id, input, output string) string {
	return `{"schemaType":"ModelInvocationLog","requestId":"` + id +
		`","modelId":"arn:aws:bedrock:r:1:inference-profile/us.m",` +
		`"input":{` + input + `},"output":{` + output + `}}`
}

func TestBedrock(t *testing.T) {
	const ask = `{"role":"user","content":[{"text":"a"},{"cachePoint":{"type":"default"}}]}`
	const call = `{"role":"assistant","content":[{"toolUse":{"toolUseId":"t","name":"f","input":{}}}]}`
	const result = `{"role":"user","content":[{"toolResult":{"toolUseId":"t","content":[{"json":{"x":1}}]}}]}`
	records := readText(t, options{}, lines(
		bedrock("2", `"inputBodyJson":{"messages":[`+ask+","+call+","+result+
			`]},"inputTokenCount":50,"cacheReadInputTokenCount":30`,
			`"outputBodyJson":{"output":{"message":{"role":"assistant","content":[{"text":"b"}]}},`+
				`"stopReason":"end_turn"},"outputTokenCount":2`),
		bedrock("1", `"inputBodyJson":{"system":[{"text":"s"}],"messages":[`+ask+
			`],"toolConfig":{"tools":[{"toolSpec":{}}]}},"inputTokenCount":9`,
			`"outputBodyJson":{"output":{"message":`+call+`},"stopReason":"tool_use"},"outputTokenCount":1`),
		bedrock("3", `"inputBodyJson":{"messages":[{"role":"user","content":"c"}]},"inputTokenCount":5`,
			`"outputTokenCount":2,"outputBodyJson":[`+
				`{"message":{"usage":{"input_tokens":5,"cache_creation_input_tokens":4,`+
				`"cache_creation":{"ephemeral_1h_input_tokens":4}}}},`+
				`{"delta":{"text":"d"}},{"delta":{"text":"e"}},{"delta":{"stop_reason":"max_tokens"}}]`),
		bedrock("4", `"inputBodyJson":{"inputText":"f"}`, `"outputBodyJson":{"results":[{"outputText":"g"}]}`),
		`{"schemaType":"ModelInvocationLog","modelId":"amazon.titan-embed-text-v2:0"}`,
		`{"schemaType":"ModelInvocationLog","modelId":"m","errorCode":"ThrottlingException"}`))
	expectBill(t, records, "a =>  (9/1) + b (80/2 cached 30)", "c => de (9/2 written 4 hour 4)", "f => g",
		"skipped: not a chat call", "skipped: a failed provider call")
	first := records[0].Requests[0]
	if first.Recorded.ProviderModel != "us.m" || first.Tools != `[{"toolSpec":{}}]` || first.Messages[0].Text() != "s" {
		t.Errorf("got %+v with %+v", first, first.Recorded)
	}
	expect(t, readText(t, options{}, bedrock("1", `"inputBodyS3Path":"s3://b/k"`, "")),
		"lost newest: …inputBodyS3Path…")
}

const geminiRequest = `{"systemInstruction":{"parts":[{"text":"s"}]},"contents":[` +
	`{"parts":[{"text":"a"},{"inlineData":{"mimeType":"image/png","data":"AA"}}]},` +
	`{"role":"model","parts":[{"text":"hm","thought":true},{"functionCall":{"name":"f","args":{}},` +
	`"thoughtSignature":"x"}]},` +
	`{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"x":1}}}]},{"role":"model",` +
	`"parts":[{"text":"b"}]}]}`

func TestGemini(t *testing.T) {
	runRows(t, []row{
		{"a request", geminiRequest, options{},
			want("system:s | user:a<image image/png AA> => assistant:<reasoning hm><call  f {}>")},
		{"in a span of ADK", otlp(otlpSpan(`"spanId":"1"`,
			"gcp.vertex.agent.llm_request", `{"config":{"system_instruction":"s"},`+
				`"contents":[{"role":"user","parts":[{"text":"a"}]}]}`,
			"gcp.vertex.agent.llm_response", `{"content":{"role":"model","parts":[{"text":"b"}]}}`),
			otlpSpan(`"spanId":"2"`, "gcp.vertex.agent.llm_request", "{}", "gcp.vertex.agent.tool_call_args", "{}")),
			options{}, want("system:s | user:a => assistant:b")},
	})
	indented := readText(t, options{}, pretty(geminiRequest, " "))[0].Requests[0]
	if got := describeRounds(indented)[0]; !strings.Contains(got, `<result  {"x":1}>`) {
		t.Errorf("a file's indentation is in the round: %s", got)
	}
	expectBill(t, readText(t, options{}, `{"key":"k","request":`+geminiRequest+`}`), "a =>  + b")
	expectBill(t, readText(t, options{}, `{"request":{"contents":[{"parts":[{"text":"a"}]}]},"response":{`+
		`"candidates":[{"content":{"role":"model","parts":[{"text":"b"}]}}],`+
		`"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":1,"totalTokenCount":15}}}`),
		"a => b (9/6 reasoning 5)")
}

func TestJaeger(t *testing.T) {
	span := func(id, parent, more string) string {
		return `{"traceID":"t","spanID":"` + id + `","references":[{"refType":"CHILD_OF","spanID":"` + parent + `"}],` +
			`"startTime":1700000000000001,"duration":1500000,"tags":[{"key":"` + inputs + `","value":` +
			strconv.Quote(said("user", "a")) + `}` + more + `]}`
	}
	records := readText(t, options{}, `{"data":[{"spans":[`+span("1", "0", "")+","+
		span("2", "1", `,{"key":"gen_ai.usage.input_tokens","type":"int64","value":7}`)+","+
		span("3", "0", `,{"key":"error","type":"bool","value":true}`)+`]}]}`)
	expectBill(t, records, "a =>  (7/0) merged 1", "skipped: a failed provider call")
	if request := records[0].Requests[0]; request.Time.UnixMicro() != 1700000000000001 ||
		request.Recorded.Latency.Seconds() != 1.5 {
		t.Errorf("it began at %v and took %v", request.Time, request.Recorded.Latency)
	}
}
