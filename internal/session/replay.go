package session

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"routerctl/internal/check"
	"routerctl/internal/config"
	"routerctl/internal/diff"
	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/simulate/fake"
)

// Run is one replay of some transcripts.
type Run struct {
	// Targets each route every request.
	Targets []Target
	// Against, if set, routes them too, as the baseline of each target.
	Against *Target
	// Restore and StickySize, if set, apply to the first target.
	Restore    *replay.StoredRun
	StickySize int
	// Options says what to read and find out. The session fills in the sides, prices and workers.
	replay.Options
}

// Replay returns a summary for each target, and then one for Against. With live
// models it first gives a forecast. When ctx ends, the summaries are partial.
func (s *Session) Replay(ctx context.Context, run Run) ([]*summary.Summary, error) {
	options, err := s.prepare(run)
	if err != nil {
		return nil, err
	}
	if options.Reading.Shards > 1 && s.keepsState(options.Sides) {
		s.notice("an executor that keeps state sees only this shard's requests, so the merged result can differ from a single run")
	}
	err = s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		return rehearsal.rehearse(ctx, run)
	})
	if err != nil {
		return nil, err
	}
	return replay.Replay(ctx, options)
}

func (s *Session) rehearse(ctx context.Context, run Run) (requests, unknown int, err error) {
	if slices.ContainsFunc(run.Paths, IsPipe) {
		s.notice("no forecast, since a pipe can be read only once; --max-calls and --max-cost still hold")
		return 0, 0, nil
	}
	run.Each = nil
	run.Progress = nil
	options, err := s.prepare(run)
	if err != nil {
		return 0, 0, err
	}
	summaries, err := replay.Replay(ctx, options)
	if err != nil {
		return 0, 0, err
	}
	return summaries[0].Requests, summaries[0].Unknown, nil
}

// prepare fills in the options that the session decides.
func (s *Session) prepare(run Run) (options replay.Options, err error) {
	options = run.Options
	options.Prices = s.Prices
	options.Scoring.LabelModels = s.conf.Labels
	options.Settings = append(s.sharedSettings(), run.StickySize, run.Restore != nil)
	// A run file holds only the start of each request, which says nothing of its cost.
	onlyRunFile := run.Restore != nil && len(run.Paths) == 0
	if onlyRunFile {
		options.Prices = nil
	}
	needsAllText := options.Events || options.WholeRequests || options.Prices != nil || s.usesRealModels()
	options.Reading.UserTextOnly = !needsAllText && !slices.ContainsFunc(run.all(), readsMoreThanUserText)
	if options.Sides, err = s.sides(run); err != nil {
		return options, err
	}
	if onlyRunFile && s.Prices != nil {
		const noCost = "Cost is left out, since a run file holds only the start of each request; name its transcripts too."
		options.Sides[0].Caveats = append(options.Sides[0].Caveats, noCost)
	}

	options.Slow = (s.calling() || s.options.Exec) && !s.rehearsing
	options.Jobs = s.options.Jobs
	if !options.Slow {
		options.Jobs = min(options.Jobs, runtime.GOMAXPROCS(0))
	}
	if s.keepsState(options.Sides) || run.StickySize > 0 {
		options.Jobs = 1
	}
	return options, nil
}

// sharedSettings returns the options and routerctl.yaml less what may differ between the
// shards of one run, so that a setting which is added later counts without being listed.
func (s *Session) sharedSettings() []any {
	options, conf := s.options, *s.conf
	// These count by what they come to, however they were typed.
	options.Router, options.Prices = "", ""
	options.Replies, options.Failures = nil, nil
	options.Set = nil
	conf.Prices = config.Prices{}
	// These belong to a machine, or to its share of the work.
	options.Jobs = 0
	options.Classes = check.ClassPaths{}
	options.Live = LiveOptions{Models: options.Live.Models}
	conf.Path = ""
	conf.Endpoints = maps.Clone(conf.Endpoints)
	for model, endpoint := range conf.Endpoints {
		endpoint.URL = ""
		conf.Endpoints[model] = endpoint
	}
	hasClasses := len(s.classes.Java)+len(s.classes.Python) > 0
	return []any{options, conf, s.set, s.scripts, hasClasses, s.usesRealModels()}
}

// all lists the targets, and then Against.
func (r Run) all() []Target {
	if r.Against == nil {
		return r.Targets
	}
	return append(slices.Clone(r.Targets), *r.Against)
}

func (s *Session) sides(run Run) (sides []*replay.Side, err error) {
	var own sideOptions
	if run.Against != nil {
		own.recordedBy = run.Against.Router
	}
	own.scripts = s.inheritedScripts(run.all())
	for _, target := range run.all() {
		side, err := s.side(target, own)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side)
	}
	if run.Against != nil {
		sides[len(run.Targets)].OnlyBaseline = true
		for _, side := range sides[:len(run.Targets)] {
			side.Against = sides[len(run.Targets)]
			side.Renames = diff.Renames(side.Against.Router, side.Router, run.Against.Profile)
			side.Altered = diff.Altered(side.Against.Router, side.Router, run.Against.Profile)
		}
	} else if run.Scoring.Scored() {
		noteSharedScores(sides, run.Targets[0].Profile)
	}
	first := sides[0]
	if run.Restore != nil {
		first.Restore = run.Restore
		first.Caveats = append(run.Restore.Caveats(first.Router), first.Caveats...)
	}
	if run.StickySize > 0 {
		first.Sticky, err = s.sticky(run.Targets[0], run.StickySize, own)
	}
	return sides, err
}

// noteSharedScores warns where compared plans use one model in different ways.
func noteSharedScores(sides []*replay.Side, profile plan.Profile) {
	const shared = "'%s' has another prompt or other settings in %s than in the first plan, " +
		"which its scores cannot show."
	for _, side := range sides[1:] {
		for _, name := range diff.Altered(sides[0].Router, side.Router, profile) {
			side.Caveats = append(side.Caveats, fmt.Sprintf(shared, name, side.Router.Pos.File))
		}
	}
}

// inheritedScripts lets a fake follow its model through a rename, or it would shape one side's cost alone.
func (s *Session) inheritedScripts(targets []Target) map[string]fake.Script {
	scripts := maps.Clone(s.scripts)
	for _, before := range targets {
		for _, after := range targets {
			price.Inherit(scripts, before.Router.Agent, after.Router.Agent)
		}
	}
	maps.DeleteFunc(scripts, func(model string, _ fake.Script) bool { return s.live.IsReal(model) })
	return scripts
}

func (s *Session) sticky(target Target, size int, own sideOptions) (*replay.Sticky, error) {
	if !s.executors[target.Router].Ordered {
		return &replay.Sticky{Size: size}, nil
	}
	// A copy of the router gets executors of its own.
	target.Router = new(*target.Router)
	uncached, err := s.side(target, own)
	if err != nil {
		return nil, err
	}
	return &replay.Sticky{Size: size, Uncached: uncached.Simulator}, nil
}

// keepsState reports whether some executor must see requests one at a time, in input order.
func (s *Session) keepsState(sides []*replay.Side) bool {
	return slices.ContainsFunc(sides, func(side *replay.Side) bool { return s.executors[side.Router].Ordered })
}

func readsMoreThanUserText(target Target) bool {
	return target.Router.Strategy.Type != plan.RuleBased || len(target.Router.Escalation.Tiers) > 0
}

// IsPipe reports whether a path names input that can be read only once.
func IsPipe(path string) bool {
	if path == workspace.Stdin || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
