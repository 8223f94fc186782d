package simulate_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
)

// The tests in this package are numbered rows of Flink's behaviour. Unless a row
// says otherwise the router is r, its candidates are lite, mid and pro, the default
// is lite, fallback is off, nothing is retried, and every model answers "ok".
const (
	old     = "pr1042"
	release = "0.4"
	newest  = "2026-12"
)

type row struct {
	name string
	// only limits the row to one profile.
	only string
	// notInRelease marks a row of the newest Flink that does not hold for 0.4.
	notInRelease bool
	// router holds the router's arguments as YAML flow entries, laid over the usual ones.
	router string
	// lite and pro hold more arguments of those models, and agent more sections of the agent.
	lite, pro, agent string
	// plan replaces the whole document.
	plan string
	// fakes is a YAML map of scripts.
	fakes    string
	retries  int
	policy   string
	request  simulate.Request
	stored   *simulate.Stored
	executor executorFunc
	signal   signalFunc
	options  func(*simulate.Options)
	// want holds the facts to check, by the names in facts.
	want want
}

type want map[string]any

type executorFunc func(*simulate.RoutingContext) (simulate.Decision, error)

func (f executorFunc) Route(_ context.Context, c *simulate.RoutingContext) (simulate.Decision, error) {
	return f(c)
}

type signalFunc func(*simulate.QualityContext) (simulate.Verdict, error)

func (f signalFunc) Evaluate(_ context.Context, c *simulate.QualityContext) (simulate.Verdict, error) {
	return f(c)
}

func (r row) document() string {
	return cmp.Or(r.plan, fmt.Sprintf(`
agents:
  - {name: a, %s
     chat_model_setups: [
       {name: lite, clazz: x.Y, type: java, %s}, {name: mid, clazz: x.Y, type: java},
       {name: pro, clazz: x.Y, type: java, %s}, {name: j, clazz: x.Y, type: java}],
     decision_model_setups: [{name: dm, clazz: x.Y, type: java}, {name: v, clazz: x.Y, type: java}],
     model_routers: [{name: r, clazz: router, type: java, candidates: [lite, mid, pro], default_model: lite, %s}]}
`, r.agent, r.lite, r.pro, r.router))
}

func (r row) simulator(t *testing.T, profileName string) *simulate.Simulator {
	t.Helper()
	router, err := plan.Parse(plan.Source{Name: "row.yaml", Data: []byte(r.document())}).Router("")
	if err != nil {
		t.Fatal(err)
	}
	var scripts map[string]fake.Script
	if err := yaml.Unmarshal([]byte("{"+r.fakes+"}"), &scripts); err != nil {
		t.Fatal(err)
	}
	models, err := fake.New(router, scripts)
	if err != nil {
		t.Fatal(err)
	}
	profile, err := plan.ProfileNamed(profileName)
	if err != nil {
		t.Fatal(err)
	}
	options := simulate.Options{
		Profile: profile, Model: models, Decider: models,
		Set:       map[string]string{"max-retries": fmt.Sprint(r.retries), "error-handling-strategy": r.policy},
		Executors: map[string]simulate.NewExecutor{"x.Executor": func(map[string]any) (simulate.Executor, error) { return r.executor, nil }},
		Signals:   map[string]simulate.NewSignal{"x.Signal": func(map[string]any) (simulate.Signal, error) { return r.signal, nil }},
	}
	if r.options != nil {
		r.options(&options)
	}
	sim, err := simulate.New(router, options)
	if err != nil {
		t.Fatal(err)
	}
	return sim
}

// appliesTo: 0.4 does as the newest Flink does, unless a row uses what 0.4 lacks or says otherwise.
func (r row) appliesTo(profile string) bool {
	if profile != release {
		return cmp.Or(r.only, profile) == profile
	}
	lacked := regexp.MustCompile(`escalation_|strategy_type: decision_model|type: python`)
	if lacked.MatchString(r.document()) || r.notInRelease {
		return false
	}
	return r.only != old
}

func runRows(t *testing.T, rows []row) {
	for _, r := range rows {
		for _, profile := range []string{old, release, newest} {
			if !r.appliesTo(profile) {
				continue
			}
			t.Run(r.name+"/"+profile, func(t *testing.T) {
				sim := r.simulator(t, profile)
				route := sim.Route
				if r.stored != nil {
					route = func(ctx context.Context, request simulate.Request) (simulate.Result, error) {
						return sim.Restore(ctx, request, *r.stored)
					}
				}
				result, err := route(t.Context(), r.request)
				if err != nil {
					t.Fatal(err)
				}
				got := facts(result)
				for name, expected := range r.want {
					if actual, known := got[name]; !known || fmt.Sprint(actual) != fmt.Sprint(expected) {
						t.Errorf("%s = %q, want %q", name, fmt.Sprint(actual), fmt.Sprint(expected))
					}
				}
			})
		}
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// facts flattens a result, so that a row can state any part of it in one line.
func facts(result simulate.Result) map[string]any {
	got := map[string]any{
		"status": result.Status, "why": result.StatusReason, "job fails": result.JobFails, "basis": result.Basis,
		"selected": result.SelectedModel, "final": result.FinalModel, "source": result.Source,
		"reason": result.Reason, "score": asJSON(result.Score), "metadata": asJSON(result.Metadata),
		"tried": result.FallbackModelsTried, "fallback attempted": result.FallbackAttempted,
		"retries": result.RetryCount, "waited": result.RetryWait, "ids": result.DurableIDs(), "hops": len(result.Escalations),
	}
	var events, calls, waits []string
	for i, event := range result.Events() {
		events = append(events, event.SelectedModel+"/"+string(event.Source))
		prefix := fmt.Sprintf("event %d ", i+1)
		got[prefix+"reason"], got[prefix+"score"] = event.Reason, asJSON(event.Score)
		got[prefix+"metadata"], got[prefix+"ms"] = asJSON(event.Metadata), asJSON(event.DecisionMS)
	}
	for _, step := range result.Steps {
		if step.Answer == nil || step.Origin != "" {
			calls, waits = append(calls, step.Model), append(waits, step.Wait.String())
		}
		if step.Purpose == simulate.ForJudge {
			got["judge messages"], got["system"] = len(step.Messages), step.Messages[0].Text()
			var text strings.Builder
			for _, block := range step.Messages[1].Blocks {
				if text.WriteString(block.Text); block.Type != simulate.TextBlock {
					text.WriteString("<" + string(block.Type) + ">")
				}
			}
			got["text"] = text.String()
		}
		if _, seen := got["input"]; step.Question != nil && !seen {
			got["input"], got["question"] = step.Question.Input, fmt.Sprint(step.Question.Name, step.Question.Options)
		}
	}
	got["events"], got["calls"], got["waits"] = strings.Join(events, " "), strings.Join(calls, " "), strings.Join(waits, " ")
	return got
}

func sys(text string) simulate.Message       { return simulate.NewMessage(simulate.System, text) }
func user(text string) simulate.Message      { return simulate.NewMessage(simulate.User, text) }
func assistant(text string) simulate.Message { return simulate.NewMessage(simulate.Assistant, text) }

func blocks(role simulate.Role, content ...simulate.Block) simulate.Message {
	return simulate.Message{Role: role, Blocks: content}
}

func text(s string) simulate.Block { return simulate.Block{Type: simulate.TextBlock, Text: s} }

var image = simulate.Block{Type: simulate.ImageBlock, Media: &simulate.Media{MediaType: "image/png", Data: "AA=="}}

func chat(messages ...simulate.Message) simulate.Request { return simulate.Request{Messages: messages} }

func withArgs(args map[string]any, messages ...simulate.Message) simulate.Request {
	return simulate.Request{Messages: messages, PromptArgs: args}
}

func withSchema(request simulate.Request) simulate.Request {
	request.OutputSchema = json.RawMessage(`{"type": "object", "required": ["n"]}`)
	return request
}

func prompt(template string) string { return fmt.Sprintf("prompts: [{name: p, text: %q}],", template) }

// toolRound is a question, a call to the tool sky with this input, and its result.
func toolRound(input string) simulate.Request {
	return chat(user("rain?"),
		blocks(simulate.Assistant, simulate.Block{Type: simulate.ToolCallBlock, Tool: &simulate.ToolUse{CallID: "c1", Name: "sky", Input: json.RawMessage(input)}}),
		blocks(simulate.Tool, simulate.Block{Type: simulate.ToolResultBlock, Tool: &simulate.ToolUse{CallID: "c1", Blocks: []simulate.Block{text("dry")}}}))
}
