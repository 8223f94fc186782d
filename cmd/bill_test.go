package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"routerctl/internal/render"
	"routerctl/internal/summary"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

// In billPlan a refund goes to big, at $10 a million tokens in, $1 cached and
// $50 out. All else goes to small, at $1 in and $2 out.
const (
	billPlan   = "testdata/bill/plan.yaml"
	billPrices = "testdata/bill/prices.json"
)

func loggedCalls(name string) string {
	return filepath.Join(testenv.Root(), "simulate", "transcript", "testdata", "calls", name)
}

// billOf simulates with billPrices, unless args name others, and checks the summary against its schema.
func billOf(t *testing.T, args ...string) *summary.Summary {
	t.Helper()
	output := succeed(t, append([]string{"simulate", "--prices", billPrices, "--format", "json"}, args...)...)
	wantSchema(t, "summary", output)
	var bill summary.Summary
	if err := json.Unmarshal([]byte(output), &bill); err != nil {
		t.Fatal(err)
	}
	return &bill
}

func wantSchema(t *testing.T, name, text string) {
	t.Helper()
	document, err := plan.ParseNode(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range schema.Check(name, document) {
		t.Error(fault)
	}
}

func wantDollars(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is $%v, want $%v", what, got, want)
	}
}

// costLines spells each line as "model kind calls input/output basis".
func costLines(bill *summary.Summary) string {
	var lines []string
	for _, l := range bill.Cost.Lines {
		line := fmt.Sprintf("%s %s %d %d/%d %s", l.Model, l.Kind, l.Calls, l.InputTokens, l.OutputTokens, l.Tokens)
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func hasCaveat(bill *summary.Summary, part string) bool {
	return slices.ContainsFunc(bill.Caveats, func(caveat string) bool { return strings.Contains(caveat, part) })
}

func TestEachCallIsBilledOnceAtItsRate(t *testing.T) {
	for _, test := range []struct {
		file                     string
		requests, rounds, merged int
		dollars                  float64
	}{
		{"tool-result.jsonl", 1, 1, 0, 0.02052},
		{"later-round.jsonl", 1, 1, 0, 0.03},
		{"langfuse-wrappers.json", 1, 0, 2, 0.015},
		{"logged-twice.jsonl", 1, 0, 1, 0.015},
		{"console-anthropic-1-call.json", 1, 0, 1, 0.03225},
		{"llmetry-anthropic-6-calls.jsonl", 6, 0, 6, 0.19355},
		{"pydantic-cache.jsonl", 1, 0, 0, 0.024},
		{"one-hour-cache.jsonl", 1, 0, 0, 0.195},
	} {
		t.Run(test.file, func(t *testing.T) {
			bill := billOf(t, billPlan, loggedCalls(test.file))
			got := []int{bill.Requests, bill.ToolRounds, bill.Merged, bill.Unreadable}
			if want := []int{test.requests, test.rounds, test.merged, 0}; !slices.Equal(got, want) {
				t.Errorf("requests, rounds, merged and unreadable are %v, want %v", got, want)
			}
			wantDollars(t, "the total", bill.Cost.Total.Amount, test.dollars)
			wantDollars(t, "always big", bill.Cost.Always["big"].Amount, test.dollars)
		})
	}
}

func TestAToolRoundIsNotJudgedAgain(t *testing.T) {
	bill := billOf(t, "testdata/bill/judge.yaml", loggedCalls("later-round.jsonl"), "--reply", "judge=big")
	want := "big answer 1 1000/100 recorded, big tool_round 1 1000/100 recorded, judge judge 1 96/1 estimated"
	if got := costLines(bill); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	wantDollars(t, "the total", bill.Cost.Total.Amount, 0.030098)
	wantDollars(t, "the recording", bill.Baseline.Cost.Amount, 0.03)
	wantDollars(t, "its tool round", bill.Baseline.ToolRoundCost.Amount, 0.015)
	wantDollars(t, "always small", bill.Cost.Always["small"].Amount, 0.0024)
	wantDollars(t, "the recorded part", bill.Cost.Shares["recorded"]*0.030098, 0.03)
}

func TestAnEstimateCountsToolsAndTheirResults(t *testing.T) {
	conversation := `{"messages": [{"role": "user", "content": "12345678"},
		{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}]},
		{"role": "tool", "tool_call_id": "1", "content": "` + strings.Repeat("x", 400) + `"},
		{"role": "assistant", "content": "12345678"}],
		"tools": [{"name": "` + strings.Repeat("y", 187) + `"}]}`
	bill := billOf(t, billPlan, scratchFile(t, "chat.json", conversation))
	// 3 for the call, 6 for the question and 50 for the tools; then 5 for the tool call and 104 for its result.
	if got, want := costLines(bill), "small answer 1 59/1 estimated, small tool_round 1 168/2 estimated"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestATraceLogsRoundsAreExactOnlyWithItsLLMRecords(t *testing.T) {
	const setting = "trace-log.targets: [{scope: ALL, level: VERBOSE}]"
	replay := func(log string) *summary.Summary {
		return billOf(t, fixture("helpdesk.yaml"), log, "--prices", fixture("prices.json"))
	}
	full := testenv.Data(t, "trace-log-0.4/event-tools-all.jsonl")
	exact := replay(full)
	want := "pro answer 1 210/24 recorded, pro tool_round 2 639/99 recorded"
	if got := costLines(exact); got != want || hasCaveat(exact, setting) {
		t.Errorf("got %s, with %q", got, exact.Caveats)
	}
	events := scratchFile(t, "events.jsonl", succeed(t, "simulate", fixture("helpdesk.yaml"), full, "--format", "events"))
	for _, log := range []string{testenv.Data(t, "trace-log-0.4/event-tools-default.jsonl"), events} {
		rough := replay(log)
		if rough.ToolRounds != 2 || !hasCaveat(rough, setting) || rough.Cost.Lines[0].Tokens != "estimated" {
			t.Errorf("%s: got %s, with %q", log, costLines(rough), rough.Caveats)
		}
		if ratio := rough.Cost.Total.Amount / exact.Cost.Total.Amount; math.Abs(ratio-1) > 0.2 {
			t.Errorf("%s: the estimate is %.2f times the recorded cost", log, ratio)
		}
		wantDollars(t, "the recording", rough.Baseline.Cost.Amount, rough.Cost.Total.Amount)
	}
}

func TestAnOutageInAToolRoundFailsItsRequestWithoutPrices(t *testing.T) {
	config := scratchFile(t, "routerctl.yaml", "fakes: {big: {fail: {tool_round: 1}}}")
	output := succeed(t, "simulate", billPlan, loggedCalls("tool-result.jsonl"), "--config", config)
	if !strings.Contains(output, "0 ok, 1 failed\n  with 1 tool round") {
		t.Errorf("got\n%s", output)
	}
}

func TestAFailedRequestsRoundsAreNoLossOfRouting(t *testing.T) {
	config := scratchFile(t, "routerctl.yaml", "fakes: {big: {fail: {tool_round: 1}}}")
	answered := scratchFile(t, "calls.jsonl", cachedCall("a", 0, "refund", ""))
	args := []string{billPlan, loggedCalls("later-round.jsonl"), answered, "--config", config}
	bill := billOf(t, args...)
	wantDollars(t, "the total", bill.Cost.Total.Amount, warmBig+0.015)
	wantDollars(t, "the failed request", bill.Cost.Unanswered.Amount, 0.015)
	output := succeed(t, append([]string{"simulate", "--prices", billPrices}, args...)...)
	if !strings.Contains(output, "$0.0240  the same") {
		t.Errorf("got\n%s", output)
	}
}

func TestEveryOutputShowsToolRoundsApart(t *testing.T) {
	log := loggedCalls("later-round.jsonl")
	for command, want := range map[string]string{
		"simulate PLAN LOG":                              "First rounds cost $0.0150, and tool rounds $0.0150.",
		"simulate PLAN LOG --format html":                "tool round</td>",
		"simulate PLAN LOG --format jsonl":               `"purpose":"tool_round","round":1`,
		"simulate PLAN LOG --format events":              `"type":"_tool_response_event"`,
		"explain PLAN --file LOG":                        "tool round 1",
		"diff PLAN NEW --transcripts LOG":                "In tool rounds: $0.0150 → $0.00120",
		"diff PLAN NEW --transcripts LOG --format json":  `"new": 0.0012`,
		"explain PLAN --file LOG --format json":          `"tool_rounds": 1`,
		"simulate NEW LOG --against PLAN --format jsonl": `"tool_round_cost":0.015`,
	} {
		args := append(strings.Fields(command), "--prices", billPrices)
		for i, arg := range args {
			if path := map[string]string{"PLAN": billPlan, "LOG": log}[arg]; path != "" {
				args[i] = path
			} else if arg == "NEW" {
				args[i] = editedPlan(t, "refund", "invoice")
			}
		}
		if output := succeed(t, args...); !strings.Contains(output, want) {
			t.Errorf("%s: no %q in\n%s", command, want, output)
		}
	}
}

func TestOnlyFirstRoundsAreCalledLive(t *testing.T) {
	p := newLiveProject(t)
	conversation, err := os.ReadFile(loggedCalls("tool-result.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	p.stdin = string(conversation)
	run := p.want("--live", 2, "lite")
	report := succeed(t, "report", scratchFile(t, "run.jsonl", run.stdout))
	if !strings.Contains(report, "Only first rounds are really called") {
		t.Errorf("got\n%s", report)
	}
}

// editedPlan writes billPlan with some texts replaced, each given before its replacement.
func editedPlan(t *testing.T, replacements ...string) string {
	t.Helper()
	original, err := os.ReadFile(billPlan)
	if err != nil {
		t.Fatal(err)
	}
	return scratchFile(t, "edited.yaml", strings.NewReplacer(replacements...).Replace(string(original)))
}

// BenchmarkALongConversation reports the time for four times the turns as a ratio: 4 is linear, 16 quadratic.
func BenchmarkALongConversation(b *testing.B) {
	judge, err := os.ReadFile("testdata/bill/judge.yaml")
	if err != nil {
		b.Fatal(err)
	}
	capped := filepath.Join(b.TempDir(), "plan.yaml")
	judge = bytes.Replace(judge, []byte("judge_model:"), []byte("max_context_chars: 2000, judge_model:"), 1)
	if err := os.WriteFile(capped, judge, 0o600); err != nil {
		b.Fatal(err)
	}
	replay := func(turns int) time.Duration {
		const turn = `, {"role": "user", "content": "Where is my parcel?"}, {"role": "assistant", "content": "On its way."}`
		conversation := `{"messages": [{"role": "system", "content": "Help."}` + strings.Repeat(turn, turns) + "]}"
		quiet := render.Terminal{Writer: io.Discard}
		a := &app{stdin: strings.NewReader(conversation), stdout: quiet, stderr: quiet}
		start := time.Now()
		code := a.run(b.Context(), []string{"simulate", capped, "-", "--reply", "judge=big", "--prices", billPrices})
		if code != exitDone {
			b.Fatalf("exit code %d", code)
		}
		return time.Since(start)
	}
	var short, long time.Duration
	for b.Loop() {
		short += replay(2000)
		long += replay(8000)
	}
	b.ReportMetric(long.Seconds()/short.Seconds(), "x-time")
}

func TestALoggedModelKeepsItsPriceWhenItsNameMovesOn(t *testing.T) {
	log := testenv.Data(t, "trace-log-0.4/event-tools-all.jsonl")
	prices := scratchFile(t, "routerctl.yaml", `prices: {models: {pro: {input: 1, output: 1}}}`)
	edited := editedPlan(t, "big", "pro", "name: r\n", "name: triage\n")
	if bill := billOf(t, edited, log, "--config", prices); bill.Baseline.Cost.Known || !bill.Cost.Total.Known {
		t.Errorf("the recording costs %v, and the plan %v", bill.Baseline.Cost, bill.Cost.Total)
	}
}
