package replay

import (
	"slices"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// appendAlways prices an answered request's accepted calls at each candidate.
func (m *meter) appendAlways(always []runfile.ModelCost, d *runfile.Decision, input *sizes) []runfile.ModelCost {
	if m.prices == nil || d.AnswerCall() == nil {
		return always
	}
	first := len(always)
	always = slices.Grow(always, len(m.candidates))[:first+len(m.candidates)]
	costs := always[first:]
	clear(costs)
	prompts := make([]int, 0, 16)
	for i := range m.candidates {
		c := &m.candidates[i]
		costs[i].Model, costs[i].Cost.Known = c.name, c.rate != nil
		prompts = append(prompts, m.promptOf(c, input.request))
	}
	accepted := 0
	for i := range d.Calls {
		if d.Calls[i].Accepted() {
			m.addToEach(costs, prompts, &d.Calls[i], accepted, input)
			accepted++
		}
	}
	// One call's cost is rounded already, and its discounts are complete.
	for i := 0; accepted > 1 && i < len(costs); i++ {
		costs[i].Cost = costs[i].Cost.Rounded()
		if costs[i].CacheDiscounts != nil {
			costs[i].CacheDiscounts = padded(costs[i].CacheDiscounts, accepted)
		}
	}
	return always
}

// addToEach adds a call to each candidate's cost. place counts the accepted calls before it.
func (m *meter) addToEach(costs []runfile.ModelCost, prompts []int, call *runfile.Call, place int, input *sizes) {
	// Known counts stand for whichever model answers. An estimate depends on the model's bound prompt.
	shared := usageOf(&call.Tokens)
	estimated := call.Tokens.Basis == runfile.TokensEstimated
	if estimated {
		shared.Input = input.input(call.Round, 0)
	}
	hasOwnCounts := len(input.graded) > 0 && call.Purpose == simulate.ForAnswer
	for i := range costs {
		cost, usage := &costs[i], shared
		if estimated && prompts[i] > 0 {
			usage.Input = input.input(call.Round, prompts[i])
		}
		if hasOwnCounts {
			if own, graded := input.graded[cost.Model]; graded && (estimated || call.Model != cost.Model) {
				usage = own
			}
		}
		billed := billUsage(m.candidates[i].rate, usage, call.Free)
		cost.Cost = cost.Cost.Plus(billed.cost)
		if billed.discount != 0 && followsRecording(call) {
			cost.CacheDiscounts = append(padded(cost.CacheDiscounts, place), billed.discount)
		}
	}
}

// padded fills a list of discounts up to a length, with zeros for the calls that have none.
func padded(discounts []float64, length int) []float64 {
	return append(discounts, make([]float64, length-len(discounts))...)
}
