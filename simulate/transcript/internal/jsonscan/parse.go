// Package jsonscan validates JSON in one pass and indexes its values, so that a
// reader pays to decode only the strings that it asks for. It accepts what
// RFC 8259 does, and also invalid UTF-8 and lone surrogates, which read as U+FFFD.
package jsonscan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

const (
	// MaxDepth is far above the 20 levels or so of a tool's schema inside a span.
	MaxDepth = 500
	// MaxValues keeps the index of one document within 64 MiB. Keys count too.
	MaxValues = 4_000_000
)

// Error is a fault at a byte offset of the text.
type Error struct {
	Offset int
	Cause  string
}

func (e *Error) Error() string { return e.Cause }

const cutOff = "the JSON is cut off"

// IsCutOff reports whether err is only that the text ended too soon.
func IsCutOff(err error) bool {
	fault, ok := errors.AsType[*Error](err)
	return ok && fault.Cause == cutOff
}

// node is one value or key. Its children follow it, and next is the node after them.
type node struct {
	start, end, next uint32
	kind             Kind
	escaped          bool
	// lengths has a bit for the length of each of an object's keys, modulo 16,
	// which answers most searches for a key that is not there.
	lengths uint16
}

const anyLength = 1<<16 - 1

// Parser parses one text after another. Each Parse ends the life of the Values
// of the one before, but not of the strings taken from them.
type Parser struct {
	text string
	// nodes is a part of own after a Parse, and the caller's after a Restore.
	nodes, own []node
	err        *Error
	// valid is true if text is known to be UTF-8.
	valid bool
	// strings holds the unescaped strings, and has room for more.
	strings []byte
}

// Parse indexes text, which must be one JSON value and under 4 GiB.
func (p *Parser) Parse(text string) (Value, error) {
	value, end, err := p.ParseFirst(text)
	if err != nil {
		return Value{}, err
	}
	if end = p.space(end); end < len(text) {
		p.unexpected(end, "after the end of the value")
		return Value{}, p.err
	}
	return value, nil
}

// ParseFirst indexes the value that text starts with, and returns where it ends.
func (p *Parser) ParseFirst(text string) (Value, int, error) {
	p.text, p.err = text, nil
	p.valid = false
	end := p.value(0)
	if end < 0 {
		return Value{}, 0, p.err
	}
	return Value{p, 0}, end, nil
}

// Recycle ends the life of all strings taken so far, to use their memory again.
func (p *Parser) Recycle() {
	p.text, p.nodes, p.strings = "", nil, p.strings[:0]
}

// The methods below take the offset of what they scan and return the offset
// after it, or -1 once they have set p.err.

func (p *Parser) fail(i int, cause string) int {
	p.err = &Error{i, cause}
	return -1
}

func (p *Parser) unexpected(i int, where string) int {
	if i >= len(p.text) {
		return p.fail(len(p.text), cutOff)
	}
	found, _ := utf8.DecodeRuneInString(p.text[i:])
	return p.fail(i, fmt.Sprintf("invalid JSON: %q %s", found, where))
}

func (p *Parser) at(i int) byte {
	if uint(i) < uint(len(p.text)) {
		return p.text[i]
	}
	return 0
}

func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func (p *Parser) space(i int) int {
	for text := p.text; uint(i) < uint(len(text)) && isSpace(text[i]); {
		i++
	}
	return i
}

// value is one loop with the scan of plain strings written out in it, because a
// log's values are so short that a call for each would take a third of the time.
func (p *Parser) value(i int) int {
	text := unsafe.Slice(unsafe.StringData(p.text), len(p.text))
	nodes := p.own
	// open is the innermost container that has not ended. Until it does, its
	// next holds the container around it.
	count, open, depth := 0, 0, 0
	var closer byte
	wantKey := false
	for {
		if uint(count) >= uint(len(nodes)) {
			if count >= MaxValues {
				return p.fail(i, fmt.Sprintf("the JSON holds more than %d values, the limit for one record", MaxValues))
			}
			nodes = p.grow()
			continue
		}
		// A node is filled in place. One that is built first and then copied stalls the processor.
		n := &nodes[count]
		n.start, n.next = uint32(i), uint32(count+1)
		n.escaped, n.lengths = false, 0
		switch c := at(text, i); {
		case c == '"':
			n.kind = String
			for i++; i+8 <= len(text); i += 8 {
				word := (*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), i))
				if found := specials(binary.LittleEndian.Uint64(word[:])); found != 0 {
					i += bits.TrailingZeros64(found) >> 3
					break
				}
			}
			if at(text, i) == '"' {
				i++
			} else if i = p.restOfString(n, i); i < 0 {
				return -1
			}
			if !wantKey {
				break
			}
			n.end = uint32(i)
			nodes[open].lengths |= n.lengthBit()
			if at(text, i) != ':' {
				if i = p.space(i); at(text, i) != ':' {
					return p.unexpected(i, "where a colon should be")
				}
			}
			i++
			count++
			wantKey = false
			continue
		case isSpace(c):
			i = p.space(i)
			continue
		case wantKey:
			return p.unexpected(i, "where a key should start")
		case c == '{' || c == '[':
			if depth == MaxDepth {
				return p.fail(i, fmt.Sprintf("the JSON is nested more than %d levels deep, the limit", MaxDepth))
			}
			n.kind = Array
			if c == '{' {
				n.kind = Object
			}
			if i = p.space(i + 1); at(text, i) == closerOf(c) {
				i++
				break
			}
			n.next = uint32(open)
			open, closer = count, closerOf(c)
			wantKey = c == '{'
			depth++
			count++
			continue
		default:
			if n.kind, i = p.word(i); i < 0 {
				return -1
			}
		}
		n.end = uint32(i)
		count++

		// A value has ended, and so may the containers around it.
		for ; depth > 0 && at(text, i) != ','; i++ {
			c := at(text, i)
			if isSpace(c) {
				continue
			}
			if c != closer {
				return p.unexpected(i, "where a comma or "+string(closer)+" should be")
			}
			ended := &nodes[open]
			open = int(ended.next)
			ended.end, ended.next = uint32(i+1), uint32(count)
			closer = closerOf(text[nodes[open].start])
			depth--
		}
		if depth == 0 {
			p.nodes = nodes[:count]
			return i
		}
		i++
		wantKey = closer == '}'
	}
}

func (p *Parser) grow() []node {
	grown := make([]node, min(max(2*len(p.own), 32), MaxValues))
	copy(grown, p.own)
	p.own = grown
	return grown
}

// lengthBit returns what a key adds to its object's lengths.
func (n *node) lengthBit() uint16 {
	if n.escaped {
		return anyLength
	}
	return 1 << ((n.end - n.start - uint32(len(`""`))) & 15)
}

// closerOf relies on ASCII, where each closing bracket is two after its opening one.
func closerOf(opener byte) byte { return opener + 2 }

// word scans a value that is neither a string nor a container.
func (p *Parser) word(i int) (Kind, int) {
	switch p.at(i) {
	case 't':
		return Bool, p.literal(i, "true")
	case 'f':
		return Bool, p.literal(i, "false")
	case 'n':
		return Null, p.literal(i, "null")
	}
	return Number, p.number(i)
}

func (p *Parser) literal(i int, word string) int {
	if strings.HasPrefix(p.text[i:], word) {
		return i + len(word)
	}
	if strings.HasPrefix(word, p.text[i:]) {
		i = len(p.text)
	}
	return p.unexpected(i, "where a value should start")
}

func (p *Parser) number(i int) int {
	if p.at(i) == '-' {
		i++
	} else if p.at(i)-'0' > 9 {
		return p.unexpected(i, "where a value should start")
	}
	if p.at(i) == '0' {
		i++
	} else {
		i = p.digits(i)
	}
	if p.at(i) == '.' {
		i = p.digits(i + 1)
	}
	if p.at(i)|0x20 == 'e' {
		if i++; p.at(i) == '+' || p.at(i) == '-' {
			i++
		}
		i = p.digits(i)
	}
	return i
}

func (p *Parser) digits(start int) int {
	i := start
	for p.at(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return p.unexpected(i, "in a number")
	}
	return i
}

// restOfString scans a string from i on.
func (p *Parser) restOfString(n *node, i int) int {
	for {
		i = NextSpecial(p.text, i)
		switch p.at(i) {
		case '"':
			return i + 1
		case '\\':
			n.escaped = true
		default:
			return p.unexpected(i, "in a string")
		}
		switch p.at(i + 1) {
		case 'n', '"', 't', '\\', '/', 'r', 'b', 'f':
			i += 2
		case 'u':
			i += 2
			for end := i + 4; i < end; i++ {
				if c := p.at(i); c-'0' > 9 && (c|0x20)-'a' > 5 {
					return p.unexpected(i, `in a \u escape`)
				}
			}
		default:
			return p.unexpected(i+1, "after a backslash")
		}
	}
}

// NextSpecial returns the offset of the first quote, backslash or control
// character at or after i, or len(text). Many of a transcript's bytes pass only
// through this loop, so it tests sixteen at a time.
func NextSpecial(text string, i int) int {
	rest := unsafe.Slice(unsafe.StringData(text), len(text))[i:]
	for len(rest) > 16 {
		low, high := specials(binary.LittleEndian.Uint64(rest)), specials(binary.LittleEndian.Uint64(rest[8:]))
		if low|high != 0 {
			offset := bits.TrailingZeros64(low)
			offset += bits.TrailingZeros64(high) & -(offset >> 6)
			return len(text) - len(rest) + offset/8
		}
		rest = rest[16:]
	}
	for n, c := range rest {
		if c == '"' || c == '\\' || c < ' ' {
			return len(text) - len(rest) + n
		}
	}
	return len(text)
}

// specials sets the top bit of the first special byte of word, and of none before it.
func specials(word uint64) uint64 {
	const each = 0x0101010101010101
	// Flipping bit 1 moves the quote next to the control characters.
	return ((word ^ each*2 - each*0x21) | (word ^ each*'\\' - each)) &^ word & (each * 0x80)
}
