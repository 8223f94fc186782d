package summary

import "fmt"

// Gates are limits on a summary, each a share. A nil one is not applied.
type Gates struct {
	MaxChanged, MaxCostIncrease, MaxAbstain *float64
	// Strict allows no trouble at all.
	Strict bool
}

// Any reports whether some gate is set.
func (g Gates) Any() bool { return g != Gates{} }

// slack lets a share that equals its limit pass, whatever rounding did to either.
const slack = 1e-12

// Tripped says why each gate that fails does. What is unknown counts against a gate.
func (g Gates) Tripped(summary *Summary) (reasons []string) {
	if g.Any() && summary.Requests == 0 {
		return []string{"no request was replayed, so no gate can pass"}
	}
	fail := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	if trouble := summary.Trouble(); g.Strict && trouble != "" {
		fail("--strict: %s", trouble)
	}
	baseline := summary.Baseline
	if limit := g.MaxChanged; limit != nil && baseline == nil {
		fail("--max-changed: there is no baseline to compare with")
	} else if limit != nil {
		// A request without a baseline is not known to have stayed.
		unknown := baseline.Unknown + summary.Requests - baseline.Requests
		if share := float64(baseline.Changed+unknown) / float64(summary.Requests); share > *limit+slack {
			fail("--max-changed: %s of requests (%d changed, %d unknown) is above %s", percent(share), baseline.Changed, unknown, percent(*limit))
		}
	}
	if limit := g.MaxCostIncrease; limit != nil {
		switch {
		case baseline == nil:
			fail("--max-cost-increase: there is no baseline to compare with")
		case baseline.Unlike != "":
			fail("--max-cost-increase: the change in cost is unknown: %s", baseline.Unlike)
		case baseline.Unknown > 0 || baseline.Requests < summary.Requests || !baseline.Cost.Known || !baseline.NewCost.Known:
			fail("--max-cost-increase: the change in cost is unknown; every request must be known on both sides, and every model priced")
		case baseline.NewCost.Amount > baseline.Cost.Amount*(1+*limit)+slack:
			fail("--max-cost-increase: cost rises from $%.4g to $%.4g, by more than %s", baseline.Cost.Amount, baseline.NewCost.Amount, percent(*limit))
		}
	}
	if limit := g.MaxAbstain; limit != nil {
		undecided := 0
		for _, flow := range summary.Flows {
			if isUndecided(flow.InitialSource) {
				undecided += flow.Requests
			}
		}
		if share := float64(undecided) / float64(summary.Requests); share > *limit+slack {
			fail("--max-abstain: the strategy chose no model for %s of requests, above %s", percent(share), percent(*limit))
		}
	}
	return reasons
}

// Trouble counts the requests that got no answer and the records that could not be read. It is empty if there are none.
func (s *Summary) Trouble() string {
	if s.Failed+s.Dropped+s.Unknown+s.Unreadable == 0 {
		return ""
	}
	return fmt.Sprintf("%d failed, %d dropped, %d unknown, %d unreadable", s.Failed, s.Dropped, s.Unknown, s.Unreadable)
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }
