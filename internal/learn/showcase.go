package learn

import (
	"math"
	"slices"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/internal/secret"
)

// showcase picks a few short requests for each model that a router selects.
// Their Label is the router's choice, and where possible the teacher's too.
func (t *task) showcase(f *family) ([]Example, error) {
	const (
		searched    = 3000
		perModel    = 3
		shortEnough = 200
	)
	var rows []*row
	seen := map[uint64]bool{}
	for _, r := range t.rows {
		if len(rows) < searched && !seen[r.text] {
			seen[r.text] = true
			rows = append(rows, t.asCase(r))
		}
	}
	choices, err := t.route(f.only(f.chosen), rows)
	if err != nil {
		return nil, err
	}
	byModel := make([][]*row, len(t.Candidates))
	abstained := map[*row]bool{}
	for i, r := range rows {
		choice := int(choices[0][i])
		if choice == abstention {
			choice = t.Default
			abstained[r] = true
		}
		byModel[choice] = append(byModel[choice], r)
	}
	var examples []Example
	for candidate, rows := range byModel {
		rank := func(r *row) int {
			if !t.isRight(r, candidate) {
				return math.MaxInt32
			}
			// The default model may have a rule too, which some case should reach.
			if abstained[r] {
				return math.MaxInt32/2 + r.length
			}
			return max(r.length, shortEnough)
		}
		slices.SortStableFunc(rows, func(a, b *row) int { return rank(a) - rank(b) })
		for i, r := range rows[:min(perModel, len(rows))] {
			if i == 0 || t.isRight(r, candidate) {
				examples = append(examples, Example{Input: r.Input, Label: candidate})
			}
		}
	}
	return examples, nil
}

// asCase returns a row as a suite will hold it: a single message, with keys masked.
func (t *task) asCase(r *row) *row {
	clean := func(text string) string { return secret.MaskText(strings.ToValidUTF8(text, "\uFFFD")) }
	example := *r.Example
	example.Input = classifier.Input{Text: clean(r.Input.Text), Messages: 1}
	for _, arg := range r.Input.Args {
		repeated := slices.ContainsFunc(example.Input.Args, func(a classifier.Arg) bool { return a.Name == arg.Name })
		if !repeated && !isCredential(arg) {
			example.Input.Args = append(example.Input.Args, classifier.Arg{Name: arg.Name, Text: clean(arg.Text)})
		}
	}
	return &row{Example: &example, length: r.length}
}

// isRight reports whether no other candidate is known to do better on a row.
func (t *task) isRight(r *row, candidate int) bool {
	if !t.scored {
		return r.Label == candidate
	}
	own := r.Scores[candidate]
	return !math.IsNaN(own) && !slices.ContainsFunc(r.Scores, func(score float64) bool { return score > own })
}

// only returns the family of one router.
func (f *family) only(point int) *family {
	if f.models != nil {
		return &family{models: f.models[point : point+1]}
	}
	return &family{rules: f.rules[point : point+1]}
}
