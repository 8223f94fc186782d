package simulate

import (
	"errors"
	"fmt"
	"time"
)

// withRetries makes a call until it succeeds or its retries run out, and
// returns its last Step, which is valid until the next one is added.
func (r *run) withRetries(call Call, attempt func(*Step) error) (*Step, error) {
	result := &r.result
	r.call = call
	r.call.Request, r.call.Round = &r.request, r.round
	for i := r.roundStart; i < len(result.Steps); i++ {
		if result.Steps[i].DurableID == call.DurableID && result.Steps[i].Model == call.Model {
			r.call.Attempt++
		}
	}
	for retry, wait := 0, time.Duration(0); ; {
		r.call.Attempt++
		result.Steps = append(result.Steps, Step{
			DurableID: call.DurableID, Model: call.Model, Purpose: call.Purpose, Attempt: r.call.Attempt, Wait: wait,
			Round: r.round, Messages: call.Messages, Question: call.Question,
		})
		step := &result.Steps[len(result.Steps)-1]
		step.Err = attempt(step)
		if step.Err == nil || retry == r.policy.retries || r.stops(step.Err) || errors.Is(step.Err, ErrCannotLoad) {
			return step, step.Err
		}
		retry++
		wait = r.policy.wait(retry)
		result.RetryCount++
		result.RetryWait = min(result.RetryWait+wait, longestWait)
		// Only a real server gains from the pause; for the others it is just counted.
		if step.Origin == Live {
			select {
			case <-time.After(wait):
			case <-r.ctx.Done():
				return step, r.ctx.Err()
			}
		}
	}
}

// chat calls a chat model. With shape, an answer that does not fit the
// request's output schema is a failed attempt.
func (r *run) chat(model *chatModel, call Call, shape bool) (*Step, error) {
	call.Model = model.name
	return r.withRetries(call, func(step *Step) error {
		if model.loadErr != nil {
			return model.loadErr
		}
		reply, err := r.reply()
		step.Provenance, step.Reply = reply.Provenance, reply.Blocks
		switch finish := reply.FinishReason; {
		case err != nil:
			return err
		case r.options.Profile.ChecksFinishReason && (finish == "length" || finish == "content_filter"):
			return fmt.Errorf("the reply of '%s' ended with finish reason %s", model.name, finish)
		case shape:
			return r.shapeError(step)
		}
		return nil
	})
}

var placeholderAnswer = []Block{{Type: TextBlock, Text: "ok"}}

func (r *run) reply() (Reply, error) {
	switch {
	case r.call.Purpose == ForToolRound:
		return r.options.Rounds.Chat(r.ctx, &r.call)
	case r.options.Model != nil:
		return r.options.Model.Chat(r.ctx, &r.call)
	case r.call.Purpose == ForAnswer:
		return Reply{Provenance: Provenance{Origin: Placeholder}, Blocks: placeholderAnswer}, nil
	}
	return Reply{}, &Unknown{Cause: "no verdict from the judge '" + r.call.Model + "'", Remedy: "set Options.Model"}
}

// ask calls a decision model.
func (r *run) ask(call Call) (*Answer, error) {
	step, err := r.withRetries(call, func(step *Step) error {
		if r.options.Decider == nil {
			return &Unknown{Cause: "no answer from the decision model '" + call.Model + "'", Remedy: "set Options.Decider"}
		}
		answer, err := r.options.Decider.Decide(r.ctx, &r.call)
		if step.Provenance = answer.Provenance; err == nil {
			step.Answer = &answer
		}
		return err
	})
	if err != nil {
		asked := "Decision model"
		if call.Purpose == ForSignal {
			asked = "Escalation signal decision model"
		}
		return nil, fmt.Errorf("%s '%s' failed: %w", asked, call.Model, err)
	}
	return step.Answer, nil
}
