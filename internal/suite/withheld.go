package suite

import "routerctl/internal/runfile"

const notShown = "(not shown)"

// AddWithheld adds the report on a plan that may not be shown: its counts, and nothing that the plan says.
func (r *Report) AddWithheld(other *Report, why error) {
	r.Passed += other.Passed
	r.Failed += other.Failed
	r.KnownFailures += other.KnownFailures
	r.Routed += other.Routed
	for _, result := range other.Suites {
		result.Router = notShown
		for i := range result.Cases {
			result.Cases[i].withhold(why)
		}
		r.Suites = append(r.Suites, result)
	}
	for _, coverage := range other.Coverage {
		r.Coverage = append(r.Coverage, &Coverage{
			File:             coverage.File,
			Router:           notShown,
			Reached:          coverage.Reached,
			Total:            coverage.Total,
			MissedRules:      []runfile.Rule{},
			MissedCandidates: []string{},
		})
	}
}

func (c *CaseResult) withhold(why error) {
	for i := range c.Mismatches {
		c.Mismatches[i].Actual = notShown
	}
	if !c.Passed || c.KnownFailure {
		c.Why = []string{why.Error()}
	}
	if c.Accuracy != nil {
		// Even a label is spelt as the plan spells its model.
		c.Accuracy.Wrong = []CaseResult{}
	}
}
