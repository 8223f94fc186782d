package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

var (
	//go:embed report.html
	reportTemplate string
	//go:embed report.css
	reportStyle string
	//go:embed report.js
	reportScript string
)

// page is what report.html shows.
type page struct {
	Head       htmlSection
	Flow       flowChart
	Shift      []shiftBars
	ShiftTitle string
	Scatter    *scatterChart
	Sections   []htmlSection
	Sample     []summary.Example
	SampleNote string
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type htmlSection struct {
	Title, Lead, Tone string
	// Wide is for a table of users' texts, or of more columns than half a page holds.
	Wide   bool
	Header []htmlCell
	Rows   [][]htmlCell
	Notes  []string
}

type htmlCell struct{ Text, Class string }

// SummaryHTML writes a replay's summary as one page that loads nothing.
func SummaryHTML(w io.Writer, s *summary.Summary) error {
	layout, err := template.New("report").Funcs(template.FuncMap{"safe": safe, "oneLine": oneLine, "id": shortID, "halves": halves}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(reportScript))
	p := page{
		Head: forHTML(headline(s)), Flow: flowOf(s), Shift: shiftOf(s), Scatter: scatterOf(s),
		Sample: slices.Concat(s.Samples.Moved, s.Samples.NotOK, s.Samples.Rest),
		Style:  template.CSS(reportStyle), Script: template.JS(reportScript), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	if p.ShiftTitle = "Old against new"; s.Baseline != nil && s.Baseline.Kind == runfile.LabelBaseline {
		p.ShiftTitle = "Labelled against selected"
	}
	p.SampleNote = fmt.Sprintf("%s of %s: moved ones first, then those that are not ok.", grouped(len(p.Sample)), count(s.Requests, "request"))
	for _, s := range append(summarySections(s), faultSections(s)...) {
		// The list of decisions begins with these.
		if s.title != examplesTitle {
			p.Sections = append(p.Sections, forHTML(s))
		}
	}
	return layout.Execute(w, p)
}

func forHTML(s section) htmlSection {
	classes := map[columnKind]string{words: "words", literal: "literal", name: "name", number: "number", bar: "bar"}
	converted := htmlSection{Title: s.title, Lead: s.lead, Notes: s.notes, Tone: map[tone]string{good: "good", warning: "warning", bad: "bad"}[s.tone]}
	converted.Wide = len(s.columns) > 5 || slices.ContainsFunc(s.columns, func(c column) bool { return c.title == "text" })
	cells := func(texts func(i int) string) (row []htmlCell) {
		for i, c := range s.columns {
			// The flow chart shows what the bars do, at any width.
			if c.kind != bar {
				row = append(row, htmlCell{texts(i), classes[c.kind]})
			}
		}
		return row
	}
	converted.Header = cells(func(i int) string { return s.columns[i].title })
	for _, row := range s.rows {
		converted.Rows = append(converted.Rows, cells(func(i int) string { return row[i] }))
	}
	return converted
}

// halves splits a name where a narrow page may cut it. Models' names often differ only at their ends.
func halves(name string) []string {
	const end = 4
	letters := []rune(name)
	if len(letters) <= 3*end {
		return []string{name, ""}
	}
	return []string{string(letters[:len(letters)-end]), string(letters[len(letters)-end:])}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
