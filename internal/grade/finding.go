package grade

import (
	"cmp"
	"strconv"

	"routerctl/internal/stats"
)

// MostNeeded is the largest sample that a Finding reckons with.
const MostNeeded = 100_000

// Outcome is what an interval says of a difference in score.
type Outcome int

// The outcomes. A drop that is sure, and surely within the margin, is GoodEnough.
const (
	Open Outcome = iota
	Better
	GoodEnough
	Worse
)

// Finding is a difference in mean score, and whether it settles the question.
type Finding struct {
	// Requests counts those that have both scores.
	Requests   int
	Difference stats.Interval
	Outcome    Outcome
	// More is how many more requests would settle an Open one if the rates stay
	// as they are, or 0 if that takes more than MostNeeded.
	More int
}

// comparison holds the differences between two scores of the same requests.
type comparison struct {
	differences []difference
	// reach is the largest difference that there can be.
	reach float64
	// share is the part of all traffic that these requests stand for. The rest cannot differ.
	share  float64
	margin float64
}

type difference struct {
	conversation  string
	value, weight float64
}

// newComparison starts one whose every pair has the reference in it, or one that need not.
func (g *Grading) newComparison(share float64, withReference bool) *comparison {
	c := &comparison{reach: 1, share: share, margin: g.options.Margin}
	if withReference && g.setup.Grader != nil {
		c.reach = win - tie
	}
	return c
}

func (c *comparison) add(result *graded, from, to int) {
	before, after := result.marks[from].score, result.marks[to].score
	if before != nil && after != nil {
		c.differences = append(c.differences, difference{result.conversation, *after - *before, result.weight})
	}
}

// rate returns the share of the differences that have a sign.
func (c *comparison) rate(sign int) stats.Interval {
	var rate stats.Mean
	for _, d := range c.differences {
		hit := 0.0
		if cmp.Compare(d.value, 0) == sign {
			hit = 1
		}
		rate.AddWeighted(d.conversation, hit, d.weight)
	}
	return rate.Interval()
}

// finding returns nil without differences. To see how many requests it takes, it
// repeats those that it has, as new conversations, until the interval is narrow enough.
func (c *comparison) finding() *Finding {
	count := len(c.differences)
	if count == 0 {
		return nil
	}
	var mean stats.Mean
	c.repeat(&mean, 0)
	f := &Finding{Requests: count, Difference: c.interval(&mean)}
	f.Outcome = c.outcome(f.Difference)
	if f.Outcome != Open {
		return f
	}
	const growth = 1.05
	for round, tried := 1, count; mean.Count() < MostNeeded; round++ {
		c.repeat(&mean, round)
		if float64(mean.Count()) < growth*float64(tried) {
			continue
		}
		tried = mean.Count()
		if c.outcome(c.interval(&mean)) != Open {
			f.More = tried - count
			break
		}
	}
	return f
}

// repeat adds every difference to a mean, on that mean's scale of 0 to 1.
func (c *comparison) repeat(mean *stats.Mean, round int) {
	suffix := ""
	if round > 0 {
		suffix = " " + strconv.Itoa(round)
	}
	for _, d := range c.differences {
		mean.AddWeighted(d.conversation+suffix, (d.value/c.reach+1)/2, d.weight)
	}
}

func (c *comparison) interval(mean *stats.Mean) stats.Interval {
	unit := mean.Interval()
	scaled := func(value float64) float64 { return (2*value - 1) * c.reach * c.share }
	return stats.Interval{Mean: scaled(unit.Mean), Low: scaled(unit.Low), High: scaled(unit.High)}
}

func (c *comparison) outcome(difference stats.Interval) Outcome {
	switch {
	case difference.Low > 0:
		return Better
	case difference.Low >= -c.margin:
		return GoodEnough
	case difference.High < 0:
		return Worse
	}
	return Open
}
