package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"routerctl/internal/score"
	"routerctl/simulate"
)

type learnedArgs struct {
	neighborArgs
	ScoreFields map[string]string `json:"score_fields"`
	Tolerance   float64           `json:"tolerance"`
}

// learned expects each candidate to do as well as it did on the most similar
// examples, and selects the weakest that is expected to be good enough.
type learned struct {
	*index
	names []string
	// outcomes holds each example's score for each candidate, NaN where there is none.
	outcomes [][]float64
	means    []float64
	// weakestFirst orders the candidates by their means.
	weakestFirst []int
	neighbors    int
	tolerance    float64
}

func (o Options) newLearned(given arguments) (simulate.Executor, error) {
	var args learnedArgs
	if err := given.decode(&args); err != nil {
		return nil, err
	}
	examples, err := o.newIndex(args.neighborArgs)
	switch err := cmp.Or(err, o.checkCandidates("score_fields", maps.Keys(args.ScoreFields))); {
	case err != nil:
		return nil, err
	case args.ExamplesFile == "":
		return nil, errors.New("the argument examples_file is missing: name a file of prompts with each candidate's score")
	case args.Tolerance < 0:
		return nil, errors.New("the argument tolerance cannot be negative")
	}
	e := &learned{index: examples, names: o.Router.CandidateNames(), tolerance: args.Tolerance}
	var fields []string
	for _, name := range e.names {
		fields = append(fields, cmp.Or(args.ScoreFields[name], name))
	}
	if err := o.eachExample(args.neighborArgs, fields, func(r row) error { return e.addExample(r, fields) }); err != nil {
		return nil, err
	}
	for candidate, name := range e.names {
		sum, count := 0.0, 0.0
		for _, outcome := range e.outcomes {
			if !math.IsNaN(outcome[candidate]) {
				sum, count = sum+outcome[candidate], count+1
			}
		}
		if count == 0 {
			return nil, fmt.Errorf("%s has no score in %q: name the field of %s under score_fields", args.ExamplesFile, fields[candidate], name)
		}
		e.means, e.weakestFirst = append(e.means, sum/count), append(e.weakestFirst, candidate)
	}
	slices.SortStableFunc(e.weakestFirst, func(a, b int) int { return cmp.Compare(e.means[a], e.means[b]) })
	// Outcomes are noisy, so the default is the usual rule of thumb: the root of the number of examples.
	e.neighbors = int(min(cmp.Or(args.Neighbors, uint(math.Sqrt(float64(len(e.texts))))), maxExamples))
	return e, nil
}

func (e *learned) addExample(r row, fields []string) error {
	if strings.TrimSpace(r.text()) == "" {
		return nil
	}
	outcome := make([]float64, len(fields))
	for i, cell := range r.fields {
		var err error
		if outcome[i], err = score.Parse(cell); err != nil {
			return fmt.Errorf("its %q is not true, false or a number such as 0.5", fields[i])
		}
	}
	e.outcomes = append(e.outcomes, outcome)
	return e.add(r.text())
}

func (e *learned) Route(ctx context.Context, routing *simulate.RoutingContext) (simulate.Decision, error) {
	var neighbors []neighbor
	if text := routing.LastUserText(); strings.TrimSpace(text) != "" {
		var err error
		// An example with the request's own text would give the answer away when a file is replayed against itself.
		if neighbors, err = e.nearest(ctx, text, e.neighbors, true); err != nil {
			return simulate.Decision{}, err
		}
	}
	expected, byName := make([]float64, len(e.names)), map[string]any{}
	for candidate, name := range e.names {
		// The overall mean counts as one example, and decides where no neighbour has a score.
		sum, weight := e.means[candidate], 1.0
		for _, n := range neighbors {
			if outcome := e.outcomes[n.example][candidate]; n.similarity > 0 && !math.IsNaN(outcome) {
				sum, weight = sum+n.similarity*outcome, weight+n.similarity
			}
		}
		expected[candidate] = *rounded(sum / weight)
		byName[name] = expected[candidate]
	}
	enough := slices.Max(expected) - e.tolerance
	chosen := e.weakestFirst[slices.IndexFunc(e.weakestFirst, func(candidate int) bool { return expected[candidate] >= enough })]
	weakest, strongest := e.weakestFirst[0], e.weakestFirst[len(e.names)-1]
	return simulate.Decision{
		Model:    e.names[chosen],
		Reason:   "the weakest candidate that is expected to do well enough",
		Score:    rounded(expected[strongest] - expected[weakest]),
		Metadata: map[string]any{"expected": byName},
	}, nil
}
