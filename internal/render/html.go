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

// page is what report.html shows, for every command that writes HTML.
type page struct {
	// Kind follows the head's title in the browser's.
	Kind  string
	Head  htmlSection
	Parts []pagePart

	// writePage fills in the rest.
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// pagePart is about one router, or one comparison. Any of its fields may be empty.
type pagePart struct {
	Head     htmlSection
	Answers  []answer
	Plot     *plotChart
	Run      *runCharts
	Sections []htmlSection
}

// runCharts show where the requests of one replay went.
type runCharts struct {
	Flow       flowChart
	Shift      []shiftBars
	ShiftTitle string
	Sample     []summary.Example
	SampleNote string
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
	part := pagePart{Answers: answersOf(s, s.Baseline), Plot: plotOf(s).layOut(), Run: runChartsOf(s)}
	for _, s := range append(summarySections(s), faultSections(s)...) {
		// The list of decisions begins with these.
		if s.title != examplesTitle {
			part.Sections = append(part.Sections, forHTML(s))
		}
	}
	return writePage(w, page{Kind: "routing report", Head: forHTML(headline(s)), Parts: []pagePart{part}})
}

func runChartsOf(s *summary.Summary) *runCharts {
	charts := &runCharts{
		Flow:       flowOf(s),
		Shift:      shiftOf(s),
		ShiftTitle: "Old against new",
		Sample:     slices.Concat(s.Samples.Moved, s.Samples.NotOK, s.Samples.Rest),
	}
	first := "moved"
	if s.Baseline != nil && s.Baseline.Kind == runfile.LabelBaseline {
		charts.ShiftTitle, first = "Labelled against selected", "wrong"
	}
	charts.SampleNote = fmt.Sprintf("%s of %s: %s ones first, then those that are not ok.",
		grouped(len(charts.Sample)), count(s.Requests, "request"), first)
	return charts
}

func writePage(w io.Writer, p page) error {
	functions := template.FuncMap{"safe": safe, "oneLine": oneLine, "id": shortID, "halves": halves}
	layout, err := template.New("report").Funcs(functions).Parse(reportTemplate)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(reportScript))
	p.Style = template.CSS(reportStyle)
	p.Script = template.JS(reportScript)
	p.ScriptHash = base64.StdEncoding.EncodeToString(hash[:])
	return layout.Execute(w, p)
}

var toneClasses = map[tone]string{good: "good", warning: "warning", bad: "bad"}

func allForHTML(sections []section) (converted []htmlSection) {
	for _, s := range sections {
		converted = append(converted, forHTML(s))
	}
	return converted
}

func forHTML(s section) htmlSection {
	classes := map[columnKind]string{words: "words", literal: "literal", name: "name", number: "number", bar: "bar"}
	converted := htmlSection{Title: s.title, Lead: s.lead, Notes: s.notes, Tone: toneClasses[s.tone]}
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
