package learn

import (
	"cmp"
	"slices"

	"routerctl/internal/classifier"
)

// labelSettings suit clean labels and noisy ones, in that order.
var labelSettings = []setting{{penalty: 0.15, fact: 0.01}, {penalty: 1, fact: 0.01}, {penalty: 6, fact: 0.01}}

// labelValidation is how many rows are enough to choose among them.
const labelValidation = 1000

// classifyLabels fits a classifier that selects the right label.
func (t *task) classifyLabels(rows []*row) (*family, error) {
	c := t.newCorpus(rows)
	found, err := c.search(labelSettings, labelValidation, t.labelLoss)
	if err != nil {
		return nil, err
	}
	model := c.model(c.newFit(indexes(len(rows))).solve(found.setting))
	model.MinLead = integer(t.minLead(found))
	return &family{models: []*classifier.Model{model}}, nil
}

// labelLoss is 1 for a wrong answer, but falls gradually across a tie, so that
// a few close calls do not decide between two settings.
func (t *task) labelLoss(r *row, values []float64) float64 {
	const ramp = 0.2
	right := slices.Index(t.taught, r.Label)
	rivals := slices.Delete(slices.Clone(values), right, right+1)
	lead := values[right] - slices.Max(rivals)
	return min(max(0.5-lead/ramp, 0), 1)
}

// minLead returns the lead below which the default model should answer. Close
// calls go to it as long as that costs next to no accuracy.
func (t *task) minLead(v validation) float64 {
	const (
		least, most = 0.02, 0.25
		affordable  = 0.0005
	)
	type call struct{ lead, loss float64 }
	calls := make([]call, len(v.rows))
	for i, r := range v.rows {
		values := v.values[i]
		order := ranked(values)
		calls[i].lead = values[order[0]] - values[order[1]]
		calls[i].loss = t.quality(r, t.taught[order[0]]) - t.quality(r, t.Default)
	}
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.lead, b.lead) })
	var lost float64
	for _, c := range calls {
		lost += c.loss
		if lost > affordable*float64(len(calls)) {
			return min(max(c.lead, least), most)
		}
	}
	return most
}

// The two ways to fit rules to labels: as few terms as explain the rows, or terms
// that back each other up, which serve new wordings better.
var ruleMisses = []float64{0, 0.25}

// rulesForLabels fits rules that select the right label.
func (t *task) rulesForLabels(rows []*row) (*family, error) {
	index := newTermIndex(rows)
	rows = index.rows
	worth := func(i, candidate int) float64 { return t.quality(rows[i], candidate) }
	tests := splits(rows, labelValidation)
	right := make([]float64, len(ruleMisses))
	for i, s := range tests {
		for j, miss := range ruleMisses {
			list := t.fitRules(index, s.train, worth, miss)
			right[j] += t.measure(pick(rows, s.test), list.route(s.test)).Quality
			if err := t.progress.reach(i*len(right)+j+1, len(tests)*len(right)+1); err != nil {
				return nil, err
			}
		}
	}
	list := t.fitRules(index, indexes(len(rows)), worth, ruleMisses[best(right)])
	return &family{rules: []ruleSet{list.written()}}, nil
}
