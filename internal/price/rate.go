package price

import (
	"fmt"

	"routerctl/simulate"
)

// Rate is the price of one model.
type Rate struct {
	// bands rise by the input size from which they apply; the first applies from 0.
	bands []band
}

// band holds dollars per token for calls with more than above input tokens.
type band struct {
	above                                          int
	input, cachedInput, cacheWrite, cacheWriteHour float64
	output, reasoning                              float64
	// perCall is a flat fee in dollars.
	perCall float64
}

// Cost returns the dollars that a call costs. Each token is billed once: cached
// tokens are part of the input, and reasoning is part of the output.
func (r *Rate) Cost(usage simulate.Usage) float64 {
	rate := &r.bands[0]
	for i := 1; i < len(r.bands) && usage.Input > r.bands[i].above; i++ {
		rate = &r.bands[i]
	}
	written := max(usage.CacheWrite, usage.CacheWriteHour)
	fresh := max(0, usage.Input-usage.CachedInput-written)
	spoken := max(0, usage.Output-usage.Reasoning)

	cost := rate.perCall
	cost += float64(fresh) * rate.input
	cost += float64(usage.CachedInput) * rate.cachedInput
	cost += float64(written-usage.CacheWriteHour) * rate.cacheWrite
	cost += float64(usage.CacheWriteHour) * rate.cacheWriteHour
	cost += float64(spoken) * rate.output
	cost += float64(usage.Reasoning) * rate.reasoning
	return cost
}

// Fingerprint is a text that differs whenever two rates do.
func (r *Rate) Fingerprint() string { return fmt.Sprint(r.bands) }
