// Package replay routes a stream of recorded requests through a list of routers,
// on all cores, in input order and in constant memory.
package replay

import (
	"context"
	"slices"

	"routerctl/internal/classifier"
	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// Side is a router, ready to route.
type Side struct {
	Router    *plan.Router
	Simulator *simulate.Simulator
	Flink     string
	JDK       int
	Caveats   []string
	// Classifier is set if that is the router's strategy.
	Classifier *classifier.Model
	// Against, if set, is the side of the same replay whose decisions are this one's baseline.
	Against *Side
	// OnlyBaseline spares a side that others are compared with a summary of its own.
	OnlyBaseline bool
	// Restore, if set, holds the decisions that stand instead of the strategy's.
	Restore *StoredRun
	// Sticky, if set, keeps each conversation on its first model. It needs Jobs to be 1.
	Sticky *Sticky
	// Renames gives the name that a candidate of Against has here, where only that has changed.
	Renames map[string]string
	// Altered lists the candidates that keep a model id of Against, with another prompt or other settings.
	Altered []string
}

// Options says what to replay, and what to find out.
type Options struct {
	// Sides each route every request.
	Sides []*Side
	// Settings is whatever else must agree between the shards of one run.
	Settings any

	Paths []string
	// Reading's Fields and Routers are set here.
	Reading transcript.Options
	// AllRequests routes the requests that a Flink log shows going elsewhere too.
	AllRequests bool

	// Jobs is how many requests are routed at once.
	Jobs int
	// Slow says that requests wait on other programs, so they are handed out one by one.
	Slow bool

	// Prices may be nil. Tokens are counted unless Reading.UserTextOnly is set.
	Prices      *price.Table
	Scoring     score.Options
	WantedShare *float64
	// WholeRequests fills the Request of each Decision.
	WholeRequests bool
	// Events and Replies fill those fields of each Decision.
	Events, Replies bool

	// Each, if set, is called for every decision of the first side, in input order.
	// It must not keep the Decision.
	Each func(*runfile.Decision) error `json:"-"`
	// Progress, if set, is called a few times a second once a run has taken one.
	Progress func(Progress) `json:"-"`
}

// Progress is how far a replay has come. Total is 0 for input of unknown size.
type Progress struct {
	Requests    int
	Read, Total int64
}

// Replay routes every request, and returns a summary for each side that is not OnlyBaseline.
// When ctx ends first, it returns the context's error with summaries that are marked partial.
func Replay(ctx context.Context, options Options) ([]*summary.Summary, error) {
	r, err := newRouting(&options)
	if err != nil {
		return nil, err
	}
	source, err := openSource(&options)
	if err != nil {
		return nil, err
	}
	c := newCollector(&options)
	tick := ticker(options.Progress, source, &c.tally)
	err = inOrder(ctx, source, options.Jobs, r.routeAll, c.collect, tick)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	var summaries []*summary.Summary
	for i, lane := range r.lanes {
		if lane.OnlyBaseline {
			continue
		}
		summaries = append(summaries, c.sums[i].Summary(runfile.Run{
			Type:          "run",
			FormatVersion: runfile.FormatVersion,
			Setup:         lane.setup(),
			Shard:         max(1, options.Reading.Shard),
			Shards:        max(1, options.Reading.Shards),
			Partial:       ctx.Err() != nil,
			Tally:         c.tally,
		}))
	}
	return summaries, ctx.Err()
}

// collector folds the parts into sums, in input order.
type collector struct {
	each  func(*runfile.Decision) error
	tally runfile.Tally
	// sums has nil for a side without a summary.
	sums []*summary.Sums
	// keepsText: an executor may hold on to a request's text. Everything else copies what it keeps.
	keepsText bool
}

func newCollector(options *Options) *collector {
	isCustom := func(side *Side) bool { return side.Router.Strategy.Type == plan.Custom }
	c := &collector{each: options.Each, keepsText: slices.ContainsFunc(options.Sides, isCustom)}
	c.sums = make([]*summary.Sums, len(options.Sides))
	for i, side := range options.Sides {
		if !side.OnlyBaseline {
			c.sums[i] = summary.NewSums()
		}
	}
	return c
}

func (c *collector) collect(from batch, done *part) error {
	c.tally.Add(&done.tally)
	for side, sums := range c.sums {
		if sums == nil {
			continue
		}
		decisions := done.sides[side].decisions
		for i := range decisions {
			sums.Add(&decisions[i])
		}
	}
	if err := c.hand(done.sides[0].decisions); err != nil {
		return err
	}
	if !c.keepsText {
		from.Release()
	}
	return nil
}

// hand gives decisions to the caller, with as much of each text as a run file keeps.
func (c *collector) hand(decisions []runfile.Decision) error {
	if c.each == nil {
		return nil
	}
	for i := range decisions {
		d := &decisions[i]
		d.Text = runfile.Preview(d.Text)
		d.Argument = runfile.Preview(d.Argument)
		if err := c.each(d); err != nil {
			return err
		}
	}
	return nil
}
