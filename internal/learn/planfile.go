package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"routerctl/internal/convert"
	"routerctl/internal/format"
	"routerctl/plan"
)

// strategyKeys are the arguments of a router that learn replaces.
var strategyKeys = []string{"strategy_type", "strategy_executor_class", "strategy_args"}

// planText is the text of a router's file, in which its strategy can be replaced.
// Editing the text keeps comments, spelling and layout as they were.
type planText struct {
	file   *plan.File
	router *plan.Router
}

// span is a range of bytes.
type span struct{ start, end int }

// with returns the text with other strategy arguments, given as a map.
func (p planText) with(strategy *plan.Node) (string, error) {
	text := p.file.Text
	var old []plan.Field
	for _, field := range p.router.Args.Fields {
		// A key that was merged in from elsewhere is overridden, and stays where it is.
		if slices.Contains(strategyKeys, field.Key.Text) && p.offset(field.Key.Pos) >= p.offset(p.router.Args.Pos) {
			old = append(old, field)
		}
	}
	anchor := p.router.Args.Field("candidates").Key
	if len(old) > 0 {
		anchor = old[0].Key
	}
	start := p.offset(anchor.Pos)
	inline := p.file.JSON || isInline(text, start)
	written, separator, err := p.write(strategy, inline, anchor.Pos.Column-1)
	if err != nil {
		return "", err
	}
	if len(old) == 0 {
		return p.finish(text[:start] + written + separator + text[start:])
	}
	for i, field := range slices.Backward(old) {
		at := span{start: p.offset(field.Key.Pos)}
		at.end = blockEnd(text, at.start, field.Key.Pos.Column-1)
		if inline {
			at.end = inlineEnd(text, at.start)
		}
		if i == 0 {
			text = text[:at.start] + written + text[at.end:]
			continue
		}
		before := strings.TrimRight(text[:at.start], " \t\r\n")
		if inline {
			before = strings.TrimSuffix(before, ",")
		}
		text = before + text[at.end:]
	}
	return p.finish(text)
}

// offset returns the byte at a position. A column counts characters.
func (p planText) offset(pos plan.Pos) int {
	text := p.file.Text
	at := 0
	for range pos.Line - 1 {
		at += strings.IndexByte(text[at:], '\n') + 1
	}
	for range pos.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

// isInline reports whether the key at start is in braces.
func isInline(text string, start int) bool {
	before := strings.TrimRight(text[:start], " \t\r\n")
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	if strings.Trim(text[lineStart:start], " -") != "" {
		return true
	}
	// On a line of its own, it is if the text up to it is no document yet.
	return yaml.Unmarshal([]byte(before), new(yaml.Node)) != nil
}

// blockEnd returns the end of the last line that is indented under a key, or closes its braces.
func blockEnd(text string, start, indent int) int {
	end, at := start, start
	for line := range strings.Lines(text[start:]) {
		content := strings.TrimSpace(line)
		deeper := len(line)-len(strings.TrimLeft(line, " ")) > indent
		switch {
		case at == start, content != "" && deeper, strings.HasPrefix(content, "}"):
			end = at + len(strings.TrimRight(line, "\r\n"))
		case content != "" && content[0] != '#':
			return end
		}
		at += len(line)
	}
	return end
}

// inlineEnd returns the end of a field inside braces: the first comma or brace up to which it is whole.
func inlineEnd(text string, start int) int {
	for at := start; at < len(text); at++ {
		if text[at] != ',' && text[at] != '}' {
			continue
		}
		field := []byte("{" + text[start:at] + "}")
		if json.Valid(field) || yaml.Unmarshal(field, new(yaml.Node)) == nil {
			return start + len(strings.TrimRight(text[start:at], " \t\r\n"))
		}
	}
	return len(text)
}

// write returns the fields of a map in the file's syntax, and what stands between two fields.
func (p planText) write(fields *plan.Node, inline bool, indent int) (text, separator string, err error) {
	if inline {
		object, err := fields.MarshalJSON()
		return string(object[1 : len(object)-1]), ", ", err
	}
	separator = "\n" + strings.Repeat(" ", indent)
	if strings.Contains(p.file.Text, "\r\n") {
		separator = "\r" + separator
	}
	text, err = convert.YAMLText(fields)
	return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", separator), separator, err
}

func (p planText) finish(text string) (string, error) {
	if p.file.JSON {
		return format.JSON(text)
	}
	return text, nil
}

// verify refuses a text in which the router does not have the strategy, or another router has changed.
func (p planText) verify(job *plan.Job, before []*plan.Router, strategy *plan.Node) error {
	encoded := func(node *plan.Node) string {
		data, _ := cmp.Or(node, &plan.Node{}).MarshalJSON()
		return string(data)
	}
	after := job.Routers()
	sound := len(after) == len(before)
	for i := 0; sound && i < len(after); i++ {
		want := before[i].Args
		if before[i].Pos == p.router.Pos {
			want = strategy
		}
		for _, key := range strategyKeys {
			sound = sound && encoded(after[i].Args.Get(key)) == encoded(want.Get(key))
		}
	}
	if !sound {
		return fmt.Errorf("%s: the strategy cannot be replaced on its own, as it is shared by an anchor or a key "+
			"is repeated: learn from what routerctl convert --to yaml prints", p.router.Pos)
	}
	return nil
}
