package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/replay"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
)

// Report is the outcome of some suites: the document of test --format json.
type Report struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// KnownFailures counts those of Passed that fail as their suite says they do.
	KnownFailures int         `json:"known_failures"`
	Suites        []Result    `json:"suites"`
	Coverage      []*Coverage `json:"coverage"`
	// Routed counts the requests, of which a labelled file's one case has many.
	Routed int `json:"-"`
}

// Result is the outcome of one suite.
type Result struct {
	File   string       `json:"file"`
	Flink  string       `json:"flink"`
	Router string       `json:"router"`
	Cases  []CaseResult `json:"cases"`
}

// CaseResult is the outcome of one case. Why says what the router did, if the case failed.
type CaseResult struct {
	Name       string     `json:"name"`
	Line       int        `json:"line"`
	Passed     bool       `json:"passed"`
	Mismatches []Mismatch `json:"mismatches"`
	Why        []string   `json:"why"`
	// KnownFailure marks a case that has Passed by failing.
	KnownFailure bool `json:"known_failure,omitzero"`
	// Accuracy is set on the case that stands for a labelled file.
	Accuracy *Accuracy `json:"cases_from,omitzero"`
}

// Mismatch is one expectation that was not met.
type Mismatch struct {
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// AllOptions returns each set of job options in the suite, which together decide its default profile.
func (s *Suite) AllOptions() []map[string]string {
	all := []map[string]string{s.Options}
	for _, c := range s.Cases {
		all = append(all, c.Options)
	}
	return all
}

// Run routes each case of a suite through a simulator made for its setup, and adds the outcome to the report.
func (r *Report) Run(ctx context.Context, s *Suite, router *plan.Router, flink string, newSimulator func(Setup) (*simulate.Simulator, error)) error {
	if err := checkFakes(s.document, router); err != nil {
		return err
	}
	shared, err := newSimulator(s.Setup)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	suite, coverage := Result{File: s.Path, Flink: flink, Router: router.Path()}, r.coverageOf(router)
	for _, c := range s.Cases {
		sim := shared
		if err := checkFakes(c.node, router); err != nil {
			return err
		}
		if len(c.Options)+len(c.Fakes) > 0 {
			if sim, err = newSimulator(Setup{overlay(s.Options, c.Options), overlay(s.Fakes, c.Fakes)}); err != nil {
				return fmt.Errorf("%s: %w", c.node.Pos, err)
			}
		}
		result, trace, err := sim.Explain(ctx, c.request)
		if err != nil {
			return err
		}
		outcome := c.judge(&result, &trace, router)
		if !outcome.KnownFailure {
			coverage.add(result.InitialSource, result.SelectedModel, result.FinalModel)
		}
		r.count(&outcome)
		r.Routed++
		suite.Cases = append(suite.Cases, outcome)
	}
	r.Suites = append(r.Suites, suite)
	return nil
}

func (c *Case) judge(result *simulate.Result, trace *simulate.Trace, router *plan.Router) CaseResult {
	outcome := CaseResult{Name: c.Name, Line: c.node.Pos.Line, Mismatches: c.Expect.mismatches(result), Why: []string{}}
	outcome.Passed = len(outcome.Mismatches) == 0
	if !outcome.Passed {
		outcome.Why = append(outcome.Why, why(&c.Expect, result, trace, router)...)
	}
	if c.KnownFailure {
		outcome.allowForKnownFailure(&c.Expect, result, router)
	}
	return outcome
}

func (r *Report) count(outcome *CaseResult) {
	if outcome.Passed {
		r.Passed++
	} else {
		r.Failed++
	}
	if outcome.KnownFailure {
		r.KnownFailures++
	}
}

func overlay[V any](base, top map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, base)
	maps.Copy(both, top)
	return both
}

// checkFakes refuses a fake for a model that is never called, which would make a case pass for the wrong reason.
func checkFakes(node *plan.Node, router *plan.Router) error {
	models := replay.Models(router)
	for _, entry := range node.Get("fakes").Entries() {
		if name := entry.Key.Text; !slices.Contains(models, name) {
			return &plan.Error{Pos: entry.Key.Pos, Message: fmt.Sprintf("the router calls no model %q", name), Hint: suggest.Hint(name, models)}
		}
	}
	return nil
}

func (e *Expectation) mismatches(result *simulate.Result) []Mismatch {
	mismatches := []Mismatch{}
	compare := func(field, expected, actual string) {
		if expected != "" && expected != actual {
			mismatches = append(mismatches, Mismatch{field, expected, cmp.Or(actual, "none")})
		}
	}
	compare("status", cmp.Or(e.Status, string(simulate.StatusOK)), string(result.Status))
	compare("selected_model", e.SelectedModel, result.SelectedModel)
	compare("final_model", e.FinalModel, result.FinalModel)
	compare("decision_source", e.Source, string(result.Source))
	if list := func(models []string) string { return "[" + strings.Join(models, ", ") + "]" }; e.FallbackModelsTried != nil {
		compare("fallback_models_tried", list(e.FallbackModelsTried), list(result.FallbackModelsTried))
	}
	if e.RetryCount != nil {
		compare("retry_count", fmt.Sprint(*e.RetryCount), fmt.Sprint(result.RetryCount))
	}
	if !strings.Contains(result.Reason, e.Reason) {
		compare("reason", e.Reason, result.Reason)
	}
	return mismatches
}

// why tells what the router did, with an eye on what the case expected.
func why(expect *Expectation, result *simulate.Result, trace *simulate.Trace, router *plan.Router) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	wanted := cmp.Or(expect.SelectedModel, expect.FinalModel)
	if wanted != "" && !router.HasCandidate(wanted) {
		add("%s is not a candidate; %s", wanted, suggest.Hint(wanted, router.CandidateNames()))
	}
	won := false
	for _, rule := range trace.Rules {
		switch matches := rule.Start >= 0 && rule.Err == nil; {
		case matches && !won:
			won = true
			add("the rule for %s, %s, matched “%s”", rule.Model, rule.Pattern, trace.Subject[rule.Start:rule.End])
		case matches && rule.Model == wanted:
			add("the rule for %s matches too, but comes later", rule.Model)
		case rule.Model == wanted && rule.Err == nil:
			add("the rule for %s, %s, did not match", rule.Model, rule.Pattern)
		}
	}
	if result.InitialSource == simulate.FromDefault {
		add("%s, so the default, %s, was selected", cmp.Or(result.Reason, "nothing chose a model"), result.SelectedModel)
	} else if result.SelectedModel != "" && !won {
		add("%s selected %s: %s", result.InitialSource, result.SelectedModel, cmp.Or(result.Reason, "no reason given"))
	}
	for _, step := range result.Steps {
		if step.Err != nil && step.Err.Error() != result.StatusReason {
			add("attempt %d of %s failed: %v", step.Attempt, step.Model, step.Err)
		}
	}
	for _, hop := range result.Escalations {
		add("escalated from %s to %s: %s", hop.From, hop.To, hop.Reason)
	}
	if result.Status != simulate.StatusOK {
		add("%s", strings.TrimSuffix(result.StatusReason+": "+result.Remedy, ": "))
	}
	return lines
}
