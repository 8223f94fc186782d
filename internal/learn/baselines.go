package learn

import (
	"cmp"
	"slices"
)

// outcome returns a router's quality and dollars on the held-out row of an index.
type outcome func(i int) (quality, cost float64)

// baseline is a router that takes no learning.
type baseline struct {
	kind, model string
	outcome     outcome
}

func (t *task) choosing(rows []*row, choices []uint8) outcome {
	earned := t.earnings(rows, choices)
	return func(i int) (quality, cost float64) {
		if t.priced {
			cost = rows[i].Costs[choices[i]]
		}
		return earned[i], cost
	}
}

func (h *heldOut) baselines(t *task) (all []baseline) {
	if current := h.current(t); current != nil {
		all = append(all, baseline{kind: CurrentPlan, outcome: current})
	}
	for candidate, name := range t.Candidates {
		if !t.scored || slices.Contains(t.taught, candidate) {
			all = append(all, baseline{Always, name, t.choosing(h.rows, always(candidate, len(h.rows)))})
		}
	}
	// With a bill to match, both spend what the router does. Otherwise the mix has its shares.
	shares, byLength := h.shares(t), h.byLength
	if t.scored && t.priced {
		budget := t.measure(h.rows, h.chosen).Cost
		m := bestMix(t.singles(h.rows), budget)
		cheap, dear := t.taught[m.cheap], t.taught[m.dear]
		clear(shares)
		shares[cheap] += 1 - m.share
		shares[dear] += m.share
		byLength = t.cutByLength(h.rows, cheap, dear, budget)
	}
	return append(all,
		baseline{kind: Random, outcome: t.mixing(h.rows, shares)},
		baseline{kind: Length, outcome: t.choosing(h.rows, byLength)},
	)
}

// current returns nil unless the plan's quality is known on every row.
func (h *heldOut) current(t *task) outcome {
	choices := make([]uint8, len(h.rows))
	for i, r := range h.rows {
		if r.Current == Unknown || t.scored && !slices.Contains(t.taught, r.Current) {
			return nil
		}
		choices[i] = uint8(r.Current)
	}
	earned := t.earnings(h.rows, choices)
	return func(i int) (quality, cost float64) { return earned[i], h.rows[i].CurrentCost }
}

// mixing is what a random choice gives on average.
func (t *task) mixing(rows []*row, shares []float64) outcome {
	qualities, costs := make([]float64, len(rows)), make([]float64, len(rows))
	for candidate, share := range shares {
		if share == 0 {
			continue
		}
		single := t.choosing(rows, always(candidate, len(rows)))
		for i := range rows {
			quality, cost := single(i)
			qualities[i] += share * quality
			costs[i] += share * cost
		}
	}
	return func(i int) (quality, cost float64) { return qualities[i], costs[i] }
}

func byLength(a, b *row) int { return cmp.Compare(a.length, b.length) }

// cutByLength sends the longest requests to the dear model until a budget is
// spent, or the shortest if that turns out better. The hindsight favours the baseline.
func (t *task) cutByLength(rows []*row, cheap, dear int, budget float64) []uint8 {
	order := indexes(len(rows))
	slices.SortStableFunc(order, func(a, b int) int { return byLength(rows[a], rows[b]) })
	cut := func() []uint8 {
		choices := always(cheap, len(rows))
		left := budget - t.measure(rows, choices).Cost
		for _, i := range order {
			left -= rows[i].Costs[dear] - rows[i].Costs[cheap]
			if left < -tiny {
				break
			}
			choices[i] = uint8(dear)
		}
		return choices
	}
	shortest := cut()
	slices.Reverse(order)
	longest := cut()
	if t.measure(rows, shortest).Quality > t.measure(rows, longest).Quality {
		return shortest
	}
	return longest
}

// routeByLength cuts the training rows into bands of length, and gives each band its best candidate.
func (t *task) routeByLength(train, test []*row) []uint8 {
	const bands = 10
	sorted := slices.SortedFunc(slices.Values(train), byLength)
	var edges []int
	for band := 1; band < bands; band++ {
		edges = append(edges, sorted[band*len(sorted)/bands].length)
	}
	inBand := make([][]*row, bands)
	for _, r := range train {
		band, _ := slices.BinarySearch(edges, r.length)
		inBand[band] = append(inBand[band], r)
	}
	winners := make([]uint8, bands)
	for band, rows := range inBand {
		singles := t.singles(rows)
		winners[band] = uint8(t.taught[slices.Index(singles, slices.MaxFunc(singles, byQuality))])
	}
	choices := make([]uint8, len(test))
	for i, r := range test {
		band, _ := slices.BinarySearch(edges, r.length)
		choices[i] = winners[band]
	}
	return choices
}
