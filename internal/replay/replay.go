// Package replay routes a stream of recorded requests on all cores, in input
// order and in constant memory, and sums up what happened.
package replay

import (
	"context"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// Side is a router, ready to route.
type Side struct {
	Router    *plan.Router
	Simulator *simulate.Simulator
}

// Options says what to replay, and what to find out.
type Options struct {
	Side
	// Against, if set, routes every request too, as its baseline.
	Against *Side
	// Restore, if set, holds the decisions that stand instead of the strategy's.
	Restore *StoredRun
	Flink   string
	JDK     int
	Caveats []string
	// Settings is whatever else must agree between the shards of one run.
	Settings any

	Paths []string
	// Reading's Fields are set here, from LabelField and ScoreFields.
	Reading transcript.Options
	// AllRequests routes the requests that a Flink log shows going elsewhere too.
	AllRequests bool

	// Jobs is how many requests are routed at once.
	Jobs int
	// Slow says that requests wait on other programs, so they are handed out one by one.
	Slow bool

	// Prices may be nil. Tokens are counted unless Reading.UserTextOnly is set.
	Prices *price.Table
	// LabelField holds the right model, or a key of LabelModels.
	LabelField  string
	LabelModels map[string]string
	// ScoreFields holds, by model, the field that says how well it did.
	ScoreFields map[string]string
	WantedShare *float64
	// StickySize, if positive, is the size of a per-conversation cache of decisions. It needs Jobs to be 1.
	StickySize int
	// Uncached, if set, is the router once more, to show what it does without the cache. An executor that keeps state needs it.
	Uncached *Side
	// Events and Replies fill those fields of each Decision.
	Events, Replies bool

	// Each, if set, is called for every decision in input order. It must not keep the Decision.
	Each func(*runfile.Decision) error
	// Progress, if set, is called a few times a second once a run has taken one.
	Progress func(Progress)
}

// Progress is how far a replay has come. Total is 0 for input of unknown size.
type Progress struct {
	Requests    int
	Read, Total int64
}

// Replay routes every request. When ctx ends first, it returns the context's
// error with a summary that is marked partial.
func Replay(ctx context.Context, options Options) (*summary.Summary, error) {
	r := newRouting(&options)
	source, err := openSource(&options)
	if err != nil {
		return nil, err
	}
	// An executor may hold on to a request's text. Everything else copies what it keeps.
	keepsText := options.Router.Strategy.Type == plan.Custom || options.Against != nil && options.Against.Router.Strategy.Type == plan.Custom
	sums := summary.NewSums()
	run := runfile.Run{Type: "run", FormatVersion: runfile.FormatVersion, Setup: r.setup(), Shard: max(1, options.Reading.Shard), Shards: max(1, options.Reading.Shards)}
	err = inOrder(ctx, source, options.Jobs, r.routeAll, func(done *part) error {
		run.Add(&done.tally)
		for i := range done.decisions {
			d := &done.decisions[i]
			if sums.Add(d); options.Each != nil {
				d.Text = runfile.Preview(d.Text)
				if err := options.Each(d); err != nil {
					return err
				}
			}
		}
		if !keepsText {
			done.batch.Release()
		}
		return nil
	}, func() {
		if options.Progress != nil {
			read, total := source.progress()
			options.Progress(Progress{run.Requests, read, total})
		}
	})
	if run.Partial = ctx.Err() != nil; err != nil && !run.Partial {
		return nil, err
	}
	return sums.Summary(run), ctx.Err()
}
