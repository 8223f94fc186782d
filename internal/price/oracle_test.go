package price

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"routerctl/internal/testenv"
	"routerctl/simulate"
)

// sampleCalls touch every rate, below and above the usual thresholds.
var sampleCalls = []simulate.Usage{
	{Input: 1000, Output: 200},
	{Input: 10_000, Output: 900, CachedInput: 6000, Reasoning: 700},
	{Input: 10_000, Output: 200, CacheWrite: 7000, CacheWriteHour: 3000},
	{Input: 150_000, Output: 900},
	{Input: 600_000, Output: 900, CachedInput: 200_000, CacheWrite: 70_000, CacheWriteHour: 30_000, Reasoning: 700},
}

// liteLLMCosts returns the price file in LiteLLM's wheel, and what LiteLLM charges for sampleCalls by key.
func liteLLMCosts(t *testing.T) (*file, map[string][]*float64) {
	t.Helper()
	python := os.Getenv("ROUTERCTL_TEST_LITELLM")
	if python == "" {
		testenv.Missing(t, "ROUTERCTL_TEST_LITELLM does not name a Python that has LiteLLM")
	}
	calls, err := json.Marshal(sampleCalls)
	if err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	command := exec.Command(python, "testdata/litellm_costs.py")
	// Without this, LiteLLM downloads a newer price file.
	command.Env = append(os.Environ(), "LITELLM_LOCAL_MODEL_COST_MAP=True")
	command.Stdin = bytes.NewReader(calls)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	var answer struct {
		File  string
		Costs map[string][]*float64
	}
	if err := json.Unmarshal(output, &answer); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(answer.File)
	if err != nil {
		t.Fatal(err)
	}
	prices, err := readFile(answer.File, bytes.NewReader(content), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return prices, answer.Costs
}

const sameCost = "the same cost"

// verdictOn says how an entry compares with LiteLLM's costs. It is empty for a difference without a reason.
func verdictOn(prices *file, key string, theirs []*float64) string {
	entry := prices.entry(key)
	found, _ := prices.lookUp(key)
	if found.rate == nil {
		return whyUnknown(entry, theirs)
	}
	if len(theirs) == 0 || slices.Contains(theirs, nil) {
		return ""
	}
	same, neverCheaper := true, true
	for i, usage := range sampleCalls {
		ours := found.rate.Cost(usage)
		if math.Abs(ours-*theirs[i]) > 1e-9*ours {
			same = false
			neverCheaper = neverCheaper && ours > *theirs[i]
		}
	}
	provider, _ := entry["litellm_provider"].(string)
	switch {
	case same:
		return sameCost
	case neverCheaper && provider == "fireworks_ai" && entry[cacheReadKey] == nil:
		return "dearer: LiteLLM's code gives Fireworks a cache discount that the file does not state"
	case neverCheaper && provider == "perplexity":
		return "dearer: LiteLLM's code for Perplexity skips fees, cache writes and long inputs that the file states"
	case prices.entries[provider+"/"+key] != nil, prices.entries[strings.TrimPrefix(key, provider+"/")] != nil &&
		strings.HasPrefix(key, provider+"/"+provider+"/"):
		return "LiteLLM reads another entry, with the provider's prefix added or taken off"
	}
	return ""
}

func whyUnknown(entry fields, theirs []*float64) string {
	hasRates := entry[inputKey] != nil && entry[outputKey] != nil
	switch {
	case len(theirs) == 0 || theirs[0] == nil:
		return "unknown to LiteLLM too"
	case !hasRates && (entry["tiered_pricing"] == nil || *theirs[0] == 0):
		return "unknown: no rate for input or for output tokens, which LiteLLM takes for 0"
	case entry["input_cost_per_second"] != nil || entry["output_cost_per_second"] != nil:
		return "unknown: also billed by the second"
	}
	return ""
}

func TestAgainstLiteLLMsCostFunction(t *testing.T) {
	prices, costs := liteLLMCosts(t)
	counts := map[string]int{}
	for _, key := range prices.keys() {
		verdict := verdictOn(prices, key, costs[key])
		if verdict == "" {
			t.Errorf("%s differs from LiteLLM for no known reason: %s", key, prices.entries[key])
		}
		counts[verdict]++
	}
	for verdict, entries := range counts {
		t.Logf("%5d %s", entries, verdict)
	}
	if counts[sameCost] < 5000 {
		t.Errorf("only %d entries cost the same", counts[sameCost])
	}
}
