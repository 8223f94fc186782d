package summary

import (
	"cmp"
	"slices"
	"sort"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Trial is a request's score from the strategy, and how each model did on it.
type Trial struct {
	Need, Weak, Strong float64
	// WeakCost and StrongCost include what it cost to choose.
	WeakCost, StrongCost runfile.Dollars
}

func trialOf(d *runfile.Decision) Trial {
	weak, strong := d.Scores[0], d.Scores[1]
	return Trial{
		Need: *d.Need, Weak: weak.Score, Strong: strong.Score,
		WeakCost: costAt(d, weak.Model), StrongCost: costAt(d, strong.Model),
	}
}

// costAt returns what a request would cost if the strategy had chosen a model.
func costAt(d *runfile.Decision, model string) runfile.Dollars {
	i := slices.IndexFunc(d.Always, func(always runfile.ModelCost) bool { return always.Model == model })
	if i < 0 {
		return runfile.Dollars{}
	}
	return d.Always[i].Cost.Plus(choosingCost(d))
}

// choosingCost adds up the calls that a strategy made to choose a model.
func choosingCost(d *runfile.Decision) runfile.Dollars {
	total := runfile.USD(0)
	for i := range d.Calls {
		if call := &d.Calls[i]; !call.ToCandidate() && call.Purpose != simulate.ForSignal {
			total = total.Plus(call.Cost)
		}
	}
	return total
}

// Sweep is what happens as the threshold on a strategy's score moves, by the
// method of RouteLLM (Ong et al. 2024). A request goes to the strong model when
// its score is at least the threshold.
type Sweep struct {
	Weak     string `json:"weak"`
	Strong   string `json:"strong"`
	Requests int    `json:"requests"`
	// Points are at the score's deciles, from all weak to all strong.
	Points []SweepPoint `json:"points"`
	// CPT50 and CPT80 are the least shares of strong calls that recover so much
	// of the gap between the models, and APGR the mean part recovered. All are
	// unknown if there is no gap.
	CPT50 *float64 `json:"cpt50"`
	CPT80 *float64 `json:"cpt80"`
	APGR  *float64 `json:"apgr"`
	// Wanted is the point for the share that the user asked for.
	Wanted *SweepPoint `json:"wanted"`
}

// SweepPoint is one threshold, with its share of strong calls and mean quality.
type SweepPoint struct {
	Threshold float64 `json:"threshold"`
	Share     float64 `json:"share"`
	Quality   float64 `json:"quality"`
	// Cost is that of the sweep's requests, with each model's prompt cache as if it took them all.
	Cost runfile.Dollars `json:"cost"`
}

// SweepThreshold sweeps over at least one trial. It reorders them.
func SweepThreshold(trials []Trial, wantedShare *float64) *Sweep {
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Need, b.Need) })
	sweep := &Sweep{Requests: len(trials)}
	for decile := 10; decile >= 0; decile-- {
		sweep.Points = append(sweep.Points, pointAt(trials, float64(decile*(len(trials)-1))/10, decile == 10))
	}
	if wantedShare != nil {
		sweep.Wanted = new(pointAt(trials, (1-*wantedShare)*float64(len(trials)-1), *wantedShare == 0))
	}
	weak, strong := sweep.Points[0].Quality, sweep.Points[10].Quality
	if weak == strong {
		return sweep
	}
	area := 0.0
	for i, to := range sweep.Points[1:] {
		from := sweep.Points[i]
		before, after := (from.Quality-weak)/(strong-weak), (to.Quality-weak)/(strong-weak)
		area += (to.Share - from.Share) * (before + after) / 2
		crossing := func(target float64) *float64 {
			if after < target {
				return nil
			}
			return new(from.Share + (to.Share-from.Share)*(target-before)/(after-before))
		}
		sweep.CPT50, sweep.CPT80 = cmp.Or(sweep.CPT50, crossing(0.5)), cmp.Or(sweep.CPT80, crossing(0.8))
	}
	sweep.APGR = &area
	return sweep
}

// pointAt takes its threshold at a fractional position in the sorted trials.
// At the top only a higher score counts, so that nothing goes to the strong model.
func pointAt(sorted []Trial, position float64, top bool) SweepPoint {
	below := int(position)
	threshold := sorted[below].Need
	if below+1 < len(sorted) {
		threshold += (sorted[below+1].Need - threshold) * (position - float64(below))
	}
	weakCalls := len(sorted)
	if !top {
		weakCalls = sort.Search(len(sorted), func(i int) bool { return sorted[i].Need >= threshold })
	}
	total, cost := 0.0, runfile.USD(0)
	for i, trial := range sorted {
		if i < weakCalls {
			total += trial.Weak
			cost = cost.Plus(trial.WeakCost)
		} else {
			total += trial.Strong
			cost = cost.Plus(trial.StrongCost)
		}
	}
	count := float64(len(sorted))
	return SweepPoint{Threshold: threshold, Share: 1 - float64(weakCalls)/count, Quality: total / count, Cost: cost}
}
