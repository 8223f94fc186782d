package simulate

import (
	"cmp"
	"fmt"
	"strings"

	"routerctl/plan"
)

const builtInChoiceInstructions = "Choose the one option whose description fits this conversation best."

// decisionRouting is the decision_model strategy.
type decisionRouting struct {
	options []Option
}

func newDecisionRouting(router *plan.Router) *decisionRouting {
	s := &decisionRouting{}
	for _, candidate := range router.Candidates {
		s.options = append(s.options, Option{candidate.Name, candidate.Description})
	}
	return s
}

func (s *decisionRouting) decide(r *run) (Decision, error) {
	declared := &r.router.Strategy
	view, err := r.anchorView()
	if err != nil {
		return Decision{}, err
	}
	hasText, args := view.hasContent(isText), ""
	if !hasText {
		args = argumentList(&r.request)
	}
	incomplete := r.request.lacks(!hasText || len(r.defaultCandidate.prompt) > 0)
	view.fit(declared.MaxContextChars, r.trace)
	input, mediaDropped := decisionInput(view, args)

	metadata := map[string]any{"decision_model": declared.DecisionModel}
	if view.truncated {
		metadata["decision_context_truncated"] = true
	}
	if mediaDropped > 0 {
		metadata["decision_media_dropped"] = mediaDropped
	}
	if !hasText && args == "" && incomplete == "" {
		return Decision{Abstain: true, Reason: "request carries no text for the decision model", Metadata: metadata}, nil
	}
	answer, err := r.ask(Call{
		DurableID: "decide:" + r.router.Name, Model: declared.DecisionModel, Purpose: ForDecision,
		Question:   &Question{Name: "model", Instructions: cmp.Or(declared.Instructions, builtInChoiceInstructions), Input: input, Options: s.options},
		Incomplete: incomplete, Truncated: view.truncated,
	})
	if err != nil {
		return Decision{}, err
	}
	decision := readChoice(answer, r.router)
	decision.Metadata = metadata
	if answer.Usage != nil {
		metadata["decision_input_tokens"], metadata["decision_output_tokens"] = answer.Usage.Input, answer.Usage.Output
	}
	if answer.Type == Choice {
		probabilities := map[string]any{}
		for name, probability := range answer.Probabilities {
			probabilities[name] = probability
		}
		metadata["decision_probabilities"] = probabilities
		if answer.Confidence != nil {
			metadata["provider_confidence"] = *answer.Confidence
		}
		if decision.Abstain {
			metadata["decision_choice"] = answer.Choice
		}
	}
	return decision, nil
}

// decisionInput flattens a view to text, and counts the media that it leaves out.
func decisionInput(v view, args string) (input string, mediaDropped int) {
	var text strings.Builder
	startLine := func(piece string) {
		if text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") && !strings.HasPrefix(piece, "\n") {
			text.WriteByte('\n')
		}
		text.WriteString(piece)
	}
	for _, t := range v.all() {
		if len(t.pieces) > 0 {
			startLine(label(t.message.Role))
		}
		first := true
		for _, piece := range t.pieces {
			switch {
			case !isText(piece):
				mediaDropped++
			case first:
				text.WriteString(piece.Text)
				first = false
			default:
				startLine(piece.Text)
			}
		}
	}
	if args != "" && text.Len() > 0 {
		text.WriteByte('\n')
	}
	return text.String() + args, mediaDropped
}

func readChoice(answer *Answer, router *plan.Router) Decision {
	abstain := func(format string, args ...any) Decision {
		return Decision{Abstain: true, Reason: fmt.Sprintf(format, args...)}
	}
	minimum := router.Strategy.MinProbability
	probability, reported := answer.Probabilities[answer.Choice]
	switch {
	case answer.Type == "":
		return abstain("decision model returned no answer for question 'model'")
	case answer.Type == Refusal && answer.Why != "":
		return abstain("decision model refused: %s", answer.Why)
	case answer.Type == Refusal:
		return abstain("decision model refused")
	case answer.Type != Choice:
		return abstain("decision answer was not a choice")
	case !router.HasCandidate(answer.Choice):
		return abstain("decision choice '%s' is not a candidate", answer.Choice)
	case minimum != nil && !reported:
		return abstain("decision model reported no probability for '%s', required by min_probability %s", answer.Choice, javaDouble(*minimum))
	case minimum != nil && probability < *minimum:
		return abstain("decision probability %s for '%s' is below min_probability %s", javaDouble(probability), answer.Choice, javaDouble(*minimum))
	}
	decision := Decision{Model: answer.Choice, Reason: "decision model choice"}
	if reported {
		decision.Score = &probability
	}
	return decision
}
