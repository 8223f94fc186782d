package cmd

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/inspect"
	"routerctl/internal/testenv"
)

func inspected(t *testing.T, args ...string) *inspect.Report {
	t.Helper()
	output := succeed(t, append([]string{"inspect", "--format", "json"}, args...)...)
	wantSchema(t, "inspect", output)
	var report inspect.Report
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		t.Fatal(err)
	}
	return &report
}

func pricesFor(t *testing.T, models ...string) string {
	t.Helper()
	var entries []string
	for i, model := range models {
		entries = append(entries, fmt.Sprintf(`%q: {"input_cost_per_token": %de-6, "output_cost_per_token": %de-6,`+
			` "cache_read_input_token_cost": 1e-7}`, model, i+1, 4*i+5))
	}
	return scratchFile(t, "prices.json", "{"+strings.Join(entries, ",")+"}")
}

func TestInspectSpendsWhatSimulateSaysTheRecordingCost(t *testing.T) {
	agree := func(t *testing.T, planFile, prices, log string) {
		t.Helper()
		want := billOf(t, planFile, log, "--prices", prices, "--all-requests")
		got := inspected(t, log, "--prices", prices)
		if !got.Spend.Total.Known || got.Requests != want.Requests || got.ToolRounds != want.ToolRounds {
			t.Fatalf("%s: %+v, %d requests, %d rounds", log, got.Spend, got.Requests, got.ToolRounds)
		}
		wantDollars(t, log, got.Spend.Total.Amount, want.Baseline.Cost.Amount)
	}
	t.Run("calls", func(t *testing.T) {
		router := scratchFile(t, "router.yaml", "candidates: [gpt-4o, other]\nstrategy_type: rule_based\n"+
			"default_model: gpt-4o\nstrategy_args: {rules: {other: refund}}\n")
		for _, name := range []string{"later-round", "logged-twice", "one-hour-cache", "pydantic-cache"} {
			agree(t, router, pricesFor(t, "gpt-4o", "other"), loggedCalls(name+".jsonl"))
		}
	})
	t.Run("trace logs", func(t *testing.T) {
		for _, name := range []string{"event-tools-all.jsonl", "event-tools-default.jsonl"} {
			log := filepath.Join(testenv.Root(), "simulate/transcript/testdata/trace-log", name)
			agree(t, fixture("helpdesk.yaml"), fixture("prices.json"), log)
		}
		judged := filepath.Join(testenv.Root(), "simulate/transcript/testdata/trace-log/chat-judge.jsonl")
		agree(t, fixture("helpdesk-judge.yaml"), fixture("prices.json"), judged)
	})
	t.Run("conversations", func(t *testing.T) {
		traffic, prices := generatedTraffic(t, 1), fixture("prices.json")
		want := billOf(t, fixture("helpdesk.yaml"), traffic, "--prices", prices).Cost.Always["pro"]
		got := inspected(t, traffic, "--prices", prices, "--model", "qwen3:32b").Spend
		wantDollars(t, "always pro", got.Total.Amount, want.Amount)
	})
}

func TestInspectFindsTheIDOfAModelThatAnswersLater(t *testing.T) {
	log := scratchFile(t, "job.log", requestsTo("big", 0, 2, "Hello there")+
		`{"eventId":"r","eventType":"_chat_response_event","eventAttributes":{"request_id":"e1","response":`+
		`{"role":"assistant","content":"Hi","extra_args":`+
		`{"model_name":"gpt-4o","promptTokens":90,"completionTokens":9}}}}`+"\n")
	got := inspected(t, log, "--prices", pricesFor(t, "gpt-4o"))
	if model := got.Models["gpt-4o"]; len(got.Models) != 1 || model.Calls != 2 || model.Tokens != "mixed" {
		t.Fatalf("models: %v", slices.Collect(maps.Keys(got.Models)))
	}
	wantDollars(t, "both calls", got.Spend.Total.Amount, (90+10)*1e-6+(9+1)*5e-6)

	unpriced := inspected(t, log, "--prices", pricesFor(t, "a/gpt-4o", "b/gpt-4o"))
	if unpriced.Spend.Total.Known || unpriced.Models["gpt-4o"].Cost.Known || unpriced.Spend.Measure != inspect.InTokens {
		t.Errorf("a model with two providers' prices costs %+v", unpriced.Spend)
	}
}

func TestInspectDoesNotDependOnJobs(t *testing.T) {
	var traffic strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&traffic, `{"prompt": "topic%d word%d %s", "team": "t%d"}`+"\n", i%7, i, strings.Repeat("x ", i%90), i%3)
	}
	file := scratchFile(t, "many.jsonl", traffic.String())
	run := func(jobs string) string {
		return succeed(t, "inspect", file, "--prices", fixture("prices.json"), "--model", "qwen3:32b", "--jobs", jobs)
	}
	if one, many := run("1"), run("8"); one != many || !strings.Contains(one, "a sample of 5,000 requests") {
		t.Errorf("one job:\n%s\nmany:\n%s", one, many)
	}
}

func TestInspectsNextCommandsWorkWhenPasted(t *testing.T) {
	const table = "date;it's $(the) text\n2026-01-01;old\n2026-03-01;a refund\n2026-03-02;hello\n"
	const odd = "-a 'b' $(touch x) `c`\n\x1b ##[d].csv"
	const reading = ` --text "it's \$(the) text" --since 2026-02-01`
	for _, tc := range []struct {
		name, line string
		requests   int
	}{
		{"odd names", "routerctl inspect" + reading + " -- -a*", 2},
		{"a pipe", "routerctl inspect - --turns last --prices fixtures/prices.json <fixtures/conversations.jsonl", 8},
		{"a log", "routerctl inspect job.log --flink pr1042", 3},
		{"a second time", "routerctl init router >/dev/null; routerctl inspect job.log", 3},
		{"a project", "routerctl init >/dev/null; routerctl inspect job.log", 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			dir := exampleFolder(t)
			files := map[string]string{odd: table, "job.log": requestsTo("main", 0, 3, "hi")}
			for name, content := range files {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
					t.Skip("this file system refuses the name:", err)
				}
			}
			output, _ := shell(t, dir, tc.line)
			_, next, _ := strings.Cut(output, "\nNext ")
			_, commands, _ := strings.Cut(next, "\n")
			replayed, exitCode := shell(t, dir, "set -e; exec <fixtures/conversations.jsonl\n"+commands)
			if exitCode != exitDone || !strings.Contains(replayed, fmt.Sprintf("\n  %d ok", tc.requests)) {
				t.Errorf("%s\ngives:\n%s", output, replayed)
			}
			if startsOne := strings.Contains(commands, " init "); startsOne == (tc.name == "a project") {
				t.Errorf("the commands are:\n%s", commands)
			}
		})
	}
}
