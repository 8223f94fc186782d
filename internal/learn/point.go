package learn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// defaultDrop is how much of the best single model's quality a router may give
// up, as a share of it, when the user has named no point.
const defaultDrop = 0.01

// choosePoint picks among routers by their choices for validation rows. If none
// is what the user asked for, it picks the nearest and says what is amiss.
func (t *task) choosePoint(rows []*row, choices [][]uint8) (chosen int, shortfall error) {
	if !t.priced {
		return 0, nil
	}
	points := make([]Point, len(choices))
	for i := range choices {
		points[i] = t.measure(rows, choices[i])
	}
	singles := t.singles(rows)
	if t.Saving != nil {
		return withinBudget(points, slices.MaxFunc(singles, byCost).Cost, *t.Saving)
	}

	top := slices.MaxFunc(singles, byQuality).Quality
	drop := defaultDrop * math.Abs(top)
	// Of the points that are good enough, that which gains most over a random mix.
	merit := func(p Point) float64 { return p.Quality - bestMix(singles, p.Cost).quality(singles) }
	if t.MaxQualityDrop != nil {
		drop = *t.MaxQualityDrop
		merit = func(p Point) float64 { return -p.Cost }
	}
	chosen = -1
	for i, p := range points {
		if p.Quality >= top-drop-tiny && (chosen < 0 || merit(p) > merit(points[chosen])+tiny) {
			chosen = i
		}
	}
	if chosen >= 0 {
		return chosen, nil
	}
	nearest := slices.MaxFunc(points, byQuality)
	if t.MaxQualityDrop != nil {
		shortfall = fmt.Errorf("no router found is within --max-quality-drop %g of the best single model: "+
			"the nearest loses %.4f; allow that much, or keep that model", drop, roundUp(top-nearest.Quality))
	}
	return slices.Index(points, nearest), shortfall
}

// tiny is below any difference that matters, and above rounding errors.
const tiny = 1e-12

// withinBudget returns the point that spends most of what a saving leaves.
func withinBudget(points []Point, dearest, saving float64) (chosen int, shortfall error) {
	for i, p := range slices.Backward(points) {
		if p.Cost <= (1-saving)*dearest+tiny {
			return i, nil
		}
	}
	cheapest := slices.MinFunc(points, byCost)
	most := math.Floor(100 * (1 - cheapest.Cost/dearest))
	return slices.Index(points, cheapest), fmt.Errorf(
		"no router found saves %g%%: the cheapest saves %g%% against the dearest candidate; ask for that or less",
		math.Round(1e4*saving)/100, most)
}

func roundUp(value float64) float64 { return math.Ceil(value*1e4) / 1e4 }

func byCost(a, b Point) int    { return cmp.Compare(a.Cost, b.Cost) }
func byQuality(a, b Point) int { return cmp.Compare(a.Quality, b.Quality) }

// mix sends a share of requests to the dear one of two single models, and the rest to the cheap one.
type mix struct {
	cheap, dear int
	share       float64
}

func (m mix) quality(singles []Point) float64 {
	return (1-m.share)*singles[m.cheap].Quality + m.share*singles[m.dear].Quality
}

// bestMix returns the random mix that does best on a budget, or else the cheapest model.
func bestMix(singles []Point, budget float64) mix {
	cheapest := slices.Index(singles, slices.MinFunc(singles, byCost))
	found := mix{cheap: cheapest, dear: cheapest}
	for a, cheap := range singles {
		for b, dear := range singles {
			if cheap.Cost > budget || dear.Cost < cheap.Cost {
				continue
			}
			m := mix{cheap: a, dear: b, share: 1}
			if dear.Cost > budget {
				m.share = (budget - cheap.Cost) / (dear.Cost - cheap.Cost)
			}
			if m.quality(singles) > found.quality(singles) {
				found = m
			}
		}
	}
	return found
}
