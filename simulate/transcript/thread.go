package transcript

import (
	"cmp"
	"slices"

	"routerctl/simulate"
)

// thread is a conversation that was gathered from records of one message each.
type thread struct {
	// messages are the records, in the order in which they were said.
	messages []string
	// lastOnly is true where each user turn is a record of its own, and
	// continued for each such record but the conversation's first.
	lastOnly, continued bool
}

// decode reads a thread. Each request has the id and time of its own message.
func (l *messageLayout) decode(d *decoder, p piece) error {
	d.format = cmp.Or(d.format, otherJSON)
	about := dialogue{}
	// A record's values last only until the parser's next one.
	var turns []simulate.Request
	conversation := ""
	for _, text := range p.thread.messages {
		record, err := d.parser.Parse(text)
		if err != nil {
			return err
		}
		before := len(d.drafts)
		if err := l.addMessage(d, record, l.role(record)); err != nil {
			return err
		}
		conversation = l.field(record, l.conversation).Text()
		asked := len(turns)
		for i := before; i < len(d.drafts); i++ {
			d.drafts[i].Message, d.drafts[i].text = d.finish(&d.drafts[i]), value{}
			if d.drafts[i].Role == simulate.User {
				id := cmp.Or(l.field(record, l.id).Text(), conversation)
				turns = append(turns, simulate.Request{ID: id, Time: timeOf(l.field(record, l.time))})
			}
		}
		about.fields = d.turnFields(about.fields, record, len(turns) > asked)
	}
	d.conversation(about)
	record := &d.records[len(d.records)-1]
	if p.thread.lastOnly {
		record.keepLastRequest()
	}
	record.OpensConversation = record.OpensConversation && !p.thread.continued
	for i := range record.Requests {
		request := &record.Requests[i]
		own := &turns[request.Turn-1]
		request.ID, request.Time, request.Conversation = own.ID, own.Time, conversation
	}
	return nil
}

// turnFields returns the fields of a turn: those of the user's message, or
// where that has none, those of the answer, which is where ratings are kept.
func (d *decoder) turnFields(sofar []string, record value, opens bool) []string {
	others := slices.Clone(d.others)
	fields := d.fields(record)
	if opens || sofar == nil && len(d.Fields) > 0 {
		return fields
	}
	for i := range sofar {
		sofar[i] = cmp.Or(sofar[i], fields[i])
	}
	others, d.others = d.others, others
	for _, field := range others {
		d.addOther(field.Name, field.Value)
	}
	return sofar
}

// field is lookup for a name that may be empty.
func (l *messageLayout) field(record value, name string) value {
	if name == "" {
		return value{}
	}
	return lookup(record, name)
}

func (r *Record) keepLastRequest() {
	if n := len(r.Requests); n > 1 {
		r.Requests = r.Requests[n-1:]
	}
}
