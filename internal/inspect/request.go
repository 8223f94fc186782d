package inspect

import (
	"strings"
	"unicode/utf8"

	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// part is what a worker found out about the requests of a few records.
type part struct {
	requests []request
	paid     replay.PaidCalls
}

// request lasts as long as its record.
type request struct {
	*simulate.Request
	// seen is the text that a rule sees. payload is the same, unless textIn names a prompt argument.
	seen, payload string
	characters    int
	textIn        string
	// cut says why text is missing, and how to keep it.
	cut   string
	calls []replay.PaidCall
}

func measure(records []transcript.Record, into *part) {
	into.requests = into.requests[:0]
	paid := &into.paid
	paid.Calls = paid.Calls[:0]
	for i := range records {
		paid.StartRecord()
		for j := range records[i].Requests {
			r := request{Request: &records[i].Requests[j]}
			prompt := r.findText()
			r.characters = utf8.RuneCountInString(r.payload)
			first := len(paid.Calls)
			paid.Add(r.Request, prompt)
			r.calls = paid.Calls[first:]
			into.requests = append(into.requests, r)
		}
	}
}

// findText says where the text lives. If that is a prompt argument, it returns the
// tokens that the arguments add to a call, in a prompt whose own words are not known.
func (r *request) findText() (prompt int) {
	var lost simulate.Loss
	if r.Lost != nil {
		lost = *r.Lost
	}
	if lost.Newest != "" {
		r.textIn, r.cut = InCut, lost.Newest
		return 0
	}
	message := r.LastUserMessage()
	r.seen = message.Text()
	r.payload = r.seen
	switch {
	case message.Cut != "":
		r.textIn, r.cut = InCut, message.Cut
		return 0
	case strings.TrimSpace(r.seen) != "":
		r.textIn = InUserMessage
		return 0
	}
	prompt = r.findArgument()
	if lost.Args != "" {
		r.textIn, r.cut = InCut, lost.Args
	}
	return prompt
}

// findArgument takes the longest prompt argument for the text.
func (r *request) findArgument() (prompt int) {
	name, text := replay.LongestArgument(r.Request)
	r.textIn, r.payload = InNone, text
	if text != "" {
		r.textIn = InPromptArg + name
	}
	for _, argument := range r.PromptArgs {
		prompt += price.TextTokens(replay.ArgumentText(argument))
	}
	if prompt > 0 {
		prompt += price.MessageTokens(make([]simulate.Message, 1))
	}
	return prompt
}
