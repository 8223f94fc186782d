package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"routerctl/internal/render"
	"routerctl/internal/summary"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

// succeed runs a command line in memory and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	a := &app{stdout: render.Terminal{Writer: &stdout, Width: 110}, stderr: render.Terminal{Writer: &stderr}}
	if code := a.run(t.Context(), args); code != exitDone {
		t.Fatalf("routerctl %s: exit code %d\n%s", strings.Join(args, " "), code, &stderr)
	}
	return stdout.String()
}

func fixture(name string) string { return filepath.Join(testenv.Root(), "fixtures", name) }

func scratchFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// generatedTraffic writes labelled and scored conversations, with a few broken lines, that span several batches.
func generatedTraffic(t *testing.T, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	words := strings.Fields("refund invoice sql mysql hello parcel 发票 where is my the")
	var lines bytes.Buffer
	for i := range 400 {
		if i%97 == 96 {
			lines.WriteString("{\"messages\": [}\n")
		}
		var messages []map[string]string
		for range 1 + random.IntN(2) {
			text := words[random.IntN(len(words))] + strings.Repeat(" and so on", random.IntN(150))
			messages = append(messages, map[string]string{"role": "user", "content": text}, map[string]string{"role": "assistant", "content": "well"})
		}
		_ = json.NewEncoder(&lines).Encode(map[string]any{"messages": messages, "best": []string{"lite", "pro"}[i%2], "a": random.Float64(), "b": random.Float64()})
	}
	return scratchFile(t, fmt.Sprintf("traffic%d.jsonl", seed), lines.String())
}

func fullRun(transcripts ...string) []string {
	return append([]string{
		"simulate", fixture("helpdesk-edited.yaml"), "--against", fixture("helpdesk.yaml"), "--prices", fixture("prices.json"),
		"--fail", "pro=40%", "--fail", "lite=0.2", "--set", "max-retries=1", "--label", "best", "--score", "lite=a", "--score", "pro=b",
	}, transcripts...)
}

func TestOutputDoesNotDependOnJobs(t *testing.T) {
	args := append(fullRun(generatedTraffic(t, 1)), "--format", "jsonl", "--jobs")
	if succeed(t, append(args, "1")...) != succeed(t, append(args, "8")...) {
		t.Error("one job and eight wrote different runs")
	}
}

func TestMergedShardsEqualTheSingleRun(t *testing.T) {
	first, second := generatedTraffic(t, 1), generatedTraffic(t, 2)
	// Two shards take a file each; three split the records.
	for _, shards := range []int{2, 3} {
		args := slices.Clip(fullRun(first, second))
		var parts []string
		for shard := shards; shard > 0; shard-- {
			parts = append(parts, succeed(t, append(args, "--format", "jsonl", "--shard", fmt.Sprintf("%d/%d", shard, shards))...))
		}
		files := []string{scratchFile(t, "last.jsonl", parts[0]), scratchFile(t, "others.jsonl", strings.Join(parts[1:], ""))}
		for _, format := range []string{"json", "jsonl", "text", "html"} {
			if succeed(t, append([]string{"report", "--format", format}, files...)...) != succeed(t, append(args, "--format", format)...) {
				t.Errorf("%d shards: the merged %s differs from the single run's", shards, format)
			}
		}
	}
}

func TestJSONOutputFitsItsSchema(t *testing.T) {
	traffic, chats := generatedTraffic(t, 1), fixture("conversations.jsonl")
	judge := []string{"simulate", fixture("helpdesk-judge.yaml"), chats, "--format"}
	documents := map[string][]string{
		"summary": {succeed(t, append(fullRun(traffic), "--format", "json")...), succeed(t, append(judge, "json")...), succeed(t, append(judge, "json", "--sticky", "--reply", "referee=hm")...)},
		"run":     strings.Split(strings.TrimSpace(succeed(t, append(fullRun(traffic), "--format", "jsonl", "--shard", "1/20")...)+succeed(t, append(judge, "jsonl", "--sticky")...)), "\n"),
		"test":    {succeed(t, "test", fixture("."), "--format", "json")},
		"explain": {
			succeed(t, "explain", fixture("helpdesk.yaml"), "refund sql", "--format", "json"),
			succeed(t, "explain", fixture("helpdesk-judge.yaml"), "--file", chats, "--format", "json"),
		},
	}
	for name, texts := range documents {
		for _, text := range texts {
			document, err := plan.ParseNode(name, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			for _, fault := range schema.Check(name, document) {
				t.Error(fault)
			}
		}
	}
}

// cancelling interrupts the run at its first output.
type cancelling struct {
	bytes.Buffer
	cancel func()
}

func (c *cancelling) Write(data []byte) (int, error) {
	c.cancel()
	return c.Buffer.Write(data)
}

func TestAnInterruptedRunEndsWithItsPartialSummary(t *testing.T) {
	traffic, err := os.ReadFile(generatedTraffic(t, 1))
	if err != nil {
		t.Fatal(err)
	}
	neverEnds, open := io.Pipe()
	defer open.Close()
	ctx, cancel := context.WithCancel(t.Context())
	stdout := &cancelling{cancel: cancel}
	a := &app{stdin: io.MultiReader(bytes.NewReader(traffic), neverEnds), stdout: render.Terminal{Writer: stdout}, stderr: render.Terminal{Writer: io.Discard}}
	if code := a.run(ctx, []string{"simulate", fixture("helpdesk.yaml"), "-", "--format", "jsonl"}); code != exitInterrupted {
		t.Fatalf("exit code %d", code)
	}
	if report := succeed(t, "report", scratchFile(t, "run.jsonl", stdout.String())); !strings.Contains(report, "partial, interrupted after") {
		t.Errorf("the report is not marked partial:\n%s", report)
	}
}

func TestAShortRunDrawsNoProgress(t *testing.T) {
	var stderr bytes.Buffer
	a := &app{stdout: render.Terminal{Writer: io.Discard}, stderr: render.Terminal{Writer: &stderr}, interactive: true}
	if code := a.run(t.Context(), []string{"simulate", fixture("helpdesk.yaml"), fixture("conversations.jsonl")}); code != exitDone || stderr.Len() > 0 {
		t.Errorf("exit code %d, and %q on the terminal", code, &stderr)
	}
}

func TestStickyKeepsConversationsWithOneIDApart(t *testing.T) {
	const chat = `{"id": "a", "messages": [{"role": "user", "content": %q}, {"role": "user", "content": "thanks"}]}`
	first, second := scratchFile(t, "1.jsonl", fmt.Sprintf(chat, "refund")), scratchFile(t, "2.jsonl", fmt.Sprintf(chat, "sql"))
	var sums summary.Summary
	if err := json.Unmarshal([]byte(succeed(t, "simulate", fixture("helpdesk.yaml"), first, second, "--sticky", "--format", "json")), &sums); err != nil {
		t.Fatal(err)
	}
	if want := (summary.StickySums{Size: 1024, Hits: 2, Misses: 2, SwitchesWithout: 2}); *sums.Sticky != want || sums.Selected["coder"] != 2 {
		t.Errorf("got %+v and %v, want %+v and two for coder", *sums.Sticky, sums.Selected, want)
	}
}

func TestRouteLLMsBaselines(t *testing.T) {
	router := scratchFile(t, "router.yaml", "{candidates: [strong, weak], default_model: weak, strategy_type: rule_based, strategy_args: {rules: {strong: '.{200}'}}}")
	for file, want := range map[string][4]float64{
		"gsm8k_responses.csv":              {1319, 842, 1130, 1225},
		"mmlu_high_school_mathematics.csv": {270, 86, 8, 91},
		"mmlu_marketing.csv":               {234, 216, 217, 227},
		"mmlu_professional_medicine.csv":   {272, 212, 256, 267},
	} {
		var sums summary.Summary
		output := succeed(t, "simulate", router, testenv.Data(t, "routellm/"+file), "--format", "json",
			"--score", "strong=gpt-4-1106-preview", "--score", "weak=mistralai/Mixtral-8x7B-Instruct-v0.1")
		if err := json.Unmarshal([]byte(output), &sums); err != nil {
			t.Fatal(err)
		}
		q, rows := sums.Quality, float64(sums.Requests)
		if got := [4]float64{rows, math.Round(q.Always["weak"] * rows), math.Round(q.Always["strong"] * rows), math.Round(q.Oracle * rows)}; got != want {
			t.Errorf("%s: rows, weak, strong and oracle are %v, want %v", file, got, want)
		}
	}
}

func TestPublicTranscriptsReplay(t *testing.T) {
	for file, requests := range map[string]int{"mt_bench_questions.jsonl": 160, "openai_toy_chat.jsonl": 7, "sharegpt_tools.json": 79} {
		output := succeed(t, "simulate", testenv.Data(t, "flink-agents/plans/java_judge_router.json"), testenv.Data(t, "transcripts/"+file), "--reply", "judge=big", "--strict")
		if want := fmt.Sprintf("llm_judge  %8d  100.0%%", requests); !strings.Contains(output, want) {
			t.Errorf("%s: no %q in\n%s", file, want, output)
		}
	}
}

func TestReportReadsWhatPowerShellWrites(t *testing.T) {
	run := succeed(t, "simulate", fixture("helpdesk.yaml"), fixture("conversations.jsonl"), "--format", "jsonl")
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	recoded, err := encoder.String(strings.ReplaceAll(run, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := succeed(t, "report", scratchFile(t, "plain.jsonl", run))
	if got := succeed(t, "report", scratchFile(t, "recoded.jsonl", recoded)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
