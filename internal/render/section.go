package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"routerctl/internal/runfile"
	"routerctl/internal/worddiff"
)

// section is one topic of a report, in no medium yet. All its strings may hold
// a user's text: each medium's printer escapes them.
type section struct {
	title string
	// lead follows the title on its line.
	lead    string
	tone    tone
	columns []column
	rows    [][]string
	notes   []string
}

type tone uint8

const (
	neutral tone = iota
	good
	warning
	bad
)

type column struct {
	title string
	kind  columnKind
}

type columnKind uint8

const (
	// words are sentences, and literal is text shown as it stands. Both shrink to fit a terminal.
	words columnKind = iota
	literal
	// name is a short literal that is never cut.
	name
	number
	// bar cells hold what barOf returns.
	bar
)

func (s *section) row(cells ...string) { s.rows = append(s.rows, cells) }

func (s *section) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// sections writes each section after a blank line.
func (t Terminal) sections(sections []section) {
	for _, s := range sections {
		t.line("")
		t.section(s)
	}
}

func (t Terminal) section(s section) {
	style := bold
	switch s.tone {
	case good:
		style = green.Bold(true)
	case warning:
		style = yellow.Bold(true)
	case bad:
		style = red.Bold(true)
	}
	if s.title != "" {
		t.line("%s  %s", t.paint(style, safe(s.title)), safe(s.lead))
	}
	if len(s.rows) > 0 {
		widths := t.fit(s.columns, s.rows)
		t.header(s.columns, widths)
		for _, row := range s.rows {
			t.tableRow(s.columns, widths, row)
		}
	}
	for _, note := range s.notes {
		t.wrapped(note)
	}
}

// wrapped writes an indented sentence, broken only at spaces so that flags and paths stay whole.
func (t Terminal) wrapped(text string) {
	line := " "
	for word := range strings.SplitSeq(safe(text), " ") {
		if strings.TrimSpace(line) != "" && ansi.StringWidth(line+" "+word) > t.Width {
			t.line("%s", line)
			line = "   "
		}
		line += " " + word
	}
	t.line("%s", line)
}

const (
	gutter = "  "
	// narrowest is the least that a shrinking column keeps.
	narrowest = 16
)

// fit returns the widths of a table's columns, shrinking the widest texts until it fits the terminal.
func (t Terminal) fit(columns []column, rows [][]string) []int {
	widths := make([]int, len(columns))
	total := 0
	for i, c := range columns {
		widths[i] = ansi.StringWidth(safe(c.title))
		for _, row := range rows {
			widths[i] = max(widths[i], min(t.Width, ansi.StringWidth(safe(row[i]))))
		}
		total += len(gutter) + widths[i]
	}
	for ; total > t.Width; total-- {
		widest := -1
		for i, c := range columns {
			if c.kind <= literal && widths[i] > narrowest && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func (t Terminal) header(columns []column, widths []int) {
	var line strings.Builder
	for i, c := range columns {
		line.WriteString(gutter + pad(safe(c.title), widths[i], c.kind))
	}
	if titles := strings.TrimRight(line.String(), " "); titles != "" {
		t.line("%s", t.paint(faint, titles))
	}
}

func (t Terminal) tableRow(columns []column, widths []int, row []string) {
	var line strings.Builder
	for i, c := range columns {
		cell := pad(safe(row[i]), widths[i], c.kind)
		if c.kind == bar {
			cell = t.paint(cyan, cell)
		}
		line.WriteString(gutter + cell)
	}
	t.line("%s", line.String())
}

func pad(text string, width int, kind columnKind) string {
	if kind <= literal {
		text = ansi.Truncate(text, width, "…")
	}
	space := strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
	if kind == number {
		return space + text
	}
	return text + space
}

// wordDiff marks changed words on one line, as git does where there is no colour.
func (t Terminal) wordDiff(before, after string) string {
	return t.wordParts(worddiff.Diff(before, after))
}

func (t Terminal) wordParts(parts []worddiff.Part) string {
	var line strings.Builder
	for _, part := range parts {
		switch text := safe(part.Text); part.Op {
		case worddiff.Removed:
			line.WriteString(t.paint(red, "[-"+text+"-]"))
		case worddiff.Added:
			line.WriteString(t.paint(green, "{+"+text+"+}"))
		default:
			line.WriteString(text)
		}
	}
	return line.String()
}

// barOf draws a share, with at least a sliver for any that is not zero.
func barOf(part, whole int) string {
	const width = 24
	if part == 0 || whole == 0 {
		return ""
	}
	eighths := max(1, int(math.Round(8*width*float64(part)/float64(whole))))
	drawn := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		drawn += string('█' + rune(8-eighths%8))
	}
	return drawn
}

func shareOf(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return percent(float64(part) / float64(whole))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// money shows cents, and three significant digits of smaller amounts.
func money(amount runfile.Dollars) string {
	// One sum, added up in two orders, must not round two ways.
	size := math.Round(amount.Amount*1e12) / 1e12
	switch {
	case !amount.Known:
		return "unknown"
	case size == 0:
		return "$0"
	case size < 1:
		return fmt.Sprintf("$%.*f", 2-int(math.Floor(math.Log10(size))), size)
	}
	cents := int(math.Round(size * 100))
	return fmt.Sprintf("$%s.%02d", grouped(cents/100), cents%100)
}

// change says by how much an amount differs from an earlier one, or "" if that is not known.
func change(from, to runfile.Dollars) string {
	if !from.Known || !to.Known || from.Amount == 0 {
		return ""
	}
	return fmt.Sprintf("%+.1f%%", 100*(to.Amount-from.Amount)/from.Amount)
}
