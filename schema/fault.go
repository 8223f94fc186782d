package schema

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"routerctl/internal/describe"
	"routerctl/internal/suggest"
	"routerctl/plan"
)

// FaultKind tells what is wrong.
type FaultKind uint8

// The kinds of fault.
const (
	BadValue FaultKind = iota
	WrongType
	UnknownKey
	MissingKey
)

// Fault is one way in which a document departs from its schema.
type Fault struct {
	Kind FaultKind
	Pos  plan.Pos
	// Node is the value or key at fault, or the map that lacks a key.
	Node          *plan.Node
	Message, Hint string
}

func (f Fault) Error() string {
	return (&plan.Error{Pos: f.Pos, Message: f.Message, Hint: f.Hint}).Error()
}

// explainer turns the library's tree of failures into faults.
type explainer struct {
	source   map[string]any
	document *plan.Node
	// indexes keeps look-ups in large maps from growing with the square of their size.
	indexes map[*plan.Node]map[string]plan.Field
}

func (e *explainer) explain(failure *jsonschema.ValidationError) []Fault {
	faults := e.faults(failure)
	// A misspelt key is both unknown and missing. The fault that says "missing" knows of both.
	slices.SortStableFunc(faults, func(a, b Fault) int {
		return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, int(b.Kind)-int(a.Kind), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(faults, func(a, b Fault) bool {
		return a.Node == b.Node && (a.Message == b.Message || a.Node.Kind != plan.Map)
	})
}

func (e *explainer) faults(failure *jsonschema.ValidationError) []Fault {
	_, pointer, _ := strings.Cut(failure.AbsoluteKeywordLocation, "#")
	path := splitPointer(pointer)
	keyword := ""
	if len(path) > 0 {
		keyword, path = path[len(path)-1], path[:len(path)-1]
	}
	switch {
	case len(failure.Causes) == 0:
		return e.leaf(failure, keyword, e.subschema(path))
	case keyword == "anyOf" || keyword == "oneOf":
		return e.nearestBranch(failure)
	}
	var faults []Fault
	for _, cause := range failure.Causes {
		faults = append(faults, e.faults(cause)...)
	}
	return faults
}

// nearestBranch explains the alternative that the writer most likely meant.
func (e *explainer) nearestBranch(failure *jsonschema.ValidationError) []Fault {
	field, subject := e.locate(failure.InstanceLocation)
	var best []Fault
	var wanted []string
	for _, branch := range failure.Causes {
		faults := e.faults(branch)
		if len(faults) > 0 && faults[0].Kind == WrongType && faults[0].Node == field.Value {
			want, _, _ := strings.Cut(strings.TrimPrefix(faults[0].Message, subject+" must be "), ", not ")
			wanted = append(wanted, want)
		} else if best == nil || len(faults) < len(best) {
			best = faults
		}
	}
	if best == nil {
		return []Fault{wrongType(field.Value, subject, wanted)}
	}
	return best
}

func (e *explainer) leaf(failure *jsonschema.ValidationError, keyword string, schema map[string]any) []Fault {
	field, subject := e.locate(failure.InstanceLocation)
	node, limit := field.Value, schema[keyword]
	if strings.Contains(failure.KeywordLocation, "/propertyNames") {
		node, subject = field.Key, "the key"
	}
	fault := Fault{Pos: node.Pos, Node: node}
	switch {
	case limit == nil:
		fault.Message = fmt.Sprintf("%s: %s", subject, failure.Message)
	case keyword == "additionalProperties":
		return unknownKeys(node, schema)
	case keyword == "required":
		return missingKeys(node, subject, schema)
	case keyword == "type":
		fault = wrongType(node, subject, typeNames(limit))
		// Quotes would not mend a string that has a form of its own.
		if pattern, has := schema["pattern"]; has && pattern != `\S` {
			fault.Hint, _ = schema["description"].(string)
		}
	case keyword == "enum":
		fault.Message, fault.Hint = fmt.Sprintf("%s cannot be %s", subject, describe.Value(node)), suggest.Hint(node.Text, texts(limit))
		if slices.Contains(texts(limit), node.Written) {
			fault.Hint = describe.QuoteHint(node)
		} else if node.Kind == plan.String && slices.Contains(texts(limit), node.Text) {
			fault.Hint = unquoteHint
		}
	case keyword == "const":
		fault.Message = fmt.Sprintf("%s must be %v", subject, limit)
	case keyword == "pattern" && limit == `\S`:
		fault.Message = subject + " is blank"
	case keyword == "pattern":
		fault.Message = fmt.Sprintf("%s cannot be %s", subject, describe.Value(node))
		fault.Hint, _ = schema["description"].(string)
	case keyword == "uniqueItems":
		fault.Message = subject + " lists the same item twice"
	case strings.HasPrefix(keyword, "min") && keyword != "minimum" && limit == 1.0:
		fault.Message = subject + " is empty"
	case bound(keyword) != "":
		fault.Message = subject + " must " + fmt.Sprintf(bound(keyword), limit)
	default:
		fault.Message = fmt.Sprintf("%s: %s", subject, failure.Message)
	}
	return []Fault{fault}
}

func bound(keyword string) string {
	return map[string]string{
		"minimum": "be at least %v", "maximum": "be at most %v", "exclusiveMinimum": "be above %v", "exclusiveMaximum": "be below %v",
		"minItems": "have at least %v items", "maxItems": "have at most %v items",
	}[keyword]
}

func wrongType(node *plan.Node, subject string, wanted []string) Fault {
	fault := Fault{Kind: WrongType, Pos: node.Pos, Node: node}
	fault.Message = fmt.Sprintf("%s must be %s, not %s", subject, strings.Join(wanted, " or "), describe.Value(node))
	if slices.Contains(wanted, "a string") {
		fault.Hint = describe.QuoteHint(node)
	} else if wanted[0] == "a list" && node.Kind == plan.Map {
		fault.Hint = `start each entry with "- "`
	} else if slices.ContainsFunc(wanted, func(kind string) bool { return spells(node.Str(), kind) }) {
		fault.Hint = unquoteHint
	}
	return fault
}

const unquoteHint = "remove the quotes"

// spells reports whether text without its quotes would be of a kind that typeNames gives.
func spells(text, kind string) bool {
	if strings.HasSuffix(kind, "number") {
		_, err := strconv.ParseFloat(text, 64)
		return err == nil
	}
	return kind == "true or false" && (text == "true" || text == "false")
}

func typeNames(types any) []string {
	words := map[string]string{
		"object": "a map", "array": "a list", "string": "a string", "number": "a number", "integer": "a whole number", "boolean": "true or false", "null": "null",
	}
	var names []string
	for _, name := range texts(types) {
		if name != "null" || names == nil {
			names = append(names, words[name])
		}
	}
	return names
}

func unknownKeys(node *plan.Node, schema map[string]any) []Fault {
	properties, _ := schema["properties"].(map[string]any)
	patterns, _ := schema["patternProperties"].(map[string]any)
	known := slices.Sorted(maps.Keys(properties))
	var faults []Fault
	for _, field := range node.Fields {
		key := field.Key
		allowed := properties[key.Text] != nil
		for pattern := range patterns {
			allowed = allowed || regexp.MustCompile(pattern).MatchString(key.Text)
		}
		if !allowed {
			faults = append(faults, Fault{UnknownKey, key.Pos, key, fmt.Sprintf("unknown key %q", key.Text), suggest.Hint(key.Text, known)})
		}
	}
	return faults
}

func missingKeys(node *plan.Node, subject string, schema map[string]any) []Fault {
	properties, _ := schema["properties"].(map[string]any)
	var faults []Fault
	for _, name := range texts(schema["required"]) {
		if node.Get(name) != nil {
			continue
		}
		fault := Fault{Kind: MissingKey, Pos: node.Pos, Node: node, Message: fmt.Sprintf("%s has no %q", subject, name)}
		for _, field := range node.Fields {
			if properties[field.Key.Text] == nil && suggest.Nearest(field.Key.Text, []string{name}) != "" {
				fault.Pos, fault.Node, fault.Hint = field.Key.Pos, field.Key, fmt.Sprintf("did you mean %q?", name)
			}
		}
		faults = append(faults, fault)
	}
	return faults
}

// locate returns the value at a JSON pointer with its key, and what to call it.
func (e *explainer) locate(pointer string) (field plan.Field, subject string) {
	field, subject = plan.Field{Key: e.document, Value: e.document}, "the document"
	for _, step := range splitPointer(pointer) {
		if index, err := strconv.Atoi(step); err == nil && field.Value.Kind == plan.List {
			field.Value, subject = field.Value.Items[index], "an item of "+subject
		} else if next := e.index(field.Value)[step]; next.Key != nil {
			field, subject = next, strconv.Quote(step)
		}
	}
	return field, subject
}

func (e *explainer) index(node *plan.Node) map[string]plan.Field {
	if e.indexes == nil {
		e.indexes = map[*plan.Node]map[string]plan.Field{}
	}
	if e.indexes[node] == nil {
		e.indexes[node] = make(map[string]plan.Field, len(node.Fields))
		for _, field := range node.Fields {
			e.indexes[node][field.Key.Text] = field
		}
	}
	return e.indexes[node]
}

func (e *explainer) subschema(path []string) map[string]any {
	var value any = e.source
	for _, step := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			if index, err := strconv.Atoi(step); err == nil && index < len(parent) {
				value = parent[index]
			}
		}
	}
	schema, _ := value.(map[string]any)
	return schema
}

func splitPointer(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		if plain, err := url.PathUnescape(step); err == nil {
			step = plain
		}
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

// texts returns a keyword's value, or the items of its list but null, as text.
func texts(value any) []string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var all []string
	for _, item := range items {
		if item != nil {
			all = append(all, fmt.Sprint(item))
		}
	}
	// A number and its text, such as 0.4 and "0.4", are one choice to a reader.
	return slices.Compact(all)
}
