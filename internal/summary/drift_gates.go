package summary

import "fmt"

// Tripped says why each gate that fails does. Cost and quality are held against
// the old run, and the other gates judge the new run alone.
func (d *Drift) Tripped(gates Gates, maxDrift *float64) (reasons []string) {
	for _, gate := range []struct {
		flag  string
		limit *float64
		check func(float64) string
	}{
		{"--max-drift", maxDrift, d.tooFar},
		{"--max-cost-increase", gates.MaxCostIncrease, d.tooDear},
		{"--max-quality-drop", gates.MaxQualityDrop, d.tooWeak},
	} {
		if gate.limit == nil {
			continue
		}
		reason := d.whyIncomplete()
		if reason == "" {
			reason = gate.check(*gate.limit)
		}
		if reason != "" {
			reasons = append(reasons, gate.flag+": "+reason)
		}
	}
	gates.MaxCostIncrease, gates.MaxQualityDrop = nil, nil
	return append(reasons, gates.Tripped(d.New.Summary)...)
}

func (d *Drift) whyIncomplete() string {
	switch {
	case d.Old.Requests == 0 || d.New.Requests == 0:
		return "a run holds no request, so the change is unknown"
	case d.Old.Summary.Partial || d.New.Summary.Partial:
		return "a run was interrupted, so the change is unknown"
	}
	return ""
}

func (t *Traffic) unplaced() int { return t.Unknown + t.Unreadable }

// shareRange returns a model's share if none of what is unknown went to it, and if all did.
func (t *Traffic) shareRange(model string) (least, most float64) {
	selected, all := t.Summary.Selected[model], float64(t.Requests+t.Unreadable)
	return float64(selected) / all, min(1, float64(selected+t.unplaced())/all)
}

func (d *Drift) tooFar(limit float64) string {
	farthest, points := "", 0.0
	for _, model := range d.Models {
		oldLeast, oldMost := d.Old.shareRange(model)
		newLeast, newMost := d.New.shareRange(model)
		rise, fall := newMost-oldLeast, oldMost-newLeast
		// Of two models that trade requests, the one that gains is named.
		if max(rise, fall) > points+slack || rise > points-slack {
			farthest, points = model, max(rise, fall)
		}
	}
	if points <= limit+slack {
		return ""
	}
	share := d.Selected[farthest]
	moved := fmt.Sprintf("the share of %s went from %s to %s", farthest, percent(*share.Old), percent(*share.New))
	if unplaced := d.Old.unplaced() + d.New.unplaced(); unplaced > 0 {
		return fmt.Sprintf("%s; with %d unknown or unreadable it may have moved %.4g points, more than %.4g",
			moved, unplaced, 100*points, 100*limit)
	}
	return fmt.Sprintf("%s: %.4g points, more than %.4g", moved, 100*points, 100*limit)
}

func (d *Drift) tooDear(limit float64) string {
	cost := d.CostPerRequest
	switch {
	case !cost.Known() || d.Old.unplaced()+d.New.unplaced() > 0:
		return "the change in cost is unknown; in both runs every request must be known, and every model priced"
	case d.New.Summary.SentNoText > 0:
		return "the change in cost is unknown: a candidate is sent none of a request's text"
	case *cost.New > *cost.Old*(1+limit)+slack:
		return fmt.Sprintf("the cost of a request rises from $%.4g to $%.4g, by more than %s", *cost.Old, *cost.New, percent(limit))
	}
	return ""
}

func (d *Drift) tooWeak(limit float64) string {
	quality := d.Quality
	switch {
	case !quality.Known() || d.Old.Measure != d.New.Measure:
		return "the change in quality is unknown: both runs need --label, or both --score or --scores"
	case *quality.Old-*quality.New > limit+slack:
		return fmt.Sprintf("quality falls from %.4g to %.4g, by more than %.4g", *quality.Old, *quality.New, limit)
	case d.Old.Rated < d.Old.Requests+d.Old.Unreadable || d.New.Rated < d.New.Requests+d.New.Unreadable:
		return "the change in quality is unknown: in both runs every request needs an outcome and a " + string(d.New.Measure)
	}
	return ""
}
