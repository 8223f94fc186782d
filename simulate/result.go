package simulate

import (
	"errors"
	"slices"
	"time"

	"routerctl/plan"
)

// Status is how a request ended.
type Status string

// The statuses.
const (
	// StatusOK: a model answered.
	StatusOK Status = "ok"
	// StatusFailed: Flink sends a failed response, or the job fails.
	StatusFailed Status = "failed"
	// StatusDropped: Flink logs a warning and sends no response.
	StatusDropped Status = "dropped"
	// StatusUnknown: what Flink does cannot be known here.
	StatusUnknown Status = "unknown"
)

// Basis is what a decision rests on.
type Basis string

// The bases. A journaled call counts as live: it was real when it was made.
const (
	BasisComputed Basis = "computed"
	BasisRecorded Basis = "recorded"
	BasisScripted Basis = "scripted"
	BasisLive     Basis = "live"
)

// Result is what happened to a request. An unknown one names no model.
type Result struct {
	Status Status
	// StatusReason says why a request is not ok, and Remedy how to make an unknown one known.
	StatusReason, Remedy string
	// JobFails marks a failure that stops the whole Flink job.
	JobFails bool
	Basis    Basis

	// SelectedModel, InitialSource, Reason, Score and Metadata describe the
	// first decision. They are empty if the strategy failed, or if the request
	// went straight to a chat model.
	SelectedModel string
	InitialSource Source
	Reason        string
	Score         *float64
	Metadata      map[string]any
	// DecisionTime adds up the calls and retry waits that the decision took.
	// Local work counts for nothing, so that results repeat.
	DecisionTime time.Duration

	// FinalModel gave the last answer, and Source says how it came to. Answer is
	// that of the first round; those of tool rounds are in Steps.
	FinalModel string
	Source     Source
	Answer     []Block

	FallbackAttempted   bool
	FallbackModelsTried []string
	Escalations         []Escalation
	RetryCount          int
	RetryWait           time.Duration
	// Steps are the results that Flink would store, in order: each attempt at
	// a call and each custom signal. The decision follows the first DecisionSteps.
	Steps         []Step
	DecisionSteps int
	// Warnings say where the request's text does not reach the rules or the model.
	Warnings []Warning

	sim       *Simulator
	requestID string
	fallback  fallback
}

// fallback is what the fallback event tells. It is zero if there is none.
type fallback struct {
	// after is the model that failed last, and to the one that answered the first round.
	after, to string
	// hops counts the escalations before it.
	hops int
}

// Step is one attempt at a call, or one run of a custom signal.
type Step struct {
	DurableID string
	// Model is a chat or decision model's name, or a custom signal's class.
	Model   string
	Purpose Purpose
	// Round is 0 in a request's first round, and counts its tool rounds from 1.
	Round   int
	Attempt int
	// Wait is the pause before this retry.
	Wait time.Duration
	// Provenance is zero where no model was reached.
	Provenance
	// Messages and Reply belong to a chat model, Question and Answer to a decision model.
	Messages []Message
	Reply    []Block
	Question *Question
	Answer   *Answer
	// Err is why the attempt failed. It may still have a Reply, and be billed.
	Err error
	// Discarded marks an answer that escalation rejected.
	Discarded bool
}

// Escalation is one hop to a higher tier.
type Escalation struct {
	From            string   `json:"from"`
	To              string   `json:"to"`
	Signal          string   `json:"signal"`
	Reason          string   `json:"reason"`
	Score           *float64 `json:"score,omitempty"`
	DiscardedTokens int      `json:"discarded_tokens"`
}

// Check returns an error for a Result that is not as a Simulator returned it, such as one
// decoded from JSON. It does not know its router, so it has no Events, DurableIDs or Profile.
func (r *Result) Check() error {
	if r.sim == nil || r.DecisionSteps < 0 || r.DecisionSteps > len(r.Steps) {
		return errors.New("the result is not as a Simulator returned it: " +
			"take its Events and DurableIDs before you store it")
	}
	return nil
}

// Profile returns the Flink version that was imitated, or the zero Profile if Check fails.
func (r *Result) Profile() plan.Profile {
	if r.Check() != nil {
		return plan.Profile{}
	}
	return r.sim.options.Profile
}

// DurableIDs returns the ids under which Flink would store the request's results, in order,
// or nil if Check fails.
func (r *Result) DurableIDs() []string {
	if r.Check() != nil {
		return nil
	}
	ids := make([]string, 0, len(r.Steps)+1)
	ids = appendDurableIDs(ids, r.Steps[:r.DecisionSteps])
	if r.SelectedModel != "" {
		ids = append(ids, "route:"+r.sim.router.Name)
	}
	return appendDurableIDs(ids, r.Steps[r.DecisionSteps:])
}

func appendDurableIDs(ids []string, steps []Step) []string {
	for i := range steps {
		// A model that cannot be loaded fails before the call whose result is stored.
		if !errors.Is(steps[i].Err, ErrCannotLoad) {
			ids = append(ids, steps[i].DurableID)
		}
	}
	return ids
}

// Events returns the routing events that Flink would emit, or nil if Check fails.
func (r *Result) Events() []Event {
	if r.SelectedModel == "" || r.Check() != nil {
		return nil
	}
	event := func(model string, source Source, reason string, score *float64, metadata map[string]any) Event {
		if metadata == nil {
			metadata = map[string]any{}
		}
		return Event{
			RequestID: r.requestID, Router: r.sim.router.Name, Candidates: r.sim.router.CandidateNames(), FallbackEnabled: r.sim.router.Fallback,
			SelectedModel: model, Source: source, Reason: reason, Score: score, Metadata: metadata,
		}
	}
	events := []Event{event(r.SelectedModel, r.InitialSource, r.Reason, r.Score, r.Metadata)}
	events[0].DecisionMS = new(float64(r.DecisionTime) / float64(time.Millisecond))
	for _, hop := range r.Escalations {
		metadata := map[string]any{"signal": hop.Signal, "escalated_from": hop.From, "discarded_tokens": hop.DiscardedTokens}
		events = append(events, event(hop.To, FromEscalation, hop.Reason, hop.Score, metadata))
	}
	if r.fallback.to != "" {
		reason := "fallback after selected model '" + r.SelectedModel + "' failed"
		if r.sim.options.Profile.FallbackNamesLatestFailure && r.sim.isJava() {
			reason = "fallback after model '" + r.fallback.after + "' failed"
		}
		events = slices.Insert(events, 1+r.fallback.hops, event(r.fallback.to, FromFallback, reason, nil, r.Metadata))
	}
	return events
}
