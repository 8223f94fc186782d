package live

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/simulate"
)

// The expected figures were counted from the files with jq.
func TestCapturedReplies(t *testing.T) {
	type totals struct{ input, output, textBytes int }
	for _, test := range []struct {
		file  string
		parse parser
		want  totals
		// unusual lists the lines that are not a finished text.
		unusual map[string][]int
	}{
		{"openai_chat_replies.jsonl", parseOpenAI, totals{2279, 16619, 10616}, map[string][]int{"length, empty": {11, 12}, "length": {18}, "tool_calls, empty": {19, 20}}},
		{"openai_responses_replies.jsonl", parseResponses, totals{1893, 27614, 6806}, map[string][]int{"length, empty": {9, 14}, "tool_calls, empty": {15, 16}}},
		{"anthropic_messages_replies.jsonl", parseAnthropic, totals{6896, 3874, 13825}, map[string][]int{"length": {19, 20, 25, 26, 28}, "tool_calls, empty": {29, 30}}},
	} {
		t.Run(test.file, func(t *testing.T) {
			data, err := os.ReadFile(testenv.Data(t, "transcripts/"+test.file))
			if err != nil {
				t.Fatal(err)
			}
			var got totals
			unusual := map[string][]int{}
			for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
				result := test.parse(line)
				if result.Err != nil || result.Usage == nil {
					t.Fatalf("line %d: %+v", i+1, result)
				}
				text, shape := simulate.Message{Blocks: result.Reply.Blocks}.Text(), result.Reply.FinishReason
				got = totals{got.input + result.Usage.Input, got.output + result.Usage.Output, got.textBytes + len(text)}
				if text == "" {
					shape += ", empty"
				}
				if shape != "stop" {
					unusual[shape] = append(unusual[shape], i+1)
				}
			}
			if got != test.want || !reflect.DeepEqual(unusual, test.unusual) {
				t.Errorf("got %+v and %v", got, unusual)
			}
		})
	}
}

func TestUnusualReplies(t *testing.T) {
	for _, test := range []struct {
		name       string
		parse      parser
		body, want string
	}{
		{"OpenAI refusal", parseOpenAI, `{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}],"usage":null}`, "stop [] <nil>"},
		{"Azure filter", parseOpenAI, `{"choices":[{"message":{},"finish_reason":"content_filter"}],"usage":{"prompt_tokens":3}}`, "content_filter [] <nil>"},
		{
			"reasoning apart, and a cache", parseOpenAI,
			`{"choices":[{"message":{"content":"a","reasoning_content":"hm"}}],"usage":{"prompt_tokens":9,"completion_tokens":0,"prompt_tokens_details":{"cached_tokens":4}}}`,
			" [reasoning:hm text:a] &{9 0 4 0 0 0}",
		},
		{"negative usage", parseOpenAI, `{"choices":[{"message":{}}],"usage":{"prompt_tokens":-9,"completion_tokens":1}}`, " [] <nil>"},
		{
			"cut tool arguments", parseOpenAI, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"add","arguments":"{\"a"}}]}}]}`,
			`the arguments for the tool "add" are not a JSON object`,
		},
		{"content of another type", parseOpenAI, `{"choices":[{"message":{"content":7}}]}`, "malformed reply: Choices.Message.Content has the wrong type"},
		{"Responses refusal", parseResponses, `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}`, "stop [] <nil>"},
		{"Responses filter", parseResponses, `{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`, "content_filter [] <nil>"},
		{"Responses failed", parseResponses, `{"status":"failed","error":{"message":"down"}}`, "the reply is an error: down"},
		{"Responses queued", parseResponses, `{"status":"queued","output":[]}`, `malformed reply: its status is "queued"`},
		{"Anthropic refusal", parseAnthropic, `{"content":[],"stop_reason":"refusal"}`, "refusal [] <nil>"},
		{
			"Anthropic thinking, and a cache", parseAnthropic,
			`{"content":[{"type":"thinking","thinking":"hm"},{"type":"redacted_thinking"}],"stop_reason":"max_tokens",
			"usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":10,"cache_creation_input_tokens":100}}`,
			"length [reasoning:hm] &{111 2 10 100 0 0}",
		},
		{"Ollama thinking", parseOllama, `{"message":{"content":"","thinking":"hm"},"done_reason":"length","eval_count":8}`, "length [reasoning:hm] &{0 8 0 0 0 0}"},
		{"Ollama loading", parseOllama, `{"message":{"content":""},"done_reason":"load"}`, "load [] <nil>"},
		{
			"Ollama tool call", parseOllama, `{"message":{"tool_calls":[{"function":{"name":"add","arguments":{"a":1}}}]},"done_reason":"stop","prompt_eval_count":5}`,
			"tool_calls [tool_call:] &{5 0 0 0 0 0}",
		},
	} {
		result := test.parse([]byte(test.body))
		got := fmt.Sprint(result.Err)
		if result.Err == nil {
			var blocks []string
			for _, block := range result.Reply.Blocks {
				blocks = append(blocks, string(block.Type)+":"+block.Text)
			}
			got = fmt.Sprintf("%s %v %v", result.Reply.FinishReason, blocks, result.Usage)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAReplyOfAnotherProtocolIsNeverAnEmptyAnswer(t *testing.T) {
	for i, parse := range []parser{parseOpenAI, parseResponses, parseAnthropic, parseOllama} {
		for _, body := range []string{"", "null", "[]", "{}", `{"ok":true}`} {
			if result := parse([]byte(body)); result.Err == nil {
				t.Errorf("parser %d takes %q as %+v", i, body, result.Reply)
			}
		}
	}
}

func TestOnlyPythonsOllamaCutsThinkingFromTheText(t *testing.T) {
	s := serve(t, replying(http.StatusOK, `{"message":{"content":"<think>big?</think>\nsmall"}}`))
	for _, test := range [][3]string{
		{"ollama", "model: q", "live: small"},
		{"ollama", "model: q, extract_reasoning: false", "live: <think>"},
		{"ollama, type: java", "model: q", "live: <think>"},
	} {
		models := newRig(t, s, Options{Live: true}).models(t, routerWith(t, s, test[0], "", test[1]))
		wantOutcome(t, outcome(t, models, asking("hi")), test[2])
	}
}

func TestJSONPrefill(t *testing.T) {
	for model, want := range map[string]string{"claude-haiku-4-5": `live: {"a":1}`, "claude-sonnet-4-6": `live: "a":1}`} {
		s := serve(t, replying(http.StatusOK, `{"content":[{"type":"text","text":"\"a\":1}"}]}`))
		router := routerWith(t, s, "anthropic", "api_key: "+planKey, "json_prefill: true, model: "+model)
		wantOutcome(t, outcome(t, newRig(t, s, Options{Live: true}).models(t, router), asking("hi")), want)
		if messages := s.seen()[0].body["messages"].([]any); model == "claude-haiku-4-5" {
			wantJSON(t, messages[len(messages)-1], `{"role":"assistant","content":[{"type":"text","text":"{"}]}`)
		}
	}
}
