package live

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"routerctl/internal/journal"
	"routerctl/plan"
	"routerctl/simulate"
)

// Fakes answer for the models that are neither live nor in the journal. If they
// have a method Scripted(model string) bool, a scripted result for such a model
// comes before both.
type Fakes interface {
	simulate.Model
	simulate.Decider
}

// Models answers one router's calls from the journal, real models and fakes.
type Models struct {
	session    *Session
	fakes      Fakes
	models     map[modelName]resolved
	candidates []string
}

type modelName struct {
	kind kind
	name string
}

// resolved is a target, or why there is none.
type resolved struct {
	target *target
	err    error
}

// Models is ModelsUnder the default profile of the router's agent.
func (s *Session) Models(router *plan.Router, fakes Fakes) (*Models, error) {
	return s.prepareModels(nil, router, fakes)
}

// ModelsUnder prepares the models of a router, with a profile's default model
// ids. It fails if a live one cannot be called.
func (s *Session) ModelsUnder(profile plan.Profile, router *plan.Router, fakes Fakes) (*Models, error) {
	return s.prepareModels(&profile, router, fakes)
}

func (s *Session) prepareModels(profile *plan.Profile, router *plan.Router, fakes Fakes) (*Models, error) {
	m := &Models{session: s, fakes: fakes, models: map[modelName]resolved{}, candidates: router.CandidateNames()}
	var faults []error
	for _, model := range modelsOf(router) {
		if _, done := m.models[model]; done || model.name == "" {
			continue
		}
		t, err := s.resolve(profile, router.Agent, model.kind, model.name)
		m.models[model] = resolved{t, err}
		if s.isLive(model.name) && !m.scripted(model.name) {
			faults = append(faults, s.ready(t, err))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return m, nil
}

// Caveats says where a router's real candidates are sent less than Flink would send.
func (s *Session) Caveats(router *plan.Router) (caveats []string) {
	for _, name := range router.CandidateNames() {
		if !s.IsReal(name) {
			continue
		}
		if t, err := s.resolve(nil, router.Agent, chatKind, name); err == nil && t.toolsLeftOut != nil {
			caveats = append(caveats, fmt.Sprintf(
				"'%s' was not offered its tools (%s), so it answers where it might call one. Their schemas are not in this plan; a serialized AgentPlan holds them.",
				name, strings.Join(t.toolsLeftOut, ", ")))
		}
	}
	return caveats
}

func modelsOf(router *plan.Router) []modelName {
	models := []modelName{{chatKind, router.Strategy.JudgeModel}, {decisionKind, router.Strategy.DecisionModel}}
	for _, candidate := range router.Candidates {
		models = append(models, modelName{chatKind, candidate.Name})
	}
	for _, signal := range router.Escalation.Signals {
		models = append(models, modelName{decisionKind, signal.DecisionModel})
	}
	return models
}

func (m *Models) scripted(name string) bool {
	fakes, ok := m.fakes.(interface{ Scripted(model string) bool })
	return ok && fakes.Scripted(name)
}

// Chat implements simulate.Model.
func (m *Models) Chat(ctx context.Context, call *simulate.Call) (simulate.Reply, error) {
	model := m.models[modelName{chatKind, call.Model}]
	result := m.answer(ctx, model, call, func() journal.Result {
		reply, err := m.fakes.Chat(ctx, call)
		return journal.Result{Provenance: reply.Provenance, Reply: &reply, Err: err}
	})
	var reply simulate.Reply
	if result.Reply != nil {
		reply = *result.Reply
	} else if result.Err == nil {
		result.Err = wrongKind(call)
	}
	reply.Provenance = result.Provenance
	if result.Reply != nil && (reply.Origin == simulate.Live || reply.Origin == simulate.Journal) {
		reply.Blocks = model.target.asFlinkReads(reply.Blocks)
	}
	return reply, result.Err
}

// Decide implements simulate.Decider.
func (m *Models) Decide(ctx context.Context, call *simulate.Call) (simulate.Answer, error) {
	result := m.answer(ctx, m.models[modelName{decisionKind, call.Model}], call, func() journal.Result {
		answer, err := m.fakes.Decide(ctx, call)
		return journal.Result{Provenance: answer.Provenance, Answer: &answer, Err: err}
	})
	var answer simulate.Answer
	if result.Answer != nil {
		answer = *result.Answer
	} else if result.Err == nil {
		result.Err = wrongKind(call)
	}
	answer.Provenance = result.Provenance
	return answer, result.Err
}

func wrongKind(call *simulate.Call) error {
	return &simulate.Unknown{
		Cause:  fmt.Sprintf("the journal holds another kind of result for %s", call.DurableID),
		Remedy: "remove that line from the journal",
	}
}

// answer finds a call's result: a script's, else the journal's, else a real model's, else a fake's.
func (m *Models) answer(ctx context.Context, model resolved, call *simulate.Call, fake func() journal.Result) journal.Result {
	s := m.session
	if model.target == nil && (model.err == nil || errors.Is(model.err, errUndeclared)) {
		return fake()
	}
	if m.scripted(call.Model) {
		if result := fake(); result.Origin == simulate.Scripted {
			return result
		}
	}
	live := s.isLive(call.Model)
	if !live && s.options.Journal == nil {
		return fake()
	}
	request, key, err := prepare(model, call)
	attempt := max(1, call.Attempt)
	if err == nil {
		if live && s.tally == nil {
			return s.call(ctx, request, key, attempt)
		}
		if stored, found := s.find(key, attempt); found {
			s.tally.addStored()
			return stored
		}
		if live {
			return m.rehearse(model.target, call, key)
		}
		err = s.missing(call.Model)
	}
	if s.IsReal(call.Model) {
		return journal.Result{Err: err}
	}
	// The model was a fake in the run that wrote the journal, or is one in this run.
	result := fake()
	if _, unknown := errors.AsType[*simulate.Unknown](result.Err); unknown {
		result.Err = err
	}
	return result
}

// prepare works out what a call sends, or why that cannot be known.
func prepare(model resolved, call *simulate.Call) (*request, journal.Key, error) {
	t := model.target
	switch {
	case model.err != nil:
		return nil, journal.Key{}, model.err
	case call.Incomplete != "":
		return nil, journal.Key{}, &simulate.Unknown{
			Cause:  fmt.Sprintf("%q was not called, since part of what Flink would send it is missing", t.name),
			Remedy: call.Incomplete,
		}
	}
	var sent *request
	var err error
	if t.kind == decisionKind {
		sent = t.decisionRequest(call.Question)
	} else if sent, err = t.chatRequest(call.Messages); err != nil {
		return nil, journal.Key{}, err
	}
	sent.tokens = promptTokens(call)
	key, err := t.keyOf(call.DurableID, sent.body)
	return sent, key, err
}
