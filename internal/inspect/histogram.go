package inspect

import (
	"maps"
	"math"
	"slices"
)

// histogram holds numbers that are not negative, in 128 buckets for each doubling. So the
// numbers in a bucket differ by less than 0.8%, and whole ones below 256 have one each.
type histogram struct {
	buckets  map[uint64]*bucket
	count    int
	min, max float64
}

type bucket struct {
	count int
	sum   float64
}

func (b *bucket) mean() float64 { return b.sum / float64(b.count) }

func (h *histogram) add(value float64) {
	if h.count == 0 {
		*h = histogram{buckets: map[uint64]*bucket{}, min: value}
	}
	// A float's exponent and the first seven bits of its fraction rise with it.
	const droppedBits = 52 - 7
	key := math.Float64bits(value) >> droppedBits
	b := h.buckets[key]
	if b == nil {
		b = &bucket{}
		h.buckets[key] = b
	}
	b.count++
	b.sum += value
	h.count++
	h.min, h.max = min(h.min, value), max(h.max, value)
}

func (h *histogram) ascending() (buckets []*bucket) {
	for _, key := range slices.Sorted(maps.Keys(h.buckets)) {
		buckets = append(buckets, h.buckets[key])
	}
	return buckets
}

func (h *histogram) spread() Spread {
	buckets := h.ascending()
	percentile := func(percent int) int {
		rank := (h.count*percent + 99) / 100
		if rank == h.count {
			return int(h.max)
		}
		for _, b := range buckets {
			if rank -= b.count; rank <= 0 {
				return int(math.Round(b.mean()))
			}
		}
		return 0
	}
	return Spread{Min: int(h.min), Median: percentile(50), P90: percentile(90), P99: percentile(99), Max: int(h.max)}
}

// sumOfGreatest adds up the n greatest numbers.
func (h *histogram) sumOfGreatest(n int) (sum float64) {
	for _, b := range slices.Backward(h.ascending()) {
		taken := min(n, b.count)
		sum += float64(taken) * b.mean()
		n -= taken
	}
	return sum
}
