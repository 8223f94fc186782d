package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"routerctl/simulate"
)

// describeRounds gives a line for each round: what it added, and its reply.
func describeRounds(request simulate.Request) []string {
	if request.Recorded == nil {
		return nil
	}
	var out []string
	for _, round := range request.Recorded.Rounds {
		recorded := &simulate.Recording{Reply: round.Reply}
		out = append(out, describeRequest(simulate.Request{Messages: round.Added, Recorded: recorded}))
	}
	return out
}

func TestRoundsOfAConversation(t *testing.T) {
	var messages []string
	for _, word := range strings.Fields("user:a assistant:1 tool:2 tool:3 assistant:4 tool:5 assistant:6 " +
		"user:b assistant:7 user:c assistant:8 tool:9 assistant:10 tool:11") {
		role, text, _ := strings.Cut(word, ":")
		messages = append(messages, `{"role":"`+role+`","content":"`+text+`"}`)
	}
	text := `{"tools":[ {"name": "f"} ],"timestamp":1700000000,"messages":[` + strings.Join(messages, ",") + `]}`
	want := [][]string{
		{"assistant:1 | tool:<result  2> | tool:<result  3> => assistant:4",
			"assistant:4 | tool:<result  5> => assistant:6"},
		nil,
		{"assistant:8 | tool:<result  9> => assistant:10"},
	}
	whole := readText(t, options{}, text)[0].Requests
	lazy := readText(t, options{UserTextOnly: true}, text)[0].Requests
	for i := range want {
		if got := describeRounds(whole[i]); !slices.Equal(got, want[i]) {
			t.Errorf("turn %d has the rounds %q, want %q", i+1, got, want[i])
		}
		if got := len(describeRounds(lazy[i])); got != len(want[i]) {
			t.Errorf("turn %d has %d rounds under UserTextOnly, want %d", i+1, got, len(want[i]))
		}
		if whole[i].Tools != `[{"name":"f"}]` || whole[i].Time.Unix() != 1700000000 {
			t.Errorf("turn %d has the tools %s and the time %v", i+1, whole[i].Tools, whole[i].Time)
		}
	}
	last := readText(t, options{LastTurn: true}, text)[0].Requests
	if got := describeRounds(last[0]); len(last) != 1 || !slices.Equal(got, want[2]) {
		t.Errorf("the last turn has the rounds %q", got)
	}
}
