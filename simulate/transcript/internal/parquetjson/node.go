package parquetjson

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// node is a field of the schema. It puts its value together from its leaf
// columns, whose definition levels say how much of the path to each is there,
// and whose repetition levels say which list goes on.
type node struct {
	name string
	// key is the name as JSON, with its colon.
	key      []byte
	children []*node
	leaves   []*cursor
	// scalar is set for a leaf.
	scalar scalarWriter

	repeated               bool
	definition, repetition int
	// wrapper is true for a group that only stands for its one child, as lists and maps are written.
	wrapper bool
	// entry is true for the repeated key and value of a map.
	entry bool
}

// schemaReader builds nodes from the footer's flat list of them.
type schemaReader struct {
	elements []format.SchemaElement
	leaves   int
	depth    int
}

func (s *schemaReader) addChildren(parent *node, element *format.SchemaElement) {
	const deepest = 200
	if s.depth++; s.depth > deepest {
		panic("its schema is nested too deeply")
	}
	for range element.NumChildren.V {
		child := s.next(parent)
		parent.children, parent.leaves = append(parent.children, child), append(parent.leaves, child.leaves...)
	}
	s.depth--
}

func isMarked(element *format.SchemaElement, converted deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == converted
}

func (s *schemaReader) next(parent *node) *node {
	element := &s.elements[0]
	s.elements = s.elements[1:]
	n := &node{
		name:       element.Name,
		key:        append(jsonscan.AppendQuoted(nil, element.Name), ':'),
		repeated:   element.RepetitionType.V == format.Repeated,
		definition: parent.definition,
		repetition: parent.repetition,
	}
	if element.RepetitionType.V != format.Required {
		n.definition++
	}
	if n.repeated {
		n.repetition++
	}
	if element.Type.Valid && element.NumChildren.V == 0 {
		n.scalar = writerFor(element)
		n.leaves = []*cursor{{index: s.leaves, element: element, maxDefinition: n.definition, maxRepetition: n.repetition}}
		s.leaves++
		return n
	}
	s.addChildren(n, element)
	if len(n.children) != 1 || !n.children[0].repeated {
		return n
	}
	item := n.children[0]
	_, isList := element.LogicalType.Value.(*format.ListType)
	_, isMap := element.LogicalType.Value.(*format.MapType)
	switch {
	case isList, isMarked(element, deprecated.List):
		// In the two-level lists of Avro's and Thrift's writers, the repeated group is itself the item.
		twoLevel := len(item.children) != 1 || item.children[0].repeated ||
			item.name == "array" || item.name == n.name+"_tuple"
		n.wrapper, item.wrapper = true, item.wrapper || !twoLevel
	case isMap, isMarked(element, deprecated.Map), isMarked(element, deprecated.MapKeyValue):
		n.wrapper, item.entry = true, len(item.children) == 2
	}
	return n
}

// present reports whether the next value of this field is there: not null, and no empty list.
func (n *node) present() bool {
	if len(n.leaves) == 0 {
		return false
	}
	definition, _ := n.leaves[0].levels()
	return definition >= n.definition
}

func (n *node) skip() {
	for _, leaf := range n.leaves {
		leaf.take()
	}
}

func (n *node) appendField(out []byte) []byte {
	present := n.present()
	if !present {
		n.skip()
	}
	switch {
	case !n.repeated && !present:
		return append(out, "null"...)
	case !n.repeated:
		return n.appendValue(out)
	}
	brackets := "[]"
	if n.entry {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for present {
		out = n.appendValue(out)
		_, repetition := n.leaves[0].levels()
		present = repetition >= n.repetition
		if present {
			out = append(out, ',')
		}
	}
	return append(out, brackets[1])
}

func (n *node) appendValue(out []byte) []byte {
	switch {
	case n.scalar != nil:
		return n.scalar(out, n.leaves[0].take())
	case n.wrapper:
		return n.children[0].appendField(out)
	case n.entry:
		start := len(out)
		if out = n.children[0].appendField(out); out[start] != '"' {
			out = jsonscan.AppendQuoted(out[:start], string(out[start:]))
		}
		return n.children[1].appendField(append(out, ':'))
	}
	out = append(out, '{')
	start := len(out)
	for _, child := range n.children {
		// A struct has every field that any row has, so its nulls stand for absent keys.
		if !child.repeated && !child.present() {
			child.skip()
			continue
		}
		if len(out) > start {
			out = append(out, ',')
		}
		out = child.appendField(append(out, child.key...))
	}
	return append(out, '}')
}

func (n *node) appendShape(out []byte, filler string) []byte {
	if n.entry {
		return append(out, "{}"...)
	}
	if n.repeated {
		out = append(out, '[')
	}
	switch {
	case n.scalar != nil:
		out = append(out, filler...)
	case n.wrapper:
		out = n.children[0].appendShape(out, filler)
	default:
		out = append(out, '{')
		for i, child := range n.children {
			if i > 0 {
				out = append(out, ',')
			}
			out = child.appendShape(append(out, child.key...), filler)
		}
		out = append(out, '}')
	}
	if n.repeated {
		out = append(out, ']')
	}
	return out
}
