package replay

import (
	"cmp"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// recordedCost prices what a recording shows: the answer, the call that chose
// its model, and the answers that escalation discarded.
func (m *meter) recordedCost(baseline *runfile.Baseline, recorded *simulate.Recording, d *runfile.Decision) runfile.Dollars {
	if m.prices == nil {
		return runfile.Dollars{}
	}
	if recorded == nil {
		recorded = &simulate.Recording{}
	}
	// An outage is not the plan's doing. Unless the replay has one too, it is left out on both sides.
	model := string(cmp.Or(baseline.FinalModel, baseline.SelectedModel))
	for _, event := range recorded.Events {
		if event.Source != simulate.FromFallback && !d.FallbackAttempted {
			model = event.SelectedModel
		}
	}
	cost := m.answerCost(model, recorded.Usage, d)
	if len(recorded.Events) == 0 {
		return cost
	}
	cost = cost.Plus(m.choiceCost(&recorded.Events[0], d))
	for _, event := range recorded.Events[1:] {
		if from, hop := event.Metadata["escalated_from"].(string); hop {
			_, usage := recorded.Rejection(from)
			cost = cost.Plus(m.answerCost(from, cmp.Or(usage, recorded.Usage), d))
		}
	}
	// A log holds no counts for signals, so the replay's estimates stand.
	return cost.Plus(loggedCost(d, simulate.ForSignal)).Rounded()
}

// answerCost prices an answer from a model that the plan may no longer have.
func (m *meter) answerCost(model string, usage *simulate.Usage, d *runfile.Decision) runfile.Dollars {
	if usage != nil {
		return costOf(m.rate(model), recordedTokens(usage))
	}
	for _, always := range d.Always {
		if always.Model == model {
			return always.Cost
		}
	}
	if answer := d.AnswerCall(); answer != nil {
		return costOf(m.rate(model), answer.Tokens)
	}
	return runfile.Dollars{}
}

// choiceCost prices the call to the judge or decision model behind a logged decision.
func (m *meter) choiceCost(event *simulate.Event, d *runfile.Decision) runfile.Dollars {
	for _, keys := range [][3]string{
		{"judge_model", "judge_prompt_tokens", "judge_completion_tokens"},
		{"decision_model", "decision_input_tokens", "decision_output_tokens"},
	} {
		chooser, asked := event.Metadata[keys[0]].(string)
		input, hasInput := number(event.Metadata[keys[1]])
		output, hasOutput := number(event.Metadata[keys[2]])
		switch {
		case !asked:
		case hasInput && hasOutput:
			return costOf(m.rate(chooser), runfile.Tokens{Input: int(input), Output: int(output)})
		case d.Basis == simulate.BasisRecorded:
			return loggedCost(d, simulate.ForJudge).Plus(loggedCost(d, simulate.ForDecision))
		case event.Reason != "request carries no text for the decision model":
			return runfile.Dollars{}
		}
	}
	return runfile.USD(0)
}

// loggedCost adds up the calls for one purpose that were answered from the log.
func loggedCost(d *runfile.Decision, purpose simulate.Purpose) runfile.Dollars {
	total := runfile.USD(0)
	for i := range d.Calls {
		if call := &d.Calls[i]; call.Logged && call.Purpose == purpose {
			total = total.Plus(call.Cost)
		}
	}
	return total
}

func number(value any) (float64, bool) {
	float, ok := value.(float64)
	return float, ok
}
