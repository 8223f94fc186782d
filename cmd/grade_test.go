package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"routerctl/internal/render"
	"routerctl/plan"
	"routerctl/schema"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

const gradedPlan = `
agents:
  - name: a
    prompts: [{name: terse, text: Be terse.}]
    chat_model_connections:
      - {name: c, clazz: openai_completions, type: java, api_key: k, api_base_url: "URL", max_retries: 0}
    chat_model_setups:
      - {name: lite, clazz: openai_completions, type: java, connection: c, model: tiny, prompt: terse}
      - {name: pro, clazz: openai_completions, type: java, connection: c, model: huge}
    model_routers:
      - name: r
        clazz: router
        type: java
        candidates: [lite, pro]
        default_model: lite
        fallback: true
        strategy_type: rule_based
        strategy_args: {rules: {pro: hard}}
`

// gradeProject has 40 requests, every fourth of them hard. The model tiny gets those wrong.
// The grader, an endpoint, prefers a right answer unless verdict is set.
type gradeProject struct {
	*liveProject
	verdict string

	mu sync.Mutex
	// sent has the messages of each call, as one text, by model.
	sent map[string][]string
}

func newGradeProject(t *testing.T) *gradeProject {
	p := &gradeProject{liveProject: newLiveProject(t), sent: map[string][]string{}}
	p.intercept(p.serve)
	p.write("plan.yaml", strings.Replace(gradedPlan, "URL", p.server.URL, 1))
	p.write("routerctl.yaml", fmt.Sprintf("endpoints: {referee: {protocol: vllm, url: %q, model: wise}}", p.server.URL))
	var lines strings.Builder
	for i := range 40 {
		kind := []string{"hard", "easy", "easy", "easy"}[i%4]
		const line = `{"id": "q%d", "answer": "Right", "messages": [{"role": "user", "content": "%s %[1]d"}]}`
		fmt.Fprintf(&lines, line+"\n", i, kind)
	}
	p.write("traffic.jsonl", lines.String())
	return p
}

func (p *gradeProject) serve(w http.ResponseWriter, r *http.Request, _ int32) bool {
	var body struct {
		Model    string
		Messages []struct{ Content any }
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		p.t.Error(err)
	}
	all := fmt.Sprint(body.Messages)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent[body.Model] = append(p.sent[body.Model], all)
	var reply string
	switch {
	case body.Model == "huge":
		reply = "right"
	case body.Model == "tiny" && strings.Contains(all, "hard"):
		reply = "wrong"
	case body.Model == "tiny":
		reply = "RIGHT"
	case p.verdict != "":
		reply = p.verdict
	case strings.Contains(all, `"answer_A":{"text":"wrong"`):
		reply = `{"better_answer": "B"}`
	case strings.Contains(all, `"answer_B":{"text":"wrong"`):
		reply = `{"better_answer": "A"}`
	default:
		reply = `{"better_answer": "tie"}`
	}
	fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}],
		"usage": {"prompt_tokens": 100, "completion_tokens": %d}}`, reply, len(body.Model))
	return true
}

type gradedLine struct {
	ID, Conversation string
	Scores           map[string]*float64
	Tokens           map[string]struct{ Input, Output int }
}

type gradeRun struct {
	liveRun
	lines []gradedLine
}

// command runs a command line, in which @ stands for the project's folder.
func (p *liveProject) command(ctx context.Context, line string) liveRun {
	var stdout, stderr bytes.Buffer
	a := &app{
		stdin:  strings.NewReader(p.stdin),
		stdout: render.Terminal{Writer: &stdout, Width: 500},
		stderr: render.Terminal{Writer: &stderr, Width: 500},
	}
	args := strings.Fields(line + " --config @routerctl.yaml")
	for i := range args {
		args[i] = strings.Replace(args[i], "@", p.dir+string(filepath.Separator), 1)
	}
	before := p.requests.Load()
	exit := a.run(ctx, args)
	requests := int(p.requests.Load() - before)
	return liveRun{exit: exit, stdout: stdout.String(), stderr: stderr.String(), requests: requests}
}

// grade grades traffic.jsonl, and checks the exit code, the lines' schema and what standard error says.
func (p *liveProject) grade(flags string, says ...string) gradeRun {
	p.t.Helper()
	run := gradeRun{liveRun: p.command(p.t.Context(), "grade @plan.yaml @traffic.jsonl "+flags)}
	if run.exit != exitDone {
		p.t.Fatalf("%s: exit %d\n%s", flags, run.exit, run.stderr)
	}
	wantAll(p.t, run.stderr, says...)
	for text := range strings.Lines(run.stdout) {
		var line gradedLine
		document, err := plan.ParseNode("line.json", []byte(text))
		if err != nil || json.Unmarshal([]byte(text), &line) != nil {
			p.t.Fatalf("%v in %s", err, text)
		}
		if faults := schema.Check("grade", document); len(faults) > 0 {
			p.t.Fatalf("%v in %s", faults, text)
		}
		run.lines = append(run.lines, line)
	}
	return run
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

// scoresOf counts each score of a model, with -1 for null.
func (r gradeRun) scoresOf(model string) map[float64]int {
	counts := map[float64]int{}
	for _, line := range r.lines {
		if score := line.Scores[model]; score != nil {
			counts[*score]++
		} else {
			counts[-1]++
		}
	}
	return counts
}

func (r gradeRun) wantScores(t *testing.T, model string, want map[float64]int) {
	t.Helper()
	if got := r.scoresOf(model); !reflect.DeepEqual(got, want) {
		t.Errorf("%s has the scores %v, want %v\n%s", model, got, want, r.stderr)
	}
}

func TestGradeComparesBlindAndInBothOrders(t *testing.T) {
	p := newGradeProject(t)
	run := p.grade("--grader referee --live --instruction Kindness-wins",
		"forecast: about 160 calls", "model-labelled by referee", "disagreed on 0 of 40", "lite is worse than pro")
	run.wantScores(t, "lite", map[float64]int{0: 10, 0.5: 30})
	run.wantScores(t, "pro", map[float64]int{0.5: 40})
	if run.requests != 160 || run.lines[0].Tokens["lite"].Input != 100 {
		t.Errorf("%d calls gave %+v", run.requests, run.lines[0])
	}
	if !strings.Contains(p.sent["tiny"][0], "Be terse.") || strings.Contains(p.sent["huge"][0], "Be terse.") {
		t.Errorf("the candidates were sent %s and %s", p.sent["tiny"][0], p.sent["huge"][0])
	}
	shown := p.sent["wise"][0]
	wantAll(t, shown, "Kindness-wins")
	for _, hidden := range []string{"lite", `"pro"`, "tiny", "huge", "Correctness"} {
		if strings.Contains(shown, hidden) {
			t.Errorf("the grader saw %s in %s", hidden, shown)
		}
	}
}

func TestGradeGivesABadGraderNoSay(t *testing.T) {
	p := newGradeProject(t)
	p.verdict = `{"better_answer": "A"}`
	p.grade("--grader referee --live --sample 8", "disagreed on 8 of 8").wantScores(t, "lite", map[float64]int{0.5: 8})
	p.verdict = "I cannot say."
	unusable := p.grade("--grader referee --live --sample 8", "8 × the grader's reply held no")
	unusable.wantScores(t, "lite", map[float64]int{-1: 8})
}

func TestGradePaysOnce(t *testing.T) {
	p := newGradeProject(t)
	const flags = "--grader referee --journal @j "
	first := p.grade(flags + "--live --sample 10")
	for _, again := range []string{"--live --sample 10", "--sample 10 --jobs 1"} {
		if run := p.grade(flags + again); run.requests != 0 || run.stdout != first.stdout {
			t.Errorf("%s made %d calls, and gave\n%s", again, run.requests, run.stdout)
		}
	}
	larger := p.grade(flags+"--live --sample 25", "forecast: about 60 calls")
	if first.requests != 40 || larger.requests != 60 {
		t.Errorf("10 requests took %d calls, and 15 more %d", first.requests, larger.requests)
	}
	p.grade(flags + "--live")
	run := p.command(t.Context(), "simulate @plan.yaml @traffic.jsonl --live --journal @j")
	if run.exit != 0 || run.requests != 0 {
		t.Errorf("simulate made %d calls of its own\n%s", run.requests, run.stderr)
	}
}

func TestGradeKeepsItsCap(t *testing.T) {
	p := newGradeProject(t)
	run := p.grade("--grader referee --live --max-calls 22 --jobs 1", "--max-calls")
	if run.requests != 22 || run.scoresOf("lite")[-1] != 35 {
		t.Errorf("%d calls gave %v", run.requests, run.scoresOf("lite"))
	}
}

func TestAnInterruptedGradeKeepsWhatWasPaidFor(t *testing.T) {
	p := newGradeProject(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	p.intercept(func(w http.ResponseWriter, r *http.Request, n int32) bool {
		if n == 13 {
			interrupt()
		}
		return p.serve(w, r, n)
	})
	const flags = "--grader referee --live --journal @j --jobs 1"
	first := p.command(ctx, "grade @plan.yaml @traffic.jsonl "+flags)
	if first.exit != exitInterrupted || strings.Count(first.stdout, "\n") != 3 {
		t.Errorf("exit %d with\n%s", first.exit, first.stdout)
	}
	wantAll(t, first.stderr, "Interrupted with 37 requests")
	if rest := p.grade(flags); rest.requests > 160-12 {
		t.Errorf("the rest took %d calls", rest.requests)
	}
}

func TestGradeReusesOnlyTheAuthorsRecordedAnswer(t *testing.T) {
	p := newGradeProject(t)
	const turns = `"answer": "b", "messages": [{"role": "user", "content": "easy"}, ` +
		`{"role": "assistant", "content": "B"}]}`
	p.write("traffic.jsonl", `{"model": "huge-2026-01-01", `+turns+"\n{"+turns+"\n")
	offline := p.grade("--expected answer", "--recorded-by")
	offline.wantScores(t, "pro", map[float64]int{1: 1, -1: 1})
	offline.wantScores(t, "lite", map[float64]int{-1: 2})
	p.grade("--expected answer --live --recorded-by pro").wantScores(t, "pro", map[float64]int{1: 2})
	if len(p.sent["huge"]) != 0 || len(p.sent["tiny"]) != 2 {
		t.Errorf("the calls were %v", p.sent)
	}
}

func TestGradeLetsNoOtherModelAnswerForOneThatFails(t *testing.T) {
	p := newGradeProject(t)
	run := p.grade("--expected answer --live --fail lite --sample 3", "'lite' failed")
	run.wantScores(t, "lite", map[float64]int{-1: 3})
}

func TestGradeScalesTheRequestsThatMove(t *testing.T) {
	p := newGradeProject(t)
	p.write("old.yaml", p.read("plan.yaml"))
	p.write("plan.yaml", strings.Replace(p.read("plan.yaml"), "pro: hard", "pro: never", 1))
	run := p.grade("--expected answer --live --against @old.yaml --sample 8",
		"graded 8 of 10 moved requests", "-0.2500 over all traffic", "The new plan is worse")
	run.wantScores(t, "lite", map[float64]int{0: 8})
	p.write("graded.jsonl", run.stdout)
	replayed := p.command(t.Context(), "simulate @plan.yaml @graded.jsonl --scores scores")
	wantAll(t, replayed.stdout, "only requests that move")
	same := p.grade("--expected answer --live --against @plan.yaml", "no request reaches another model")
	if same.requests != 0 {
		t.Errorf("with nothing moved there were %d calls", same.requests)
	}
}

func TestGradeSeesAnotherModelBehindAName(t *testing.T) {
	p := newGradeProject(t)
	p.write("old.yaml", p.read("plan.yaml"))
	p.write("plan.yaml", strings.Replace(p.read("plan.yaml"), "model: huge", "model: tiny", 1))
	run := p.grade("--expected answer --live --against @old.yaml", "graded 10 of 10 moved", "-0.2500 over all traffic")
	run.wantScores(t, "old:pro", map[float64]int{1: 10})
	run.wantScores(t, "pro", map[float64]int{0: 10})
	p.write("graded.jsonl", run.stdout)
	review := p.command(t.Context(),
		"diff @old.yaml @plan.yaml --transcripts @graded.jsonl --scores scores --format json")
	wantAll(t, review.stdout, `"worse": 10`)
}

func requestsIn(t *testing.T, path string) (requests []simulate.Request) {
	t.Helper()
	reader, err := transcript.Open([]string{path}, transcript.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for record, err := range reader.All() {
		if err != nil || record.Err != nil {
			t.Fatal(err, record.Err)
		}
		requests = append(requests, record.Requests...)
	}
	return requests
}

func TestGradedLinesAreTheSameRequestsAgain(t *testing.T) {
	p := newGradeProject(t)
	const conversation = `{"id": "x", "messages": [{"role": "system", "content": "Help."},
		{"role": "user", "content": [{"type": "text", "text": "See"},
		{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]},
		{"role": "assistant",
		"tool_calls": [{"id": "7", "function": {"name": "find", "arguments": "{\"b\":1,\"a\":2}"}}]},
		{"role": "tool", "tool_call_id": "7", "content": "found"}, {"role": "assistant", "content": ""},
		{"role": "user", "content": "And now?"}]}` + "\n"
	const onlyArgs = `{"id": "y", "messages": [], "prompt_args": {"n": 1.50, "q": "Why?"}, "scores": {}, "tokens": {}}`
	p.write("traffic.jsonl", strings.Repeat(strings.ReplaceAll(conversation, "\n\t\t", " "), 2)+onlyArgs)
	p.write("graded.jsonl", p.grade("--grader referee --reply referee=tie --reply lite=a --reply pro=b").stdout)

	var names []string
	before := requestsIn(t, p.path("traffic.jsonl"))
	for i, request := range requestsIn(t, p.path("graded.jsonl")) {
		names = append(names, request.ID+" in "+request.Conversation)
		sameMessages := reflect.DeepEqual(request.Messages, before[i].Messages)
		if !sameMessages || !reflect.DeepEqual(request.PromptArgs, before[i].PromptArgs) {
			t.Errorf("%+v came back as %+v", before[i], request)
		}
	}
	if got := strings.Join(names, ", "); got != "x/1 in x, x/2 in x, x/1~2 in x~2, x/2~2 in x~2, y in y" {
		t.Errorf("the requests are %s", got)
	}
	replayed := p.command(t.Context(),
		"simulate @plan.yaml @graded.jsonl --scores scores --prices ../fixtures/prices.json")
	wantAll(t, replayed.stdout, "5 requests in 3 conversations", "model-labelled", " estimated ")
}

func TestGradeCallsAJudgeForAllAndCandidatesForWhatMoves(t *testing.T) {
	p := newGradeProject(t)
	p.verdict = "pro"
	p.write("old.yaml", p.read("plan.yaml"))
	p.write("plan.yaml", strings.NewReplacer(
		"rule_based", "llm_judge",
		"{rules: {pro: hard}}", "{judge_model: judge}",
		"setups:", "setups:\n      - {name: judge, clazz: openai_completions, type: java, connection: c, model: j}",
	).Replace(p.read("plan.yaml")))
	p.grade("--expected answer --live --against @old.yaml --sample 5",
		"forecast: about 40 calls", "forecast: about 10 calls", "graded 5 of 30 moved")
	if len(p.sent["j"]) != 40 || len(p.sent["tiny"]) != 5 || len(p.sent["huge"]) != 5 {
		t.Errorf("the calls were %v", p.sent)
	}
}

func TestGradeOffersToolsToCandidatesAndShowsTheirCalls(t *testing.T) {
	p := newGradeProject(t)
	provider := func(kind, name, class, arguments string) string {
		const format = `{"type": %q, "name": %q, "descriptor": {"target_clazz": %q, "arguments": %s},
			"__resource_provider_type__": "JavaResourceProvider"}`
		return fmt.Sprintf(format, kind, name, "org.apache.flink.agents."+class, arguments)
	}
	const openAI = "integrations.chatmodels.openai.OpenAICompletions"
	p.write("plan.yaml", fmt.Sprintf(`{"actions": {}, "resource_providers": {
		"chat_model_connection": {"c": %s}, "chat_model": {"lite": %s, "pro": %s}, "model_router": {"r": %s},
		"tool": {"find": {"type": "tool", "name": "find", "module": "m", "clazz": "C", "serializedResource": %q,
			"__resource_provider_type__": "JavaSerializableResourceProvider"}}}}`,
		provider("chat_model_connection", "c", openAI+"Connection", fmt.Sprintf(`{"api_key": "k", "api_base_url": %q}`, p.server.URL)),
		provider("chat_model", "lite", openAI+"Setup", `{"connection": "c", "model": "tiny"}`),
		provider("chat_model", "pro", openAI+"Setup", `{"connection": "c", "model": "huge", "tools": ["find"]}`),
		provider("model_router", "r", "api.chat.model.routing.ModelRouter",
			`{"candidates": ["lite", "pro"], "strategy_type": "rule_based"}`),
		`{"metadata": {"inputSchema": "{}"}}`))
	p.intercept(func(w http.ResponseWriter, r *http.Request, _ int32) bool {
		body, _ := io.ReadAll(r.Body)
		reply := `"content": "No idea."`
		switch {
		case bytes.Contains(body, []byte(`"tools"`)):
			reply = `"tool_calls": [{"id": "7", "type": "function", "function": {"name": "find", "arguments": "{}"}}]`
		case bytes.Contains(body, []byte(`answer_A\":{\"text\":\"\",\"tool_calls`)):
			reply = `"content": "A"`
		case bytes.Contains(body, []byte(`answer_B\":{\"text\":\"\",\"tool_calls`)):
			reply = `"content": "B"`
		}
		fmt.Fprintf(w, `{"choices": [{"message": {%s}, "finish_reason": "stop"}]}`, reply)
		return true
	})
	p.grade("--grader pro --live --sample 2", "grades its own answers").wantScores(t, "lite", map[float64]int{0: 2})
}

func TestGradeStrictFailsOnWhatIsNotKnown(t *testing.T) {
	p := newGradeProject(t)
	const line = "grade @plan.yaml @traffic.jsonl --strict --expected answer --reply lite=a"
	null := p.command(t.Context(), line)
	whole := p.command(t.Context(), line+" --reply pro=b")
	p.write("traffic.jsonl", p.read("traffic.jsonl")+"{torn\n")
	torn := p.command(t.Context(), line+" --reply pro=b")
	wantAll(t, torn.stderr, "traffic.jsonl:41:")
	if null.exit != exitNo || whole.exit != exitDone || torn.exit != exitNo {
		t.Errorf("exit %d with nulls, %d without, and %d with a torn line", null.exit, whole.exit, torn.exit)
	}
}

func TestGradeRefusesBeforeItSpends(t *testing.T) {
	p := newGradeProject(t)
	for flags, says := range map[string]string{
		"--live":                                   "either --grader MODEL or --expected FIELD",
		"--live --grader refere":                   `"referee"`,
		"--live=lite,pro --grader referee":         "--grader referee is not live",
		"--live --expected anser":                  `did you mean "answer"`,
		"--live --expected answer --reference big": "--reference big: no such candidate",
		"--live --expected answer --sample 0":      "1 or more",
		"--live --grader referee --max-cost 1":     "has no price",
	} {
		run := p.command(t.Context(), "grade @plan.yaml @traffic.jsonl "+flags)
		if wantAll(t, run.stderr, says); run.exit != exitCouldNot || run.requests != 0 {
			t.Errorf("%s: exit %d after %d calls", flags, run.exit, run.requests)
		}
	}
}
