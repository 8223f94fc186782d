package replay

import (
	"context"
	"errors"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// routing turns records into decisions.
type routing struct {
	options    *Options
	marks      *score.Reader
	addressees Addressees
	// lanes has one entry for each of Options.Sides.
	lanes []*lane
}

func newRouting(options *Options) (*routing, error) {
	r := &routing{options: options}
	var routers []*plan.Router
	scoring := options.Scoring
	for _, side := range options.Sides {
		routers = append(routers, side.Router)
		scoring.Review = scoring.Review || side.Against != nil
		scoring.Altered = append(scoring.Altered, side.Altered...)
	}
	var err error
	if r.marks, err = score.NewReader(scoring, routers...); err != nil {
		return nil, err
	}
	for i, side := range options.Sides {
		r.lanes = append(r.lanes, newLane(side, options, r.marks.View(i)))
	}
	options.Reading.Fields = r.marks.Fields()
	r.addressees = Addressees{Routers: routers, All: options.AllRequests}
	r.addressees.Watch(&options.Reading)
	return r, nil
}

func (r *routing) routeAll(ctx context.Context, from batch, into *part) error {
	into.reset()
	if into.sides == nil {
		into.sides = make([]sidePart, len(r.lanes))
	}
	records := from.Records()
	for i := range records {
		record := &records[i]
		marks, err := r.marks.Read(record)
		if err != nil {
			record.Requests = nil
			record.Err = err
		}
		switch {
		case len(record.Requests) != 1 || r.addressees.Include(record.Requests[0].Target):
		case r.addressees.Inherit(record, record.Requests[0].Target):
			into.tally.AddCaveat(takenFromCandidates, 1)
		default:
			record.Requests = nil
			record.Skipped = "sent to another router or model; --all-requests routes these too"
		}
		tally(&into.tally, record)
		r.shareWork(record, &into.sizes)
		for j := range record.Requests {
			if err := r.route(ctx, record, &record.Requests[j], marks.Of(j), into); err != nil {
				return err
			}
		}
	}
	into.tally.Requests = len(into.sides[0].decisions)
	return nil
}

// shareWork lets the turns of a record reuse what was worked out for the turns before.
func (r *routing) shareWork(record *transcript.Record, input *sizes) {
	// The memory of an earlier record's messages may have been used again.
	input.counted = nil
	if len(record.Requests) < 2 || r.options.Reading.UserTextOnly {
		return
	}
	memo := &simulate.Memo{}
	for i := range record.Requests {
		record.Requests[i].Memo = memo
	}
}

const oldVerdictsScripted = "The old plan's verdicts were scripted by a fake, so the comparison " +
	"is not with what the real model would choose; --live asks it."

const takenFromCandidates = "The log's job has no router, so the requests that it sent " +
	"straight to one of the candidates were routed."

// route has every side decide a request, and then gives each decision its baseline.
func (r *routing) route(ctx context.Context, record *transcript.Record, request *simulate.Request, marks score.Marks, into *part) error {
	target := request.Target
	request.Target = ""
	text := request.LastUserMessage().Text()
	var argument string
	if len(request.PromptArgs) > 0 && strings.TrimSpace(text) == "" {
		_, argument = LongestArgument(request)
	}
	input := &into.sizes
	input.request = request
	if !r.options.Reading.UserTextOnly {
		input.count()
	}
	for i, lane := range r.lanes {
		side := &into.sides[i]
		side.decisions = append(side.decisions, runfile.Decision{
			Type:          "decision",
			FormatVersion: runfile.FormatVersion,
			Flink:         lane.Flink,
			Router:        lane.Router.Name,
			ID:            request.ID,
			File:          record.File,
			Line:          record.Line,
			Turn:          runfile.Turn(request.Turn),
			Place:         placeOf(record),
			Conversation:  sessionOf(request),
			TimeMS:        unixMS(request.Time),
			Text:          text,
			Argument:      argument,
			Label:         lane.marks.Label(marks),
			Scores:        lane.marks.Scores(marks),
			Weight:        record.Weight,
			MovedShare:    record.MovedShare,
		})
		input.graded = lane.marks.Tokens(record.Tokens)
		input.gradedEstimated = record.TokensEstimated || len(lane.marks.Unmarked) > 0
		if err := lane.route(ctx, input, side); err != nil {
			return err
		}
		if r.options.WholeRequests {
			side.latest().Request = request
		}
		side.latest().Quality = lane.marks.Quality(side.latest())
		side.latest().Need = needOf(lane.Router, side.latest())
	}
	for i, lane := range r.lanes {
		side := &into.sides[i]
		if lane.against >= 0 {
			old := into.sides[lane.against].latest()
			side.compareWith(lane.planBaseline(r.lanes[lane.against], old, side.latest()))
			// Where the new plan's verdicts are scripted too, the summary says so itself.
			if old.Basis == simulate.BasisScripted && side.latest().Basis != simulate.BasisScripted {
				into.tally.AddCaveat(oldVerdictsScripted, 1)
			}
		} else {
			side.compareWith(lane.ownBaseline(input, target, side.latest()))
		}
		r.noteMatches(lane, side.latest())
	}
	return nil
}

// sessionOf is empty for a conversation that is just one record.
func sessionOf(request *simulate.Request) string {
	if request.Conversation == request.ID {
		return ""
	}
	return request.Conversation
}

func placeOf(record *transcript.Record) runfile.Place {
	return runfile.Place{Input: record.Input, Ordinal: record.Ordinal}
}

func tally(t *runfile.Tally, record *transcript.Record) {
	if record.OpensConversation {
		t.Conversations++
	}
	t.Merged += record.Merged
	if record.Caveat != "" {
		t.AddCaveat(record.Caveat, 1)
	}
	switch {
	case record.Err != nil:
		t.AddFault(faultOf(record))
	case record.Skipped != "":
		t.Skip(record.Skipped, 1)
	}
}

func faultOf(record *transcript.Record) runfile.Fault {
	fault := runfile.Fault{Place: placeOf(record), File: record.File, Line: record.Line, Message: record.Err.Error()}
	// A reader wraps the cause in words that say where in the record it lies.
	for inner := errors.Unwrap(record.Err); inner != nil; inner = errors.Unwrap(inner) {
		fault.Cause = inner.Error()
	}
	return fault
}
