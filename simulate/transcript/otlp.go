package transcript

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// Attributes are rewritten as plain JSON here, which the message reader then reads.

// plainAttributes returns a span's or event's attributes as an object.
func plainAttributes(owner value) value {
	attributes := owner.First("attributes", "tags", "fields")
	if attributes.Kind() != jsonscan.Array {
		return attributes
	}
	return reparse(appendKeyValues(make([]byte, 0, len(attributes.Raw())), attributes))
}

// reparse gives nothing for JSON that rewriting took past a limit.
func reparse(text []byte) value {
	v, _ := new(jsonscan.Parser).Parse(string(text))
	return v
}

func appendKeyValues(out []byte, list value) []byte {
	out = append(out, '{')
	for _, pair := range list.Items() {
		if key := pair.Get("key"); key.Kind() == jsonscan.String {
			out = appendAnyValue(append(append(separate(out), key.Raw()...), ':'), pair.Get("value"))
		}
	}
	return append(out, '}')
}

func appendAnyValue(out []byte, v value) []byte {
	if list := v.First("kvlistValue", "kvlist_value"); list.Exists() {
		return appendKeyValues(out, list.Get("values"))
	}
	if list := v.First("arrayValue", "array_value"); list.Exists() {
		out = append(out, '[')
		for _, item := range list.Get("values").Items() {
			out = appendAnyValue(separate(out), item)
		}
		return append(out, ']')
	}
	for _, scalar := range v.Members() {
		return append(out, scalar.Raw()...)
	}
	return append(out, cmp.Or(v.Raw(), "null")...)
}

func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

// tree puts together attributes with names such as "gen_ai.prompt.0.role".
type tree struct {
	leaf     string
	branches map[string]*tree
}

// indexedMessages returns the list of messages under prefix, or nothing, and
// whether those at its start are missing.
func indexedMessages(attributes value, prefix, defaultRole string) (messages value, beheaded bool) {
	var root tree
	for key, attribute := range attributes.Members() {
		path, ok := strings.CutPrefix(key, prefix)
		if !ok || path == "" || path[0]-'0' > 9 {
			continue
		}
		at, before := &root, ""
		for _, step := range strings.SplitN(path, ".", 10) {
			// OpenInference wraps each item in its type's name.
			if step == "message" || step == "message_content" || step == "tool_call" || step == "image" && before == step {
				continue
			}
			if before = step; step == "contents" {
				step = "parts"
			}
			at = at.branch(step)
		}
		at.leaf = attribute.Raw()
		if before != "content" {
			continue
		}
		// Content of several parts is JSON in a string.
		if parts := attribute.Inner(); parts.At(0).Get("type").IsSet() && parts.At(0).First("text", "image_url", "source", "tool_use_id", "input").IsSet() {
			at.leaf = parts.Raw()
		}
	}
	if root.branches == nil {
		return value{}, false
	}
	// Some libraries count from 1, to leave room for the instructions.
	first := slices.MinFunc(slices.Collect(maps.Keys(root.branches)), numerically)
	if beheaded = first != "0" && first != "1"; beheaded && root.branches[first].branches["role"] == nil {
		delete(root.branches, first)
	}
	if len(root.branches) == 0 {
		return reparse([]byte("[]")), true
	}
	for _, message := range root.branches {
		if role := message.branch("role"); role.leaf == "" {
			role.leaf = `"` + defaultRole + `"`
		}
	}
	return reparse(root.appendTo(nil)), beheaded
}

// indexedTools returns the list of tool definitions that have attributes of their own.
func indexedTools(attributes value) value {
	var root tree
	for key, attribute := range attributes.Members() {
		path, found := strings.CutPrefix(key, "llm.tools.")
		if !found {
			path, found = strings.CutPrefix(key, "llm.request.functions.")
		}
		if !found {
			continue
		}
		index, part, _ := strings.Cut(path, ".")
		at := root.branch(index)
		if part != "tool.json_schema" {
			at = at.branch(part)
		}
		at.leaf = attribute.Inner().Raw()
	}
	return reparse(root.appendTo(nil))
}

// numerically puts numbers in order by putting the shorter first.
func numerically(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

func (t *tree) branch(name string) *tree {
	if t.branches == nil {
		t.branches = map[string]*tree{}
	}
	if t.branches[name] == nil {
		t.branches[name] = &tree{}
	}
	return t.branches[name]
}

func (t *tree) appendTo(out []byte) []byte {
	if t.branches == nil {
		return append(out, cmp.Or(t.leaf, "null")...)
	}
	names := slices.SortedFunc(maps.Keys(t.branches), numerically)
	if _, err := strconv.Atoi(names[0]); err == nil {
		out = append(out, '[')
		for _, name := range names {
			out = t.branches[name].appendTo(separate(out))
		}
		return append(out, ']')
	}
	out = append(out, '{')
	for _, name := range names {
		quoted, _ := json.Marshal(name) // a string cannot fail
		out = t.branches[name].appendTo(append(append(separate(out), quoted...), ':'))
	}
	return append(out, '}')
}
