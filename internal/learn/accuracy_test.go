package learn

import (
	"cmp"
	"slices"
	"testing"

	"routerctl/internal/classifier"
)

// trained fits what learn would write, settings search included, without the held-out fits.
func trained(t testing.TB, examples []Example, options Options) (*task, *family) {
	t.Helper()
	k, err := newTask(examples, options)
	if err != nil {
		t.Fatal(err)
	}
	k.progress = progress{ctx: t.Context(), fits: 1}
	f, err := k.train(k.rows)
	if err != nil {
		t.Fatal(err)
	}
	return k, f.only(f.chosen)
}

func TestAccuracyOnIntents(t *testing.T) {
	for _, c := range []struct {
		name, strategy string
		data           func(testing.TB) *benchmark
		least          float64
	}{
		{"CLINC", Classifier, clinc, 0.965},
		{"Banking77", Classifier, banking77, 0.90},
		{"CLINC by 500 terms", Rules, clinc, 0.85},
	} {
		t.Run(c.name, func(t *testing.T) {
			data := c.data(t)
			k, f := trained(t, data.train, data.options(c.strategy))
			rows := newRows(data.test)
			choices, err := k.route(f, rows)
			if err != nil {
				t.Fatal(err)
			}
			for i, choice := range choices[0] {
				if choice == abstention {
					choices[0][i] = uint8(k.Default)
				}
			}
			accuracy := k.measure(rows, choices[0]).Quality
			t.Logf("accuracy %.4f", accuracy)
			if accuracy < c.least {
				t.Errorf("want at least %g", c.least)
			}
			if c.strategy == Rules && f.rules[0].terms > k.MaxTerms {
				t.Errorf("%d terms", f.rules[0].terms)
			}
			if c.strategy == Classifier && len(f.models[0].Encode()) > classifier.MaxBytes {
				t.Errorf("the model has %d bytes", len(f.models[0].Encode()))
			}
		})
	}
}

// TestGapRecoveredOnGSM8K scores each fifth with a model of the other four.
func TestGapRecoveredOnGSM8K(t *testing.T) {
	data := outcomes(t, "gsm8k_responses.csv")
	type trial struct{ score, length, gain float64 }
	var trials []trial
	rows := newRows(data.train)
	for _, s := range splits(rows, len(rows)) {
		var train []Example
		for _, r := range pick(rows, s.train) {
			train = append(train, *r.Example)
		}
		_, f := trained(t, train, data.options(Classifier))
		for _, r := range pick(rows, s.test) {
			trials = append(trials, trial{f.models[0].Decide(r.Input).Score, float64(r.length), r.Scores[1] - r.Scores[0]})
		}
	}
	// apgr is RouteLLM's: the mean share of the gap that is recovered, over eleven shares of strong calls.
	apgr := func(need func(trial) float64) (area float64) {
		slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(need(b), need(a)) })
		recovered := []float64{0}
		for i, trial := range trials {
			recovered = append(recovered, recovered[i]+trial.gain)
		}
		for tenth := range 10 {
			area += (recovered[tenth*len(trials)/10] + recovered[(tenth+1)*len(trials)/10]) / 20
		}
		return area / recovered[len(trials)]
	}
	ours := apgr(func(t trial) float64 { return t.score })
	t.Logf("APGR %.4f on %d rows, and %.4f by length", ours, len(trials), apgr(func(t trial) float64 { return t.length }))
	if ours < 0.62 {
		t.Error("want at least 0.62")
	}
}
