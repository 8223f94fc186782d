package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"routerctl/internal/scaffold"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

// TestInit runs the commands that init prints, as a user would paste them.
func TestInit(t *testing.T) {
	bash := testenv.Program(t, "bash")
	for _, strategy := range scaffold.Strategies() {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			const folder = "it's $new"
			dir := t.TempDir()
			run := func(name string, args ...string) string {
				command := exec.Command(name, args...)
				command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
				output, err := command.CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				return string(output)
			}
			_, next, _ := strings.Cut(run("routerctl", "init", "--strategy", strategy, folder), "Next:\n")
			summary := run(bash, "-euc", next+`routerctl fmt --check
routerctl test --min-coverage 100%
routerctl simulate --strict --format json plan.yaml conversations.jsonl`)
			if !strings.Contains(strings.Join(strings.Fields(summary), " "), `"selected": { "lite": `) || !strings.Contains(summary, `"pro": `) {
				t.Errorf("the transcript does not reach both models:\n%s", summary)
			}
			for _, name := range []string{"plan.yaml", "plan.test.yaml", "routerctl.yaml"} {
				requireWiredSchema(t, filepath.Join(dir, folder, name))
			}
		})
	}
}

// requireWiredSchema holds a file to the schema that its first line gives an editor.
func requireWiredSchema(t *testing.T, path string) {
	t.Helper()
	content, _ := os.ReadFile(path)
	first, _, _ := strings.Cut(string(content), "\n")
	wired := strings.TrimPrefix(first, "# yaml-language-server: $schema=")
	name := strings.TrimSuffix(filepath.Base(wired), ".schema.json")
	stored, _ := os.ReadFile(filepath.Join(filepath.Dir(path), wired))
	if source, err := schema.Source(name); err != nil || string(stored) != string(source) {
		t.Fatalf("%s: %q names no copy of a schema: %v", path, first, err)
	}
	document, err := plan.ParseNode(path, content)
	if faults := schema.Check(name, document); err != nil || len(faults) > 0 {
		t.Errorf("%s: %v %v", path, err, faults)
	}
}

// TestInitFrom adds routers to plans as users have them, and holds each project to its own checks.
func TestInitFrom(t *testing.T) {
	const connection = `{name: c, clazz: ollama, type: java, endpoint: "http://localhost:11434"}`
	for name, test := range map[string]struct{ data, text, strategy string }{
		"upstream's example":  {data: "flink-agents/yaml/java/yaml_review_analysis_agent.yaml", strategy: "llm_judge"},
		"a Java job's plan":   {data: "engine/jobs/0.3.1-java/standard/plan.json", strategy: "rule_based"},
		"a Python job's plan": {data: "engine/jobs/0.3.1-python/standard/plan.json", strategy: "rule_based"},
		"flow style, no agent": {strategy: "rule_based", text: "{chat_model_connections: [" + connection + `],
chat_model_setups: [{name: "yes: a #b", clazz: ollama, type: java, connection: c, model: "qwen3:8b"}],
model_routers: []}`},
		"carriage returns and Unicode's line breaks": {strategy: "rule_based",
			text: "prompts: [{name: p, text: \"a" + strings.Repeat("\u2028 a", 9) + "\"}]\r" +
				"chat_model_connections:\r- " + connection +
				"\rchat_model_setups:\r- {name: m, clazz: ollama, type: java, connection: c, model: m}\r"},
		"Windows line ends, no last one": {strategy: "rule_based", text: "chat_model_connections:\r\n- " + connection +
			"\r\nchat_model_setups:\r\n- {name: triage, clazz: ollama, type: java, connection: c, model: m}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			source := filepath.Join(dir, "mine.yaml")
			if test.data != "" {
				source = testenv.Data(t, test.data)
			} else if err := os.WriteFile(source, []byte(test.text), 0o600); err != nil {
				t.Fatal(err)
			}
			output, exitCode := shell(t, dir, "routerctl init new --from "+shellPath(source)+
				" && cd new && routerctl validate --strict && routerctl test --min-coverage 100%"+
				" && routerctl simulate --strict plan.yaml conversations.jsonl")
			if exitCode != exitDone {
				t.Fatal(output)
			}
			job, err := plan.Load(filepath.Join(dir, "new", "plan.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			router := job.Routers()[0]
			twin := router.Agent.Resource(plan.ChatModel, router.Candidates[0].Name).Args
			original := router.Agent.Resource(plan.ChatModel, router.Default()).Args
			if got := string(router.Strategy.Type); got != test.strategy {
				t.Errorf("the strategy is %s, want %s", got, test.strategy)
			}
			for _, argument := range original.Entries() {
				same := reflect.DeepEqual(argument.Value.Value(), twin.Get(argument.Key.Text).Value())
				if same == (argument.Key.Text == "model") {
					t.Errorf("the twin must differ in its model alone, and has %s: %v",
						argument.Key.Text, twin.Get(argument.Key.Text).Value())
				}
			}
		})
	}
}
