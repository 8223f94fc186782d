package grade

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// draw samples conversations of these lengths. With logged, a conversation's length is not known ahead.
func draw(seed, size int, lengths []int, logged bool) []*item {
	s := newSampler(size)
	hashes := rand.New(rand.NewPCG(uint64(seed), 7))
	for i, length := range lengths {
		name := strconv.Itoa(i)
		known := length
		if logged {
			known = 1
		}
		for range length {
			kept := s.offer(hashes.Uint64(), uint64(i), known)
			if kept != nil {
				kept.conversation = name
			}
			if size > 0 && len(s.kept) > size {
				panic("the sampler holds more than the sample")
			}
		}
	}
	return s.finish()
}

func conversationsIn(items []*item) int {
	names := map[string]bool{}
	for _, kept := range items {
		names[kept.conversation] = true
	}
	return len(names)
}

func TestALargerSampleHoldsASmallerOne(t *testing.T) {
	lengths := slices.Repeat([]int{1, 1, 3, 30}, 20)
	var before []*item
	for _, size := range []int{1, 10, 50, 699, 700} {
		sample := draw(1, size, lengths, false)
		if len(sample) != size {
			t.Fatalf("drew %d of %d", len(sample), size)
		}
		for _, old := range before {
			if !slices.ContainsFunc(sample, func(kept *item) bool { return kept.order == old.order }) {
				t.Errorf("a sample of %d lacks request %d", size, old.order)
			}
		}
		before = sample
	}
	if slices.ContainsFunc(before, func(kept *item) bool { return kept.weight != 1 }) {
		t.Error("where all are taken, a request stands for more than itself")
	}
}

func TestASampleIsSpreadOverConversations(t *testing.T) {
	const seeds = 20
	var even, skewed int
	for seed := range seeds {
		even += conversationsIn(draw(seed, 20, slices.Repeat([]int{50}, 20), false))
		skewed += conversationsIn(draw(seed, 20, append(slices.Repeat([]int{1}, 50), 950), false))
	}
	// Drawing requests at random would reach 12.8 and 2.
	if even < 16*seeds || skewed < 8*seeds {
		t.Errorf("20 requests reach %.1f of 20 equal conversations, and %.1f beside a huge one",
			float64(even)/seeds, float64(skewed)/seeds)
	}
}

func TestTheEstimateIsOfAllRequests(t *testing.T) {
	// Long conversations do far worse, so a sample that favours short ones must be weighed back.
	random := rand.New(rand.NewPCG(1, 2))
	lengths := slices.Repeat([]int{1, 1, 1, 1, 1, 1, 2, 2, 4, 30}, 60)
	var values []float64
	var truth float64
	for _, length := range lengths {
		for range length {
			value := 0.0
			if length > 4 && random.Float64() < 0.6 {
				value = -0.5
			}
			values = append(values, value)
			truth += value
		}
	}
	truth /= float64(len(values))

	const seeds = 150
	for _, logged := range []bool{false, true} {
		var mean, covered float64
		for seed := range seeds {
			c := &comparison{reach: 0.5, share: 1, margin: 1}
			for _, kept := range draw(seed, 100, lengths, logged) {
				c.differences = append(c.differences, difference{kept.conversation, values[kept.order-1], kept.weight})
			}
			found := c.finding().Difference
			mean += found.Mean / seeds
			if found.Low <= truth && truth <= found.High {
				covered += 1.0 / seeds
			}
		}
		t.Logf("logged %v: truth %.4f, mean estimate %.4f, covered %.3f", logged, truth, mean, covered)
		if math.Abs(mean-truth) > 0.007 || covered < 0.93 {
			t.Errorf("logged %v: the truth is %.4f and the mean estimate %.4f; %.3f cover it",
				logged, truth, mean, covered)
		}
	}
}

func TestAsManyMoreRequestsAsAreAskedForSettleTheQuestion(t *testing.T) {
	of := func(count int) *Finding {
		c := &comparison{reach: 0.5, share: 1, margin: 0.02}
		for i := range count {
			value := []float64{0, 0, 0, 0, 0, 0, 0, -0.5, -0.5, 0.5}[i%10]
			c.differences = append(c.differences, difference{strconv.Itoa(i), value, 1})
		}
		return c.finding()
	}
	first := of(20)
	if first.Outcome != Open || first.More == 0 {
		t.Fatalf("20 requests give %+v", first)
	}
	if half, all := of(20+first.More/2), of(20+first.More); half.Outcome != Open || all.Outcome != Worse {
		t.Errorf("of %d more, half give %+v and all %+v", first.More, half, all)
	}
}
