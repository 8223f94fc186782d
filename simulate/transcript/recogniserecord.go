package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// recognise returns the reader for a record, or says why there is none.
func (d *decoder) recognise(record value) (format, error) {
	if d.FieldsOnly {
		return format{name: otherJSON, read: readFields}, nil
	}
	var known format
	if d.Format == "" {
		known = fittingFormat(record)
	} else {
		known = formatNamed(d.Format)
	}
	name := known.name
	if d.TextField != "" && textField(record, d.TextField).Exists() {
		if known.calls && !holdsCalls(record) {
			return known, nil
		}
		if d.Format == "" {
			return format{name: otherJSON, read: readTextField}, nil
		}
	}
	if d.Format != "" {
		return known, nil
	}
	// "input" alone is too common a key to overrule the field that the user named.
	unsure := name == "" || name == "openai-responses" && !record.Get("model").Exists()
	if d.TextField != "" && record.Kind() == jsonscan.Object && unsure {
		return format{}, lacks("field", d.TextField, keys(record))
	}
	switch {
	case name == "flink":
		return format{}, errFlinkRecord
	case name == "openai-responses" && unsure && asksBesideInput(record):
		return format{}, errors.New(`the record has a "question" that is not in its "input"; try --text question+input`)
	case name == "openai-responses" && record.Get(contextName).Name() != "" && record.Get("input").Name() != "":
		return format{name: otherJSON, read: readPrompt}, nil
	case name != "":
		return known, nil
	case !record.Get("prompt").IsSet() && isReply(record):
		return format{}, fmt.Errorf("this is a model's reply, with no request: %s", shape(record))
	case record.Get("prompt").Exists(), record.Kind() == jsonscan.String && d.at.listed, isMessage(record.At(0)):
		return format{name: otherJSON, read: readPrompt}, nil
	case record.At(0).Kind() == jsonscan.String:
		return format{}, &unreadShape{
			"the record is a list", "name the item that holds the prompt with --text, counting from 0",
		}
	case record.Kind() != jsonscan.Object:
		return format{}, fmt.Errorf("a record should be an object, but this is %s", shape(record))
	}
	return format{}, &unreadShape{
		"no known format has " + shape(record), "name the field that holds the prompt with --text",
	}
}

func asksBesideInput(record value) bool {
	input, question := record.Get("input"), record.Get("question").Name()
	return input.Kind() == jsonscan.String && question != "" && !strings.Contains(input.Name(), question)
}

// holdsCalls reports whether a log's record is an export of many calls, so that its own fields are none of theirs.
func holdsCalls(record value) bool {
	return record.First("observations", "data", "spans", "resourceSpans", "batches").At(0).Kind() == jsonscan.Object
}

func isReply(record value) bool {
	return record.Get("choices").At(0).Get("message").IsSet() || record.Get("stop_reason").IsSet() ||
		record.Get("object").Name() == "response" || record.Get("response").Get("body").IsSet()
}

var errFlinkRecord = errors.New("a record of a Flink log stands among records of another format; " +
	"keep the log in a file of its own")

const fieldsOnly = "only its fields were read"

func readFields(d *decoder, record value) error {
	if record.Kind() != jsonscan.Object {
		return fmt.Errorf("a record should be an object, but this is %s", shape(record))
	}
	d.add(Record{Skipped: fieldsOnly, Fields: d.fields(record)})
	return nil
}

func readTextField(d *decoder, record value) error {
	if err := d.readField(record, textField(record, d.TextField)); err != nil {
		return fmt.Errorf("field %q: %w", d.TextField, err)
	}
	return nil
}

// readPrompt reads a "prompt" or an "input" with its context, a bare string or a bare list of messages.
func readPrompt(d *decoder, record value) error {
	name := "prompt"
	if !hasAny(record, name) {
		name = "input"
	}
	prompt := record.Get(name)
	if !prompt.Exists() {
		return d.readField(record, record)
	}
	if record.Get(contextName).Name() != "" && prompt.Kind() == jsonscan.String && takesContext(name, d.Options) {
		prompt = textField(record, name+"+"+contextName)
	}
	return d.readField(record, prompt)
}

func decodeJSON(d *decoder, p piece) error {
	record, err := d.parse(p)
	if err != nil {
		return err
	}
	format, err := d.recognise(record)
	if err != nil {
		return err
	}
	d.format = cmp.Or(d.format, format.name)
	first := len(d.records)
	err = d.read(format, record)
	refuseLossy(d.records[first:], p.text)
	return err
}

// read lets Options.TextField stand for a logged call's input, which keeps the call's tokens, model and reply.
func (d *decoder) read(format format, record value) error {
	if d.TextField != "" && format.calls && !holdsCalls(record) {
		d.named = textField(record, d.TextField)
		defer func() { d.named = value{} }()
	}
	return format.read(d, record)
}

var errNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8")

// refuseLossy makes unreadable each record whose user's text lost bytes that are not UTF-8.
func refuseLossy(records []Record, text string) {
	for i := range records {
		record := &records[i]
		for j := range record.Requests {
			if !hasReplacement(record.Requests[j].LastUserMessage()) {
				continue
			}
			if utf8.ValidString(text) {
				return
			}
			record.Requests, record.OpensConversation, record.Err = nil, false, errNotUTF8
			break
		}
	}
}

func hasReplacement(message simulate.Message) bool {
	for i := range message.Blocks {
		if strings.Contains(message.Blocks[i].Text, "\ufffd") {
			return true
		}
	}
	return false
}
