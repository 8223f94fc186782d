package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"routerctl/internal/grade"
	"routerctl/internal/price"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
)

// Grade scores a target's candidates on a sample of some traffic or, against an old
// target, of the traffic that moves. With live models it gives a forecast before it
// spends. When ctx ends during the grading, the report is partial.
func (s *Session) Grade(ctx context.Context, run Run, options grade.Options) (*grade.Report, error) {
	options.Grader = s.options.Grader
	grading, err := s.grading(run, options)
	if err != nil {
		return nil, err
	}
	if err := s.forecastMoves(ctx, run, options); err != nil {
		return nil, err
	}
	sample, err := grading.Draw(ctx)
	if err != nil {
		return nil, err
	}
	err = s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		rehearsed, err := rehearsal.grading(run, options)
		if err == nil {
			_, err = rehearsed.Grade(ctx, sample)
		}
		return sample.Size(), 0, err
	})
	if err != nil {
		return nil, err
	}
	return grading.Grade(ctx, sample)
}

// forecastMoves says what it costs to find the requests that move, where a strategy calls a model.
func (s *Session) forecastMoves(ctx context.Context, run Run, options grade.Options) error {
	mayCall := func(target Target) bool { return target.Router.Strategy.Type != plan.RuleBased }
	if !s.calling() || run.Against == nil || !slices.ContainsFunc(run.all(), mayCall) {
		return nil
	}
	if slices.ContainsFunc(options.Paths, IsPipe) {
		s.notice("no forecast of the routing, since a pipe can be read only once; " +
			"--max-calls and --max-cost still hold")
		return nil
	}
	s.notice("every request is routed first, to find those that move; the grading has a forecast of its own")
	return s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		rehearsed, err := rehearsal.grading(run, options)
		if err != nil {
			return 0, 0, err
		}
		sample, err := rehearsed.Draw(ctx)
		if err != nil {
			return 0, 0, err
		}
		return sample.Requests, sample.Unrouted, nil
	})
}

func (s *Session) grading(run Run, options grade.Options) (*grade.Grading, error) {
	sides, err := s.sides(run)
	if err != nil {
		return nil, err
	}
	setup := grade.Setup{
		New:         sides[0],
		Old:         sides[0].Against,
		Rate:        s.rateAsCalled,
		Endpoint:    func(model string) string { return s.conf.Endpoints[model].Model },
		Rehearsed:   func(model string) bool { return s.rehearsing && s.live.IsReal(model) },
		Jobs:        s.options.Jobs,
		RoutingJobs: s.options.Jobs,
	}
	if setup.Old == nil {
		// No strategy runs, so only what the candidates are sent matters.
		setup.New.Caveats = s.live.Caveats(setup.New.Router)
	}
	if s.keepsState(sides) {
		setup.RoutingJobs = 1
	}
	if s.rehearsing {
		options.Progress = nil
	}
	if options.Grader != "" {
		if setup.Grader, err = s.grader(run.Targets[0]); err != nil {
			return nil, err
		}
	}
	return grade.New(options, setup)
}

// rateAsCalled prices the model that an endpoint puts behind a name, or else the plan's.
func (s *Session) rateAsCalled(agent *plan.Agent, model string) *price.Rate {
	if id := s.conf.Endpoints[model].Model; id != "" {
		return cmp.Or(s.Prices.Rate(nil, model), s.Prices.Rate(nil, id))
	}
	return s.Prices.Rate(agent, model)
}

func (s *Session) grader(target Target) (simulate.Model, error) {
	name, agent := s.options.Grader, target.Router.Agent
	fakes, err := s.fakes(target.Router, sideOptions{})
	if err != nil {
		return nil, err
	}
	known := slices.AppendSeq(chatModels(agent), maps.Keys(s.conf.Endpoints))
	mayBeStored := s.journal != nil && !s.journal.Empty()
	switch {
	case fakes.Scripted(name):
	case !slices.Contains(known, name):
		return nil, fmt.Errorf("--grader %s: no such chat model in the plan, or under endpoints in routerctl.yaml; %s",
			name, suggest.Hint(name, slices.Compact(slices.Sorted(slices.Values(known)))))
	case !s.live.IsReal(name) && !mayBeStored:
		return nil, fmt.Errorf("--grader %s is not live: write --live or name it in --live=, "+
			"or script it with --reply %[1]s=tie", name)
	}
	return s.live.Unbound(target.Profile, agent, name, fakeGrader{fakes})
}

func chatModels(agent *plan.Agent) (names []string) {
	for ; agent != nil; agent = agent.Parent {
		for _, resource := range agent.Resources {
			if resource.Type == plan.ChatModel {
				names = append(names, resource.Name)
			}
		}
	}
	return names
}

// fakeGrader follows a script as a judge does: its cases match all that it is shown.
type fakeGrader struct{ *fake.Models }

func (f fakeGrader) Chat(ctx context.Context, call *simulate.Call) (simulate.Reply, error) {
	asJudge := *call
	asJudge.Purpose = simulate.ForJudge
	reply, err := f.Models.Chat(ctx, &asJudge)
	if err != nil && reply.Origin != simulate.Scripted {
		err = &simulate.Unknown{
			Cause:  fmt.Sprintf("no verdict from the grader '%s'", call.Model),
			Remedy: fmt.Sprintf("call it with --live, or script it with --reply %s=tie", call.Model),
		}
	}
	return reply, err
}
