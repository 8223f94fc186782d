package summary

import (
	"math"
	"slices"

	"routerctl/internal/runfile"
)

// Quality compares the mean score of the routed answers with other policies.
type Quality struct {
	// Requests have a score for every scored model. Answered of them were
	// answered by one of those models; Routed and Random cover only these.
	Requests int      `json:"requests"`
	Answered int      `json:"answered"`
	Routed   *float64 `json:"routed"`
	// Interval is the 95% confidence interval of Routed, by the normal approximation.
	Interval *[2]float64 `json:"routed_interval"`
	// Random sends the same share of requests to each model, at random.
	Random *float64 `json:"random"`
	// Oracle always picks the best model.
	Oracle float64            `json:"oracle"`
	Always map[string]float64 `json:"always"`
	// Models lists the scored models, and Totals the sum of each one's scores.
	Models      []string           `json:"models"`
	Totals      map[string]float64 `json:"totals"`
	OracleTotal float64            `json:"oracle_total"`
	Sweep       *Sweep             `json:"sweep"`
}

type qualitySums struct {
	Quality
	// For each model: its scores over all requests and over the answered ones, and how many it answered.
	totals, answeredTotals, picks []float64
	routed, routedSquares         float64
	trials                        []Trial
}

func (s *qualitySums) add(d *runfile.Decision) {
	if len(d.Scores) == 0 || s.Requests > 0 && len(d.Scores) != len(s.Models) {
		return
	}
	if s.Requests++; s.Requests == 1 {
		for _, scored := range d.Scores {
			s.Models = append(s.Models, scored.Model)
		}
		s.totals, s.answeredTotals, s.picks = make([]float64, len(s.Models)), make([]float64, len(s.Models)), make([]float64, len(s.Models))
	}
	picked, best := slices.Index(s.Models, string(d.FinalModel)), math.Inf(-1)
	for i, scored := range d.Scores {
		s.totals[i] += scored.Score
		if best = max(best, scored.Score); picked >= 0 {
			s.answeredTotals[i] += scored.Score
		}
	}
	s.OracleTotal += best
	if picked >= 0 {
		score := d.Scores[picked].Score
		s.Answered++
		s.picks[picked]++
		s.routed += score
		s.routedSquares += score * score
	}
	if d.Need != nil && len(d.Scores) == 2 {
		s.trials = append(s.trials, Trial{*d.Need, d.Scores[0].Score, d.Scores[1].Score})
	}
}

func (s *qualitySums) result(wantedShare *float64) *Quality {
	if s.Requests == 0 {
		return nil
	}
	all, answered := float64(s.Requests), float64(s.Answered)
	s.Oracle, s.Always, s.Totals = s.OracleTotal/all, map[string]float64{}, map[string]float64{}
	random := 0.0
	for i, model := range s.Models {
		s.Always[model], s.Totals[model] = s.totals[i]/all, s.totals[i]
		random += s.picks[i] / answered * s.answeredTotals[i] / answered
	}
	if s.Answered > 0 {
		s.Routed, s.Random = new(s.routed/answered), &random
	}
	if s.Answered > 1 {
		variance := max(0, s.routedSquares-s.routed*s.routed/answered) / (answered - 1)
		margin := 1.96 * math.Sqrt(variance/answered)
		s.Interval = &[2]float64{*s.Routed - margin, *s.Routed + margin}
	}
	if len(s.trials) > 0 {
		s.Sweep = SweepThreshold(s.trials, wantedShare)
		s.Sweep.Weak, s.Sweep.Strong = s.Models[0], s.Models[1]
	}
	return &s.Quality
}
