package transcript

import (
	"errors"
	"fmt"
	"strings"
)

// maxColumns is as many as a spreadsheet can hold.
const maxColumns = 16384

var (
	errUnclosedQuote = errors.New("a cell opens with a quote that is never closed; write a quote inside a cell as two")
	errShort         = errors.New("the row goes on past what has been read")
)

// dialect says how a table is written. encoding/csv would not do: it cannot
// go on after an unclosed quote, bound a row, or read a TSV that quotes nothing.
type dialect struct {
	// separator is "" for plain text, where a line is one cell and quotes are text.
	separator string
	newline   byte
	// width is the number of columns, once the header is known.
	width int
}

// split returns the cells of the row that text starts with, and its length.
// Unless final says that text is all there is, it may fail with errShort.
func (t dialect) split(text string, final bool) (cells []string, end int, err error) {
	cells = make([]string, 0, t.width)
	lineEnd := -1
	for i := 0; ; i += len(t.separator) {
		if lineEnd < i {
			if lineEnd = t.lineEnd(text, i); lineEnd == len(text) && !final {
				return nil, 0, errShort
			}
		}
		if len(cells) == maxColumns {
			return nil, min(lineEnd+1, len(text)), fmt.Errorf("the row has more than %d cells, the limit", maxColumns)
		}
		cell, next, err := t.quoted(text, i, lineEnd, final)
		if err != nil {
			return nil, min(lineEnd+1, len(text)), err
		}
		if next == 0 {
			next = lineEnd
			if n := strings.Index(text[i:lineEnd], t.separator); n >= 0 && t.separator != "" {
				next = i + n
			}
			if cell = text[i:next]; next == lineEnd {
				cell = strings.TrimRight(cell, "\r\x1a")
			}
		}
		if cells, i = append(cells, cell), next; i == len(text) || text[i] == t.newline {
			return cells, min(i+1, len(text)), nil
		}
	}
}

func (t dialect) lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], t.newline); n >= 0 {
		return i + n
	}
	return len(text)
}

// quoted reads the cell at offset i if it is in quotes, and returns the offset
// of what follows it. That is 0 for a cell to be taken as it is written.
func (t dialect) quoted(text string, i, lineEnd int, final bool) (cell string, next int, err error) {
	open := lineEnd - len(strings.TrimLeft(text[i:lineEnd], " "))
	if t.separator == "" || open == lineEnd || text[open] != '"' {
		return "", 0, nil
	}
	closing := closingQuote(text, open+1)
	next = min(closing+1, len(text))
	for next < len(text) && (text[next] == ' ' || text[next] == '\r' && t.newline != '\r') {
		next++
	}
	if next == len(text) && !final {
		return "", 0, errShort
	}
	cell = text[open+1 : closing]
	ends := closing < len(text) && (next == len(text) || text[next] == t.newline || strings.HasPrefix(text[next:], t.separator))
	if t.separator == "\t" {
		// Most TSV quotes nothing, so what spans a whole row's tabs is not one cell.
		if !ends || closing > lineEnd && t.width > 1 && strings.Count(cell, "\t") >= t.width-1 {
			return "", 0, nil
		}
	} else if !ends {
		if closing < lineEnd {
			return "", 0, nil // a text that starts with a quotation
		}
		return "", 0, errUnclosedQuote
	}
	cell = strings.ReplaceAll(strings.ReplaceAll(cell, `""`, `"`), "\r\n", "\n")
	return strings.ReplaceAll(cell, string(t.newline), "\n"), next, nil
}

// closingQuote returns the offset of the first quote from i on that is not doubled, or len(text).
func closingQuote(text string, i int) int {
	for {
		n := strings.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		if i += n; !strings.HasPrefix(text[i:], `""`) {
			return i
		}
		i += 2
	}
}

// rowCutter cuts the rows of a table, or the lines of plain text.
type rowCutter struct {
	*source
	dialect
	// header is passed over where it is repeated, as in files that were joined.
	header []string
}

func (c *rowCutter) cut() (piece, bool) {
	for c.has(0) {
		line := c.line
		c.text = strings.TrimPrefix(c.text, byteOrderMark)
		cells, end, err := c.split(c.text, c.done || len(c.text) > maxRecord)
		if errors.Is(err, errShort) {
			c.muchMore()
			if c.starved {
				break
			}
			continue
		}
		if end > maxRecord {
			end = c.find(end-1, c.newline)
			if c.starved {
				break
			}
		}
		row := c.takeRecord(line, end)
		if c.newline != '\n' {
			c.line += strings.Count(row.text, string(c.newline))
		}
		if row.err == nil {
			row.cells, row.err = cells, err
		}
		if row.err != nil || filled(cells) > 0 && !c.isHeader(cells) && !c.isMarkdown(row.text) && !isConsoleNote(row.text) {
			return row, true
		}
	}
	return piece{}, false
}

func (c *rowCutter) isHeader(cells []string) bool {
	if len(cells) != len(c.header) || len(cells) < 2 {
		return false
	}
	for i, cell := range cells {
		if strings.TrimSpace(cell) != c.header[i] {
			return false
		}
	}
	return true
}

// isMarkdown reports whether a row is the rule under a header, or ends the block that a table was copied in.
func (c *rowCutter) isMarkdown(row string) bool {
	return c.header != nil && strings.TrimSpace(row) == "```" ||
		c.separator == "|" && strings.Contains(row, "---") && strings.Trim(row, "|-: \r\n") == ""
}

// filled counts the cells that are not blank.
func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}
