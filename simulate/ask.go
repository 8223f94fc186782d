package simulate

import (
	"context"
	"fmt"
)

// Ask calls one candidate as Route would after selecting it, retries included.
// No strategy runs, and there is no fallback, escalation or tool round.
func (s *Simulator) Ask(ctx context.Context, candidate string, request Request) (Result, error) {
	model := s.candidate(candidate)
	if model == nil {
		return Result{}, fmt.Errorf("'%s' is no candidate of router '%s'", candidate, s.router.Name)
	}
	r := &run{Simulator: s, ctx: ctx, request: request}
	r.result = Result{Status: StatusOK, Basis: BasisComputed, sim: s, requestID: request.ID}
	step, err := r.callCandidate(model, true)
	switch {
	case err == nil:
		r.result.FinalModel, r.result.Answer = candidate, step.Reply
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	default:
		r.endWith(err)
	}
	return r.result, nil
}
