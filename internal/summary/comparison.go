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
	// OtherModel counts the requests that a model of another id answers, whatever its name. It is
	// nil unless a plan is the baseline. Swapped are those of them that keep their selected name.
	OtherModel *int `json:"other_model"`
	Swapped    int  `json:"swapped"`
	// Quality is nil without labels or scores.
	Quality *QualityChange `json:"quality"`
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
	Requests int `json:"requests"`
	// FromWords and ToWords are what each side's rule matched, the most frequent first.
	FromWords []Words `json:"from_words"`
	ToWords   []Words `json:"to_words"`
	// Better and Worse count the requests whose quality is known to rise and to fall.
	Better   int       `json:"better"`
	Worse    int       `json:"worse"`
	Examples []Example `json:"examples"`
}

// Words counts the requests in which a rule matched one text, whatever its letter case.
type Words struct {
	Text     string `json:"text"`
	Requests int    `json:"requests"`
}

// maxWords bounds the different matches that a move counts, as a rule on length has no two alike.
const maxWords = 50

func countWords(all []Words, text string) []Words {
	i := slices.IndexFunc(all, func(words Words) bool { return strings.EqualFold(words.Text, text) })
	if i >= 0 {
		all[i].Requests++
	} else if text != "" && len(all) < maxWords {
		all = append(all, Words{Text: strings.Clone(text), Requests: 1})
	}
	return all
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
	moves      map[Shift]int
	otherModel int
	quality    changeSums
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
	s.quality.add(d)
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
	s.otherModel += one(baseline.OtherModel)
	s.Swapped += one(baseline.Swapped)
	if !*d.Changed {
		increment(s.Kept, string(d.SelectedModel))
		return
	}
	s.Changed++
	s.addMove(d)
}

func (s *comparisonSums) addMove(d *runfile.Decision) {
	shift := shiftOf(d)
	i, seen := s.moves[shift]
	if !seen {
		i = len(s.Moves)
		if i == maxKeys {
			return
		}
		shift = shift.clone()
		s.moves[shift] = i
		s.Moves = append(s.Moves, Move{Shift: shift, FromWords: []Words{}, ToWords: []Words{}})
	}
	move := &s.Moves[i]
	move.Requests++
	move.FromWords = countWords(move.FromWords, d.Baseline.Matched)
	move.ToWords = countWords(move.ToWords, d.Matched)
	move.Better += one(gainOf(d) > 0)
	move.Worse += one(gainOf(d) < 0)
	if len(move.Examples) < maxSamples {
		move.Examples = append(move.Examples, ExampleOf(d))
	}
}

func shiftOf(d *runfile.Decision) Shift {
	old := d.Baseline
	return Shift{
		From:    old.SelectedModel,
		To:      d.SelectedModel,
		FromWhy: why(old.InitialSource, old.Reason, old.Status),
		ToWhy:   why(string(d.InitialSource), string(d.Reason), d.Status),
	}
}

// clone copies what a recording gave, which shares the memory of a batch.
func (s Shift) clone() Shift {
	s.From = runfile.Optional(strings.Clone(string(s.From)))
	s.FromWhy = strings.Clone(s.FromWhy)
	return s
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

func (s *comparisonSums) result(run *runfile.Run) *Comparison {
	if s.Requests == 0 {
		return nil
	}
	if s.Unknown == s.Requests {
		s.Cost, s.NewCost = runfile.Dollars{}, runfile.Dollars{}
	}
	s.ToolRoundCost.Known, s.NewToolRoundCost.Known = s.Cost.Known, s.NewCost.Known
	slices.SortStableFunc(s.Moves, func(a, b Move) int { return cmp.Compare(b.Requests, a.Requests) })
	byRequests := func(a, b Words) int { return cmp.Compare(b.Requests, a.Requests) }
	for _, move := range s.Moves {
		slices.SortStableFunc(move.FromWords, byRequests)
		slices.SortStableFunc(move.ToWords, byRequests)
	}
	if s.Kind == runfile.PlanBaseline && run.Models != nil {
		s.OtherModel = &s.otherModel
	}
	s.Quality = s.quality.result()
	return &s.Comparison
}
