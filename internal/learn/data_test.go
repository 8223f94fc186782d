package learn

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"routerctl/internal/classifier"
	"routerctl/internal/testenv"
)

// benchmark is a public data set, in its own parts.
type benchmark struct {
	candidates  []string
	train, test []Example
}

func (b *benchmark) options(strategy string) Options {
	return Options{Strategy: strategy, Candidates: b.candidates, MaxTerms: 500, MaxRuleBytes: 60_000}
}

func labelled(text string, label int) Example {
	return Example{Input: classifier.Input{Text: text, Messages: 1}, Label: label, Current: Unknown}
}

func readJSON(t testing.TB, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(testenv.Data(t, name))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// readCSV returns the rows below the header.
func readCSV(t testing.TB, path string) [][]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func clinc(t testing.TB) *benchmark {
	var parts map[string][][2]string
	var domains map[string][]string
	readJSON(t, "intents/clinc150_small.json", &parts)
	readJSON(t, "intents/clinc150_domains.json", &domains)
	b := &benchmark{candidates: slices.Sorted(maps.Keys(domains))}
	read := func(part string) (examples []Example) {
		for _, row := range parts[part] {
			hasIntent := func(domain string) bool { return slices.Contains(domains[domain], row[1]) }
			examples = append(examples, labelled(row[0], slices.IndexFunc(b.candidates, hasIntent)))
		}
		return examples
	}
	b.train = read("train")
	b.test = read("test")
	return b
}

func banking77(t testing.TB) *benchmark {
	b := &benchmark{}
	read := func(part string) (examples []Example) {
		for _, row := range readCSV(t, testenv.Data(t, "intents/banking77_"+part+".csv")) {
			if !slices.Contains(b.candidates, row[1]) {
				b.candidates = append(b.candidates, row[1])
			}
			examples = append(examples, labelled(row[0], slices.Index(b.candidates, row[1])))
		}
		return examples
	}
	b.train = read("train")
	b.test = read("test")
	return b
}

// outcomes reads RouteLLM's files. The weak model costs a twentieth of the strong one.
func outcomes(t testing.TB, files string) *benchmark {
	b := &benchmark{candidates: []string{"weak", "strong"}}
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "routellm"), files))
	score := map[string]float64{"True": 1}
	for _, path := range paths {
		for _, row := range readCSV(t, path) {
			example := labelled(row[0], 0)
			example.Scores = []float64{score[row[1]], score[row[2]]}
			dollars := float64(len(row[0])) / 4 * 10e-6
			example.Costs = []float64{dollars / 20, dollars}
			b.train = append(b.train, example)
		}
	}
	return b
}
