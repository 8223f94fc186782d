package cmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/summary"
	"routerctl/internal/testenv"
)

func savedAs(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDriftFromARunOfTheFirstRelease(t *testing.T) {
	const key = "4f9dK2mQ8zL1xV7bN3cR5tY0uW6eH9aJ"
	traffic := "text,label\n" + strings.Repeat("voucher sk-proj-"+key+",lite\n", 40)
	router := filepath.Join(testenv.Root(), "fixtures", "helpdesk.yaml")
	run := succeed(t, "simulate", router, savedAs(t, "new.csv", traffic), "--label", "label", "--format", "jsonl")
	old := filepath.Join(testenv.Root(), "cmd", "testdata", "runs", "first-release.jsonl")
	output := succeed(t, "report", savedAs(t, "new.jsonl", run), "--against", old, "--format", "json")
	wantSchema(t, "drift", output)
	wantSchema(t, "summary", output)
	var document struct{ Drift summary.Drift }
	if err := json.Unmarshal([]byte(output), &document); err != nil {
		t.Fatal(err)
	}
	drift := document.Drift
	if *drift.Quality.Old != 0.5 || *drift.Quality.New != 1 || *drift.Selected["pro"].Old != 0.5 || drift.CostPerRequest.Known() {
		t.Errorf("want accuracy from 0.5 to 1, half for pro before, and no cost:\n%s", output)
	}
	if !strings.Contains(output, `"word": "voucher"`) || strings.Contains(output, strings.ToLower(key)) {
		t.Errorf("want the word voucher, and no key: %v", drift.Words)
	}
}

func TestKnownFailuresAndLabelledFilesFitTheSchema(t *testing.T) {
	fixtures := filepath.Join(testenv.Root(), "fixtures")
	t.Chdir(fixtures)
	tests, _ := json.Marshal(map[string]any{
		"plan":       filepath.Join(fixtures, "helpdesk.yaml"),
		"cases":      []any{map[string]any{"text": "voucher", "expect": "pro", "known_failure": "no rule yet"}},
		"cases_from": map[string]any{"file": filepath.Join(fixtures, "two-weeks.csv"), "min_accuracy": "90%"},
	})
	output := succeed(t, "test", savedAs(t, "a.test.yaml", string(tests)), "--allow-path", fixtures, "--format", "json")
	wantSchema(t, "test", output)
	wantAll(t, output, `"known_failures": 1`, `"right": 228`)
	if wrong := strings.Count(output, `"passed": false`); wrong != 12 {
		t.Errorf("%d wrong requests are listed, want 12", wrong)
	}
}
