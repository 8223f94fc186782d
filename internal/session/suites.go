package session

import (
	"context"
	"errors"
	"fmt"

	"routerctl/internal/check"
	"routerctl/internal/suite"
	"routerctl/internal/workspace"
	"routerctl/simulate"
)

// Test runs suites. With live models it first gives a forecast, which also
// finds a fault in any suite before the first one spends.
func (s *Session) Test(ctx context.Context, suites []workspace.Suite) (*suite.Report, error) {
	err := s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		report, err := rehearsal.runSuites(ctx, suites)
		return report.Passed + report.Failed, 0, err
	})
	if err != nil {
		return nil, err
	}
	return s.runSuites(ctx, suites)
}

func (s *Session) runSuites(ctx context.Context, suites []workspace.Suite) (*suite.Report, error) {
	report := &suite.Report{}
	for _, tests := range suites {
		if err := s.runSuite(ctx, tests, report); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (s *Session) runSuite(ctx context.Context, tests workspace.Suite, report *suite.Report) error {
	target, err := s.Target(tests.Job, tests.Router, tests.AllOptions()...)
	if _, refused := errors.AsType[*check.Refusal](err); refused {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", tests.Path, err)
	}
	var caveats []string
	newSimulator := func(setup suite.Setup) (*simulate.Simulator, error) {
		side, err := s.side(target, sideOptions{scripts: setup.Fakes, settings: setup.Options})
		if err != nil {
			return nil, err
		}
		caveats = side.Caveats
		return side.Simulator, nil
	}
	err = report.Run(ctx, tests.Suite, target.Router, target.Profile.Name, newSimulator)
	if !s.rehearsing {
		for _, caveat := range caveats {
			s.notice("%s: %s", tests.Path, caveat)
		}
	}
	return err
}
