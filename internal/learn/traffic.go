package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
)

// Traffic collects examples from a replay in which the plan is the baseline.
type Traffic struct {
	sample     *sample
	router     *plan.Router
	candidates []string
	teacher    string
	// cut and untaught count the requests that are left out.
	cut, untaught int
	// why is the plan's reason for the first request that it could not route.
	why string
	// answerless counts the examples whose cost lacks the answer's tokens.
	answerless int
}

// NewTraffic learns from labels or scores, or with neither from the router's own decisions.
func NewTraffic(router *plan.Router, scoring score.Options) (*Traffic, error) {
	t := &Traffic{sample: newSample(sampleBytes), router: router, candidates: router.CandidateNames(), teacher: ByPlan}
	switch {
	case scoring.Scored() && scoring.Label != "":
		return nil, errors.New("learn takes one teacher: give --label, or else --score or --scores")
	case scoring.Scored():
		t.teacher = ByScores
	case scoring.Label != "":
		t.teacher = ByLabels
	}
	return t, nil
}

// Add takes a decision that has its Request, and copies what it keeps.
func (t *Traffic) Add(d *runfile.Decision) error {
	if isCut(d.Request) {
		t.cut++
		return nil
	}
	example := Example{Current: Unknown, CurrentCost: math.NaN()}
	if current := d.Baseline; current != nil {
		example.Current = slices.Index(t.candidates, string(current.SelectedModel))
		if current.Cost.Known {
			example.CurrentCost = current.Cost.Amount
		}
		if example.Current == Unknown && t.why == "" {
			t.why = strings.Clone(current.Reason)
		}
	}
	taught, err := t.teach(&example, d)
	if err != nil || !taught {
		t.untaught++
		return err
	}
	example.Conversation = strings.Clone(d.Request.Conversation)
	example.Input = copyInput(d.Request)
	example.Costs = t.costs(d)
	if answer := d.AnswerCall(); answer != nil && answer.Tokens.NoAnswer {
		t.answerless++
	}
	t.sample.add(example, len(t.candidates))
	return nil
}

// isCut reports whether the recording lacks part of what a router would read in the job.
func isCut(request *simulate.Request) bool {
	lost := cmp.Or(request.Lost, &simulate.Loss{})
	return request.LastUserMessage().Cut != "" || lost.Newest != "" || lost.Args != ""
}

// teach fills in the label or the scores, if the request has any.
func (t *Traffic) teach(example *Example, d *runfile.Decision) (taught bool, err error) {
	switch t.teacher {
	case ByPlan:
		example.Label = example.Current
		return example.Current != Unknown, nil
	case ByScores:
		example.Scores = slices.Repeat([]float64{math.NaN()}, len(t.candidates))
		for _, scored := range d.Scores {
			example.Scores[slices.Index(t.candidates, scored.Model)] = scored.Score
		}
		return len(d.Scores) > 0, nil
	}
	example.Label = slices.Index(t.candidates, d.Label)
	if d.Label != "" && example.Label < 0 {
		return false, fmt.Errorf("%s:%d: the label %q is no candidate; %s\n"+
			"correct it, or map it to a candidate under labels in routerctl.yaml",
			d.File, d.Line, d.Label, suggest.Hint(d.Label, t.candidates))
	}
	return d.Label != "", nil
}

func copyInput(request *simulate.Request) classifier.Input {
	text := strings.Clone(request.LastUserMessage().Text())
	input := classifier.NewInput(text, request.PromptArgs, len(request.Messages))
	for i, arg := range input.Args {
		input.Args[i] = classifier.Arg{Name: strings.Clone(arg.Name), Text: strings.Clone(arg.Text)}
	}
	return input
}

// costs returns each candidate's dollars, with NaN for one that has no price.
func (t *Traffic) costs(d *runfile.Decision) []float64 {
	if len(d.Always) == 0 {
		return nil
	}
	costs := slices.Repeat([]float64{math.NaN()}, len(t.candidates))
	for _, always := range d.Always {
		if always.Cost.Known {
			costs[slices.Index(t.candidates, always.Model)] = always.Cost.Amount
		}
	}
	return costs
}

// check says why there is nothing to learn from, if that is so.
func (t *Traffic) check() error {
	switch {
	case t.sample.offered > 0:
		return nil
	case t.untaught == 0:
		return errors.New(t.cutNote())
	case t.teacher == ByLabels:
		return errors.New("no request has a label: check the field that --label names")
	case t.teacher == ByScores:
		return errors.New("no request has a score: check the fields that --score or --scores name, " +
			"and that scores are under the candidates' names")
	}
	return fmt.Errorf("the plan decides no request, so there is nothing to imitate: %s\n"+
		"give a Flink log with its verdicts, --journal or --live; or teach with --label or --scores", t.why)
}

func (t *Traffic) cutNote() string {
	return fmt.Sprintf("Requests left out because the recording lacks part of their text: %d. "+
		"A Flink log keeps it all at the level VERBOSE.", t.cut)
}

// notes says what was left out, and what the costs rest on.
func (t *Traffic) notes(priced bool) (notes []string) {
	if kept := len(t.sample.examples); kept < t.sample.offered {
		notes = append(notes, fmt.Sprintf("To stay under 1 GB of memory, learn took a random %d of the %d requests.",
			kept, t.sample.offered))
	}
	if t.cut > 0 {
		notes = append(notes, t.cutNote())
	}
	if t.untaught > 0 {
		lack := map[string]string{ByLabels: "a label", ByScores: "a score", ByPlan: "the plan's decision (" + t.why + ")"}
		notes = append(notes, fmt.Sprintf("Requests left out for lack of %s: %d.", lack[t.teacher], t.untaught))
	}
	if priced && t.answerless > 0 {
		notes = append(notes, fmt.Sprintf("Requests with no recorded answer, whose cost is little more than "+
			"their input's: %d.", t.answerless))
	}
	return notes
}
