package summary

import (
	"math"
	"testing"

	"routerctl/internal/runfile"
)

func TestTheSweepPricesEachThreshold(t *testing.T) {
	var trials []Trial
	for need := range 10 {
		trials = append(trials, trialOf(&runfile.Decision{
			Need:    new(float64(need)),
			Scores:  []runfile.ModelScore{{Model: "weak"}, {Model: "strong", Score: 1}},
			Always:  []runfile.ModelCost{{Model: "strong", Cost: runfile.USD(10)}, {Model: "weak", Cost: runfile.USD(1)}},
			Outcome: runfile.Outcome{Calls: []runfile.Call{{Purpose: runfile.ForEmbedding, Cost: runfile.USD(0.5)}}},
		}))
	}
	points := SweepThreshold(trials, nil).Points
	for decile, want := range map[int]float64{0: 15, 5: 60, 10: 105} {
		if got := points[decile].Cost; got != runfile.USD(want) {
			t.Errorf("decile %d costs %v, want %v", decile, got, want)
		}
	}
}

func TestSweep(t *testing.T) {
	trials := func(each func(i int) (weak, strong float64)) (all []Trial) {
		for i := range 100 {
			weak, strong := each(i)
			all = append(all, Trial{Need: float64(i), Weak: weak, Strong: strong})
		}
		return all
	}
	hardAbove := func(limit int) func(int) (float64, float64) {
		return func(i int) (float64, float64) { return float64(one(i < limit)), 1 }
	}
	for _, tc := range []struct {
		name               string
		trials             []Trial
		cpt50, cpt80, apgr float64
	}{
		{"the score says nothing", trials(hardAbove(0)), 0.5, 0.8, 0.5},
		{"the top fifth needs the strong model", trials(hardAbove(80)), 0.1, 0.16, 0.9},
		{"the strong model is worse", trials(func(i int) (float64, float64) { return 1, float64(one(i < 80)) }), 0.1, 0.16, 0.9},
		{"the gap is one question", trials(func(i int) (float64, float64) { return float64(one(i != 0)), 1 }), 0.95, 0.98, 0.05},
		{"all scores are equal", []Trial{{Need: 1, Strong: 1}, {Need: 1, Weak: 1, Strong: 1}}, 0.5, 0.8, 0.5},
	} {
		sweep := SweepThreshold(tc.trials, nil)
		if math.Abs(*sweep.CPT50-tc.cpt50)+math.Abs(*sweep.CPT80-tc.cpt80)+math.Abs(*sweep.APGR-tc.apgr) > 1e-9 {
			t.Errorf("%s: CPT %v and %v, APGR %v; want %v, %v and %v", tc.name, *sweep.CPT50, *sweep.CPT80, *sweep.APGR, tc.cpt50, tc.cpt80, tc.apgr)
		}
	}
	if sweep := SweepThreshold([]Trial{{Need: 1, Strong: 1}, {Need: 2, Weak: 1}}, nil); sweep.APGR != nil || sweep.CPT50 != nil {
		t.Error("models that score the same have a gap")
	}
	if wanted := SweepThreshold(trials(hardAbove(80)), new(0.25)).Wanted; wanted.Share != 0.25 || wanted.Threshold != 74.25 || wanted.Quality != 1 {
		t.Errorf("a quarter of the calls: %+v", wanted)
	}
}
