// Package fake has models that follow a script, or repeat what a transcript
// recorded. They spend nothing and open no connection.
package fake

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"routerctl/internal/pattern"
	"routerctl/plan"
	"routerctl/simulate"
)

// Models is a simulate.Model and a simulate.Decider for one router.
//
// A candidate gives its scripted reply, else the recorded one, else "ok". A
// judge or decision model gives its scripted reply, else the verdict in a Flink
// log while that still applies; else its answer is unknown.
type Models struct {
	router  *plan.Router
	scripts map[string]*script
	// sameInput is false once the recorded verdicts are known to answer another question.
	sameInput bool
	// The logs' decision signals are known to be this router's, or known not to be; or neither is known.
	sameSignals, otherSignals bool
}

// script is a Script made ready to run: a response for each case, then its own.
type script struct {
	cases     *pattern.Rules
	responses []response
}

type response struct {
	Response
	content []simulate.Block
}

// New returns the models of a router. The scripts are keyed by model name.
func New(router *plan.Router, scripts map[string]Script) (*Models, error) {
	models := &Models{router: router, scripts: map[string]*script{}, sameInput: true}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		compiled, err := compile(scripts[name], router, name)
		if err != nil {
			return nil, fmt.Errorf("the fake for %q: %w", name, err)
		}
		models.scripts[name] = compiled
	}
	return models, nil
}

func compile(source Script, router *plan.Router, name string) (*script, error) {
	compiled := &script{}
	var patterns []*pattern.Pattern
	for _, c := range source.Cases {
		match, err := pattern.Compile(c.Match, pattern.Java17)
		if err != nil {
			return nil, fmt.Errorf("match %q: %w", c.Match, err)
		}
		patterns = append(patterns, match)
		compiled.responses = append(compiled.responses, response{Response: c.over(&source.Response)})
	}
	if len(patterns) > 0 {
		compiled.cases = pattern.NewRules(patterns)
	}
	compiled.responses = append(compiled.responses, response{Response: source.Response})

	chooses := router.Strategy.DecisionModel == name
	rates := slices.ContainsFunc(router.Escalation.Signals, func(s plan.Signal) bool { return s.DecisionModel == name })
	for i := range compiled.responses {
		r := &compiled.responses[i]
		var err error
		if r.content, err = r.blocks(); err == nil && r.hasContent() && chooses != rates {
			_, err = r.answer(chooses)
		}
		if err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// Scripted reports whether a model has a script.
func (m *Models) Scripted(model string) bool { return m.scripts[model] != nil }

var (
	unscripted  response
	placeholder = simulate.NewMessage(simulate.Assistant, "ok").Blocks
)

// respond returns the scripted response to a call, and its error if it is to fail.
func (m *Models) respond(call *simulate.Call) (*response, error) {
	s := m.scripts[call.Model]
	if s == nil {
		return &unscripted, nil
	}
	index := len(s.responses) - 1
	if s.cases != nil {
		text, lacks := subject(call)
		if lacks != "" {
			return nil, &simulate.Unknown{Cause: "the recording lacks text that the fake '" + call.Model + "' matches on", Remedy: lacks}
		}
		first, err := s.cases.First(text)
		if err != nil {
			return nil, &simulate.Unknown{Cause: "a pattern of the fake '" + call.Model + "' could not be decided", Remedy: "simplify the pattern"}
		}
		if first >= 0 {
			index = first
		}
	}
	return &s.responses[index], s.responses[index].Fail.of(call)
}

// subject returns the text that cases match, and what the recording lacks of it.
func subject(call *simulate.Call) (text, lacks string) {
	switch call.Purpose {
	case simulate.ForAnswer, simulate.ForToolRound:
		message := call.Request.LastUserMessage()
		return message.Text(), message.Cut
	case simulate.ForJudge:
		return call.Messages[len(call.Messages)-1].Text(), call.Incomplete
	}
	return call.Question.Input, call.Incomplete
}

// failed is the provenance of a call that respond refused.
func failed(r *response) simulate.Provenance {
	if r == nil {
		return simulate.Provenance{}
	}
	return simulate.Provenance{Origin: simulate.Scripted, Latency: r.Latency}
}

// Chat answers as a candidate or a judge. A tool round keeps its recorded reply, whatever the script says.
func (m *Models) Chat(_ context.Context, call *simulate.Call) (reply simulate.Reply, err error) {
	r, err := m.respond(call)
	if err != nil {
		return simulate.Reply{Provenance: failed(r)}, err
	}
	// A judge that is cut off needs no scripted words.
	cutOff := r.FinishReason == "length" || r.FinishReason == "content_filter"
	switch {
	case call.Purpose == simulate.ForToolRound:
		reply = recordedAnswer(call)
	case r.hasContent(), call.Purpose == simulate.ForJudge && cutOff:
		reply.Origin, reply.Blocks = simulate.Scripted, r.content
	case call.Purpose == simulate.ForJudge:
		reply, err = m.recordedVerdict(call)
	default:
		if err := m.loggedFailure(call); err != nil {
			return simulate.Reply{Provenance: simulate.Provenance{Origin: simulate.Recorded}}, err
		}
		reply = recordedAnswer(call)
	}
	reply.FinishReason = r.FinishReason
	r.annotate(&reply.Provenance)
	return reply, err
}

// Decide answers as a decision model.
func (m *Models) Decide(_ context.Context, call *simulate.Call) (answer simulate.Answer, err error) {
	r, err := m.respond(call)
	switch {
	case err != nil:
		return simulate.Answer{Provenance: failed(r)}, err
	case r.hasContent():
		if answer, err = r.answer(call.Purpose == simulate.ForDecision); err != nil {
			return answer, &simulate.Unknown{Cause: "the fake '" + call.Model + "' has no reply that fits the question", Remedy: err.Error()}
		}
		answer.Origin = simulate.Scripted
	case call.Purpose == simulate.ForSignal:
		answer, err = m.recordedRating(call)
	default:
		answer, err = m.recordedChoice(call)
	}
	r.annotate(&answer.Provenance)
	return answer, err
}
