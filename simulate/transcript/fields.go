package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/suggest"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// lookup finds a field whose name may hold dots of its own, or reach through
// dots into objects and lists. Letter case counts only to choose between keys.
func lookup(v value, path string) value {
	v = v.Inner()
	if found := v.Get(path); found.Exists() {
		return found
	}
	if v.Kind() == jsonscan.Array {
		head, rest, nested := strings.Cut(path, ".")
		index, err := strconv.Atoi(head)
		if err != nil {
			return value{}
		}
		if nested {
			return lookup(v.At(index), rest)
		}
		return v.At(index)
	}
	for key, member := range v.Members() {
		if len(key) > len(path) || !strings.EqualFold(key, path[:len(key)]) {
			continue
		}
		if len(key) == len(path) {
			return member
		}
		if path[len(key)] == '.' {
			if found := lookup(member, path[len(key)+1:]); found.Exists() {
				return found
			}
		}
	}
	return value{}
}

// textField is lookup for Options.TextField, in which "a+b" joins the texts of two fields.
func textField(record value, name string) value {
	found := lookup(record, name)
	if found.Exists() || !strings.Contains(name, "+") {
		return found
	}
	joined := ""
	for part := range strings.SplitSeq(name, "+") {
		if found = lookup(record, part); !found.Exists() {
			return found
		}
		text := found.Name()
		if found.Kind() != jsonscan.String {
			text = found.Text()
		}
		joined = joinLines(joined, text)
	}
	return reparse(jsonscan.AppendQuoted(nil, joined))
}

// unlessMissing returns "" for what spreadsheets, pandas and databases write in place of a value.
func unlessMissing(text string) string {
	if len(text) <= len("#N/A") {
		switch strings.ToLower(text) {
		case "n/a", "#n/a", "<na>", "nan", "null", `\n`:
			return ""
		}
	}
	return text
}

// fields returns the values of Options.Fields, each from the first of objects that has it.
func (d *decoder) fields(objects ...value) []string {
	if d.OtherFields {
		d.others = nil
		for _, object := range objects {
			d.addOthers("", object, otherFieldDepth)
		}
	}
	if len(d.Fields) == 0 {
		return nil
	}
	if d.found != nil && d.found.names == nil {
		for _, object := range objects {
			d.found.names = append(d.found.names, keys(object)...)
		}
	}
	values := make([]string, len(d.Fields))
	for i, name := range d.Fields {
		for _, object := range objects {
			if found := lookup(object, name); found.Exists() {
				values[i] = unlessMissing(found.Text())
				d.found.mark(name)
				break
			}
		}
	}
	return values
}

// What is deeper, longer or further on than this is no label or score.
const (
	otherFieldDepth = 3
	otherFieldBytes = 200
	otherFieldCount = 200
)

func (d *decoder) addOthers(prefix string, object value, depth int) {
	for key, member := range object.Members() {
		switch kind := member.Kind(); {
		case kind == jsonscan.Object && depth > 1:
			d.addOthers(prefix+key+".", member, depth-1)
		case kind != jsonscan.Object && kind != jsonscan.Array && len(member.Raw()) <= otherFieldBytes:
			d.addOther(jsonscan.Valid(prefix+key), member.Text())
		}
	}
}

func (d *decoder) addOther(name, text string) {
	if unlessMissing(text) == "" || len(text) > otherFieldBytes || len(d.others) == otherFieldCount {
		return
	}
	if !slices.ContainsFunc(d.others, func(f Field) bool { return f.Name == name }) {
		d.others = append(d.others, Field{name, text})
	}
}

// fieldTrial tracks which of Options.Fields a file has yet to show.
type fieldTrial struct {
	missing []string
	// names are the first record's.
	names []string
}

func (t *fieldTrial) mark(name string) {
	if t != nil {
		t.missing = slices.DeleteFunc(t.missing, func(other string) bool { return other == name })
	}
}

// sawText notes whether a record has the field of Options.TextField.
func (t *fieldTrial) sawText(record value, field string) {
	if field != "" && textField(record, field).Exists() {
		t.mark(field)
	} else if t.names == nil && slices.Contains(t.missing, field) {
		t.names = keys(record)
	}
}

func (t *fieldTrial) err() error {
	if len(t.missing) == 0 || t.names == nil {
		return nil
	}
	return lacks("field", t.missing[0], t.names)
}

func lacks(kind, name string, found []string) error {
	hint := ""
	if nearest := suggest.Nearest(name, found); nearest != "" {
		hint = fmt.Sprintf("; did you mean %q?", nearest)
	}
	return fmt.Errorf("there is no %s %q: found %s%s", kind, name, listed(found), hint)
}

func keys(object value) []string {
	var names []string
	for key := range object.Members() {
		names = append(names, strings.Clone(jsonscan.Valid(key)))
	}
	return names
}

// listed quotes names for a message, within a few lines.
func listed(names []string) string {
	const shown = 20
	quoted := make([]string, 0, shown)
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}

// shape describes a value that is not what a reader expected.
func shape(v value) string {
	if v.Kind() != jsonscan.Object {
		return v.Kind().String()
	}
	if names := keys(v); len(names) > 0 {
		return "an object with the keys " + listed(names)
	}
	return "an empty object"
}
