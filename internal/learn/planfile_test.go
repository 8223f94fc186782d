package learn

import (
	"strings"
	"testing"

	"routerctl/plan"
	"routerctl/validate"
)

func outputFor(t *testing.T, planText string) (*Output, error) {
	t.Helper()
	job := plan.Parse(plan.Source{Name: "plan.yaml", Data: []byte(planText)})
	source := Source{Job: job, Router: job.Routers()[0], Profile: job.DefaultProfiles()[0]}
	return NewOutput(t.TempDir(), source, Options{Strategy: Rules})
}

func TestOnlyTheStrategyIsReplaced(t *testing.T) {
	const block = "strategy_type: rule_based\nstrategy_args:\n  rules:\n    b: 'x|y'"
	const inline = `"strategy_type":"rule_based","strategy_args":{"rules":{"b":"x|y"}}`
	for name, c := range map[string]struct{ before, after string }{
		"comments and blank lines": {
			"# é\ncandidates: [a, b]\n\nstrategy_type: llm_judge\nfallback: yes # why\nstrategy_args:\n" +
				"  prompt_template: |\n    one\n\n    # two\n# inside\n  judge_model: j\n\n# next\ndefault_model: a\n",
			"# é\ncandidates: [a, b]\n\n" + block + "\nfallback: yes # why\n\n# next\ndefault_model: a\n",
		},
		"no last line break": {
			"candidates: [a, b]\nstrategy_executor_class: x.Y\nstrategy_type: custom",
			"candidates: [a, b]\n" + block,
		},
		"CRLF": {
			"candidates: [a, b]\r\nstrategy_type: rule_based\r\nstrategy_args: {rules: {}}\r\n",
			strings.ReplaceAll("candidates: [a, b]\n"+block+"\n", "\n", "\r\n"),
		},
		"first key of an entry": {
			"model_routers:\n- strategy_type: custom\n  name: r\n  candidates: [a, b]\n",
			"model_routers:\n- " + strings.ReplaceAll(block, "\n", "\n  ") + "\n  name: r\n  candidates: [a, b]\n",
		},
		"braces": {
			"model_routers:\n- {name: é, strategy_args: {rules: {b: 'a,}'}}, candidates: [a, b],\n   strategy_type: rule_based }\n",
			"model_routers:\n- {name: é, " + inline + ", candidates: [a, b] }\n",
		},
		"braces over lines": {
			"model_routers:\n- {\n  name: r,\n  strategy_type: custom,\n  candidates: [a, b]\n  }\n",
			"model_routers:\n- {\n  name: r,\n  " + inline + ",\n  candidates: [a, b]\n  }\n",
		},
		"a closing brace under its key": {
			"candidates: [a, b]\nstrategy_args: {\n  rules: {b: x}\n}\nstrategy_type: rule_based\n",
			"candidates: [a, b]\n" + block + "\n",
		},
		"no strategy yet": {
			"candidates: [a, b]\nescalation_tiers: [a, b]\n",
			block + "\ncandidates: [a, b]\nescalation_tiers: [a, b]\n",
		},
		"JSON": {
			`{"strategy_type":"custom","candidates":["a","b"],"strategy_executor_class":"x.\ud83d\ude00"}`,
			"{\n  \"strategy_type\": \"rule_based\",\n  \"strategy_args\": {\n    \"rules\": {\n      \"b\": \"x|y\"\n    }\n  },\n" +
				"  \"candidates\": [\n    \"a\",\n    \"b\"\n  ]\n}\n",
		},
	} {
		output, err := outputFor(t, c.before)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		job, err := output.planWith(ruleStrategy([]plan.Rule{{Model: "b", Pattern: "x|y"}}))
		if err != nil || job.Files[0].Text != c.after {
			t.Errorf("%s: %v\n%s\nwant\n%s", name, err, job.Files[0].Text, c.after)
		}
	}
}

func TestAStrategyThatAnotherRouterSharesIsNotReplaced(t *testing.T) {
	_, err := outputFor(t, `model_routers:
- name: one
  type: python
  candidates: [a, b]
  strategy_type: rule_based
  strategy_args: &shared {rules: {b: x}}
- {name: two, type: python, candidates: [a, b], strategy_type: rule_based, strategy_args: *shared}
`)
	if err == nil || !strings.Contains(err.Error(), "shared by an anchor") {
		t.Errorf("got %v", err)
	}
}

func TestRulesGetOnlyTheRoomThatThePlanLeaves(t *testing.T) {
	output, err := outputFor(t, `agents:
- name: desk
  prompts: [{name: long, text: `+strings.Repeat("x", 50_000)+`}]
  model_routers: [{name: r, clazz: router, type: java, candidates: [a, b], strategy_type: rule_based}]
`)
	if err != nil {
		t.Fatal(err)
	}
	if room := output.options.MaxRuleBytes; room < 5000 || room > validate.MaxPlanSize-50_000 {
		t.Errorf("there is room for %d bytes", room)
	}
}
