//go:build live

package cmd

import (
	"fmt"
	"testing"
)

// This shows that answers, verdicts and the journal pass through a real server, not that the grader is any good.
func TestRealServerGrades(t *testing.T) {
	p := realServer(t, "/api/chat")
	p.write("traffic.jsonl",
		`{"messages": [{"role": "user", "content": "Name a colour."}, {"role": "assistant", "content": "Teal."}]}`)
	const verdict = "{type: object, required: [better_answer], properties: {better_answer: {enum: [A, B, tie]}}}"
	p.write("routerctl.yaml", fmt.Sprintf(`endpoints:
  chat: {url: %[1]q, model: chat, max_tokens: 12, timeout: 5m}
  judge: {url: %[1]q, model: chat, max_tokens: 48, timeout: 5m, params: {options: {temperature: 0}, format: %[2]s}}
`, p.server.URL, verdict))

	const flags = "--grader judge --recorded-by code --journal @j"
	first := p.grade("--live=chat,judge "+flags, "model-labelled by judge", "of 1 pair")
	if first.requests != 3 || first.lines[0].Scores["chat"] == nil || first.lines[0].Tokens["chat"].Output < 1 {
		t.Errorf("%d calls gave\n%s%s", first.requests, first.stdout, first.stderr)
	}
	if second := p.grade(flags); second.requests != 0 || second.stdout != first.stdout {
		t.Errorf("the journal took %d calls to give\n%s", second.requests, second.stdout)
	}
}
