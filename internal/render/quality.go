package render

import (
	"fmt"
	"strings"

	"routerctl/internal/summary"
)

const shownWrong = 8

func labelSections(s *summary.Summary) []section {
	labels := s.Labels
	if labels == nil {
		return nil
	}
	accuracy := section{title: "Accuracy", lead: fmt.Sprintf("%s (%s of %s)", shareOf(labels.Correct, labels.Requests), grouped(labels.Correct), count(labels.Requests, "labelled request"))}
	accuracy.columns, accuracy.rows = matrix("label ↓  selected →", labels.Confusion, s.Run.Candidates)
	if accuracy.columns == nil {
		accuracy.note("The confusion matrix is too large to show; --format json has it.")
	}
	if labels.Unknown > 0 {
		accuracy.note("%s left out: the outcome is unknown.", count(labels.Unknown, "labelled request"))
	}
	if strangers := labels.Strangers; len(strangers) > 0 {
		accuracy.note("%s no candidate, and so always wrong (%s). Map labels to models under labels in routerctl.yaml.",
			count(len(strangers), "label")+" naming", strings.Join(strangers[:min(len(strangers), shownWrong)], ", "))
	}
	if len(labels.Wrong) == 0 {
		return []section{accuracy}
	}
	wrong := section{title: "Wrong cases", columns: []column{{"label", literal}, {"selected", name}, {"id", literal}, {"text", literal}}}
	for _, example := range labels.Spread {
		wrong.row(example.Label, modelName(example.SelectedModel), shortID(example.ID), example.Text)
	}
	if more := labels.Requests - labels.Correct - len(wrong.rows); more > 0 {
		wrong.note("and %s more; --format jsonl has them all", grouped(more))
	}
	return []section{accuracy, wrong}
}

func decimal(value *float64) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprintf("%.4f", *value)
}

func qualitySections(s *summary.Summary) []section {
	q := s.Quality
	if q == nil {
		return nil
	}
	quality := section{title: "Quality", lead: "mean score over " + count(q.Requests, "request"), columns: []column{{"", words}, {"", number}, {"", words}}}
	interval := ""
	if q.Interval != nil {
		interval = fmt.Sprintf("95%% interval %.4f to %.4f", q.Interval[0], q.Interval[1])
	}
	total := func(sum float64) string { return fmt.Sprintf("total %.10g of %d requests", sum, q.Requests) }
	quality.row("routed", decimal(q.Routed), interval)
	quality.row("random at the same mix", decimal(q.Random), "")
	for _, model := range q.Models {
		quality.row("always "+model, decimal(new(q.Always[model])), total(q.Totals[model]))
	}
	quality.row("oracle", decimal(&q.Oracle), total(q.OracleTotal))
	if q.Answered < q.Requests {
		quality.note("Routed and random leave out %s that no scored model is known to answer.", count(q.Requests-q.Answered, "request"))
	}
	if q.Requests < s.Requests {
		quality.note("Left out for lack of a score: %s.", count(s.Requests-q.Requests, "request"))
	}
	if q.Sweep == nil {
		return []section{quality}
	}
	return []section{quality, sweepSection(q.Sweep)}
}

func sweepSection(sweep *summary.Sweep) section {
	s := section{
		title: "Threshold sweep", lead: fmt.Sprintf("%s at or above the threshold, else %s, over %s", sweep.Strong, sweep.Weak, count(sweep.Requests, "request")),
		columns: []column{{"threshold", number}, {"to " + sweep.Strong, number}, {"quality", number}},
	}
	priced := sweep.Points[0].Cost.Known || sweep.Points[len(sweep.Points)-1].Cost.Known
	if priced {
		s.columns = append(s.columns, column{"cost", number})
	}
	for _, point := range sweep.Points {
		row := []string{fmt.Sprintf("%.4g", point.Threshold), percent(point.Share), decimal(&point.Quality), money(point.Cost)}
		s.row(row[:len(s.columns)]...)
	}
	if sweep.APGR == nil {
		s.note("The two models score the same, so there is no gap to recover.")
	} else {
		s.note("CPT(50%%) %s, CPT(80%%) %s, APGR %.3f", percent(*sweep.CPT50), percent(*sweep.CPT80), *sweep.APGR)
		if sweep.Points[len(sweep.Points)-1].Quality < sweep.Points[0].Quality {
			s.note("%s does worse than %s here, so the gap that these figures recover is a loss.", sweep.Strong, sweep.Weak)
		}
	}
	if wanted := sweep.Wanted; wanted != nil {
		s.note("A threshold of %.6g sends %s to %s, for a quality of %.4f.", wanted.Threshold, percent(wanted.Share), sweep.Strong, wanted.Quality)
	}
	return s
}
