//go:build live

package builtin

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/internal/executor/executortest"
	"routerctl/internal/journal"
	"routerctl/internal/live"
	"routerctl/internal/score"
	"routerctl/internal/summary"
	"routerctl/internal/testenv"
	"routerctl/simulate"
)

// These tests measure the figures in docs/reference/built-in-executors.md:
//
//	.ci/ollama go test -tags live -timeout 1h -v ./internal/executor/builtin -run TestAccuracy
//
// ROUTERCTL_TEST_JOURNAL names a journal that keeps the embeddings between runs.

// realModel returns all-MiniLM-L6-v2, having embedded the texts in batches.
func realModel(t *testing.T, texts []string) Embed {
	url := os.Getenv("ROUTERCTL_TEST_OLLAMA")
	if url == "" {
		testenv.Missing(t, "ROUTERCTL_TEST_OLLAMA is not set: run under .ci/ollama")
	}
	stored, err := journal.Open(cmp.Or(os.Getenv("ROUTERCTL_TEST_JOURNAL"), filepath.Join(t.TempDir(), "journal.jsonl")))
	executortest.Check(t, err)
	t.Cleanup(func() { stored.Close() })
	session := live.New(live.Options{Live: true, Journal: stored, Endpoints: map[string]config.Endpoint{
		"emb": {Protocol: "ollama", URL: url, Model: "emb", Timeout: 10 * time.Minute},
	}})
	embedder, err := session.Embedder(nil, "emb")
	executortest.Check(t, err)
	_, err = embedder.Embed(t.Context(), texts)
	executortest.Check(t, err)
	return embedder.Embed
}

// trained opens a built-in executor over these rows, of which the first is the header.
func trained(t *testing.T, class string, candidates []string, args string, embed Embed, rows [][]string) simulate.Executor {
	var file strings.Builder
	executortest.Check(t, csv.NewWriter(&file).WriteAll(rows))
	options := Options{Config: executortest.Project(t, map[string]string{"examples.csv": file.String()}), Embedder: func(string) (Embed, error) { return embed, nil }}
	args = "{embedding_model: emb, examples_file: examples.csv, text_field: prompt, " + args + "}"
	return executorOf(t, executortest.CustomRouter(t, class, args, candidates...), options)
}

func readJSON(t *testing.T, name string, target any) {
	data, err := os.ReadFile(testenv.Data(t, name))
	executortest.Check(t, err)
	executortest.Check(t, json.Unmarshal(data, target))
}

// guess is a decision beside the truth, which is "" for a query that is out of scope.
type guess struct {
	domain, truth string
	score         float64
}

// rates returns the share of in-scope queries sent to their domain, and of the others abstained on.
func rates(guesses []guess, threshold float64) (accuracy, recall, overall float64) {
	var right, inScope, caught float64
	for _, g := range guesses {
		if g.truth != "" {
			inScope++
		}
		if g.score < threshold && g.truth == "" {
			caught++
		} else if g.score >= threshold && g.domain == g.truth {
			right++
		}
	}
	all := float64(len(guesses))
	return 100 * right / inScope, 100 * caught / (all - inScope), 100 * (right + caught) / all
}

func TestAccuracyOfSimilarityOnCLINC150(t *testing.T) {
	var splits map[string][][2]string
	var intents map[string][]string
	readJSON(t, "intents/clinc150_small.json", &splits)
	readJSON(t, "intents/clinc150_domains.json", &intents)
	domainOf := map[string]string{}
	for domain, names := range intents {
		for _, name := range names {
			domainOf[name] = domain
		}
	}
	validation, test := slices.Concat(splits["val"], splits["oos_val"]), slices.Concat(splits["test"], splits["oos_test"])
	var texts []string
	for _, query := range slices.Concat(splits["train"], validation, test) {
		texts = append(texts, query[0])
	}
	rows := [][]string{{"prompt", "label"}}
	for _, query := range splits["train"] {
		rows = append(rows, []string{query[0], domainOf[query[1]]})
	}
	embed := realModel(t, texts)
	route := func(queries [][2]string, threshold float64) (guesses []guess) {
		executor := trained(t, "routerctl.Similarity", slices.Sorted(maps.Keys(intents)), fmt.Sprint("threshold: ", threshold), embed, rows)
		for _, query := range queries {
			decision, err := executor.Route(t.Context(), executortest.Asking(query[0]))
			executortest.Check(t, err)
			guesses = append(guesses, guess{decision.Model, domainOf[query[1]], *decision.Score})
		}
		return guesses
	}
	onValidation, onTest := route(validation, -1), route(test, -1)
	for _, goal := range []struct {
		name  string
		merit func(accuracy, recall, overall float64) float64
	}{
		{"in-scope accuracy", func(accuracy, _, _ float64) float64 { return accuracy }},
		{"accuracy over all rows", func(_, _, overall float64) float64 { return overall }},
		{"accuracy plus recall", func(accuracy, recall, _ float64) float64 { return accuracy + recall }},
	} {
		best := 0.0
		for step := range 100 {
			if threshold := float64(step) / 100; goal.merit(rates(onValidation, threshold)) > goal.merit(rates(onValidation, best)) {
				best = threshold
			}
		}
		accuracy, recall, _ := rates(onTest, best)
		t.Logf("threshold %.2f, best on validation for %s: test accuracy %.1f%%, out-of-scope recall %.1f%%", best, goal.name, accuracy, recall)
	}
	if accuracy, _, _ := rates(onTest, 0); accuracy < 95 {
		t.Errorf("in-scope accuracy without a threshold is %.1f%%, want 95%%", accuracy)
	}
}

func apgr(trials []summary.Trial) float64 {
	return *summary.SweepThreshold(slices.Clone(trials), nil).APGR
}

func TestAccuracyOfLearnedOnGSM8K(t *testing.T) {
	const folds, weak, strong = 10, "mistralai/Mixtral-8x7B-Instruct-v0.1", "gpt-4-1106-preview"
	data, err := os.ReadFile(testenv.Data(t, "routellm/gsm8k_responses.csv"))
	executortest.Check(t, err)
	table, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	executortest.Check(t, err)
	list, err := os.ReadFile(testenv.Data(t, "routellm/excluded_prompts.jsonl"))
	executortest.Check(t, err)
	excluded := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		var entry struct {
			Prompt string
		}
		executortest.Check(t, json.Unmarshal([]byte(line), &entry))
		excluded[entry.Prompt] = true
	}
	var rows [][]string
	var texts []string
	for _, row := range table[1:] {
		if !excluded[row[0]] {
			rows = append(rows, []string{row[0], row[slices.Index(table[0], weak)], row[slices.Index(table[0], strong)]})
			texts = append(texts, row[0])
		}
	}
	if len(rows) != 1307 {
		t.Fatalf("%d rows are left, want the paper's 1307", len(rows))
	}
	embed := realModel(t, texts)
	var outcomes []summary.Trial
	for fold := range folds {
		training := [][]string{{"prompt", "weak", "strong"}}
		for i, row := range rows {
			if i%folds != fold {
				training = append(training, row)
			}
		}
		executor := trained(t, "routerctl.Learned", []string{"weak", "strong"}, "", embed, training)
		for i := fold; i < len(rows); i += folds {
			decision, err := executor.Route(t.Context(), executortest.Asking(rows[i][0]))
			executortest.Check(t, err)
			o := summary.Trial{Need: *decision.Score}
			o.Weak, _ = score.Parse(rows[i][1])
			o.Strong, _ = score.Parse(rows[i][2])
			outcomes = append(outcomes, o)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	var resampled []float64
	var chance float64
	for range 1000 {
		sample, shuffled := make([]summary.Trial, len(outcomes)), slices.Clone(outcomes)
		for i := range sample {
			sample[i], shuffled[i].Need = outcomes[random.IntN(len(outcomes))], random.Float64()
		}
		resampled, chance = append(resampled, apgr(sample)), chance+apgr(shuffled)/1000
	}
	slices.Sort(resampled)
	t.Logf("APGR %.3f (95%% bootstrap interval %.3f to %.3f); random scores %.3f", apgr(outcomes), resampled[25], resampled[974], chance)
	if math.Abs(chance-0.5) > 0.01 {
		t.Errorf("random scores give an APGR of %.3f, so the measure is wrong", chance)
	}
}
