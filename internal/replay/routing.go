package replay

import (
	"context"
	"math"
	"slices"
	"time"

	"routerctl/internal/runfile"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// routing turns records into decisions. Only sticky changes once it is made.
type routing struct {
	options         *Options
	meter, oldMeter *meter
	grader          *grader
	providerIDs     map[string][]string
	sticky          *sticky
}

func newRouting(options *Options) *routing {
	r := &routing{options: options, meter: newMeter(options.Router, options), grader: newGrader(options), providerIDs: providerIDs(options.Router)}
	options.Reading.Fields = r.grader.fields
	if options.Against != nil {
		r.oldMeter = newMeter(options.Against.Router, options)
	}
	if options.StickySize > 0 {
		r.sticky = newSticky(options.StickySize)
	}
	return r
}

func (r *routing) routeAll(ctx context.Context, into *part) error {
	records := into.batch.Records()
	for i := range records {
		record := &records[i]
		grades, err := r.grader.read(record)
		if err != nil {
			record.Requests, record.Err = nil, err
		}
		if len(record.Requests) == 1 && !r.addressed(record.Requests[0].Target) {
			record.Requests, record.Skipped = nil, "sent to another router or model; --all-requests routes these too"
		}
		tally(&into.tally, record)
		for j := range record.Requests {
			request := &record.Requests[j]
			into.decisions = append(into.decisions, runfile.Decision{
				Type: "decision", FormatVersion: runfile.FormatVersion, Flink: r.options.Flink, Router: r.options.Router.Name,
				ID: request.ID, File: record.File, Line: record.Line, Turn: runfile.Turn(request.Turn), Place: runfile.Place{Input: record.Input, Ordinal: record.Ordinal},
				Text: request.LastUserMessage().Text(), Label: grades.label, Scores: grades.scores,
			})
			if err := r.route(ctx, request, &into.decisions[len(into.decisions)-1], into); err != nil {
				return err
			}
		}
	}
	into.tally.Requests = len(into.decisions)
	return nil
}

// addressed reports whether a logged request is one for the router to route.
func (r *routing) addressed(target string) bool {
	o := r.options
	return target == "" || target == o.Router.Name || o.AllRequests || o.Against != nil && target == o.Against.Router.Name
}

func (r *routing) route(ctx context.Context, request *simulate.Request, d *runfile.Decision, into *part) (err error) {
	target := request.Target
	request.Target = ""
	var result simulate.Result
	stored := r.options.Restore.find(d)
	switch sim := r.options.Simulator; {
	case stored != nil:
		result, err = sim.Restore(ctx, *request, stored.Stored)
	case r.sticky != nil:
		result, d.Sticky, err = r.sticky.route(ctx, sim, r.options.Uncached, request, d.Place)
	default:
		result, err = sim.Route(ctx, *request)
	}
	if err != nil {
		return err
	}
	describe(&d.Outcome, &result)
	first := len(into.calls)
	into.calls = r.meter.appendCalls(into.calls, result.Steps)
	d.Calls = into.calls[first:]
	first = len(into.always)
	into.always = r.meter.appendAlways(into.always, d)
	d.Always = into.always[first:]
	r.grader.setNeed(d)
	if r.options.Events {
		d.Events = eventsOf(d, request, &result)
	}
	if r.options.Replies {
		d.Replies = repliesOf(request, &result)
	}

	baseline, err := r.baseline(ctx, request, target, d, stored)
	if baseline.Kind != "" {
		into.baselines = append(into.baselines, baseline)
		compareWith(d, &into.baselines[len(into.baselines)-1])
	}
	return err
}

func describe(d *runfile.Outcome, result *simulate.Result) {
	d.Status, d.StatusReason, d.Remedy, d.JobFails, d.Basis = result.Status, runfile.Optional(result.StatusReason), result.Remedy, result.JobFails, result.Basis
	d.SelectedModel, d.FinalModel = runfile.Optional(result.SelectedModel), runfile.Optional(result.FinalModel)
	d.InitialSource, d.Source = runfile.Optional(result.InitialSource), runfile.Optional(result.Source)
	d.Reason, d.Metadata, d.DecisionMS = runfile.Optional(result.Reason), result.Metadata, milliseconds(result.DecisionTime)
	d.FallbackAttempted, d.FallbackModelsTried, d.Escalations = result.FallbackAttempted, result.FallbackModelsTried, result.Escalations
	d.RetryCount, d.RetryWaitMS = result.RetryCount, milliseconds(result.RetryWait)
	d.Score = finite(result.Score)
}

// finite drops a score that JSON has no number for, which an executor may give.
func finite(score *float64) *float64 {
	if score != nil && (math.IsNaN(*score) || math.IsInf(*score, 0)) {
		return nil
	}
	return score
}

func repliesOf(request *simulate.Request, result *simulate.Result) *runfile.Replies {
	answeredLive := slices.ContainsFunc(result.Steps, func(step simulate.Step) bool {
		return step.Purpose == simulate.ForAnswer && step.Model == result.FinalModel && (step.Origin == simulate.Live || step.Origin == simulate.Journal)
	})
	if !answeredLive || request.Recorded == nil || request.Recorded.Reply.Role == "" {
		return nil
	}
	return &runfile.Replies{Recorded: request.Recorded.Reply.Text(), Live: simulate.Message{Blocks: result.Answer}.Text()}
}

func milliseconds(duration time.Duration) float64 {
	return float64(duration) / float64(time.Millisecond)
}

func tally(t *runfile.Tally, record *transcript.Record) {
	if record.OpensConversation {
		t.Conversations++
	}
	switch {
	case record.Err != nil:
		place := runfile.Place{Input: record.Input, Ordinal: record.Ordinal}
		t.AddFault(runfile.Fault{Place: place, File: record.File, Line: record.Line, Message: record.Err.Error()})
	case record.Skipped != "":
		t.Skip(record.Skipped, 1)
	}
}
