package replay

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// LoggedModel is what a recording says of a model. Any part may be empty.
type LoggedModel struct {
	// Name is its name in the job's plan.
	Name string
	// ID is the provider's id in the reply, and Asked the id or alias in the request.
	ID, Asked string
}

// Rate returns a model's price and the key that it stands under, or nil.
func (m LoggedModel) Rate(prices *price.Table) (*price.Rate, string) {
	if rate := prices.Written(m.Name); rate != nil {
		return rate, m.Name
	}
	_, bare, _ := strings.Cut(m.ID, "/")
	undated := func(id string) string { return snapshotDate().ReplaceAllString(id, "") }
	keys := []string{m.ID, bare, undated(m.ID), undated(bare), m.Asked}
	switch {
	case m.ID == "":
		keys = []string{m.Name}
	case m.Asked != "" && isVersionOf(m.ID, m.Asked):
		// A plan has the id that was asked for, so a replay prices that one.
		keys = slices.Insert(keys, 0, m.Asked)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	for _, key := range keys {
		if rate := prices.RateOf(key); rate != nil {
			return rate, key
		}
	}
	for _, key := range keys {
		if prefixed := prices.KeyBehindPrefix(key); prefixed != "" {
			return prices.RateOf(prefixed), prefixed
		}
	}
	return nil, ""
}

// PaidCall is a call that a recording shows being billed.
type PaidCall struct {
	Model   LoggedModel
	Purpose simulate.Purpose
	Round   int
	Tokens  runfile.Tokens
	// Free marks a reply that a gateway served from its own cache.
	Free bool
}

// Cost is unknown for a nil rate, unless the call was free.
func (c *PaidCall) Cost(rate *price.Rate) runfile.Dollars { return billOf(rate, c.Tokens, c.Free).cost }

// PaidCalls lists the calls of recorded requests without a plan. They are those that
// priceRecording prices with one, and have the same counts.
type PaidCalls struct {
	Calls []PaidCall
	sizes sizes
}

// StartRecord must come before the turns of each record.
func (p *PaidCalls) StartRecord() { p.sizes.counted = nil }

// Add appends a request's calls. Prompt is the tokens that a bound prompt is known to add.
func (p *PaidCalls) Add(request *simulate.Request, prompt int) {
	p.sizes.request = request
	p.sizes.count()
	recorded := request.Recorded
	if recorded == nil {
		recorded = &simulate.Recording{}
	}
	model := answerer(recorded, request.Target)
	first := p.tokens(0, prompt, recorded.Usage, &recorded.Reply)
	p.Calls = append(p.Calls, PaidCall{Model: model, Purpose: simulate.ForAnswer, Tokens: first, Free: recorded.Free})
	for i := range recorded.Rounds {
		round := &recorded.Rounds[i]
		p.Calls = append(p.Calls, PaidCall{
			Model: model, Purpose: simulate.ForToolRound, Round: i + 1,
			Tokens: p.tokens(i+1, prompt, round.Usage, &round.Reply), Free: round.Free,
		})
	}
	for _, other := range recorded.OtherCalls {
		if !other.Failed && other.Usage != nil {
			p.addExtra(other.Model, other.Round, recordedTokens(other.Usage))
		}
	}
	if len(recorded.Events) > 0 {
		p.addChoice(recorded, prompt)
		p.addDiscarded(recorded, first)
	}
}

func answerer(recorded *simulate.Recording, target string) LoggedModel {
	if len(recorded.Events) > 0 {
		target = recorded.Events[0].SelectedModel
	}
	return LoggedModel{
		Name:  cmp.Or(recorded.FinalModel, target),
		ID:    cmp.Or(recorded.ProviderModel, recorded.RequestedModel),
		Asked: recorded.RequestedModel,
	}
}

// tokens counts one token for an answer that was not recorded, as a replay's placeholder has.
func (p *PaidCalls) tokens(round, prompt int, usage *simulate.Usage, reply *simulate.Message) runfile.Tokens {
	if usage != nil {
		return recordedTokens(usage)
	}
	tokens := runfile.Tokens{Basis: runfile.TokensEstimated, Input: p.sizes.input(round, prompt)}
	if reply.Role == "" || reply.Cut != "" && len(reply.Blocks) == 0 {
		tokens.Output, tokens.NoAnswer = 1, true
	} else {
		tokens.Output = price.BlockTokens(reply.Blocks)
	}
	return tokens
}

func (p *PaidCalls) addExtra(name string, round int, tokens runfile.Tokens) {
	model := LoggedModel{Name: name}
	p.Calls = append(p.Calls, PaidCall{Model: model, Purpose: runfile.ForExtra, Round: round, Tokens: tokens})
}

// addChoice adds the call to the judge or decision model behind a logged decision.
func (p *PaidCalls) addChoice(recorded *simulate.Recording, prompt int) {
	event := &recorded.Events[0]
	if strings.HasPrefix(event.Reason, "judge call failed") || event.Reason == nothingToDecideOn {
		return
	}
	chooser, tokens, asked := loggedChoice(event)
	if !asked {
		return
	}
	if tokens.Basis == "" {
		tokens = p.tokens(0, prompt, nil, new(simulate.NewMessage(simulate.Assistant, event.SelectedModel)))
	}
	model := LoggedModel{Name: chooser, ID: recorded.JudgeProviderModel}
	p.Calls = append(p.Calls, PaidCall{Model: model, Purpose: simulate.ForJudge, Tokens: tokens})
}

// addDiscarded adds the answers that escalation rejected.
func (p *PaidCalls) addDiscarded(recorded *simulate.Recording, accepted runfile.Tokens) {
	for _, event := range recorded.Events[1:] {
		from, hop := event.Metadata["escalated_from"].(string)
		if !hop {
			continue
		}
		tokens := accepted
		if _, usage := recorded.Rejection(from); usage != nil {
			tokens = recordedTokens(usage)
		}
		p.addExtra(from, 0, tokens)
	}
}
