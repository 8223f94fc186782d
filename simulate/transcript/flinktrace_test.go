package transcript_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"routerctl/internal/testenv"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// The logs in testdata/trace-log were written from the source of Flink Agents
// 0.4, not by a job. These are their right answers, with and without "llm" records.
var traceAnswers = map[string]struct{ traced, eventsOnly []string }{
	"event-tools-all": {
		want("ticket-41 pro:strategy final pro, calls 2:210/24 4:268/41 7:371/58"),
		want("ticket-41 pro:strategy final pro, calls 2:? 4:? 7:371/58"),
	},
	"event-tools-default": {
		want("ticket-41 pro:strategy final pro, calls 2:? 4:? 7:371/58"),
		want("ticket-41 pro:strategy final pro, calls 2:? 4:? 7:371/58"),
	},
	"chat-judge": {judgeAnswers, judgeAnswers},
	"chat-fallback": {
		want("ticket-44 pro:strategy lite:fallback final lite, calls 2:40/21, pro failed in round 0"),
		want("ticket-44 pro:strategy lite:fallback final lite, calls 2:40/21"),
	},
}

var judgeAnswers = want(
	"ticket-42 pro:llm_judge referee 96/7 final pro, calls 2:38/52",
	"ticket-43 lite:default referee 91/15 final lite, calls 2:33/12")

// traceLog returns the records of an example log.
func traceLog(t *testing.T, name string) []string {
	t.Helper()
	path := filepath.Join(testenv.Root(), "simulate/transcript/testdata/trace-log", name+".jsonl")
	text, err := os.ReadFile(path)
	must(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func tokensOf(usage *simulate.Usage) string {
	if usage == nil {
		return "?"
	}
	return fmt.Sprintf("%d/%d", usage.Input, usage.Output)
}

// story gives a request's route, and how many messages and tokens each call had.
func story(request simulate.Request) string {
	text, recorded := request.Conversation, request.Recorded
	if recorded == nil {
		return text + " unanswered"
	}
	for _, event := range recorded.Events {
		text += fmt.Sprintf(" %s:%s", event.SelectedModel, event.Source)
		if m := event.Metadata; m["judge_model"] != nil {
			text += fmt.Sprintf(" %v %v/%v", m["judge_model"], m["judge_prompt_tokens"], m["judge_completion_tokens"])
		}
	}
	sent := len(request.Messages)
	text += fmt.Sprintf(" final %s, calls %d:%s", recorded.FinalModel, sent, tokensOf(recorded.Usage))
	for _, round := range recorded.Rounds {
		sent += len(round.Added)
		text += fmt.Sprintf(" %d:%s", sent, tokensOf(round.Usage))
	}
	for _, call := range recorded.OtherCalls {
		outcome := tokensOf(call.Usage)
		if call.Failed {
			outcome = "failed"
		}
		text += fmt.Sprintf(", %s %s in round %d", call.Model, outcome, call.Round)
	}
	return text
}

func expectStories(t *testing.T, records []transcript.Record, want ...string) {
	t.Helper()
	var got []string
	for _, record := range records {
		if len(record.Requests) == 0 {
			got = append(got, outline([]transcript.Record{record})...)
		}
		for _, request := range record.Requests {
			got = append(got, story(request))
		}
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got\n\t%.2000s\nwant\n\t%.2000s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func each(log []string, change func(string) string) []string {
	changed := make([]string, len(log))
	for i, record := range log {
		changed[i] = change(record)
	}
	return changed
}

func replaced(log []string, pairs ...string) []string {
	return each(log, strings.NewReplacer(pairs...).Replace)
}

func without(log []string, text string) []string {
	return slices.DeleteFunc(slices.Clone(log), func(r string) bool { return strings.Contains(r, text) })
}

func only(log []string, text string) []string {
	return slices.DeleteFunc(slices.Clone(log), func(r string) bool { return !strings.Contains(r, text) })
}

// edited changes each record as an object, which also sorts its keys.
func edited(t *testing.T, log []string, change func(record map[string]any)) []string {
	return each(log, func(text string) string {
		var record map[string]any
		must(t, json.Unmarshal([]byte(text), &record))
		change(record)
		written, err := json.Marshal(record)
		must(t, err)
		return string(written)
	})
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

// renumbered is the same run with other ids.
func renumbered(log []string, n int) []string {
	return each(log, func(record string) string { return uuid.ReplaceAllString(record, fmt.Sprint("$0-", n)) })
}

// wrapped logs every event as one inside the given invocation, where payloads name no logged id.
func wrapped(t *testing.T, log []string, invocation, bootstrap string) []string {
	return edited(t, log, func(record map[string]any) {
		if record["entityType"] != "event" {
			return
		}
		inner := record["attributes"].(map[string]any)
		if id, ok := inner["request_id"].(string); ok {
			inner["request_id"] = "inner-" + id
		}
		record["attributes"] = map[string]any{
			"invocation_id": invocation, "bootstrap": record["entityName"] == bootstrap,
			"delegate_type": record["entityName"], "delegate_attributes": inner,
		}
		record["entityName"] = "_internal_subgraph"
	})
}

func TestTraceLogsInEveryLayout(t *testing.T) {
	const prefix = "2026-11-20 08:00:00,101 INFO  org.apache.flink.agents.TraceLog [] - "
	for name, answers := range traceAnswers {
		log := traceLog(t, name)
		indented := each(log, func(r string) string { return pretty(r, "  ") })
		layouts := map[string][]string{
			"as written":       log,
			"sorted keys":      edited(t, log, func(map[string]any) {}),
			"verbose":          replaced(log, `"STANDARD"`, `"VERBOSE"`),
			"pretty":           indented,
			"prefixed":         each(log, func(r string) string { return prefix + r + "\n" + prefix + "{x=1}" }),
			"pretty, prefixed": each(indented, func(r string) string { return prefix + r }),
			"no actions":       without(log, `"entityType":"action"`),
			"no starts":        without(log, `"status":"started"`),
			"inside a wrapper": wrapped(t, log, "outer", "_input_event"),
			"earlier wrapper": replaced(log,
				"_internal_subgraph", "_internal_chat_call", `"invocation_id"`, `"delegate_id":"d","call_id"`),
			"calls logged twice": each(log, func(r string) string {
				return strings.Repeat(r+"\n", strings.Count(r, `"entityType":"llm"`)) + r
			}),
		}
		for layout, records := range layouts {
			t.Run(name+"/"+layout, func(t *testing.T) {
				expectStories(t, readText(t, options{}, lines(records...)), answers.traced...)
			})
		}
		t.Run(name+"/events only", func(t *testing.T) {
			events := lines(only(log, `"entityType":"event"`)...)
			expectStories(t, readText(t, options{}, events), answers.eventsOnly...)
			checkInvariants(t, options{}, lines(log...))
		})
	}
}

func TestATraceLogsRoundsHoldTheirMessagesAndTimes(t *testing.T) {
	log := lines(traceLog(t, "event-tools-all")...)
	request := readText(t, options{}, log)[0].Requests[0]
	got := []string{describeMessage(request.Recorded.Reply)}
	for _, round := range request.Recorded.Rounds {
		got = append(got, describeRequest(simulate.Request{
			Messages: round.Added, Recorded: &simulate.Recording{Reply: round.Reply},
		}))
		if !round.Time.After(request.Time) || round.Latency <= 0 {
			t.Errorf("a round has the time %v and the latency %v", round.Time, round.Latency)
		}
	}
	const first = `assistant:<call call-1 find_order {"order":5512}>`
	const second = `assistant:<call call-2 start_refund …><call call-3 send_label {"order":5512}>`
	expected := want(first,
		first+" | tool:<result call-1 Order 5512: …> => "+second,
		second+" | tool:<result call-2 Refund R-90 was opened.>"+
			" | tool:<result call-3 The label printer is offline.> => assistant:I opened refund R-90…")
	if !slices.EqualFunc(got, expected, matches) {
		t.Errorf("got %q\nwant %q", got, expected)
	}
	results := request.Recorded.Rounds[1].Added
	if results[1].Blocks[0].Tool.IsError || !results[2].Blocks[0].Tool.IsError {
		t.Error("only the last tool call failed")
	}
	if asked := time.Date(2026, 11, 20, 8, 0, 0, 104e6, time.UTC); !request.Time.Equal(asked) {
		t.Errorf("the request's time is %v, want %v", request.Time, asked)
	}
	if rounds := readText(t, options{UserTextOnly: true}, log)[0].Requests[0].Recorded.Rounds; len(rounds) != 2 {
		t.Errorf("with UserTextOnly there are %d rounds, want 2", len(rounds))
	}
}

func TestAReplyThatLostOnlyItsMetadataIsWhole(t *testing.T) {
	recorded := readText(t, options{}, lines(traceLog(t, "chat-judge")...))[0].Requests[0].Recorded
	if reply := recorded.Reply; reply.Text() == "" || reply.Cut != "" || recorded.ProviderModel != "qwen3:32b" {
		t.Errorf("%s answered %s", recorded.ProviderModel, describeMessage(reply))
	}
}

func TestOneInvocationOfASubAgentHoldsManyRequests(t *testing.T) {
	const requests = 30
	base := replaced(traceLog(t, "event-tools-all"), "b8a1abcd-1a69-46c7-8da4-f9fc3c6da5d7", "one run")
	var runs [][]string
	var expected []string
	for n := range requests {
		run := replaced(renumbered(base, n), `"promptTokens":268`, fmt.Sprint(`"promptTokens":`, 300+n))
		runs = append(runs, wrapped(t, run, "sub-agent", "_input_event"))
		expected = append(expected,
			fmt.Sprintf("ticket-41 pro:strategy final pro, calls 2:210/24 4:%d/41 7:371/58", 300+n))
	}
	var interleaved []string
	for i := range base {
		for _, run := range runs {
			interleaved = append(interleaved, run[i])
		}
	}
	expectStories(t, readText(t, options{}, lines(interleaved...)), expected...)
}

func TestChatWithToolsSurvivesAGap(t *testing.T) {
	log := wrapped(t, traceLog(t, "event-tools-all"), "call", requestType)
	expectStories(t, readText(t, options{}, lines(log...)), traceAnswers["event-tools-all"].traced...)
	expectStories(t, readText(t, options{}, lines(without(log, "Order 5512: one")...)),
		"ticket-41 pro:strategy final pro, calls 2:210/24 3:268/41 6:371/58")
	expectStories(t, readText(t, options{}, lines(without(log, requestType)...)),
		"ticket-41 pro:strategy final pro, calls 0:210/24 2:268/41 5:371/58")
}

func TestEveryTracedCallCountsOnce(t *testing.T) {
	fallback, judged := traceLog(t, "chat-fallback"), only(traceLog(t, "chat-judge"), "ticket-43")
	rejected := replaced(fallback,
		`"qwen3:32b"},"status":"failed"`, `"qwen3:32b","usage":{"promptTokens":9,"completionTokens":8}},"status":"success"`)
	for name, tc := range map[string]struct{ log, want []string }{
		"a rejected answer was billed": {rejected, want("… calls 2:40/21, pro 9/8 in round 0")},
		"an escalation has its own count": {
			replaced(rejected, `failed","metadata":{}`, `failed","metadata":{"escalated_from":"pro"}`),
			want("… calls 2:40/21")},
		"the judge is also the answerer": {
			replaced(judged, "referee", "lite"), want("… lite 91/15 final lite, calls 2:33/12")},
		"only the call has the judge's tokens": {
			replaced(judged, `,"judge_prompt_tokens":91,"judge_completion_tokens":15`, ""), judgeAnswers[1:]},
		"only the call has the answer's tokens": {
			replaced(judged, `"prompt_tokens":33,"completion_tokens":12,`, ""), judgeAnswers[1:]},
		"the job stopped before the action ended": {
			without(without(judged, routingType), responseType),
			want("ticket-43 unanswered", "skipped: model calls that no logged event ties to a request")},
		"the log starts inside a loop": {
			traceLog(t, "event-tools-all")[15:], want("skipped: tool rounds whose request is not in the log…")},
	} {
		t.Run(name, func(t *testing.T) { expectStories(t, readText(t, options{}, lines(tc.log...)), tc.want...) })
	}
}

func merged(records []transcript.Record) (copies int) {
	for _, record := range records {
		copies += record.Merged
	}
	return copies
}

func TestCopiesOfATraceLogCountOnce(t *testing.T) {
	all, events := lines(traceLog(t, "event-tools-all")...), lines(traceLog(t, "event-tools-default")...)
	folder(t, "all", all, "events", events, "twice", all+all)
	for _, paths := range [][]string{{"all", "events"}, {"events", "all"}, {"twice"}, {"events", "twice", "all"}} {
		records := read(t, options{}, paths...)
		expectStories(t, records, traceAnswers["event-tools-all"].traced...)
		if got, want := merged(records), max(1, 2*len(paths)-3); got != want {
			t.Errorf("%s: %d copies were merged, want %d", paths, got, want)
		}
		sameRecords(t, readShards(t, 2, paths...), records)
	}
}

func TestATraceLogMayBeRotatedAnywhere(t *testing.T) {
	logs := map[string][]string{}
	for name := range traceAnswers {
		logs[name] = traceLog(t, name)
	}
	// ticket-43 alone, because the order of requests follows that of the files.
	logs["chat-judge"] = only(logs["chat-judge"], "ticket-43")
	for name, log := range logs {
		expected := traceAnswers[name].traced
		expected = expected[len(expected)-1:]
		for _, log := range [][]string{log, wrapped(t, log, "sub-agent", "_input_event")} {
			for cut := 1; cut < len(log)-1; cut++ {
				end := min(cut+7, len(log)-1)
				folder(t, "t.log.2", lines(log[:cut]...), "t.log.1", lines(log[cut:end]...), "t.log", lines(log[end:]...))
				records := read(t, options{}, ".")
				sameRecords(t, readShards(t, 3, "."), records)
				expectStories(t, slices.DeleteFunc(records, func(r transcript.Record) bool {
					return r.Skipped == "a Flink log with no chat events"
				}), expected...)
			}
		}
	}
}

func TestTraceLogsSplitBySubtaskOrByKind(t *testing.T) {
	judged, tools := traceLog(t, "chat-judge"), traceLog(t, "event-tools-all")
	folder(t,
		"subtasks/traces-0.log", lines(only(judged, "ticket-42")...),
		"subtasks/traces-1.log", lines(only(judged, "ticket-43")...),
		"kinds/calls.log", lines(only(tools, `"entityType":"llm"`)...),
		"kinds/events.log", lines(only(tools, `"entityType":"event"`)...))
	expectStories(t, read(t, options{}, "subtasks"), judgeAnswers...)
	expectStories(t, read(t, options{}, "kinds"), traceAnswers["event-tools-all"].traced...)
}

func TestAnUnknownEnvelopeIsCountedAndNamed(t *testing.T) {
	log := only(traceLog(t, "chat-fallback"), `"entityType":"event"`)[:2]
	for name, tc := range map[string]struct{ change, want []string }{
		"another name": {want("_internal_subgraph", "_child_event"), want(`line 2: unknown envelope "_child_event"…`)},
		"other keys": {want("delegate_", "inner_"),
			want(`line 2: unknown envelope "_internal_subgraph"…"inner_type"…`)},
		"another name and other keys": {want("_internal_subgraph", "Nested", "delegate_", "inner_"),
			want(`line 2: unknown envelope "Nested"…`)},
		"another record": {want(`"entityName":"_internal`, `"name":"_internal`),
			want(`line 2: unknown envelope, …"schemaVersion"…`)},
		"a cut type": {want(`"_chat_request_event"`, `{"truncatedString":"_chat_re...","omittedChars":11}`),
			want("line 2: …the log cut the type…max-string-length: 0")},
		"an event of the user's own": {want(requestType, "TicketClosed"),
			want("skipped: a Flink log with no chat events")},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, readText(t, options{}, lines(replaced(log, tc.change...)...)), tc.want...)
		})
	}
	for version, want := range map[string]string{"1.0": "", "2": `…schemaVersion "2"…`} {
		changed := replaced(log, `"schemaVersion":1`, `"schemaVersion":`+version)
		if got := readText(t, options{}, lines(changed...))[0].Caveat; !matches(got, want) {
			t.Errorf("version %s has the caveat %q", version, got)
		}
	}
}

func TestRoundsThatComeTooLateAreCounted(t *testing.T) {
	log := traceLog(t, "event-tools-default")
	long := traced(requestType, "long", chat(strings.Repeat("c", 16<<20)))
	expectStories(t, readText(t, options{}, lines(slices.Insert(log, 5, long)...)),
		"ticket-41 pro:strategy final , calls 2:?", "k unanswered", "skipped: tool rounds whose request…too long…")
}

// Logs have gaps and repeats, and users put them together in any way.
func TestAnyMixOfRecordsGivesEachRequestOnce(t *testing.T) {
	var records []string
	for n, name := range []string{"event-tools-all", "chat-judge", "chat-fallback"} {
		log := renumbered(traceLog(t, name), n)
		records = slices.Concat(records, log, wrapped(t, renumbered(log, n), name, "_input_event"))
	}
	eventID := regexp.MustCompile(`"eventId":"([^"]+)"`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		files, expected := make([]string, 3), map[string]int{}
		for range 12 {
			start, file := random.IntN(len(records)), random.IntN(len(files))
			run := records[start:min(start+random.IntN(40), len(records))]
			files[file] += lines(run...)
			for _, request := range only(run, requestType) {
				expected[eventID.FindStringSubmatch(request)[1]] = 1
			}
		}
		folder(t, "a.log", files[0], "b.log", files[1], "c.log", files[2])
		whole, got := read(t, options{}, "."), map[string]int{}
		for _, record := range whole {
			for _, request := range record.Requests {
				if request.Lost == nil || expected[request.ID] > 0 {
					got[request.ID]++
				}
				if request.Recorded != nil && len(request.Recorded.Rounds) > 2 {
					t.Errorf("a round counts twice: %s", story(request))
				}
			}
		}
		if !maps.Equal(got, expected) {
			t.Fatalf("got the requests %v\nwant %v", got, expected)
		}
		sameRecords(t, readShards(t, 2, "."), whole)
	}
}
