package simulate

import (
	"errors"
	"fmt"

	"routerctl/internal/pattern"
	"routerctl/plan"
)

// rules is the rule_based strategy.
type rules struct {
	declared []plan.Rule
	reasons  []string
	patterns []*pattern.Pattern
	matcher  *pattern.Rules
}

func newRules(router *plan.Router, jdk int) (*rules, error) {
	dialect, _ := pattern.ForJDK(jdk) // New has refused an unknown one
	if router.Language == plan.Python {
		dialect = pattern.Python
	}
	s := &rules{declared: router.Strategy.Rules}
	for _, rule := range s.declared {
		compiled, err := pattern.Compile(rule.Pattern, dialect)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Pos, err)
		}
		s.patterns = append(s.patterns, compiled)
		s.reasons = append(s.reasons, "matched rule: "+rule.Pattern)
	}
	s.matcher = pattern.NewRules(s.patterns)
	return s, nil
}

func (s *rules) decide(r *run) (Decision, error) {
	if len(s.declared) == 0 {
		return Decision{Abstain: true}, nil
	}
	if lost := r.request.Lost; lost != nil && lost.Newest != "" {
		return Decision{}, &Unknown{Cause: "the last user message is not in the recording", Remedy: lost.Newest}
	}
	message := r.request.LastUserMessage()
	if lost := r.request.Lost; lost != nil && lost.Oldest != "" && message.Role != User {
		return Decision{}, &Unknown{Cause: "the last user message is not in the recording", Remedy: lost.Oldest}
	}
	if message.Cut != "" {
		return Decision{}, &Unknown{Cause: "the recording lacks part of the last user message", Remedy: message.Cut}
	}
	text := message.Text()
	if text == "" {
		return Decision{Abstain: true}, nil
	}
	if r.trace != nil {
		s.traceEach(text, r.trace)
	}
	first, err := s.matcher.First(text)
	if undecided, ok := errors.AsType[*pattern.Undecided](err); ok {
		return Decision{}, &Unknown{
			Cause:  fmt.Sprintf("the rule for '%s' could not be decided: %s", s.declared[first].Model, undecided.Reason),
			Remedy: "simplify the pattern; routerctl validate shows how where it can",
		}
	}
	if first < 0 {
		return Decision{Abstain: true}, err
	}
	return Decision{Model: s.declared[first].Model, Reason: s.reasons[first]}, err
}

func (s *rules) traceEach(text string, trace *Trace) {
	trace.Subject = text
	for i, rule := range s.declared {
		start, end, err := s.patterns[i].Find(text)
		trace.Rules = append(trace.Rules, RuleTrace{Rule: rule, Start: start, End: end, Err: err})
	}
}
