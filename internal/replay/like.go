package replay

import (
	"cmp"
	"fmt"
	"slices"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// A change in cost means something only if both sides are priced and counted alike.

// comparablePrices leaves out the prices written under a name that stands for
// another model on another side, and says so.
func comparablePrices(options *Options) (*price.Table, []string) {
	var agents []*plan.Agent
	for _, side := range options.Sides {
		agents = append(agents, side.Router.Agent)
	}
	prices, names := options.Prices.Across(agents...)
	var caveats []string
	for _, name := range names {
		caveats = append(caveats, fmt.Sprintf("The price under '%s' in routerctl.yaml is not used, as the plans "+
			"have different models behind that name. Write prices under the providers' model ids.", name))
	}
	return prices, caveats
}

// priceOldPlan sets the cost of a baseline that is another side's decision.
func (m *meter) priceOldPlan(baseline *runfile.Baseline, old, d *runfile.Decision) {
	if m.prices != nil {
		wasTextless := d.FinalModel == baseline.FinalModel && isTextless(old)
		baseline.Unlike = cmp.Or(unlikeTokens(old.Calls, d.Calls), unlikeText(d, wasTextless))
	}
	if old.Status != simulate.StatusUnknown && baseline.Unlike == "" {
		baseline.Cost = runfile.TotalCost(old.Calls)
		baseline.ToolRoundCost = runfile.ToolRoundCost(old.Calls).Amount
	}
	recorded := func(call runfile.Call) bool { return call.Tokens.Basis == runfile.TokensRecorded }
	if m.prices != nil && (d.Conversation != "" || slices.ContainsFunc(old.Calls, recorded)) {
		baseline.Calls = old.Calls
	}
}

// unlikeText says that a request's cost is no saving if its model is sent none of its text, unless that was so before.
func unlikeText(d *runfile.Decision, wasTextless bool) string {
	if wasTextless || !isTextless(d) {
		return ""
	}
	return "a candidate is sent none of a request's text, so its cost is no saving"
}

func isTextless(d *runfile.Decision) bool {
	return slices.ContainsFunc(d.Warnings, func(warning simulate.Warning) bool { return warning.Model != "" })
}

// unlikeTokens says why two sides' calls cannot be compared, or "".
func unlikeTokens(before, after []runfile.Call) string {
	for _, purpose := range []simulate.Purpose{simulate.ForAnswer, simulate.ForJudge, simulate.ForDecision} {
		old, now := lastCounted(before, purpose), lastCounted(after, purpose)
		if old == nil || now == nil || isScripted(old) == isScripted(now) {
			continue
		}
		if isScripted(now) {
			old, now = now, old
		}
		return fmt.Sprintf("the fake for '%s' scripts its tokens, and none does for '%s'; "+
			"script tokens for both or for neither", old.Model, now.Model)
	}
	return ""
}

// unlikeRecording says why a replay's calls cannot be compared with those of its recording, or "".
func unlikeRecording(recorded *simulate.Recording, d *runfile.Decision) string {
	answer := d.AnswerCall()
	if answer == nil || !isScripted(answer) || recorded == nil || recorded.Usage == nil {
		return ""
	}
	return fmt.Sprintf("the fake for '%s' scripts its tokens, and the recording has real counts; "+
		"take tokens out of that fake", answer.Model)
}

func isScripted(call *runfile.Call) bool { return call.Tokens.Basis == runfile.TokensScripted }

// lastCounted returns the last call for a purpose that gave a reply, or nil.
func lastCounted(calls []runfile.Call, purpose simulate.Purpose) *runfile.Call {
	for i := len(calls) - 1; i >= 0; i-- {
		if call := &calls[i]; call.Purpose == purpose && call.Error == "" && call.Tokens.Basis != "" {
			return call
		}
	}
	return nil
}
