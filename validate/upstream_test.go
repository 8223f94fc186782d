package validate

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

// verdict lists the distinct severities and codes of a job's findings.
func verdict(t *testing.T, paths ...string) string {
	t.Helper()
	job, err := plan.Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	var codes []string
	for _, d := range Job(job, Options{Levels: map[string]Severity{noRouter.Code: Off}}) {
		codes = append(codes, string(d.Severity)+" "+d.Code)
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), ", ")
}

// TestUpstreamFiles holds Flink's own plans to their verdicts. One that is not listed must be silent.
func TestUpstreamFiles(t *testing.T) {
	want := map[string]string{
		"plans/python_rules_router.json":           "warning undeclared-candidate",
		"plans/python_rules_router_older.json":     "warning undeclared-candidate",
		"plans/stale_python_providers.json":        "error missing-key",
		"yaml/java/dup_agent.yaml":                 "error duplicate-name",
		"yaml/java/with_descriptors.yaml":          "warning foreign-argument",
		"yaml/java/with_shared_release-0.3.0.yaml": "warning listen-to",
		"yaml/python/with_rerank_models.yaml":      "warning recent-section",
	}
	root := testenv.Data(t, "flink-agents")
	plans, _ := filepath.Glob(filepath.Join(root, "plans", "*"))
	agentFiles, _ := filepath.Glob(filepath.Join(root, "yaml", "*", "*"))
	for _, path := range append(plans, agentFiles...) {
		name, _ := filepath.Rel(root, path)
		name = filepath.ToSlash(name)
		if got := verdict(t, path); got != want[name] {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
		job, _ := plan.Load(path)
		if !job.Files[0].IsPlan() {
			t.Errorf("%s would be passed over in a folder", name)
		}
		if faults := schema.Check("plan", job.Files[0].Root); want[name] == "" && faults != nil {
			t.Errorf("an editor would show %v", faults)
		}
		delete(want, name)
	}
	for name := range want {
		t.Errorf("%s was not found", name)
	}
}

func TestUpstreamFilesTogether(t *testing.T) {
	for _, language := range []string{"java", "python"} {
		a := testenv.Data(t, "flink-agents/yaml/"+language+"/multi_file_a.yaml")
		b := testenv.Data(t, "flink-agents/yaml/"+language+"/multi_file_b.yaml")
		if got := verdict(t, a, b); got != "" {
			t.Errorf("%s, both files: %s", language, got)
		}
		if got := verdict(t, a, a); got != "error duplicate-name" {
			t.Errorf("%s, one file twice: %s", language, got)
		}
	}
}
