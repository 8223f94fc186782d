package classifier

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// Influence is how far a part of a request pushed towards the best candidate,
// away from the next one. It is negative if it pushed the other way.
type Influence struct {
	Term   string  `json:"term"`
	Weight float64 `json:"weight"`
}

// Explain returns the strongest influences on a decision, strongest first. A model
// holds no text, so they are named by the request's own.
func (m *Model) Explain(in Input, d Decision, limit int) []Influence {
	scanner := &Scanner{names: map[uint32]string{}}
	weights := map[string]float64{}
	m.eachGroup(scanner, in, func(group knownGroup) {
		for _, index := range group.terms {
			term := m.Terms[index]
			lead := float64(term.weightFor(d.Best) - term.weightFor(d.Next))
			name := strings.TrimSpace(scanner.names[term.Key])
			weights[name] += lead * float64(m.Step) * lengthScale / float64(group.length) / Unit
		}
	})
	var influences []Influence
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if weight := math.Round(weights[name]*1e4) / 1e4; weight != 0 {
			influences = append(influences, Influence{name, weight})
		}
	}
	slices.SortStableFunc(influences, func(a, b Influence) int {
		return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight))
	})
	return influences[:min(limit, len(influences))]
}

func (t Term) weightFor(candidate int) int {
	for _, weight := range t.Weights {
		if int(weight.Candidate) == candidate {
			return int(weight.Value)
		}
	}
	return 0
}
