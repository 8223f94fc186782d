package replay

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// planBaseline makes another side's decision a baseline.
func (l *lane) planBaseline(before *lane, old, d *runfile.Decision) runfile.Baseline {
	baseline := runfile.Baseline{
		Kind:          runfile.PlanBaseline,
		SelectedModel: l.renamed(old.SelectedModel),
		FinalModel:    l.renamed(old.FinalModel),
		Status:        old.Status,
		InitialSource: string(old.InitialSource),
		Reason:        string(cmp.Or(old.Reason, old.StatusReason)),
		UsedLog:       old.Basis == simulate.BasisRecorded,
		Quality:       old.Quality,
		Measure:       l.options.Scoring.Measure(),
	}
	if old.Status == simulate.StatusOK && d.Status == simulate.StatusOK {
		// Where a plan gives no id, the name stands for it, and a rename must not count.
		onlyRenamed := baseline.FinalModel == d.FinalModel && old.FinalModel != d.FinalModel
		baseline.OtherModel = !onlyRenamed &&
			before.marks.IDs[string(old.FinalModel)] != l.marks.IDs[string(d.FinalModel)]
		viaSwap := l.swaps(before, d.SelectedModel) || l.swaps(before, d.FinalModel)
		baseline.Swapped = baseline.OtherModel && viaSwap && baseline.SelectedModel == d.SelectedModel
		baseline.Altered = l.marks.IsAltered(string(d.FinalModel))
	}
	l.meter.priceOldPlan(&baseline, old, d)
	for i := range old.Calls {
		if old.Calls[i].Via == runfile.ViaLive {
			baseline.LiveCalls++
		}
	}
	return baseline
}

// swaps reports whether a name stands for another model than it did before.
func (l *lane) swaps(before *lane, name runfile.Optional) bool {
	id, shared := before.marks.IDs[string(name)]
	return shared && id != l.marks.IDs[string(name)]
}

func (l *lane) renamed(model runfile.Optional) runfile.Optional {
	return cmp.Or(runfile.Optional(l.Renames[string(model)]), model)
}

// ownBaseline returns what to compare a decision with where no other side is, or a baseline
// without a Kind. What the user asked for comes before what the transcript happens to hold.
func (l *lane) ownBaseline(input *sizes, target string, d *runfile.Decision) runfile.Baseline {
	if stored := l.Restore.find(d); stored != nil {
		return stored.baseline
	}
	if label := runfile.Optional(d.Label); label != "" {
		return runfile.Baseline{Kind: runfile.LabelBaseline, SelectedModel: label, FinalModel: label}
	}
	baseline := l.recordedBaseline(input.request.Recorded, target)
	if baseline.SelectedModel == "" {
		return runfile.Baseline{}
	}
	baseline.Kind = runfile.RecordedBaseline
	l.meter.priceRecording(&baseline, d, input)
	return baseline
}

func (l *lane) recordedBaseline(recorded *simulate.Recording, target string) runfile.Baseline {
	switch {
	case recorded != nil && len(recorded.Events) > 0:
		event := &recorded.Events[0]
		return runfile.Baseline{
			SelectedModel: runfile.Optional(event.SelectedModel),
			FinalModel:    runfile.Optional(recorded.FinalModel),
			InitialSource: string(event.Source),
			Reason:        event.Reason,
		}
	case target != "" && l.Router.Agent.Resource(plan.ChatModel, target) != nil, l.Router.HasCandidate(target):
		return runfile.Baseline{SelectedModel: runfile.Optional(target), FinalModel: runfile.Optional(target)}
	case recorded == nil:
		return runfile.Baseline{}
	}
	model := runfile.Optional(cmp.Or(l.candidateFor(recorded.RequestedModel), l.candidateFor(recorded.ProviderModel)))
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
func (l *lane) candidateFor(id string) string {
	if id == "" {
		return ""
	}
	candidates := l.providerIDs[id]
	if _, bare, prefixed := strings.Cut(id, "/"); candidates == nil && prefixed {
		id, candidates = bare, l.providerIDs[bare]
	}
	if candidates == nil && strings.Contains(id, "-20") {
		candidates = l.providerIDs[snapshotDate().ReplaceAllString(id, "")]
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

var changed, unchanged = true, false

// compareWith gives the latest decision a baseline, unless that has no Kind. It
// notes whether the selected models differ, if both are known.
func (p *sidePart) compareWith(baseline runfile.Baseline) {
	if baseline.Kind == "" {
		return
	}
	p.baselines = append(p.baselines, baseline)
	d := p.latest()
	d.Baseline = &p.baselines[len(p.baselines)-1]
	switch {
	case d.Status == simulate.StatusUnknown || baseline.Status == simulate.StatusUnknown:
	case d.SelectedModel == baseline.SelectedModel:
		d.Changed = &unchanged
	default:
		d.Changed = &changed
	}
}
