package live

import (
	"routerctl/internal/journal"
	"routerctl/internal/price"
	"routerctl/simulate"
)

// usageOf adds the two totals to their breakdown. It returns nil unless both
// are known. No call is free of tokens, so two zeros stand for "not counted".
func usageOf(input, output *int, parts simulate.Usage) *simulate.Usage {
	if input == nil || output == nil {
		return nil
	}
	parts.Input, parts.Output = *input, *output
	counts := []int{
		parts.Input, parts.Output, parts.CachedInput, parts.CacheWrite,
		parts.CacheWriteHour, parts.Reasoning,
	}
	const beyondAnyModel = 1 << 30
	for _, count := range counts {
		if count < 0 || count > beyondAnyModel {
			return nil
		}
	}
	if parts.Input == 0 && parts.Output == 0 {
		return nil
	}
	return &parts
}

// withCacheOnTop is usageOf for providers whose input count leaves out what the cache saw.
func withCacheOnTop(input, output *int, parts simulate.Usage) *simulate.Usage {
	if input == nil || *input < 0 {
		return nil
	}
	return usageOf(new(*input+parts.CachedInput+parts.CacheWrite), output, parts)
}

// inputDetails is OpenAI's breakdown of the input tokens.
type inputDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

// outputDetails is OpenAI's breakdown of the output tokens.
type outputDetails struct {
	Reasoning int `json:"reasoning_tokens"`
}

func breakdown(input inputDetails, output outputDetails) simulate.Usage {
	return simulate.Usage{
		CachedInput: input.Cached, CacheWrite: input.Written, Reasoning: output.Reasoning,
	}
}

// replyTokens estimates what a reply shows of its output.
func replyTokens(result journal.Result) int {
	if result.Reply == nil {
		return 0
	}
	return price.BlockTokens(result.Reply.Blocks)
}

// credible reports whether a server's counts can be those of what was sent and
// received. Tokenizers differ, but hardly so much as to halve our estimate.
func credible(usage *simulate.Usage, sent, received int) bool {
	return usage != nil && usage.Input > 0 &&
		2*usage.Input >= sent && 2*usage.Output >= received &&
		usage.CachedInput+usage.CacheWrite <= usage.Input
}
