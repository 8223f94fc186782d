package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"routerctl/simulate/transcript"
)

type options = transcript.Options

func chat(text string) string { return `{"messages":[{"role":"user","content":"` + text + `"}]}` }

const twoTurns = `{"messages":[{"role":"system","content":"s"},{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]}`

func datasetRows() []row {
	return []row{
		{"a request for each user turn", twoTurns, options{}, want("system:s | user:a => assistant:b", "system:s | user:a | assistant:b | user:c")},
		{"last turn", twoTurns, options{LastTurn: true}, want("system:s | user:a | assistant:b | user:c")},
		{"no user message", `{"messages":[{"role":"system","content":"s"}]}`, options{}, want("skipped: no user message")},
		{"roles in any case", `{"messages":[{"role":"Developer","content":"s"},{"role":"USER","content":"a"}]}`, options{}, want("system:s | user:a")},
		{"escapes", chat(`\u00e9\ud83d\ude00\n\/\"`), options{}, want("user:é😀\n/\"")},
		{"lone surrogate", chat(`a\ud83db`), options{}, want("user:a\ufffdb")},
		{"null content is empty", `{"messages":[{"role":"user","content":null}]}`, options{}, want("user:")},
		{"OpenAI parts", `{"messages":[{"role":"user","content":[{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}},{"type":"input_audio","input_audio":{"data":"BB","format":"wav"}},{"type":"file","file":{"file_id":"f"}},{"type":"text","text":"b"}]}]}`,
			options{}, want("user:a<image image/png AA><audio audio/wav BB><document  >b")},
		{"OpenAI tools", `{"messages":[{"role":"user","content":"a"},{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"f","arguments":"{\"x\":1}"}}]},{"role":"tool","tool_call_id":"1","content":"r"},{"role":"user","content":"b"}]}`,
			options{LastTurn: true}, want(`user:a | assistant:<call 1 f {"x":1}> | tool:<result 1 r> | user:b`)},
		{"a tool result is no user turn", `{"system":[{"type":"text","text":"s"}],"messages":[{"role":"user","content":"a"},{"role":"assistant","content":[{"type":"thinking","thinking":"t"},{"type":"tool_use","id":"1","name":"f","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"r"}]}]}`,
			options{}, want("system:s | user:a => assistant:<reasoning t><call 1 f {}>")},
		{"a tool result beside text", `{"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"r"}]},{"type":"text","text":"a"}]}]}`,
			options{}, want("tool:<result 1 r> | user:a")},
		{"unknown part from the user", `{"messages":[{"role":"user","content":[{"type":"hologram","beam":"a"}]}]}`,
			options{}, want(`line 1: message 1: cannot read content of type "hologram": an object with the keys "type", "beam"`)},
		{"unknown part from the assistant", `{"messages":[{"role":"assistant","content":{"beam":"a"}},{"role":"user","content":"a"}]}`,
			options{}, want(`assistant: cut: cannot read content that is an object with the keys "beam" | user:a`)},
		{"text part without text", `{"messages":[{"role":"user","content":[{"type":"text","body":"a"}]}]}`, options{}, want(`line 1: …keys "type", "body"`)},
		{"no content", `{"messages":[{"role":"user","txt":"a"}]}`, options{}, want(`line 1: message 1: there is no content in an object with the keys "role", "txt"`)},
		{"content is a number", `{"messages":[{"role":"user","content":4}]}`, options{}, want(`line 1: message 1: cannot read content that is a number`)},
		{"unknown role", `{"messages":[{"role":"narrator","content":"a"}]}`, options{}, want(`line 1: message 1: unknown role "narrator"`)},
		{"messages are no list", `{"messages":7}`, options{}, want(`line 1: "messages" should be a list of messages, but is a number`)},
		{"redacted", chat("[REDACTED]"), options{}, want("user: cut: the message is redacted…")},
		{"batch", lines(
			`{"custom_id":"1","url":"/chat/completions","body":`+chat("a")+`}`,
			`{"custom_id":"2","url":"/v1/responses","body":{"input":"b"}}`,
			`{"custom_id":"3","url":"/v1/embeddings","body":{"input":"c"}}`,
			`{"custom_id":"4","params":`+chat("d")+`}`),
			options{}, want("user:a", "user:b", "skipped: not a chat call", "user:d")},
		{"Responses items", `{"instructions":"s","input":[{"role":"user","content":[{"type":"input_text","text":"a"},{"type":"input_image","image_url":"u"}]},{"type":"reasoning","summary":[{"text":"t"}]},{"type":"function_call","call_id":"1","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"1","output":"r"},{"type":"reasoning","summary":[]},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"b"}]},{"role":"user","content":"c"}]}`,
			options{LastTurn: true}, want("system:s | user:a<image  u> | assistant:<reasoning t><call 1 f {}> | tool:<result 1 r> | assistant:b | user:c")},
		{"stored history", `{"input":"a","previous_response_id":"resp_1"}`, options{}, want("user:a | lost oldest: …previous_response_id…")},
		{"ShareGPT", `{"system":"s","conversations":[{"from":"human","value":"a"},{"from":"function_call","value":"{\"name\":\"f\",\"arguments\":{}}"},{"from":"observation","value":"r"},{"from":"gpt","value":"b"},{"from":"Human","value":"c"}]}`,
			options{LastTurn: true}, want("system:s | user:a | assistant:<call  f {}> | tool:<result  r> | assistant:b | user:c")},
		{"MT-Bench", `{"question_id":81,"category":"math","turns":["a","b"]}`, options{Fields: []string{"category"}}, want(`user:a ["math"]`, `user:a | user:b ["math"]`)},
		{"Alpaca", lines(`{"instruction":"a","input":"","output":"b"}`, `{"instruction":"c","input":"d","system":"s","history":[["x","y"]]}`),
			options{LastTurn: true}, want("user:a => assistant:b", "system:s | user:x | assistant:y | user:c\nd")},
		{"prompt field", lines(`{"prompt":"a"}`, `{"prompt":""}`), options{}, want("user:a", "skipped: an empty prompt")},
		{"prompt field beside an input", `{"prompt":"a","input":""}`, options{}, want("user:a")},
		{"empty content beside parts", `{"messages":[{"role":"user","content":"","parts":[{"text":"a"}]},{"role":"user","parts":[],"text":"b"}]}`, options{LastTurn: true}, want("user:a | user:b")},
		{"unfamiliar records are one fault", lines(`{"ask":"a"}`, `{"ask":"b"}`), options{}, want(`line 1: no known format has an object with the keys "ask"; try --text ask`)},
		{"replies are one fault", lines(`{"choices":[{"message":{}}]}`, `{"choices":[{"message":{}}]}`), options{}, want(`line 1: this is a model's reply…`)},
		{"text field", lines(`{"q":{"ask":"a"}}`, `{"q":{"ask":[{"role":"user","content":"b"}]}}`, `{"q.ask":`+chat("c")+`}`, `{"q":{"ask":{"x":1}}}`, `{"r":1}`),
			options{TextField: "q.ask"}, want("user:a", "user:b", "user:c", `line 4: field "q.ask": expected text or messages, but found an object with the keys "x"`, `line 5: there is no field "q.ask": found "r"`)},
		{"pairs", `[["a","x"],["b","y"]]`, options{TextField: "0", Fields: []string{"1"}}, want(`user:a ["x"]`, `user:b ["y"]`)},
		{"pairs need the prompt's place", `[["a","x"],["b","y"]]`, options{}, want("line 1: the record is a list; try --text 0")},
		{"misspelt text field beside a known one", lines(`{"ask":"a","prompt":"x"}`), options{TextField: "aks"}, want(`…there is no field "aks": found "ask", "prompt"…`)},
		{"misspelt text field", lines(`{"ask":"a","input":"x"}`, `{"ask":"b"}`), options{TextField: "aks"}, want(`line 1: there is no field "aks": found "ask", "input"…`)},
		{"names with dots and slashes", lines(`{"prompt":"a"}`, `{"prompt":"b","org/m-v0.1":true,"by":{"m-4.1":{"score":0.50}},"tags":["x"]}`),
			options{Fields: []string{"org/m-v0.1", "by.m-4.1.score", "Tags.0"}}, want(`user:a ["" "" ""]`, `user:b ["true" "0.50" "x"]`)},
		{"a field that the file lacks", lines(`{"prompt":"a","label":1}`, `{"prompt":"b"}`), options{Fields: []string{"lable"}}, want(`line 1: there is no field "lable": found "prompt", "label"; did you mean "label"?`)},
		{"forced format", `{"instruction":"a","input":"b"}`, options{Format: "openai-responses"}, want("user:b")},
		{"wrong forced format", lines(chat("a"), chat("b")), options{Format: "sharegpt"}, want(`line 1: there is no "conversations" in an object with the keys "messages"`)},
	}
}

func TestDatasets(t *testing.T) { runRows(t, datasetRows()) }

func TestIDsAndTurns(t *testing.T) {
	folder(t, "a.jsonl", lines("", twoTurns, "", `{"question_id":81,"turns":["a"]}`, chat("a")))
	var got []string
	for _, record := range read(t, options{}, "a.jsonl") {
		for _, request := range record.Requests {
			got = append(got, fmt.Sprint(record.Line, " ", request.ID, " ", request.Conversation, " ", request.Turn))
		}
	}
	if got, want := strings.Join(got, ", "), "2 a.jsonl#1 a.jsonl#1 1, 2 a.jsonl#1 a.jsonl#1 2, 4 81 81 1, 5 a.jsonl#3 a.jsonl#3 1"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if turn := readText(t, options{LastTurn: true, UserTextOnly: true}, twoTurns)[0].Requests[0].Turn; turn != 2 {
		t.Errorf("the last turn is numbered %d, want 2", turn)
	}
}

func TestTurnsShareTheirMessages(t *testing.T) {
	requests := readText(t, options{}, `{"turns":["a"`+strings.Repeat(`,"a"`, 1999)+`]}`)[0].Requests
	first, last := requests[0].Messages, requests[1999].Messages
	if len(last) != 2000 || &first[0] != &last[0] || cap(first) != 1 {
		t.Errorf("the last turn has %d messages, or they are copies, or the first turn could append over them", len(last))
	}
}
