package transcript_test

import (
	"fmt"
	"strings"
	"testing"
)

const toolRequestType, toolResponseType = "_tool_request_event", "_tool_response_event"

func askFor(tool string) string {
	return `{"model":"m","tool_calls":[{"id":"c","function":{"name":"` + tool + `","arguments":{}}}]}`
}

func resultOf(toolRequest, result string) string {
	return `{"request_id":"` + toolRequest + `","responses":{"c":` + result + `}}`
}

// after is a record of the Event Log that names the event before it.
func after(parent, kind, id, attributes string) string {
	return strings.Replace(flat(kind, id, attributes), "{", `{"upstreamEventId":"`+parent+`",`, 1)
}

// roundsOf gives each request's text, followed by the tools' results in its rounds.
func roundsOf(t *testing.T, log ...string) (rounds, caveats string) {
	t.Helper()
	checkInvariants(t, options{}, lines(log...))
	var out []string
	for _, record := range readText(t, options{}, lines(log...)) {
		text := record.Skipped
		for _, request := range record.Requests {
			text = request.LastUserMessage().Text()
			if request.Recorded == nil {
				continue
			}
			for _, round := range request.Recorded.Rounds {
				text += " " + describeMessage(round.Added[len(round.Added)-1])
			}
		}
		out = append(out, text)
		caveats += record.Caveat
	}
	return strings.Join(out, ", "), caveats
}

func TestEveryShapeOfAToolsResult(t *testing.T) {
	for result, want := range map[string]string{
		`"bare"`:                        "<result c bare>",
		`{"success":true,"order":7}`:    `<result c {"success":true,"order":7}>`,
		`{"result":[1],"success":true}`: "<result c [1]>",
		`{"result":null,"success":false,"error":"down"}`:          "<result c down>",
		`{"blocks":[{"type":"text","text":"r"}],"success":false}`: "<result c r>",
		`{"result":{"truncatedString":"ab..."},"success":true}`:   "<result c ab> cut: …max-string-length…",
	} {
		got, _ := roundsOf(t, request("1", "a"),
			after("1", toolRequestType, "2", askFor("f")),
			after("2", toolResponseType, "3", resultOf("2", result)), response("1", "x"))
		if !matches(got, "a tool:"+want) {
			t.Errorf("%s gives %s, want %s", result, got, want)
		}
	}
}

func TestARoundThatARecoveryRepeatsCountsOnce(t *testing.T) {
	round := func(parent, id, result string) string {
		return after(parent, toolRequestType, id, askFor("f")) + "\n" +
			after(id, toolResponseType, id+"-done", resultOf(id, `"`+result+`"`))
	}
	const want = "a tool:<result c one> tool:<result c two>"
	a, one, two := request("1", "a"), round("1", "2", "one"), round("2-done", "3", "two")
	for name, log := range map[string][]string{
		"with the same ids": {a, one, a, one, two},
		"with new ids":      {a, round("1", "8", "lost"), round("8-done", "9", "lost"), a, one, two},
	} {
		if got, _ := roundsOf(t, append(log, response("1", "x"))...); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRoundsOfALogWithNoParents(t *testing.T) {
	ask := func(id string) string { return nested(requestType, id, chat(id)) }
	answer := func(id string) string { return nested(responseType, id+"-answer", `{"request_id":"`+id+`"}`) }
	onSubtask := func(n int, record string) string { return fmt.Sprintf(`{"subtaskId":%d,%s`, n, record[1:]) }
	call, result := nested(toolRequestType, "t", askFor("f")), nested(toolResponseType, "u", resultOf("t", `"r"`))
	for name, tc := range map[string]struct {
		log     []string
		want    string
		guessed bool
	}{
		"the other came later": {
			[]string{ask("a"), call, ask("b"), result, answer("b"), answer("a")}, "a tool:<result c r>, b", false},
		"the other was answered meanwhile": {
			[]string{ask("a"), ask("b"), call, answer("a"), result, answer("b")}, "a, b tool:<result c r>", false},
		"the other is on another subtask": {
			[]string{onSubtask(0, ask("a")), onSubtask(1, ask("b")), onSubtask(1, call), onSubtask(1, result),
				answer("a"), answer("b")}, "a, b tool:<result c r>", false},
		"it could be either": {
			[]string{ask("a"), ask("b"), call, result, answer("b"), answer("a")}, "a tool:<result c r>, b", true},
		"it is neither": {
			[]string{ask("a"), answer("a"), call, result}, "a, tool rounds whose request is not in the log…", false},
	} {
		got, caveats := roundsOf(t, tc.log...)
		if !matches(got, tc.want) || strings.Contains(caveats, "does not say which request") != tc.guessed {
			t.Errorf("%s: got %s with the caveat %q, want %s", name, got, caveats, tc.want)
		}
	}
}

func TestAResultKeepsItsCachedAndReasoningTokens(t *testing.T) {
	answer := flat(responseType, "2", `{"request_id":"1","response":{"usage":{"prompt_tokens":90,"completion_tokens":9,`+
		`"prompt_token_details":{"cached_tokens":60},"completion_token_details":{"reasoning_tokens":4}}}}`)
	got := readText(t, options{}, lines(request("1", "a"), answer))[0].Requests[0].Recorded.Usage
	if got.Input != 90 || got.Output != 9 || got.CachedInput != 60 || got.Reasoning != 4 {
		t.Errorf("got %+v", got)
	}
}
