package stats

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// traffic describes simulated conversations. Each request repeats its
// conversation's first outcome with the probability alike.
type traffic struct {
	name          string
	conversations int
	length        func(*rand.Rand) int
	alike         float64
	// better and worse are the shares of outcomes of 1 and of -1.
	better, worse float64
}

func always(n int) func(*rand.Rand) int { return func(*rand.Rand) int { return n } }

func longTailed(random *rand.Rand) int { return 1 + int(math.Exp(1+1.2*random.NormFloat64())) }

func (c traffic) outcome(random *rand.Rand) float64 {
	switch draw := random.Float64(); {
	case draw < c.better:
		return 1
	case draw < c.better+c.worse:
		return -1
	}
	return 0
}

// coverage returns how many times in 100 the interval holds the truth.
func (c traffic) coverage(paired bool) float64 {
	const runs = 1500
	random := rand.New(rand.NewPCG(1, 2))
	truth := c.better - c.worse
	covered := 0
	for range runs {
		var mean Mean
		var difference Paired
		for conversation := range c.conversations {
			name := strconv.Itoa(conversation)
			first := c.outcome(random)
			for range c.length(random) {
				value := first
				if random.Float64() >= c.alike {
					value = c.outcome(random)
				}
				if paired {
					difference.Add(name, max(-value, 0), max(value, 0))
				} else {
					mean.Add(name, value)
				}
			}
		}
		interval := mean.Interval()
		if paired {
			interval = difference.Interval()
		}
		if interval.Low <= truth && truth <= interval.High {
			covered++
		}
	}
	return 100 * float64(covered) / runs
}

func TestIntervalsCoverTheTruth95TimesIn100(t *testing.T) {
	for _, c := range []traffic{
		{"single requests", 200, always(1), 0, 0.15, 0.1},
		{"a high share", 200, always(1), 0, 0.9, 0.02},
		{"rare outcomes", 400, always(1), 0, 0.02, 0.005},
		{"long conversations", 30, always(30), 0.7, 0.2, 0.15},
		{"long conversations of unrelated requests", 30, always(30), 0, 0.2, 0.15},
		{"conversations that move as one", 80, always(8), 1, 0.2, 0.1},
		{"unequal conversations", 80, longTailed, 0.7, 0.3, 0.2},
	} {
		t.Run(c.name, func(t *testing.T) {
			difference := c.coverage(true)
			c.worse = 0
			mean := c.coverage(false)
			t.Logf("difference %.1f, mean %.1f", difference, mean)
			if min(difference, mean) < 93 || max(difference, mean) > 97 {
				t.Error("want 93 to 97")
			}
		})
	}
}

func TestSmallSamplesErrOnTheWideSide(t *testing.T) {
	for _, c := range []traffic{
		{"five requests", 5, always(1), 0, 0.3, 0.1},
		{"twenty requests", 20, always(1), 0, 0.1, 0.05},
		{"three conversations", 3, always(20), 0.8, 0.3, 0.2},
		{"few and unequal", 8, longTailed, 0.8, 0.3, 0.2},
		{"mostly no difference at all", 100, always(1), 0, 0.01, 0},
		{"rare, and by whole conversations", 30, always(10), 1, 0.04, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			difference := c.coverage(true)
			c.worse = 0
			mean := c.coverage(false)
			t.Logf("difference %.1f, mean %.1f", difference, mean)
			if min(difference, mean) < 93 {
				t.Error("want at least 93")
			}
		})
	}
}

func TestKnownIntervals(t *testing.T) {
	var same, oneConversation Paired
	var half, perfect, empty Mean
	dollars := Mean{Amounts: true}
	for i := range 100 {
		same.Add("", 1, 1)
		oneConversation.Add("a", 0, float64(i%2))
		half.Add("", float64(i%2))
		perfect.Add("", 1)
		dollars.Add("", 0.001*float64(i%2))
	}
	for name, c := range map[string]struct{ got, want Interval }{
		"no difference":    {same.Interval(), Interval{0, -0.0295, 0.0295}},
		"one conversation": {oneConversation.Interval(), Interval{0.5, -1, 1}},
		"half":             {half.Interval(), Interval{0.5, 0.4003, 0.5997}},
		"perfect":          {perfect.Interval(), Interval{1, 0.9705, 1}},
		"empty":            {empty.Interval(), Interval{0, 0, 1}},
		"dollars":          {dollars.Interval(), Interval{0.0005, 0.0004, 0.0006}},
		"separate traffic": {half.Interval().Minus(half.Interval()), Interval{0, -0.141, 0.141}},
	} {
		off := math.Abs(c.got.Mean-c.want.Mean) + math.Abs(c.got.Low-c.want.Low) + math.Abs(c.got.High-c.want.High)
		if !(off < 1e-4) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	var mean Mean
	for i := range 100_000 {
		mean.Add(strconv.Itoa(i), float64(i%2))
	}
	if got := len(mean.sample.clusters); got > maxClusters || mean.Count() != 100_000 {
		t.Errorf("%d clusters for %d requests", got, mean.Count())
	}
}
