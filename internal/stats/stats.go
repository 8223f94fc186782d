// Package stats gives 95% intervals for a mean and for a paired difference.
//
// Requests of one conversation resemble each other, so a conversation counts as
// one draw. Values are added one at a time, in bounded memory, and the same
// values in the same order give the same interval.
package stats

import "math"

// Interval is an estimate, and the range that holds the truth 95 times in 100.
type Interval struct {
	Mean, Low, High float64
}

// Bounds returns the two ends, as JSON output writes them.
func (i Interval) Bounds() [2]float64 { return [2]float64{i.Low, i.High} }

// Minus returns the interval of a difference between means of separate traffic.
// For the same requests, Paired gives a narrower one.
func (i Interval) Minus(other Interval) Interval {
	mean := i.Mean - other.Mean
	return Interval{
		Mean: mean,
		Low:  mean - math.Hypot(i.Mean-i.Low, other.High-other.Mean),
		High: mean + math.Hypot(i.High-i.Mean, other.Mean-other.Low),
	}
}

// Mean accumulates scores, or 0 and 1 for a share. The zero value is empty.
// The scale is taken to be 0 to 1 until a value lies outside that.
type Mean struct {
	// Amounts says that the values have no such scale, as dollars have none.
	Amounts bool

	sample sample
	seen   span
}

// Add counts one request. An empty conversation makes it one of its own.
func (m *Mean) Add(conversation string, value float64) { m.AddWeighted(conversation, value, 1) }

// AddWeighted counts a sampled request that stands for so many, more than 0.
func (m *Mean) AddWeighted(conversation string, value, weight float64) {
	m.sample.add(conversation, value, weight)
	m.seen.include(value)
}

// Count returns how many requests were added.
func (m *Mean) Count() int { return m.sample.count }

// Interval returns the mean and its interval. Without values it is the whole scale.
func (m *Mean) Interval() Interval {
	if m.seen.withinUnit() && !m.Amounts {
		unit := span{high: 1}
		return unit.clip(m.sample.interval(unit))
	}
	// The top of this scale is not known, so the largest value does not cap the interval.
	reach := m.seen
	reach.high = max(reach.high, 2*m.sample.mean()-reach.low)
	interval := m.sample.interval(reach)
	if m.seen.low == 0 {
		interval.Low = max(interval.Low, 0)
	}
	return interval
}

// Paired accumulates two scores for each request. The zero value is empty.
type Paired struct {
	sample sample
	seen   span
}

// Add counts one request, also when its two scores are equal.
// An empty conversation makes it one of its own.
func (p *Paired) Add(conversation string, before, after float64) {
	p.AddWeighted(conversation, before, after, 1)
}

// AddWeighted counts a sampled request that stands for so many, more than 0.
func (p *Paired) AddWeighted(conversation string, before, after, weight float64) {
	p.sample.add(conversation, after-before, weight)
	p.seen.include(before)
	p.seen.include(after)
}

// Count returns how many requests were added.
func (p *Paired) Count() int { return p.sample.count }

// Interval returns the mean of after - before, and its interval. It has a width
// even if no request differed, since the next one might.
func (p *Paired) Interval() Interval {
	width := max(p.seen.high-p.seen.low, 1)
	scale := span{low: -width, high: width}
	return scale.clip(p.sample.interval(scale))
}

// span is a range of values that includes 0.
type span struct {
	low, high float64
}

func (s *span) include(value float64) {
	s.low = min(s.low, value)
	s.high = max(s.high, value)
}

func (s span) withinUnit() bool { return s.low == 0 && s.high <= 1 }

func (s span) clip(i Interval) Interval {
	return Interval{Mean: i.Mean, Low: max(i.Low, s.low), High: min(i.High, s.high)}
}
