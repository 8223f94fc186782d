package fake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"routerctl/plan"
	"routerctl/simulate"
)

// RecordedBy names the router that wrote the logs. A log shows its judge's name
// and candidates but not its wording, so only this can tell that the wording
// has changed since, which makes the recorded verdicts unknown. Nor does a log
// show the signals that accepted an answer.
func (m *Models) RecordedBy(old *plan.Router) {
	// A router that asks nobody wrote no verdict, so it says nothing of those in a log.
	asks := old.Strategy.Type == plan.LLMJudge || old.Strategy.Type == plan.DecisionRouting
	m.sameInput = !asks || reflect.DeepEqual(question(old), question(m.router))
	if slices.ContainsFunc(m.router.Escalation.Signals, func(s plan.Signal) bool { return s.DecisionModel != "" }) {
		m.sameSignals = noStricter(m.router, old)
		m.otherSignals = !m.sameSignals
	}
}

// question collects all that decides what a router asks about a request, and of whom.
func question(router *plan.Router) []any {
	strategy, agent := router.Strategy, router.Agent
	parts := []any{router.Candidates, strategy.PromptTemplate, strategy.Instructions, strategy.MaxContextChars}
	if asked := cmp.Or(agent.Resource(plan.ChatModel, strategy.JudgeModel), agent.Resource(plan.DecisionModel, strategy.DecisionModel)); asked != nil {
		parts = append(parts, asked.Class, asked.Args.Value())
	}
	if anchor := agent.Resource(plan.ChatModel, router.Default()); anchor != nil && anchor.Language == plan.Java {
		if prompt, _ := agent.BoundPrompt(anchor); len(prompt) > 0 {
			parts = append(parts, prompt)
		}
		if skills := anchor.Args.Get("skills").Value(); skills != nil {
			parts = append(parts, skills)
		}
	}
	return parts
}

// recordedAnswer returns what the recording shows of a call's round.
func recordedAnswer(call *simulate.Call) simulate.Reply {
	reply := simulate.Reply{Provenance: simulate.Provenance{Origin: simulate.Placeholder}, Blocks: placeholder}
	recorded := call.Request.Recorded
	if recorded == nil {
		return reply
	}
	message := &recorded.Reply
	reply.Usage, reply.Latency = recorded.Usage, recorded.Latency
	reply.Free = recorded.Free
	if call.Round > 0 {
		round := &recorded.Rounds[call.Round-1]
		message = &round.Reply
		reply.Provenance = simulate.Provenance{
			Origin: simulate.Placeholder, Usage: round.Usage, Latency: round.Latency, Free: round.Free,
		}
	}
	// A reply of which the recording kept nothing must not pass for an empty answer.
	if message.Role != "" && (message.Cut == "" || len(message.Blocks) > 0) {
		reply.Origin, reply.Blocks = simulate.Recorded, message.Blocks
	}
	if rejection, usage := recorded.Rejection(call.Model); usage != nil && call.Round == roundOf(rejection, recorded) {
		reply.Usage = usage
	}
	return reply
}

// roundOf returns the round in which a replay meets a logged rejection. Signals rate
// the last round's answer, since the others only call tools.
func roundOf(rejection *simulate.Event, recorded *simulate.Recording) int {
	if rejection.Metadata["signal"] == "structural" {
		return 0
	}
	return len(recorded.Rounds)
}

// loggedDecision returns the decision in a Flink log, if it answers this call. The
// metadata of judges and of decision models have the same keys after their prefix.
func (m *Models) loggedDecision(call *simulate.Call, prefix, role, example string) (*simulate.Event, error) {
	cause := "no verdict from the " + role + " '" + call.Model + "'"
	if recorded := call.Request.Recorded; recorded != nil && len(recorded.Events) > 0 {
		event := &recorded.Events[0]
		name, asked := event.Metadata[prefix+"_model"].(string)
		sameCut := call.Incomplete != "" || call.Truncated == (event.Metadata[prefix+"_context_truncated"] == true)
		if m.sameInput && name == call.Model && sameCut && slices.Equal(event.Candidates, m.router.CandidateNames()) {
			return event, nil
		}
		if asked {
			cause = "the recorded verdict does not apply: the " + role + " or its input has changed"
		}
	}
	return nil, &simulate.Unknown{Cause: cause, Remedy: scriptIt(call.Model, example)}
}

func scriptIt(model, example string) string {
	return fmt.Sprintf("script one with --reply %s=%s, or call it with --live=%[1]s", model, example)
}

func loggedProvenance(event *simulate.Event, inputKey, outputKey string) simulate.Provenance {
	provenance := simulate.Provenance{Origin: simulate.Recorded}
	input, hasInput := number(event.Metadata[inputKey])
	output, hasOutput := number(event.Metadata[outputKey])
	if hasInput && hasOutput {
		provenance.Usage = &simulate.Usage{Input: int(input), Output: int(output)}
	}
	if event.DecisionMS != nil {
		provenance.Latency = time.Duration(*event.DecisionMS * float64(time.Millisecond))
	}
	return provenance
}

func number(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int:
		return float64(value), true
	case json.Number:
		parsed, err := value.Float64()
		return parsed, err == nil
	}
	return 0, false
}

// recordedVerdict rebuilds a reply that leads to the logged decision; the judge's own words are never logged.
func (m *Models) recordedVerdict(call *simulate.Call) (simulate.Reply, error) {
	event, err := m.loggedDecision(call, "judge", "judge", m.router.Default())
	if err != nil {
		return simulate.Reply{}, err
	}
	reply := simulate.Reply{Provenance: loggedProvenance(event, "judge_prompt_tokens", "judge_completion_tokens")}
	if failure, failed := strings.CutPrefix(event.Reason, "judge call failed: "); failed {
		return reply, errors.New(failure)
	}
	if event.Source == simulate.FromJudge {
		reply.Blocks = simulate.NewMessage(simulate.Assistant, event.SelectedModel).Blocks
	}
	return reply, nil
}

// recordedChoice rebuilds the answer behind the logged decision, so that a new min_probability can be applied to it.
func (m *Models) recordedChoice(call *simulate.Call) (simulate.Answer, error) {
	event, err := m.loggedDecision(call, "decision", "decision model", m.router.Default()+":0.9")
	if err != nil {
		return simulate.Answer{}, err
	}
	answer := simulate.Answer{Provenance: loggedProvenance(event, "decision_input_tokens", "decision_output_tokens")}
	if why, refused := strings.CutPrefix(event.Reason, "decision model refused"); refused {
		answer.Type, answer.Why = simulate.Refusal, strings.TrimPrefix(why, ": ")
		return answer, nil
	}
	if answer.Choice, _ = event.Metadata["decision_choice"].(string); event.Source == simulate.FromDecisionModel {
		answer.Choice = event.SelectedModel
	}
	if answer.Choice == "" {
		return answer, nil
	}
	answer.Type, answer.Probabilities = simulate.Choice, map[string]float64{}
	if event.Score != nil {
		answer.Probabilities[answer.Choice] = *event.Score
	}
	probabilities, _ := event.Metadata["decision_probabilities"].(map[string]any)
	for name, value := range probabilities {
		if probability, ok := number(value); ok {
			answer.Probabilities[name] = probability
		}
	}
	if confidence, ok := number(event.Metadata["provider_confidence"]); ok {
		answer.Confidence = &confidence
	}
	return answer, nil
}
