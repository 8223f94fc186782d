package transcript

import (
	"errors"
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

const byteOrderMark = "\xef\xbb\xbf"

var errListCutOff = errors.New("the JSON is cut off: the file ends inside its list of records")

// jsonCutter finds the records in a stream of JSON values without parsing them.
// Indentation tells it where a broken record ends.
type jsonCutter struct {
	*source
	// flatten makes a record of each item of a top-level array.
	flatten bool
	// unindented is for a file whose indentation says nothing.
	unindented bool
	// inLog passes over log lines, and over the prefix before a record.
	inLog bool

	inArray bool
	// indent is the column that text starts at, or -1 once the line has had more than spaces.
	indent int
	// byLine is true while each record has been a line.
	byLine bool
}

func (c *jsonCutter) cut() (piece, bool) {
	if !c.seek() {
		if c.inArray && !c.starved && c.err == nil {
			c.inArray = false
			return piece{line: c.line, err: errListCutOff}, true
		}
		return piece{}, false
	}
	line := c.line
	if end := c.wholeLine(); end > 0 {
		record := piece{line: line, text: c.text[:end]}
		c.text, c.line = c.text[end+1:], line+1
		return record, true
	}
	var end int
	closed := true
	switch first := c.text[0]; {
	case first == '{', first == '[' && c.inArray, first == '[' && c.opensList(), first == '"' && c.inArray:
		end, closed = c.scanValue()
	case c.inArray:
		for end = 1; c.extend(&end) && strings.IndexByte(",]}\n", c.text[end]) < 0; {
			end++
		}
	default:
		end = c.find(0, '\n')
	}
	if c.starved {
		return piece{}, false
	}
	record := c.takeRecord(line, end)
	record.listed = c.inArray
	record.prefixed = c.inLog && c.indent != 0 && !c.inArray
	c.byLine = !c.inArray && c.indent == 0 && c.line == line && (strings.HasPrefix(c.text, "\n") || strings.HasPrefix(c.text, "\r\n"))
	if c.indent = -1; !closed {
		c.indent = 0
		// At the end of the file, the record's own fault says that it was cut off.
		c.inArray = c.inArray && c.text != ""
	}
	return record, true
}

// seek takes what lies between records, and reports whether one follows.
func (c *jsonCutter) seek() bool {
	for c.has(0) {
		n := 1
		switch first := c.text[0]; {
		case first == '{' && (!c.inLog || c.indent == 0 || c.inArray):
			return true
		case first == '\n':
			c.indent = 0
			c.line++
		case first == ' ' || first == '\t':
			if c.indent >= 0 {
				c.indent++
			}
		case first == '\r' || first == 0 || first == 0x1a || first == 0x1e:
			// Padding after a crash, DOS's end of file, and RFC 7464's separator.
		case first == byteOrderMark[0] && c.has(2) && strings.HasPrefix(c.text, byteOrderMark):
			n = len(byteOrderMark)
		case first == ',':
			c.indent = -1
		case first == ']' && c.inArray:
			c.inArray, c.indent = false, -1
		case first == '[' && c.flatten && !c.inArray && c.opensList():
			c.inArray, c.indent = true, -1
		case c.starved:
			return false
		case !c.inLog && first != 'P' && first != '%':
			return true
		case !c.inLog:
			if n = c.find(0, '\n'); c.starved || !isConsoleNote(c.text[:n]) {
				return !c.starved
			}
		case first == '{' && c.has(1) && strings.IndexByte("\"\r\n", c.text[1]) >= 0:
			return true
		case c.starved:
			return false
		default:
			if n = 1 + strings.IndexAny(c.text[1:], "{\n"); n == 0 {
				n = len(c.text)
			}
			c.indent = -1
		}
		c.text = c.text[n:]
	}
	return false
}

// opensList tells a JSON list from a line such as "[INFO] started".
func (c *jsonCutter) opensList() bool {
	return strings.IndexByte(`{["]`, c.firstAfter(1)) >= 0
}

// wholeLine is the short cut for JSON Lines. It returns the length of the next
// line if its ends and the line after it show that it is one record, and else 0.
func (c *jsonCutter) wholeLine() int {
	if !c.byLine || c.indent != 0 || c.text[0] != '{' {
		return 0
	}
	end := strings.IndexByte(c.text, '\n')
	if end < 0 || end+1 == len(c.text) || c.text[end+1] != '{' || end > maxRecord {
		return 0
	}
	// Joining a file that lacks its last line break to another leaves "}{".
	if line := strings.TrimSuffix(c.text[:end], "\r"); line[len(line)-1] != '}' || strings.Contains(line, "}{") {
		return 0
	}
	return end
}

// scanValue returns the end of the object, list or string that text starts
// with. One that is not closed ends before the first line that cannot be its own.
func (c *jsonCutter) scanValue() (end int, closed bool) {
	depth, broken := 0, false
	for i := 0; c.extend(&i); {
		b := c.text[i]
		i++
		switch b {
		case '"':
			var ok bool
			if i, ok = c.scanString(i); !ok {
				broken = true
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '\n':
			indent := 0
			for indent < chunkSize && c.has(i+indent) && (c.text[i+indent] == ' ' || c.text[i+indent] == '\t') {
				indent++
			}
			if c.has(i+indent) && c.startsAnother(indent, c.text[i+indent]) {
				return i, false
			}
			i += indent
			continue
		default:
			continue
		}
		if depth == 0 && !broken {
			return c.withStrayEnd(i), true
		}
	}
	return len(c.text), false
}

// scanString returns the end of the string whose text starts at i, or else of its line.
func (c *jsonCutter) scanString(i int) (end int, closed bool) {
	for c.extend(&i) {
		if i = jsonscan.NextSpecial(c.text, i); i == len(c.text) {
			continue
		}
		switch c.text[i] {
		case '"':
			return i + 1, true
		case '\n':
			return i, false
		case '\\':
			if c.has(i+1) && c.text[i+1] != '\n' {
				i++
			}
		}
		i++
	}
	return len(c.text), false
}

// startsAnother reports whether a line that starts thus is outside the current record.
func (c *jsonCutter) startsAnother(indent int, first byte) bool {
	own := c.indent
	if !c.inArray && (c.inLog || own < 0) {
		own = 0
	}
	return !c.unindented && indent <= own && strings.IndexByte("}]\",\r\n", first) < 0
}

// withStrayEnd adds the rest of the line to a record that closed too early, so
// that the line is one fault.
func (c *jsonCutter) withStrayEnd(end int) int {
	if c.inArray || c.inLog {
		return end
	}
	i := end
	for i < end+chunkSize && c.has(i) && (c.text[i] == ' ' || c.text[i] == '\t' || c.text[i] == ',') {
		i++
	}
	if !c.has(i) || c.text[i] < ' ' || strings.IndexByte("{["+byteOrderMark[:1], c.text[i]) >= 0 {
		return end
	}
	return c.find(i, '\n')
}
