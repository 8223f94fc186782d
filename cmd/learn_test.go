package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/learn"
	"routerctl/internal/testenv"
)

// succeedIn runs a command line in which @ stands for a folder, and returns its output.
func succeedIn(t *testing.T, dir, line string) string {
	t.Helper()
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "@", dir+string(filepath.Separator))
	}
	return succeed(t, args...)
}

func learnt(t *testing.T, dir, line string) (report learn.Report) {
	t.Helper()
	output := succeedIn(t, dir, "learn --format json "+line)
	wantSchema(t, "learn", output)
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestLearnPaysOnlyTheJudgeAndOnlyOnce(t *testing.T) {
	p := newLiveProject(t)
	var requests strings.Builder
	for i := range 40 {
		fmt.Fprintln(&requests, []string{"hello there", "slow SQL"}[i%2], i)
	}
	p.write("requests.txt", requests.String())
	p.write("routerctl.yaml", "prices: {models: {judge: {input: 1, output: 1}, "+
		"lite: {input: 1, output: 1}, pro: {input: 9, output: 9}}}")
	const common = "@plan.yaml @requests.txt --config @routerctl.yaml --journal @journal "
	for _, flags := range []string{"--live --out @live", "--out @stored"} {
		report := learnt(t, p.dir, common+flags)
		judged := report.Comparisons[0]
		if p.requests.Load() != 40 || report.HeldOut.Quality != 1 || !(*report.HeldOut.Cost < *judged.Cost) {
			t.Errorf("%s: after %d requests: %+v", flags, p.requests.Load(), report)
		}
	}
	if p.read("live/plan.yaml") != p.read("stored/plan.yaml") {
		t.Error("the journal taught another router")
	}
}

func TestLearnImitatesAJudgeFromItsJobsLog(t *testing.T) {
	job := testenv.Data(t, "engine/jobs/pr1042/judge-standard")
	logs, _ := filepath.Glob(filepath.Join(job, "*.log"))
	for _, strategy := range []string{learn.Classifier, learn.Rules} {
		out := t.TempDir()
		args := []string{"learn", "--strategy", strategy, "--format", "json", "--out", out, filepath.Join(job, "plan.json")}
		var report learn.Report
		if err := json.Unmarshal([]byte(succeed(t, append(args, logs...)...)), &report); err != nil {
			t.Fatal(err)
		}
		// The log has 38 requests, and cuts the text of 6. Of the others, 15 went to pro and 4 to coder.
		always := report.Baselines.Always
		if report.TrainedOn != 32 || always["pro"] != 15.0/32 || always["coder"] != 4.0/32 ||
			!strings.Contains(fmt.Sprint(report.Notes), "lacks part of their text: 6") {
			t.Errorf("%s: got %+v", strategy, report)
		}
		succeed(t, "test", out)
	}
}

func TestLearnFromScoresFitsItsSchema(t *testing.T) {
	dir := exampleFolder(t)
	report := learnt(t, dir, "@fixtures/helpdesk-judge.yaml @fixtures/tickets.csv --prices @fixtures/prices.json "+
		"--score lite=lite_ok --score pro=pro_ok --out @out")
	// The judge's verdicts are unknown, which must not keep the costs from being known.
	if len(report.Frontier) < 10 || report.Baselines.Plan != nil || len(report.Files) != 4 {
		t.Errorf("got %+v", report)
	}
}

func TestLearnReadsPromptArguments(t *testing.T) {
	for _, messages := range []string{`[]`, `[{"role": "user", "content": "Answer the ticket."}]`} {
		var lines strings.Builder
		for i := range 60 {
			body, team := []string{"my parcel", "a refund"}[i%2], []string{"lite", "pro"}[i%2]
			fmt.Fprintf(&lines, `{"messages": %s, "prompt_args": {"ticket": {"body": %q, "n": %d}}, "team": %q}`+"\n",
				messages, body, i/2, team)
		}
		dir := exampleFolder(t)
		transcript := scratchFile(t, "args.jsonl", lines.String())
		report := learnt(t, dir, "@fixtures/helpdesk.yaml --label team --out @out "+transcript)
		if report.HeldOut.Quality != 1 {
			t.Errorf("%s: got %+v", messages, report.HeldOut)
		}
		succeedIn(t, dir, "test @out")
	}
}

func TestTheLearntJavaClassDecidesAsTheBuiltInDoes(t *testing.T) {
	dir := exampleFolder(t)
	learnt(t, dir, "@fixtures/helpdesk.yaml @fixtures/tickets.csv --label team --out @out")
	classes := testenv.CompileJava(t, testenv.FlinkAPI("java"), filepath.Join(dir, "out"))
	decisions := func(flags string) (all []string) {
		output := succeedIn(t, dir, "simulate @out/plan.yaml @fixtures/conversations.jsonl --format jsonl "+flags)
		for line := range strings.Lines(output) {
			var d struct {
				Reason   string
				Score    float64
				Selected string `json:"selected_model"`
			}
			if err := json.Unmarshal([]byte(line), &d); err != nil {
				t.Fatal(err)
			}
			all = append(all, fmt.Sprint(d))
		}
		return all
	}
	builtIn := decisions("")
	if found := succeedIn(t, dir, "validate @out --classpath "+classes); !strings.Contains(found, "not on the classpath") {
		t.Errorf("validate misses that the model was not packed:\n%s", found)
	}
	// Only the Java can find the model once it has left the plan's side.
	const model = "helpdesk-triage.model"
	if err := os.Rename(filepath.Join(dir, "out", model), filepath.Join(classes, model)); err != nil {
		t.Fatal(err)
	}
	if java := decisions("--exec --classpath " + classes); fmt.Sprint(java) != fmt.Sprint(builtIn) || len(java) < 8 {
		t.Errorf("Java gave\n%q\nand the built-in\n%q", java, builtIn)
	}
}
