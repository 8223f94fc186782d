package transcript_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"routerctl/simulate"
)

func liteLLM(fields string) string {
	return `{"call_type":"acompletion","response_cost":0,` + fields + `}`
}

// otlpSpan takes the span's own fields, then names and values of attributes in turn.
func otlpSpan(fields string, attributes ...string) string {
	var pairs []string
	for i := 0; i < len(attributes); i += 2 {
		pairs = append(pairs, fmt.Sprintf(`{"key":%q,"value":{"stringValue":%q}}`, attributes[i], attributes[i+1]))
	}
	return `{"traceId":"t",` + fields + `,"attributes":[` + strings.Join(pairs, ",") + `]}`
}

func otlp(spans ...string) string {
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(spans, ",\n  ") + `]}]}]}`
}

func logRecord(span, name, key, text string) string {
	return fmt.Sprintf(`{"spanId":%q,"eventName":"gen_ai.%s","body":{"kvlistValue":{"values":[{"key":%q,"value":{"stringValue":%q}}]}}}`, span, name, key, text)
}

func said(role, text string) string {
	return `[{"role":"` + role + `","parts":[{"type":"text","content":"` + text + `"}]}]`
}

const operation, inputs = "gen_ai.operation.name", "gen_ai.input.messages"

func callRows() []row {
	userA := `"messages":[{"role":"user","content":"a"}]`
	return []row{
		{"LiteLLM", lines(
			liteLLM(`"status":"failure","response":{},`+userA),
			liteLLM(userA+`,"response":{"choices":[{"message":{"role":"assistant","content":"b"}}]}`),
			`{"call_type":"aembedding","response_cost":0,"messages":"x"}`,
			liteLLM(`"messages":"c","response":"d"`),
			liteLLM(`"messages":null`),
			liteLLM(`"messages":{"x":1}`)),
			options{}, want("skipped: a failed provider call", "user:a => assistant:b", "skipped: not a chat call", "user:c => assistant:d",
				"lost newest: the call was logged without its messages…", `line 6: expected text or messages, but found an object with the keys "x"`)},
		{"LiteLLM redaction", liteLLM(`"messages":[{"role":"user","content":"redacted-by-litellm"}],"response":"redacted-by-litellm"`),
			options{}, want("user: cut: LiteLLM redacted the message; set turn_off_message_logging: false")},
		{"LiteLLM shortening", liteLLM(`"messages":"abc... (litellm_truncated skipped 9 chars) ...xyz"`), options{}, want("user:abc cut: LiteLLM shortened…")},
		{"LiteLLM shortening a list", liteLLM(`"messages":"[{'role': 'system', 'content': 's...truncated by litellm"`), options{}, want("lost newest: …")},
		{"a call is one request", liteLLM(twoTurns[1 : len(twoTurns)-1]), options{}, want("system:s | user:a | assistant:b | user:c")},
		{"spans come in order of time", otlp(
			otlpSpan(`"spanId":"2","startTimeUnixNano":"1700000000000000002"`, inputs, said("user", "c")),
			otlpSpan(`"spanId":"1","startTimeUnixNano":1700000000000000001`, operation, "chat", inputs, said("user", "a"), "gen_ai.output.messages", said("assistant", "b"),
				"gen_ai.system_instructions", `[{"type":"text","content":"s"}]`)),
			options{}, want("system:s | user:a => assistant:b", "user:c")},
		{"wrapper spans", otlp(
			otlpSpan(`"spanId":"1"`, operation, "invoke_agent", inputs, said("user", "a")),
			otlpSpan(`"spanId":"2"`, operation, "chat", inputs, said("user", "a")),
			otlpSpan(`"spanId":"3","parentSpanId":"2"`, operation, "chat", inputs, said("user", "a")),
			otlpSpan(`"spanId":"4"`, operation, "generate_content")),
			options{}, want("user:a")},
		{"content capture is off", otlp(otlpSpan(`"spanId":"1"`, operation, "chat")), options{}, want("lost newest: …OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY…")},
		{"no model call", otlp(otlpSpan(`"spanId":"1"`, "http.method", "GET")), options{}, want("skipped: no model call")},
		{"failed span", otlp(otlpSpan(`"status":{"code":2}`, inputs, said("user", "a"))), options{}, want("skipped: a failed provider call")},
		{"attribute cut short", otlp(otlpSpan(`"spanId":"1"`, inputs, said("user", "a")[:30])), options{}, want("lost newest: the call's messages are cut off…")},
		{"indented attribute cut short", otlp(otlpSpan(`"spanId":"1"`, inputs, pretty(said("user", "a"), " ")[:30])), options{}, want("lost newest: the call's messages are cut off…")},
		{"a message without its content", lines(otlp(otlpSpan(`"spanId":"1"`, inputs, `[{"role":"user","parts":[]}]`)), liteLLM(`"messages":[{"role":"user","content":null}]`)),
			options{}, want("user: cut: the message was logged without its content; set OTEL_…", "user: cut: …LiteLLM")},
		{"Langfuse's size limit", `{"type":"GENERATION","input":"<truncated due to size exceeding limit>"}`, options{}, want("user: cut: Langfuse dropped…")},
		{"times with an offset", `{"id":"t","observations":[{"type":"GENERATION","startTime":"2026-01-01T09:00:00+0000","input":"c"},` +
			`{"type":"GENERATION","startTime":"2026-01-01 09:00:00.5+01","input":"b"},{"type":"GENERATION","startTime":"2026-01-01T07:00:00Z","input":"a"}]}`,
			options{}, want("user:a", "user:b", "user:c")},
		{"indexed attributes", otlp(otlpSpan(`"spanId":"1"`,
			"gen_ai.prompt.10.role", "user", "gen_ai.prompt.10.content", `[{"type":"text","text":"c"}]`,
			"gen_ai.prompt.2.role", "assistant", "gen_ai.prompt.2.tool_calls.0.name", "f", "gen_ai.prompt.2.tool_calls.0.arguments", "{}",
			"gen_ai.prompt.0.content", "a", "gen_ai.completion.0.content", "d")),
			options{}, want("user:a | assistant:<call  f {}> | user:c => assistant:d")},
		{"dropped attributes", otlp(otlpSpan(`"droppedAttributesCount":3`, "gen_ai.prompt.0.content", "a")), options{}, want("user:a | lost newest: …OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT")},
		{"OpenInference", otlp(otlpSpan(`"spanId":"1"`, "openinference.span.kind", "LLM", "session.id", "s", "llm.input_messages.0.message.role", "user",
			"llm.input_messages.0.message.contents.0.message_content.type", "text", "llm.input_messages.0.message.contents.0.message_content.text", "a",
			"llm.input_messages.0.message.contents.1.message_content.type", "image", "llm.input_messages.0.message.contents.1.message_content.image.image.url", "u",
			"llm.output_messages.0.message.tool_calls.0.tool_call.function.name", "f")),
			options{Fields: []string{"session.id"}}, want(`user:a<image  u> => assistant:<call  f > ["s"]`)},
		{"structured attribute", otlp(`{"attributes":[{"key":"gen_ai.input.messages","value":{"arrayValue":{"values":[{"kvlistValue":{"values":[{"key":"role","value":{"stringValue":"user"}},{"key":"content","value":{"stringValue":"a"}}]}}]}}}]}`),
			options{}, want("user:a")},
		{"span events", `{"span_id":"1","attributes":{"gen_ai.operation.name":"chat"},"events":[{"name":"gen_ai.user.message","attributes":{"content":"a"}}]}`, options{}, want("user:a")},
		{"span events with a body, or without", lines(
			otlp(`{"events":[{"name":"gen_ai.user.message","attributes":{"gen_ai.event.content":"{\"content\":\"a\"}"}},{"name":"gen_ai.choice","attributes":{"message":"b"}}]}`),
			otlp(`{"events":[{"name":"gen_ai.system.message","attributes":{"content":"s"}},{"name":"gen_ai.user.message"}]}`)),
			options{}, want("user:a => assistant:b", "system:s | user: cut: the message was logged without its content…")},
		{"log records", `{"resourceLogs":[{"scopeLogs":[{"logRecords":[` + strings.Join([]string{
			logRecord("0", "choice", "message", "late"), logRecord("1", "system.message", "content", "s"), logRecord("2", "user.message", "content", "c"),
			`{"spanId":"1","body":{"stringValue":"calling"}}`, logRecord("1", "user.message", "content", "a"), logRecord("1", "choice", "message", "b"),
			logRecord("1", "user.message", "content", "d")}, ",") + `]}]}]}`,
			options{}, want("system:s | user:a => assistant:b", "user:c", "user:d")},
		{"spans among conversations", lines(chat("a"), otlp(otlpSpan(`"spanId":"1"`, inputs, said("user", "b")), otlpSpan(`"spanId":"2"`, inputs, said("user", "c"))), chat("d")),
			options{}, want("user:a", "user:b", "user:c", "user:d")},
		{"Langfuse trace", `{"trace":{"id":"t","observations":[{"type":"GENERATION","input":null}]},"observations":[{"type":"SPAN"},{"type":"GENERATION","input":` +
			strconv.Quote(`[{"role":"user","content":"a"},{"role":"tool","content":{"type":"function","function":{"name":"f"}}}]`) + `,"output":"b"}]}`,
			options{}, want("user:a => assistant:b")},
		{"Langfuse rows", lines(
			`{"type":"SPAN","trace_id":"t","start_time":"2026-01-01 00:00:00","input":"x"}`,
			`{"type":"GENERATION","input":"{\"prompt\":\"a\"}"}`,
			`{"type":"GENERATION","input":"\"b\""}`,
			`{"type":"GENERATION","input":null}`,
			`{"type":"GENERATION","input":"c","level":"ERROR"}`,
			`{"data":[{"type":"GENERATION","input":{"args":[]}}]}`),
			options{}, want("skipped: no model call", "user:a", "user:b", "lost newest: …Langfuse…", "skipped: a failed provider call", `line 6: …keys "args"`)},
	}
}

func TestCallLogs(t *testing.T) { runRows(t, callRows()) }

func TestCallRecordings(t *testing.T) {
	want := simulate.Recording{
		Reply: simulate.NewMessage(simulate.Assistant, "b"), FinishReason: "length", ProviderModel: "m-1", Latency: 1500 * time.Millisecond,
		Usage: &simulate.Usage{Input: 100, Output: 20, CachedInput: 60},
	}
	for _, tc := range []struct{ name, text, requested string }{
		{"LiteLLM", liteLLM(`"id":"i","trace_id":"c","model":"m","model_group":"alias","startTime":1700000000.25,"endTime":1700000001.75,"prompt_tokens":100,"completion_tokens":20,"messages":"a",
			"response":{"model":"m-1","choices":[{"finish_reason":"length","message":{"role":"assistant","content":"b"}}],"usage":{"prompt_tokens_details":{"cached_tokens":60}}}`), "alias"},
		{"span with the cache counted apart", otlp(otlpSpan(`"spanId":"i","startTimeUnixNano":"1700000000000000000","endTimeUnixNano":"1700000001500000000"`,
			inputs, said("user", "a"), "gen_ai.output.messages", said("assistant", "b"), "gen_ai.conversation.id", "c", "gen_ai.request.model", "m", "gen_ai.response.model", "m-1",
			"gen_ai.response.finish_reasons", `["max_tokens"]`, "gen_ai.usage.input_tokens", "40", "gen_ai.usage.cache_read.input_tokens", "60", "gen_ai.usage.output_tokens", "20")), "m"},
		{"Langfuse", `{"id":"i","type":"GENERATION","traceId":"c","model":"m-1","startTime":"2026-01-01T00:00:00Z","endTime":"2026-01-01T00:00:01.5Z","input":"a",
			"output":{"role":"assistant","content":"b","finish_reason":"length"},"usageDetails":{"input":40,"input_cache_read":60,"output":20,"total":120}}`, ""},
	} {
		request := readText(t, options{}, tc.text)[0].Requests[0]
		if want.RequestedModel = tc.requested; !reflect.DeepEqual(*request.Recorded, want) || request.ID != "i" || request.Conversation != "c" || request.Turn != 0 {
			t.Errorf("%s: got %+v\n%+v with %+v", tc.name, request, request.Recorded, request.Recorded.Usage)
		}
	}
}
