package cmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate/fake"
	"routerctl/simulate/transcript"
)

// trafficFlags are the flags of every command that replays transcripts.
type trafficFlags struct {
	reading     transcript.Options
	turns       string
	allRequests bool
}

func (f *trafficFlags) add(command *cobra.Command) {
	flags := command.Flags()
	f.turns = "all"
	choiceFlag(command, flags, &f.turns, "turns", "which user turns of a conversation are requests", "all", "last")
	addReadingFlags(command, &f.reading)
	flags.BoolVar(&f.allRequests, "all-requests", false, "also route the requests that a Flink log shows going to another router or model")
}

func addReadingFlags(command *cobra.Command, reading *transcript.Options) {
	flags := command.Flags()
	choiceFlag(command, flags, &reading.Format, "input-format", "the transcripts' format, where their content does not tell", transcript.Formats()...)
	flags.StringVar(&reading.TextField, "text", "", "the column or `FIELD` that holds the prompt or the messages")
}

// replay routes the transcripts in options.Paths through a router, and through
// old too if that is set. It fills in the options that the flags and the session decide.
func (f *trafficFlags) replay(ctx context.Context, s *session, router, old *plan.Router, options replay.Options) (*summary.Summary, error) {
	userTextOnly := !options.Events && s.prices == nil && !s.usesRealModels() && readsUserTextOnly(router) && (old == nil || readsUserTextOnly(old))
	side, err := s.side(router, sideOptions{recordedBy: old, userTextOnly: userTextOnly})
	if err != nil {
		return nil, err
	}
	if options.Side = *side; old != nil {
		if options.Against, err = s.side(old, sideOptions{recordedBy: old, userTextOnly: userTextOnly}); err != nil {
			return nil, err
		}
	}
	if options.StickySize > 0 && s.executors[router].ordered {
		// A copy of the router gets executors of its own.
		if options.Uncached, err = s.side(new(*router), sideOptions{recordedBy: old, userTextOnly: userTextOnly}); err != nil {
			return nil, err
		}
	}
	reading := &options.Reading
	reading.Format, reading.LastTurn, reading.TextField, reading.UserTextOnly, reading.Stdin = f.reading.Format, f.turns == "last", f.reading.TextField, userTextOnly, s.app.stdin
	options.Flink, options.JDK, options.Prices, options.AllRequests = s.profile.Name, s.conf.JDK, s.prices, f.allRequests
	options.Caveats = append(options.Caveats, s.caveats(side)...)
	options.Settings = []any{baseNames(options.Paths), s.options, s.scripts, options.StickySize}

	options.Slow, options.Jobs = s.live.calling() || s.flags.executors.exec, s.jobs
	if !options.Slow {
		options.Jobs = min(options.Jobs, runtime.GOMAXPROCS(0))
	}
	if stateful := s.executors[router].ordered || old != nil && s.executors[old].ordered; stateful || options.StickySize > 0 {
		options.Jobs = 1
		if stateful && reading.Shards > 1 {
			s.app.notice("an executor that keeps state sees only this shard's requests, so the merged result can differ from a single run")
		}
	}
	if err := s.forecastReplay(ctx, options); err != nil {
		return nil, err
	}
	// Decisions that stream to the screen show progress themselves, and a bar would erase parts of them.
	if s.app.interactive && (options.Each == nil || !s.app.stdoutOnScreen) {
		bar := render.ProgressBar{Terminal: s.app.stderr}
		options.Progress = bar.Draw
		defer bar.Erase()
	}
	return replay.Replay(ctx, options)
}

func readsUserTextOnly(router *plan.Router) bool {
	return router.Strategy.Type == plan.RuleBased && len(router.Escalation.Tiers) == 0
}

// baseNames identifies the inputs of shards that run in different folders.
func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

// reportFaults names the unreadable records on standard error.
func (a *app) reportFaults(summary *summary.Summary) {
	for _, fault := range summary.Faults {
		a.notice("%s:%d: %s", fault.File, fault.Line, fault.Message)
	}
	if more := summary.Unreadable - len(summary.Faults); more > 0 {
		a.notice("and %d more unreadable records", more)
	}
}

// noRequestError explains an input that gave nothing to route.
func noRequestError(summary *summary.Summary) error {
	if skipped := summary.SkipCauses(); len(skipped) > 0 {
		return fmt.Errorf("no request was read: %d skipped (%s)", skipped[0].Requests, skipped[0].Cause)
	}
	if summary.Unreadable > 0 {
		return errors.New("no request was read")
	}
	return errors.New("no request was read: the transcripts hold no record with a user's message")
}

// gateFlags turn a summary into an exit code.
type gateFlags struct{ summary.Gates }

func (f *gateFlags) add(command *cobra.Command) {
	shareFlag(command, &f.MaxChanged, "max-changed", "exit 1 if more than this `SHARE` of requests is changed or unknown")
	shareFlag(command, &f.MaxAbstain, "max-abstain", "exit 1 if the strategy chooses no model for more than this `SHARE` of requests")
	command.Flags().Func("max-cost-increase", "exit 1 if cost rises by more than this `SHARE`, or is unknown", func(text string) (err error) {
		f.MaxCostIncrease, err = parseIncrease(text)
		return err
	})
}

// check says which gates a summary trips, and then returns errNo.
func (f *gateFlags) check(a *app, summary *summary.Summary) (err error) {
	for _, reason := range f.Tripped(summary) {
		a.notice("%s", reason)
		err = errNo
	}
	return err
}

// shareFlag adds a flag that takes 0.05 or 5%, and leaves target nil when it is not given.
func shareFlag(command *cobra.Command, target **float64, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		var share fake.Share
		err := share.UnmarshalText([]byte(text))
		*target = new(float64(share))
		return err
	})
}

// parseIncrease reads a share that may, as a percentage, be above the whole. A bare 10 is refused, as it may mean 10%.
func parseIncrease(text string) (*float64, error) {
	var percent float64
	if _, err := fmt.Sscanf(text+"\n", "%g%%\n", &percent); err == nil && percent > 100 {
		return new(percent / 100), nil
	}
	var share fake.Share
	err := share.UnmarshalText([]byte(text))
	return new(float64(share)), err
}
