package transcript

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// headerRows is how far down a header is looked for, under a title and notes.
const headerRows = 20

// column finds a column by name. Letter case counts only to choose between two.
func column(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 {
		return i
	}
	name = plainName(name)
	return slices.IndexFunc(header, func(other string) bool { return plainName(other) == name })
}

// promptColumns returns the columns that may hold the prompt, and whether their name leaves no doubt.
func promptColumns(header []string, named string) (columns []int, sure bool) {
	if named != "" {
		if i := column(header, named); i >= 0 {
			return []int{i}, true
		}
		return nil, false
	}
	likely := slices.Concat(askNames, []string{"message", "content", "utterance"})
	for tier, names := range [][]string{surePromptNames, likely} {
		for i, name := range header {
			if len(name) < 20 && slices.Contains(names, plainName(name)) {
				columns = append(columns, i)
			}
		}
		if columns != nil {
			return columns, tier == 0
		}
	}
	return nil, false
}

// topRow is one of a file's first rows that are not blank.
type topRow struct {
	cells      []string
	end        int
	afterBlank bool
}

func (t dialect) topRows(head string, final bool) []topRow {
	var rows []topRow
	for at, blank := 0, false; at < len(head) && len(rows) < headerRows; {
		cells, n, err := t.split(head[at:], final)
		if errors.Is(err, errShort) {
			break
		}
		if at += n; filled(cells) > 0 {
			rows = append(rows, topRow{cells, at, blank})
		}
		blank = filled(cells) == 0
	}
	return rows
}

func (t dialect) tableAt(row topRow) *table {
	t.width = len(row.cells)
	padded := len(row.cells) > 1 && strings.HasPrefix(row.cells[1], " ")
	return &table{dialect: t, header: trimmed(row.cells), end: row.end, padded: padded}
}

// findTable looks for the header that names a prompt column, under each of the
// separators. The widest wins.
func findTable(head string, final bool, dialects []dialect, named string, known bool) *table {
	var best *table
	for _, d := range dialects {
		t := d.findHeader(d.topRows(head, final), named, known)
		if t != nil && (best == nil || filled(t.header) > filled(best.header)) {
			best = t
		}
	}
	return best
}

// findHeader tells the header from a title above it and from the data below.
// Unless the file is known to be a table, the rows below must bear it out.
func (t dialect) findHeader(rows []topRow, named string, known bool) *table {
	var best *table
	widest := 0
	for i, row := range rows {
		header := trimmed(row.cells)
		width := filled(header)
		columns, sure := promptColumns(header, named)
		// A title is narrower than the header, or stands apart from it.
		placed := i == 0 || width > widest || row.afterBlank && (width > 1 || known) || sure && known
		widest = max(widest, width)
		better := best != nil && columns != nil && areNames(header) && headerRank(header) > headerRank(best.header)
		if columns == nil || !placed && (!better || areNames(best.header)) {
			continue
		}
		borneOut := mostlyOfWidth(rows[i+1:], len(header))
		if !known && width > 1 && (!borneOut || !sure && isProse(row.cells)) {
			continue
		}
		switch {
		case best == nil, width > 1 && filled(best.header) == 1:
		// A title may name a prompt column too, but is less of a header.
		case borneOut && better:
		case borneOut && areNames(header) && row.afterBlank && width > filled(best.header):
		default:
			continue
		}
		best = t.tableAt(row)
	}
	return best
}

// headerRank counts the cells that are usual names of columns, less those that are no names at all.
func headerRank(cells []string) int {
	usual := slices.Concat(surePromptNames, askNames, chatNames, speakerNames, kindNames, conversationNames,
		messageIDNames, timeNames, []string{"label", "category", "answer", "response", "output"})
	rank := 0
	for _, cell := range cells {
		if !isName(cell) {
			rank--
		} else if slices.Contains(usual, plainName(cell)) {
			rank++
		}
	}
	return rank
}

func areNames(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isName(cell) })
}

// isName reports whether a cell could name a column: a few words that are no number, date or sentence.
func isName(cell string) bool {
	words := strings.Fields(cell)
	if len(words) == 0 || cell == "Unnamed: 0" {
		return true
	}
	last := words[len(words)-1]
	figure := unicode.IsDigit(rune(last[0])) && (len(words) == 1 || len(last) >= len("2026"))
	return len(words) <= 4 && !figure && !strings.ContainsAny(cell, "{!") && !strings.HasSuffix(cell, ".")
}

// guessHeader returns the likeliest header of a table with no prompt column, and
// whether the rows are so regular that the file cannot be plain text.
func guessHeader(head string, final bool, dialects []dialect) (best *table, regular bool) {
	for _, d := range dialects {
		rows := d.topRows(head, final)
		for i, row := range rows[:min(len(rows), 5)] {
			fits := filled(row.cells) > 1 && i+1 < len(rows) && mostlyOfWidth(rows[i+1:], len(row.cells))
			if best == nil || fits && (!regular || len(row.cells) > len(best.header)) {
				best, regular = d.tableAt(row), fits && !isProse(row.cells)
			}
			if fits {
				break
			}
		}
	}
	if best == nil {
		best = &table{dialect: dialects[0], end: len(head)}
	}
	return best, regular
}

func mostlyOfWidth(rows []topRow, width int) bool {
	others := 0
	for _, row := range rows {
		if len(row.cells) != width {
			others++
		}
	}
	return others*3 <= len(rows)
}

// isProse tells a sentence with commas from a header.
func isProse(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return strings.HasPrefix(cell, " ") || strings.Count(cell, " ") > 3
	})
}

func trimmed(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = jsonscan.Valid(strings.TrimSpace(cell))
	}
	return names
}
