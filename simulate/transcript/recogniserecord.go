package transcript

import (
	"errors"
	"fmt"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// recognise returns the reader for a record, or says why there is none.
func (d *decoder) recognise(record value) (format, error) {
	if d.Format != "" {
		return formatNamed(d.Format), nil
	}
	if d.TextField != "" && lookup(record, d.TextField).Exists() {
		return format{name: otherJSON, read: readTextField}, nil
	}
	known := fittingFormat(record)
	name := known.name
	// "input" alone is too common a key to overrule the field that the user named.
	if d.TextField != "" && record.Kind() == jsonscan.Object && (name == "" || name == "openai-responses" && !record.Get("model").Exists()) {
		return format{}, lacks("field", d.TextField, keys(record))
	}
	switch {
	case name == "flink":
		return format{}, errFlinkRecord
	case name != "":
		return known, nil
	case !record.Get("prompt").IsSet() && isReply(record):
		return format{}, fmt.Errorf("this is a model's reply, with no request: %s", shape(record))
	case record.Get("prompt").Exists(), record.Kind() == jsonscan.String && d.at.listed, isMessage(record.At(0)):
		return format{name: otherJSON, read: readPrompt}, nil
	case record.At(0).Kind() == jsonscan.String:
		return format{}, errors.New("the record is a list; name the item that holds the prompt with --text, counting from 0")
	case record.Kind() != jsonscan.Object:
		return format{}, fmt.Errorf("a record should be an object, but this is %s", shape(record))
	}
	return format{}, fmt.Errorf("no known format has %s; name the field that holds the prompt with --text", shape(record))
}

func isReply(record value) bool {
	return record.Get("choices").At(0).Get("message").IsSet() || record.Get("stop_reason").IsSet() ||
		record.Get("object").Name() == "response" || record.Get("response").Get("body").IsSet()
}

var errFlinkRecord = errors.New("a record of a Flink log stands among records of another format; keep the log in a file of its own")

func readTextField(d *decoder, record value) error {
	if err := d.readField(record, lookup(record, d.TextField)); err != nil {
		return fmt.Errorf("field %q: %w", d.TextField, err)
	}
	return nil
}

// readPrompt reads a "prompt" field, a bare string or a bare list of messages.
func readPrompt(d *decoder, record value) error {
	if prompt := record.Get("prompt"); prompt.Exists() {
		return d.readField(record, prompt)
	}
	return d.readField(record, record)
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
	d.format = format.name
	return format.read(d, record)
}
