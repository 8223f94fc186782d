package summary

import (
	"fmt"

	"routerctl/internal/runfile"
)

// Gates are limits on a summary. A nil one is not applied.
type Gates struct {
	MaxChanged, MaxCostIncrease, MaxAbstain *float64
	// MaxQualityDrop is on the scale of the scores.
	MaxQualityDrop *float64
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
	if trouble := summary.Trouble(); g.Strict && trouble != "" {
		reasons = append(reasons, "--strict: "+trouble)
	}
	for _, gate := range []struct {
		flag  string
		limit *float64
		check func(*Summary, float64) string
	}{
		{"--max-changed", g.MaxChanged, tooManyChanged},
		{"--max-cost-increase", g.MaxCostIncrease, tooDear},
		{"--max-quality-drop", g.MaxQualityDrop, tooWeak},
		{"--max-abstain", g.MaxAbstain, tooManyUndecided},
	} {
		if gate.limit == nil {
			continue
		}
		if reason := gate.check(summary, *gate.limit); reason != "" {
			reasons = append(reasons, gate.flag+": "+reason)
		}
	}
	return reasons
}

const noBaseline = "there is no baseline to compare with"

func tooManyChanged(summary *Summary, limit float64) string {
	baseline := summary.Baseline
	if baseline == nil {
		return noBaseline
	}
	// A request without a baseline is not known to have stayed.
	unknown := baseline.Unknown + summary.Requests - baseline.Requests
	share := summary.shareWithUnreadable(baseline.Changed + baseline.Swapped + unknown)
	if share <= limit+slack {
		return ""
	}
	counts := fmt.Sprintf("%d %s", baseline.Changed, summary.WordForChanged())
	if baseline.Swapped > 0 {
		counts += fmt.Sprintf(", %d with another model under the same name", baseline.Swapped)
	}
	counts += fmt.Sprintf(", %d unknown", unknown)
	if summary.Unreadable > 0 {
		counts += fmt.Sprintf(", %d unreadable", summary.Unreadable)
	}
	return fmt.Sprintf("%s of requests (%s) is above %s", percent(share), counts, percent(limit))
}

// shareWithUnreadable counts each unreadable record as one more request of the kind that a gate limits.
func (s *Summary) shareWithUnreadable(requests int) float64 {
	return float64(requests+s.Unreadable) / float64(s.Requests+s.Unreadable)
}

// WordForChanged is what a request that differs from its baseline is called.
func (s *Summary) WordForChanged() string {
	if s.Baseline != nil && s.Baseline.Kind == runfile.LabelBaseline {
		return "wrong"
	}
	return "changed"
}

func tooDear(summary *Summary, limit float64) string {
	baseline := summary.Baseline
	switch {
	case baseline == nil:
		return noBaseline
	case baseline.Unlike != "":
		return "the change in cost is unknown: " + baseline.Unlike
	case baseline.Unknown > 0, baseline.Requests < summary.Requests, !baseline.Cost.Known, !baseline.NewCost.Known:
		return "the change in cost is unknown; every request must be known on both sides, and every model priced"
	case baseline.NewCost.Amount > baseline.Cost.Amount*(1+limit)+slack:
		return fmt.Sprintf("cost rises from $%.4g to $%.4g, by more than %s",
			baseline.Cost.Amount, baseline.NewCost.Amount, percent(limit))
	case summary.Unreadable > 0:
		return fmt.Sprintf("the change in cost is unknown: %d of the records cannot be read", summary.Unreadable)
	}
	return ""
}

func tooWeak(summary *Summary, limit float64) string {
	const unknown = "the change in quality is unknown: "
	if summary.Baseline == nil || summary.Baseline.Kind != runfile.PlanBaseline {
		return unknown + "there is no old plan to compare with; give simulate one with --against"
	}
	quality := summary.Baseline.Quality
	switch {
	case quality == nil:
		return unknown + "the replay needs --label, --score or --scores"
	case quality.Why != "":
		return unknown + quality.Why
	case *quality.Old-*quality.New > limit+slack && quality.MovedShare > 0:
		return fmt.Sprintf("quality falls from %.4g to %.4g among the requests that move, by more than %.4g; "+
			"to limit the change over all traffic, give this flag to grade --against", *quality.Old, *quality.New, limit)
	case *quality.Old-*quality.New > limit+slack:
		return fmt.Sprintf("quality falls from %.4g to %.4g, by more than %.4g", *quality.Old, *quality.New, limit)
	case quality.Unknown > 0:
		return fmt.Sprintf("%s%d of the requests that may differ lack an outcome or a %s; "+
			"complete them, or gate on a transcript without them", unknown, quality.Unknown, quality.Measure)
	case summary.Unreadable > 0:
		return fmt.Sprintf("%s%d of the records cannot be read", unknown, summary.Unreadable)
	}
	return ""
}

func tooManyUndecided(summary *Summary, limit float64) string {
	undecided := 0
	for _, flow := range summary.Flows {
		if isUndecided(flow.InitialSource) {
			undecided += flow.Requests
		}
	}
	share := summary.shareWithUnreadable(undecided)
	if share <= limit+slack {
		return ""
	}
	if summary.Unreadable > 0 {
		return fmt.Sprintf("%s of requests (%d for which the strategy chose no model, %d unreadable) is above %s",
			percent(share), undecided, summary.Unreadable, percent(limit))
	}
	return fmt.Sprintf("the strategy chose no model for %s of requests, above %s", percent(share), percent(limit))
}

// Trouble counts the requests that got no answer and the records that could not be read. It is empty if there are none.
func (s *Summary) Trouble() string {
	if s.Failed+s.Dropped+s.Unknown+s.Unreadable == 0 {
		return ""
	}
	return fmt.Sprintf("%d failed, %d dropped, %d unknown, %d unreadable", s.Failed, s.Dropped, s.Unknown, s.Unreadable)
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }
