package jsonscan

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value. Missing is the kind of the zero Value.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Value is a place in a parsed text. Asking a value for what its kind does not
// have gives a zero result, so look-ups can be chained.
type Value struct {
	p *Parser
	i uint32
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.p == nil {
		return Missing
	}
	return v.p.nodes[v.i].kind
}

// Exists reports whether v is there, even as null.
func (v Value) Exists() bool { return v.p != nil }

// IsSet reports whether v is there and not null.
func (v Value) IsSet() bool { return v.Kind() > Null }

// Or returns v if it is set, and otherwise other.
func (v Value) Or(other Value) Value {
	if v.IsSet() {
		return v
	}
	return other
}

// Raw returns v as it is written.
func (v Value) Raw() string {
	if v.p == nil {
		return ""
	}
	n := &v.p.nodes[v.i]
	return v.p.text[n.start:n.end]
}

// Offset returns where v, which must exist, starts in the text.
func (v Value) Offset() int { return int(v.p.nodes[v.i].start) }

// Get returns an object's value for key; the last, if the key is repeated.
func (v Value) Get(key string) Value {
	if v.p == nil || v.p.nodes[v.i].lengths&(1<<(len(key)&15)) == 0 {
		return Value{}
	}
	var found Value
	nodes := v.p.nodes
	for i, end := v.i+1, nodes[v.i].next; i < end; i = nodes[i+1].next {
		n := &nodes[i]
		if (int(n.end-n.start) == len(key)+len(`""`) || n.escaped) && v.p.name(n) == key {
			found = Value{v.p, i + 1}
		}
	}
	return found
}

// First returns the value of the first of keys that is set.
func (v Value) First(keys ...string) Value {
	for _, key := range keys {
		if found := v.Get(key); found.IsSet() {
			return found
		}
	}
	return Value{}
}

// Members yields an object's keys, whose UTF-8 is not checked, and values.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		nodes := v.p.nodes
		for i, end := v.i+1, nodes[v.i].next; i < end && yield(v.p.name(&nodes[i]), Value{v.p, i + 1}); {
			i = nodes[i+1].next
		}
	}
}

// Items yields an array's values.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		nodes := v.p.nodes
		for n, i, end := 0, v.i+1, nodes[v.i].next; i < end && yield(n, Value{v.p, i}); n++ {
			i = nodes[i].next
		}
	}
}

// Len returns how many values an array has.
func (v Value) Len() int {
	n := 0
	for range v.Items() {
		n++
	}
	return n
}

// At returns an array's value at index.
func (v Value) At(index int) Value {
	for i, item := range v.Items() {
		if i == index {
			return item
		}
	}
	return Value{}
}

// Name returns a string without checking its UTF-8, to compare it with known words.
func (v Value) Name() string {
	if v.Kind() != String {
		return ""
	}
	return v.p.name(&v.p.nodes[v.i])
}

// Str returns a string's text, which may share memory with the parsed text.
func (v Value) Str() string {
	if v.Kind() != String {
		return ""
	}
	text := v.p.name(&v.p.nodes[v.i])
	if v.p.valid {
		return text
	}
	return Valid(text)
}

// Text returns a string's text, "" for null, and any other value as it is written.
func (v Value) Text() string {
	if kind := v.Kind(); kind == String || kind <= Null {
		return v.Str()
	}
	return Valid(v.Raw())
}

// Float returns a number, or the number that a string spells.
func (v Value) Float() (float64, bool) {
	if !v.IsSet() {
		return 0, false
	}
	text := v.Raw()
	if v.Kind() == String {
		text = v.Name()
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// Inner returns the value whose JSON a string holds, and any other v as it is.
func (v Value) Inner() Value {
	if text := strings.TrimSpace(v.Name()); text != "" && strings.IndexByte(`[{"`, text[0]) >= 0 {
		if inner, err := new(Parser).Parse(text); err == nil {
			return inner
		}
	}
	return v
}

// Valid replaces each byte of text that is not UTF-8 with U+FFFD.
func Valid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.Map(func(r rune) rune { return r }, text)
}

func (p *Parser) name(n *node) string {
	if n.escaped {
		return p.unescape(n)
	}
	return p.text[n.start+1 : n.end-1]
}

// unescape relies on Parse having checked the escapes. None makes the text longer.
func (p *Parser) unescape(n *node) string {
	text := p.text[n.start+1 : n.end-1]
	if len(text) > cap(p.strings)-len(p.strings) {
		const most = 256 << 10
		p.strings = make([]byte, 0, max(len(text), min(max(len(p.text), 2*cap(p.strings)), most)))
	}
	out := p.strings[len(p.strings):]
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			break
		}
		out = append(out, text[:i]...)
		for text = text[i:]; text != "" && text[0] == '\\'; {
			if text[1] != 'u' {
				out, text = append(out, unescaped(text[1])), text[2:]
				continue
			}
			r := hex4(text[2:])
			text = text[6:]
			if utf16.IsSurrogate(r) && strings.HasPrefix(text, `\u`) {
				if pair := utf16.DecodeRune(r, hex4(text[2:])); pair != utf8.RuneError {
					r, text = pair, text[6:]
				}
			}
			out = utf8.AppendRune(out, r)
		}
	}
	out = append(out, text...)
	p.strings = p.strings[:len(p.strings)+len(out)]
	return unsafe.String(unsafe.SliceData(out), len(out))
}

func unescaped(c byte) byte {
	switch c {
	case 'n':
		return '\n'
	case 't':
		return '\t'
	case 'r':
		return '\r'
	case 'b':
		return '\b'
	case 'f':
		return '\f'
	}
	return c
}

func hex4(text string) rune {
	var r rune
	for _, c := range []byte(text[:4]) {
		r = r<<4 | rune(c&15+c>>6*9)
	}
	return r
}
