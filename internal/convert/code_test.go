package convert

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/flink"
	"routerctl/internal/testenv"
	"routerctl/plan"
)

const programs = 60

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// outputLines runs a program that prints a line of JSON for each source.
func outputLines(t *testing.T, command *exec.Cmd, sources int) []*plan.Node {
	t.Helper()
	output, err := command.CombinedOutput()
	var lines []*plan.Node
	for line := range strings.Lines(string(output)) {
		lines = append(lines, embedded(text(line)))
	}
	if err != nil || len(lines) != sources {
		t.Fatalf("%v\n%s", err, output)
	}
	return lines
}

// requireBuilt compares the router of a source with the name and arguments that its code built.
func requireBuilt(t *testing.T, source string, built *plan.Node) {
	t.Helper()
	router := parse(source).Routers()[0]
	if name := built.Items[0].Text; name != router.Name {
		t.Errorf("the name is %q, want %q", name, router.Name)
	}
	class := map[plan.Language]string{plan.Java: flink.JavaRouter, plan.Python: flink.PythonRouter}[router.Language]
	requireNoChange(t, jsonText(descriptorOf(router.Language, class, router.Args, true)), jsonText(descriptorOf(router.Language, class, built.Items[1], true)))
}

func TestJavaBuildsTheSameRouter(t *testing.T) {
	long := strings.Repeat("日🙂", 15000)
	sources := []string{
		fmt.Sprintf(`{"candidates":["a"],"candidate_descriptions":{"a":"%s"},"strategy_type":"rule_based"}`, long),
		"candidates: [a, b]\nescalation_tiers: [b, a]",
	}
	for seed := range programs {
		sources = append(sources, newGenerator(seed, plan.Java).agentFile(false))
	}
	dir, prints := t.TempDir(), ""
	for i, source := range sources {
		name := javaClassName(parse(source).Routers()[0].Name)
		writeFile(t, filepath.Join(dir, fmt.Sprintf("Case%d.java", i)), fmt.Sprintf(`package case%d;
%s
public class Case%[1]d {
    public static String built() { return "[" + ResourceDescriptor.json(%[3]s.NAME) + "," + %[3]s.descriptor() + "]"; }
}`, i, mustConvert(t, source, Java).Text, name))
		prints += fmt.Sprintf("System.out.println(case%d.Case%[1]d.built());\n", i)
	}
	writeFile(t, filepath.Join(dir, "Main.java"), "class Main { public static void main(String[] args) {\n"+prints+"} }")
	classes := testenv.CompileJava(t, "testdata/api/java", dir)
	for i, built := range outputLines(t, exec.Command(testenv.Program(t, "java"), "-cp", classes, "Main"), len(sources)) {
		requireBuilt(t, sources[i], built)
	}
}

// The API of the examples has 0.4's signatures and checks, and nothing newer for a router.
func TestPackagedJavaBuildsUnderTheRelease(t *testing.T) {
	dir := t.TempDir()
	for name, strategy := range map[string]string{
		"Rules":  "rule_based, strategy_args: {rules: {b: x, a: y}}",
		"Judge":  "llm_judge, strategy_args: {judge_model: a, prompt_template: t, max_context_chars: 9}",
		"Custom": "custom, strategy_executor_class: acme.Mine, strategy_args: {k: [1]}",
	} {
		source := "{candidates: [a, b], default_model: b, strategy_type: " + strategy + "}"
		options := Options{To: Java, Package: "acme." + strings.ToLower(name)}
		options.Validate.Profile = plan.LatestRelease()
		result, err := run(parse(source), options)
		if err == nil {
			err = os.Mkdir(filepath.Join(dir, name), 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(dir, name, "RouterDeclaration.java"), result.Text)
	}
	writeFile(t, filepath.Join(dir, "Main.java"), `class Main { public static void main(String[] args) {
		for (var built : java.util.List.of(acme.rules.RouterDeclaration.descriptor(),
				acme.judge.RouterDeclaration.descriptor(), acme.custom.RouterDeclaration.descriptor())) {
			System.out.println(built.getInitialArguments().get("strategy_args"));
		}
	} }`)
	classes := testenv.CompileJava(t, testenv.FlinkAPI("java"), dir)
	got, err := exec.Command(testenv.Program(t, "java"), "-cp", classes, "Main").CombinedOutput()
	const want = "{rules={b=x, a=y}}\n{judge_model=a, prompt_template=t, max_context_chars=9}\n{k=[1]}\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestPythonBuildsTheSameRouter(t *testing.T) {
	const script = `import json, runpy, sys
for path in sys.argv[1:]:
    module = runpy.run_path(path)
    print(json.dumps([module["NAME"], module["descriptor"]()]))`
	command, dir := exec.Command(testenv.Program(t, "python3"), "-B", "-W", "error", "-c", script), t.TempDir()
	command.Dir = "testdata/api/python"
	var sources []string
	for seed := range programs {
		path := filepath.Join(dir, fmt.Sprintf("case%d.py", seed))
		sources, command.Args = append(sources, newGenerator(seed, plan.Python).agentFile(false)), append(command.Args, path)
		writeFile(t, path, mustConvert(t, sources[seed], Python).Text)
	}
	for i, built := range outputLines(t, command, len(sources)) {
		requireBuilt(t, sources[i], built)
	}
}

// PyYAML is the parser of Flink's Python loader, and stricter about YAML 1.1 than the plan reader.
func TestPyYAMLReadsTheSameValues(t *testing.T) {
	python := testenv.Program(t, "python3")
	if err := exec.Command(python, "-c", "import yaml").Run(); err != nil {
		testenv.Missing(t, "PyYAML is not installed: %v", err)
	}
	const script = `import json, sys, yaml
for source, written in json.load(sys.stdin.buffer):
    print(json.dumps(json.dumps(json.loads(source)) == json.dumps(yaml.safe_load(written))))`
	pairs := list()
	for seed := range programs {
		source := newGenerator(seed, plan.Java).agentFile(false)
		pairs.Items = append(pairs.Items, list(text(source), text(mustConvert(t, source, YAML).Text)))
	}
	command := exec.Command(python, "-c", script)
	command.Stdin = strings.NewReader(jsonText(pairs))
	for i, same := range outputLines(t, command, programs) {
		if same.Text != "true" {
			t.Errorf("PyYAML reads this differently:\n%s", pairs.Items[i].Items[1].Text)
		}
	}
}
