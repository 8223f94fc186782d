package transcript

import (
	"encoding/json"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// graded reads a line of routerctl grade, which is one request however many turns it holds.
func (d *decoder) graded(record value, tokens map[string]simulate.Usage) error {
	if err := d.messageList(record, "messages"); err != nil {
		return err
	}
	about := d.about(record)
	request := simulate.Request{ID: about.id, Conversation: record.Get("conversation").Text()}
	request.Messages = d.takeMessages()
	for _, message := range request.Messages {
		if message.Role == simulate.User {
			request.Turn++
		}
	}
	request.PromptArgs = promptArgs(record)
	d.call(request, about.fields)

	added := &d.records[len(d.records)-1]
	added.Tokens = tokens
	added.OpensConversation = record.Get("continues").Raw() != "true"
	added.Caveat = gradedCaveat(record)
	added.Weight = positive(record.Get("weight"), 1e12)
	added.MovedShare = positive(record.Get("moved_share"), 1)
	for _, counts := range record.Get("tokens").Members() {
		added.TokensEstimated = added.TokensEstimated || counts.Get("estimated").Raw() == "true"
	}
	return nil
}

// positive returns a number above 0 and up to a limit, and 0 for anything else.
func positive(number value, limit float64) float64 {
	n, isNumber := number.Float()
	if !isNumber || n <= 0 || n > limit {
		return 0
	}
	return n
}

func gradedCaveat(record value) string {
	caveat := sampleCaveats[record.Get("sample").Name()]
	if record.Get("grader").IsSet() {
		caveat = "The scores are model-labelled, and 0.5 is as good as the reference model. " + caveat
	}
	return strings.TrimSpace(caveat)
}

// promptArgs returns the prompt arguments beside a list of messages, or nil.
func promptArgs(record value) (args map[string]any) {
	for name, arg := range record.Get("prompt_args").Members() {
		if args == nil {
			args = map[string]any{}
		}
		if arg.Kind() <= jsonscan.Null || arg.Kind() == jsonscan.String {
			args[jsonscan.Valid(name)] = uncut(arg)
		} else {
			args[jsonscan.Valid(name)] = json.RawMessage(arg.Text())
		}
	}
	return args
}

// sampleCaveats are for the samples whose plain mean is not that of all traffic.
var sampleCaveats = map[string]string{
	"moved": "These are only requests that move between two plans, so their cost and quality " +
		"are not those of all traffic.",
	"thinned": "This sample has less than their share of long conversations. Mean scores weigh them back; " +
		"counts, costs, the sweep and learn take each line once.",
}

// gradedTokens reads the counts that routerctl grade writes beside a request's
// scores. It returns nil for any other record.
func gradedTokens(record value) map[string]simulate.Usage {
	byModel := record.Get("tokens")
	if byModel.Kind() != jsonscan.Object || record.Get("scores").Kind() != jsonscan.Object {
		return nil
	}
	const most = 1 << 40
	tokens := map[string]simulate.Usage{}
	for model, counts := range byModel.Members() {
		if counts.IsSet() && counts.Kind() != jsonscan.Object {
			return nil
		}
		input, hasInput := counts.Get("input").Float()
		output, hasOutput := counts.Get("output").Float()
		if hasInput && hasOutput && min(input, output) >= 0 && max(input, output) <= most {
			tokens[strings.Clone(model)] = simulate.Usage{Input: int(input), Output: int(output)}
		}
	}
	return tokens
}
