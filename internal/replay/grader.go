package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate/transcript"
)

// grader reads the labels and scores that come with records.
type grader struct {
	options *Options
	// scored lists the models with a score field; of two, the weak one comes first.
	scored []string
	// fields are the score fields in that order, and then the label's.
	fields []string
	// labelModels is Options.LabelModels, with each key also in lower case.
	labelModels map[string]string
}

type grades struct {
	label  string
	scores []runfile.ModelScore
}

func newGrader(options *Options) *grader {
	g := &grader{options: options, labelModels: map[string]string{}}
	for _, label := range slices.Sorted(maps.Keys(options.LabelModels)) {
		g.labelModels[strings.ToLower(label)] = options.LabelModels[label]
	}
	maps.Copy(g.labelModels, options.LabelModels)
	for _, name := range options.Sides[0].Router.CandidateNames() {
		if _, ok := options.ScoreFields[name]; ok {
			g.scored = append(g.scored, name)
		}
	}
	// The weak model is the one that requests get by default, however well it does.
	if len(g.scored) == 2 && g.scored[1] == options.Sides[0].Router.Default() {
		slices.Reverse(g.scored)
	}
	for _, name := range g.scored {
		g.fields = append(g.fields, options.ScoreFields[name])
	}
	if options.LabelField != "" {
		g.fields = append(g.fields, options.LabelField)
	}
	return g
}

// read returns a record's label, and its scores if it has them all.
func (g *grader) read(record *transcript.Record) (read grades, err error) {
	if len(g.fields) == 0 || len(record.Fields) != len(g.fields) || len(record.Requests) == 0 {
		return read, nil
	}
	if g.options.LabelField != "" {
		read.label = g.modelFor(strings.TrimSpace(record.Fields[len(g.scored)]))
	}
	for i, model := range g.scored {
		text := strings.TrimSpace(record.Fields[i])
		if text == "" {
			return grades{label: read.label}, nil
		}
		score, err := parseScore(text)
		if err != nil {
			return grades{}, fmt.Errorf("the score in %q is %q: %w", g.fields[i], runfile.Preview(text), err)
		}
		read.scores = append(read.scores, runfile.ModelScore{Model: model, Score: score})
	}
	return read, nil
}

// modelFor returns the model that a label stands for. One that names none stays as it is, and is always wrong.
func (g *grader) modelFor(label string) string {
	label = cmp.Or(g.labelModels[label], g.labelModels[strings.ToLower(label)], label)
	if !g.options.Sides[0].Router.HasCandidate(label) {
		for _, candidate := range g.options.Sides[0].Router.Candidates {
			if strings.EqualFold(candidate.Name, label) {
				return candidate.Name
			}
		}
		return runfile.Preview(label)
	}
	return label
}

func parseScore(text string) (float64, error) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return 1, nil
	case "false", "no":
		return 0, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	if whole, fraction, comma := strings.Cut(digits, ","); comma {
		if len(fraction) == 3 && whole != "0" {
			return 0, errors.New("the comma may mark decimals or thousands; write the number with a point, or without separators")
		}
		digits = whole + "." + fraction
	}
	score, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return 0, errors.New("a score is a number, true or false")
	}
	if percent {
		score /= 100
	}
	return score, nil
}

// setNeed notes how much the strategy thinks that a request needs the strong one
// of two scored models. A decision model's score is for whichever it chose.
func (g *grader) setNeed(router *plan.Router, d *runfile.Decision) {
	if len(d.Scores) != 2 {
		return
	}
	if router.Strategy.Type != plan.DecisionRouting {
		d.Need = d.Score
		return
	}
	probabilities, _ := d.Metadata["decision_probabilities"].(map[string]any)
	if strong, ok := number(probabilities[g.scored[1]]); ok {
		d.Need = &strong
	} else if weak, ok := number(probabilities[g.scored[0]]); ok {
		d.Need = new(1 - weak)
	}
}
