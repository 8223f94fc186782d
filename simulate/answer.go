package simulate

import (
	"fmt"
	"slices"
)

// answerDirectly serves a request that names a chat model and no router.
func (r *run) answerDirectly(model *chatModel) error {
	step, err := r.callCandidate(model, true)
	if err != nil {
		return err
	}
	r.result.FinalModel, r.result.Answer = model.name, step.Reply
	return r.toolRounds(model)
}

func (r *run) callCandidate(model *chatModel, shape bool) (*Step, error) {
	call := Call{DurableID: model.durableID, Purpose: ForAnswer}
	if !r.options.OmitCandidateInput {
		call.Messages, call.Incomplete = model.prepare(&r.request, &r.options.Profile), r.request.lacks(len(model.prompt) > 0)
	}
	return r.chat(model, call, shape && r.request.OutputSchema != nil)
}

// round works through the candidates until an answer is accepted.
type round struct {
	queue    []*chatModel
	rejected []*chatModel
	// failure is what the request fails with if the queue runs out.
	failure    error
	lastFailed string
}

// answer calls the selected model, and then falls back and escalates.
func (r *run) answer() error {
	result := &r.result
	model, byHop := r.candidate(result.SelectedModel), false
	var state round
	for first := true; model != nil; first = false {
		if !first && !byHop {
			result.FallbackModelsTried = append(result.FallbackModelsTried, model.name)
		}
		checked := r.checksAnswersOf(model)
		step, err := r.callCandidate(model, !checked)
		if err != nil && r.stops(err) {
			return err
		}
		var hop *Escalation
		if err != nil {
			r.noteFailure(&state, model, err)
		} else {
			answer := step.Reply
			if checked {
				if hop, err = r.checkAnswer(model, len(result.Steps)-1); err != nil {
					return err
				}
			}
			if hop == nil {
				r.accept(model, answer, byHop, state.lastFailed)
				return r.toolRounds(model)
			}
		}
		if first && r.router.Fallback {
			state.queue = without(r.candidates, model)
		}
		var target *chatModel
		if hop != nil {
			result.Escalations = append(result.Escalations, *hop)
			target = r.candidate(hop.To)
			state.rejected = append(state.rejected, model)
			state.queue = append([]*chatModel{target}, without(state.queue, target)...)
		}
		model = state.next()
		byHop = model == target
	}
	return state.failure
}

// next takes the first queued model that has had no answer rejected, or nil.
func (s *round) next() *chatModel {
	for len(s.queue) > 0 {
		model := s.queue[0]
		if s.queue = s.queue[1:]; !slices.Contains(s.rejected, model) {
			return model
		}
	}
	return nil
}

// noteFailure keeps the error to report: the last in Java, all of them in Python.
func (r *run) noteFailure(state *round, model *chatModel, err error) {
	r.result.FallbackAttempted, state.lastFailed = true, model.name
	if state.failure != nil && !r.isJava() {
		err = fmt.Errorf("%w; %w", state.failure, err)
	}
	state.failure = err
}

func (r *run) accept(model *chatModel, answer []Block, byHop bool, lastFailed string) {
	result := &r.result
	result.FinalModel, result.Answer = model.name, answer
	switch {
	case byHop:
		result.Source = FromEscalation
	case result.FallbackAttempted:
		result.Source = FromFallback
		result.fallback = fallback{after: lastFailed, to: model.name, hops: len(result.Escalations)}
	}
}

func without(models []*chatModel, model *chatModel) []*chatModel {
	return slices.DeleteFunc(slices.Clone(models), func(m *chatModel) bool { return m == model })
}
