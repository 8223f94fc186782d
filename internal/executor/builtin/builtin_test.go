package builtin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/config"
	"routerctl/internal/executor/executortest"
	"routerctl/internal/price"
	"routerctl/plan"
	"routerctl/simulate"
)

// byLetters embeds a text as its counts of the letters a to e, so that similarities can be worked out by hand.
func byLetters(string) (Embed, error) {
	return func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for _, text := range texts {
			switch text {
			case "down":
				return nil, errors.New("HTTP 503")
			case "not live":
				return nil, &simulate.Unknown{Cause: "emb is not live"}
			}
			var vector []float32
			for _, letter := range "abcde" {
				vector = append(vector, float32(strings.Count(text, string(letter))))
			}
			vectors = append(vectors, vector)
		}
		return vectors, nil
	}, nil
}

func builtInOf(t *testing.T, class, args string, files map[string]string) simulate.Executor {
	t.Helper()
	return executorOf(t, executortest.CustomRouter(t, class, args, "lite", "pro"), Options{Config: executortest.Project(t, files), Embedder: byLetters})
}

func scoreOf(t *testing.T, executor simulate.Executor, text string) float64 {
	t.Helper()
	decision, err := executor.Route(t.Context(), executortest.Asking(text))
	executortest.Check(t, err)
	return *decision.Score
}

func TestSimilarity(t *testing.T) {
	executor := builtInOf(t, "routerctl.Similarity", "{embedding_model: emb, threshold: 0.6, examples: {lite: [a], pro: [b, bbc, abb, abbc]}}", nil)
	executortest.Follow(t, executor,
		executortest.Step{"aaa", "lite: most like the examples of lite"},
		executortest.Step{"bc", "pro: "},
		executortest.Step{"aaab", "lite: "}, // one close example against four vague ones
		executortest.Step{"aaaeeee", "lite: "},
		executortest.Step{"aee", "abstained: similarity is below the threshold 0.6"},
		executortest.Step{" ", "abstained: the request has no user text"},
		executortest.Step{"down", "unknown: the embedding model failed: HTTP 503"},
		executortest.Step{"not live", "unknown: emb is not live"},
		executortest.Step{"xyz", "unknown: the embedding model failed: it gave a vector that has no direction"},
	)
	if got := scoreOf(t, executor, "aaaeeee"); got != 0.6 {
		t.Errorf("score %v, want the cosine 3/5", got)
	}
}

func TestNeighborsOutvoteTheNearest(t *testing.T) {
	const examples = "embedding_model: emb, examples: {lite: [aaaaab], pro: [aaaac, aaaad]}"
	executortest.Follow(t, builtInOf(t, "routerctl.Similarity", "{"+examples+"}", nil), executortest.Step{"a", "pro"})
	executortest.Follow(t, builtInOf(t, "routerctl.Similarity", "{neighbors: 1, "+examples+"}", nil), executortest.Step{"a", "lite"})
}

func TestExampleFiles(t *testing.T) {
	for name, content := range map[string]string{
		"plain.csv":   "text,label\na,lite\nb,hard\n",
		"excel.csv":   "\ufefftext;label\r\na; Lite\r\n;\r\nb;hard\r\n",
		"lines.jsonl": `{"text":"a","label":"lite"}` + "\n" + `{"text":"b","label":"hard"}`,
	} {
		executor := builtInOf(t, "routerctl.Similarity", "{embedding_model: emb, labels: {hard: pro}, examples_file: data/"+name+"}", map[string]string{"data/" + name: content})
		executortest.Follow(t, executor, executortest.Step{"aab", "lite"}, executortest.Step{"abb", "pro"})
	}
}

func TestAStandInUsesDescriptionsAndItsOwnArguments(t *testing.T) {
	router := executortest.ParseRouter(t, `{candidates: [lite, pro], candidate_descriptions: {lite: a, pro: b}, strategy_type: custom,
		strategy_executor_class: my.Router, strategy_args: {database: orders, threshold: 0.1, embedding_model: emb}}`)
	conf := executortest.Project(t, nil)
	conf.Executors["my.Router"] = config.Executor{StandIn: "similarity", Args: map[string]any{"threshold": 0.8}}
	executortest.Follow(t, executorOf(t, router, Options{Config: conf, Embedder: byLetters}), executortest.Step{"bb", "pro"}, executortest.Step{"ab", "abstained"})
}

func TestLearned(t *testing.T) {
	// The strong model is declared first, to show that the means decide which is which.
	files := map[string]string{"o.csv": "prompt,lite,big\na,True,False\naa,1,0\nb,TRUE,true\nbb,1,1\nc,,0.5\n"}
	const args = "embedding_model: emb, examples_file: o.csv, score_fields: {pro: big}"
	executor := builtInOf(t, "routerctl.Learned", "{"+args+"}", files)
	// The means are 1 and 1/2, and each counts as one example beside the two neighbours.
	for text, want := range map[string]float64{"aaa": 0.8333, "bbb": 0.1667, "a": 0.75, "ccc": 0.5, "": 0.5} {
		if got := scoreOf(t, executor, text); got != want {
			t.Errorf("%q scores %v, want %v", text, got, want)
		}
	}
	executortest.Follow(t, executor, executortest.Step{"aaa", "lite"}, executortest.Step{"bbb", "lite"})
	executortest.Follow(t, builtInOf(t, "routerctl.Learned", "{tolerance: 0.2, "+args+"}", files), executortest.Step{"aaa", "lite"}, executortest.Step{"bbb", "pro"})
}

func priced(t *testing.T, entries map[string]price.Entry) *price.Table {
	table, err := price.Load(nil, "", entries)
	executortest.Check(t, err)
	return table
}

func TestCheapest(t *testing.T) {
	prices := priced(t, map[string]price.Entry{
		"talker":   {Input: new(1.0), Output: new(20.0), ContextWindow: 10_000},
		"reader":   {Input: new(10.0), Output: new(10.0), ContextWindow: 20_000},
		"nowindow": {Input: new(5.0), Output: new(50.0)},
	})
	cheapest := func(args string, candidates ...string) simulate.Executor {
		return executorOf(t, executortest.CustomRouter(t, "routerctl.Cheapest", args, candidates...), Options{Config: &config.Config{}, Prices: prices})
	}
	tokens := func(n int) string { return strings.Repeat("word", n) }
	executortest.Follow(t, cheapest("{}", "talker", "reader"),
		executortest.Step{tokens(10), "reader: the cheapest candidate that fits"}, executortest.Step{tokens(9000), "talker"}, executortest.Step{tokens(11_000), "reader"},
		executortest.Step{tokens(21_000), "abstained: no candidate's context window fits"})
	executortest.Follow(t, cheapest("{output_tokens: 0}", "talker", "reader"), executortest.Step{tokens(10), "talker"})
	executortest.Follow(t, cheapest("{}", "talker", "nowindow"), executortest.Step{tokens(10), "talker"}, executortest.Step{tokens(11_000), "unknown: the context window of the candidate nowindow is not known"})
	executortest.Follow(t, cheapest("{}", "talker", "other"), executortest.Step{"hi", "unknown: the candidate other has no price"})
}

func TestFastest(t *testing.T) {
	var calls string
	// The median of lite is below pro's, though its mean is above.
	for _, call := range [][2]string{{"lite", "0.1"}, {"lite", "0.2"}, {"lite", "9"}, {"pro", "0.5"}} {
		calls += `{"call_type":"completion","model":"` + call[0] + `","messages":[{"role":"user","content":"hi"}],"startTime":100,"endTime":10` + call[1] + "}\n"
	}
	options := Options{
		Config: executortest.Project(t, map[string]string{"calls.jsonl": calls}),
		Prices: priced(t, map[string]price.Entry{"lite": {ContextWindow: 100}, "pro": {ContextWindow: 1000}}),
	}
	fastest := func(args string) simulate.Executor {
		return executorOf(t, executortest.CustomRouter(t, "routerctl.Fastest", args, "pro", "lite"), options)
	}
	executortest.Follow(t, fastest("{recordings: calls.jsonl}"), executortest.Step{"hi", "lite: the fastest candidate that fits"}, executortest.Step{strings.Repeat("word", 200), "pro"})
	executortest.Follow(t, fastest("{recordings: calls.jsonl, latency_ms: {pro: 150}}"), executortest.Step{"hi", "pro"})
	executortest.Follow(t, fastest("{latency_ms: {pro: 150}}"), executortest.Step{"hi", "unknown: the candidate lite has no recorded latency"})
}

func TestBadArguments(t *testing.T) {
	const table = "text,label,lite,pro\nhello,private,1,private\n"
	conf := executortest.Project(t, map[string]string{"e.csv": table, ".hidden/e.csv": table, "folder/e.csv": table})
	outside := executortest.Project(t, map[string]string{"e.csv": table}).Resolve("e.csv")
	climbing, err := filepath.Rel(filepath.Dir(conf.Path), outside)
	executortest.Check(t, err)
	const confined = "must be a relative path to a file inside the project"
	cases := [][3]string{
		{"Similarity", "treshold: 1", `there is no argument "treshold": did you mean "threshold"?`},
		{"Similarity", "neighbors: -1", "neighbors must be a whole number"},
		{"Similarity", "threshold: 60", "from -1 to 1"},
		{"Similarity", "examples: {lite: hello}", "examples must be a map from each name to a list of strings"},
		{"Similarity", "examples: {pr0: [hello]}", `examples names "pr0", which is not a candidate: did you mean "pro"?`},
		{"Similarity", "", "nothing to compare with"},
		{"Similarity", "examples_file: e.csv", `e.csv:2: its "label" is none of lite, pro`},
		{"Similarity", "examples_file: absent.csv", "absent.csv is not a file in "},
		{"Similarity", "examples_file: folder", "folder is not a plain file"},
		{"Similarity", "examples_file: '" + outside + "'", confined},
		{"Similarity", "examples_file: '" + climbing + "'", confined},
		{"Similarity", "examples_file: .hidden/e.csv", confined},
		{"Learned", "", "examples_file is missing"},
		{"Learned", "examples_file: e.csv", `e.csv:2: its "pro" is not true, false or a number`},
	}
	if os.Symlink(outside, conf.Resolve("out.csv")) == nil && os.Symlink(".hidden", conf.Resolve("shown")) == nil {
		cases = append(cases, [3]string{"Learned", "examples_file: out.csv", confined}, [3]string{"Learned", "examples_file: shown/e.csv", confined})
	}
	for _, tc := range cases {
		router := executortest.CustomRouter(t, "routerctl."+tc[0], "{embedding_model: emb, "+tc[1]+"}", "lite", "pro")
		_, err := New(router.Strategy.ExecutorClass, Options{Router: router, Config: conf, Embedder: byLetters})
		if err == nil || !strings.Contains(err.Error(), tc[2]) || strings.Contains(err.Error(), "private\"") {
			t.Errorf("%s:\n got %v\nwant %s", tc[1], err, tc[2])
		}
	}
}

func executorOf(t *testing.T, router *plan.Router, options Options) simulate.Executor {
	t.Helper()
	options.Router = router
	executor, err := New(router.Strategy.ExecutorClass, options)
	executortest.Check(t, err)
	return executor
}
