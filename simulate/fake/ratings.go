package fake

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"routerctl/plan"
	"routerctl/simulate"
)

// noStricter reports whether a router's signals accept every answer that old's did.
func noStricter(router, old *plan.Router) bool {
	now, before := &router.Escalation, &old.Escalation
	setup := func(of *plan.Router, model string) any {
		if resource := of.Agent.Resource(plan.DecisionModel, model); resource != nil {
			return resource.Args.Value()
		}
		return nil
	}
	return slices.Equal(now.Tiers, before.Tiers) && now.MaxHops == before.MaxHops &&
		slices.EqualFunc(now.Signals, before.Signals, func(a, b plan.Signal) bool {
			return a.DecisionModel == b.DecisionModel && a.Instructions == b.Instructions && a.MinProbability <= b.MinProbability &&
				reflect.DeepEqual(setup(router, a.DecisionModel), setup(old, b.DecisionModel))
		})
}

// loggedFailure returns an error for a tier that the log shows failing: it gave no answer that a signal could have rated.
func (m *Models) loggedFailure(call *simulate.Call) error {
	recorded := call.Request.Recorded
	if !m.sameSignals || recorded == nil || recorded.FinalModel == "" || recorded.FinalModel == call.Model {
		return nil
	}
	if rejection, _ := recorded.Rejection(call.Model); rejection == nil && slices.ContainsFunc(recorded.Events, func(e simulate.Event) bool { return e.SelectedModel == call.Model }) {
		return fmt.Errorf("%s: failed in the log", call.Model)
	}
	return nil
}

// recordedRating rebuilds a decision signal's answer from a Flink log. A rejection
// is logged with its score. An acceptance leaves no trace, so it counts only where
// the signal is known to have been there, and has no probability.
func (m *Models) recordedRating(call *simulate.Call) (simulate.Answer, error) {
	unknown := &simulate.Unknown{Cause: "no verdict from the decision model '" + call.Model + "'", Remedy: scriptIt(call.Model, "0.9")}
	recorded := call.Request.Recorded
	if recorded == nil || len(recorded.Events) == 0 || m.otherSignals {
		return simulate.Answer{}, unknown
	}
	if !strings.Contains(call.Question.Input, "\n\nANSWER:\n"+simulate.Message{Blocks: recordedAnswer(call).Blocks}.Text()) {
		return simulate.Answer{}, unknown
	}
	answer := simulate.Answer{Provenance: simulate.Provenance{Origin: simulate.Recorded}}
	signal, rated := "decision_model:"+call.Model, strings.TrimPrefix(call.DurableID, "escalate:"+m.router.Name+":")
	isThis := func(e simulate.Event) bool { return e.Metadata["signal"] == signal }
	rejection, _ := recorded.Rejection(rated)
	switch {
	case rejection != nil && isThis(*rejection) && rejection.Score != nil:
		answer.Type, answer.Probability = simulate.Predicate, *rejection.Score
	case rejection != nil && m.sameSignals && m.comesAfter(rejection, call.Model):
	case recorded.FinalModel != rated:
		return simulate.Answer{}, unknown
	case !m.sameSignals && !slices.ContainsFunc(recorded.Events, isThis):
		unknown.Remedy = "a log does not show which signals accepted an answer, so name the plan that wrote it with --against; or " + unknown.Remedy
		return simulate.Answer{}, unknown
	}
	return answer, nil
}

// comesAfter reports whether the signal behind a rejection is asked after the one of a decision model.
func (m *Models) comesAfter(rejection *simulate.Event, model string) bool {
	signals := m.router.Escalation.Signals
	later := signals[1+slices.IndexFunc(signals, func(s plan.Signal) bool { return s.DecisionModel == model }):]
	return slices.ContainsFunc(later, func(s plan.Signal) bool {
		return rejection.Metadata["signal"] == "decision_model:"+s.DecisionModel || rejection.Metadata["signal"] == "custom:"+s.Class
	})
}
