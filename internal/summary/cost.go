package summary

import (
	"cmp"
	"math"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Cost is what the replayed calls cost, or would cost.
type Cost struct {
	// Total is unknown if an unpriced model was called. It cannot include the calls that unknown requests would make.
	Total   runfile.Dollars            `json:"total"`
	ByModel map[string]runfile.Dollars `json:"by_model"`
	Lines   []CostLine                 `json:"lines"`
	// Always is what the answered requests would cost if one candidate took them all, with no routing.
	Always map[string]runfile.Dollars `json:"always"`
	// Unanswered is the part of Total, and of no Always, that went to the rounds of requests which then got no answer.
	Unanswered runfile.Dollars `json:"unanswered"`
	// NoAnswer counts the calls whose answer nobody recorded, so that their output is undercounted.
	NoAnswer int `json:"calls_without_answer"`
	// ToolRounds is the part of Total that follows first rounds.
	ToolRounds runfile.Dollars `json:"tool_rounds"`
	// Shares has the parts of Total whose tokens are recorded, estimated and scripted. It is nil unless Total is above 0.
	Shares map[string]float64 `json:"shares"`
	Cache  Cache              `json:"cache"`
	// Period is nil unless the traffic has times.
	Period *Period `json:"period"`
}

// CostLine adds up one model's calls of one kind.
type CostLine struct {
	Model string `json:"model"`
	// Kind is answer, tool_round, extra, judge, decision, embedding or signal;
	// retry for attempts that failed; discarded for rejected answers.
	Kind         string `json:"kind"`
	Calls        int    `json:"calls"`
	InputTokens  int    `json:"input_tokens"`
	CachedTokens int    `json:"cached_input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// Tokens is recorded, estimated, scripted or mixed.
	Tokens string          `json:"tokens"`
	Cost   runfile.Dollars `json:"cost"`
}

var costKinds = []string{"answer", "tool_round", "extra", "judge", "decision", "embedding", "signal", "retry", "discarded"}

var tokenBases = [...]string{runfile.TokensRecorded, runfile.TokensEstimated, runfile.TokensScripted}

type costSums struct {
	lines    []CostLine
	always   []runfile.ModelCost
	noAnswer int
	// unanswered, toolRounds and byBasis, which follows tokenBases, are parts of the total.
	unanswered float64
	toolRounds float64
	byBasis    [len(tokenBases)]float64
	caches     caches
	period     periodSums
}

func (s *costSums) add(d *runfile.Decision) {
	for i := range d.Calls {
		call := &d.Calls[i]
		if call.Tokens.Basis != "" {
			s.addCall(call)
		}
		if d.Status != simulate.StatusOK && call.Accepted() {
			s.unanswered += call.Cost.Amount
		}
	}
	s.period.add(d)
	for i, always := range d.Always {
		if i == len(s.always) {
			s.always = append(s.always, runfile.ModelCost{Model: always.Model, Cost: runfile.USD(0)})
		}
		s.always[i].Cost = s.always[i].Cost.Plus(always.Cost)
	}
}

func (s *costSums) addCall(call *runfile.Call) {
	kind := string(call.Purpose)
	if call.Error != "" {
		kind = "retry"
	} else if call.Discarded {
		kind = "discarded"
	}
	i := slices.IndexFunc(s.lines, func(line CostLine) bool { return line.Model == call.Model && line.Kind == kind })
	if i < 0 {
		i, s.lines = len(s.lines), append(s.lines, CostLine{Model: call.Model, Kind: kind, Tokens: call.Tokens.Basis, Cost: runfile.USD(0)})
	}
	line := &s.lines[i]
	line.Calls++
	line.InputTokens += call.Tokens.Input
	if call.CacheLost == "" {
		line.CachedTokens += call.Tokens.CachedInput
	}
	line.OutputTokens += call.Tokens.Output
	line.Cost = line.Cost.Plus(call.Cost)
	if line.Tokens != call.Tokens.Basis {
		line.Tokens = "mixed"
	}
	s.noAnswer += one(call.Tokens.NoAnswer && call.ToCandidate())
	if call.Round > 0 {
		s.toolRounds += call.Cost.Amount
	}
	if basis := slices.Index(tokenBases[:], call.Tokens.Basis); basis >= 0 {
		s.byBasis[basis] += call.Cost.Amount
	}
}

func (s *costSums) result(summary *Summary) Cost {
	cost := Cost{ByModel: map[string]runfile.Dollars{}, Always: map[string]runfile.Dollars{}, Lines: append([]CostLine{}, s.lines...), NoAnswer: s.noAnswer}
	slices.SortFunc(cost.Lines, func(a, b CostLine) int {
		order := summary.Run.Candidates
		return cmp.Or(cmp.Compare(slices.Index(costKinds, a.Kind), slices.Index(costKinds, b.Kind)),
			cmp.Compare(slices.Index(order, a.Model), slices.Index(order, b.Model)), cmp.Compare(a.Model, b.Model))
	})
	for model, priced := range summary.Run.Priced {
		cost.ByModel[model] = runfile.Dollars{Known: priced}
	}
	cost.Total.Known = len(cost.Lines) > 0
	for _, line := range cost.Lines {
		// The run lists no embedding model.
		if _, listed := cost.ByModel[line.Model]; !listed {
			cost.ByModel[line.Model] = runfile.USD(0)
		}
		cost.ByModel[line.Model] = cost.ByModel[line.Model].Plus(line.Cost)
		cost.Total = cost.Total.Plus(line.Cost)
	}
	for _, always := range s.always {
		cost.Always[always.Model] = always.Cost
	}
	cost.Cache, cost.Period = s.caches.Cache, s.period.result(cost.Total)
	if cost.Total.Known {
		cost.ToolRounds = runfile.USD(s.toolRounds)
		cost.Unanswered = runfile.USD(s.unanswered)
	}
	if cost.Total.Amount > 0 {
		cost.Shares = map[string]float64{}
		for i, basis := range tokenBases {
			cost.Shares[basis] = math.Round(1e9*s.byBasis[i]/cost.Total.Amount) / 1e9
		}
	}
	return cost
}
