package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// Ranking writes the result of routerctl compare as text, json, markdown or html.
func Ranking(t Terminal, r *summary.Ranking, format string) error {
	switch format {
	case "json":
		return writeJSON(t, r)
	case "markdown":
		return rankingMarkdown(t, r)
	case "html":
		return rankingHTML(t, r)
	}
	t.section(rankingTable(r))
	t.sections(rankingSections(r))
	return nil
}

func rankingMarkdown(w io.Writer, r *summary.Ranking) error {
	var page markdown
	page.section(rankingTable(r), 2)
	for _, s := range append(rankingSections(r), faultSections(r.Plans[0].Summary)...) {
		page.section(s, 3)
	}
	_, err := io.WriteString(w, strings.TrimSuffix(page.String(), "\n"))
	return err
}

func rankingHeadline(r *summary.Ranking) section {
	var versions []string
	for _, p := range r.Plans {
		if !slices.Contains(versions, p.Flink) {
			versions = append(versions, p.Flink)
		}
	}
	return section{
		title: count(len(r.Plans), "plan"),
		lead: fmt.Sprintf("%s in %s (%s, JDK %d)", count(r.Requests, "request"),
			count(r.Conversations, "conversation"), flinkVersions(strings.Join(versions, ",")), r.JDK),
	}
}

func rankingTable(r *summary.Ranking) section {
	figures := scale(r.Measure)
	s := rankingHeadline(r)
	s.columns = []column{
		{"", name}, {"cost", number}, {figures.noun(), number}, {"95% interval", number},
		{"decision p95", number}, {"unknown", number}, {"frontier", name},
	}
	for _, p := range r.Plans {
		interval, latency := "", "unknown"
		if p.Interval != nil {
			interval = figures.level(&p.Interval[0]) + " to " + figures.level(&p.Interval[1])
		}
		if p.DecisionP95MS != nil {
			latency = grouped(*p.DecisionP95MS) + " ms"
		}
		s.row(p.File, money(p.Cost), figures.level(p.Quality), interval, latency, grouped(p.Unknown), yesOrNo(p.OnFrontier))
		if p.Random.Cost.Known || p.Random.Quality != nil {
			s.row("↳ its mix at random", money(p.Random.Cost), figures.level(p.Random.Quality), "", "", "", "")
		}
	}
	shown := shownSingles(r.Always)
	for _, single := range shown {
		s.row(singleLabel(single, r.Always), money(single.Cost), figures.level(single.Quality), "", "", "", "")
	}
	if more := len(r.Always) - len(shown); more > 0 {
		s.note("and %s; --format json has them all", count(more, "more model"))
	}
	s.notes = append(s.notes, rankingNotes(r)...)
	return s
}

func yesOrNo(answer *bool) string {
	switch {
	case answer == nil:
		return "unknown"
	case *answer:
		return "yes"
	}
	return "no"
}

// shownSingles returns the single models or, of very many, the best.
func shownSingles(singles []summary.Single) []summary.Single {
	if len(singles) <= widestMatrix {
		return singles
	}
	singles = slices.Clone(singles)
	slices.SortStableFunc(singles, func(a, b summary.Single) int {
		if a.Quality == nil || b.Quality == nil {
			return cmp.Compare(b.Scored, a.Scored)
		}
		return cmp.Compare(*b.Quality, *a.Quality)
	})
	return singles[:widestMatrix]
}

// singleLabel adds the provider's id where a name stands for several models.
func singleLabel(single summary.Single, all []summary.Single) string {
	isNamesake := func(other summary.Single) bool { return other.Name == single.Name && other.Model != single.Model }
	if slices.ContainsFunc(all, isNamesake) {
		return fmt.Sprintf("always %s (%s)", single.Name, single.Model)
	}
	return "always " + single.Name
}

// rankingNotes say what the table's figures leave out, and how to get the unknown ones.
func rankingNotes(r *summary.Ranking) []string {
	var s section
	first := r.Plans[0].Summary
	if !first.Run.HasPrices {
		s.note("Cost needs --prices, or prices in routerctl.yaml.")
	}
	if r.Measure == "" {
		s.note("Quality needs --label, --score or --scores.")
	}
	for _, p := range r.Plans {
		if unpriced := unpricedModels(&p.Summary.Cost); first.Run.HasPrices && unpriced != nil {
			s.note("%s has no price for %s.", p.File, strings.Join(unpriced, ", "))
		}
		if p.Summary.SentNoText > 0 {
			s.note("%s sends its model no text for %s, so its cost is no saving.", p.File, count(p.Summary.SentNoText, "request"))
		}
		if p.Unanswered > 0 {
			s.note("%s leaves %s without an answer.", p.File, count(p.Unanswered, "request"))
		}
		if p.Unknown > 0 && p.Cost.Known {
			s.note("The cost of %s leaves out what %s would still cost.", p.File, count(p.Unknown, "unknown request"))
		}
		if p.Unscored != "" {
			s.note("%s has no known %s for the model behind '%s'.", p.File, r.Measure, p.Unscored)
		} else if p.Quality != nil && p.Scored < r.Requests {
			s.note("The %s of %s rests on %s of %s.", scale(r.Measure).noun(), p.File, grouped(p.Scored), count(r.Requests, "request"))
		}
		if p.BeatenBy != "" {
			s.note("%s is beaten by sending everything to %s.", p.File, p.BeatenBy)
		}
	}
	if slices.ContainsFunc(r.Plans, func(p summary.Entrant) bool { return p.Summary.Cost.NoAnswer > 0 && p.Cost.Known }) {
		s.note("Some requests have no recorded answer, so output tokens are undercounted.")
	}
	if r.Skipped+r.Unreadable > 0 {
		s.note("Records left out: %s skipped, %s unreadable.", grouped(r.Skipped), grouped(r.Unreadable))
	}
	return s.notes
}

func unpricedModels(cost *summary.Cost) (models []string) {
	for _, line := range cost.Lines {
		if !line.Cost.Known && !slices.Contains(models, line.Model) {
			models = append(models, line.Model)
		}
	}
	return models
}

func rankingSections(r *summary.Ranking) (sections []section) {
	for _, p := range r.Plans {
		if len(p.Unknowns) > 0 {
			unknowns := causeSection("Unknown", "under "+p.File, p.Unknowns)
			unknowns.tone = warning
			sections = append(sections, unknowns)
		}
	}
	if len(r.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: r.Caveats})
	}
	return sections
}

func rankingHTML(w io.Writer, r *summary.Ranking) error {
	table := rankingTable(r)
	table.title, table.lead = "Plans and single models", ""
	sections := slices.Concat([]section{table}, rankingSections(r), faultSections(r.Plans[0].Summary))
	return writePage(w, page{
		Kind:  "comparison",
		Head:  forHTML(rankingHeadline(r)),
		Parts: []pagePart{{Answers: rankingAnswers(r), Plot: rankingPlot(r).layOut(), Sections: allForHTML(sections)}},
	})
}

// rankingAnswers set the plan with the best quality for its cost against the dearest model.
func rankingAnswers(r *summary.Ranking) []answer {
	var best *summary.Entrant
	for i := range r.Plans {
		p := &r.Plans[i]
		if p.OnFrontier != nil && *p.OnFrontier && (best == nil || *p.Quality > *best.Quality) {
			best = p
		}
	}
	if best == nil {
		return []answer{unknownAnswer("Best plan", "No plan has both a known cost and a known quality.")}
	}
	lead := answer{Title: "Best " + scale(r.Measure).noun(), Value: best.File, Name: true,
		Detail: "among the plans on the frontier; the next three figures are its own"}
	return append([]answer{lead}, answersOf(best.Summary, nil)...)
}

func rankingPlot(r *summary.Ranking) *plot {
	p := newPlot(runfile.Measure(r.Measure), r.Requests)
	for i, entrant := range r.Plans {
		mark := string(rune('A' + i%26))
		p.add(plotPoint{mark: mark, label: entrant.File, color: "routed", interval: entrant.Interval}, entrant.Point)
		p.addSweep("threshold sweep of "+mark, entrant.Summary)
	}
	p.addSingles(r.Always)
	return p
}
