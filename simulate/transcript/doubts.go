package transcript

import (
	"fmt"
	"strings"
)

// passageDoubt returns a caveat for a table whose "text" may be only the passage that a question is about.
func passageDoubt(header []string, prompt string) string {
	question := column(header, "question")
	if question < 0 || plainName(prompt) != "text" {
		return ""
	}
	return fmt.Sprintf("The prompts were taken from %q alone; if %q is part of them, use %s.",
		prompt, header[question], flag("--text", header[question]+"+"+prompt))
}

// speakerDoubt returns a caveat for rows that look like both sides' messages, with nothing to tell them apart.
func speakerDoubt(sample []value, prompt string) string {
	conversation := fieldNamesOf(sample[0]).first(conversationNames)
	if conversation == "" || takesContext(prompt, &Options{}) || strings.EqualFold(prompt, "messages") ||
		!runsOn(sample, conversation) {
		return ""
	}
	return fmt.Sprintf("Rows share a %q, but no column says who speaks, so all were taken for the user's; "+
		"name such a column with --role, or say that there is none with --role none.", conversation)
}

// addCaveat gives one to each record of the file that has requests.
func (f *file) addCaveat(caveat string) {
	decode := f.decode
	if caveat == "" || decode == nil {
		return
	}
	f.decode = func(d *decoder, p piece) error {
		first := len(d.records)
		err := decode(d, p)
		if len(d.records) > first && len(d.records[first].Requests) > 0 {
			d.records[first].Caveat = caveat
		}
		return err
	}
}
