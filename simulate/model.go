package simulate

import (
	"context"
	"errors"
	"time"
)

// Model answers the calls to a plan's chat models, candidates and judges alike.
// It must be safe for concurrent use, and must not keep the Call.
//
// An error is a failed attempt, except for an *Unknown, ErrCannotLoad and the
// context's own. Set the Reply's Provenance even when returning an error.
type Model interface {
	Chat(ctx context.Context, call *Call) (Reply, error)
}

// Decider answers the calls to a plan's decision models, under Model's rules.
type Decider interface {
	Decide(ctx context.Context, call *Call) (Answer, error)
}

// Purpose is why a model is called.
type Purpose string

// The purposes. A Model gets the first three and a Decider the next two; the last
// marks the Step of a custom signal, which is no call.
const (
	ForAnswer       Purpose = "answer"
	ForToolRound    Purpose = "tool_round"
	ForJudge        Purpose = "judge"
	ForDecision     Purpose = "decision"
	ForSignal       Purpose = "signal"
	ForCustomSignal Purpose = "custom_signal"
)

// Call is one attempt to call a model.
type Call struct {
	// DurableID is the id under which Flink would store the result.
	DurableID string
	// Model is the chat model's or decision model's name in the plan.
	Model   string
	Purpose Purpose
	// Round is 0 for a request's first round, and counts its tool rounds from 1.
	Round int
	// Attempt counts this round's calls under DurableID, from 1.
	Attempt int
	// Messages is all that a chat model is sent, its bound prompt included.
	Messages []Message
	// Question is what a decision model is asked.
	Question *Question
	// Incomplete is empty, or says why the input lacks something that Flink
	// would send. A real model's answer to it would prove nothing.
	Incomplete string
	// Truncated marks an input from which max_context_chars dropped a message.
	Truncated bool
	Request   *Request
}

// Origin is where the result of a call came from.
type Origin string

// The origins. The first three are fakes, which cost nothing.
const (
	Placeholder Origin = "placeholder"
	Scripted    Origin = "scripted"
	Recorded    Origin = "recorded"
	Live        Origin = "live"
	Journal     Origin = "journal"
)

// Provenance is what is known of a call besides its content.
type Provenance struct {
	Origin Origin
	// Usage is nil unless both token counts are known.
	Usage *Usage
	// ScriptedUsage marks a Usage that a script made up.
	ScriptedUsage bool
	// Free marks a reply that a gateway served from its own cache.
	Free bool
	// Latency is how long the real call took, or took when it was first made.
	Latency time.Duration
}

// Reply is a chat model's answer.
type Reply struct {
	Provenance
	Blocks []Block
	// FinishReason uses OpenAI's words: stop, length, tool_calls, content_filter.
	FinishReason string
}

// Question is one question to a decision model: a choice if it has Options,
// else a predicate.
type Question struct {
	Name, Instructions, Input string
	Options                   []Option
}

// Option is one possible answer to a choice.
type Option struct {
	Value, Description string
}

// AnswerType is the kind of a decision model's answer.
type AnswerType string

// The kinds of answer. The empty type means that the question got no answer.
const (
	Choice    AnswerType = "choice"
	Predicate AnswerType = "predicate"
	Refusal   AnswerType = "refusal"
)

// Answer is a decision model's answer.
type Answer struct {
	Provenance
	Type AnswerType
	// Choice, Probabilities and Confidence belong to a choice.
	Choice        string
	Probabilities map[string]float64
	Confidence    *float64
	// Probability is a predicate's probability of yes.
	Probability float64
	// Why is a refusal's reason, if it gave one.
	Why string
}

// ErrCannotLoad, wrapped, marks a model that Flink could not create. Such a
// call is not retried.
var ErrCannotLoad = errors.New("cannot be loaded")

// Unknown is the error of a step whose outcome in Flink cannot be known here.
// It makes the whole request unknown.
type Unknown struct {
	// Cause and Remedy should be the same for all requests that share the
	// problem, so that a summary can count them together.
	Cause, Remedy string
}

func (u *Unknown) Error() string { return u.Cause }
