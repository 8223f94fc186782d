// Package simulate routes one request as Apache Flink Agents would: strategy,
// default, retries, fallback and escalation. It runs no tools: a request's
// tool rounds are those of its recording.
package simulate

import (
	"maps"
	"slices"
	"sync"

	"routerctl/plan"
)

// Options supplies what a plan leaves to the running job.
type Options struct {
	// Profile is the Flink version to imitate; by default the router's DefaultProfile.
	Profile plan.Profile
	// JDK is the Java whose regular expressions are meant: 11, 17 (the default), 21 or 25.
	JDK int
	// Set overrides the plan's job options, such as max-retries.
	Set map[string]string
	// Model and Decider answer calls; package fake has scripted ones. Without
	// them a candidate says "ok", and a judge or decision model is unknown.
	Model   Model
	Decider Decider
	// Rounds answers the tool rounds of Request.Recorded, whose calls carry no
	// Messages. Without it, a request ends with its first round.
	Rounds Model
	// OmitCandidateInput leaves Messages out of the calls to candidates, for a
	// Model that does not read them. It saves a pass over each conversation.
	OmitCandidateInput bool
	// Executors and Signals register custom classes by name. A nil constructor
	// registers a class that cannot be run here, whose outcome is unknown.
	Executors map[string]NewExecutor
	Signals   map[string]NewSignal
}

// Simulator routes requests through one router. It is safe for concurrent use.
type Simulator struct {
	router   *plan.Router
	options  Options
	policy   policy
	strategy strategy
	source   Source
	// candidates and names are in the order declared.
	candidates       []*chatModel
	defaultCandidate *chatModel
	names            []string
	runs             sync.Pool
}

// strategy makes a request's decision. Its error is a routing failure, an
// *Unknown, or the context's.
type strategy interface {
	decide(r *run) (Decision, error)
}

// New returns a Simulator for a router, or the reasons why Flink would refuse it.
// The router must come from plan.Parse or plan.Load.
func New(router *plan.Router, options Options) (*Simulator, error) {
	if !isParsed(router) {
		return nil, errNotParsed
	}
	jdk, err := plan.ResolveJDK(options.JDK)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	maps.Copy(settings, router.Agent.Options)
	maps.Copy(settings, options.Set)
	if options.Profile.Name == "" {
		options.Profile = router.DefaultProfile(options.Set)
	}
	options.JDK = jdk
	if err := check(router, options); err != nil {
		return nil, err
	}
	policy, err := newPolicy(options.Profile, settings)
	if err != nil {
		return nil, err
	}
	s := &Simulator{router: router, options: options, policy: policy, source: FromStrategy, names: router.CandidateNames()}
	s.runs.New = func() any { return new(run) }
	for _, name := range s.names {
		s.candidates = append(s.candidates, newChatModel(router.Agent, name, "chat:"+router.Name+":"+name))
	}
	s.defaultCandidate = s.candidate(router.Default())

	switch router.Strategy.Type {
	case plan.LLMJudge:
		s.strategy, s.source = newJudge(router), FromJudge
	case plan.DecisionRouting:
		s.strategy, s.source = newDecisionRouting(router), FromDecisionModel
	case plan.Custom:
		s.strategy = &custom{construct: options.Executors[router.Strategy.ExecutorClass]}
	default:
		s.strategy, err = newRules(router, options.JDK)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// candidate returns the candidate of that name, or nil.
func (s *Simulator) candidate(name string) *chatModel {
	if i := slices.Index(s.names, name); i >= 0 {
		return s.candidates[i]
	}
	return nil
}
