package learn

import (
	"math/rand/v2"

	"routerctl/internal/classifier"
)

const (
	// sampleBytes bounds the footprints of all examples together.
	sampleBytes = 600_000_000
	// MemoryLimit is for the garbage collector. It leaves room for a fit on a full
	// sample, and keeps the process under 1 GB.
	MemoryLimit = 850_000_000
)

// sample keeps all examples while they fit in its room, and then a random share
// of them. The same examples in the same order give the same sample.
type sample struct {
	examples []Example
	// offered counts the examples that were added, kept or not.
	offered int

	room int
	// tickets has an entry for each example. One is kept while its lot is below share.
	tickets []ticket
	share   float64
	random  *rand.Rand
	scanner classifier.Scanner
}

type ticket struct {
	lot       float64
	footprint int
}

func newSample(room int) *sample {
	return &sample{room: room, share: 1, random: rand.New(rand.NewPCG(1, 1))}
}

func (s *sample) add(example Example, candidates int) {
	s.offered++
	lot := s.random.Float64()
	if lot >= s.share {
		return
	}
	footprint := s.footprint(example, candidates)
	s.examples = append(s.examples, example)
	s.tickets = append(s.tickets, ticket{lot, footprint})
	s.room -= footprint
	for s.room < 0 {
		s.shrink()
	}
}

// shrink drops about a twentieth of the examples.
func (s *sample) shrink() {
	s.share *= 0.95
	kept := 0
	for i, t := range s.tickets {
		if t.lot >= s.share {
			s.room += t.footprint
			continue
		}
		s.examples[kept] = s.examples[i]
		s.tickets[kept] = t
		kept++
	}
	clear(s.examples[kept:])
	s.examples = s.examples[:kept]
	s.tickets = s.tickets[:kept]
}

// footprint is an upper bound on the bytes that an example takes during a fit.
func (s *sample) footprint(example Example, candidates int) int {
	const (
		perRow       = 500
		perCandidate = 32
		perGroup     = 64
		perTerm      = 2
		// A text with a key in it is held again, without the key.
		copies = 2
	)
	total := perRow + perCandidate*candidates + len(example.Conversation) + copies*len(example.Input.Text)
	for _, arg := range example.Input.Args {
		total += len(arg.Name) + copies*len(arg.Text)
	}
	s.scanner.Scan(example.Input, func(group classifier.Group) {
		total += perGroup + perTerm*len(group.Keys)
	})
	return total
}
