package learn

import (
	"math"
	"slices"

	"routerctl/internal/classifier"
)

// scoreSettings run from trusting little but facts such as length, to trusting every word.
var scoreSettings = []setting{
	{penalty: 100, fact: 0.3}, {penalty: 30, fact: 0.3},
	{penalty: 30, fact: 0.05}, {penalty: 10, fact: 0.05}, {penalty: 3, fact: 0.05}, {penalty: 0.5, fact: 0.05},
}

const (
	// scoreValidation is how many rows are enough to choose a setting and a point.
	scoreValidation = 3000
	// A frontier has this many steps. Rules have fewer, since each is fitted on its own.
	classifierSteps = 100
	ruleSteps       = 16
)

// learnScores fits each candidate's expected score, and returns routers that
// select the best one after cost, at rates from the cheapest router to the best.
func (t *task) learnScores(rows []*row) (*family, error) {
	var index *termIndex
	steps := classifierSteps
	if t.Strategy == Rules {
		index = newTermIndex(rows)
		rows = index.rows
		steps = ruleSteps
	}
	c := t.newCorpus(rows)
	found, err := c.search(scoreSettings, scoreValidation, t.scoreLoss)
	if err != nil {
		return nil, err
	}
	costs := t.fitCosts(rows)
	rates := t.rates(found, costs, steps)
	f := &family{}
	var tried [][]uint8
	if t.Strategy == Rules {
		tried, err = c.tryRules(index, found, costs, rates)
		for _, list := range c.rulesAt(index, indexes(len(rows)), found.setting, costs, rates) {
			f.rules = append(f.rules, list.written())
		}
	} else {
		tried = t.tryClassifier(found, costs, rates)
		model := c.model(c.newFit(indexes(len(rows))).solve(found.setting))
		for _, rate := range rates {
			f.models = append(f.models, costs.charge(model, rate))
		}
	}
	if err != nil {
		return nil, err
	}
	f.chosen, f.shortfall = t.choosePoint(found.rows, tried)
	return f, nil
}

// scoreLoss is the squared error of the differences between candidates, which
// alone decide a route. A row with one score has no differences, so its own error counts.
func (t *task) scoreLoss(r *row, values []float64) float64 {
	var sum, squares, count float64
	for i, candidate := range t.taught {
		if miss := r.Scores[candidate] - values[i]; !math.IsNaN(miss) {
			sum += miss
			squares += miss * miss
			count++
		}
	}
	if count < 2 {
		return squares
	}
	return squares - sum*sum/count
}

// rates returns what a dollar is worth in score, for each point of the frontier.
// A request moves up when its gain per dollar passes the rate, so the rates are
// spaced to move equal numbers of requests. The last is 0, which ignores cost.
func (t *task) rates(v validation, costs costModel, steps int) []float64 {
	if !t.priced {
		return []float64{0}
	}
	var turns []float64
	for i, r := range v.rows {
		dollars := costs.expected(r)
		for a := range dollars {
			for b := range dollars {
				gain, extra := v.values[i][a]-v.values[i][b], dollars[a]-dollars[b]
				if gain > 0 && extra > 0 {
					turns = append(turns, gain/extra)
				}
			}
		}
	}
	rates := make([]float64, steps+1)
	if len(turns) == 0 {
		return rates
	}
	slices.Sort(turns)
	slices.Reverse(turns)
	rates[0] = 4 * turns[0]
	for step := 1; step < steps; step++ {
		at := step * len(turns) / steps
		rates[step] = (turns[max(at-1, 0)] + turns[at]) / 2
	}
	return rates
}

// worth returns each taught candidate's expected score on a row, less its cost.
func (costs costModel) worth(r *row, values []float64, rate float64) []float64 {
	worth := costs.expected(r)
	for i, dollars := range worth {
		worth[i] = values[i] - rate*dollars
	}
	return worth
}

// tryClassifier returns the choices for the validation rows at each rate.
func (t *task) tryClassifier(v validation, costs costModel, rates []float64) [][]uint8 {
	choices := make([][]uint8, len(rates))
	for point, rate := range rates {
		for i, r := range v.rows {
			choices[point] = append(choices[point], uint8(t.taught[best(costs.worth(r, v.values[i], rate))]))
		}
	}
	return choices
}

// tryRules does the same with rules that were fitted without those rows.
func (c *corpus) tryRules(index *termIndex, v validation, costs costModel, rates []float64) ([][]uint8, error) {
	choices := make([][]uint8, len(rates))
	for _, s := range v.splits {
		for point, list := range c.rulesAt(index, s.train, v.setting, costs, rates) {
			choices[point] = append(choices[point], list.route(s.test)...)
		}
		if err := c.progress.ctx.Err(); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

// rulesAt fits rules at each rate. They follow expected scores, since single
// outcomes are so noisy that a search among all terms would find luck.
func (c *corpus) rulesAt(index *termIndex, train []int, chosen setting, costs costModel, rates []float64) []*ruleList {
	values := c.newFit(train).solve(chosen).predict(c.vectors)
	worths := make([][]float64, len(c.rows))
	worth := func(i, candidate int) float64 { return worths[i][slices.Index(c.taught, candidate)] }
	var lists []*ruleList
	for _, rate := range rates {
		for _, i := range train {
			worths[i] = costs.worth(c.rows[i], values[i], rate)
		}
		lists = append(lists, c.fitRules(index, train, worth, 0))
	}
	return lists
}

// costModel holds each taught candidate's dollars for a request, for a character
// and for a message, which is what a job can know before the call.
type costModel [][3]float64

func sizeOf(r *row) [3]float64 {
	return [3]float64{1, float64(r.length), float64(r.Input.Messages)}
}

// fitCosts is least squares with no part below zero, by coordinate descent.
func (t *task) fitCosts(rows []*row) costModel {
	costs := make(costModel, len(t.taught))
	if !t.priced {
		return costs
	}
	for i, candidate := range t.taught {
		var products [3][3]float64
		var targets [3]float64
		for _, r := range rows {
			size := sizeOf(r)
			for a := range size {
				targets[a] += size[a] * r.Costs[candidate]
				for b := range size {
					products[a][b] += size[a] * size[b]
				}
			}
		}
		const rounds = 1000
		parts := &costs[i]
		for step := range 3 * rounds {
			if a := step % 3; products[a][a] > 0 {
				parts[a] = max(0, parts[a]+(targets[a]-dot(products[a], *parts))/products[a][a])
			}
		}
	}
	return costs
}

func dot(a, b [3]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func (costs costModel) expected(r *row) []float64 {
	dollars := make([]float64, len(costs))
	for i, parts := range costs {
		dollars[i] = dot(parts, sizeOf(r))
	}
	return dollars
}

// charge returns a model that shares another's terms, and weighs cost at a rate.
func (costs costModel) charge(m *classifier.Model, rate float64) *classifier.Model {
	// Below this, a toll cannot overflow on any text that fits in memory.
	const maxToll = 1e16
	for _, parts := range costs {
		rate = min(rate, maxToll/1000/classifier.Unit/dot(parts, [3]float64{1, 1e6, 1e4}))
	}
	charged := &classifier.Model{Scored: true, Step: m.Step, UnknownRarity: m.UnknownRarity, Terms: m.Terms}
	for i, candidate := range m.Candidates {
		toll := func(part int) int64 { return integer(1000 * rate * costs[i][part]) }
		candidate.Toll = classifier.Toll{Base: toll(0), PerCharacter: toll(1), PerMessage: toll(2)}
		charged.Candidates = append(charged.Candidates, candidate)
	}
	return charged
}
