package simulate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"routerctl/plan"
)

// run is the state of one request.
type run struct {
	*Simulator
	ctx     context.Context
	request Request
	result  Result
	call    Call
	// round is the tool round under way, or 0, and roundStart its first step.
	round, roundStart int
	mode
}

// mode is what sets Select, Restore and Explain apart from Route.
type mode struct {
	selectOnly bool
	stored     *Stored
	trace      *Trace
}

// Stored is what a job's action state holds of a request in flight.
type Stored struct {
	Decision Decision
	// Source is the strategy that made the decision; by default the router's own.
	Source       Source
	DecisionTime time.Duration
	// Signals holds the answers of decision signals, in order under each durable id.
	Signals map[string][]Answer
}

// Trace shows how a decision was reached.
type Trace struct {
	// Subject is the text that rules read, and Rules what each made of it.
	Subject string
	Rules   []RuleTrace
	// Dropped are the messages that max_context_chars kept from the judge or decision model.
	Dropped []Message
}

// RuleTrace is one rule, tried whether or not an earlier one matched.
type RuleTrace struct {
	plan.Rule
	// Start and End are the match's byte offsets in the subject, or -1.
	Start, End int
	// Err says why the rule could not be decided.
	Err error
}

// Route routes a request. Its only error is the context's: a request that
// fails in Flink, or whose outcome is unknown, has that in its Status.
func (s *Simulator) Route(ctx context.Context, request Request) (Result, error) {
	return s.route(ctx, &request, mode{})
}

// Select is Route up to the decision: it calls no candidate.
func (s *Simulator) Select(ctx context.Context, request Request) (Result, error) {
	return s.route(ctx, &request, mode{selectOnly: true})
}

// Restore routes a request as a job restored from a savepoint does: the stored
// decision stands, and no strategy runs.
func (s *Simulator) Restore(ctx context.Context, request Request, stored Stored) (Result, error) {
	return s.route(ctx, &request, mode{stored: &stored})
}

// Explain is Route with a Trace.
func (s *Simulator) Explain(ctx context.Context, request Request) (Result, Trace, error) {
	var trace Trace
	result, err := s.route(ctx, &request, mode{trace: &trace})
	return result, trace, err
}

func (s *Simulator) route(ctx context.Context, request *Request, how mode) (Result, error) {
	r := s.runs.Get().(*run)
	defer s.runs.Put(r)
	r.Simulator, r.ctx, r.request, r.mode = s, ctx, *request, how
	r.round, r.roundStart = 0, 0
	r.result = Result{Status: StatusOK, Basis: BasisComputed, sim: s, requestID: request.ID}

	var err error
	if request.Target != "" && request.Target != s.router.Name {
		err = r.answerDirectly(newChatModel(s.router.Agent, request.Target, directID))
	} else if err = r.selectModel(); err == nil && !r.selectOnly {
		err = r.answer()
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		r.endWith(err)
	}
	if len(request.PromptArgs) > 0 {
		r.warnOfLostPayload()
	}
	return r.result, nil
}

func (r *run) selectModel() error {
	decision, source, err := r.decide()
	if err != nil {
		return err
	}
	selected := r.candidate(decision.Model)
	if !decision.Abstain && selected == nil {
		if !r.options.Profile.NonCandidateAbstains {
			return fmt.Errorf("router '%s' selected non-candidate model '%s'", r.router.Name, decision.Model)
		}
		decision = rejectNonCandidate(decision)
	}
	if decision.Abstain {
		selected, source = r.defaultCandidate, FromDefault
	}
	result := &r.result
	result.SelectedModel, result.InitialSource, result.Source = selected.name, source, source
	result.Reason, result.Score, result.Metadata = decision.Reason, decision.Score, decision.Metadata
	return nil
}

func (r *run) decide() (Decision, Source, error) {
	result := &r.result
	if stored := r.stored; stored != nil {
		result.Basis, result.DecisionTime = BasisRecorded, stored.DecisionTime
		if stored.Source == "" {
			return stored.Decision, r.source, nil
		}
		return stored.Decision, stored.Source, nil
	}
	decision, err := r.strategy.decide(r)
	result.DecisionSteps, result.DecisionTime = len(result.Steps), result.RetryWait
	for i := range result.Steps {
		result.DecisionTime += result.Steps[i].Latency
		switch result.Steps[i].Origin {
		case Scripted:
			result.Basis = BasisScripted
		case Recorded:
			result.Basis = BasisRecorded
		case Live, Journal:
			result.Basis = BasisLive
		}
	}
	return decision, r.source, err
}

func rejectNonCandidate(decision Decision) Decision {
	metadata := map[string]any{}
	maps.Copy(metadata, decision.Metadata)
	metadata["rejected_model"] = decision.Model
	if decision.Reason != "" {
		metadata["rejected_reason"] = decision.Reason
	}
	return Decision{Abstain: true, Reason: "selected model '" + decision.Model + "' is not a candidate", Metadata: metadata}
}

// endWith records why the request got no answer.
func (r *run) endWith(err error) {
	result := &r.result
	if unknown, ok := errors.AsType[*Unknown](err); ok {
		// The calls made so far stay: they may have cost money.
		*result = Result{
			Status: StatusUnknown, StatusReason: unknown.Cause, Remedy: unknown.Remedy, Basis: result.Basis,
			Steps: result.Steps, DecisionSteps: result.DecisionSteps, RetryCount: result.RetryCount, RetryWait: result.RetryWait,
			sim: result.sim,
		}
		return
	}
	result.Status, result.StatusReason, result.JobFails = StatusFailed, err.Error(), r.policy.failsJob
	if r.policy.ignore {
		result.Status = StatusDropped
	}
}

// stops reports whether an error ends the request at once, because it is no
// failure that Flink would handle.
func (r *run) stops(err error) bool {
	_, unknown := errors.AsType[*Unknown](err)
	return unknown || r.ctx.Err() != nil
}

func (s *Simulator) isJava() bool { return s.router.Language != plan.Python }
