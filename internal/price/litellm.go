package price

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// fields are those of one entry of LiteLLM's file, or of one of its tiers.
type fields = map[string]any

// The rates that a call with text is billed at.
const (
	inputKey          = "input_cost_per_token"
	outputKey         = "output_cost_per_token"
	reasoningKey      = "output_cost_per_reasoning_token"
	cacheReadKey      = "cache_read_input_token_cost"
	cacheHitKey       = "input_cost_per_token_cache_hit"
	cacheWriteKey     = "cache_creation_input_token_cost"
	cacheWriteHourKey = "cache_creation_input_token_cost_above_1hr"
	perCallKey        = "input_cost_per_request"
)

// rateKey splits the key of a rate into the rate, the thousands of input tokens
// above which it applies, and the rest.
var rateKey = sync.OnceValue(func() *regexp.Regexp {
	rates := []string{
		cacheHitKey, cacheWriteHourKey, cacheWriteKey + "_above_12hr",
		inputKey, outputKey, reasoningKey, cacheReadKey, cacheWriteKey, perCallKey,
	}
	return regexp.MustCompile(`^(` + strings.Join(rates, "|") + `)(?:_above_(\d{1,6})k_tokens)?(.*)$`)
})

// otherGoods are words in the keys of charges that no plain call with text incurs,
// or that repeat its price in another unit.
var otherGoods = []string{
	"audio", "image", "video", "pixel", "page", "search", "query", "citation", "session",
	"computer_use", "vector_store", "explicit_cache", "off_peak", "dbu", "character",
}

// rateOf returns nil for an entry whose prices are missing or not understood: that is unknown, not free.
func rateOf(entry fields, today time.Time) *Rate {
	entry = withSchedule(entry, today)
	if entry == nil {
		return nil
	}
	tiers := entry["tiered_pricing"]
	delete(entry, "tiered_pricing")
	thresholds, understood := thresholdsOf(entry)
	if !understood {
		return nil
	}
	bands := sizeBands(entry, thresholds)
	if tiers != nil {
		bands = tierBands(entry, tiers)
	}
	if len(bands) == 0 {
		return nil
	}
	return &Rate{bands}
}

// withSchedule returns a copy of an entry with the scheduled prices that have
// come into force, or nil if its schedule cannot be read.
func withSchedule(entry fields, today time.Time) fields {
	type change struct {
		at     time.Time
		prices fields
	}
	schedule, isList := entry["scheduled_pricing"].([]any)
	if !isList && entry["scheduled_pricing"] != nil {
		return nil
	}
	var due []change
	for _, item := range schedule {
		prices, _ := item.(fields)
		written, _ := prices["effective_at"].(string)
		at, err := time.Parse(time.RFC3339, written)
		if err != nil {
			return nil
		}
		if !at.After(today) {
			due = append(due, change{at, prices})
		}
	}
	slices.SortStableFunc(due, func(a, b change) int { return a.at.Compare(b.at) })
	current := maps.Clone(entry)
	for _, next := range due {
		maps.Copy(current, next.prices)
	}
	delete(current, "scheduled_pricing")
	return current
}

// thresholdsOf returns the thousands of input tokens at which a rate changes, in
// order. It also reports whether every charge in the entry is one that we know.
func thresholdsOf(entry fields) (thresholds []int, understood bool) {
	for key, value := range entry {
		amount, isNumber := value.(float64)
		parts := rateKey().FindStringSubmatch(key)
		switch {
		case value == nil:
		case parts == nil:
			if isCharge(key) && (!isNumber || amount != 0) {
				return nil, false
			}
		case !isNumber || amount < 0 || strings.ContainsAny(parts[3], "0123456789"):
			return nil, false
		case parts[3] != "":
			// The rate of a service that the caller must ask for: batches, flex, priority.
		case parts[2] != "":
			thousands, _ := strconv.Atoi(parts[2])
			thresholds = append(thresholds, thousands)
		}
	}
	slices.Sort(thresholds)
	return slices.Compact(thresholds), true
}

// isCharge reports whether a key may name something that a call with text pays for.
func isCharge(key string) bool {
	has := func(word string) bool { return strings.Contains(key, word) }
	money := []string{"cost", "price", "pricing", "_fee", "surcharge"}
	return slices.ContainsFunc(money, has) && !slices.ContainsFunc(otherGoods, has)
}

// sizeBands reads the plain rates, and those for long inputs.
func sizeBands(entry fields, thresholds []int) []band {
	base, priced := bandOf(entry, 0)
	if !priced {
		return nil
	}
	bands := []band{base}
	current := maps.Clone(entry)
	for _, thousands := range thresholds {
		suffix := "_above_" + strconv.Itoa(thousands) + "k_tokens"
		for _, rate := range []string{
			inputKey, outputKey, reasoningKey, cacheReadKey, cacheHitKey, cacheWriteKey, cacheWriteHourKey, perCallKey,
		} {
			if value := entry[rate+suffix]; value != nil {
				current[rate] = value
			}
		}
		higher, _ := bandOf(current, thousands*1000)
		bands = append(bands, higher)
	}
	return bands
}

// tierBands reads tiered_pricing, in which the input's size picks the tier that bills the whole call.
func tierBands(entry fields, tiers any) []band {
	list, _ := tiers.([]any)
	var bands []band
	for _, item := range list {
		tier, _ := item.(fields)
		bounds, _ := tier["range"].([]any)
		thresholds, understood := thresholdsOf(tier)
		if len(bounds) != 2 || !understood || len(thresholds) > 0 {
			return nil
		}
		from, isNumber := bounds[0].(float64)
		prices := fields{outputKey: entry[outputKey], perCallKey: entry[perCallKey]}
		maps.Copy(prices, tier)
		next, priced := bandOf(prices, int(from))
		if !isNumber || !priced {
			return nil
		}
		bands = append(bands, next)
	}
	slices.SortFunc(bands, func(a, b band) int { return cmp.Compare(a.above, b.above) })
	return bands
}

// bandOf reports whether there are rates for input and output, which the others default to.
func bandOf(prices fields, above int) (band, bool) {
	rate := func(key string, otherwise float64) float64 {
		if value, ok := prices[key].(float64); ok {
			return value
		}
		return otherwise
	}
	const missing = -1
	read := band{above: above, perCall: rate(perCallKey, 0)}
	read.input = rate(inputKey, missing)
	read.output = rate(outputKey, missing)
	read.reasoning = rate(reasoningKey, read.output)
	read.cachedInput = rate(cacheReadKey, rate(cacheHitKey, read.input))
	read.cacheWrite = rate(cacheWriteKey, read.input)
	read.cacheWriteHour = rate(cacheWriteHourKey, read.cacheWrite)
	return read, read.input >= 0 && read.output >= 0
}
