package jsonscan

import (
	"unicode/utf8"
	"unsafe"
)

// Index is a parsed value without its text. It spares a caller that keeps the
// text for later a second parse.
type Index []node

// IndexBytes is the memory that each element of an Index takes.
const IndexBytes = int(unsafe.Sizeof(node{}))

// IndexLen returns how much longer AppendIndex would make an Index.
func (v Value) IndexLen() int {
	if v.p == nil {
		return 0
	}
	return int(v.p.nodes[v.i].next - v.i)
}

// AppendIndex appends the index of v.Raw().
func (v Value) AppendIndex(index Index) Index {
	if v.p == nil {
		return index
	}
	root := v.p.nodes[v.i]
	first := len(index)
	index = append(index, v.p.nodes[v.i:root.next]...)
	added := index[first:]
	for i := range added {
		added[i].start -= root.start
		added[i].end -= root.start
		added[i].next -= v.i
	}
	return index
}

// Restore is Parse for a text whose index was kept.
func (p *Parser) Restore(text string, index Index) Value {
	p.text, p.nodes = text, index
	// One check of a short text is cheaper than one for each of its strings.
	p.valid = utf8.ValidString(text)
	return Value{p, 0}
}
