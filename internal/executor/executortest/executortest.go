// Package executortest holds what the tests of executors share.
package executortest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/config"
	"routerctl/plan"
	"routerctl/simulate"
)

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Project writes files to a new folder, and returns the configuration that lies there.
func Project(t testing.TB, files map[string]string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return &config.Config{Path: filepath.Join(dir, config.FileName), Executors: map[string]config.Executor{}}
}

// ParseRouter returns the one router of a plan.
func ParseRouter(t testing.TB, text string) *plan.Router {
	t.Helper()
	job := plan.Parse(plan.Source{Name: "plan.yaml", Data: []byte(text)})
	if len(job.Agents) != 1 || len(job.Agents[0].Routers) != 1 {
		t.Fatalf("no router in %s", text)
	}
	return job.Agents[0].Routers[0]
}

// CustomRouter returns a router whose strategy is a class.
func CustomRouter(t testing.TB, class, args string, candidates ...string) *plan.Router {
	t.Helper()
	return ParseRouter(t, fmt.Sprintf("{candidates: [%s], strategy_type: custom, strategy_executor_class: %q, strategy_args: %s}",
		strings.Join(candidates, ", "), class, args))
}

// Asking returns a request with one message, to the candidates lite and pro.
func Asking(text string) *simulate.RoutingContext {
	return &simulate.RoutingContext{
		RequestID: "chat.jsonl#1", Router: "triage", Messages: []simulate.Message{simulate.NewMessage(simulate.User, text)},
		Candidates: []plan.Candidate{{Name: "lite", Description: "Small talk"}, {Name: "pro"}},
	}
}

// OutcomeOf routes a text, and describes the result in one line.
func OutcomeOf(t testing.TB, executor simulate.Executor, text string) string {
	t.Helper()
	decision, err := executor.Route(t.Context(), Asking(text))
	var unknown *simulate.Unknown
	switch {
	case errors.As(err, &unknown):
		return "unknown: " + unknown.Cause
	case err != nil:
		return "failed: " + err.Error()
	case decision.Abstain:
		return "abstained: " + decision.Reason
	}
	return decision.Model + ": " + decision.Reason
}

// Step is a text to route, and the start of its outcome.
type Step [2]string

// Follow routes texts in order, and checks each outcome.
func Follow(t *testing.T, executor simulate.Executor, steps ...Step) {
	t.Helper()
	for _, s := range steps {
		if got := OutcomeOf(t, executor, s[0]); !strings.HasPrefix(got, s[1]) {
			t.Errorf("%.40q:\n got %s\nwant %s", s[0], got, s[1])
		}
	}
}
