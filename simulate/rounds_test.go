package simulate_test

import (
	"testing"

	"routerctl/simulate"
)

// withRounds is a request whose recording shows two tool rounds, the last of which gave this reply.
func withRounds(last simulate.Message) simulate.Request {
	calling := func(input string) simulate.Message {
		use := &simulate.ToolUse{Name: "find", Input: []byte(input)}
		return blocks(simulate.Assistant, simulate.Block{Type: simulate.ToolCallBlock, Tool: use})
	}
	found := simulate.NewMessage(simulate.Tool, "found")
	first, second := calling(`{"page":1}`), calling(`{"page":2}`)
	request := chat(user("hello"))
	request.Recorded = &simulate.Recording{Reply: first, Rounds: []simulate.Round{
		{Added: []simulate.Message{first, found}, Reply: second},
		{Added: []simulate.Message{second, found}, Reply: last},
	}}
	return request
}

func TestToolRounds(t *testing.T) {
	const (
		rules    = "strategy_type: rule_based, fallback: true"
		judge    = "strategy_type: llm_judge, strategy_args: {judge_model: j}"
		tiers    = "escalation_tiers: [lite, pro]"
		downLate = "lite: {fail: {tool_round: 2}}"
	)
	done := withRounds(assistant("done"))
	rows := []row{
		{name: "the judge is asked once", router: judge, fakes: "j: {reply: pro}", request: done, want: want{
			"calls": "j pro pro pro", "ids": "[judge:r route:r chat:r:pro chat chat]", "events": "pro/llm_judge",
		}},
		{name: "rounds follow a fallback", router: rules, fakes: "lite: {fail: {}}", request: done, want: want{
			"calls": "lite mid mid mid", "final": "mid", "events": "lite/default mid/fallback",
		}},
		{name: "no fallback in a round", only: release, router: rules, fakes: downLate, request: done, want: want{
			"calls": "lite lite lite", "status": "failed", "final": "", "job fails": false, "fallback attempted": false,
		}},
		{name: "the job fails", only: old, router: rules, fakes: downLate, request: done, want: want{"job fails": true}},
		{name: "the request is dropped", only: old, policy: "IGNORE", router: rules, fakes: downLate, request: done,
			want: want{"status": "dropped"}},
		{name: "the fallback event outlives a later failure", router: rules, request: done,
			fakes: "lite: {fail: {}}, mid: {fail: {tool_round: 1}}",
			want:  want{"status": "failed", "events": "lite/default mid/fallback"}},
		{name: "a round is retried", only: release, retries: 1, router: rules, request: done,
			fakes: "lite: {fail: {tool_round: 2, attempts: 1}}",
			want:  want{"status": "ok", "retries": 1, "waits": "0s 0s 0s 1s"}},
		{name: "first attempts are those of the first round", only: release, retries: 1, router: rules, request: done,
			fakes: "lite: {fail: {attempts: 1}}", want: want{"status": "ok", "retries": 1}},
		{name: "a round escalates", only: newest, router: tiers, lite: "tools: [find]", request: withRounds(assistant("")),
			want: want{"ids": "[route:r chat:r:lite chat chat chat:r:pro]", "final": "pro", "source": "escalation"}},
	}
	for i := range rows {
		rows[i].options = func(options *simulate.Options) { options.Rounds = options.Model }
	}
	optedOut := row{name: "without Options.Rounds", router: rules, request: done, want: want{"calls": "lite"}}
	runRows(t, append(rows, optedOut))
}
