package suite

import "routerctl/internal/runfile"

const notShown = "(not shown)"

// AddWithheld adds the report on a plan that may not be shown: its counts, and nothing that the plan says.
func (r *Report) AddWithheld(other *Report, why error) {
	r.Passed += other.Passed
	r.Failed += other.Failed
	for _, result := range other.Suites {
		result.Router = notShown
		for i := range result.Cases {
			c := &result.Cases[i]
			for j := range c.Mismatches {
				c.Mismatches[j].Actual = notShown
			}
			if !c.Passed {
				c.Why = []string{why.Error()}
			}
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
