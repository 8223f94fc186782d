package transcript

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// spokenList adds a list of messages. read takes those of the chat formats;
// for any others, the list itself shows who speaks.
func (d *decoder) spokenList(list value, read func() error) error {
	list = list.Inner()
	printed, err := pythonMessages(list.Name())
	if err != nil {
		return err
	}
	if rewritten := printed.Or(zipped(list)); rewritten.Exists() {
		list, read = rewritten, func() error { return d.eachMessage(rewritten) }
	}
	first := list.At(0)
	if first.Kind() == jsonscan.String && d.RoleField == alternating {
		d.addAlternating(list)
		return nil
	}
	if first.Kind() != jsonscan.Object {
		return read()
	}
	if d.RoleField == "" && isMessage(first) {
		before := len(d.drafts)
		if read() == nil {
			return nil
		}
		d.drafts = d.drafts[:before]
	}
	if named := d.speakerField(); d.RoleField != "" && !lookup(first, named).Exists() {
		return read()
	}
	var items []value
	for _, item := range list.Items() {
		items = append(items, item)
	}
	l, err := learnMessages(items, &Options{RoleField: d.RoleField}, true)
	switch {
	case err != nil && first.Get("role").Exists() && !list.At(1).Exists():
		// One role that is unknown is no sign of who the user is.
		return cmp.Or(read(), err)
	case err != nil:
		return err
	case l == nil || l.speaker == "":
		return read()
	}
	d.found.mark(l.speaker)
	for i, item := range items {
		if role := l.role(item); role == "" {
			err = l.unknownSpeaker(item)
		} else {
			err = l.addMessage(d, item, role)
		}
		if err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return nil
}

// zipped turns {"role": [...], "content": [...]}, as Hugging Face stores a
// sequence of dicts, into a list of messages. For any other value it returns nothing.
func zipped(columns value) value {
	if columns.First("role", "from", "speaker", "sender").Kind() != jsonscan.Array {
		return value{}
	}
	var items [][]byte
	for key, column := range columns.Members() {
		for i, cell := range column.Items() {
			if i == len(items) {
				items = append(items, []byte("{"))
			} else {
				items[i] = append(items[i], ',')
			}
			items[i] = append(append(jsonscan.AppendQuoted(items[i], key), ':'), cell.Raw()...)
		}
	}
	if items == nil {
		return reparse([]byte("[]"))
	}
	return reparse(slices.Concat([]byte("["), bytes.Join(items, []byte("},")), []byte("}]")))
}

func (d *decoder) addAlternating(texts value) {
	for i, text := range texts.Items() {
		d.addText([]simulate.Role{simulate.User, simulate.Assistant}[i%2], text.Text())
	}
}

// holdsSpoken reports whether a string may hold a list of messages, as JSON or as Python prints it.
func holdsSpoken(text value) bool {
	return strings.HasPrefix(text.Name(), "[{'") || isJSON(text.Name()) && isSpoken(text.Inner().At(0))
}

// textsIn returns the list of texts that a text spells out, as JSON or as Python prints it, or nothing.
func textsIn(text string) value {
	if !strings.HasPrefix(text, `["`) && !strings.HasPrefix(text, "['") || !strings.HasSuffix(text, "]") {
		return value{}
	}
	list, err := new(jsonscan.Parser).Parse(text)
	if err != nil {
		list, err = new(jsonscan.Parser).Parse(pythonAsJSON(text))
	}
	if err != nil {
		return value{}
	}
	for _, item := range list.Items() {
		if item.Kind() != jsonscan.String {
			return value{}
		}
	}
	return list
}

// messagesUnder is messageList for lists whose speakers may have other names.
func (d *decoder) messagesUnder(record value, key string) error {
	before := len(d.drafts)
	if d.RoleField == "" && d.messageList(record, key) == nil {
		return nil
	}
	d.drafts = d.drafts[:before]
	return d.spokenList(record.Get(key), func() error { return d.messageList(record, key) })
}

// addPrompt adds a field that holds text, or messages in any of the ways that they are written.
func (d *decoder) addPrompt(prompt value) error {
	if d.addMarkedTurns(prompt.Name()) {
		return nil
	}
	if texts := textsIn(prompt.Name()); texts.Exists() && d.RoleField != noRoles {
		prompt = texts
	}
	read := func() error { return d.anyMessages(prompt, simulate.User) }
	if prompt.Kind() == jsonscan.String && d.RoleField == "" && !holdsSpoken(prompt) {
		return read()
	}
	return d.spokenList(prompt, read)
}
