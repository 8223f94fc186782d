package summary

import (
	"math"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/internal/stats"
	"routerctl/simulate"
)

// Point is a way to route, placed by what it costs and how well it does.
type Point struct {
	Cost    runfile.Dollars `json:"cost"`
	Quality *float64        `json:"quality"`
}

// Known reports whether both figures are.
func (p Point) Known() bool { return p.Cost.Known && p.Quality != nil }

// beats reports whether p is better than another point in one way, and worse in neither.
func (p Point) beats(other Point) bool {
	if !p.Known() || !other.Known() {
		return false
	}
	// Sums of the same calls in another order differ in their last bits.
	const noise = 1e-10
	saving, gain := other.Cost.Amount-p.Cost.Amount, *p.Quality-*other.Quality
	return min(saving, gain) >= -noise && max(saving, gain) > noise
}

// Standing places one router beside its candidates, by scores or by labels.
// Each quality is over the requests for which it is known, so scores may have gaps.
type Standing struct {
	Point
	Interval *[2]float64 `json:"interval"`
	// Scored counts the requests behind Quality. Unscored names a model whose lack of any score leaves it unknown.
	Scored   int    `json:"scored"`
	Unscored string `json:"unscored_model,omitempty"`
	// DecisionP95MS is nil if no decision is known.
	DecisionP95MS *int `json:"decision_p95_ms"`
	// Random sends each model the same share of requests, at random.
	Random  Point    `json:"random"`
	Singles []Single `json:"-"`
}

// Single is one model that takes every request.
type Single struct {
	Name string `json:"name"`
	// Model is the provider's id.
	Model string `json:"model"`
	Point
	Scored int `json:"scored"`
}

type standingSums struct {
	quality stats.Mean
	// scores has the sums of each model's scores, and labels the count of each label.
	scores   map[string]*total
	labels   map[string]int
	labelled int
	// answered has the weight of the requests that each model answered.
	answered map[string]float64
	// latencies counts the decisions by their milliseconds, and instant those that took none.
	latencies map[int]int
	instant   int
}

// total is a weighted sum.
type total struct {
	sum, weight float64
	count       int
}

func (t *total) add(value, weight float64) {
	t.sum += weight * value
	t.weight += weight
	t.count++
}

func (t *total) mean() float64 { return t.sum / t.weight }

func (s *standingSums) add(d *runfile.Decision) {
	if s.scores == nil {
		s.scores = map[string]*total{}
		s.labels = map[string]int{}
		s.answered = map[string]float64{}
		s.latencies = map[int]int{}
	}
	switch {
	case d.Status == simulate.StatusUnknown:
	case d.DecisionMS == 0:
		s.instant++
	default:
		s.latencies[int(math.Round(d.DecisionMS))]++
	}
	if d.Status == simulate.StatusOK {
		s.answered[string(d.FinalModel)] += weightOf(d)
	}
	if d.Quality != nil {
		s.quality.AddWeighted(clusterOf(d), *d.Quality, weightOf(d))
	}
	if d.Label != "" {
		s.labelled++
		increment(s.labels, d.Label)
	}
	for _, scored := range d.Scores {
		sums := s.scores[scored.Model]
		if sums == nil {
			sums = &total{}
			s.scores[scored.Model] = sums
		}
		sums.add(scored.Score, weightOf(d))
	}
}

func (s *standingSums) result(summary *Summary) Standing {
	standing := Standing{Scored: s.quality.Count()}
	if summary.Unknown < summary.Requests {
		s.latencies[0] += s.instant
		standing.DecisionP95MS = new(percentile(s.latencies, 95))
	}
	// What a model costs that is sent no text is no saving.
	priced := summary.OK > 0 && summary.SentNoText == 0
	if priced {
		standing.Cost = summary.Cost.Total
	}
	for _, name := range summary.Run.Candidates {
		single := s.single(name, &summary.Run)
		if priced {
			single.Cost = summary.Cost.Always[name]
		}
		standing.Singles = append(standing.Singles, single)
	}
	standing.Random = randomMix(standing.Singles, summary.Answered)
	standing.Random.Quality = randomMix(standing.Singles, s.answered).Quality
	standing.Unscored = s.unscored(summary)
	if standing.Scored > 0 && standing.Unscored == "" {
		interval := s.quality.Interval()
		standing.Quality = &interval.Mean
		standing.Interval = new(interval.Bounds())
	}
	return standing
}

func (s *standingSums) single(name string, run *runfile.Run) Single {
	single := Single{Name: name, Model: run.Models[name]}
	if sums := s.scores[name]; sums != nil {
		single.Scored = sums.count
		single.Quality = new(sums.mean())
	}
	if run.Measure == runfile.ByLabel && s.labelled > 0 && !slices.Contains(run.Unmarked, name) {
		single.Scored = s.labelled
		single.Quality = new(float64(s.labels[name]) / float64(s.labelled))
	}
	return single
}

// unscored finds a model that takes requests and has no score at all. A mean
// without its requests would speak only of the other models.
func (s *standingSums) unscored(summary *Summary) string {
	run := &summary.Run
	for _, name := range run.Candidates {
		switch {
		case run.Measure == runfile.ByScore && summary.Answered[name] > 0 && s.scores[name] == nil,
			run.Measure == runfile.ByLabel && summary.Selected[name] > 0 && slices.Contains(run.Unmarked, name):
			return name
		}
	}
	return ""
}

func randomMix[N int | float64](singles []Single, answered map[string]N) Point {
	var all N
	for _, single := range singles {
		all += answered[single.Name]
	}
	if all == 0 {
		return Point{}
	}
	mix := Point{Cost: runfile.USD(0), Quality: new(0.0)}
	for _, single := range singles {
		share := float64(answered[single.Name]) / float64(all)
		if share == 0 {
			continue
		}
		mix.Cost = mix.Cost.Plus(runfile.Dollars{Amount: share * single.Cost.Amount, Known: single.Cost.Known})
		if single.Quality == nil {
			mix.Quality = nil
		} else if mix.Quality != nil {
			*mix.Quality = tidy(*mix.Quality + share**single.Quality)
		}
	}
	return mix
}

// Dearest returns the single model that costs most, or nil unless all have a cost.
func Dearest(singles []Single) (dearest *Single) {
	for i := range singles {
		single := &singles[i]
		if !single.Cost.Known {
			return nil
		}
		if dearest == nil || single.Cost.Amount > dearest.Cost.Amount {
			dearest = single
		}
	}
	return dearest
}
