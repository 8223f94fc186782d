package render

import (
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"routerctl/internal/check"
	"routerctl/plan"
	"routerctl/validate"
)

// fullMessage is a finding's message and details, a harmless line each.
func fullMessage(d validate.Diagnostic) string {
	return safeLines(append([]string{d.Message}, details(d)...))
}

func safeLines(lines []string) string {
	for i, line := range lines {
		lines[i] = safe(line)
	}
	return strings.Join(lines, "\n")
}

// ValidationMarkdown writes every finding, for a CI job's page.
func ValidationMarkdown(w io.Writer, v check.Report) error {
	findings := section{
		title:   "Plans",
		lead:    validationTotals(Terminal{}, v),
		columns: []column{{"place", literal}, {"level", name}, {"finding", words}, {"check", literal}},
	}
	for _, d := range v.Diagnostics {
		finding := strings.Join(append([]string{d.Message}, details(d)...), "; ")
		findings.row(d.Pos.String(), string(d.Severity), finding, d.Code)
	}
	var page markdown
	page.section(findings, 3)
	_, err := io.WriteString(w, page.String())
	return err
}

// longestDescription is the most characters that GitHub's code scanning takes to describe a rule.
const longestDescription = 1024

// shortened drops sentences from the end of a text until it fits.
func shortened(text string, longest int) string {
	for len(text) > longest {
		text = text[:strings.LastIndex(text[:len(text)-1], ". ")+1]
	}
	return text
}

// ValidationSARIF writes a SARIF 2.1.0 log.
func ValidationSARIF(w io.Writer, v check.Report) error {
	type object = map[string]any
	location := func(pos plan.Pos, length int) object {
		region := object{"startLine": pos.Line, "startColumn": pos.Column, "endColumn": pos.Column + length}
		return object{"physicalLocation": object{"artifactLocation": object{"uri": fileURI(pos.File)}, "region": region}}
	}
	checks := validate.Checks()
	rules := make([]object, len(checks))
	for i, check := range checks {
		summary, _, _ := strings.Cut(check.Doc, ". ")
		rules[i] = object{
			"id":                   check.Code,
			"defaultConfiguration": object{"level": check.Severity},
			"shortDescription":     object{"text": strings.TrimSuffix(summary, ".") + "."},
			"fullDescription":      object{"text": shortened(check.Doc, longestDescription)},
			"help":                 object{"text": check.Doc, "markdown": check.Doc},
		}
	}
	results := make([]object, len(v.Diagnostics))
	for i, d := range v.Diagnostics {
		related := make([]object, len(d.Related))
		for id, other := range d.Related {
			related[id] = location(other.Pos, 1)
			related[id]["id"], related[id]["message"] = id, object{"text": sarifText(safe(other.Message))}
		}
		d.Related = nil
		results[i] = object{
			"ruleId": d.Code, "ruleIndex": slices.IndexFunc(checks, func(check validate.Check) bool { return check.Code == d.Code }),
			"level": d.Severity, "message": object{"text": sarifText(fullMessage(d))},
			"locations": []object{location(d.Pos, d.Length)}, "relatedLocations": related,
		}
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "routerctl", "rules": rules}}, "columnKind": "unicodeCodePoints", "results": results,
			"properties": object{"format_version": FormatVersion, "flink": v.Flink},
		}},
	})
}

// sarifText keeps braces from making a placeholder, and brackets from making a link.
func sarifText(text string) string {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

// ValidationJUnit writes a test suite for each file, with a case for each
// finding. A finding that does not fail the run is a passed case with output.
func ValidationJUnit(w io.Writer, v check.Report) error {
	var suites []junitSuite
	byFile := map[string][]validate.Diagnostic{}
	for _, d := range v.Diagnostics {
		byFile[d.Pos.File] = append(byFile[d.Pos.File], d)
	}
	for _, file := range v.Files {
		s := junitSuite{Name: safe(file)}
		for _, d := range byFile[file] {
			c := junitCase{Name: fmt.Sprintf("%s at %d:%d", d.Code, d.Pos.Line, d.Pos.Column), Class: s.Name}
			if text := fmt.Sprintf("%s: %s: %s", safe(d.Pos.String()), d.Severity, fullMessage(d)); v.Fails(d) {
				c.Failure = &junitFailure{safe(d.Message), string(d.Severity), text}
			} else {
				c.Output = text
			}
			s.Cases = append(s.Cases, c)
		}
		delete(byFile, file)
		if s.Cases == nil {
			s.Cases = []junitCase{{Name: "valid", Class: s.Name}}
		}
		suites = append(suites, s)
	}
	return writeJUnit(w, "routerctl validate", suites)
}
