package render

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"routerctl/internal/check"
	"routerctl/internal/suite"
	"routerctl/plan"
	"routerctl/validate"
)

// annotation is one workflow command of GitHub Actions. A column of 0 marks the whole line.
type annotation struct {
	level, title string
	pos          plan.Pos
	length       int
	// message has been made safe, and may span lines.
	message string
}

func (a annotation) write(w io.Writer) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A", "##[", `#\x23[`)
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", `#\x23[`)
	place := fmt.Sprintf("file=%s,line=%d", property.Replace(safe(filepath.ToSlash(a.pos.File))), a.pos.Line)
	if a.pos.Column > 0 {
		place += fmt.Sprintf(",col=%d,endColumn=%d", a.pos.Column, a.pos.Column+max(1, a.length)-1)
	}
	fmt.Fprintf(w, "::%s %s,title=%s::%s\n", a.level, place, property.Replace(safe(a.title)), data.Replace(a.message))
}

// ValidationGitHub writes a workflow command for each finding, then a summary.
func ValidationGitHub(t Terminal, v check.Report) {
	for _, d := range v.Diagnostics {
		level := string(d.Severity)
		if d.Severity == validate.Note {
			level = "notice"
		}
		annotation{level: level, title: d.Code, pos: d.Pos, length: d.Length, message: fullMessage(d)}.write(t)
	}
	validationSummary(t, v)
}

// TestsGitHub writes a workflow command for each failure that is shown in full
// and one for the rest of each suite's, then the report as text.
func TestsGitHub(t Terminal, report *suite.Report, all bool) {
	budget := budgetFor(report, all)
	for _, result := range report.Suites {
		annotate := func(line int, title string, lines []string) {
			pos := plan.Pos{File: result.File, Line: line}
			annotation{level: "error", title: title, pos: pos, message: safeLines(lines)}.write(t)
		}
		shown, rest := budget.split(result)
		for _, c := range shown {
			annotate(c.Line, clipped(c.Name), failureLines(c, false))
		}
		if len(rest) > 0 {
			annotate(rest[0].Line, count(len(rest), "more failing case"), failureKinds(result.File, rest))
		}
	}
	Tests(t, report, all)
}
