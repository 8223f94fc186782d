package cmd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// What billPlan pays for a cachedCall.
const (
	warmBig  = 0.024
	coldBig  = 0.105
	onSmall  = 0.0102
	hourLong = `, "cache_creation_tokens": 1000, "cache_creation_token_details": {"ephemeral_1h_input_tokens": 1000}`
	// hourExtra is what hourLong adds at big.
	hourExtra = 0.01
)

// cachedCall is a line of LiteLLM's log: 10,000 tokens in, of which 9,000 were cached, and 100 out.
func cachedCall(conversation string, second int, text, details string) string {
	id := fmt.Sprint(conversation, "-", second)
	return fmt.Sprintf(`{"id": %q, "trace_id": %q, "call_type": "completion", "response_cost": 0, "startTime": %d,`+
		` "model": "gpt-4o", "messages": [{"role": "user", "content": "%s %s"}], "response": {"choices": [{"message":`+
		` {"role": "assistant", "content": "ok"}}], "usage": {"prompt_tokens": 10000, "completion_tokens": 100,`+
		` "prompt_tokens_details": {"cached_tokens": 9000%s}}}}`+"\n", id, conversation, 1798000000+second, text, id, details)
}

func TestACacheDiscountNeedsAWarmCache(t *testing.T) {
	refund := func(conversation string, second int) string { return cachedCall(conversation, second, "refund", "") }
	hello := func(conversation string, second int) string { return cachedCall(conversation, second, "hello", "") }
	for _, test := range []struct {
		name              string
		calls             []string
		total, alwaysBig  float64
		switched, expired int
	}{
		{"one model", []string{refund("a", 0), refund("a", 300)}, 2 * warmBig, 2 * warmBig, 0, 0},
		{"a switch", []string{hello("a", 0), refund("a", 60)}, onSmall + coldBig, 2 * warmBig, 1, 0},
		{"back in time", []string{refund("a", 0), hello("a", 60), refund("a", 120)}, 2*warmBig + onSmall, 3 * warmBig, 0, 0},
		{
			"back too late", []string{refund("a", 0), hello("a", 200), refund("a", 400)},
			warmBig + onSmall + coldBig, 3 * warmBig, 1, 0,
		},
		{"a pause", []string{refund("a", 0), refund("a", 301)}, warmBig + coldBig, warmBig + coldBig, 0, 1},
		{"two conversations", []string{hello("a", 0), refund("b", 60)}, onSmall + warmBig, 2 * warmBig, 0, 0},
		{
			"a one-hour write",
			[]string{cachedCall("a", 0, "refund", hourLong), refund("a", 3000), refund("a", 6000), refund("a", 9601)},
			3*warmBig + hourExtra + coldBig, 3*warmBig + hourExtra + coldBig, 0, 1,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			bill := billOf(t, billPlan, scratchFile(t, "calls.jsonl", strings.Join(test.calls, "")), "--against", billPlan)
			wantDollars(t, "the total", bill.Cost.Total.Amount, test.total)
			wantDollars(t, "the same plan as the old one", bill.Baseline.Cost.Amount, test.total)
			wantDollars(t, "always big", bill.Cost.Always["big"].Amount, test.alwaysBig)
			cache := bill.Cost.Cache
			if cache.Switched.Calls != test.switched || cache.Expired.Calls != test.expired {
				t.Errorf("got %+v", cache)
			}
			wantDollars(t, "switching", cache.Switched.Cost, float64(test.switched)*(coldBig-warmBig))
		})
	}
}

func TestAnUnchangedPlanCostsWhatItsRecordingDoes(t *testing.T) {
	atSmall := strings.Replace(cachedCall("a", 200, "hello", ""), "gpt-4o", "gpt-4o-mini", 1)
	log := scratchFile(t, "calls.jsonl", cachedCall("a", 0, "refund", "")+atSmall+
		cachedCall("a", 400, "refund", "")+cachedCall("a", 900, "refund", ""))
	bill := billOf(t, billPlan, log, "--max-cost-increase", "0")
	wantDollars(t, "the recording", bill.Baseline.Cost.Amount, warmBig+onSmall+2*coldBig)
	wantDollars(t, "the plan", bill.Baseline.NewCost.Amount, warmBig+onSmall+2*coldBig)
	wantDollars(t, "what was not really paid", bill.Cost.Cache.Recording.Cost, 2*(coldBig-warmBig))

	args := []string{"simulate", billPlan, log, "--prices", billPrices, "--format", "jsonl"}
	whole := succeed(t, args...)
	wantSchema(t, "run", strings.SplitAfter(whole, "\n")[2])
	shards := succeed(t, append(args, "--shard", "1/2")...) + succeed(t, append(args, "--shard", "2/2")...)
	if succeed(t, "report", scratchFile(t, "run.jsonl", shards), "--format", "jsonl") != whole {
		t.Error("the merged run differs from the single one")
	}
}

func TestADiscountThatFollowsAMovedCallIsShown(t *testing.T) {
	atSmall := strings.Replace(cachedCall("a", 0, "refund", ""), "gpt-4o", "gpt-4o-mini", 1)
	log := scratchFile(t, "calls.jsonl", atSmall+cachedCall("b", 1, "refund", ""))
	opening := billOf(t, billPlan, log).Cost.Cache.Opening
	wantDollars(t, "the discount", opening.Cost, coldBig-warmBig)
}

func TestThirtyDaysAtTheTrafficsRate(t *testing.T) {
	const day = 24 * 60 * 60
	log := scratchFile(t, "calls.jsonl", cachedCall("a", 0, "refund", "")+cachedCall("b", 3*day, "refund", ""))
	wantDollars(t, "30 days", billOf(t, billPlan, log).Cost.Period.Per30Days.Amount, 10*2*warmBig)
	output := succeed(t, "simulate", billPlan, log, "--prices", billPrices)
	if !strings.Contains(output, "At the rate of these 3.0 days, 30 days cost $0.480.") {
		t.Errorf("got\n%s", output)
	}
	if period := billOf(t, billPlan, fixture("conversations.jsonl")).Cost.Period; period != nil {
		t.Errorf("traffic without times has the period %+v", period)
	}
}

func TestTheCacheIsTheSameForAnyJobsAndShards(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var log strings.Builder
	for i := range 400 {
		text := []string{"refund", "hello", "invoice"}[random.IntN(3)]
		log.WriteString(cachedCall(fmt.Sprint("c", random.IntN(12)), 15*i, text, ""))
	}
	args := []string{
		"simulate", billPlan, scratchFile(t, "calls.jsonl", log.String()), "--prices", billPrices,
		"--against", editedPlan(t, "refund", "invoice"), "--format", "jsonl",
	}
	whole := succeed(t, slices.Concat(args, []string{"--jobs", "1"})...)
	if !strings.Contains(whole, `"cache_lost":"switched"`) || !strings.Contains(whole, `"cache_lost":"expired"`) {
		t.Fatal("the traffic loses no cache")
	}
	for _, line := range strings.SplitAfter(whole, "\n")[100:120] {
		wantSchema(t, "run", line)
	}
	if succeed(t, slices.Concat(args, []string{"--jobs", "8"})...) != whole {
		t.Error("one job and eight wrote different runs")
	}
	var shards string
	for _, shard := range []string{"2/3", "1/3", "3/3"} {
		shards += succeed(t, slices.Concat(args, []string{"--shard", shard})...)
	}
	for _, run := range []string{shards, whole} {
		if succeed(t, "report", scratchFile(t, "run.jsonl", run), "--format", "jsonl") != whole {
			t.Error("the merged run differs from the single one")
		}
	}
}
