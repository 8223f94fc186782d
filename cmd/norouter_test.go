package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/testenv"
)

func requestsTo(model string, from, to int, text string) string {
	var log strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&log, `{"timestamp":"2026-12-14T10:00:00Z","eventId":"e%d","eventType":"_chat_request_event",`+
			`"eventAttributes":{"model":%q,"messages":[{"role":"user","content":%q}]}}`+"\n", i, model, text)
	}
	return log.String()
}

func TestALogWithoutARouterReplaysItsCandidatesRequests(t *testing.T) {
	dir := exampleFolder(t)
	const decision = `{"eventId":"d","eventType":"_model_routing_event","eventAttributes":` +
		`{"request_id":"e20","router":"other","selected_model":"pro","decision_source":"default"}}` + "\n"
	const response = `{"eventId":"r","eventType":"_chat_response_event","eventAttributes":{"request_id":"e20",` +
		`"response":{"role":"assistant","content":"ok","extra_args":{"model_routing":{"final_model":"pro"}}}}}` + "\n"
	logs := map[string]string{
		"direct":   requestsTo("pro", 0, 4, "_model_routing_event") + requestsTo("embedder", 4, 5, "hi"),
		"more":     requestsTo("lite", 10, 12, "hi"),
		"routed":   requestsTo("triage", 20, 21, "hi"),
		"other":    requestsTo("other", 20, 21, "hi") + decision,
		"response": requestsTo("other", 20, 21, "hi") + response,
		"long":     requestsTo("pro", 100, 120, strings.Repeat("x", 1<<20)),
	}
	for name, log := range logs {
		if err := os.WriteFile(filepath.Join(dir, name+".log"), []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const simulate = "routerctl simulate fixtures/helpdesk.yaml "
	sharded := func(logs string) string {
		return "for i in 1 2; do " + simulate + logs + " --shard $i/2 --format jsonl >$i.run; done; " +
			"routerctl report 1.run 2.run"
	}
	for _, tc := range []struct {
		line              string
		requests, skipped int
		saysSo            bool
	}{
		{simulate + "direct.log", 4, 1, true},
		{simulate + "direct.log more.log --jobs 1", 6, 1, true},
		{simulate + "direct.log --all-requests", 5, 0, false},
		{"cat direct.log | " + simulate + "-", 4, 1, true},
		{sharded("direct.log"), 4, 1, true},
		{sharded("direct.log more.log"), 6, 1, true},
		{simulate + "direct.log routed.log", 1, 5, false},
		{sharded("direct.log routed.log"), 1, 5, false},
		{"cat direct.log routed.log | " + simulate + "-", 1, 5, false},
		{"cat direct.log | " + simulate + "- routed.log", 1, 5, false},
		{"cat long.log routed.log | " + simulate + "-", 1, 20, false},
		{simulate + "direct.log other.log fixtures/conversations.jsonl", 10, 6, false},
		{simulate + "direct.log response.log fixtures/conversations.jsonl", 10, 6, false},
	} {
		output, _ := shell(t, dir, tc.line+" --format json 2>/dev/null")
		var got struct{ Requests, Skipped int }
		if err := json.Unmarshal([]byte(output), &got); err != nil {
			t.Fatalf("%s: %v\n%s", tc.line, err, output)
		}
		saysSo := strings.Contains(output, "job has no router")
		if got.Requests != tc.requests || got.Skipped != tc.skipped || saysSo != tc.saysSo {
			t.Errorf("%s: %+v, says so: %v; want %+v", tc.line, got, saysSo, tc)
		}
	}
}

func TestRealJobsWithoutARouterReplay(t *testing.T) {
	jobs := testenv.Data(t, "engine/jobs")
	for _, run := range []string{"0.3.1-java/verbose", "0.3.1-java/slf4j", "0.3.1-python/standard"} {
		line := "routerctl simulate pr1042/rules-verbose/plan.json " + run + "/*.log"
		output, _ := shell(t, jobs, line)
		if !strings.Contains(output, "job has no router") || strings.Contains(output, "skipped") {
			t.Errorf("%s:\n%s", run, output)
		}
	}
}

func TestALogsEnvelopeIsNoLabel(t *testing.T) {
	output, _ := shell(t, testenv.Data(t, "trace-log-0.4"), "routerctl inspect *.jsonl")
	if !strings.Contains(output, "no field looks like one") {
		t.Error(output)
	}
}

func TestALogWithoutARouterGradesItsCandidatesRequests(t *testing.T) {
	dir := exampleFolder(t)
	direct := requestsTo("pro", 0, 4, "hi") + requestsTo("embedder", 4, 5, "hi")
	for log, want := range map[string]string{
		direct: "graded 4 of 4 requests",
		direct + requestsTo("triage", 5, 6, "hi"): "graded 1 of 1 request",
	} {
		if err := os.WriteFile(filepath.Join(dir, "job.log"), []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
		output, _ := shell(t, dir, "routerctl grade fixtures/helpdesk.yaml job.log --grader referee "+
			"--reply referee=tie --reply lite=a --reply coder=b --reply pro=c 2>&1")
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}
