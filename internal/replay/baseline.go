package replay

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// baseline returns what to compare a decision with, or one without a Kind. What
// the user asked for comes before what the transcript happens to hold.
func (r *routing) baseline(ctx context.Context, request *simulate.Request, target string, d *runfile.Decision, stored *storedDecision) (runfile.Baseline, error) {
	switch {
	case r.options.Against != nil:
		return r.planBaseline(ctx, request)
	case stored != nil:
		return stored.baseline, nil
	case d.Label != "":
		return runfile.Baseline{Kind: runfile.LabelBaseline, SelectedModel: runfile.Optional(d.Label), FinalModel: runfile.Optional(d.Label)}, nil
	}
	baseline := r.recordedBaseline(request.Recorded, target)
	if baseline.SelectedModel == "" {
		return runfile.Baseline{}, nil
	}
	baseline.Kind, baseline.Cost = runfile.RecordedBaseline, r.meter.recordedCost(&baseline, request.Recorded, d)
	return baseline, nil
}

func (r *routing) planBaseline(ctx context.Context, request *simulate.Request) (runfile.Baseline, error) {
	result, err := r.options.Against.Simulator.Route(ctx, *request)
	baseline := runfile.Baseline{
		Kind: runfile.PlanBaseline, SelectedModel: runfile.Optional(result.SelectedModel), FinalModel: runfile.Optional(result.FinalModel),
		Status: result.Status, InitialSource: string(result.InitialSource), Reason: cmp.Or(result.Reason, result.StatusReason),
		UsedLog: result.Basis == simulate.BasisRecorded,
	}
	var scratch [4]runfile.Call
	calls := r.oldMeter.appendCalls(scratch[:0], result.Steps)
	if result.Status != simulate.StatusUnknown {
		baseline.Cost = runfile.TotalCost(calls)
	}
	for i := range calls {
		if calls[i].Via == runfile.ViaLive {
			baseline.LiveCalls++
		}
	}
	return baseline, err
}

func (r *routing) recordedBaseline(recorded *simulate.Recording, target string) runfile.Baseline {
	switch {
	case recorded != nil && len(recorded.Events) > 0:
		event := &recorded.Events[0]
		return runfile.Baseline{SelectedModel: runfile.Optional(event.SelectedModel), FinalModel: runfile.Optional(recorded.FinalModel), InitialSource: string(event.Source), Reason: event.Reason}
	case target != "" && r.options.Router.Agent.Resource(plan.ChatModel, target) != nil, r.options.Router.HasCandidate(target):
		return runfile.Baseline{SelectedModel: runfile.Optional(target), FinalModel: runfile.Optional(target)}
	case recorded == nil:
		return runfile.Baseline{}
	}
	model := runfile.Optional(cmp.Or(r.candidateFor(recorded.RequestedModel), r.candidateFor(recorded.ProviderModel)))
	return runfile.Baseline{SelectedModel: model, FinalModel: model}
}

// providerIDs lists the candidates by their provider's id, or by name where the plan gives none.
func providerIDs(router *plan.Router) map[string][]string {
	candidates := map[string][]string{}
	for _, name := range router.CandidateNames() {
		id := name
		if model := router.Agent.Resource(plan.ChatModel, name); model != nil {
			id = cmp.Or(router.Agent.ModelID(model), name)
		}
		candidates[id] = append(candidates[id], name)
	}
	return candidates
}

var snapshotDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`) })

// candidateFor returns the one candidate that a provider's model id stands for,
// or "". Gateways put a provider before the id, and replies a date after it.
func (r *routing) candidateFor(id string) string {
	if id == "" {
		return ""
	}
	candidates := r.providerIDs[id]
	if _, bare, prefixed := strings.Cut(id, "/"); candidates == nil && prefixed {
		id, candidates = bare, r.providerIDs[bare]
	}
	if candidates == nil && strings.Contains(id, "-20") {
		candidates = r.providerIDs[snapshotDate().ReplaceAllString(id, "")]
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

var changed, unchanged = true, false

// compareWith sets the baseline, and whether the selected model differs from it, if both are known.
func compareWith(d *runfile.Decision, baseline *runfile.Baseline) {
	d.Baseline = baseline
	switch {
	case d.Status == simulate.StatusUnknown || baseline.Status == simulate.StatusUnknown:
	case d.SelectedModel == baseline.SelectedModel:
		d.Changed = &unchanged
	default:
		d.Changed = &changed
	}
}
