package replay

import (
	"context"
	"slices"

	"routerctl/internal/pattern"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/plan"
	"routerctl/simulate"
)

// lane is a side during a replay. Only sticky changes once it is made.
type lane struct {
	*Side
	options     *Options
	meter       *meter
	marks       *score.View
	patterns    func() map[string]*pattern.Pattern
	terms       ruleTerms
	caveats     []string
	providerIDs map[string][]string
	sticky      *stickyCache
	// against is the place of Side.Against among the sides, or -1.
	against int
}

func newLane(side *Side, options *Options, marks *score.View) *lane {
	if model := side.Classifier; model != nil && model.Scored {
		// Its score is the gain of its stronger candidate, whichever is the default.
		if len(marks.Models) == 2 && marks.Models[1] == model.Candidates[0].Name {
			slices.Reverse(marks.Models)
		}
	}
	prices, caveats := comparablePrices(options)
	l := &lane{
		Side:        side,
		options:     options,
		meter:       newMeter(side, prices, !options.Reading.UserTextOnly),
		caveats:     slices.Concat(side.Caveats, caveats, marks.Caveats),
		marks:       marks,
		patterns:    patternsOf(side),
		terms:       ruleTermsOf(side),
		providerIDs: providerIDs(side.Router),
		against:     slices.Index(options.Sides, side.Against),
	}
	if side.Classifier != nil && options.Scoring.Any() {
		l.caveats = append(l.caveats, "A classifier does far better on the requests that it was fitted on. "+
			"If these are among them, trust the held-out figures of routerctl learn instead.")
	}
	if side.Sticky != nil {
		l.sticky = newStickyCache(side.Sticky)
	}
	return l
}

// route fills in the latest decision of a part.
func (l *lane) route(ctx context.Context, input *sizes, into *sidePart) (err error) {
	d, request := into.latest(), input.request
	var embeddings *[]Embedding
	if l.Router.Strategy.Type == plan.Custom {
		ctx, embeddings = watchEmbeddings(ctx)
	}
	var result simulate.Result
	stored := l.Restore.find(d)
	switch {
	case stored != nil:
		result, err = l.Simulator.Restore(ctx, *request, stored.Stored)
	case l.sticky != nil:
		result, d.Sticky, err = l.sticky.route(ctx, l.Simulator, request, d.Place)
	default:
		result, err = l.Simulator.Route(ctx, *request)
	}
	if err != nil {
		return err
	}
	describe(&d.Outcome, &result, request)
	if !l.OnlyBaseline && stored == nil && (d.Sticky == nil || !d.Sticky.Hit) {
		l.terms.trace(d, into)
	}

	into.makeRoom()
	firstCall := len(into.calls)
	into.calls = l.meter.appendCalls(into.calls, &result, input)
	// A sticky hit is routed only to show what it saves.
	if embeddings != nil && (d.Sticky == nil || !d.Sticky.Hit) {
		into.calls = appendEmbeddings(into.calls, *embeddings, d)
	}
	d.Calls = into.calls[firstCall:]
	if l.OnlyBaseline {
		return nil
	}

	firstCost := len(into.always)
	into.always = l.meter.appendAlways(into.always, d, input)
	d.Always = into.always[firstCost:]

	if l.options.Events {
		d.Events = eventsOf(d, request, &result)
	}
	if l.options.Replies {
		d.Replies = repliesOf(request, &result)
	}
	return nil
}

func (p *sidePart) latest() *runfile.Decision { return &p.decisions[len(p.decisions)-1] }
