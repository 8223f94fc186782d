//go:build unix

package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"routerctl/internal/classifier"
	"routerctl/internal/classifier/javatest"
	"routerctl/internal/testenv"
)

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// peer fits one TF-IDF support vector machine, with no search and nothing held out.
const peer = `
import json, sys, time
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
texts, labels, test_texts, test_labels = json.load(sys.stdin)
words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
start = time.process_time()
model = make_pipeline(make_union(words, runs), LinearSVC()).fit(texts, labels)
print(time.process_time() - start, model.score(test_texts, test_labels))
`

// BenchmarkTrainingOnCLINC times all of learn's fits beside scikit-learn's one.
func BenchmarkTrainingOnCLINC(b *testing.B) {
	data := clinc(b)
	var columns []any
	for _, part := range [][]Example{data.train, data.test} {
		var texts, labels []any
		for _, example := range part {
			texts = append(texts, example.Input.Text)
			labels = append(labels, example.Label)
		}
		columns = append(columns, texts, labels)
	}
	input, _ := json.Marshal(columns)
	command := exec.Command(testenv.Program(b, "python3"), "-c", peer)
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	var theirs, accuracy float64
	if _, unread := fmt.Sscan(string(output), &theirs, &accuracy); unread != nil {
		b.Skipf("python3 cannot run scikit-learn: %v", err)
	}
	ours := timeFits(b, data.train, data.options(Classifier))
	b.ReportMetric(ours, "cpu-s")
	b.ReportMetric(theirs, "peer-cpu-s")
	b.ReportMetric(accuracy, "peer-accuracy")
	b.ReportMetric(ours/theirs, "times-peer")
}

func timeFits(b *testing.B, examples []Example, options Options) float64 {
	start := cpuSeconds()
	for b.Loop() {
		if _, _, err := Fit(b.Context(), examples, options); err != nil {
			b.Fatal(err)
		}
	}
	return (cpuSeconds() - start) / float64(b.N)
}

// BenchmarkTrainingAtScale joins two of CLINC's requests for each row, labelled by the first.
func BenchmarkTrainingAtScale(b *testing.B) {
	data := clinc(b)
	for _, rows := range []int{25_000, 100_000} {
		random := rand.New(rand.NewPCG(1, 1))
		var examples []Example
		for range rows {
			first, second := data.train[random.IntN(len(data.train))], data.train[random.IntN(len(data.train))]
			examples = append(examples, labelled(first.Input.Text+" "+second.Input.Text, first.Label))
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			b.ReportMetric(1e6*timeFits(b, examples, data.options(Classifier))/float64(rows), "cpu-µs/row")
		})
	}
}

// BenchmarkJavaDecision routes 1,000 texts of 200 characters with CLINC's model.
func BenchmarkJavaDecision(b *testing.B) {
	data := clinc(b)
	_, f := trained(b, data.train, data.options(Classifier))
	file := f.models[0].Encode()
	classes := javatest.Compile(b)
	classes.Add(b, "clinc.model", file)
	var requests []any
	for i := range 1000 {
		var text strings.Builder
		for next := 4 * i; text.Len() < 200; next++ {
			text.WriteString(data.test[next].Input.Text + " ")
		}
		requests = append(requests, javatest.Request(text.String()[:200], nil, 1))
	}
	args := map[string]any{classifier.FileArgument: "clinc.model", classifier.HashArgument: classifier.Hash(file)}
	var microseconds float64
	for b.Loop() {
		lines := classes.Run(b, testenv.Program(b, "java"), "time", javatest.Job(args, data.candidates, requests))
		if _, err := fmt.Sscan(lines[0], &microseconds); err != nil {
			b.Fatal(lines)
		}
	}
	b.ReportMetric(microseconds, "cpu-µs/decision")
}
