// Package classifier runs the linear models that routerctl learn fits.
//
// Classifier.java does the same inside a job, and gives the same model and score
// for every request: both count in integers, and neither asks its runtime about Unicode.
package classifier

import (
	_ "embed"
	"math"
	"slices"
	"sync"
)

// Class is the executor's name in a plan, and JavaPath is where its source belongs.
const (
	Class    = "routerctl.Classifier"
	JavaPath = "routerctl/Classifier.java"
)

// Java is the source of the executor that a job runs.
//
//go:embed routerctl/Classifier.java
var Java string

// Unit is the integer that stands for 1.
const Unit = 1_000_000

// Model gives each candidate a value for a request, and selects by those.
// It must not change once it is in use.
type Model struct {
	// Scored says that values are expected scores, and that Candidates run from
	// the weakest to the strongest. Otherwise values are margins.
	Scored     bool
	Candidates []Candidate
	// MinLead is by how much the best margin must beat the next, or the model abstains.
	MinLead int64
	// Step is what a weight of 1 adds to a value.
	Step int64
	// UnknownRarity is the Rarity of every term that the model lacks.
	UnknownRarity uint8
	// Terms is sorted by key.
	Terms []Term

	indexed sync.Once
	index   map[uint32]int32
}

// Candidate is a model that may be selected.
type Candidate struct {
	Name string
	Bias int64
	Toll Toll
}

// Toll is a candidate's expected cost, as the score that it must earn to be worth it.
// Its parts are in thousandths of the integers that values are in.
type Toll struct {
	Base, PerCharacter, PerMessage int64
}

// Term is a word, a run of characters or a fact, known by its hash alone.
type Term struct {
	Key uint32
	// Rarity is the term's part in the squared length of its group.
	Rarity  uint8
	Weights []Weight
}

// Weight is how much a term speaks for the candidate of that index.
type Weight struct {
	Candidate uint8
	Value     int16
}

// Decision is a model's answer.
type Decision struct {
	// Best and Next are the indexes of the first candidate and the second.
	Best, Next int
	Abstain    bool
	// Score is the expected gain of the strongest candidate over the weakest if
	// the model is Scored, and otherwise Best's lead over Next.
	Score  float64
	Reason string
}

// Decide routes one request. It is safe for concurrent use.
func (m *Model) Decide(in Input) Decision { return m.Choose(in, m.Weigh(in)) }

// Evidence is what a request's terms add up to.
type Evidence struct {
	// Values holds one for each candidate.
	Values []int64
	// familiar: the model knows a word of the request, or most of a text's runs.
	familiar bool
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Weigh sums up a request's terms. It reads neither tolls nor MinLead.
func (m *Model) Weigh(in Input) Evidence {
	scanner := scanners.Get().(*Scanner)
	defer scanners.Put(scanner)
	evidence := Evidence{Values: make([]int64, len(m.Candidates))}
	for i, candidate := range m.Candidates {
		evidence.Values[i] = candidate.Bias
	}
	sums := make([]int64, len(m.Candidates))
	m.eachGroup(scanner, in, func(group knownGroup) {
		clear(sums)
		for _, term := range group.terms {
			for _, weight := range m.Terms[term].Weights {
				sums[weight.Candidate] += int64(weight.Value)
			}
		}
		for i, sum := range sums {
			evidence.Values[i] += sum * lengthScale / group.length * m.Step
		}
		if group.kind == Words || group.kind == Runs && len(group.terms) > group.unknown {
			evidence.familiar = true
		}
	})
	return evidence
}

// Choose decides on evidence from a model with the same terms.
func (m *Model) Choose(in Input, evidence Evidence) Decision {
	worth := evidence.Values
	if m.Scored {
		worth = slices.Clone(worth)
		length := int64(in.Length())
		for i, candidate := range m.Candidates {
			toll := candidate.Toll
			worth[i] -= (toll.Base + toll.PerCharacter*length + toll.PerMessage*int64(in.Messages)) / 1000
		}
	}
	d := Decision{Best: bestBut(worth, -1)}
	d.Next = bestBut(worth, d.Best)
	if m.Scored {
		d.Score = float64(evidence.Values[len(worth)-1]-evidence.Values[0]) / Unit
		d.Reason = "the best expected score for its cost"
		return d
	}
	lead := worth[d.Best] - worth[d.Next]
	d.Score = float64(lead) / Unit
	switch {
	case !evidence.familiar:
		d.Abstain = true
		d.Reason = "the classifier knows no word of the request"
	case lead < m.MinLead:
		d.Abstain = true
		d.Reason = "the classifier is unsure"
	default:
		d.Reason = "the classifier's first choice"
	}
	return d
}

// bestBut returns the index of the first of the largest values, leaving one out.
func bestBut(values []int64, except int) int {
	best := -1
	for i, value := range values {
		if i != except && (best < 0 || value > values[best]) {
			best = i
		}
	}
	return best
}

// lengthScale keeps three digits of a group's length after the point.
const lengthScale = 1024

// knownGroup is the part of a Group that a model knows.
type knownGroup struct {
	kind Kind
	// terms indexes Model.Terms, and has no repeats.
	terms   []int32
	unknown int
	// length, times lengthScale, divides the weights, so that a long text says no more than a short one.
	length int64
}

// eachGroup visits the groups in which the model knows a term.
func (m *Model) eachGroup(s *Scanner, in Input, visit func(knownGroup)) {
	m.indexed.Do(func() {
		m.index = make(map[uint32]int32, len(m.Terms))
		for i, term := range m.Terms {
			m.index[term.Key] = int32(i)
		}
	})
	if len(s.seen) < len(m.Terms) {
		s.seen = make([]bool, len(m.Terms))
	}
	s.Scan(in, func(group Group) {
		known := knownGroup{kind: group.Kind, terms: s.terms[:0], length: lengthScale}
		var squared int64
		for _, key := range group.Keys {
			switch term, found := m.index[key]; {
			case !found:
				known.unknown++
				squared += int64(m.UnknownRarity)
			case !s.seen[term]:
				s.seen[term] = true
				known.terms = append(known.terms, term)
				squared += int64(m.Terms[term].Rarity)
			}
		}
		s.terms = known.terms
		for _, term := range known.terms {
			s.seen[term] = false
		}
		if group.Kind != Facts {
			// IEEE 754 fixes every bit of a square root, so Java gets the same.
			known.length = int64(math.Sqrt(float64(squared)) * lengthScale)
		}
		if len(known.terms) > 0 {
			visit(known)
		}
	})
}
