package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"routerctl/internal/check"
	"routerctl/validate"
)

// ValidationText writes each finding with its source line, then a summary.
func ValidationText(t Terminal, v check.Report) {
	Diagnostics(t, v.Diagnostics)
	validationSummary(t, v)
}

func validationSummary(t Terminal, v check.Report) { t.line("%s", validationTotals(t, v)) }

func validationTotals(t Terminal, v check.Report) string {
	counts := map[validate.Severity]int{}
	for _, diagnostic := range v.Diagnostics {
		counts[diagnostic.Severity]++
	}
	var parts []string
	for _, severity := range []validate.Severity{validate.Error, validate.Warning, validate.Note} {
		if counts[severity] > 0 {
			parts = append(parts, t.paint(severityStyle(severity), count(counts[severity], string(severity))))
		}
	}
	if parts == nil {
		parts = []string{t.paint(green, "no problems")}
	}
	return fmt.Sprintf("%s in %s with %s (%s)", strings.Join(parts, ", "), count(len(v.Files), "file"), count(v.Routers, "router"), flinkVersions(v.Flink))
}

// Diagnostics writes findings, each with its source line underlined and the way out.
func Diagnostics(t Terminal, diagnostics []validate.Diagnostic) {
	for _, d := range diagnostics {
		style := severityStyle(d.Severity)
		t.line("%s: %s: %s %s", t.paint(bold, safe(d.Pos.String())), t.paint(style, string(d.Severity)), safe(d.Message), t.paint(faint, "["+d.Code+"]"))
		number := strconv.Itoa(d.Pos.Line)
		margin := strings.Repeat(" ", len(number))
		if excerpt := []rune(strings.ReplaceAll(d.Excerpt, "\t", " ")); len(excerpt) > 0 {
			start := min(d.ExcerptOffset, len(excerpt))
			before, fault := safe(string(excerpt[:start])), safe(string(excerpt[start:min(start+d.Length, len(excerpt))]))
			t.line(" %s %s", t.paint(faint, number+" |"), safe(string(excerpt)))
			t.line(" %s %s%s", t.paint(faint, margin+" |"), strings.Repeat(" ", lipgloss.Width(before)), t.paint(style, strings.Repeat("^", max(lipgloss.Width(fault), 1))))
		}
		for _, line := range details(d) {
			t.line(" %s %s", t.paint(faint, margin+" ="), safe(line))
		}
		t.line("")
	}
}

// details is what follows a finding's message in every format that is read as text.
func details(d validate.Diagnostic) []string {
	var lines []string
	if d.Hint != "" {
		lines = append(lines, d.Hint)
	}
	for _, related := range d.Related {
		lines = append(lines, fmt.Sprintf("%s: %s", related.Pos, related.Message))
	}
	return lines
}

func severityStyle(severity validate.Severity) lipgloss.Style {
	switch severity {
	case validate.Error:
		return red
	case validate.Warning:
		return yellow
	}
	return cyan
}

// ValidationJSON writes the document that schema "validate" describes.
func ValidationJSON(w io.Writer, v check.Report) error {
	type place struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Column int    `json:"column"`
	}
	type related struct {
		place
		Message string `json:"message"`
	}
	type diagnostic struct {
		place
		EndColumn int               `json:"end_column"`
		Severity  validate.Severity `json:"severity"`
		Code      string            `json:"code"`
		Agent     *string           `json:"agent"`
		Router    *string           `json:"router"`
		Message   string            `json:"message"`
		Hint      *string           `json:"hint"`
		Related   []related         `json:"related"`
	}
	given := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	diagnostics := make([]diagnostic, len(v.Diagnostics))
	for i, d := range v.Diagnostics {
		diagnostics[i] = diagnostic{place(d.Pos), d.Pos.Column + d.Length, d.Severity, d.Code, given(d.Agent), given(d.Router), d.Message, given(d.Hint), []related{}}
		for _, other := range d.Related {
			diagnostics[i].Related = append(diagnostics[i].Related, related{place(other.Pos), other.Message})
		}
	}
	return writeJSON(w, struct {
		FormatVersion int          `json:"format_version"`
		Flink         string       `json:"flink"`
		Files         int          `json:"files"`
		Routers       int          `json:"routers"`
		Diagnostics   []diagnostic `json:"diagnostics"`
	}{FormatVersion, v.Flink, len(v.Files), v.Routers, diagnostics})
}
