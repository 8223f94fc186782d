package session

import (
	"context"

	"routerctl/internal/replay"
	"routerctl/simulate"
)

// Explain routes one request, step by step. With live models it first gives a forecast.
func (s *Session) Explain(ctx context.Context, target Target, request simulate.Request) (*replay.Explanation, error) {
	err := s.forecast(func(rehearsal *Session) (requests, unknown int, err error) {
		explanation, err := rehearsal.explain(ctx, target, request)
		if err == nil && explanation.Status == simulate.StatusUnknown {
			unknown = 1
		}
		return 1, unknown, err
	})
	if err != nil {
		return nil, err
	}
	return s.explain(ctx, target, request)
}

func (s *Session) explain(ctx context.Context, target Target, request simulate.Request) (*replay.Explanation, error) {
	side, err := s.side(target, sideOptions{})
	if err != nil {
		return nil, err
	}
	// An explanation shows what models are sent, so what a real one would read matters even for fakes.
	side.Caveats = append(side.Simulator.Caveats(true), s.live.Caveats(target.Router)...)
	return replay.Explain(ctx, side, s.Prices, request)
}
