package summary

import (
	"math"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/internal/stats"
)

// Quality compares the mean score of the routed answers with other policies.
type Quality struct {
	// Requests have a score for every scored model. Answered of them were
	// answered by one of those models; Routed and Random cover only these.
	Requests int      `json:"requests"`
	Answered int      `json:"answered"`
	Routed   *float64 `json:"routed"`
	// Interval is the 95% confidence interval of Routed, clustered by conversation.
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
	always, onAnswered []total
	picks              []float64
	oracle             total
	routed             stats.Mean
	trials             []Trial
}

// covers reports whether a decision has a score for each model, and no more. A model
// that is named may have no score at all, so the fullest row decides which models count.
func (s *qualitySums) covers(scores []runfile.ModelScore) bool {
	if len(scores) > len(s.Models) {
		*s = qualitySums{
			Quality:    Quality{Totals: map[string]float64{}},
			always:     make([]total, len(scores)),
			onAnswered: make([]total, len(scores)),
			picks:      make([]float64, len(scores)),
		}
		for _, scored := range scores {
			s.Models = append(s.Models, scored.Model)
		}
	}
	sameModel := func(scored runfile.ModelScore, model string) bool { return scored.Model == model }
	return len(scores) > 0 && slices.EqualFunc(scores, s.Models, sameModel)
}

func (s *qualitySums) add(d *runfile.Decision) {
	if !s.covers(d.Scores) {
		return
	}
	s.Requests++
	picked := slices.Index(s.Models, string(d.FinalModel))
	best, weight := math.Inf(-1), weightOf(d)
	for i, scored := range d.Scores {
		s.Totals[scored.Model] += scored.Score
		s.always[i].add(scored.Score, weight)
		best = max(best, scored.Score)
		if picked >= 0 {
			s.onAnswered[i].add(scored.Score, weight)
		}
	}
	s.OracleTotal += best
	s.oracle.add(best, weight)
	if picked >= 0 {
		s.Answered++
		s.picks[picked] += weight
		s.routed.AddWeighted(clusterOf(d), d.Scores[picked].Score, weight)
	}
	if d.Need != nil && len(d.Scores) == 2 {
		s.trials = append(s.trials, trialOf(d))
	}
}

func (s *qualitySums) result(wantedShare *float64) *Quality {
	if s.Requests == 0 {
		return nil
	}
	s.Oracle = s.oracle.mean()
	s.Always = map[string]float64{}
	random := 0.0
	for i, model := range s.Models {
		s.Always[model] = s.always[i].mean()
		answered := s.onAnswered[i]
		random += s.picks[i] / answered.weight * answered.sum / answered.weight
	}
	routed := s.routed.Interval()
	if s.Answered > 0 {
		s.Routed, s.Random = &routed.Mean, &random
	}
	if s.Answered > 1 {
		s.Interval = new(routed.Bounds())
	}
	if len(s.trials) > 0 {
		s.Sweep = SweepThreshold(s.trials, wantedShare)
		s.Sweep.Weak, s.Sweep.Strong = s.Models[0], s.Models[1]
	}
	return &s.Quality
}
