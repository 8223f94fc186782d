package replay

import (
	"context"
	"slices"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
	"routerctl/simulate"
)

// Explanation is one request, step by step: the document of explain --format json.
type Explanation struct {
	FormatVersion int    `json:"format_version"`
	Flink         string `json:"flink"`
	Router        string `json:"router"`
	runfile.Outcome
	// Subject is the text that rules read.
	Subject string      `json:"subject"`
	Rules   []RuleTried `json:"rules"`
	// Terms is set for a classifier that decided.
	Terms *Terms `json:"terms,omitzero"`
	// Input is what the judge or decision model was sent, and Dropped what max_context_chars kept from it.
	Input      []Shown  `json:"input"`
	Dropped    []Shown  `json:"dropped"`
	DurableIDs []string `json:"durable_ids"`
	Caveats    []string `json:"caveats"`
	// Abstention says why a strategy that gave no reason abstained.
	Abstention string `json:"-"`
}

// Terms are the parts of a request that did most to put a classifier's first candidate above its second.
type Terms struct {
	For       string                 `json:"for"`
	Against   string                 `json:"against"`
	Strongest []classifier.Influence `json:"strongest"`
}

func termsOf(model *classifier.Model, request *simulate.Request) *Terms {
	const shown = 10
	input := classifier.NewInput(request.LastUserMessage().Text(), request.PromptArgs, len(request.Messages))
	decision := model.Decide(input)
	return &Terms{
		For:       model.Candidates[decision.Best].Name,
		Against:   model.Candidates[decision.Next].Name,
		Strongest: model.Explain(input, decision, shown),
	}
}

// RuleTried is what one rule made of the subject. Start and End are byte offsets, or -1.
type RuleTried struct {
	runfile.Rule
	Outcome RuleOutcome `json:"outcome"`
	Start   int         `json:"start"`
	End     int         `json:"end"`
	Error   string      `json:"error,omitempty"`
}

// RuleOutcome is how a rule fared.
type RuleOutcome string

// The outcomes of a rule. A shadowed one matches, after an earlier one that does or might.
const (
	RuleWins     RuleOutcome = "wins"
	RuleShadowed RuleOutcome = "shadowed"
	RuleMisses   RuleOutcome = "no match"
	RuleUnknown  RuleOutcome = "unknown"
)

// Shown is a message as text, with a mark in place of each block that is not text.
type Shown struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Explain routes one request. Prices may be nil.
func Explain(ctx context.Context, side *Side, prices *price.Table, request simulate.Request) (*Explanation, error) {
	request.Target = ""
	result, trace, err := side.Simulator.Explain(ctx, request)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		FormatVersion: runfile.FormatVersion, Flink: side.Flink, Router: side.Router.Path(), Subject: trace.Subject,
		DurableIDs: result.DurableIDs(), Caveats: side.Caveats, Dropped: shown(trace.Dropped),
	}
	describe(&e.Outcome, &result, &request)
	e.Abstention = summary.SilentAbstention(side.Router.Strategy.Type, len(side.Router.Strategy.Rules))
	if len(side.Router.Strategy.Rules) > 0 && trace.Subject == "" {
		e.Abstention = summary.NoUserText + ", so no rule was tried"
	}
	input := sizes{request: &request}
	input.count()
	e.Calls = newMeter(side, prices, true).appendCalls(nil, &result, &input)
	if e.ToolRounds > 0 {
		live := slices.ContainsFunc(e.Calls, func(call runfile.Call) bool {
			return call.Via == runfile.ViaLive || call.Via == runfile.ViaJournal
		})
		e.Caveats = slices.Concat(e.Caveats, summary.RoundCaveats(live, summary.HasEstimates(e.Calls)))
	}
	for _, rule := range trace.Rules {
		tried := RuleTried{
			Rule:    runfile.Rule{Model: rule.Model, Pattern: rule.Pattern},
			Outcome: RuleMisses,
			Start:   rule.Start,
			End:     rule.End,
		}
		switch {
		case result.InitialSource == simulate.FromStrategy && rule.Model == result.SelectedModel:
			tried.Outcome = RuleWins
		case rule.Err != nil:
			tried.Outcome, tried.Error = RuleUnknown, rule.Err.Error()
		case rule.Start >= 0:
			tried.Outcome = RuleShadowed
		}
		e.Rules = append(e.Rules, tried)
	}
	if side.Classifier != nil && result.SelectedModel != "" {
		e.Terms = termsOf(side.Classifier, &request)
	}
	if result.DecisionSteps > 0 {
		step := &result.Steps[0]
		if e.Input = shown(step.Messages); step.Question != nil {
			e.Input = []Shown{{"instructions", step.Question.Instructions}}
			for _, option := range step.Question.Options {
				e.Input = append(e.Input, Shown{"option", option.Value + ": " + option.Description})
			}
			e.Input = append(e.Input, Shown{"input", step.Question.Input})
		}
	}
	return e, nil
}

func shown(messages []simulate.Message) (all []Shown) {
	for _, message := range messages {
		var text strings.Builder
		for _, block := range message.Blocks {
			if block.Type == simulate.TextBlock {
				text.WriteString(block.Text)
			} else {
				text.WriteString("[" + string(block.Type) + "]")
			}
		}
		all = append(all, Shown{string(message.Role), text.String()})
	}
	return all
}
