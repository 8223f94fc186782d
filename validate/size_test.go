package validate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/flink"
	"routerctl/internal/testenv"
	"routerctl/plan"
)

func parse(name string, text []byte) *plan.Job {
	return plan.Parse(plan.Source{Name: name, Data: text})
}

// levelOf returns the severity of a job's first finding of that code, or "".
func levelOf(code string, job *plan.Job, options Options) Severity {
	for _, found := range Job(job, options) {
		if found.Code == code {
			return found.Severity
		}
	}
	return ""
}

func realPlans(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "engine/jobs"), pattern))
	if len(paths) == 0 {
		t.Fatal("no plan was found")
	}
	plans := map[string][]byte{}
	for _, path := range paths {
		plans[path] = readFile(t, path)
	}
	return plans
}

func TestPlanSizeIsWhatFlinkWrote(t *testing.T) {
	for path, written := range realPlans(t, "*/*/plan*.json") {
		var indented bytes.Buffer
		if err := json.Indent(&indented, written, "", "    "); err != nil {
			t.Fatal(err)
		}
		job := parse(path, bytes.ReplaceAll(indented.Bytes(), []byte("ö"), []byte(`\u00f6`)))
		if got := PlanSize(job.Files[0].Root); got != len(written) {
			t.Errorf("%s has %d bytes, not %d", path, len(written), got)
		}
		refused := levelOf(planTooLarge.Code, job, Options{}) != ""
		if refused != strings.Contains(path, "plan-66k") {
			t.Errorf("%s: refused is %t", path, refused)
		}
	}
}

func TestValueSizes(t *testing.T) {
	for written, want := range map[string]int{
		`"é中😀"`: 2 + 2 + 3 + 6, `"\u0000\n\/"`: 2 + 6 + 2 + 1, `{ "a" : [ 1 , null ] }`: 14,
		`1.50`: len("1.5"), `1e3`: len("1000.0"), `0.00001`: len("1.0E-5"), `1.25e10`: len("1.25E10"),
	} {
		if got := valueSize(parseJSON(t, []byte(written))); got != want {
			t.Errorf("%s has %d bytes, not %d", written, want, got)
		}
	}
}

// agentFileOf writes the agent file that a serialized plan could have come from.
func agentFileOf(agent *plan.Agent) []byte {
	scope := map[string][]map[string]any{}
	for _, action := range agent.Node.Get("actions").Entries() {
		function := action.Value.Get("exec")
		if !strings.Contains(function.Get("qualname").Text, "org.apache") {
			scope["actions"] = append(scope["actions"], map[string]any{
				"name": action.Key.Text, "type": "java",
				"function":           function.Get("qualname").Text + ":" + function.Get("method_name").Text,
				"trigger_conditions": action.Value.Get("trigger_conditions"),
			})
		}
	}
	for _, resource := range agent.Resources {
		entry := map[string]any{"name": resource.Name}
		switch resource.Type {
		case plan.PromptResource:
			entry["text"] = resource.Prompt[0].Content
		case plan.ToolResource:
			entry["function"] = "com.acme.Helpdesk:" + resource.Name
		default:
			entry["clazz"] = resource.Class
			entry["type"] = "java"
			for _, field := range resource.Args.Entries() {
				entry[field.Key.Text] = field.Value
			}
		}
		section := flink.SectionFor(string(resource.Type)).Key
		scope[section] = append(scope[section], entry)
	}
	fields, _ := json.Marshal(scope)
	return fmt.Appendf(nil, `{"agents": [{"name": %q, %s]}`, agent.Name, fields[1:])
}

func TestBoundsHoldRealPlans(t *testing.T) {
	for path, written := range realPlans(t, "pr*/*/plan.json") {
		job := parse("agent.json", agentFileOf(parse(path, written).Agents[0]))
		size := newSizeEstimator(job).agent(job.Agents[0])
		const slack = 1500
		if size.least > len(written) || size.least < len(written)-slack || size.most < len(written) {
			t.Errorf("%s has %d bytes, but its agent file gives %v", path, len(written), size)
		}
	}
}

func TestAgentFileSizes(t *testing.T) {
	const javaRouter = "\nmodel_routers: [{name: r, clazz: router, type: java}]"
	prompt := func(piece string, count int) string {
		return "prompts: [{name: p, text: '" + strings.Repeat(piece, count) + "'}]"
	}
	half := prompt("a", 33_000)
	for name, tc := range map[string]struct {
		text string
		want Severity
	}{
		"far below":             {prompt("a", 55_000), ""},
		"near":                  {prompt("a", 62_000), Warning},
		"over":                  {prompt("a", 66_000), Error},
		"an emoji takes six":    {prompt("😀", 11_000), Error},
		"Java escapes twice":    {prompt(`"`, 17_000) + javaRouter, Error},
		"comments are free":     {prompt("a", 10) + "\n#" + strings.Repeat("a", 70_000), ""},
		"a plan for each agent": {"agents: [{name: a, " + half + "}, {name: b, " + half + "}]", ""},
		"a sub-agent counts": {
			"agents: [{name: a, " + half + "}, {name: b, subagents: [{name: s, agent: a}], " + half + "}]",
			Error,
		},
	} {
		if got := levelOf(planTooLarge.Code, parse("f", []byte(tc.text)), Options{}); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestRealJobsFindings(t *testing.T) {
	for file, code := range map[string]string{
		"inline-prompt/plan.json":               inlinePrompt.Code,
		"rules-standard/plan-before-apply.json": noRouter.Code,
	} {
		for path, written := range realPlans(t, "*/*/plan*.json") {
			found := Job(parse(path, written), Options{})
			has := slices.ContainsFunc(found, func(d Diagnostic) bool { return d.Code == code })
			want := strings.HasSuffix(filepath.ToSlash(path), file) ||
				code == noRouter.Code && strings.Contains(path, "0.3.1")
			if has != want {
				t.Errorf("%s: %s is %t", path, code, has)
			}
		}
	}
}
