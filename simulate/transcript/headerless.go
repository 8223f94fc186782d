package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// numberedColumn starts the names of the columns of a table with no header: column1, column2.
const numberedColumn = "column"

func namesNumberedColumn(name string) bool {
	digits, numbered := strings.CutPrefix(name, numberedColumn)
	return numbered && digits != "" && '1' <= digits[0] && digits[0] <= '9'
}

// headerless returns the table whose first row is data, or nil if no separator gives its rows one width.
func headerless(head string, final bool, dialects []dialect) *table {
	var best *table
	for _, d := range dialects {
		rows := d.topRows(head, final)
		if len(rows) == 0 || !mostlyOfWidth(rows, len(rows[0].cells)) {
			continue
		}
		d.width = len(rows[0].cells)
		// Texts have commas of their own, but seldom tabs.
		if d.width < 2 || best != nil && d.separator != "\t" && (best.separator == "\t" || d.width <= best.width) {
			continue
		}
		best = &table{dialect: d}
		for i := range d.width {
			best.header = append(best.header, numberedColumn+strconv.Itoa(i+1))
		}
	}
	return best
}

// asksLikeItsRows tells a first row of data from a form's header, whose questions have answers below them.
func asksLikeItsRows(header []string, sample []value) bool {
	return slices.ContainsFunc(header, func(name string) bool {
		asks := func(row value) bool { return strings.HasSuffix(row.Get(name).Name(), "?") }
		return strings.HasSuffix(name, "?") && slices.ContainsFunc(sample, asks)
	})
}

// headerlessFlags returns the flags that read a table with no header, or "" if head is none.
func (b *fileBatcher) headerlessFlags(head string, newline byte) string {
	t := headerless(head, b.source.done, b.dialects(newline))
	if t == nil {
		return ""
	}
	return b.wayOut(head, t.sample(head, b.source.done), 0)
}

// refuseTabbed refuses plain text whose every line has a key or a label beside its text.
func (b *fileBatcher) refuseTabbed(newline byte) error {
	lines := topLines(b.source.text, newline)
	if !b.source.done && len(lines) > 0 {
		lines = lines[:len(lines)-1] // it may be cut off
	}
	for _, line := range lines {
		if !strings.Contains(strings.TrimSpace(line), "\t") {
			return nil
		}
	}
	if len(lines) < 2 {
		return nil
	}
	flags := b.headerlessFlags(b.source.text, newline)
	if flags == "" {
		return nil
	}
	return fmt.Errorf("each line has cells between tabs, such as a key or a label, and there is no header; try %s", flags)
}
