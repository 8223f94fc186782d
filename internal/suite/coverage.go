package suite

import (
	"path/filepath"
	"slices"

	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// Coverage is what the cases of all suites reached in one router. A rule is
// reached when it wins, and a candidate when it is selected or answers.
type Coverage struct {
	File             string         `json:"file"`
	Router           string         `json:"router"`
	Reached          int            `json:"reached"`
	Total            int            `json:"total"`
	MissedRules      []runfile.Rule `json:"missed_rules"`
	MissedCandidates []string       `json:"missed_candidates"`
}

func (r *Report) coverageOf(router *plan.Router) *Coverage {
	file := filepath.Clean(router.Pos.File)
	for _, coverage := range r.Coverage {
		if coverage.File == file && coverage.Router == router.Path() {
			return coverage
		}
	}
	coverage := &Coverage{File: file, Router: router.Path(), MissedRules: append([]runfile.Rule{}, replay.Rules(router)...), MissedCandidates: router.CandidateNames()}
	coverage.Total = len(coverage.MissedRules) + len(coverage.MissedCandidates)
	r.Coverage = append(r.Coverage, coverage)
	return coverage
}

func (c *Coverage) add(initialSource simulate.Source, selected, final string) {
	c.MissedRules = slices.DeleteFunc(c.MissedRules, func(rule runfile.Rule) bool {
		return initialSource == simulate.FromStrategy && rule.Model == selected
	})
	c.MissedCandidates = slices.DeleteFunc(c.MissedCandidates, func(model string) bool {
		return model == selected || model == final
	})
	c.Reached = c.Total - len(c.MissedRules) - len(c.MissedCandidates)
}

// Share is the part of the rules and candidates that was reached.
func (c *Coverage) Share() float64 { return float64(c.Reached) / float64(c.Total) }
