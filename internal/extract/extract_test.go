package extract

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
)

func mustParse(t *testing.T, texts ...string) []*plan.Job {
	t.Helper()
	jobs, err := parse(texts)
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func finished(t *testing.T, text string) Result {
	t.Helper()
	job := mustParse(t, text)[0]
	result, err := finish(job, job)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestKeysAreReplacedAndNothingElse(t *testing.T) {
	t.Setenv("ACME_API_KEY", "from0the0environment")
	for arguments, want := range map[string]string{
		`"api_key":"abc"`:                                `"api_key":"<redacted>"`,
		`"password":123456`:                              `"password":"<redacted>"`,
		`"api_keys":["a1b2c3d4"]`:                        `"api_keys":["<redacted>"]`,
		`"credentials":{"id":"a"}`:                       `"credentials":{"id":"<redacted>"}`,
		`"headers":{"Helicone-Auth":"x"}`:                `"headers":{"Helicone-Auth":"<redacted>"}`,
		`"url":"https://me:pw@a.test/?key=k"`:            `"url":"https://me:<redacted>@a.test/?key=<redacted>"`,
		`"jaas":"Login password=\"pw\";"`:                `"jaas":"Loginpassword=\"<redacted>\";"`,
		`"odd":"from0the0environment"`:                   `"odd":"<redacted>"`,
		`"api_key":"a1b2c3d4e5","odd":"is-a1b2c3d4e5"`:   `"odd":"is-<redacted>"`,
		`"max_tokens":100,"stop_token":"</s>"`:           `"max_tokens":100,"stop_token":"</s>"`,
		`"rules":{"secret":"password: \\d+x"}`:           `"rules":{"secret":"password:\\d+x"}`,
		`"candidate_descriptions":{"token":"Passwords"}`: `{"token":"Passwords"}`,
		`"instructions":"Lost password: be kind"`:        `"Lostpassword:bekind"`,
	} {
		result := finished(t, fmt.Sprintf(`{"resource_providers":
			{"tool":{"get_token":{"name":"get_token","descriptor":{"arguments":{%s}}}}}}`, arguments))
		got := strings.Join(strings.Fields(result.JSON), "")
		if !strings.Contains(got, want) || !strings.Contains(got, `"name":"get_token"`) {
			t.Errorf("%s gives %s, want %s in it", arguments, got, want)
		}
	}
}

func TestOnlyMeaningfulOrderIsKept(t *testing.T) {
	got := finished(t, `{"resource_providers":{"model_router":{"r":{"descriptor":{"arguments":
		{"strategy_args":{"rules":{"z":"1","a":"2"}},"candidates":["z","a"]}}}},
		"prompt":{"p":{"serializedResource":"{\"token\":\"t\",\"a\":1}"}}},"actions_by_event":{"e":["z","a"]}}`)
	want := `{"actions_by_event":{"e":["a","z"]},` +
		`"resource_providers":{"model_router":{"r":{"descriptor":{"arguments":` +
		`{"candidates":["z","a"],"strategy_args":{"rules":{"z":"1","a":"2"}}}}}},` +
		`"prompt":{"p":{"serializedResource":"{\"a\":1,\"token\":\"<redacted>\"}"}}}}`
	if compact := strings.Join(strings.Fields(got.JSON), ""); compact != want {
		t.Errorf("got  %s\nwant %s", compact, want)
	}
}

func TestThePlanThatTheEngineRefusedIsTooLarge(t *testing.T) {
	for run, wantFaults := range map[string]int{"plan-60k": 0, "plan-66k": 1} {
		text, err := os.ReadFile(testenv.Data(t, "engine/jobs/pr1042/"+run+"/plan.json"))
		if err != nil {
			t.Fatal(err)
		}
		if faults := finished(t, string(text)).Faults; len(faults) != wantFaults {
			t.Errorf("%s: faults %q, want %d", run, faults, wantFaults)
		}
	}
}

func TestAnAgentIsChosenByNameOrNumber(t *testing.T) {
	named := func(name string) string { return fmt.Sprintf(`{"agent_name":%q,"resource_providers":{}}`, name) }
	plans := mustParse(t, named("twin"), named("only"), named("twin"), named(""))
	for wanted, want := range map[string]string{
		"only": "1 <nil>",
		"3":    "2 <nil>",
		"":     "--agent 1, --agent only, --agent 3, --agent 4",
		"twin": "choose one",
		"onli": `did you mean "only"`,
	} {
		if got := fmt.Sprintln(choose(plans, wanted)); !strings.Contains(got, want) {
			t.Errorf("--agent %q gives %s, want %s", wanted, got, want)
		}
	}
}
