package transcript_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

func flat(kind, id, attributes string) string {
	return fmt.Sprintf(`{"timestamp":"2026-09-10T08:00:00Z","logLevel":"STANDARD","eventId":%q,"eventType":%q,"eventAttributes":%s}`, id, kind, attributes)
}

func nested(kind, id, attributes string) string {
	return fmt.Sprintf(`{"timestamp":"2026-09-10T08:00:00Z","eventType":%q,"event":{"id":%q,"attributes":%s}}`, kind, id, attributes)
}

func traced(kind, id, attributes string) string {
	return fmt.Sprintf(`{"schemaVersion":1,"timestamp":"2026-09-10T08:00:00Z","businessKey":"k","entityType":"event","entityName":%q,"entityMetadata":{"eventId":%q},"attributes":%s}`, kind, id, attributes)
}

func bare(kind, id, attributes string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"attributes":%s}`, id, kind, attributes)
}

const requestType, routingType, responseType = "_chat_request_event", "_model_routing_event", "_chat_response_event"

func request(id, text string) string {
	return flat(requestType, id, `{"model":"r","messages":[{"role":"user","content":"`+text+`","tool_calls":[],"extra_args":{}}]}`)
}

func routing(id, model, source string) string {
	return flat(routingType, id+model, fmt.Sprintf(`{"request_id":%q,"router":"r","selected_model":%q,"decision_source":%q}`, id, model, source))
}

func response(id, text string) string {
	return flat(responseType, id+"-answer", `{"request_id":"`+id+`","response":{"role":"assistant","content":"`+text+`"}}`)
}

func flinkRows() []row {
	a, b, answer := request("1", "a"), request("2", "b"), response("1", "x")
	const prefix = "2026-09-10 08:00:00,101 INFO  org.apache.flink.agents.EventLog [] - "
	noise := lines(prefix+`config {"a": {"b": 1}} and {x=1}`, prefix+`odd {"text`, "java.lang.Error: {", "\tat a.B.c(B.java:1)")
	both := want("user:a => assistant:x", "user:b")
	cutText := `{"truncatedString":"ab\ud83d...","omittedChars":9}`
	return []row{
		{"requests keep their order", lines(flat("_input_event", "0", "{}"), a, b, response("2", "y"), answer), options{}, want("user:a => assistant:x", "user:b => assistant:y")},
		{"pretty", lines(pretty(a, "  "), pretty(b, "  "), pretty(answer, "  ")), options{}, both},
		{"in a list", pretty("["+a+","+b+","+answer+"]", "  "), options{}, both},
		{"behind prefixes", noise + lines(prefix+a, prefix+b) + noise + prefix + answer, options{}, both},
		{"pretty behind prefixes", lines("[main] "+pretty(a, "  "), prefix+pretty(b, "  ")) + noise + prefix + pretty(answer, "  "), options{}, both},
		{"log lines between records", lines(a, b) + noise + answer, options{}, both},
		{"repeats after a recovery", lines(a, answer, b, request("1", "again"), request("2", "again"), response("1", "again")), options{}, append(both, "skipped: repeats of earlier requests…")},
		{"cut-off last record", lines(a, b, answer) + b[:150], options{}, append(both, "line 4: the JSON is cut off")},
		{"a restart after a cut-off record", lines(a, answer[:70]+b, answer), options{}, want(both[0], "line 2: the JSON is cut off", "user:b")},
		{"a restart in a pretty log", lines(pretty(a, "  "), pretty(answer, "  ")[:70]+pretty(b, "  "), pretty(answer, "  ")), options{}, want(both[0], "line …: the JSON is cut off", "user:b")},
		{"an ordinary log", noise + prefix + "\n" + prefix + "\n", options{}, want("line 1: this log holds no Flink Agents events…")},
		{"an ordinary log that is mostly a stack trace", lines(prefix+"failed", "java.lang.Error") + strings.Repeat("\tat a.B.c(B.java:1)\n", 5), options{}, want("line 1: this log holds no Flink Agents events…")},
		{"a restart among bare events", lines(a, answer[:70]+bare(requestType, "2", chat("b")), answer), options{}, want(both[0], "line 2: the JSON is cut off", "user:b")},
		{"a type and attributes make no event", `{"type":"ticket","attributes":{"body":"a"}}`, options{}, want(`line 1: no known format has an object with the keys "type", "attributes"…`)},
		{"cut role", flat(requestType, "1", `{"messages":[{"role":{"truncatedString":"assistan...","omittedChars":1},"content":"a"}]}`), options{}, want("assistant:a")},
		{"other events only", lines(flat("_input_event", "0", "{}")), options{}, want("skipped: a Flink log with no chat events")},
		{"no request", lines(routing("1", "pro", "strategy")), options{}, want("lost newest: the input has the routing event but not its request…")},
		{"request after its routing event", lines(routing("1", "pro", "strategy"), answer, a), options{}, want(both[0])},
		{"another kind of trace record", lines(`{"entityType":"llm","entityName":"_chat_request_event","attributes":{}}`, b), options{}, want("user:b")},
		{"cut text", flat(requestType, "1", `{"messages":[{"role":"user","content":`+cutText+`}]}`), options{},
			want("user:ab\ufffd cut: the log cut the end of a message; set event-log.standard.max-string-length: 0, or event-log.type._chat_request_event.level: VERBOSE")},
		{"cut block", traced(requestType, "1", `{"messages":[{"role":"user","blocks":[{"type":"text","text":`+cutText+`}]}]}`), options{},
			want("user:ab\ufffd cut: …trace-log.standard.max-string-length: 0, or trace-log.targets…")},
		{"cut list of messages", flat(requestType, "1", `{"messages":{"truncatedList":[{"role":"user","content":"a"}],"omittedElements":4}}`), options{}, want("user:a | lost newest: …max-array-elements…")},
		{"cut list of blocks", flat(requestType, "1", `{"messages":[{"role":"user","blocks":{"truncatedList":[{"type":"text","text":"a"}]}}]}`), options{}, want("user:a cut: …max-array-elements…")},
		{"cut by depth", lines(
			flat(requestType, "1", `{"messages":[{"truncatedObject":{"role":"user"},"omittedFields":2},{"truncatedObject":{"role":"user","content":"a"}}]}`),
			flat(requestType, "2", `{"truncatedObject":{"model":"r"},"omittedFields":2}`)),
			options{}, want("user: cut: …max-depth… | user:a", "lost newest: …max-depth…")},
		{"cut argument", flat(requestType, "1", `{"messages":[],"prompt_args":{"q":[`+cutText+`]}}`), options{}, want("lost args: …max-string-length…")},
		{"blocks", bare(requestType, "1", `{"messages":[{"role":"user","blocks":[{"type":"image","media_type":"image/png","source":{"type":"base64"}}]},{"role":"assistant","blocks":[{"type":"tool_call","call_id":"c","name":"f","input":{}}]},{"role":"tool","blocks":[{"type":"tool_result","call_id":"c","blocks":[{"type":"text","text":"r"}]}]},{"role":"user","blocks":[]}]}`),
			options{}, want("user:<image image/png > | assistant:<call c f {}> | tool:<result c r> | user:")},
		{"no messages", flat(requestType, "1", `{"model":"r"}`), options{}, want(`line 1: the request has no list of "messages"…`)},
		{"fields", traced(requestType, "1", `{"messages":[{"role":"user","content":"a"}],"context":{"tier":"gold"}}`), options{Fields: []string{"context.tier", "businessKey", "nope"}},
			want(`user:a ["gold" "k" ""]`, `line 1: there is no field "nope": found "messages", "context", …`)},
	}
}

func TestFlinkLogs(t *testing.T) { runRows(t, flinkRows()) }

func TestEveryEnvelopeAndResponseShape(t *testing.T) {
	decision := simulate.Event{
		RequestID: "1", Router: "r", Candidates: []string{"lite", "pro"}, SelectedModel: "pro", Source: simulate.FromJudge,
		FallbackEnabled: true, Reason: "verdict", Score: new(0.5), Metadata: map[string]any{"judge_prompt_tokens": 88.0}, DecisionMS: new(1.25),
	}
	fallback := simulate.Event{RequestID: "1", Router: "r", SelectedModel: "lite", Source: simulate.FromFallback, Metadata: map[string]any{}}
	want := simulate.Request{
		ID: "1", Target: "r", Messages: []simulate.Message{simulate.NewMessage(simulate.User, "a")},
		PromptArgs: map[string]any{"z": "x", "n": json.RawMessage("1.0")}, PromptArgOrder: []string{"z", "n"}, OutputSchema: json.RawMessage("{}"),
		Recorded: &simulate.Recording{
			Reply: simulate.NewMessage(simulate.Assistant, "b"), Usage: &simulate.Usage{Input: 21, Output: 5},
			ProviderModel: "acme", FinalModel: "lite", Events: []simulate.Event{decision, fallback},
		},
	}
	first, err := json.Marshal(decision)
	must(t, err)
	second, err := json.Marshal(fallback)
	must(t, err)
	for _, envelope := range []func(kind, id, attributes string) string{flat, nested, traced, bare} {
		for _, answer := range []string{
			`"response":{"role":"assistant","content":"b","extra_args":{"model_name":"acme","promptTokens":21,"completionTokens":5,"model_routing":{"final_model":"lite"}}}`,
			`"response":{"message":{"role":"assistant","blocks":[{"type":"text","text":"b"}]},"model":"acme","usage":{"prompt_tokens":21,"completion_tokens":5}},"model_routing":{"final_model":"lite"}`,
		} {
			log := lines(
				envelope(requestType, "1", `{"model":"r","messages":[{"role":"user","content":"a"}],"prompt_args":{"z":"x","n":1.0},"output_schema":{}}`),
				envelope(routingType, "2", string(first)), envelope(routingType, "2", string(first)),
				envelope(routingType, "3", string(second)), envelope(routingType, "3", string(second)),
				envelope(responseType, "4", `{"request_id":"1",`+answer+`}`))
			records := readText(t, options{}, log)
			got := records[0].Requests[0]
			got.Conversation, got.Time = "", time.Time{}
			if len(records) != 1 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s\ngives %+v\n%+v", log, got, got.Recorded)
			}
		}
	}
}

func TestDecisionComesFromTheResponseIfItsEventIsOff(t *testing.T) {
	for source, want := range map[string]string{"strategy": "a:pro", "fallback": "a:"} {
		answer := flat(responseType, "2", `{"request_id":"1","model_routing":{"selected_model":"pro","decision_source":"`+source+`"}}`)
		if got := decisions(readText(t, options{}, lines(request("1", "a"), answer))); got != want {
			t.Errorf("with the source %s, got %s, want %s", source, got, want)
		}
	}
}

func TestEventsCutByDepthAreStillJoined(t *testing.T) {
	log := lines(request("1", "a"), flat(routingType, "2", `{"truncatedObject":{"request_id":"1","selected_model":"pro"},"omittedFields":2}`))
	if got := decisions(readText(t, options{}, log)); got != "a:pro" {
		t.Errorf("got %s, want a:pro", got)
	}
}

// decisions gives each request's text, its routing events' models and its reply.
func decisions(records []transcript.Record) string {
	var out []string
	for _, record := range records {
		text := record.Skipped
		for _, request := range record.Requests {
			for _, message := range request.Messages {
				text += fmt.Sprintf("%.3s", message.Text())
			}
			if text += ":"; request.Recorded != nil {
				for _, event := range request.Recorded.Events {
					text += event.SelectedModel
				}
				text += strings.ToUpper(request.Recorded.Reply.Text())
			}
		}
		out = append(out, text)
	}
	return strings.Join(out, " ")
}

func TestLogsJoinAcrossFilesInEveryShard(t *testing.T) {
	folder(t,
		// Rotation gives the newer file the name that sorts first.
		"1.log", lines(routing("b", "pro", "strategy"), response("b", "y"), request("c", "c"), routing("c", "pro", "strategy"), routing("z", "pro", "strategy")),
		"1.log.1", lines(request("a", "a"), routing("a", "lite", "default"), response("a", "x"), request("b", "b")),
		"2.jsonl", chat("d"),
		"3.log", lines(routing("c", "lite", "fallback"), response("c", "z"), request("a", "a"), routing("a", "pro", "strategy"), routing("z", "pro", "strategy"), request("e", "e")))
	whole := read(t, options{}, ".")
	if got, want := decisions(whole), "c:proliteZ :pro a:liteX b:proY d: e:"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	for shards := 2; shards <= 6; shards++ {
		sameRecords(t, readShards(t, shards, "."), whole)
	}
}

func TestAnUnansweredRequestHoldsUpOnlySoMuch(t *testing.T) {
	log := lines(request("1", "a"), request("2", "b"), request("3", strings.Repeat("c", 16<<20)), routing("1", "pro", "strategy"), routing("3", "pro", "strategy"))
	if got, want := decisions(readText(t, options{}, log)), "a: b: ccc:pro a routing event that came too long after its request"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
