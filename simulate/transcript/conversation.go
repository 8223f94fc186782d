package transcript

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// dialogue is what a data set's record says besides its messages.
type dialogue struct {
	id, model, tools string
	// time is when the conversation began, if the record says.
	time   time.Time
	lost   *simulate.Loss
	fields []string
	args   map[string]any
}

// conversation makes a request of each user message. They share one slice of messages.
func (d *decoder) conversation(about dialogue) {
	turns, last := 0, 0
	for i := range d.drafts {
		if d.drafts[i].Role == simulate.User {
			turns, last = turns+1, i
		}
	}
	if turns == 0 && about.args != nil {
		// A bound prompt makes the user's message of them.
		request := simulate.Request{ID: about.id, Time: about.time, Messages: d.takeMessages(), PromptArgs: about.args}
		d.call(request, about.fields)
		return
	}
	if turns == 0 {
		d.add(Record{Skipped: "no user message", Fields: about.fields})
		return
	}
	count, first := turns, 0
	if d.LastTurn {
		count, first = 1, last
	}
	var messages []simulate.Message
	if d.UserTextOnly {
		messages = d.messages.take(count)[:0]
	} else {
		messages = d.finishDrafts()
	}
	requests := d.requests.take(count)[:0]
	for i := first; i <= last; i++ {
		if d.drafts[i].Role != simulate.User {
			continue
		}
		sent := i + 1
		if d.UserTextOnly {
			messages = append(messages, d.finish(&d.drafts[i]))
			sent = len(messages)
		}
		requests = requests[:len(requests)+1]
		request := &requests[len(requests)-1]
		request.ID, request.Turn = about.id, turns-count+len(requests)
		request.Lost, request.Tools = about.lost, about.tools
		request.Time = about.time
		request.PromptArgs = about.args
		request.Messages = messages[:sent:sent]
		request.Recorded = d.aftermath(messages, i+1, about.model)
	}
	d.add(Record{Requests: requests, Fields: about.fields})
}

// aftermath records the turn whose answer starts at the given draft, or returns nil.
func (d *decoder) aftermath(messages []simulate.Message, start int, model string) *simulate.Recording {
	rounds := 0
	d.eachRound(start, func(_, _ int) { rounds++ })
	answered := !d.UserTextOnly && start < len(messages) && messages[start].Role == simulate.Assistant
	if !answered && rounds == 0 && model == "" {
		return nil
	}
	recorded := &d.recordings.take(1)[0]
	recorded.RequestedModel, recorded.Rounds = model, d.rounds.take(rounds)
	if answered {
		recorded.Reply = messages[start]
	}
	if !d.UserTextOnly {
		rest := recorded.Rounds
		d.eachRound(start, func(before, reply int) {
			rest[0].Added, rest[0].Reply = messages[before:reply:reply], messages[reply]
			rest = rest[1:]
		})
	}
	return recorded
}

// eachRound visits each assistant message that follows tool results, up to the
// next user message. It gives its place, and that of the call before it.
func (d *decoder) eachRound(start int, visit func(before, reply int)) {
	before, results := -1, false
	for i := start; i < len(d.drafts); i++ {
		switch role := d.drafts[i].Role; {
		case role == simulate.User:
			return
		case role == simulate.Tool:
			results = before >= 0
		case role == simulate.Assistant && results:
			visit(before, i)
			before, results = i, false
		case role == simulate.Assistant && before < 0:
			before = i
		}
	}
}

// tools returns the tool definitions in a request's body.
func (d *decoder) tools(body value) string {
	if d.UserTextOnly {
		return ""
	}
	settings := body.First("toolConfig", "config")
	return d.toolList(body.First("tools", "functions").Or(settings.Get("tools")))
}

// toolList leaves out white space, so that a file's layout does not change its cost.
func (d *decoder) toolList(list value) string {
	if d.UserTextOnly {
		return ""
	}
	if list = list.Inner(); list.Kind() != jsonscan.Array || isEmpty(list) {
		return ""
	}
	if last := &d.lastTools; list.Raw() != last.raw {
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(list.Raw())) // it has been parsed
		last.raw, last.compact = strings.Clone(list.Raw()), jsonscan.Valid(compact.String())
	}
	return d.lastTools.compact
}
