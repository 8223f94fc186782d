package cmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/loader"
	"routerctl/internal/testenv"
)

// startJob runs init in a folder, and builds job.jar there with the loader and plan that it wrote.
// It returns what a command line needs before it to find Flink.
func startJob(t *testing.T, dir string) (exports string) {
	t.Helper()
	exports = "export FLINK_HOME=" + shellPath(testenv.FlinkHome(t)) + "; "
	if output, exitCode := shell(t, dir, "routerctl init"); exitCode != exitDone {
		t.Fatal(output)
	}
	// A jar that packs Flink lists its executors, which must not let it start a cluster.
	const executors = "META-INF/services/org.apache.flink.core.execution.PipelineExecutorFactory"
	const local = "org.apache.flink.client.deployment.executors.LocalExecutorFactory\n"
	if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(executors)), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, executors), []byte(local), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.BuildJob(t, dir, loader.Path(loader.DefaultPackage), "plan.yaml", executors)
	return exports
}

const (
	childFile = `# 😀 is two UTF-16 units, and one column.
agents:
  - model_routers: [{name: inner, clazz: router, type: java, candidates: [pro], strategy_type: rule_based}]
    name: child
chat_model_connections: [{name: c, clazz: ollama, type: java, api_key: sk-live-4f9a8b7c6d5e4f3a2b1c}]
chat_model_setups:
  - {name: lite, clazz: ollama, type: java, connection: c, model: small}
  - {name: pro, clazz: ollama, type: java, connection: c, model: large}
`
	parentFile = `agents: [{name: parent, subagents: [{name: helper, agent: child}], model_routers: []},
  {name: other}]
`
	sharedFile = `model_routers:
  - name: shared
    clazz: router
    type: java
    candidates: [lite, pro]
    strategy_type: rule_based
    strategy_args: {rules: {pro: refund, lite: hello}}
`
)

// TestExtract runs jobs on real Flink, with stand-ins for Flink Agents' own classes.
func TestExtract(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	exports := startJob(t, dir)
	for name, text := range map[string]string{
		"child.yaml": childFile, "parent.yaml": parentFile, "shared.yaml": sharedFile,
		"nameless.yaml": "model_routers: [{type: java}]",
		"python.yaml":   "agents: [{name: a, model_routers: [{name: r, candidates: [x]}]}]",
		"twice.yaml":    sharedFile + strings.TrimPrefix(sharedFile, "model_routers:\n"),
		"late.yaml":     sharedFile + "misspelt: []\n",
		"broken.yaml":   "agents: [",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(t *testing.T, line string, wantCode int, want ...string) string {
		t.Helper()
		output, exitCode := shell(t, dir, exports+line)
		if exitCode != wantCode || strings.Contains(output, "sk-live") {
			t.Fatalf("%s: exit code %d, want %d and no key\n%s", line, exitCode, wantCode, output)
		}
		for _, words := range want {
			if !strings.Contains(output, words) {
				t.Errorf("%s: want %q in\n%s", line, words, output)
			}
		}
		return output
	}

	t.Run("the jar holds the reviewed plan", func(t *testing.T) {
		t.Parallel()
		run(t, "routerctl extract job.jar | tee job.json | routerctl diff plan.yaml - --exit-code", exitDone)
		run(t, "routerctl validate --strict job.json", exitDone, "Flink 0.4")
		// The edited file lies where the job runs, and must not be taken for the jar's.
		run(t, "mkdir edited && sed s/dispute/return/ plan.yaml > edited/plan.yaml && cd edited && "+
			"routerctl extract ../job.jar | routerctl diff plan.yaml - --exit-code", exitNo, "dispute")
	})

	t.Run("several files, agents and sub-agents", func(t *testing.T) {
		t.Parallel()
		const job = "files child.yaml,parent.yaml,shared.yaml other,parent"
		output := run(t, "routerctl extract job.jar --agent parent -- "+job,
			exitDone, `"agent_name": "parent"`, `"inner": {`, `"api_key": "<redacted>"`)
		if !strings.Contains(strings.Join(strings.Fields(output), ""), `{"pro":"refund","lite":"hello"}`) {
			t.Errorf("the shared router's rules are not in the file's order:\n%s", output)
		}
	})

	t.Run("the loader's errors name the file and the router", func(t *testing.T) {
		t.Parallel()
		files := "nameless.yaml,python.yaml,twice.yaml,late.yaml,broken.yaml,absent.yaml"
		run(t, `java -cp "job.jar:$FLINK_HOME/lib/*" com.example.Job load-each `+files, exitDone,
			"nameless.yaml: router 1 has no name",
			"python.yaml: agent 'a': router 'r': add 'type: java'",
			"twice.yaml: router 'shared': ",
			"late.yaml: cannot read late.yaml", "line: 8",
			"broken.yaml: com.fasterxml",
			"absent.yaml is neither in the job's jar nor at")
	})

	t.Run("Map.of is reported and gives the same bytes", func(t *testing.T) {
		t.Parallel()
		const line = "routerctl extract job.jar -- map-of"
		first := run(t, line, exitNo, "router coded/r: the priority of its rules", "LinkedHashMap")
		printed, _, _ := strings.Cut(first, "routerctl: ")
		if second := run(t, line, exitNo); second != first || !json.Valid([]byte(printed)) {
			t.Errorf("first:\n%s\nsecond:\n%s", first, second)
		}
		for _, jdk := range filepath.SplitList(os.Getenv("ROUTERCTL_TEST_JDKS")) {
			run(t, "JAVA_HOME="+shellPath(jdk)+" "+line, exitNo, "the priority of its rules")
		}
	})

	t.Run("a main that hangs leaves no process", func(t *testing.T) {
		t.Parallel()
		testenv.Program(t, "ps")
		// The time must cover the job's start, which a busy machine draws out.
		run(t, "routerctl extract job.jar --timeout 15s -- hang child.pid", exitCouldNot,
			"did not reach execute within 15s", "at com.example.Job.main", "--timeout")
		run(t, `pid=$(cat child.pid) && ! ps -o stat= -p "$pid" | grep -v Z`, exitDone)
	})

	for line, want := range map[string]string{
		"routerctl extract job.jar -- throw":              "IllegalStateException: no topic",
		"routerctl extract job.jar -- return":             "main returned without calling execute",
		"routerctl extract job.jar -- exit":               "main ended the JVM (exit status 3)",
		"routerctl extract job.jar -- no-agent":           "the job has no agent",
		"routerctl extract job.jar -- own-cluster":        "extract starts no cluster",
		"routerctl extract job.jar --class Absent":        "by --class",
		"FLINK_HOME= routerctl extract job.jar":           "the classpath has no Flink",
		"JAVA_HOME=/absent routerctl extract job.jar":     "extract needs a JDK",
		"routerctl extract job.jar --classpath /absent/*": "name Flink's lib folder",
		"routerctl extract plan.yaml":                     "plan.yaml is no jar",
		"routerctl extract job.jar topic":                 "arguments after --",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			run(t, line, exitCouldNot, want)
		})
	}
}
