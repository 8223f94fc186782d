package simulate

import "slices"

// directID is the durable id of a call that no router chose the model for.
const directID = "chat"

// toolRounds repeats the calls that the recording shows after tool results. They
// go to the model that answered: no strategy runs, and there is no fallback.
func (r *run) toolRounds(model *chatModel) error {
	recorded := r.request.Recorded
	if r.options.Rounds == nil || recorded == nil || len(recorded.Rounds) == 0 {
		return nil
	}
	original := r.request
	defer func() { r.request = original }()
	// The conversation grows from here on, which the next turn must not see.
	r.request.Messages, r.request.Memo = slices.Clip(r.request.Messages), nil

	for i := range recorded.Rounds {
		r.round, r.roundStart = i+1, len(r.result.Steps)
		// Only escalation reads the messages of a tool round.
		if r.checksAnswersOf(model) {
			r.request.Messages = append(r.request.Messages, recorded.Rounds[i].Added...)
		}
		var err error
		if model, err = r.toolRound(model); err != nil {
			r.result.FinalModel, r.result.Answer = "", nil
			return err
		}
	}
	return nil
}

// toolRound returns the model whose answer was accepted, which is another only after escalation.
func (r *run) toolRound(model *chatModel) (*chatModel, error) {
	result := &r.result
	durableID := directID
	for {
		checked := r.checksAnswersOf(model)
		shape := !checked && r.request.OutputSchema != nil
		_, err := r.chat(model, Call{DurableID: durableID, Purpose: ForToolRound}, shape)
		if err != nil || !checked {
			return model, err
		}
		hop, err := r.checkAnswer(model, len(result.Steps)-1)
		if err != nil || hop == nil {
			return model, err
		}
		result.Escalations = append(result.Escalations, *hop)
		model = r.candidate(hop.To)
		durableID = model.durableID
		result.FinalModel, result.Source = model.name, FromEscalation
	}
}
