package render

import (
	"io"
	"slices"

	"routerctl/internal/diff"
)

// DiffHTML writes a comparison as one page that loads nothing, with a part for each router that matters.
func DiffHTML(w io.Writer, report *diff.Report) error {
	headline, gravest := diffHeadline(report)
	head := section{title: headline, lead: diffSetting(report), tone: gravest}
	head.notes = slices.Concat(report.Tripped, unseenNotes(report))
	result := page{Kind: "routing review", Head: forHTML(head)}
	for _, p := range report.Plans {
		title, lead := planTitle(p)
		if len(p.NewErrors) > 0 {
			result.Parts = append(result.Parts, errorPart(title, errorSection("Flink refuses the new plan", p.NewErrors)))
		} else if len(p.OldErrors) > 0 {
			result.Parts = append(result.Parts, errorPart(title, errorSection(oldErrorsTitle, p.OldErrors)))
		}
		for _, view := range routerViews(p) {
			result.Parts = append(result.Parts, view.htmlPart(title+" · "+lead))
		}
	}
	return writePage(w, result)
}

func errorPart(title string, errors section) pagePart {
	return pagePart{Head: forHTML(section{title: title}), Sections: []htmlSection{forHTML(errors)}}
}

func (v routerView) htmlPart(files string) pagePart {
	heading := v.heading()
	heading.notes = append([]string{files}, heading.notes...)
	part := pagePart{Head: forHTML(heading)}
	sections := v.evidence()
	if len(v.Changes) > 0 {
		sections = append([]section{changeSection(v.Changes)}, sections...)
	}
	if s := v.Traffic; s != nil && s.Baseline != nil {
		part.Answers = answersOf(s, s.Baseline)
		part.Plot = plotOf(s).layOut()
	}
	if v.Traffic != nil {
		sections = append(sections, faultSections(v.Traffic)...)
	}
	part.Sections = allForHTML(sections)
	return part
}

func changeSection(changes []diff.Change) section {
	s := section{title: "Changes", columns: []column{{"what", words}, {"before", literal}, {"now", literal}}}
	for _, change := range changes {
		before, now := changeValue(change.Old), changeValue(change.New)
		switch {
		case change.Kind == diff.Added:
			before = "(none)"
		case change.Kind == diff.Removed:
			now = "(none)"
		case change.Masked && before == now:
			now = maskedAlike
		}
		s.row(change.Label, before, now)
	}
	return s
}
