package cmd

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/schema"
)

// decodeOutput runs a command, holds its JSON to a schema, and decodes it.
func decodeOutput[T any](t *testing.T, schemaName string, args ...string) (result T) {
	t.Helper()
	output := []byte(succeed(t, append(args, "--format", "json")...))
	document, err := plan.ParseNode("output", output)
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range schema.Check(schemaName, document) {
		t.Error(fault)
	}
	if err := json.Unmarshal(output, &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func ruleFile(t *testing.T, rules string) string {
	t.Helper()
	const router = "{candidates: [small, big], strategy_type: rule_based, strategy_args: {rules: {%s}}}"
	return scratchFile(t, "plan.yaml", fmt.Sprintf(router, rules))
}

func scoredLine(texts []string, small, big int) string {
	var messages []string
	for _, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"role": "user", "content": %q}`, text))
	}
	return fmt.Sprintf(`{"messages": [%s], "scores": {"small": %d, "big": %d}}`+"\n", strings.Join(messages, ","), small, big)
}

type diffOutput struct {
	Routers []struct {
		Traffic struct{ Quality summary.QualityChange }
	}
}

// The turns of a conversation share their scores, so intervals that took them for independent would be far too narrow.
func TestIntervalsCoverTheTruthInLongConversations(t *testing.T) {
	const runs, conversations, turns = 600, 60, 8
	// Half of the requests move from big, which is right 7 times in 10, to small, which is 5 times.
	const routed, change = 0.6, -0.1
	old, edited := ruleFile(t, "big: ."), ruleFile(t, "big: hard")
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(share float64) int { return int(random.Float64() + share) }
	holds := func(interval *[2]float64, truth float64) float64 {
		if interval[0] <= truth && truth <= interval[1] {
			return 100.0 / runs
		}
		return 0
	}
	var coveredRouted, coveredChange float64
	for range runs {
		var lines strings.Builder
		for range conversations {
			texts := make([]string, turns)
			for i := range texts {
				texts[i] = []string{"easy", "hard"}[draw(0.5)]
			}
			lines.WriteString(scoredLine(texts, draw(0.5), draw(0.7)))
		}
		traffic := scratchFile(t, "traffic.jsonl", lines.String())
		output := succeed(t, "simulate", edited, traffic, "--against", old, "--scores", "scores", "--format", "json")
		var s summary.Summary
		if err := json.Unmarshal([]byte(output), &s); err != nil {
			t.Fatal(err)
		}
		coveredRouted += holds(s.Quality.Interval, routed)
		coveredChange += holds(s.Baseline.Quality.Interval, change)
	}
	t.Logf("of 100: routed %.1f, change %.1f", coveredRouted, coveredChange)
	if min(coveredRouted, coveredChange) < 93 || max(coveredRouted, coveredChange) > 97 {
		t.Error("want 93 to 97")
	}
}

func TestCasesAreSpreadOverTheKindsOfMove(t *testing.T) {
	traffic := strings.Repeat(scoredLine([]string{"refund"}, 0, 1), 40) + scoredLine([]string{"a rare joke"}, 1, 0)
	output := decodeOutput[diffOutput](t, "diff", "diff", ruleFile(t, "big: refund"), ruleFile(t, "big: joke"),
		"--transcripts", scratchFile(t, "traffic.jsonl", traffic), "--scores", "scores")
	quality := output.Routers[0].Traffic.Quality
	if quality.Worse != 41 || len(quality.WorseCases) != 8 || quality.WorseCases[7].Text != "a rare joke" {
		t.Errorf("%d worse, with the cases %+v", quality.Worse, quality.WorseCases)
	}
}

func TestEmbeddingsCountInCostAndLatency(t *testing.T) {
	const wait = 20 * time.Millisecond
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var vectors [][2]int
		for _, text := range request.Input {
			vectors = append(vectors, [2]int{strings.Count(text, "easy"), strings.Count(text, "hard")})
		}
		time.Sleep(wait)
		_ = json.NewEncoder(w).Encode(map[string]any{"embeddings": vectors})
	}))
	defer server.Close()
	similarity := scratchFile(t, "similarity.yaml", `{candidates: [small, big], strategy_type: custom,
  strategy_executor_class: routerctl.Similarity,
  strategy_args: {embedding_model: emb, examples: {small: [easy example], big: [hard example]}}}`)
	config := scratchFile(t, "routerctl.yaml", fmt.Sprintf(`endpoints: {emb: {protocol: ollama, model: e, url: %q}}
prices: {models: {e: {input: 1000, output: 0}, small: {input: 1, output: 1}, big: {input: 9, output: 9}}}`, server.URL))
	traffic := scratchFile(t, "traffic.jsonl", scoredLine([]string{"easy"}, 1, 1)+scoredLine([]string{"hard"}, 0, 1))
	args := []string{
		"compare", ruleFile(t, "big: hard"), similarity, "--transcripts", traffic, "--scores", "scores",
		"--config", config, "--journal", scratchFile(t, "journal.jsonl", ""),
	}
	// The second run takes the vectors, and how long they took, from the journal.
	for _, args := range [][]string{append(args, "--live=emb"), args} {
		plans := decodeOutput[summary.Ranking](t, "compare", args...).Plans
		rules, embedded := plans[0], plans[1]
		// Each request is one token. The examples cost no request anything.
		if more := embedded.Cost.Amount - rules.Cost.Amount; math.Abs(more-0.002) > 1e-9 {
			t.Errorf("embedding adds $%v", more)
		}
		if *rules.DecisionP95MS != 0 || *embedded.DecisionP95MS < int(wait.Milliseconds()) {
			t.Errorf("decisions take %d and %d ms", *rules.DecisionP95MS, *embedded.DecisionP95MS)
		}
		if !*rules.OnFrontier || *embedded.OnFrontier {
			t.Error("the same answers at a higher cost are on the frontier")
		}
	}
}
