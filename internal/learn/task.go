package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"routerctl/internal/classifier"
)

// The least that can be learnt from, and still be tested.
const (
	minTexts         = 20
	minConversations = 10
	minScores        = 10
)

// maxScore keeps a classifier's integers from overflowing.
const maxScore = 1e6

// task is what is to be learnt, from all the rows.
type task struct {
	Options
	rows     []*row
	scored   bool
	priced   bool
	progress progress
	// taught lists the candidates that the teacher speaks of: by their mean
	// score, weakest first, or else in the router's order.
	taught []int
	// means and coverage hold each candidate's mean score, and the share of rows that have one.
	means, coverage []float64
}

func newTask(examples []Example, options Options) (*task, error) {
	t := &task{Options: options, rows: newRows(examples)}
	if err := t.checkSize(); err != nil {
		return nil, err
	}
	t.scored = examples[0].Scores != nil
	if t.scored {
		return t, t.readScores()
	}
	t.priced = t.hasPrices(indexes(len(t.Candidates)))
	return t, t.readLabels()
}

func (t *task) hasPrices(candidates []int) bool {
	return !slices.ContainsFunc(t.rows, func(r *row) bool {
		return r.Costs == nil || slices.ContainsFunc(pick(r.Costs, candidates), math.IsNaN)
	})
}

func (t *task) checkSize() error {
	texts, groups := map[uint64]bool{}, map[uint64]bool{}
	for _, r := range t.rows {
		texts[r.text] = true
		groups[r.group] = true
	}
	switch {
	case len(t.Candidates) > classifier.MaxCandidates:
		return fmt.Errorf("the router has %d candidates, and learn takes at most %d",
			len(t.Candidates), classifier.MaxCandidates)
	case len(texts) < minTexts:
		return fmt.Errorf("too few rows to learn from: %d, of which %d differ in their text; "+
			"learn needs at least %d that do, and does well from a few hundred", len(t.rows), len(texts), minTexts)
	case len(groups) < minConversations:
		return fmt.Errorf("too few conversations to learn from: %d; learn needs at least %d, "+
			"since it holds whole conversations out", len(groups), minConversations)
	}
	return nil
}

func (t *task) readLabels() error {
	seen := make([]bool, len(t.Candidates))
	for _, r := range t.rows {
		seen[r.Label] = true
	}
	t.taught = slices.DeleteFunc(indexes(len(seen)), func(candidate int) bool { return !seen[candidate] })
	if len(t.taught) == 1 {
		return fmt.Errorf("there is only one class: all %d requests belong to %s, so there is nothing to "+
			"tell apart; add requests for another candidate", len(t.rows), t.Candidates[t.taught[0]])
	}
	if t.Saving != nil || t.MaxQualityDrop != nil {
		return errors.New("--saving and --max-quality-drop trade scores against cost: " +
			"give --score or --scores, or leave them out")
	}
	return nil
}

func (t *task) readScores() error {
	t.means = make([]float64, len(t.Candidates))
	t.coverage = make([]float64, len(t.Candidates))
	for candidate, name := range t.Candidates {
		mean, count := meanScore(t.rows, candidate)
		if count == 0 {
			continue
		}
		if count < minScores {
			return fmt.Errorf("too few rows have a score for %s: %d, and learn needs at least %d", name, count, minScores)
		}
		if slices.ContainsFunc(t.rows, func(r *row) bool { return math.Abs(r.Scores[candidate]) > maxScore }) {
			return fmt.Errorf("a score for %s is beyond a million: scale the scores down", name)
		}
		t.means[candidate] = mean
		t.coverage[candidate] = float64(count) / float64(len(t.rows))
		t.taught = append(t.taught, candidate)
	}
	slices.SortStableFunc(t.taught, func(a, b int) int { return cmp.Compare(t.means[a], t.means[b]) })
	t.priced = t.hasPrices(t.taught)
	switch {
	case len(t.taught) < 2:
		return fmt.Errorf("only %s has scores, and learn needs them for two candidates or more",
			t.Candidates[t.taught[0]])
	case t.Strategy == Rules && !slices.Contains(t.taught, t.Default):
		return fmt.Errorf("rules leave some requests to the default model %s, which has no scores: "+
			"score it too, or use --strategy classifier", t.Candidates[t.Default])
	case !t.priced && (t.Saving != nil || t.MaxQualityDrop != nil):
		return errors.New("--saving and --max-quality-drop need a price for each scored candidate: " +
			"give --prices, or add prices to routerctl.yaml")
	}
	return nil
}

func meanScore(rows []*row, candidate int) (mean float64, count int) {
	for _, r := range rows {
		if score := r.Scores[candidate]; !math.IsNaN(score) {
			mean += score
			count++
		}
	}
	return mean / float64(max(count, 1)), count
}

// quality returns what selecting a candidate earns on a row. A gap counts as the candidate's mean.
func (t *task) quality(r *row, candidate int) float64 {
	switch {
	case !t.scored && r.Label == candidate:
		return 1
	case !t.scored:
		return 0
	case math.IsNaN(r.Scores[candidate]):
		return t.means[candidate]
	}
	return r.Scores[candidate]
}

// earnings returns what a choice for each row earns. A gap counts as the mean of
// the rows with the same choice, which is unbiased if gaps fall at random, and
// never beyond the scores. The other rows then lie further from that mean, so that
// an interval is as wide as their number warrants.
func (t *task) earnings(rows []*row, choices []uint8) []float64 {
	earned := make([]float64, len(rows))
	for i, r := range rows {
		earned[i] = t.quality(r, int(choices[i]))
	}
	for _, candidate := range t.taught {
		if !t.scored || t.coverage[candidate] == 1 {
			continue
		}
		given := slices.DeleteFunc(indexes(len(rows)), func(i int) bool { return int(choices[i]) != candidate })
		mean, count := meanScore(pick(rows, given), candidate)
		if count < minScores {
			continue
		}
		weight := float64(len(given)) / float64(count)
		for _, i := range given {
			earned[i] = mean
			if score := rows[i].Scores[candidate]; !math.IsNaN(score) {
				earned[i] += weight * (score - mean)
			}
		}
	}
	return earned
}

// Point is a router's mean quality on some requests, and its dollars for all of them.
type Point struct {
	Cost    float64 `json:"cost"`
	Quality float64 `json:"quality"`
}

// measure sums up a choice for each row.
func (t *task) measure(rows []*row, choices []uint8) (p Point) {
	for i, earned := range t.earnings(rows, choices) {
		p.Quality += earned
		if t.priced {
			p.Cost += rows[i].Costs[choices[i]]
		}
	}
	p.Quality /= float64(max(len(rows), 1))
	return p
}

// singles measures each taught candidate on its own.
func (t *task) singles(rows []*row) []Point {
	points := make([]Point, len(t.taught))
	for i, candidate := range t.taught {
		points[i] = t.measure(rows, always(candidate, len(rows)))
	}
	return points
}

func always(candidate, rows int) []uint8 { return slices.Repeat([]uint8{uint8(candidate)}, rows) }
