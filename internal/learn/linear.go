package learn

import (
	"math"
	"math/rand/v2"
)

// linear is one candidate's weights. Each has its term's inverse document
// frequency multiplied in, so that a prediction is sums and a scale.
//
// Products are converted before they are added, which stops a processor from
// fusing the two and so fitting other weights than the next one does.
type linear struct {
	weights []float32
	bias    float32
}

// predict and solver.move are nearly all of a fit's time.
func (l *linear) predict(x vector) float32 {
	total := l.bias
	for _, part := range x {
		// Two sums, so that an addition need not wait for the one before it.
		var even, odd float32
		terms := part.terms
		for ; len(terms) >= 2; terms = terms[2:] {
			even += l.weights[terms[0]]
			odd += l.weights[terms[1]]
		}
		if len(terms) == 1 {
			even += l.weights[terms[0]]
		}
		if part.scale == 0 {
			total += even + odd
		} else {
			total += float32((even + odd) * part.scale)
		}
	}
	return total
}

// setting is what the search chooses.
type setting struct {
	// penalty holds weights small, and so keeps a fit from following noise.
	penalty float32
	// fact is the squared length of one fact, where a text's words have 1.
	fact float32
}

// solver fits a linear by coordinate descent on the dual problem (Hsieh et al., 2008).
type solver struct {
	linear
	setting
	// hinge: targets are 1 and -1, and to overshoot one is no error. This makes a
	// support vector machine of what is otherwise ridge regression.
	hinge   bool
	rarity  []float32
	vectors []vector
	// targets is NaN for a row that says nothing about this candidate.
	targets []float32
	// lengths holds each vector's squared length, and duals its share in the weights.
	lengths, duals []float32
	// offset is the bias before any fitting.
	offset float32
}

// squaredLengths returns what solvers of the same vectors and setting can share.
func squaredLengths(vectors []vector, rarity []float32, fact float32) []float32 {
	lengths := make([]float32, len(vectors))
	known := linear{weights: rarity}
	for i, x := range vectors {
		lengths[i] = fact
		for j, part := range x {
			if part.scale == 0 {
				lengths[i] += float32(fact * float32(len(part.terms)))
			} else {
				lengths[i] += float32(known.predict(x[j:j+1]) * part.scale)
			}
		}
	}
	return lengths
}

// solve fits, starting from the last fit.
func (s *solver) solve() {
	// Noisy labels would go on for hundreds of passes, to no gain.
	maxPasses := 15
	if s.hinge {
		maxPasses = 5
	}
	random := rand.New(rand.NewPCG(1, 1))
	var all []int32
	var spread float64
	for i, target := range s.targets {
		if !math.IsNaN(float64(target)) {
			all = append(all, int32(i))
			spread += math.Abs(float64(target - s.offset))
		}
	}
	// A closer fit than either of these takes longer and predicts no better.
	const worstMargin = 0.5
	enough := 0.1 * spread
	if !s.hinge {
		defer s.centre(all)
	}
	var active []int32
	for range maxPasses {
		var left misses
		active, left = s.pass(append(active[:0], all...), random)
		if s.hinge && left.worst <= worstMargin || !s.hinge && left.sum <= enough {
			return
		}
		// Most rows lie well clear of the margin, so the others get passes of their own.
		for inner := 0; s.hinge && left.worst > worstMargin/2 && inner < maxPasses; inner++ {
			active, left = s.pass(active, random)
		}
	}
}

// centre makes the predictions right on average. The last few steps of a fit
// shift them all, which would move the share of requests that pass a rate.
func (s *solver) centre(rows []int32) {
	var total float64
	for _, i := range rows {
		total += float64(s.targets[i] - s.predict(s.vectors[i]))
	}
	s.bias += float32(total / float64(max(len(rows), 1)))
}

// misses are the errors that a pass has corrected.
type misses struct {
	sum, worst float64
}

// pass improves each row's dual once. It returns the rows that may still
// matter, and the errors that it met.
func (s *solver) pass(rows []int32, random *rand.Rand) ([]int32, misses) {
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	kept := rows[:0]
	var met misses
	for _, i := range rows {
		target, dual := s.targets[i], s.duals[i]
		miss := target - s.predict(s.vectors[i]) - float32(s.penalty*dual)
		step := miss / (s.lengths[i] + s.penalty)
		if s.hinge && (dual+step)*target < 0 {
			step = -dual
		}
		const clearance = 0.1
		if step != 0 || miss*target > -clearance {
			kept = append(kept, i)
		}
		if step != 0 {
			s.duals[i] += step
			s.move(s.vectors[i], step)
			corrected := math.Abs(float64(step * (s.lengths[i] + s.penalty)))
			met = misses{sum: met.sum + corrected, worst: max(met.worst, corrected)}
		}
	}
	return kept, met
}

func (s *solver) move(x vector, step float32) {
	factStep := float32(step * s.fact)
	s.bias += factStep
	for _, part := range x {
		if part.scale == 0 {
			for _, term := range part.terms {
				s.weights[term] += factStep
			}
			continue
		}
		scaled := step * part.scale
		for _, term := range part.terms {
			s.weights[term] += float32(scaled * s.rarity[term])
		}
	}
}
