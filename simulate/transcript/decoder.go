package transcript

import (
	"errors"
	"fmt"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

type value = jsonscan.Value

// decoder turns the pieces of one batch into records. A format's reader adds a
// record's messages, then calls conversation, call or skip.
type decoder struct {
	*Options
	parser  jsonscan.Parser
	pieces  []piece
	records []Record
	// at is the piece being decoded, and line that of the record within it.
	at   piece
	line int
	// drafts are the messages of the record being decoded.
	drafts []draft
	// format and others are for the record being decoded.
	format string
	others []Field
	// named is the field of a logged call that Options.TextField puts in place of its input.
	named value
	// origin is that of the logged call being decoded, and links those of the batch's other spans.
	origin *origin
	links  []origin
	// traceLog is true in Flink's Trace Log, whose settings differ from the Event Log's.
	traceLog bool
	// found is set by the trial that checks a file for Options.Fields.
	found *fieldTrial
	// lastTools spares each record the work on tool definitions that all share.
	lastTools struct{ raw, compact string }
	slabs
}

// draft is a message whose text, if it is only a JSON string, is not yet decoded.
type draft struct {
	simulate.Message
	text value
	// unfinished is true for reasoning and calls that the next message may complete.
	unfinished bool
}

func (d *decoder) piece(f *file, p piece) {
	first := len(d.records)
	d.at, d.line, d.drafts = p, p.line, d.drafts[:0]
	d.format, d.others = f.format, nil
	d.origin = nil
	err := p.err
	if err == nil {
		err = f.decode(d, p)
	}
	if why, ok := errors.AsType[skipReason](err); ok {
		d.skip(string(why))
	} else if err != nil {
		d.add(Record{Err: err})
	}
	if f.calls {
		return
	}
	unjoined := len(d.records) > first && d.records[first].origin != nil
	if len(d.records) != first+1 {
		d.mergeFrom(first)
	}
	if record := &d.records[first]; unjoined && len(record.Requests) > 0 {
		record.Caveat = unjoinedCalls
	}
}

const unjoinedCalls = "Logged calls stand among conversations, where their copies and tool rounds " +
	"are counted as requests; keep them in a file of their own."

// mergeFrom makes one record of an export of many calls that stands among
// conversations, where the numbering allows it only one.
func (d *decoder) mergeFrom(first int) {
	merged := Record{Line: d.at.line}
	for _, record := range d.records[first:] {
		merged.Requests = append(merged.Requests, record.Requests...)
		merged.Err = errors.Join(merged.Err, record.Err)
		if merged.Fields == nil {
			merged.Fields = record.Fields
		}
	}
	if merged.Err != nil {
		merged.Requests = nil
	} else if merged.Requests == nil {
		merged.Skipped = noModelCall
	}
	d.records, d.line = d.records[:first], d.at.line
	d.add(merged)
}

func (d *decoder) add(record Record) {
	record.Line, record.Ordinal, record.OpensConversation = d.line, d.at.ordinal, len(record.Requests) > 0
	record.Format, record.OtherFields = d.format, d.others
	record.origin, d.origin = d.origin, nil
	d.records, d.drafts = append(d.records, record), d.drafts[:0]
}

// skipReason is the error of a piece that is readable, but holds nothing to route.
type skipReason string

func (s skipReason) Error() string { return string(s) }

func (d *decoder) skip(why string) { d.add(Record{Skipped: why}) }

// parse names the place of a fault within the record.
func (d *decoder) parse(p piece) (value, error) { return parsePiece(&d.parser, p) }

func parsePiece(parser *jsonscan.Parser, p piece) (value, error) {
	text := strings.TrimRight(p.text, " \t\r\n")
	root, err := parser.Parse(text)
	fault, ok := errors.AsType[*jsonscan.Error](err)
	if !ok || fault.Offset == len(text) {
		return root, err
	}
	if lines := strings.Count(text[:fault.Offset], "\n"); lines > 0 {
		return root, fmt.Errorf("%w, on line %d", err, p.line+lines)
	}
	return root, fmt.Errorf("%w, at byte %d of the record", err, fault.Offset+1)
}

func (d *decoder) finish(m *draft) simulate.Message {
	message := m.Message
	if m.text.Exists() {
		message.Blocks = d.textBlocks(m.text.Str())
	}
	markRedacted(&message)
	return message
}

func (d *decoder) textBlocks(text string) []simulate.Block {
	if text == "" {
		return nil
	}
	blocks := d.blocks.take(1)
	blocks[0].Type, blocks[0].Text = simulate.TextBlock, text
	return blocks
}

// takeMessages returns the messages added so far, and starts afresh.
func (d *decoder) takeMessages() []simulate.Message {
	messages := d.finishDrafts()
	d.drafts = d.drafts[:0]
	return messages
}

func (d *decoder) finishDrafts() []simulate.Message {
	messages := d.messages.take(len(d.drafts))
	for i := range messages {
		messages[i] = d.finish(&d.drafts[i])
	}
	return messages
}

// call makes one request of a logged call.
func (d *decoder) call(request simulate.Request, fields []string) {
	requests := d.requests.take(1)
	requests[0] = request
	d.add(Record{Requests: requests, Fields: fields})
}
