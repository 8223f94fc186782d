package simulate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"routerctl/plan"
	"routerctl/simulate"
)

func parsedRouter(t *testing.T, document string) *plan.Router {
	t.Helper()
	router, err := plan.Parse(plan.Source{Name: "plan.yaml", Data: []byte(document)}).Router("")
	if err != nil {
		t.Fatal(err)
	}
	return router
}

func TestNewRefusesARouterThatItCannotRun(t *testing.T) {
	for name, spoil := range map[string]func(*plan.Router){
		"zero":          func(r *plan.Router) { *r = plan.Router{} },
		"hand-built":    func(r *plan.Router) { *r = plan.Router{Agent: &plan.Agent{}, Candidates: r.Candidates} },
		"no agent":      func(r *plan.Router) { r.Agent = nil },
		"no resource":   func(r *plan.Router) { r.Resource = &plan.Resource{} },
		"no arguments":  func(r *plan.Router) { r.Args = nil },
		"no candidates": func(r *plan.Router) { r.Candidates, r.DefaultModel = nil, "" },
		"bad default":   func(r *plan.Router) { r.DefaultModel = "nobody" },
		"bad tier":      func(r *plan.Router) { r.Escalation.Tiers = []string{"lite", "nobody"} },
	} {
		t.Run(name, func(t *testing.T) {
			router := parsedRouter(t, "{candidates: [lite, pro], strategy_type: rule_based}")
			spoil(router)
			if _, err := simulate.New(router, simulate.Options{}); err == nil {
				t.Error("the router is accepted")
			}
		})
	}
	if _, err := simulate.New(nil, simulate.Options{}); err == nil {
		t.Error("nil is accepted")
	}
}

func TestNewRefusesAnUnknownJDKForAnyStrategy(t *testing.T) {
	router := parsedRouter(t, "{candidates: [a], strategy_type: llm_judge, strategy_args: {judge_model: j}}")
	_, err := simulate.New(router, simulate.Options{JDK: 8})
	if err == nil || !strings.Contains(err.Error(), "unknown JDK 8") {
		t.Errorf("got %v", err)
	}
}

func TestADecodedResultSaysThatItLacksItsRouter(t *testing.T) {
	result, _ := row{router: "strategy_type: rule_based"}.simulator(t, release).Route(t.Context(), simulate.Request{})
	if err := result.Check(); err != nil || len(result.Events()) != 1 {
		t.Fatalf("got %v, %v", result.Events(), err)
	}
	data, _ := json.Marshal(result)
	var decoded simulate.Result
	if err := json.Unmarshal(data, &decoded); err != nil {
		t.Fatal(err)
	}
	if decoded.Check() == nil || decoded.Events() != nil || decoded.DurableIDs() != nil {
		t.Errorf("got %v and %v without an error", decoded.Events(), decoded.DurableIDs())
	}
}

func TestASchemaThatDoublesItsWorkIsUnknown(t *testing.T) {
	// Shallow enough to end even without the limit.
	const depth = 17
	levels := `"d0": {"type": "integer"}`
	for i := range depth {
		levels += fmt.Sprintf(`, "d%d": {"anyOf": [{"$ref": "#/$defs/d%[2]d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i+1, i)
	}
	nested := fmt.Sprintf(`{"$defs": {%s}, "$ref": "#/$defs/d%d"}`, levels, depth)
	const recursive = `{"allOf": [{"properties": {"a": {"$ref": "#"}}}, {"properties": {"a": {"$ref": "#"}}}]}`
	answering := func(reply string) string { return "lite: {reply: '" + reply + "'}" }
	asking := func(schema string) simulate.Request { return simulate.Request{OutputSchema: []byte(schema)} }
	deepAnswer := strings.Repeat(`{"a": `, depth) + "1" + strings.Repeat("}", depth)
	longAnswer := `{"a": [` + strings.Repeat("1,", 10_000) + "1]}"
	const rules = "strategy_type: rule_based"
	unknown := want{"status": "unknown"}
	runRows(t, []row{
		{name: "nested", only: release, router: rules, fakes: answering("{}"), request: asking(nested), want: unknown},
		{name: "recursive", only: release, router: rules, fakes: answering(deepAnswer), request: asking(recursive), want: unknown},
		{name: "tiers", only: newest, router: "escalation_tiers: [lite, pro]", fakes: answering("{}"), request: asking(nested), want: unknown},
		{
			name: "a long answer", only: release, router: rules, fakes: answering(longAnswer), want: want{"status": "ok"},
			request: asking(`{"properties": {"a": {"items": {"anyOf": [{"type": "null"}, {"type": "integer"}]}}}}`),
		},
	})
}

func TestAPayloadThatIsLostGetsAWarning(t *testing.T) {
	const rules = "strategy_type: rule_based, strategy_args: {rules: {pro: refund}}"
	const judge = "strategy_type: llm_judge, strategy_args: {judge_model: j}"
	const prompts = "prompts: [{name: uses, text: 'Rate {input}'}, {name: ignores, text: Be brief}],"
	args := map[string]any{"input": "refund"}
	for _, test := range []struct {
		name, router, lite, text string
		args                     map[string]any
		// want has the model of each warning, which is empty for the one about rules.
		want string
	}{
		{"no prompt", rules, "", "", args, `["" "lite"]`},
		{"a prompt without the text", rules, "prompt: ignores", "", args, `["" "lite"]`},
		{"a prompt with the text", rules, "prompt: uses", "", args, `[""]`},
		{"a judge", judge, "", "", args, `["lite"]`},
		{"a judge and a prompt", judge, "prompt: uses", "", args, `[]`},
		{"text in the message", rules, "", "hello", args, `[]`},
		{"no arguments", rules, "", "", nil, `[]`},
	} {
		sim := row{router: test.router, lite: test.lite, agent: prompts, fakes: "j: {reply: lite}"}.simulator(t, release)
		messages := []simulate.Message{simulate.NewMessage(simulate.User, test.text)}
		result, _ := sim.Route(t.Context(), simulate.Request{Messages: messages, PromptArgs: test.args})
		var models []string
		for _, warning := range result.Warnings {
			models = append(models, warning.Model)
		}
		if got := fmt.Sprintf("%q", models); got != test.want {
			t.Errorf("%s: got %v, want %s", test.name, result.Warnings, test.want)
		}
	}
}
