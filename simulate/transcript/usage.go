package transcript

import (
	"cmp"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// maxTokens is more than any count, and keeps sums from overflowing.
const maxTokens = 1<<31 - 1

func count(v value) int {
	if n, ok := v.Float(); ok && n > 0 && n <= maxTokens {
		return int(n)
	}
	return 0
}

// tokens gathers a call's counts. Every library spells them its own way, but
// with the same few words, so they are told by those. Of the input, the output
// and the total, the first one read stands.
type tokens struct {
	input, output, total             int
	cached, written, hour, reasoning int
	// toolPrompt is what Gemini's built-in tools added to the input.
	toolPrompt int
	// cacheApart is true if input is known to leave out the cache.
	cacheApart bool
}

// read takes the counts in a provider's or a logger's usage object.
func (t *tokens) read(counts value) {
	counts = counts.Inner()
	t.readUnder("", counts, 3)
	// Anthropic's and Bedrock's own count of input leaves out the cache.
	own := counts.First("input_tokens", "inputTokens", "inputTokenCount")
	cache := counts.First("cache_read_input_tokens", "cache_creation_input_tokens",
		"cacheReadInputTokens", "cacheWriteInputTokens", "cacheReadInputTokenCount", "cacheWriteInputTokenCount")
	if own.Exists() && cache.Exists() && count(own) == t.input &&
		!counts.First("prompt_tokens", "total_tokens").Exists() {
		t.cacheApart = true
	}
	for _, write := range counts.Get("cacheDetails").Items() {
		if write.Get("ttl").Name() == "1h" {
			t.hour = max(t.hour, count(write.Get("inputTokens")))
		}
	}
}

// readResponse takes the counts in a provider's whole response.
func (t *tokens) readResponse(response value) {
	t.read(response.First("usage", "usageMetadata", "usage_metadata"))
}

func (t *tokens) readUnder(path string, counts value, depth int) {
	for key, member := range counts.Members() {
		if member.Kind() != jsonscan.Object {
			t.add(path+key, member)
		} else if depth > 1 {
			t.readUnder(path+key, member, depth-1)
		}
	}
}

var countWords = strings.NewReplacer("tokens", "", "token", "", "count", "", "_", "", ".", "")

// bareName leaves the words that tell one count from another.
func bareName(name string) string {
	// Nearly every call has these.
	switch name {
	case "prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "total_tokens":
		return strings.TrimSuffix(name, "_tokens")
	}
	return countWords.Replace(strings.ToLower(name))
}

func (t *tokens) add(name string, v value) {
	n := count(v)
	if n == 0 {
		return
	}
	name = bareName(name)
	has := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(name, word) {
				return true
			}
		}
		return false
	}
	switch {
	case name == "input", name == "prompt":
		t.input = cmp.Or(t.input, n)
	case name == "output", name == "completion", name == "candidates":
		t.output = cmp.Or(t.output, n)
	case name == "total":
		t.total = cmp.Or(t.total, n)
	case name == "tooluseprompt":
		t.toolPrompt = n
	case has("cost", "limit", "budget", "uncached", "noncached", "audio", "image"):
		// These are no tokens, or a part of another count.
	case has("1h"):
		t.hour = max(t.hour, n)
	case has("cacheread", "cached", "cachehit", "cacheinput"):
		t.cached = max(t.cached, n)
	case has("cachecreation", "cachewrite"):
		t.written = max(t.written, n)
	case has("reasoning", "thought", "thinking"):
		t.reasoning = max(t.reasoning, n)
	}
}

// usage returns nil where no tokens were counted, which loggers also write as zeros.
func (t *tokens) usage() *simulate.Usage {
	u := simulate.Usage{
		Input: t.input, Output: t.output, Reasoning: t.reasoning,
		CachedInput: t.cached, CacheWrite: max(t.written, t.hour), CacheWriteHour: t.hour,
	}
	// What the total has beyond the input and the output shows what those leave out.
	unexplained := func() int { return t.total - u.Input - u.Output }
	cache := u.CachedInput + u.CacheWrite
	inTotal := unexplained() == cache && cache != u.Reasoning || unexplained() == cache+u.Reasoning
	if inTotal || cache > u.Input || t.cacheApart && (t.total == 0 || unexplained() != 0) {
		u.Input += cache
	}
	if unexplained() >= t.toolPrompt {
		u.Input += t.toolPrompt
	}
	if thinking := unexplained(); thinking > 0 && u.Input > 0 {
		if u.Output > 0 {
			u.Reasoning = max(u.Reasoning, thinking)
		}
		u.Output += thinking
	}
	if u.Reasoning > u.Output {
		u.Output += u.Reasoning
	}
	if u.Input+u.Output == 0 {
		return nil
	}
	return &u
}

// fullerUsage adds to one copy's counts the details that only another has.
func fullerUsage(u, other *simulate.Usage) *simulate.Usage {
	if u == nil || other == nil {
		return cmp.Or(u, other)
	}
	if u.Input == other.Input || u.Input == other.Input-other.CachedInput-other.CacheWrite {
		u.Input = other.Input
		u.CachedInput = max(u.CachedInput, other.CachedInput)
		u.CacheWrite = max(u.CacheWrite, other.CacheWrite)
		u.CacheWriteHour = max(u.CacheWriteHour, other.CacheWriteHour)
	}
	if u.Output == other.Output || u.Output == other.Output-other.Reasoning {
		u.Output = other.Output
		u.Reasoning = max(u.Reasoning, other.Reasoning)
	}
	return u
}
