package summary

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Comparison is how the decisions differ from their baselines.
type Comparison struct {
	Kind runfile.BaselineKind `json:"kind"`
	// Requests have a baseline. For Unknown of them one side's model is not known.
	Requests int `json:"requests"`
	Changed  int `json:"changed"`
	Unknown  int `json:"unknown"`
	// Against a plan, NewlyUnanswered requests had an answer and now fail or are dropped.
	// OtherAnswerer keep their selected model, but fallback or escalation ends at another.
	NewlyUnanswered int `json:"newly_unanswered"`
	OtherAnswerer   int `json:"other_answerer"`
	// Selected counts the baselines' models, and Kept the requests that stay with each.
	Selected map[string]int `json:"selected"`
	Kept     map[string]int `json:"kept"`
	Moves    []Move         `json:"moves"`
	// Cost and NewCost cover the requests that are known on both sides.
	Cost    runfile.Dollars `json:"cost"`
	NewCost runfile.Dollars `json:"new_cost"`
	// ToolRoundCost and NewToolRoundCost are the parts of them that follow first rounds.
	ToolRoundCost    runfile.Dollars `json:"tool_round_cost"`
	NewToolRoundCost runfile.Dollars `json:"new_tool_round_cost"`
	// Unlike says why Cost is unknown although both sides have prices.
	Unlike string `json:"unlike,omitempty"`
}

// Move counts the requests that go from one model to another for the same reasons.
type Move struct {
	Shift
	Requests int       `json:"requests"`
	Examples []Example `json:"examples"`
}

// Shift is a change of model. Each side's Why is the rule that won, or else the source.
type Shift struct {
	From    runfile.Optional `json:"from"`
	To      runfile.Optional `json:"to"`
	FromWhy string           `json:"from_why"`
	ToWhy   string           `json:"to_why"`
}

// maxKeys bounds the tables whose keys come from the input, such as labels.
const maxKeys = 10_000

type comparisonSums struct {
	Comparison
	moves map[Shift]int
}

func (s *comparisonSums) add(d *runfile.Decision) {
	baseline := d.Baseline
	if baseline == nil {
		return
	}
	if s.Requests++; s.Requests == 1 {
		s.Kind, s.Cost, s.NewCost = baseline.Kind, runfile.USD(0), runfile.USD(0)
		s.Selected, s.Kept, s.Moves, s.moves = map[string]int{}, map[string]int{}, []Move{}, map[Shift]int{}
	}
	increment(s.Selected, string(baseline.SelectedModel))
	if d.Changed == nil {
		s.Unknown++
		return
	}
	s.Cost, s.NewCost = s.Cost.Plus(baseline.Cost), s.NewCost.Plus(runfile.TotalCost(d.Calls))
	s.ToolRoundCost.Amount += baseline.ToolRoundCost
	s.NewToolRoundCost.Amount += runfile.ToolRoundCost(d.Calls).Amount
	s.Unlike = cmp.Or(s.Unlike, baseline.Unlike)
	if baseline.Kind == runfile.PlanBaseline && baseline.Status == simulate.StatusOK {
		s.NewlyUnanswered += one(d.Status != simulate.StatusOK)
		s.OtherAnswerer += one(d.Status == simulate.StatusOK && !*d.Changed && d.FinalModel != baseline.FinalModel)
	}
	if !*d.Changed {
		increment(s.Kept, string(d.SelectedModel))
		return
	}
	s.Changed++
	shift := Shift{baseline.SelectedModel, d.SelectedModel, why(baseline.InitialSource, baseline.Reason, baseline.Status), why(string(d.InitialSource), string(d.Reason), d.Status)}
	i, seen := s.moves[shift]
	if !seen {
		if i = len(s.Moves); i == maxKeys {
			return
		}
		shift.From, shift.FromWhy = runfile.Optional(strings.Clone(string(shift.From))), strings.Clone(shift.FromWhy)
		s.moves[shift], s.Moves = i, append(s.Moves, Move{Shift: shift})
	}
	move := &s.Moves[i]
	if move.Requests++; len(move.Examples) < maxSamples {
		move.Examples = append(move.Examples, ExampleOf(d))
	}
}

// increment counts a key that may share the memory of a batch.
func increment(counts map[string]int, key string) {
	if _, seen := counts[key]; key != "" && (seen || len(counts) < maxKeys) {
		counts[strings.Clone(key)]++
	}
}

func why(source, reason string, status simulate.Status) string {
	if strings.HasPrefix(reason, "matched rule: ") {
		return reason
	}
	return cmp.Or(source, string(status))
}

func (s *comparisonSums) result() *Comparison {
	if s.Requests == 0 {
		return nil
	}
	if s.Unknown == s.Requests {
		s.Cost, s.NewCost = runfile.Dollars{}, runfile.Dollars{}
	}
	s.ToolRoundCost.Known, s.NewToolRoundCost.Known = s.Cost.Known, s.NewCost.Known
	slices.SortStableFunc(s.Moves, func(a, b Move) int { return cmp.Compare(b.Requests, a.Requests) })
	return &s.Comparison
}
