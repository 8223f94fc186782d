package transcript_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// logged is one call of an agent, which can be written as LiteLLM or a span would have it.
type logged struct {
	id, parent, trace, text string
	// tool is the id that each of the request's tool calls begins with.
	tool                 string
	depth, second, input int
	last                 bool
}

func (c logged) toolCall(n int) string {
	return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"%s%d","function":{"name":"f"}}]}`, c.tool, n)
}

func (c logged) messages() (input, reply string) {
	input = `[{"role":"user","content":"` + c.text + `"}`
	for n := range c.depth {
		input += fmt.Sprintf(`,%s,{"role":"tool","content":"r%d"}`, c.toolCall(n), n)
	}
	if c.last {
		return input + "]", `{"role":"assistant","content":"end"}`
	}
	return input + "]", c.toolCall(c.depth)
}

func (c logged) liteLLM() string {
	input, reply := c.messages()
	return liteLLM(fmt.Sprintf(`"id":%q,"trace_id":%q,"startTime":%d,"endTime":%[3]d.9,`+
		`"prompt_tokens":%d,"messages":%s,"response":%s`,
		c.id, c.trace, 1700000000+c.second, c.input, input, reply))
}

func (c logged) span() string {
	attributes := fmt.Sprintf(`"gen_ai.operation.name":"chat","gen_ai.usage.input_tokens":%d`, c.input)
	if input, reply := c.messages(); c.text != "" {
		attributes += `,"gen_ai.input.messages":` + input + `,"gen_ai.output.messages":` + reply
	}
	return fmt.Sprintf(`{"trace_id":%q,"span_id":%q,"parent_id":%q,"start_time":%d,`+
		`"end_time":%[4]d.9,"attributes":{%s}}`,
		c.trace, c.id, c.parent, 1700000000+c.second, attributes)
}

func TestJoiningCalls(t *testing.T) {
	const between = `{"trace_id":"t","span_id":"mid","parent_id":"1","attributes":{}}`
	stored := func(id, follows, messages string, second int) string {
		return liteLLM(fmt.Sprintf(`"id":%q,"startTime":%d,`+
			`"model_parameters":{"previous_response_id":%q},"messages":%s,"response":%[1]q`,
			id, 1700000000+second, follows, messages))
	}
	const result = `[{"type":"function_call_output","call_id":"c","output":"r"}]`
	for _, tc := range []struct {
		name        string
		calls, want []string
	}{
		{"equal text is no copy", want(
			logged{id: "1", trace: "t", text: "a", input: 1}.span(),
			logged{id: "2", trace: "t", text: "a", input: 1}.span()),
			want("a =>  (1/0)", "a =>  (1/0)")},
		{"a reused id is no copy", want(
			logged{id: "1", text: "a"}.liteLLM(), logged{id: "1", text: "a", second: 1}.liteLLM(),
			logged{id: "1", text: "b"}.liteLLM()),
			want("a => ", "a => ", "b => ")},
		{"a wrapper that sums its steps", want(
			logged{id: "1", trace: "t", text: "a", input: 5, last: true}.span(), between,
			logged{id: "2", parent: "mid", trace: "t", text: "a", input: 2}.span(),
			logged{id: "3", parent: "mid", trace: "t", text: "a", input: 3, depth: 1, second: 1, last: true}.span()),
			want("a =>  (2/0) + end (3/0) merged 1", "skipped: no model call")},
		{"a sub-agent under a real call", want(
			logged{id: "1", trace: "t", text: "a", input: 5}.span(),
			logged{id: "2", parent: "1", trace: "t", text: "b", input: 2}.span()),
			want("a =>  (5/0)", "b =>  (2/0)")},
		{"the SDK's span beside the instrumentor's", want(
			logged{id: "1", trace: "t", text: "a", input: 5}.span(), logged{id: "2", trace: "t", input: 5}.span(),
			logged{id: "3", trace: "t", input: 5, second: 9}.span()),
			want(" =>  (5/0)", "a =>  (5/0) merged 1")},
		{"a span's tokens and its log record's text", want(
			otlp(otlpSpan(`"spanId":"1"`, operation, "chat", "gen_ai.usage.input_tokens", "5")),
			`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"t",`+
				logRecord("1", "user.message", "content", "a")[1:]+`]}]}]}`),
			want("a =>  (5/0) merged 1")},
		{"a framework that passes results on as the user's words", want(
			logged{id: "1", trace: "t", text: "a", input: 1}.span(),
			logged{id: "2", trace: "t", text: "a", input: 2, depth: 1, second: 1}.span(),
			logged{id: "3", parent: "2", trace: "t", text: "Observation", input: 2, second: 1}.span()),
			want("a =>  (1/0) +  (2/0) merged 1")},
		{"spans that are each other's parent", want(
			logged{id: "1", parent: "2", trace: "t", text: "a"}.span(),
			logged{id: "2", parent: "1", trace: "t", text: "a"}.span()),
			want("a =>  merged 1")},
		{"rounds whose request is missing", want(
			logged{id: "1", trace: "s", text: "a", last: true}.liteLLM(),
			logged{id: "2", trace: "t", text: "a", tool: "other"}.liteLLM(),
			logged{id: "3", trace: "u", text: "a", depth: 1, second: 1, input: 1}.liteLLM(),
			logged{id: "4", trace: "v", text: "a", depth: 3, second: 2, last: true}.liteLLM()),
			want("a => ", "a =>  (1/0) + end", "a => end")},
		{"history that the provider stores", want(stored("x", "", `"a"`, 0), stored("y", "x", result, 1),
			stored("z", "y", result, 2)),
			want("a => x + y + z")},
	} {
		t.Run(tc.name, func(t *testing.T) {
			for range 2 {
				got := bill(readText(t, options{}, lines(tc.calls...)))
				if slices.Sort(got); !slices.Equal(got, tc.want) {
					t.Errorf("got %q, want %q", got, tc.want)
				}
				checkInvariants(t, options{}, lines(tc.calls...))
				slices.Reverse(tc.calls)
			}
		})
	}
}

func TestARoundHoldsWhatItAdded(t *testing.T) {
	var calls []string
	for _, depth := range []int{3, 1, 0} {
		calls = append(calls, logged{id: fmt.Sprint(depth), text: "a", depth: depth, second: depth,
			last: depth == 3}.liteLLM())
	}
	request := readText(t, options{}, lines(calls...))[0].Requests[0]
	rounds := want("assistant:<call 0 f > | tool:<result  r0> => assistant:<call 1 f >",
		"assistant:<call 1 f > | tool:<result  r1> | assistant:<call 2 f > | tool:<result  r2> => assistant:end")
	if got := describeRounds(request); !slices.Equal(got, rounds) ||
		request.Recorded.Rounds[1].Time.Unix() != 1700000003 {
		t.Errorf("got %q", got)
	}
}

func TestAConversationComesInOrderOfTime(t *testing.T) {
	call := func(text string, second int) string {
		return logged{id: text, trace: "t", text: text, second: second}.liteLLM()
	}
	folder(t, "1.jsonl", lines(call("c", 3), call("b", 2)), "2.jsonl", chat("x"), "3.jsonl", call("a", 1))
	records := read(t, options{}, ".")
	expectBill(t, records, "a => ", "b => ", "x", "c => ")
	if first := records[0]; first.File != "3.jsonl" || !first.OpensConversation || tally(records).conversations != 2 {
		t.Errorf("got %+v and %+v", first, tally(records))
	}
	piped := read(t, options{Stdin: strings.NewReader(call("a", 1))}, "1.jsonl", "-")
	expectBill(t, piped, "a => ", "b => ", "c => ")
}

// Requests share three texts, and calls are repeated, wrapped, shuffled and dealt into files.
func TestCallsJoinInAnyOrder(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		var calls, expected []string
		for i := range 30 {
			c := logged{text: fmt.Sprint("q", random.IntN(3)), trace: fmt.Sprint("t", i), second: random.IntN(5)}
			// Either the trace or the tool call's id ties the calls together.
			ownTraces := random.IntN(2) == 0
			if ownTraces {
				c.tool = fmt.Sprint(i, "-")
			}
			line, merged := c.text+" =>", 0
			for rounds := random.IntN(4); c.depth <= rounds; c.depth++ {
				c.id, c.input = fmt.Sprint(i, ".", c.depth), 10*i+c.depth+1
				c.second, c.last = c.second+1, c.depth == rounds
				if ownTraces {
					c.trace = c.id
				}
				wrapper, child := c, c
				wrapper.id, child.parent = "w"+c.id, "w"+c.id
				bare := child
				bare.text = ""
				copies := [][]string{{c.liteLLM()}, {c.liteLLM(), c.liteLLM()},
					{wrapper.span(), child.span(), child.span()},
					{wrapper.span(), bare.span()}}[random.IntN(4)]
				calls, merged = append(calls, copies...), merged+len(copies)-1
				line += map[bool]string{true: " +"}[c.depth > 0] + map[bool]string{true: " end", false: " "}[c.last]
				line += fmt.Sprintf(" (%d/0)", c.input)
			}
			if merged > 0 {
				line += fmt.Sprint(" merged ", merged)
			}
			expected = append(expected, line)
		}
		random.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
		folder(t, "1.jsonl", lines(calls[:20]...), "2.jsonl", lines(calls[20:30]...), "3.jsonl", lines(calls[30:]...))
		whole := read(t, options{}, ".")
		if got := slices.Sorted(slices.Values(bill(whole))); !slices.Equal(got,
			slices.Sorted(slices.Values(expected))) {
			t.Fatalf("seed %d: got\n%q\nwant\n%q", seed, got, slices.Sorted(slices.Values(expected)))
		}
		for shards := 2; shards <= 4; shards++ {
			sameRecords(t, readShards(t, shards, "."), whole)
		}
		for i, record := range read(t, options{UserTextOnly: true}, ".") {
			if len(describeRounds(record.Requests[0])) != len(describeRounds(whole[i].Requests[0])) {
				t.Fatalf("seed %d: UserTextOnly changes the rounds of record %d", seed, i+1)
			}
		}
	}
}

func TestMoreCallsThanMemoryHolds(t *testing.T) {
	const copies = 40_000
	round := logged{id: "2", text: "a", depth: 1, second: 1, last: true}.liteLLM()
	text := round + "\n" + strings.Repeat(liteLLM(`"id":"1","messages":"a"`)+"\n", copies)
	expectBill(t, readText(t, options{}, text), fmt.Sprint("a =>  + end merged ", copies-1))
}
