package transcript

import (
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// rowsAsJSON cuts a table's rows as JSON objects, for the readers that tables share with JSON.
type rowsAsJSON struct {
	rows  rowCutter
	table *table
}

func (t *table) asJSON(s *source) *rowsAsJSON {
	return &rowsAsJSON{rowCutter{source: s, dialect: t.dialect, header: t.header}, t}
}

func (c *rowsAsJSON) cut() (piece, bool) {
	row, ok := c.rows.cut()
	if !ok || row.err != nil {
		return row, ok
	}
	if row.err = c.table.checkCells(row); row.err != nil {
		return row, true
	}
	text := append(make([]byte, 0, 2*len(row.text)), '{')
	for i, name := range c.table.header {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(jsonscan.AppendQuoted(text, name), ':')
		cell := ""
		if i < len(row.cells) {
			cell = row.cells[i]
		}
		if c.table.padded {
			cell = strings.TrimPrefix(cell, " ")
		}
		text = jsonscan.AppendQuoted(text, cell)
	}
	return piece{line: row.line, text: string(append(text, '}'))}, true
}

// sample returns the first rows of head, the start of the table's file.
func (t *table) sample(head string, final bool) []value {
	rows := t.asJSON(&source{text: head[t.end:], done: true})
	var pieces []piece
	for len(pieces) < trialRecords {
		p, ok := rows.cut()
		if !ok {
			break
		}
		pieces = append(pieces, p)
	}
	if !final && len(pieces) > 1 {
		pieces = pieces[:len(pieces)-1] // it may be cut off
	}
	return parseAll(pieces)
}

// parseAll returns the records among pieces that are JSON.
func parseAll(pieces []piece) []value {
	var records []value
	for _, p := range pieces {
		if record, err := new(jsonscan.Parser).Parse(p.text); err == nil && p.err == nil {
			records = append(records, record)
		}
	}
	return records
}
