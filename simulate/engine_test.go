package simulate_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
)

// engineCase is a request that Flink's own routing classes were run on.
type engineCase struct {
	Name       string
	Plan       json.RawMessage
	Messages   []struct{ Role, Content string }
	PromptArgs json.RawMessage `json:"prompt_args"`
	Fakes      any
	Engine     outcome
}

// outcome is what is compared, under the names that the cases use.
type outcome struct {
	Status      simulate.Status
	Events      []simulate.Event `json:"routing_events"`
	Routing     *routingBlock    `json:"model_routing"`
	Retries     int              `json:"retry_count"`
	WaitSeconds int              `json:"total_retry_wait_sec"`
	Calls       []string         `json:"calls,omitempty"`
	DurableIDs  []string         `json:"durable_ids,omitempty"`
	JudgeSystem string           `json:"judge_system"`
	JudgeUser   string           `json:"judge_user"`
}

type routingBlock struct {
	Selected  string          `json:"selected_model"`
	Final     string          `json:"final_model"`
	Source    simulate.Source `json:"decision_source"`
	Attempted bool            `json:"fallback_attempted"`
	Tried     []string        `json:"fallback_models_tried,omitempty"`
}

func TestRoutesAgreeWithTheEngine(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "engine/differential"), "routes-*.jsonl"))
	cases := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
			cases++
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), i+1), func(t *testing.T) {
				var c engineCase
				if err := json.Unmarshal(line, &c); err != nil {
					t.Fatal(err)
				}
				got, want := fieldsOf(t, c.route(t)), fieldsOf(t, c.expected())
				for key := range want {
					if !reflect.DeepEqual(got[key], want[key]) {
						t.Errorf("%s %s:\n got %#v\nwant %#v", c.Name, key, got[key], want[key])
					}
				}
				if len(got) != len(want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
	if cases < 1000 {
		t.Errorf("found only %d cases", cases)
	}
}

var javaException = regexp.MustCompile(`^(judge call failed: ).*`)

// expected is the engine's outcome, less the text of exceptions, which the manual lists as different.
func (c *engineCase) expected() outcome {
	want := c.Engine
	dropExceptions(want.Events)
	if len(want.Events) == 0 {
		want.Events = nil
	}
	return want
}

func dropExceptions(events []simulate.Event) {
	for i := range events {
		events[i].Reason = javaException.ReplaceAllString(events[i].Reason, "$1")
	}
}

func (c *engineCase) route(t *testing.T) outcome {
	router, err := plan.Parse(plan.Source{Name: "plan.json", Data: c.Plan}).Router("r")
	if err != nil {
		t.Fatal(err)
	}
	models, err := fake.New(router, c.scripts(t))
	if err != nil {
		t.Fatal(err)
	}
	// No profile is named: the plan's own is the engine's.
	sim, err := simulate.New(router, simulate.Options{Model: models})
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Route(t.Context(), c.request(t))
	if err != nil {
		t.Fatal(err)
	}
	return outcomeOf(&result, router)
}

func (c *engineCase) scripts(t *testing.T) (scripts map[string]fake.Script) {
	var node yaml.Node
	if err := cmp.Or(node.Encode(c.Fakes), node.Decode(&scripts)); err != nil {
		t.Fatal(err)
	}
	return scripts
}

func (c *engineCase) request(t *testing.T) simulate.Request {
	request := simulate.Request{PromptArgs: map[string]any{}}
	for _, message := range c.Messages {
		role := simulate.Role(message.Role)
		request.Messages = append(request.Messages, simulate.NewMessage(role, message.Content))
	}
	// The manual lists JDK 17's spelling of this number as different too, so it is given as text.
	text := strings.ReplaceAll(string(c.PromptArgs), "2e+23", `"1.9999999999999998E23"`)
	args, err := plan.ParseNode("args.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range args.Entries() {
		request.PromptArgs[field.Key.Text] = field.Value
		request.PromptArgOrder = append(request.PromptArgOrder, field.Key.Text)
	}
	return request
}

func outcomeOf(result *simulate.Result, router *plan.Router) outcome {
	got := outcome{Status: result.Status, Events: result.Events(), DurableIDs: result.DurableIDs()}
	for i := range got.Events {
		got.Events[i].DecisionMS = nil
	}
	dropExceptions(got.Events)
	for _, step := range result.Steps {
		if step.Origin == "" {
			continue
		}
		got.Calls = append(got.Calls, step.Model)
		if step.Purpose != simulate.ForJudge {
			continue
		}
		got.JudgeUser = step.Messages[1].Text()
		if router.Strategy.PromptTemplate != "" {
			got.JudgeSystem = step.Messages[0].Text()
		}
	}
	if result.Status == simulate.StatusOK {
		got.Retries, got.WaitSeconds = result.RetryCount, int(result.RetryWait.Seconds())
		got.Routing = &routingBlock{
			Selected: result.SelectedModel, Final: result.FinalModel, Source: result.Source,
			Attempted: result.FallbackAttempted, Tried: result.FallbackModelsTried,
		}
	}
	return got
}

func fieldsOf(t *testing.T, value any) (fields map[string]any) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fields
}
