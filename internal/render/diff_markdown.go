package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"routerctl/internal/diff"
	"routerctl/internal/worddiff"
)

// Sizes are in bytes, which are never fewer than characters.
const (
	// commentSize leaves room under GitHub's 65,536 characters for what closes a
	// comment that is cut, and for a marker or a link that a CI job adds.
	commentSize = 62_000
	// overviewSize is the most that the part above the folds may take.
	overviewSize = 16_000
	// leastFold is what a fold gets however many others wait.
	leastFold = 8_000
	// longestText is how many characters of one name, value or note are shown.
	longestText = 400
)

// shownGates is how many failed gates a comment names, so that they leave room for the overview.
const shownGates = 10

// comment is Markdown that stops growing at a size. Each piece is whole or left out, so the structure holds.
type comment struct {
	markdown
	limit int
	cut   bool
}

// add writes a piece if it fits, and reports whether it did.
func (c *comment) add(piece string) bool {
	if c.Len()+len(piece) > c.limit {
		c.cut = true
		return false
	}
	c.WriteString(piece)
	return true
}

// addTable writes a heading, a table's head and as many of its rows as fit.
func (c *comment) addTable(head string, rows []string) {
	if len(rows) == 0 || !c.add(head+rows[0]) {
		return
	}
	shown := 1
	for shown < len(rows) && c.add(rows[shown]) {
		shown++
	}
	if c.WriteString("\n"); shown < len(rows) {
		c.paragraph("and %s", count(len(rows)-shown, "more row"))
	}
}

// addSection writes a section with its long texts clipped.
func (c *comment) addSection(s section) {
	var head, table markdown
	if s.title != "" {
		head.section(section{title: clipped(s.title), lead: clipped(s.lead)}, 4)
	}
	if len(s.rows) == 0 && !c.add(head.String()) {
		return
	}
	rows := make([][]string, len(s.rows))
	for i, row := range s.rows {
		for _, cell := range row {
			rows[i] = append(rows[i], clipped(cell))
		}
	}
	table.table(s.columns, rows)
	lines := slices.Collect(strings.Lines(table.String()))
	c.addTable(head.String()+lines[0]+lines[1], lines[2:len(lines)-1])
	for _, note := range s.notes {
		c.add(markdownText(clipped(note)) + "\n\n")
	}
}

func clipped(text string) string {
	if letters := []rune(text); len(letters) > longestText {
		return string(letters[:longestText]) + "…"
	}
	return text
}

// clipped is for the text of a change, of which a reviewer must know that more is there.
func (c *comment) clipped(text string) string {
	short := clipped(text)
	c.cut = c.cut || short != text
	return short
}

// fold is a part of a comment that a reader opens.
type fold struct {
	// title is a user's text, and lead is ours.
	title, lead string
	open        bool
	write       func(*comment)
}

// DiffMarkdown writes a comparison for a pull request comment: the headline and
// a line for each router, then the details folded.
func DiffMarkdown(w io.Writer, report *diff.Report) error {
	page := &comment{limit: overviewSize}
	headline, _ := diffHeadline(report)
	page.paragraph("### Routing: %s", markdownText(clipped(strings.ToLower(headline[:1])+headline[1:])))
	tripped := report.Tripped
	if more := len(tripped) - shownGates; more > 0 {
		tripped = append(tripped[:shownGates:shownGates], "and "+count(more, "more failed gate"))
	}
	page.addSection(section{notes: tripped})
	page.addSection(section{notes: unseenNotes(report)})
	page.addSection(diffOverview(report))

	folds := foldsOf(report)
	for i, f := range folds {
		opening := "<details>"
		if f.open {
			opening = "<details open>"
		}
		page.limit = min(commentSize, page.Len()+max(leastFold, (commentSize-page.Len())/(len(folds)-i)))
		if page.Len() > commentSize-leastFold/4 || !page.add(fmt.Sprintf("%s\n<summary><code>%s</code> %s</summary>\n\n", opening, entities(clipped(f.title)), f.lead)) {
			page.paragraph("The details of %d more are left out.", len(folds)-i)
			page.cut = true
			break
		}
		f.write(page)
		page.paragraph("</details>")
	}
	if page.cut {
		page.paragraph("This comment was cut to fit. The text and JSON formats of `routerctl diff` show everything.")
	}
	fmt.Fprintf(page, "<sub>routerctl diff, %s</sub>\n", diffSetting(report))
	_, err := io.WriteString(w, page.String())
	return err
}

func diffOverview(report *diff.Report) section {
	s := section{columns: []column{{"plan", literal}, {"router", literal}, {"result", words}}}
	replayed := slices.ContainsFunc(report.Routers(), func(r *diff.Router) bool { return r.Traffic != nil })
	if replayed {
		s.columns = append(s.columns, column{"traffic", words})
	}
	// The gravest rows come first, since a long table loses its last.
	var invalid [][]string
	var byOutcome [len(outcomes)][][]string
	for _, p := range report.Plans {
		title, lead := planTitle(p)
		if row := []string{title, "", lead, ""}; len(p.NewErrors) > 0 {
			invalid = append(invalid, row)
		} else if len(p.Routers) == 0 || p.Status == diff.Renamed {
			byOutcome[untouched] = append(byOutcome[untouched], row)
		}
		for _, view := range routerViews(p) {
			heading := view.heading()
			if view.copies != nil {
				heading.lead += fmt.Sprintf(" (in %d agents)", len(view.copies)+1)
			}
			o := outcomeOf(view.Router)
			byOutcome[o] = append(byOutcome[o], []string{title, heading.title, heading.lead, trafficInBrief(view.Traffic)})
		}
	}
	for _, row := range append(invalid, slices.Concat(byOutcome[:]...)...) {
		s.row(row[:len(s.columns)]...)
	}
	return s
}

func trafficInBrief(s *diff.Traffic) string {
	if s == nil || s.Baseline == nil {
		return ""
	}
	c := s.Baseline
	brief := fmt.Sprintf("%s of %s changed", shareOf(c.Changed, c.Requests), count(c.Requests, "request"))
	for _, part := range []struct {
		requests int
		what     string
	}{
		{c.Unknown, "unknown"},
		{c.Swapped, "to another model under the same name"},
		{c.NewlyUnanswered, "no longer answered"},
		{c.OtherAnswerer, "answered by another model"},
	} {
		if part.requests > 0 {
			brief += ", " + shareOf(part.requests, c.Requests) + " " + part.what
		}
	}
	if s.Unreadable > 0 {
		brief += ", " + count(s.Unreadable, "unreadable record")
	}
	if cost := change(c.Cost, c.NewCost); cost != "" {
		brief += ", cost " + cost
	}
	if c.Quality != nil {
		brief += ", " + qualityInBrief(c.Quality)
	}
	return brief
}

// foldsOf lists the errors of every plan, then the routers, gravest first.
func foldsOf(report *diff.Report) []fold {
	var errors []fold
	var routers [len(outcomes)][]fold
	for _, p := range report.Plans {
		title, _ := planTitle(p)
		if len(p.NewErrors) > 0 {
			errors = append(errors, fold{title, "is not valid", true, func(c *comment) { c.addSection(errorSection("", p.NewErrors)) }})
		} else if len(p.OldErrors) > 0 {
			errors = append(errors, fold{title, "was not valid before", false, func(c *comment) { c.addSection(errorSection("", p.OldErrors)) }})
		}
		for _, view := range routerViews(p) {
			if heading := view.heading(); !view.Untouched() || view.Traffic != nil || view.Notes != nil {
				o := outcomeOf(view.Router)
				routers[o] = append(routers[o], fold{heading.title, "has " + count(len(view.Changes), "change"), false, view.writeMarkdown})
			}
		}
	}
	return append(errors, slices.Concat(routers[:]...)...)
}

func (v routerView) writeMarkdown(c *comment) {
	// Many changes must not crowd out the evidence of what they do.
	evidence, limit := v.evidence(), c.limit
	c.limit -= (limit - c.Len()) / 3
	var rows []string
	for _, change := range v.Changes {
		cells := []string{markdownText(clipped(change.Label)), c.change(change)}
		rows = append(rows, "| "+strings.ReplaceAll(cells[0], "|", `\|`)+" | "+strings.ReplaceAll(cells[1], "|", `\|`)+" |\n")
	}
	c.addTable("| what | change |\n| --- | --- |\n", rows)
	c.limit = limit
	c.addSection(section{notes: v.heading().notes})
	if v.Traffic != nil {
		evidence = append(evidence, faultSections(v.Traffic)...)
	}
	for _, s := range evidence {
		c.addSection(s)
	}
}

func (c *comment) change(change diff.Change) string {
	old, new := changeValue(change.Old), changeValue(change.New)
	switch before, after, reworded := rewording(change); {
	case change.Kind == diff.Added:
		return "added " + markdownCode(c.clipped(new))
	case change.Kind == diff.Removed:
		return "removed " + markdownCode(c.clipped(old))
	case change.Masked && old == new:
		return maskedAlike
	case reworded:
		return c.words(abridged(before, after))
	}
	return markdownCode(c.clipped(old)) + " → " + markdownCode(c.clipped(new))
}

// words writes a word diff as one run of code, with removed words struck out and added ones underlined.
func (c *comment) words(parts []worddiff.Part) string {
	var code strings.Builder
	for _, part := range parts {
		if code.Len() > max(leastFold/4, (c.limit-c.Len())/4) {
			code.WriteString("…")
			c.cut = true
			break
		}
		switch text := entities(c.clipped(part.Text)); part.Op {
		case worddiff.Removed:
			code.WriteString("<del>" + text + "</del>")
		case worddiff.Added:
			code.WriteString("<ins>" + text + "</ins>")
		default:
			code.WriteString(text)
		}
	}
	return "<code>" + code.String() + "</code>"
}
