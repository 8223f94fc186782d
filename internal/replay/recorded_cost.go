package replay

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// priceRecording sets what a recording shows being spent: on each round's answer,
// on the call that chose its model, and on answers that were not used.
func (m *meter) priceRecording(baseline *runfile.Baseline, d *runfile.Decision, input *sizes) {
	if m.prices == nil {
		return
	}
	recorded := cmp.Or(input.request.Recorded, &simulate.Recording{})
	// A router's log shows the job itself sending the request to that model.
	sameRoute := len(recorded.Events) > 0 && d.SelectedModel == baseline.SelectedModel
	baseline.Unlike = cmp.Or(unlikeRecording(recorded, d), unlikeText(d, sameRoute))
	if baseline.Unlike != "" {
		return
	}
	// An outage is not the plan's doing. Unless the replay has one too, it is left out on both sides.
	answerer := string(cmp.Or(baseline.FinalModel, baseline.SelectedModel))
	model := answerer
	for _, event := range recorded.Events {
		if event.Source != simulate.FromFallback && !d.FallbackAttempted {
			model = event.SelectedModel
		}
	}
	rate := m.rate(model)
	if model == answerer {
		rate = m.recordedRate(model, recorded)
	}

	first, later := m.answerCosts(model, rate, recorded, d, input)
	for _, other := range recorded.OtherCalls {
		if other.Failed || other.Usage == nil {
			continue
		}
		otherRate := rate
		if other.Model != recorded.FinalModel {
			otherRate = m.rate(other.Model)
		}
		cost := costOf(otherRate, recordedTokens(other.Usage))
		if other.Round == 0 {
			first = first.Plus(cost)
		} else {
			later = later.Plus(cost)
		}
	}
	if len(recorded.Events) > 0 {
		first = first.Plus(m.routingCost(recorded, d, input))
	}
	baseline.Cost = first.Plus(later).Rounded()
	baseline.ToolRoundCost = later.Rounded().Amount
	if baseline.Cost.Known {
		baseline.Calls = cacheVisits(model, rate, recorded, d)
	}
}

// cacheVisits lists a recording's answers, so that the summary can hold its prompt cache to
// the same rule as the plan's. Else a pause would make an unchanged plan look dearer.
func cacheVisits(model string, rate *price.Rate, recorded *simulate.Recording, d *runfile.Decision) []runfile.Call {
	isCached := func(usage *simulate.Usage) bool { return usage != nil && usage.CachedInput > 0 }
	inRounds := slices.ContainsFunc(recorded.Rounds, func(round simulate.Round) bool { return isCached(round.Usage) })
	if d.Conversation == "" && !isCached(recorded.Usage) && !inRounds {
		return nil
	}
	calls := make([]runfile.Call, 0, 1+len(recorded.Rounds))
	add := func(call runfile.Call, usage *simulate.Usage) {
		call.Model, call.Attempt, call.Via = model, 1, runfile.ViaFake
		// A call without counts has no discount, but warms the cache like any other.
		if usage != nil {
			call.Tokens = recordedTokens(usage)
			billed := billOf(rate, call.Tokens, call.Free)
			call.Cost, call.CacheDiscount = billed.cost, billed.discount
		}
		calls = append(calls, call)
	}
	add(runfile.Call{Purpose: simulate.ForAnswer, Free: recorded.Free}, recorded.Usage)
	for i := range recorded.Rounds {
		round := &recorded.Rounds[i]
		call := runfile.Call{Purpose: simulate.ForToolRound, Round: i + 1, TimeMS: unixMS(round.Time), Free: round.Free}
		add(call, round.Usage)
	}
	return calls
}

func costOf(rate *price.Rate, tokens runfile.Tokens) runfile.Dollars {
	return billOf(rate, tokens, false).cost
}

// answerCosts prices the first round's answer and those of the tool rounds. Where
// the recording has no counts, it takes those of the replay's call.
func (m *meter) answerCosts(
	model string, rate *price.Rate, recorded *simulate.Recording, d *runfile.Decision, input *sizes,
) (first, later runfile.Dollars) {
	prompt := m.promptTokens(model, input.request)
	replayed := d.Calls
	roundCost := func(round int, usage *simulate.Usage, free bool) runfile.Dollars {
		if usage != nil {
			return billOf(rate, recordedTokens(usage), free).cost
		}
		i := slices.IndexFunc(replayed, func(call runfile.Call) bool { return call.Round == round && call.Accepted() })
		if i < 0 || d.Status != simulate.StatusOK {
			return runfile.Dollars{}
		}
		replayed = replayed[i:]
		return billOf(rate, tokensAt(&replayed[0], prompt, input), free).cost
	}
	first, later = roundCost(0, recorded.Usage, recorded.Free), runfile.USD(0)
	for i := range recorded.Rounds {
		later = later.Plus(roundCost(i+1, recorded.Rounds[i].Usage, recorded.Rounds[i].Free))
	}
	return first, later
}

// routingCost prices what a log shows a router spending: its choice, its signals, and the answers that they rejected.
func (m *meter) routingCost(recorded *simulate.Recording, d *runfile.Decision, input *sizes) runfile.Dollars {
	cost := m.choiceCost(&recorded.Events[0], d)
	for _, event := range recorded.Events[1:] {
		if from, hop := event.Metadata["escalated_from"].(string); hop {
			_, usage := recorded.Rejection(from)
			rejected := simulate.Recording{Usage: cmp.Or(usage, recorded.Usage)}
			discarded, _ := m.answerCosts(from, m.rate(from), &rejected, d, input)
			cost = cost.Plus(discarded)
		}
	}
	// A log holds no counts for signals, so the replay's estimates stand.
	return cost.Plus(loggedCost(d, simulate.ForSignal))
}

// recordedRate returns the price of the model that a recording shows behind a
// name. The plan may since have put another there.
func (m *meter) recordedRate(name string, recorded *simulate.Recording) *price.Rate {
	agent := m.Router.Agent
	declared := agent.Resource(plan.ChatModel, name)
	// An Azure deployment's name does not tell its model.
	if declared == nil || declared.Provider == "azure_openai" || recorded.ProviderModel == "" {
		return m.rate(name)
	}
	id := agent.ModelID(declared)
	if id == "" || isVersionOf(recorded.ProviderModel, id) || isVersionOf(recorded.RequestedModel, id) {
		return m.rate(name)
	}
	undated := snapshotDate().ReplaceAllString(recorded.ProviderModel, "")
	return cmp.Or(m.prices.RateAs(agent, name, recorded.ProviderModel), m.prices.RateAs(agent, name, undated))
}

var versionSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-@]\d{3}.*|[-:]latest)$`) })

// isVersionOf reports whether a reply's model id is the one asked for, perhaps
// after a gateway's prefix, or with a version in place of "latest".
func isVersionOf(replied, asked string) bool {
	asked = strings.TrimSuffix(strings.TrimSuffix(path.Base(asked), "-latest"), ":latest")
	version, found := strings.CutPrefix(path.Base(replied), asked)
	return found && (version == "" || versionSuffix().MatchString(version))
}

// chooserKeys are where a routing event names the model that chose, and its input and output tokens.
var chooserKeys = [][3]string{
	{"judge_model", "judge_prompt_tokens", "judge_completion_tokens"},
	{"decision_model", "decision_input_tokens", "decision_output_tokens"},
}

// nothingToDecideOn is the reason of a decision for which no call was made.
const nothingToDecideOn = "request carries no text for the decision model"

// loggedChoice returns the judge or decision model that a routing event names, if any,
// and its tokens, which have no Basis unless both counts are logged.
func loggedChoice(event *simulate.Event) (chooser string, tokens runfile.Tokens, asked bool) {
	for _, keys := range chooserKeys {
		if chooser, asked = event.Metadata[keys[0]].(string); !asked {
			continue
		}
		input, hasInput := number(event.Metadata[keys[1]])
		output, hasOutput := number(event.Metadata[keys[2]])
		if hasInput && hasOutput {
			tokens = runfile.Tokens{Basis: runfile.TokensRecorded, Input: int(input), Output: int(output)}
		}
		break
	}
	return chooser, tokens, asked
}

// choiceCost prices the call to the judge or decision model behind a logged decision.
func (m *meter) choiceCost(event *simulate.Event, d *runfile.Decision) runfile.Dollars {
	chooser, tokens, asked := loggedChoice(event)
	switch {
	case !asked:
	case tokens.Basis != "":
		return costOf(m.rate(chooser), tokens)
	case d.Basis == simulate.BasisRecorded:
		return loggedCost(d, simulate.ForJudge).Plus(loggedCost(d, simulate.ForDecision))
	case event.Reason != nothingToDecideOn:
		return runfile.Dollars{}
	}
	return runfile.USD(0)
}

// loggedCost adds up the calls for one purpose that were answered from the log.
func loggedCost(d *runfile.Decision, purpose simulate.Purpose) runfile.Dollars {
	total := runfile.USD(0)
	for i := range d.Calls {
		if call := &d.Calls[i]; call.Logged && call.Purpose == purpose {
			total = total.Plus(call.Cost)
		}
	}
	return total
}

func number(value any) (float64, bool) {
	float, ok := value.(float64)
	return float, ok
}
