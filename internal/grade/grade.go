// Package grade makes scores from traffic: it samples requests, gets each
// candidate's answer, and compares it with a known answer or a reference model's.
package grade

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// A grader's scale. The reference ties with itself, and a grader's random
// errors cancel out, since a win lies as far above a tie as a loss lies below.
const (
	loss = 0.0
	tie  = 0.5
	win  = 1.0
)

// Options says what to grade, and how.
type Options struct {
	Paths   []string
	Reading transcript.Options
	// AllRequests takes the requests that a Flink log shows going elsewhere too.
	AllRequests bool
	// Sample is how many requests to grade, or 0 for all. Another Seed draws others.
	Sample int
	Seed   uint64

	// Grader names the model that compares answers, or Expected the field that holds the right one.
	Grader, Expected string
	// Instruction, if set, tells the grader what a better answer is.
	Instruction string
	// Reference, if set, is the model that the others are compared with.
	Reference string
	// RecordedBy, if set, gave the recorded answers that name no model.
	RecordedBy string
	// Margin is the drop in mean score that is too small to matter.
	Margin float64

	// Progress, if set, may be called from several goroutines.
	Progress func(replay.Progress)
}

// Setup is what a session makes ready.
type Setup struct {
	// New is the plan's router, and Old is nil or the one to compare it with.
	New, Old *replay.Side
	// Grader is nil where answers are expected.
	Grader simulate.Model
	// Rate gives the price of a model, or nil.
	Rate func(agent *plan.Agent, model string) *price.Rate
	// Endpoint gives the provider's id that routerctl.yaml puts behind a name, or "".
	Endpoint func(model string) string
	// Rehearsed reports whether a model's calls are being counted for a forecast, and not made.
	Rehearsed func(model string) bool
	// Jobs is how many requests are graded at once, and RoutingJobs how many are routed.
	Jobs, RoutingJobs int
}

// Grading grades the candidates of a Setup.
type Grading struct {
	options Options
	setup   Setup
	lineup  *lineup
}

// New checks the names in the options. It calls nothing.
func New(options Options, setup Setup) (*Grading, error) {
	g := &Grading{options: options, setup: setup, lineup: newLineup(setup)}
	err := cmp.Or(
		g.lineup.check("--reference", options.Reference),
		g.lineup.check("--recorded-by", options.RecordedBy),
	)
	return g, err
}

// graded is what became of a sampled request.
type graded struct {
	*item
	// answers and marks follow the lineup.
	answers []answer
	marks   []mark
	calls   Calls
}

// mark is a model's score on a request, or why it has none.
type mark struct {
	score *float64
	why   *simulate.Unknown
	// judged says that a grader gave a verdict in both orders, and split that the two differ.
	judged, split bool
}

// Grade scores a sample. When ctx ends first, it returns the context's error
// with a Report of the requests that were finished.
func (g *Grading) Grade(ctx context.Context, sample *Sample) (*Report, error) {
	reference, reason := g.reference(sample)
	results := make([]*graded, len(sample.items))
	order := sample.shuffled()
	var finished atomic.Int64
	err := inParallel(ctx, len(order), g.setup.Jobs, func(i int) error {
		result, err := g.gradeOne(ctx, sample.items[order[i]], reference)
		if err != nil {
			return err
		}
		results[order[i]] = result
		done := finished.Add(1)
		g.progress(replay.Progress{Requests: int(done), Read: done, Total: int64(len(order))})
		return nil
	})
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	results = slices.DeleteFunc(results, func(result *graded) bool { return result == nil })
	report := g.report(sample, results, reference)
	report.ReferenceReason = reason
	return report, ctx.Err()
}

func (g *Grading) gradeOne(ctx context.Context, request *item, reference int) (*graded, error) {
	models := len(g.lineup.models)
	result := &graded{item: request, answers: make([]answer, models), marks: make([]mark, models)}
	// The reference comes first: without its answer, a grader has no use for the others.
	if err := g.gradeModel(ctx, result, reference, reference); err != nil {
		return nil, err
	}
	for model := range models {
		switch {
		case model == reference:
		case g.setup.Grader != nil && result.marks[reference].why != nil:
			result.marks[model].why = result.marks[reference].why
		default:
			if err := g.gradeModel(ctx, result, model, reference); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

func (g *Grading) gradeModel(ctx context.Context, result *graded, model, reference int) error {
	given, err := g.answer(ctx, result, model)
	result.answers[model] = given
	switch {
	case err != nil:
	case given.why != nil:
		result.marks[model].why = given.why
	case g.setup.Grader == nil:
		result.marks[model].score = new(scoreExpected(given.shown, result.expected))
	case model == reference:
		result.marks[model].score = new(tie)
	default:
		result.marks[model], err = g.compare(ctx, result, model, reference)
	}
	return err
}

func (g *Grading) progress(progress replay.Progress) {
	if g.options.Progress != nil {
		g.options.Progress(progress)
	}
}

// inParallel does count tasks in order, so many at once, until one fails or ctx ends.
func inParallel(ctx context.Context, count, jobs int, task func(int) error) error {
	workers, running := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(max(jobs, 1), count) {
		workers.Go(func() error {
			for running.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= count {
					break
				}
				if err := task(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}
