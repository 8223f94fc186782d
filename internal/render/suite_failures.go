package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/suite"
)

// shownFailures is how many failures are shown one by one. With the sum of the rest,
// they are the ten annotations that GitHub shows.
const shownFailures = 9

// failureBudget hands out the places for failures that are shown in full.
type failureBudget struct{ left int }

func budgetFor(report *suite.Report, all bool) *failureBudget {
	if all || report.Failed <= shownFailures+1 {
		return &failureBudget{report.Failed}
	}
	return &failureBudget{shownFailures}
}

// split returns the failures of a suite that are shown, and the rest.
func (b *failureBudget) split(result suite.Result) (shown, rest []suite.CaseResult) {
	failed := slices.DeleteFunc(slices.Clone(result.Cases), func(c suite.CaseResult) bool { return c.Passed })
	places := min(b.left, len(failed))
	b.left -= places
	return failed[:places], failed[places:]
}

// failureKinds counts failures by what was expected and what came, the most frequent first.
func failureKinds(file string, failures []suite.CaseResult) (lines []string) {
	const shownKinds = 8
	var kinds []string
	alike := map[string][]int{}
	for i, c := range failures {
		kind := strings.Join(mismatchLines(c), "; ")
		if alike[kind] == nil {
			kinds = append(kinds, kind)
		}
		alike[kind] = append(alike[kind], i)
	}
	slices.SortStableFunc(kinds, func(a, b string) int { return cmp.Compare(len(alike[b]), len(alike[a])) })
	for _, kind := range kinds[:min(len(kinds), shownKinds)] {
		first := failures[alike[kind][0]]
		example := fmt.Sprintf("%s at %s:%d", quoted(oneLine(first.Name)), file, first.Line)
		lines = append(lines, fmt.Sprintf("%s × %s, such as %s", grouped(len(alike[kind])), kind, example))
	}
	if len(kinds) > shownKinds {
		lines = append(lines, "and "+count(len(kinds)-shownKinds, "more kind"))
	}
	return lines
}

func mismatchLines(c suite.CaseResult) (lines []string) {
	for _, mismatch := range c.Mismatches {
		lines = append(lines, fmt.Sprintf("%s: expected %s, got %s", mismatch.Field, mismatch.Expected, mismatch.Actual))
	}
	return lines
}

// failureLines describes a case. With all, it lists each wrong request of a labelled file instead of summing them up.
func failureLines(c suite.CaseResult, all bool) []string {
	lines := mismatchLines(c)
	for _, why := range c.Why {
		lines = append(lines, "why: "+why)
	}
	switch {
	case c.Accuracy == nil:
		return lines
	case !all:
		return append(lines, failureKinds(c.Accuracy.File, c.Accuracy.Wrong)...)
	}
	for _, wrong := range c.Accuracy.Wrong {
		details := strings.Join(failureLines(wrong, all), "; ")
		lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", c.Accuracy.File, wrong.Line, quoted(oneLine(wrong.Name)), details))
	}
	return lines
}

func accuracyInWords(a *suite.Accuracy) string {
	text := fmt.Sprintf("%s: %s of %s right (%s), and %.4g%% must be",
		a.File, grouped(a.Right), grouped(a.Requests), percent(a.Share), 100*a.Least)
	if a.Unreadable > 0 {
		text += fmt.Sprintf("; %s unreadable, counted as wrong", grouped(a.Unreadable))
	}
	if a.Unlabelled > 0 {
		text += fmt.Sprintf("; %s without a label, left out", grouped(a.Unlabelled))
	}
	return text
}

// caseTitle keeps a case that is named by a long text to a line or two.
func caseTitle(c suite.CaseResult) string {
	const longest = 160
	if letters := []rune(c.Name); len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return c.Name
}
