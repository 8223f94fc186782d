package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"routerctl/internal/suite"
)

// Tests writes the outcome of suites for a terminal: the failures, of which
// only the first few are shown in full unless all is set, and the coverage.
func Tests(t Terminal, report *suite.Report, all bool) {
	budget := budgetFor(report, all)
	for _, result := range report.Suites {
		t.suiteResult(result, budget, all)
	}
	for _, c := range report.Coverage {
		coverage := section{
			title: "Coverage of " + c.Router,
			lead:  fmt.Sprintf("%s (%d of %d rules and candidates)", percent(c.Share()), c.Reached, c.Total),
		}
		isNamesake := func(other *suite.Coverage) bool { return other != c && other.Router == c.Router }
		if slices.ContainsFunc(report.Coverage, isNamesake) {
			coverage.title += " in " + c.File
		}
		for _, rule := range c.MissedRules {
			coverage.note("no case reached the rule for %s: %s", rule.Model, rule.Pattern)
		}
		for _, model := range c.MissedCandidates {
			coverage.note("no case reached the candidate %s", model)
		}
		t.sections([]section{coverage})
	}
	t.line("")
	passed := fmt.Sprintf("%d passed", report.Passed-report.KnownFailures)
	if report.KnownFailures > 0 {
		passed += ", " + count(report.KnownFailures, "known failure")
	}
	t.line("%s, %d failed (%s)", passed, report.Failed, flinkVersions(profilesOf(report)))
}

func (t Terminal) suiteResult(result suite.Result, budget *failureBudget, all bool) {
	fail, file := t.paint(red.Bold(true), "FAIL"), safe(result.File)
	shown, rest := budget.split(result)
	for _, c := range shown {
		t.line("%s %s:%d: %s", fail, file, c.Line, safe(caseTitle(c)))
		for _, line := range failureLines(c, all) {
			t.wrapped(line)
		}
	}
	if len(rest) > 0 {
		t.line("%s %s: %s; --all-failures shows each", fail, file, count(len(rest), "more case"))
		for _, line := range failureKinds(result.File, rest) {
			t.wrapped(line)
		}
	}
	if len(shown)+len(rest) == 0 {
		t.line("%s   %s: %s", t.paint(green, "ok"), file, count(len(result.Cases), "case"))
	}
	if last := result.Cases[len(result.Cases)-1]; last.Accuracy != nil && last.Passed {
		t.wrapped(accuracyInWords(last.Accuracy))
	}
}

func profilesOf(report *suite.Report) string {
	var names []string
	for _, result := range report.Suites {
		names = append(names, result.Flink)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ",")
}

// TestsJSON writes the outcome of suites as one JSON document.
func TestsJSON(w io.Writer, report *suite.Report) error {
	return writeJSON(w, struct {
		FormatVersion int    `json:"format_version"`
		Flink         string `json:"flink"`
		*suite.Report
	}{FormatVersion, profilesOf(report), report})
}

// TestsJUnit writes a test suite for each file.
func TestsJUnit(w io.Writer, report *suite.Report) error {
	var suites []junitSuite
	for _, result := range report.Suites {
		s := junitSuite{Name: safe(result.File)}
		for _, c := range result.Cases {
			written := junitCase{Name: safe(c.Name), Class: s.Name}
			lines := failureLines(c, true)
			switch {
			case !c.Passed:
				written.Failure = &junitFailure{safe(lines[0]), "expectation", fmt.Sprintf("%s:%d\n%s", s.Name, c.Line, safeLines(lines))}
			case c.KnownFailure:
				written.Skipped = &junitSkip{"known failure: " + safe(lines[0])}
			case c.Accuracy != nil:
				written.Output = safeLines(append([]string{accuracyInWords(c.Accuracy)}, lines...))
			}
			s.Cases = append(s.Cases, written)
		}
		suites = append(suites, s)
	}
	return writeJUnit(w, "routerctl test", suites)
}
