package diff

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
)

const models = `
chat_model_connections:
  - {name: cloud, clazz: openai_completions, type: java, api_key: first-secret-value}
  - {name: spare, clazz: ollama, type: java, endpoint: "http://localhost:11434"}
prompts:
  - {name: reply, text: "Answer briefly: {question}"}
  - {name: unused, text: Hello}
tools:
  - {name: lookup, type: java, function: "a.Tools:lookup", parameter_types: []}
decision_model_setups:
  - {name: checker, clazz: a.Checker, type: java, model: check-1}
chat_model_setups:
  - {name: lite, clazz: openai_completions, type: java, connection: cloud, prompt: reply}
  - {name: pro, clazz: openai_completions, type: java, connection: cloud, model: gpt-4o, temperature: 1, tools: [lookup]}
  - {name: referee, clazz: ollama, type: java, connection: spare, model: qwen3}
agents:
  - name: helpdesk
    model_routers:
      - name: triage
        clazz: router
        type: java
        candidates: [lite, pro]
`

const (
	ruleRouter = models + `        strategy_type: rule_based
        strategy_args: {rules: {pro: '\bsql\b', lite: thanks}}
`
	judgeRouter = models + `        candidate_descriptions: {pro: Hard questions}
        strategy_type: llm_judge
        strategy_args: {judge_model: referee, max_context_chars: 500}
`
	customRouter = models + `        strategy_type: custom
        strategy_executor_class: a.ByTenant
        strategy_args: {limit: 1, tenants: {acme: pro, rest: lite}}
`
	tiered = ruleRouter + `        escalation_tiers: [lite, pro]
        escalation_signals: [{type: decision_model, decision_model: checker, min_probability: 0.7}]
`
)

func job(text string) *plan.Job {
	return plan.Parse(plan.Source{Name: "plan.yaml", Data: []byte(text)})
}

// edit makes each replacement, given as old and new text in turn.
func edit(t *testing.T, text string, replacements ...string) string {
	t.Helper()
	for pair := range slices.Chunk(replacements, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the plan has no %q", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// brief gives a router's changes and its verdict on one line.
func brief(router *Router) string {
	var parts []string
	for _, change := range router.Changes {
		parts = append(parts, fmt.Sprint(change.Kind, " ", change.Path))
	}
	verdict, _ := json.Marshal(router.Equivalent)
	return strings.Join(append(parts, string(verdict)), "; ")
}

func selected(t *testing.T, router *plan.Router, text string) string {
	t.Helper()
	simulator, err := simulate.New(router, simulate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, _ := simulator.Select(t.Context(), simulate.Request{Messages: []simulate.Message{simulate.NewMessage(simulate.User, text)}})
	return result.SelectedModel
}

func TestEdits(t *testing.T) {
	differ := new(false)
	const list = "candidates: [lite, pro]"
	with := func(line string) []string { return []string{list, list + "\n        " + line} }
	for _, tc := range []struct {
		name, plan string
		edits      []string
		want       string
	}{
		{"default written out", ruleRouter, with("default_model: lite"), "true"},
		{"fallback written out", ruleRouter, with("fallback: false"), "true"},
		{"a fallback that Java does not read", ruleRouter, with(`fallback: "true"`), "true"},
		{"router class", ruleRouter, []string{"clazz: router", "clazz: DECIDE_IN_RUNTIME_ModelRouter"}, "true"},
		{"alias", ruleRouter, []string{"lite, clazz: openai_completions", "lite, clazz: org.apache.flink.agents.integrations.chatmodels.openai.OpenAICompletionsSetup"}, "true"},
		{"number", ruleRouter, []string{"temperature: 1", "temperature: 1.0"}, "true"},
		{"provider defaults", ruleRouter, []string{"prompt: reply", "prompt: reply, model: gpt-4o-mini, temperature: 0.1, tools: [], max_tokens: null"}, "true"},
		{"letter case of the strategy", ruleRouter, []string{"rule_based", "RULE_BASED"}, "true"},
		{"agent name", ruleRouter, []string{"helpdesk", "support"}, "true"},
		{"names of a connection and a prompt", judgeRouter, []string{"spare", "local", "reply", "answer"}, "true"},
		{"resources out of reach", ruleRouter, []string{"Hello", "Bye", "qwen3", "llama", "11434", "1"}, "true"},
		{"actions", ruleRouter, []string{"    model_routers:", "    actions: [{name: a, function: 'a:b', trigger_conditions: [input]}]\n    model_routers:"}, "true"},
		{"hops written out", tiered, with("escalation_max: 5"), "true"},

		{"wider pattern", ruleRouter, []string{`\bsql\b`, "sql"}, "changed strategy_args.rules.pro; false"},
		{"respelt pattern", ruleRouter, []string{`\bsql\b`, `\b(?:SQL)\b`}, "changed strategy_args.rules.pro; true"},
		{"rule order", ruleRouter, []string{`pro: '\bsql\b', lite: thanks`, `lite: thanks, pro: '\bsql\b'`}, "reordered strategy_args.rules; false"},
		{"rule that named the default", ruleRouter, []string{", lite: thanks", ""}, "removed strategy_args.rules.lite; true"},
		{"candidate order moves the default", ruleRouter, []string{"[lite, pro]", "[pro, lite]"}, "reordered candidates; changed default_model; false"},
		{"candidate", ruleRouter, []string{"[lite, pro]", "[lite, pro, referee]"}, "added candidates; true"},
		{"fallback", ruleRouter, with("fallback: true"), "changed fallback; true"},
		{"router name", ruleRouter, []string{"triage", "dispatch"}, "changed name; true"},
		{"model", ruleRouter, []string{"gpt-4o", "gpt-5"}, "changed chat_model.pro.model; true"},
		{"argument against its default", ruleRouter, []string{", temperature: 1", ""}, "changed chat_model.pro.temperature; true"},
		{"shared connection, once", ruleRouter, []string{"first-secret", "other-secret"}, "changed chat_model_connection.cloud.api_key; true"},
		{"other connection", judgeRouter, []string{"connection: spare", "connection: gone"}, "changed chat_model.referee.connection; removed chat_model.referee.connection; null"},
		{"prompt", ruleRouter, []string{"briefly", "fully"}, "changed prompt.reply; true"},
		{"tool", ruleRouter, []string{"Tools:lookup", "Tools:find"}, "changed tool.lookup.function; true"},
		{"undeclared candidate", ruleRouter, []string{"{name: pro,", "{name: gone,"}, "removed chat_model.pro; true"},
		{"threshold of a signal", tiered, []string{"0.7", "0.8"}, "changed escalation_signals.0.min_probability; true"},
		{"signal put first", tiered, []string{"signals: [", "signals: [{type: custom, signal_class: a.B}, "}, "added escalation_signals.0; true"},
		{"model of a signal", tiered, []string{"check-1", "check-2"}, "changed decision_model.checker.model; true"},
		{"tiers move the default", tiered, []string{"tiers: [lite, pro]", "tiers: [pro, lite]"}, "changed default_model; changed escalation_tiers; false"},

		{"judge: a candidate's model", judgeRouter, []string{"gpt-4o", "gpt-5"}, "changed chat_model.pro.model; true"},
		{"judge: fallback", judgeRouter, with("fallback: true"), "changed fallback; true"},
		{"judge: its name", judgeRouter, []string{"referee", "umpire"}, "changed strategy_args.judge_model; true"},
		{"judge: its model", judgeRouter, []string{"qwen3", "llama"}, "changed chat_model.referee.model; null"},
		{"judge: its endpoint", judgeRouter, []string{"11434", "1"}, "changed chat_model_connection.spare.endpoint; null"},
		{"judge: description", judgeRouter, []string{"Hard", "Long"}, "changed candidate_descriptions.pro; null"},
		{"judge: cap", judgeRouter, []string{"500", "600"}, "changed strategy_args.max_context_chars; null"},
		{"judge: default", judgeRouter, with("default_model: pro"), "changed default_model; null"},
		{"judge: the default's prompt", judgeRouter, []string{"briefly", "fully"}, "changed prompt.reply; null"},
		{"judge: the default's skills", judgeRouter, []string{"prompt: reply", "prompt: reply, skills: [pdf]"}, "added chat_model.lite.skills; null"},
		{"judge: the server of the default's prompt", edit(t, judgeRouter, "prompt: reply", "prompt: served") + "mcp_servers: [{name: m, clazz: mcp, endpoint: one}]",
			[]string{"endpoint: one", "endpoint: two"}, "changed mcp_server.m.endpoint; null"},

		{"executor: order of arguments", customRouter, []string{"limit: 1, ", "", "lite}}", "lite}, limit: 1}"}, "true"},
		{"executor: argument", customRouter, []string{"acme: pro", "acme: lite"}, "changed strategy_args.tenants.acme; null"},
		{"executor: null argument", customRouter, []string{"limit: 1", "limit: 1, region: null"}, "added strategy_args.region; null"},
		{"executor: class", customRouter, []string{"ByTenant", "ByRegion"}, "changed strategy_executor_class; null"},
		{"executor: number", customRouter, []string{"limit: 1", "limit: 1.0"}, "null"},
		{"executor: order of a map", customRouter, []string{"acme: pro, rest: lite", "rest: lite, acme: pro"}, "null"},
		{"executor: default written out", customRouter, with("default_model: lite"), "null"},
		{"executor: name", customRouter, []string{"triage", "dispatch"}, "changed name; null"},
		{"invalid side", ruleRouter, []string{"thanks", "'('"}, "changed strategy_args.rules.lite; null"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			old, new := job(tc.plan), job(edit(t, tc.plan, tc.edits...))
			routers := Jobs(old, new, Options{})
			if len(routers) != 1 || brief(routers[0]) != tc.want {
				t.Fatalf("got %d routers, the first with %q; want %q", len(routers), brief(routers[0]), tc.want)
			}
			forth, back := routers[0], Jobs(new, old, Options{})[0]
			if back.Status() != forth.Status() || !equal(back.Equivalent, forth.Equivalent) {
				t.Errorf("the reverse edit gives %q", brief(back))
			}
			if forth.Equivalent == nil && forth.Why == "" {
				t.Error("not proved, with no reason")
			}
			if differs := equal(forth.Equivalent, differ); differs != (len(forth.Witnesses) > 0) {
				t.Errorf("%d witnesses", len(forth.Witnesses))
			}
			for _, w := range forth.Witnesses {
				if got := (Witness{w.Text, selected(t, forth.Old, w.Text), selected(t, forth.New, w.Text)}); got != w {
					t.Errorf("the witness %q is routed as %q", w, got)
				}
			}
		})
	}
}

func TestEachSideHasItsOwnDialect(t *testing.T) {
	const arguments = `"arguments": {"candidates": ["a", "b"], "strategy_type": "rule_based", "strategy_args": {"rules": {"b": "%s"}}}}`
	for pattern, want := range map[string]string{`sql`: "changed language; true", `^a.b`: "changed language; false"} {
		java := job(fmt.Sprintf(`{"target_clazz": "router", "language": "java", `+arguments, pattern))
		python := job(fmt.Sprintf(`{"target_clazz": "router", "language": "python", `+arguments, pattern))
		if got := brief(Jobs(java, python, Options{})[0]); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func compiled(options string) string {
	return `{"config": {"conf_data": {` + options + `}}, "resource_providers": {
	"model_router": {"triage": {"descriptor": {"target_clazz": "org.apache.flink.agents.plan.routing.ModelRouter", "arguments":
		{"strategy_args": {"judge_model": "a"}, "strategy_type": "llm_judge", "fallback": false, "candidates": ["a"]}}}},
	"chat_model": {"a": {"descriptor": {"target_clazz": "org.apache.flink.agents.integrations.chatmodels.ollama.OllamaChatModelSetup", "arguments": {"model": "m"}}}}}}`
}

func TestShapesAreAlike(t *testing.T) {
	const arguments = "candidates: [a], strategy_type: llm_judge, strategy_args: {judge_model: a}"
	const sections = "model_routers: [{name: triage, clazz: router, type: java, " + arguments + "}], chat_model_setups: [{name: a, clazz: ollama, type: java, model: m}]"
	shapes := []string{compiled(""), "{" + sections + "}", "agents: [{name: x, " + sections + "}]", "{" + arguments + "}", "{target_clazz: router, arguments: {" + arguments + "}}"}
	for _, old := range shapes {
		for _, new := range shapes {
			if routers := Jobs(job(old), job(new), Options{}); len(routers) != 1 || brief(routers[0]) != "true" {
				t.Errorf("%s\nagainst %s\ngives %q", old, new, brief(routers[0]))
			}
		}
	}
}

func TestJobOptions(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{``, `"max-retries": "0", "retry-wait-interval": 1.0, "other": 5`, "true"},
		{``, `"error-handling-strategy": "fail", "max-retries": 3`, "true"},
		{`"max-retries": 1`, `"max-retries": 2`, "changed config.max-retries; null"},
		{`"error-handling-strategy": "RETRY"`, ``, "changed config.error-handling-strategy; null"},
	} {
		if got := brief(Jobs(job(compiled(tc.old)), job(compiled(tc.new)), Options{})[0]); got != tc.want {
			t.Errorf("{%s} against {%s}: got %q, want %q", tc.old, tc.new, got, tc.want)
		}
	}
	settings := Options{Settings: map[string]string{"max-retries": "2"}}
	if changes := Changes(job(compiled(`"max-retries": 2`)), job(compiled("")), settings); changes != nil {
		t.Errorf("a setting did not stand in for a missing option: %v", changes)
	}
	if Changes(job(compiled(`"max-retries": 1`)), job(compiled("")), settings) == nil {
		t.Error("a setting hid the plan's own option")
	}
}

func TestPairing(t *testing.T) {
	agent := func(name, rest string, routers ...string) string {
		for i, router := range routers {
			routers[i] = "{name: " + router + ", clazz: router, type: java, candidates: [a], strategy_type: rule_based}"
		}
		return "\n- {name: " + name + ", model_routers: [" + strings.Join(routers, ", ") + "]" + rest + "}"
	}
	const usesChild = ", subagents: [{name: sub, agent: child}]"
	for _, tc := range []struct{ name, old, new, want string }{
		{"routers", agent("x", "", "r", "s"), agent("y", "", "t", "r"), "y/t added, y/r unchanged, x/s removed"},
		{"agents", agent("x", "", "r") + agent("y", "", "r"), agent("z", "", "r") + agent("x", "", "r"), "z/r added, x/r unchanged, y/r removed"},
		{"a sub-agent counts once", agent("x", usesChild) + agent("child", "", "r"), agent("y", usesChild) + agent("child", "", "r"), "y/sub/r unchanged"},
		{"an agent becomes a sub-agent", agent("x", "") + agent("child", "", "r"), agent("x", usesChild) + agent("child", "", "r"), "x/sub/r added, child/r unchanged"},
	} {
		var got []string
		for _, router := range Jobs(job("agents:"+tc.old), job("agents:"+tc.new), Options{}) {
			got = append(got, fmt.Sprint(router.Subject().Path(), " ", router.Status()))
		}
		if strings.Join(got, ", ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestCredentialsAreReportedButMasked(t *testing.T) {
	for _, written := range []string{
		"api_key: %s", "default_headers: {Authorization: Bearer %s}", "default_headers: {X-Gateway-Key: %s}", "credentials: {id: %s}",
		"api_base_url: 'https://user:%s@host/v1'", "api_base_url: 'https://host/v1?key=%s'", "pool: [{password: %s}]",
		"x_gateway_key: %s", "default_headers: {X-Api-Secret-Id: %s}", "key: %s", "api_keys: [%s]", "licenseKey: %s", "pwd: %s", "redis_pass: %s",
		"api_base_url: 'https://%s0123456789@host/v1'", "api_base_url: 'https://host/v1?code=%s'", "api_base_url: 'https://me:a@b/%s@host/v1'",
	} {
		side := func(key string) *plan.Job {
			return job(edit(t, ruleRouter, "api_key: first-secret-value", fmt.Sprintf(written, key)))
		}
		undeclared := job(edit(t, ruleRouter, "{name: cloud", "{name: gone"))
		for _, old := range []*plan.Job{side("oldhunter1"), job(ruleRouter), undeclared} {
			changes := Changes(old, side("newhunter2"), Options{})
			if text, _ := json.Marshal(changes); len(changes) == 0 || !changes[len(changes)-1].Masked || strings.Contains(string(text), "hunter") {
				t.Errorf("%s: %s", written, text)
			}
		}
	}
}

func TestWordsThatOnlyStandNearACredentialsNameAreShown(t *testing.T) {
	for _, tc := range [][2]string{
		{"Answer briefly:", "Asked for a password: %s it. Send the Bearer credentials."},
		{"temperature: 1", "stop_token: %s"}, {"temperature: 1", "routing_key: %s"},
	} {
		side := func(word string) *plan.Job { return job(edit(t, ruleRouter, tc[0], fmt.Sprintf(tc[1], word))) }
		changes := Changes(side("refuse"), side("reveal"), Options{})
		if text, _ := json.Marshal(changes); len(changes) != 1 || changes[0].Masked || !strings.Contains(string(text), "reveal") {
			t.Errorf("%s: %s", tc[1], text)
		}
	}
}

func TestUpstreamPlansEqualThemselves(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "flink-agents/plans"), "*_router*.json"))
	if len(paths) == 0 {
		t.Fatal("no plan found")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// The older file of a pair lacks a router, and spells classes and languages otherwise.
		newer, _ := os.ReadFile(strings.Replace(path, "_older", "", 1))
		for _, router := range Jobs(job(string(text)), job(string(newer)), Options{}) {
			if router.Status() != Added && brief(router) != "true" {
				t.Errorf("%s: %s", path, brief(router))
			}
		}
	}
}

// Changes lists every change in meaning between two jobs.
func Changes(old, new *plan.Job, options Options) (changes []Change) {
	for _, router := range Jobs(old, new, options) {
		changes = append(changes, router.Changes...)
	}
	return changes
}
