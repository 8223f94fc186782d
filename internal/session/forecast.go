package session

import (
	"context"

	"routerctl/internal/executor"
	"routerctl/plan"
	"routerctl/simulate"
)

// forecast says what a live run will spend. It gives run a session that calls and
// starts nothing; run returns how many requests it routed, and how many were unknown.
func (s *Session) forecast(run func(rehearsal *Session) (requests, unknown int, err error)) error {
	if !s.calling() {
		return nil
	}
	rehearsal := *s
	rehearsal.rehearsing = true
	rehearsal.live = s.live.Rehearsal()
	rehearsal.executors = map[*plan.Router]*executor.Set{}
	// The real run gives these notices.
	rehearsal.absentClasses = nil
	defer rehearsal.closeExecutors()

	requests, unknown, err := run(&rehearsal)
	if err == nil && requests > 0 {
		forecast := rehearsal.live.Forecast()
		forecast.Guessed = forecast.Guessed || s.options.Exec
		s.listener.Forecast(forecast, unknown)
	}
	return err
}

// standInForPrograms lets a rehearsal go on past the user's classes, which only the real run starts.
func standInForPrograms(set *executor.Set) {
	for class, newExecutor := range set.Executors {
		if newExecutor == nil {
			set.Executors[class] = func(map[string]any) (simulate.Executor, error) { return indifferent{}, nil }
		}
	}
	for class := range set.Signals {
		set.Signals[class] = func(map[string]any) (simulate.Signal, error) { return indifferent{}, nil }
	}
}

// indifferent abstains from every decision and accepts every answer.
type indifferent struct{}

func (indifferent) Route(context.Context, *simulate.RoutingContext) (simulate.Decision, error) {
	return simulate.Decision{Abstain: true}, nil
}

func (indifferent) Evaluate(context.Context, *simulate.QualityContext) (simulate.Verdict, error) {
	return simulate.Verdict{}, nil
}
