package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"routerctl/internal/check"
	"routerctl/internal/replay"
	"routerctl/internal/suite"
	"routerctl/internal/workspace"
	"routerctl/simulate"
)

// Test runs suites. With live models it first gives a forecast, which also
// finds a fault in any suite before the first one spends.
func (s *Session) Test(ctx context.Context, suites []workspace.Suite) (*suite.Report, error) {
	err := s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		report, err := rehearsal.runSuites(ctx, suites)
		return report.Routed, 0, err
	})
	if err != nil {
		return nil, err
	}
	return s.runSuites(ctx, suites)
}

func (s *Session) runSuites(ctx context.Context, suites []workspace.Suite) (*suite.Report, error) {
	report := &suite.Report{}
	for _, tests := range suites {
		run := s.runSuite
		if tests.Withheld != nil {
			run = s.runWithheld
		}
		if err := run(ctx, tests, report); err != nil {
			return report, err
		}
	}
	return report, nil
}

// runWithheld runs a suite whose plan may not be shown, and says only which cases pass.
func (s *Session) runWithheld(ctx context.Context, tests workspace.Suite, report *suite.Report) error {
	// Real calls would show the plan to a host, and their forecast to the user.
	if s.usesRealModels() || s.options.Exec {
		return fmt.Errorf("%s: %w", tests.Path, tests.Withheld)
	}
	var own suite.Report
	err := s.runSuite(ctx, tests, &own)
	if refusal, refused := errors.AsType[*check.Refusal](err); refused {
		return &check.Refusal{Findings: check.Withhold(refusal.Findings, tests.Withheld)}
	} else if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s cannot be run: %w", tests.Path, tests.Withheld))
	}
	report.AddWithheld(&own, tests.Withheld)
	return nil
}

func (s *Session) runSuite(ctx context.Context, tests workspace.Suite, report *suite.Report) error {
	target, err := s.Target(tests.Job, tests.Router, tests.AllOptions()...)
	if _, refused := errors.AsType[*check.Refusal](err); refused {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", tests.Path, err)
	}
	var caveats []string
	// The first side is that of the suite itself, with no case's fakes or options.
	var shared *replay.Side
	newSimulator := func(setup suite.Setup) (*simulate.Simulator, error) {
		side, err := s.side(target, sideOptions{scripts: setup.Fakes, settings: setup.Options})
		if err != nil {
			return nil, err
		}
		caveats = side.Caveats
		shared = cmp.Or(shared, side)
		return side.Simulator, nil
	}
	err = report.Run(ctx, tests.Suite, target.Router, target.Profile.Name, newSimulator)
	if err == nil && tests.CasesFrom != nil {
		err = report.RunLabelled(ctx, tests.Suite, shared, s.conf.Labels)
	}
	if !s.rehearsing && tests.Withheld == nil {
		for _, caveat := range caveats {
			s.notice("%s: %s", tests.Path, caveat)
		}
	}
	return err
}
