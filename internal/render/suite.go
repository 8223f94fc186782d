package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"routerctl/internal/suite"
)

// Tests writes the outcome of suites for a terminal: the failures in full, and the coverage.
func Tests(t Terminal, report *suite.Report) {
	for _, result := range report.Suites {
		failed := 0
		for _, c := range result.Cases {
			if !c.Passed {
				failed++
				t.line("%s %s:%d: %s", t.paint(red.Bold(true), "FAIL"), safe(result.File), c.Line, safe(c.Name))
				for _, line := range failureLines(c) {
					t.wrapped(line)
				}
			}
		}
		if failed == 0 {
			t.line("%s   %s: %s", t.paint(green, "ok"), safe(result.File), count(len(result.Cases), "case"))
		}
	}
	for _, c := range report.Coverage {
		coverage := section{title: "Coverage of " + c.Router, lead: fmt.Sprintf("%s (%d of %d rules and candidates)", percent(c.Share()), c.Reached, c.Total)}
		for _, rule := range c.MissedRules {
			coverage.note("no case reached the rule for %s: %s", rule.Model, rule.Pattern)
		}
		for _, model := range c.MissedCandidates {
			coverage.note("no case reached the candidate %s", model)
		}
		t.sections([]section{coverage})
	}
	t.line("")
	t.line("%d passed, %d failed (%s)", report.Passed, report.Failed, flinkVersions(profilesOf(report)))
}

func failureLines(c suite.CaseResult) (lines []string) {
	for _, mismatch := range c.Mismatches {
		lines = append(lines, fmt.Sprintf("%s: expected %s, got %s", mismatch.Field, mismatch.Expected, mismatch.Actual))
	}
	for _, why := range c.Why {
		lines = append(lines, "why: "+why)
	}
	return lines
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
			if lines := failureLines(c); !c.Passed {
				written.Failure = &junitFailure{safe(lines[0]), "expectation", fmt.Sprintf("%s:%d\n%s", s.Name, c.Line, safeLines(lines))}
			}
			s.Cases = append(s.Cases, written)
		}
		suites = append(suites, s)
	}
	return writeJUnit(w, "routerctl test", suites)
}
