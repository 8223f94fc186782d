package replay

import (
	"errors"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// meter counts the tokens and dollars of one router's calls.
type meter struct {
	counts bool
	prices *price.Table
	agent  *plan.Agent
	// rates has every model that the router can call, with nil for an unpriced one.
	rates map[string]*price.Rate
	// candidates is empty without prices.
	candidates []meteredCandidate
}

type meteredCandidate struct {
	name string
	rate *price.Rate
	// promptTokens estimates what the candidate's bound prompt adds to each call.
	promptTokens int
}

func newMeter(router *plan.Router, options *Options) *meter {
	m := &meter{counts: !options.Reading.UserTextOnly, prices: options.Prices, agent: router.Agent, rates: map[string]*price.Rate{}}
	for _, model := range Models(router) {
		m.rates[model] = options.Prices.Rate(router.Agent, model)
	}
	if options.Prices == nil {
		return m
	}
	for _, name := range router.CandidateNames() {
		var prompt []simulate.Message
		if model := router.Agent.Resource(plan.ChatModel, name); model != nil {
			templates, _ := router.Agent.BoundPrompt(model)
			for _, template := range templates {
				prompt = append(prompt, simulate.NewMessage(simulate.Role(template.Role), template.Content))
			}
		}
		m.candidates = append(m.candidates, meteredCandidate{name, m.rates[name], price.MessageTokens(prompt)})
	}
	return m
}

// rate returns the price of any model, also of one that only a recording names.
func (m *meter) rate(model string) *price.Rate {
	if rate, called := m.rates[model]; called {
		return rate
	}
	return m.prices.Rate(m.agent, model)
}

func recordedTokens(usage *simulate.Usage) runfile.Tokens {
	return runfile.Tokens{Input: usage.Input, Output: usage.Output, CachedInput: usage.CachedInput, CacheWrite: usage.CacheWrite, Basis: runfile.TokensRecorded}
}

func costOf(rate *price.Rate, tokens runfile.Tokens) runfile.Dollars {
	if rate == nil {
		return runfile.Dollars{}
	}
	return runfile.USD(rate.Cost(simulate.Usage{Input: tokens.Input, Output: tokens.Output, CachedInput: tokens.CachedInput, CacheWrite: tokens.CacheWrite})).Rounded()
}

// appendCalls describes steps, leaving out one that ended as unknown before it was made.
func (m *meter) appendCalls(calls []runfile.Call, steps []simulate.Step) []runfile.Call {
	for i := range steps {
		step := &steps[i]
		call := runfile.Call{
			DurableID: step.DurableID, Model: step.Model, Purpose: step.Purpose, Attempt: step.Attempt, Via: runfile.ViaFake,
			Discarded: step.Discarded, WaitMS: milliseconds(step.Wait), LatencyMS: milliseconds(step.Latency),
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
		if step.Err != nil {
			if _, unknown := errors.AsType[*simulate.Unknown](step.Err); unknown && call.Via != runfile.ViaLive {
				continue
			}
			call.Error = step.Err.Error()
		} else if step.Purpose == simulate.ForJudge && step.Origin != simulate.Recorded {
			call.Reply = new(runfile.Preview(simulate.Message{Blocks: step.Reply}.Text()))
		} else if step.Answer != nil && step.Answer.Type == simulate.Predicate {
			call.Probability = &step.Answer.Probability
		}
		if m.counts && call.Via != "" {
			call.Tokens = tokensOf(step)
			call.Cost = costOf(m.rates[step.Model], call.Tokens)
		}
		calls = append(calls, call)
	}
	return calls
}

// tokensOf returns the recorded counts, or else an estimate. Providers do not bill a call that gave no reply.
func tokensOf(step *simulate.Step) runfile.Tokens {
	if step.Usage != nil {
		return recordedTokens(step.Usage)
	}
	tokens := runfile.Tokens{Basis: runfile.TokensEstimated}
	switch {
	case step.Err != nil && step.Reply == nil:
	case step.Question != nil:
		tokens.Input = price.TextTokens(step.Question.Instructions) + price.TextTokens(step.Question.Input)
		for _, option := range step.Question.Options {
			tokens.Input += price.TextTokens(option.Value) + price.TextTokens(option.Description)
		}
	default:
		tokens.Input, tokens.Output = price.InputTokens(step.Messages), price.BlockTokens(step.Reply)
		tokens.NoAnswer = step.Origin == simulate.Placeholder
	}
	return tokens
}

// appendAlways prices the accepted answer at each candidate, with that one's bound prompt.
func (m *meter) appendAlways(always []runfile.ModelCost, d *runfile.Decision) []runfile.ModelCost {
	answer := d.AnswerCall()
	if answer == nil {
		return always
	}
	bare := answer.Tokens.Input
	for i := range m.candidates {
		if m.candidates[i].name == answer.Model {
			bare -= m.candidates[i].promptTokens
		}
	}
	for _, candidate := range m.candidates {
		tokens := answer.Tokens
		// Recorded counts are used as they stand for whichever model answers, so they are here too.
		if tokens.Basis == runfile.TokensEstimated {
			tokens.Input = max(0, bare+candidate.promptTokens)
		}
		always = append(always, runfile.ModelCost{Model: candidate.name, Cost: costOf(candidate.rate, tokens)})
	}
	return always
}
