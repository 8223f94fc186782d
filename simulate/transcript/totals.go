package transcript

import (
	"slices"
	"strings"
	"unicode"
)

// isTotals reports whether a row is what a spreadsheet sums up under a table: such a word, and otherwise only figures.
func isTotals(cells []string) bool {
	const longest = 32
	if slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > longest }) {
		return false
	}
	labelled := false
	for _, cell := range cells {
		cell = strings.TrimSpace(cell)
		switch {
		case cell == "":
		case !labelled && isTotalsWord(cell):
			labelled = true
		case strings.IndexByte("0123456789$=-(", cell[0]) < 0 && strings.ContainsFunc(cell, unicode.IsLetter):
			return false
		case !labelled && strings.ContainsFunc(cell, unicode.IsLetter), strings.Count(cell, " ") > 1:
			return false
		}
	}
	return labelled
}

func isTotalsWord(cell string) bool {
	name := plainName(strings.TrimRight(cell, ":"))
	if counted, isTotal := strings.CutPrefix(name, "total"); isTotal {
		// A count may follow, as in "Total (20 rows)".
		switch strings.Trim(counted, "():=,.0123456789") {
		case "", "s", "rows", "count", "records", "prompts", "requests", "tickets":
			return true
		}
	}
	switch name {
	case "grandtotal", "subtotal", "sum", "average",
		"summe", "gesamt", "totale", "totaal", "итого", "合计", "总计", "合計":
		return true
	}
	return false
}
