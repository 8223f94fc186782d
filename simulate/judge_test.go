package simulate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"routerctl/simulate"
)

func judged(args string) string {
	return "candidate_descriptions: {lite: small talk, pro: hard code}, strategy_type: llm_judge, strategy_args: {judge_model: j, " + args + "}"
}

const (
	saysPro   = `j: {reply: '{"model": "pro"}'}`
	whole     = `{"judge_model":"j"}`
	truncated = `{"judge_context_truncated":true,"judge_model":"j"}`
)

func TestWhatTheJudgeIsSent(t *testing.T) {
	repeat, lease := strings.Repeat, map[string]any{"doc": "lease"}
	rows := []row{
		{name: "R13", router: judged(`prompt_template: "Options:\n{candidates}Go {x}"`), request: withArgs(map[string]any{"x": 1}, user("hi")),
			want: want{"judge messages": 2, "system": "Options:\n- lite: small talk\n- mid\n- pro: hard code\nGo {x}", "text": "USER: hi"}},
		{name: "R14", request: chat(sys("be brief"), user("one"), assistant("two"), user("three")), want: want{"text": "SYSTEM: be brief\nUSER: one\nASSISTANT: two\nUSER: three"}},
		{name: "R15", agent: prompt("Audit: {doc}"), lite: "prompt: p", request: withArgs(lease, user("")), want: want{"text": "USER: Audit: lease"}},
		{name: "R16", agent: prompt("Audit: {doc}"), lite: "prompt: p", request: withArgs(lease, sys("be brief"), user("now")), want: want{"text": "USER: Audit: lease\nSYSTEM: be brief\nUSER: now"}},
		{name: "R17", agent: prompt("Audit"), pro: "prompt: p", request: chat(user("hi")), want: want{"text": "USER: hi"}},
		{name: "R18", agent: prompt("{a} {b} {{a}} { a } {c}."), lite: "prompt: p", request: withArgs(map[string]any{"a": "{b}", "c": nil}), want: want{"text": "USER: {b} {b} {{b}} { a } ."}},
		{name: "R19", request: withArgs(lease, sys("be brief"), user("")), want: want{"text": "SYSTEM: be brief\nRequest arguments:\ndoc: lease"}},
		{name: "R20", request: withArgs(map[string]any{"query": "q", "lang": nil}, user("")), want: want{"text": "Request arguments:\nlang: null\nquery: q"}},
		{name: "R21", request: withArgs(lease, user("hi")), want: want{"text": "USER: hi"}},
		{name: "R22", only: old, request: toolRound("{}"), want: want{"text": "USER: rain?\nTOOL: dry"}},
		{name: "R23", only: newest, request: toolRound("{}"), want: want{
			"text": "USER: rain?\nASSISTANT: \nTool call {\"call_id\":\"c1\",\"name\":\"sky\",\"input\":{}}\n\nTOOL: Tool result {\"call_id\":\"c1\",\"is_error\":false}:\ndry"}},
		{name: "R24", only: newest, request: withArgs(lease, blocks(simulate.User, image)), want: want{"text": "USER: <image>"}},
		{name: "R25", router: judged("max_context_chars: 30"), request: chat(sys("frame"), user(repeat("x", 200)), user("now?")), want: want{"text": "SYSTEM: frame\nUSER: now?", "metadata": truncated}},
		{name: "R26", router: judged("max_context_chars: 20"), request: chat(sys("frame"), user(repeat("a", 10)), assistant(repeat("b", 50)), user("now?")),
			want: want{"text": "SYSTEM: frame\nUSER: aaaaaaaaaa\nUSER: now?", "metadata": truncated}},
		{name: "R27", router: judged("max_context_chars: 10"), agent: prompt(repeat("p", 40)), lite: "prompt: p", request: chat(user(repeat("x", 200)), user("now?")),
			want: want{"text": "USER: " + repeat("p", 40) + "\nUSER: now?", "metadata": truncated}},
		{name: "R28", router: judged("max_context_chars: 10"), request: chat(sys(repeat("s", 30)), user(repeat("u", 30))),
			want: want{"text": "SYSTEM: " + repeat("s", 30) + "\nUSER: " + repeat("u", 30), "metadata": whole}},
		{name: "R29", router: judged("max_context_chars: 6"), request: chat(user("😀😀"), user("ok")), want: want{"text": "USER: 😀😀\nUSER: ok", "metadata": whole}},
		{name: "R29 one less", router: judged("max_context_chars: 5"), request: chat(user("😀😀"), user("ok")), want: want{"text": "USER: ok", "metadata": truncated}},
		{name: "R30", request: chat(user(repeat("x", 150000))), want: want{"text": "USER: " + repeat("x", 150000), "metadata": whole}},

		{name: "dropping an empty message is truncation", router: judged("max_context_chars: 1"), request: chat(user(""), user("now?")), want: want{"metadata": truncated}},
		{name: "a Python anchor's prompt is not seen", agent: prompt("Audit"), lite: "prompt: p, type: python", request: chat(user("hi")), want: want{"text": "USER: hi"}},
		{name: "nor is that of an anchor that cannot load", lite: "prompt: missing", request: chat(user("hi")), want: want{"text": "USER: hi", "final": "pro"}},
		{name: "nor an inline prompt", lite: "prompt: {template: Audit}", request: chat(user("hi")),
			want: want{"text": "USER: hi", "final": "pro"}},
		{name: "values print as in Java", agent: prompt("{a} {b} {c} {d} {e}"), lite: "prompt: p",
			request: withArgs(map[string]any{"a": 1.0, "b": json.RawMessage("1e7"), "c": 0.0001, "d": []any{1, "x", nil}, "e": json.RawMessage(`{"k":"v","j":[true]}`)}),
			want:    want{"text": "USER: 1.0 1.0E7 1.0E-4 [1, x, null] {k=v, j=[true]}"}},
		{name: "colliding keys keep their order", request: simulate.Request{PromptArgs: map[string]any{"a": 1, "e": 2}, PromptArgOrder: []string{"e", "a"}},
			want: want{"text": "Request arguments:\ne: 2\na: 1"}},
	}
	for i := range rows {
		if rows[i].fakes = saysPro; rows[i].router == "" {
			rows[i].router = judged("")
		}
	}
	runRows(t, rows)
}

func TestTheJudgesVerdict(t *testing.T) {
	var rows []row
	replies := func(name string, expected want, texts ...string) {
		for _, reply := range texts {
			rows = append(rows, row{name: name, fakes: fmt.Sprintf("j: {reply: %q}", reply), retries: 2, policy: "RETRY", want: expected})
		}
	}
	pro := want{"events": "pro/llm_judge"}
	abstains := want{"events": "lite/default", "reason": "judge verdict was not a candidate name", "metadata": whole, "calls": "j lite"}
	replies("R31", want{"events": "pro/llm_judge", "reason": "llm judge verdict", "score": "null", "metadata": whole, "ids": "[judge:r route:r chat:r:pro]", "basis": "scripted"}, `{"model": "pro"}`)
	replies("R32", want{"events": "mid/llm_judge"}, "\n mid ")
	replies("R33", abstains, "I would go with pro")
	replies("R34", abstains, `{"model": "ultra"}`)
	replies("R35", abstains, `not {"model":"mid"} but {"model":"pro"}`)
	replies("R36", pro, `{"model":"pro"}, again {"model":"pro"}`, `form {"model":"NAME"}, so {"model":"pro"}`)
	replies("R37", abstains, "Pro", `"pro"`, "pro.", `{"Model":"pro"}`, `{'model':'pro'}`, "\u00a0pro", "")
	replies("R38", pro, "{\"model\" :\n\" pro \"}", `"model":"pro",,,`, "```json\n{\"model\": \"pro\"}\n```", "\"model\"\v:\"pro\"")

	logged := func(judge string, candidates ...string) simulate.Request {
		return simulate.Request{Recorded: &simulate.Recording{Events: []simulate.Event{{
			Candidates: candidates, SelectedModel: "mid", Source: simulate.FromJudge, DecisionMS: new(412.5),
			Metadata: map[string]any{"judge_model": judge, "judge_prompt_tokens": 88.0, "judge_completion_tokens": "6"},
		}}}}
	}
	rows = append(rows, []row{
		{name: "R39", fakes: "j: {reply: pro, tokens: {input: 40, output: 5}}", want: want{"metadata": `{"judge_completion_tokens":5,"judge_model":"j","judge_prompt_tokens":40}`}},
		{name: "R40", request: logged("j", "lite", "mid", "pro"), want: want{"metadata": whole, "events": "mid/llm_judge", "basis": "recorded", "event 1 ms": "412.5"}},
		{name: "R41", retries: 1, policy: "RETRY", fakes: "j: {reply: pro, fail: {attempts: 1}}", want: want{"events": "pro/llm_judge", "retries": 1, "event 1 ms": "1000"}},
		{name: "R42 FAIL", only: old, retries: 2, fakes: "j: {fail: {}}", want: want{"job fails": true, "calls": "j", "events": ""}},
		{name: "R42 RETRY", only: old, retries: 2, policy: "RETRY", fakes: "j: {fail: {}}", want: want{"job fails": true, "calls": "j j j", "events": ""}},
		{name: "R43", only: old, retries: 2, policy: "ignore", fakes: "j: {fail: {error: boom}}", want: want{"calls": "j lite", "events": "lite/default", "reason": "judge call failed: j: boom", "final": "lite"}},
		{name: "R43 time-out", only: old, policy: "IGNORE", fakes: "j: {fail: {timeout: true}}", want: want{"calls": "j lite", "events": "lite/default"}},
		{name: "R44", only: newest, router: judged("") + ", fallback: true", fakes: "j: {fail: {}}", want: want{"status": "failed", "job fails": false, "events": "", "calls": "j"}},
		{name: "R44 length", only: newest, router: judged("") + ", fallback: true", fakes: "j: {reply: pro, finish_reason: length}", want: want{"status": "failed", "events": "", "calls": "j"}},

		{name: "no verdict is unknown, even under IGNORE", policy: "IGNORE", want: want{"status": "unknown", "selected": "", "why": "no verdict from the judge 'j'"}},
		{name: "another judge's verdict is not used", request: logged("k", "lite", "mid", "pro"), want: want{"status": "unknown"}},
		{name: "nor is one among other candidates", request: logged("j", "lite", "mid"), want: want{"status": "unknown"}},
		{name: "a reply by pattern", fakes: "j: {reply: lite, cases: [{match: 'USER: .*sql', reply: pro}]}", request: chat(user("my SQL")), want: pro},
	}...)
	for i := range rows {
		if rows[i].router == "" {
			rows[i].router = judged("")
		}
	}
	runRows(t, rows)
}

type modelFunc func(context.Context, *simulate.Call) (simulate.Reply, error)

func (f modelFunc) Chat(ctx context.Context, call *simulate.Call) (simulate.Reply, error) {
	return f(ctx, call)
}

func TestR45CancellationStopsTheWork(t *testing.T) {
	for _, profile := range []string{old, newest} {
		for _, policy := range []string{"FAIL", "RETRY", "IGNORE"} {
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			sim := row{router: judged("") + ", fallback: true", retries: 3, policy: policy, options: func(o *simulate.Options) {
				o.Model = modelFunc(func(ctx context.Context, _ *simulate.Call) (simulate.Reply, error) {
					calls++
					cancel()
					return simulate.Reply{}, ctx.Err()
				})
			}}.simulator(t, profile)
			result, err := sim.Route(ctx, chat(user("hi")))
			if !errors.Is(err, context.Canceled) || calls != 1 || result.Events() != nil {
				t.Errorf("%s %s: error %v after %d calls, with events %v", profile, policy, err, calls, result.Events())
			}
		}
	}
}
