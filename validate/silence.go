package validate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/plan"
)

var badIgnore = &Check{
	Code:     "bad-ignore",
	Severity: Warning,
	Doc: "A `# routerctl:ignore` comment names no check, or one that does not exist. It " +
		"silences nothing.",
}

const ignoreMark = "routerctl:ignore"

var ignoreComments = checker{
	Stage:   afterAll,
	Reports: []*Check{badIgnore},
	Run:     obeyIgnoreComments,
}

// obeyIgnoreComments obeys "# routerctl:ignore CODE, CODE reason" on a finding's line,
// or on a line of its own above it.
func obeyIgnoreComments(p *pass) {
	type place struct {
		file, code string
		line       int
	}
	ignored := map[place]bool{}
	for _, file := range p.job.Files {
		if file.JSON || !strings.Contains(file.Text, ignoreMark) {
			continue
		}
		lines := p.source(file.Name).lines
		var waiting []string
		for i, line := range lines {
			waiting = append(waiting, p.ignoredCodes(line, plan.Pos{File: file.Name, Line: i + 1})...)
			if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
				for _, code := range waiting {
					ignored[place{file.Name, code, i + 1}] = true
				}
				waiting = nil
			}
		}
	}
	for _, found := range p.found {
		found.silenced = found.silenced || ignored[place{found.Pos.File, found.Code, found.Pos.Line}]
	}
}

func (p *pass) ignoredCodes(line string, pos plan.Pos) []string {
	before, list, found := strings.Cut(line, ignoreMark)
	if !found || !strings.HasSuffix(strings.TrimRight(before, " \t"), "#") {
		return nil
	}
	pos.Column = utf8.RuneCountInString(before) + 1
	mark := &plan.Node{Pos: pos, Text: ignoreMark}
	var codes []string
	for item := range strings.SplitSeq(list, ",") {
		code, reason, _ := strings.Cut(strings.TrimSpace(item), " ")
		code = strings.TrimSuffix(code, ":")
		switch {
		case code == "":
			p.report(badIgnore, mark, "the comment names no check").
				hint("add the code that a finding shows in brackets")
		case !slices.Contains(p.codes(), code):
			p.report(badIgnore, mark, "no check has the code %q", code).
				hint("%s", p.nearestOr(code, p.codes, "use the code that a finding shows in brackets"))
		}
		codes = append(codes, code)
		if reason != "" {
			break
		}
	}
	return codes
}
