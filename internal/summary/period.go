package summary

import (
	"time"

	"routerctl/internal/runfile"
)

// Period is the time that the traffic covers, from its first request to its last.
type Period struct {
	Seconds float64 `json:"seconds"`
	// Requests counts those that have a time. Per30Days is their cost at the same rate, unless the period is TooShort.
	Requests  int             `json:"requests"`
	Per30Days runfile.Dollars `json:"per_30_days"`
}

// TooShort reports whether the period is a mere burst, from which no rate follows.
func (p *Period) TooShort() bool { return p.Seconds < time.Minute.Seconds() }

// Over30Days scales an amount that was spent in the period.
func (p *Period) Over30Days(amount runfile.Dollars) runfile.Dollars {
	const month = 30 * 24 * time.Hour
	amount.Amount *= month.Seconds() / p.Seconds
	return amount
}

type periodSums struct {
	requests        int
	firstMS, lastMS int64
	cost            runfile.Dollars
}

func (s *periodSums) add(d *runfile.Decision) {
	if d.TimeMS == 0 {
		return
	}
	if s.requests == 0 {
		*s = periodSums{firstMS: d.TimeMS, lastMS: d.TimeMS, cost: runfile.USD(0)}
	}
	s.requests++
	s.firstMS, s.lastMS = min(s.firstMS, d.TimeMS), max(s.lastMS, d.TimeMS)
	s.cost = s.cost.Plus(runfile.TotalCost(d.Calls))
}

// result is nil unless time passed between the requests.
func (s *periodSums) result(total runfile.Dollars) *Period {
	if s.lastMS == s.firstMS {
		return nil
	}
	period := &Period{Seconds: float64(s.lastMS-s.firstMS) / 1000, Requests: s.requests}
	if total.Known && !period.TooShort() {
		period.Per30Days = period.Over30Days(s.cost)
	}
	return period
}
