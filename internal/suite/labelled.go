package suite

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
	"routerctl/simulate/transcript"
)

// LabelledFile is a transcript whose labels say where its requests must go.
type LabelledFile struct {
	// File is a path from the suite's folder, until a workspace makes it ready to open.
	File  string `yaml:"file"`
	Label string `yaml:"label"`
	Text  string `yaml:"text"`
	Turns string `yaml:"turns"`
	// MinAccuracy is 1 unless it is given.
	MinAccuracy *fake.Share `yaml:"min_accuracy"`
}

// Accuracy is how a router did on a labelled file.
type Accuracy struct {
	File string `json:"file"`
	// Requests counts the labelled ones, and the records that cannot be read. All but Right count as wrong.
	Requests   int     `json:"requests"`
	Right      int     `json:"right"`
	Unreadable int     `json:"unreadable"`
	Unlabelled int     `json:"unlabelled"`
	Share      float64 `json:"accuracy"`
	Least      float64 `json:"min_accuracy"`
	// Wrong has each wrong request, at its line of File.
	Wrong []CaseResult `json:"wrong"`
}

// CasesFromPos is where the suite names its labelled file.
func (s *Suite) CasesFromPos() plan.Pos { return s.document.Get("cases_from").Get("file").Pos }

// RunLabelled routes the labelled file of the suite that Run has just run, and adds the outcome as one more case.
// labels maps labels to models.
func (r *Report) RunLabelled(ctx context.Context, s *Suite, side *replay.Side, labels map[string]string) error {
	from, coverage := s.CasesFrom, r.coverageOf(side.Router)
	accuracy := &Accuracy{File: from.File, Least: 1, Wrong: []CaseResult{}}
	if from.MinAccuracy != nil {
		accuracy.Least = float64(*from.MinAccuracy)
	}
	summaries, err := replay.Replay(ctx, replay.Options{
		Sides:       []*replay.Side{side},
		Paths:       []string{from.File},
		Reading:     transcript.Options{TextField: from.Text, LastTurn: from.Turns == "last"},
		Scoring:     score.Options{Label: cmp.Or(from.Label, "label"), LabelModels: labels},
		AllRequests: true,
		Jobs:        1,
		Each: func(d *runfile.Decision) error {
			if accuracy.add(d, side.Router) {
				coverage.add(simulate.Source(d.InitialSource), string(d.SelectedModel), string(d.FinalModel))
			}
			return nil
		},
	})
	if err != nil {
		return fmt.Errorf("%s: %w", s.CasesFromPos(), err)
	}
	accuracy.Unreadable = summaries[0].Unreadable
	accuracy.Requests += accuracy.Unreadable
	accuracy.Share = float64(accuracy.Right) / float64(max(1, accuracy.Requests))
	outcome := accuracy.asCase(s.CasesFromPos().Line)
	faults, _ := summaries[0].FoldedFaults()
	for _, fault := range faults {
		outcome.Why = append(outcome.Why, fmt.Sprintf("%s:%d: %s", fault.File, fault.Line, fault.Message))
	}
	r.count(&outcome)
	r.Routed += summaries[0].Requests
	result := &r.Suites[len(r.Suites)-1]
	result.Cases = append(result.Cases, outcome)
	return nil
}

// add reports whether the request went where its label says.
func (a *Accuracy) add(d *runfile.Decision, router *plan.Router) bool {
	if d.Label == "" {
		a.Unlabelled++
		return false
	}
	a.Requests++
	expect := Expectation{SelectedModel: strings.Clone(d.Label)}
	mismatches := expect.mismatches(&simulate.Result{Status: d.Status, SelectedModel: strings.Clone(string(d.SelectedModel))})
	if len(mismatches) == 0 {
		a.Right++
		return true
	}
	why := cmp.Or(string(d.Reason), "nothing chose a model, so the default was selected")
	if !router.HasCandidate(d.Label) {
		why = d.Label + " is not a candidate; map it under labels in routerctl.yaml"
	} else if d.Status != simulate.StatusOK {
		why = strings.TrimSuffix(string(d.StatusReason)+": "+d.Remedy, ": ")
	}
	name := strings.Clone(cmp.Or(d.Text, d.ID))
	a.Wrong = append(a.Wrong, CaseResult{Name: name, Line: d.Line, Mismatches: mismatches, Why: []string{strings.Clone(why)}})
	return false
}

func (a *Accuracy) asCase(line int) CaseResult {
	outcome := CaseResult{Name: "the accuracy on " + a.File, Line: line, Mismatches: []Mismatch{}, Why: []string{}, Accuracy: a}
	// A share that equals its limit passes, whatever rounding did to either.
	const slack = 1e-12
	actual := fmt.Sprintf("%.4g%% (%d of %d)", 100*a.Share, a.Right, a.Requests)
	hasLabels := a.Requests > a.Unreadable
	if !hasLabels {
		actual = "no labelled request"
		outcome.Why = append(outcome.Why, "under cases_from, label and text name the fields of the right model and of the prompt")
	}
	outcome.Passed = hasLabels && a.Share >= a.Least-slack
	if !outcome.Passed {
		outcome.Mismatches = []Mismatch{{"accuracy", fmt.Sprintf("at least %.4g%%", 100*a.Least), actual}}
	}
	return outcome
}
