package learn

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"routerctl/internal/classifier"
)

// corpus is training rows as vectors.
type corpus struct {
	*task
	rows       []*row
	vocabulary *vocabulary
	vectors    []vector
}

func (t *task) newCorpus(rows []*row) *corpus {
	c := &corpus{task: t, rows: rows, vocabulary: newVocabulary(rows)}
	c.vectors = c.vocabulary.vectors(rows)
	return c
}

// fit holds a solver for each taught candidate.
type fit []*solver

// newFit prepares to fit some of the rows.
func (c *corpus) newFit(train []int) fit {
	rows, vectors := pick(c.rows, train), pick(c.vectors, train)
	f := make(fit, len(c.taught))
	for i, candidate := range c.taught {
		s := &solver{hinge: !c.scored, rarity: c.vocabulary.rarity, vectors: vectors}
		// Most rows are not a given candidate's, so a classifier starts by saying no.
		s.offset = -1
		if c.scored {
			mean, _ := meanScore(rows, candidate)
			s.offset = float32(mean)
		}
		for _, r := range rows {
			s.targets = append(s.targets, c.target(r, candidate))
		}
		f[i] = s
	}
	return f
}

func (c *corpus) target(r *row, candidate int) float32 {
	switch {
	case c.scored:
		return float32(r.Scores[candidate])
	case r.Label == candidate:
		return 1
	}
	return -1
}

// solve fits with a setting. If only the penalty is new, it starts from the last fit.
func (f fit) solve(chosen setting) fit {
	if first := f[0]; first.fact != chosen.fact {
		lengths := squaredLengths(first.vectors, first.rarity, chosen.fact)
		for _, s := range f {
			s.linear = linear{weights: make([]float32, len(s.rarity)), bias: s.offset}
			s.lengths = lengths
			s.duals = make([]float32, len(lengths))
		}
	}
	var solving errgroup.Group
	solving.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range f {
		s.setting = chosen
		solving.Go(func() error {
			s.solve()
			return nil
		})
	}
	_ = solving.Wait() // no solver fails
	return f
}

// predict returns each taught candidate's value for each vector.
func (f fit) predict(vectors []vector) [][]float64 {
	values := make([][]float64, len(vectors))
	for i := range values {
		values[i] = make([]float64, len(f))
	}
	for candidate, s := range f {
		for i, x := range vectors {
			values[i][candidate] = float64(s.predict(x))
		}
	}
	return values
}

// validation is rows, each with values from a fit that did not see it.
type validation struct {
	setting setting
	splits  []split
	rows    []*row
	values  [][]float64
}

// search tries settings on enough of the corpus's own rows, and keeps the one with the least loss.
func (c *corpus) search(settings []setting, enough int, loss func(*row, []float64) float64) (validation, error) {
	// More rows than these would choose the same.
	const searchedRows = 20_000
	best := validation{splits: splits(c.rows[:min(searchedRows, len(c.rows))], enough)}
	if len(best.splits) == 0 {
		return best, errAllAlike
	}
	values := make([][][]float64, len(settings))
	for i, s := range best.splits {
		best.rows = append(best.rows, pick(c.rows, s.test)...)
		f := c.newFit(s.train)
		for j, tried := range settings {
			values[j] = append(values[j], f.solve(tried).predict(pick(c.vectors, s.test))...)
			if err := c.progress.reach(i*len(settings)+j+1, len(best.splits)*len(settings)+1); err != nil {
				return best, err
			}
		}
	}
	least := math.Inf(1)
	for j, tried := range settings {
		var total float64
		for i, r := range best.rows {
			total += loss(r, values[j][i])
		}
		if total < least {
			least = total
			best.setting = tried
			best.values = values[j]
		}
	}
	return best, nil
}

// model rounds a fit to integers, and drops the smallest weights until its file is small enough.
func (c *corpus) model(f fit) *classifier.Model {
	m := &classifier.Model{Scored: c.scored, UnknownRarity: uint8(c.vocabulary.unknown)}
	var largest float64
	for i, s := range f {
		name := c.Candidates[c.taught[i]]
		m.Candidates = append(m.Candidates, classifier.Candidate{Name: name, Bias: integer(float64(s.bias))})
		for _, weight := range s.weights {
			largest = max(largest, math.Abs(float64(weight)))
		}
	}
	m.Step = integer(largest)/math.MaxInt16 + 1
	room := classifier.MaxBytes - len(m.Encode()) - len(c.vocabulary.keys)*classifier.TermBytes
	rounded := func(weight float32) int16 {
		return int16(math.Round(float64(integer(float64(weight))) / float64(m.Step)))
	}
	floor := smallestKept(f, rounded, room/classifier.WeightBytes)
	for term, key := range c.vocabulary.keys {
		kept := classifier.Term{Key: key, Rarity: uint8(c.vocabulary.rarity[term])}
		for candidate, s := range f {
			if value := rounded(s.weights[term]); size(value) >= floor {
				kept.Weights = append(kept.Weights, classifier.Weight{Candidate: uint8(candidate), Value: value})
			}
		}
		m.Terms = append(m.Terms, kept)
	}
	return m
}

// smallestKept returns the size from which on there are at most limit weights.
func smallestKept(f fit, rounded func(float32) int16, limit int) int {
	counts := make([]int, math.MaxInt16+1)
	for _, s := range f {
		for _, weight := range s.weights {
			counts[size(rounded(weight))]++
		}
	}
	floor := len(counts)
	for floor > 1 && counts[floor-1] <= limit {
		floor--
		limit -= counts[floor]
	}
	return floor
}

func size(weight int16) int { return max(int(weight), -int(weight)) }

func integer(value float64) int64 { return int64(math.Round(value * classifier.Unit)) }

// ranked returns the indexes of values, largest first.
func ranked(values []float64) []int {
	order := indexes(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}

func best(values []float64) int { return slices.Index(values, slices.Max(values)) }
