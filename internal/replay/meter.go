package replay

import (
	"errors"
	"time"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// meter counts the tokens and dollars of one router's calls.
type meter struct {
	*Side
	counts bool
	prices *price.Table
	// rates has every model that the router can call, with nil for an unpriced one.
	rates      map[string]*price.Rate
	candidates []candidate
}

type candidate struct {
	name string
	rate *price.Rate
	// prompt is the tokens of its bound prompt, with the placeholders unfilled.
	prompt int
}

func newMeter(side *Side, prices *price.Table, counts bool) *meter {
	m := &meter{Side: side, counts: counts, prices: prices, rates: map[string]*price.Rate{}}
	for _, model := range Models(side.Router) {
		m.rates[model] = prices.Rate(side.Router.Agent, model)
	}
	for _, name := range side.Router.CandidateNames() {
		prompt := price.MessageTokens(side.Simulator.Prompt(name, &simulate.Request{}))
		m.candidates = append(m.candidates, candidate{name, m.rates[name], prompt})
	}
	return m
}

// rate returns the price of any model, also of one that only a recording names.
func (m *meter) rate(model string) *price.Rate {
	if rate, called := m.rates[model]; called {
		return rate
	}
	return m.prices.Rate(m.Router.Agent, model)
}

// promptTokens estimates what a candidate's bound prompt adds to each call of a request.
func (m *meter) promptTokens(model string, request *simulate.Request) int {
	for i := range m.candidates {
		if m.candidates[i].name == model {
			return m.promptOf(&m.candidates[i], request)
		}
	}
	return 0
}

func (m *meter) promptOf(c *candidate, request *simulate.Request) int {
	if c.prompt == 0 || len(request.PromptArgs) == 0 {
		return c.prompt
	}
	return price.MessageTokens(m.Simulator.Prompt(c.name, request))
}

func recordedTokens(usage *simulate.Usage) runfile.Tokens {
	return runfile.Tokens{
		Input: usage.Input, Output: usage.Output, Reasoning: usage.Reasoning,
		CachedInput: usage.CachedInput, CacheWrite: usage.CacheWrite, CacheWriteHour: usage.CacheWriteHour,
		Basis: runfile.TokensRecorded,
	}
}

// bill is what a call costs, and how much more it would with a cold cache.
type bill struct {
	cost     runfile.Dollars
	discount float64
}

func usageOf(tokens *runfile.Tokens) simulate.Usage {
	return simulate.Usage{
		Input: tokens.Input, Output: tokens.Output, Reasoning: tokens.Reasoning,
		CachedInput: tokens.CachedInput, CacheWrite: tokens.CacheWrite, CacheWriteHour: tokens.CacheWriteHour,
	}
}

func billOf(rate *price.Rate, tokens runfile.Tokens, free bool) bill {
	return billUsage(rate, usageOf(&tokens), free)
}

func billUsage(rate *price.Rate, usage simulate.Usage, free bool) bill {
	if free {
		return bill{cost: runfile.USD(0)}
	}
	if rate == nil {
		return bill{}
	}
	warm := rate.Cost(usage)
	billed := bill{cost: runfile.USD(warm).Rounded()}
	if usage.CachedInput > 0 {
		usage.CachedInput = 0
		billed.discount = runfile.USD(rate.Cost(usage) - warm).Rounded().Amount
	}
	return billed
}

// appendCalls describes a result's calls, leaving out one that ended as unknown before it was made.
func (m *meter) appendCalls(calls []runfile.Call, result *simulate.Result, input *sizes) []runfile.Call {
	for i := range result.Steps {
		step := &result.Steps[i]
		if _, unknown := errors.AsType[*simulate.Unknown](step.Err); unknown && step.Origin != simulate.Live {
			continue
		}
		calls = append(calls, callOf(step))
		call := &calls[len(calls)-1]
		if !m.counts || call.Via == "" {
			continue
		}
		call.Tokens = m.tokensOf(step, input)
		m.charge(call)
		if step.Round > 0 {
			call.TimeMS = unixMS(input.request.Recorded.Rounds[step.Round-1].Time)
		}
	}
	if m.counts && result.Status == simulate.StatusOK {
		calls = m.appendExtras(calls, result.FinalModel, input.request.Recorded)
	}
	return calls
}

func callOf(step *simulate.Step) runfile.Call {
	call := runfile.Call{
		DurableID: step.DurableID, Model: step.Model, Purpose: step.Purpose, Round: step.Round, Attempt: step.Attempt,
		Via: runfile.ViaFake, Discarded: step.Discarded, Free: step.Free,
		WaitMS: milliseconds(step.Wait), LatencyMS: milliseconds(step.Latency),
	}
	switch step.Origin {
	case simulate.Live:
		call.Via = runfile.ViaLive
	case simulate.Journal:
		call.Via = runfile.ViaJournal
	case simulate.Recorded:
		call.Logged = true
	case "":
		call.Via, call.Cost = "", runfile.USD(0)
	}
	switch {
	case step.Err != nil:
		call.Error = step.Err.Error()
	case step.Purpose == simulate.ForJudge && step.Origin != simulate.Recorded:
		call.Reply = new(runfile.Preview(simulate.Message{Blocks: step.Reply}.Text()))
	case step.Answer != nil && step.Answer.Type == simulate.Predicate:
		call.Probability = &step.Answer.Probability
	}
	return call
}

// charge sets a call's cost as if the cache were warm. The summary, which sees
// the calls of a conversation in order, takes the discount back where it is not.
func (m *meter) charge(call *runfile.Call) {
	billed := billOf(m.rates[call.Model], call.Tokens, call.Free)
	call.Cost = billed.cost
	if followsRecording(call) {
		call.CacheDiscount = billed.discount
	}
}

// followsRecording reports whether a call's cached tokens are a recording's, and not those that its own model reported.
func followsRecording(call *runfile.Call) bool {
	return call.ToCandidate() && call.Via == runfile.ViaFake
}

// appendExtras repeats the further calls that a log shows its answering model being paid for.
func (m *meter) appendExtras(calls []runfile.Call, model string, recorded *simulate.Recording) []runfile.Call {
	if recorded == nil {
		return calls
	}
	for _, other := range recorded.OtherCalls {
		if other.Usage != nil && !other.Failed && other.Model == recorded.FinalModel {
			calls = append(calls, runfile.Call{
				Model: model, Purpose: runfile.ForExtra, Round: other.Round, Attempt: 1,
				Via: runfile.ViaFake, Tokens: recordedTokens(other.Usage), Logged: true,
			})
			m.charge(&calls[len(calls)-1])
		}
	}
	return calls
}

// tokensOf returns the known counts, or else an estimate. Providers do not bill a call that gave no reply.
func (m *meter) tokensOf(step *simulate.Step, input *sizes) runfile.Tokens {
	isReal := step.Origin == simulate.Live || step.Origin == simulate.Journal
	if own, graded := input.graded[step.Model]; graded && step.Purpose == simulate.ForAnswer && step.Err == nil && !isReal {
		tokens := recordedTokens(&own)
		if input.gradedEstimated {
			tokens.Basis = runfile.TokensEstimated
		}
		return tokens
	}
	if step.Usage != nil {
		tokens := recordedTokens(step.Usage)
		if step.ScriptedUsage {
			tokens.Basis = runfile.TokensScripted
		}
		return tokens
	}
	tokens := runfile.Tokens{Basis: runfile.TokensEstimated}
	if step.Err != nil && step.Reply == nil {
		return tokens
	}
	if step.Purpose == simulate.ForAnswer || step.Purpose == simulate.ForToolRound {
		tokens.Input = input.input(step.Round, m.promptTokens(step.Model, input.request))
	} else {
		tokens.Input = chooserInput(step)
	}
	tokens.Output = price.BlockTokens(step.Reply)
	tokens.NoAnswer = step.Origin == simulate.Placeholder
	return tokens
}

// tokensAt returns an accepted call's tokens had it gone to a model with a bound prompt of another size.
// Known counts stand for whichever model answers.
func tokensAt(call *runfile.Call, prompt int, input *sizes) runfile.Tokens {
	tokens := call.Tokens
	if tokens.Basis == runfile.TokensEstimated {
		tokens.Input = input.input(call.Round, prompt)
	}
	return tokens
}

// unixMS is 0 for a time that is not known.
func unixMS(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMilli()
}
