package render

import (
	"fmt"
	"math"

	"routerctl/internal/grade"
	"routerctl/internal/stats"
	"routerctl/internal/summary"
)

// Grades writes what routerctl grade found.
func Grades(t Terminal, r *grade.Report) {
	t.section(gradeHeadline(r))
	var sections []section
	if r.Graded > 0 {
		sections = append(sections, standingSection(r))
	}
	if r.Against {
		sections = append(sections, gradedChangeSection(r))
	}
	if r.Graded > 0 {
		sections = append(sections, gradeCallSection(r.Calls))
	}
	t.sections(append(sections, gradeTroubleSections(r)...))
}

func gradeHeadline(r *grade.Report) section {
	s := section{title: r.Router}
	from := count(r.Requests, "request")
	if r.Against {
		from = count(r.Moved, "moved request")
	}
	s.lead = fmt.Sprintf("graded %s of %s, in %s", grouped(r.Graded), from, count(r.Conversations, "conversation"))
	if r.Graded < r.Sampled {
		s.tone = warning
		s.note("Interrupted with %s of the sample to go.", count(r.Sampled-r.Graded, "request"))
	}
	if r.Thinned {
		s.note("Long conversations were sampled more thinly. " +
			"These figures weigh them back; a replay of the lines does not.")
	}
	return s
}

func standingSection(r *grade.Report) section {
	s := section{
		title: "Scores",
		lead:  fmt.Sprintf("against the field %q, with 95%% intervals", r.Expected),
		columns: []column{
			{"model", name}, {"scored", number}, {"score", number},
			{"win", number}, {"tie", number}, {"loss", number},
		},
	}
	if r.Grader != "" {
		s.lead = fmt.Sprintf("model-labelled by %s, with 95%% intervals", r.Grader)
	}
	if r.ReferenceReason == "" {
		s.note("The reference is %s.", r.Reference)
	} else {
		s.note("The reference is %s, %s; --reference names another.", r.Reference, r.ReferenceReason)
	}
	if r.Grader != "" {
		s.note("A win scores 1, a loss 0, and a tie 0.5, as does the reference.")
	}
	if r.Judged > 0 {
		s.note("The two orders disagreed on %s of %s (%s), which count as ties.",
			grouped(r.Split), count(r.Judged, "pair"), shareOf(r.Split, r.Judged))
	}
	for _, m := range r.Models {
		s.row(standingCells(r, m)...)
		if m.Finding != nil && !r.Against {
			s.note("%s %s", m.Model, findingWords(r, m.Finding, r.Reference))
		}
	}
	return s
}

func standingCells(r *grade.Report, m grade.Standing) []string {
	score := fmt.Sprintf("%.3f (%.2f-%.2f)", m.Score.Mean, m.Score.Low, m.Score.High)
	switch {
	case m.Scored == 0:
		score = "unknown"
	case m.Model == r.Reference && r.Grader != "":
		score = fmt.Sprintf("%.3f (reference)", m.Score.Mean)
	}
	cells := []string{m.Model, grouped(m.Scored), score}
	for _, rate := range []stats.Interval{m.Win, m.Tie, m.Loss} {
		cell := "-"
		if m.Finding != nil {
			cell = fmt.Sprintf("%s (%.0f-%.0f%%)",
				percent(rate.Mean), math.Floor(100*rate.Low), math.Ceil(100*rate.High))
		}
		cells = append(cells, cell)
	}
	return cells
}

// findingWords ends a sentence that starts with what is compared.
func findingWords(r *grade.Report, f *grade.Finding, other string) string {
	switch f.Outcome {
	case grade.Better:
		return fmt.Sprintf("is better than %s: settled, no more requests are needed.", other)
	case grade.Worse:
		return fmt.Sprintf("is worse than %s: settled, no more requests are needed.", other)
	case grade.GoodEnough:
		return fmt.Sprintf("is at most %g below %s: settled, no more requests are needed.", r.Margin, other)
	}
	open := fmt.Sprintf("may be more than %g below %s, or no worse: ", r.Margin, other)
	if f.More == 0 {
		return open + fmt.Sprintf("even %s would not settle it; try a wider --margin.",
			count(grade.MostNeeded, "request"))
	}
	open += fmt.Sprintf("about %s would settle it", count(f.More, "more request"))
	if r.Sampled+f.More > r.Gradable {
		return open + ", which takes more traffic."
	}
	return open + fmt.Sprintf(" (--sample %d).", r.Sampled+f.More)
}

func gradedChangeSection(r *grade.Report) section {
	s := section{title: "Change in quality", lead: "unknown", tone: warning}
	routed := r.Requests - r.Unrouted
	switch {
	case routed == 0:
		s.note("No request could be routed through both plans.")
	case r.Moved == 0:
		s.lead, s.tone = "none: no request reaches another model", neutral
	case r.Change == nil:
		s.note("No request that moves has a score under both plans.")
	default:
		change := r.Change.Difference
		s.lead = fmt.Sprintf("%+.4f over all traffic (95%% interval %+.4f to %+.4f)",
			change.Mean, change.Low, change.High)
		tones := map[grade.Outcome]tone{
			grade.Open: warning, grade.Better: good, grade.GoodEnough: good, grade.Worse: bad,
		}
		s.tone = tones[r.Change.Outcome]
		s.note("Scaled from %s: %s of %s (%s) reach another model, and the rest cannot differ.",
			count(r.Change.Requests, "scored request"), grouped(r.Moved), grouped(routed), shareOf(r.Moved, routed))
		s.note("The new plan %s", findingWords(r, r.Change, "the old"))
	}
	if routed > 0 && r.Unrouted > 0 {
		s.note("This says nothing of %s that could not be routed through both plans.", count(r.Unrouted, "request"))
	}
	return s
}

func gradeCallSection(calls grade.Calls) section {
	s := section{title: "Calls", lead: grouped(calls.Live) + " live"}
	if calls.Live > 0 {
		s.lead += " (cost " + money(calls.Cost()) + ")"
	}
	s.lead += fmt.Sprintf(", %s from the journal, %s from the recording, %s scripted",
		grouped(calls.Journal), grouped(calls.Recorded), grouped(calls.Scripted))
	return s
}

func gradeTroubleSections(r *grade.Report) (sections []section) {
	add := func(title, noun string, causes []summary.Cause) {
		total := 0
		for _, cause := range causes {
			total += cause.Requests
		}
		if total > 0 {
			sections = append(sections, causeSection(title, count(total, noun), causes))
		}
	}
	add("Null", "score", r.Unscored)
	add("Left out", "request", r.LeftOut)
	add("Skipped", "record", r.Skipped)
	if r.Unreadable > 0 {
		unreadable := section{title: "Unreadable", lead: count(r.Unreadable, "record"), tone: warning}
		for _, fault := range r.Faults {
			unreadable.note("%s:%d: %s", fault.File, fault.Line, fault.Message)
		}
		sections = append(sections, unreadable)
	}
	if len(r.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: r.Caveats})
	}
	return sections
}
