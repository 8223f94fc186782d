package convert

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/diff"
	"routerctl/internal/format"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/validate"
)

func parse(text string) *plan.Job { return plan.Parse(plan.Source{Name: "plan", Data: []byte(text)}) }

func run(job *plan.Job, options Options) (Result, error) {
	migrations := Migrate(job)
	options.Migrated = len(migrations) > 0
	options.Validate.Profile = cmp.Or(options.Validate.Profile, plan.ProfileFor())
	options.Validate.Executors, options.Validate.ErrorsOnly = Classes(job), true
	if faults := validate.Job(job, options.Validate); faults != nil {
		return Result{}, fmt.Errorf("the source is not valid: %v", faults)
	}
	result, err := Job(job, options)
	result.Notes = append(migrations, result.Notes...)
	return result, err
}

func mustConvert(t *testing.T, source, to string) Result {
	t.Helper()
	result, err := run(parse(source), Options{To: to})
	if err != nil {
		t.Fatalf("to %s: %v\n%s", to, err, source)
	}
	return result
}

func requireNoChange(t *testing.T, before, after string) {
	t.Helper()
	old, new := parse(before), parse(after)
	for _, router := range diff.Jobs(old, new, diff.Options{}) {
		if router.Status() != diff.Unchanged {
			t.Fatalf("a router is %s: %+v\n%s\n%s", router.Status(), router.Changes, before, after)
		}
	}
}

func TestRoundTripsAndFormattingChangeNothing(t *testing.T) {
	for seed := range 60 {
		source := newGenerator(seed, []plan.Language{plan.Java, plan.Python}[seed%2]).agentFile(seed%3 == 0)
		asJSON := mustConvert(t, source, JSON)
		asYAML := mustConvert(t, asJSON.Text, YAML)
		again := mustConvert(t, asYAML.Text, JSON)
		if notes := slices.Concat(asJSON.Notes, asYAML.Notes, again.Notes); notes != nil {
			t.Fatalf("seed %d: %q", seed, notes)
		}
		for _, written := range []string{source, asJSON.Text, asYAML.Text, again.Text, mustConvert(t, source, YAML).Text} {
			formatted, err := format.File(parse(written).Files[0])
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, written)
			}
			requireNoChange(t, source, written)
			requireNoChange(t, source, formatted)
		}
		// Diff looks at routing alone. This holds for actions and sub-agents too.
		if second := mustConvert(t, again.Text, YAML); second.Text != asYAML.Text {
			t.Fatalf("seed %d: the second round trip differs:\n%s\n%s", seed, asYAML.Text, second.Text)
		}
	}
}

func TestFlinksOwnRoutersRoundTrip(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "flink-agents/plans"), "*_router*.json"))
	if len(paths) == 0 {
		t.Fatal("no plan found")
	}
	for _, path := range paths {
		job, err := plan.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		source := job.Files[0].Text
		asYAML := mustConvert(t, source, YAML).Text
		requireNoChange(t, source, asYAML)
		requireNoChange(t, source, mustConvert(t, asYAML, JSON).Text)
	}
}

func TestMigration(t *testing.T) {
	for _, tc := range []struct{ name, class, args, want, note string }{
		{"rules", routingPackage + ".RuleBasedRoutingStrategy", `{"rules":{"b":"\\bx","a":"y"}}`, `"strategy_type":"rule_based","strategy_args":{"rules":{"b":"\\bx","a":"y"}}`, "now strategy_type rule_based"},
		{"rules that are no map", routingPackage + ".RuleBasedRoutingStrategy", `{"rules":["x"]}`, `"strategy_type":"rule_based","strategy_args":{}`, `"rules" is left out`},
		{"judge", routingPackage + ".LlmJudgeRoutingStrategy", `{"judge_model":"j"}`, `"strategy_type":"llm_judge","strategy_args":{"judge_model":"j"}`, "whole conversation"},
		{"own class", "acme.Mine", `{"k":1}`, `"strategy_type":"custom","strategy_executor_class":"acme.Mine","strategy_args":{"k":1}`, "port acme.Mine"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result := mustConvert(t, fmt.Sprintf(`{"candidates":["a","b"],"strategy_clazz":%q,"strategy_args":%s}`, tc.class, tc.args), JSON)
			if got, want := jsonText(parse(result.Text).Routers()[0].Args), `{"candidates":["a","b"],`+tc.want+`}`; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], tc.note) {
				t.Errorf("notes %q lack %q", result.Notes, tc.note)
			}
		})
	}
}

func TestLossesAreNamed(t *testing.T) {
	const router = "candidates: [a, b]\nstrategy_type: rule_based\n"
	planWith := func(kind, provider string) string {
		return fmt.Sprintf(`{"actions":{},"agent_name":"x","resource_providers":{%q:{"r":{"name":"r","type":%[1]q,%s}}}}`, kind, provider)
	}
	const serialized = `"__resource_provider_type__":"PythonSerializableResourceProvider","module":"m","clazz":"C","serialized":`
	for _, tc := range []struct{ to, source, want string }{
		{JSON, router + "# why\n", "comments are left out"},
		{JSON, router + "fallback: true\nfallback: false\n", `plan:3:1: this "fallback" is left out`},
		{JSON, router + "---\na: 1\n", "second YAML document is left out"},
		{JSON, `{"candidates":["\ud800"],"strategy_type":"rule_based"}`, "half of a surrogate pair"},
		{JSON, "chat_model_setups: [{name: m, clazz: openai, type: java}]", `"openai" is no alias`},
		{JSON, "model_routers: [{name: r, clazz: router, type: java, candidates: [&m a], strategy_type: rule_based, note: *m}]", `*m is written as the string "m"`},
		{JSON, "agents: [{name: x, description: y}]", "description is left out"},
		{JSON, "agents: [{name: x, tools: [{name: t, function: 'm:f'}]}]", `tool "t" is left out`},
		{JSON, "agents: [{name: x, skills: [{name: s, paths: [p]}]}]", `skills "s" is left out`},
		{JSON, "agents: [{name: x}]\nactions: [{name: s, function: 'm:f', trigger_conditions: [input]}]", `shared action "s" is left out`},
		{YAML, router + "type: fast\n", `argument "type" is left out`},
		{YAML, `{"actions":{},"config":{"conf_data":{"max-retries":2}}}`, `option "max-retries" is left out`},
		{YAML, `{"actions":{},"agent_name":"x","owner":"me"}`, `"owner" is left out`},
		{YAML, `{"actions":{"act":{}},"agent_name":"x"}`, `action "act" is left out`},
		{YAML, planWith("skills", serialized+`{}`), `skills "r" is left out`},
		{YAML, planWith("tool", serialized+`{"func":{"module":"m","qualname":"f"}}`), `tool "r" is written as its function alone`},
		{YAML, planWith("prompt", serialized+`{"template":[{"role":"user","blocks":[{"type":"image"}]}]}`), `all but the roles and text of prompt "r"`},
		{Java, router + "defaultModel: b\n", `"defaultModel" is left out`},
		{Java, router + "strategy_args: {judge_model: j}\n", `"judge_model" is left out`},
		{Java, router + "candidate_descriptions: {c: text}\n", `"c" is left out`},
		{Java, router + "fallback: 'true'\n", "fallback is written as false"},
		{Python, router + "escalation_tiers: [b, a]\n", "escalation_tiers is left out"},
		{Python, router + "strategy_args: {rules: {a: x$}}\n", "patterns are copied as written for java"},
		{Python, "candidates: [a]\nstrategy_type: custom\nstrategy_executor_class: a.B\n", "port it to python"},
	} {
		if notes := strings.Join(mustConvert(t, tc.source, tc.to).Notes, "\n"); !strings.Contains(notes, tc.want) {
			t.Errorf("%s to %s: the notes %q lack %q", tc.source, tc.to, notes, tc.want)
		}
	}
}

func TestRefusesWhatFlinkWould(t *testing.T) {
	for source, want := range map[string]string{
		"candidates: [a, b]\nstrategy_type: llm_judge\nstrategy_args: {judge_model: j}":         "a Python router cannot use llm_judge",
		"candidates: [a]\nstrategy_type: rule_based\nstrategy_args: {rules: {a: '\\p{Alpha}'}}": "[bad-pattern]",
	} {
		if _, err := run(parse(source), Options{To: Python}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
