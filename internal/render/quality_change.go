package render

import (
	"fmt"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// scale writes the figures of one measure: accuracy as a share, and scores as they are.
type scale runfile.Measure

func (s scale) isShare() bool { return runfile.Measure(s) == runfile.ByLabel }

func (s scale) noun() string {
	if s.isShare() {
		return "accuracy"
	}
	return "quality"
}

func (s scale) title() string { return strings.ToUpper(s.noun()[:1]) + s.noun()[1:] }

func (s scale) level(value *float64) string {
	if s.isShare() && value != nil {
		return percent(*value)
	}
	return decimal(value)
}

// signed writes a difference, without a unit.
func (s scale) signed(difference float64) string {
	if s.isShare() {
		return fmt.Sprintf("%+.1f", 100*difference)
	}
	return fmt.Sprintf("%+.4f", difference)
}

// change writes New - Old with its unit.
func (s scale) change(q *summary.QualityChange) string {
	switch {
	case q.New == nil:
		return "unknown"
	case s.isShare():
		return s.signed(*q.New-*q.Old) + " points"
	}
	return s.signed(*q.New - *q.Old)
}

func (s scale) changeInterval(q *summary.QualityChange) string {
	return fmt.Sprintf("95%% interval %s to %s", s.signed(q.Interval[0]), s.signed(q.Interval[1]))
}

// qualityWords are what a request is called whose quality rose, and one whose quality fell.
func qualityWords(measure runfile.Measure) (better, worse string) {
	if measure == runfile.ByLabel {
		return "now right", "now wrong"
	}
	return "better", "worse"
}

func qualityTone(q *summary.QualityChange) tone {
	switch {
	case q.New != nil && q.Interval[1] < 0:
		return bad
	case q.New == nil || q.Unknown > 0 || *q.New < *q.Old:
		return warning
	case q.Interval[0] > 0:
		return good
	}
	return neutral
}

// qualityInBrief is for a headline.
func qualityInBrief(q *summary.QualityChange) string {
	brief := scale(q.Measure).noun() + " " + scale(q.Measure).change(q)
	if q.New != nil && q.Unknown > 0 {
		brief += " where known"
	}
	if q.New != nil && q.MovedShare > 0 {
		brief += " among the requests that move"
	}
	return brief
}

// qualityChangeSections show what an edit does to quality, and to which requests.
func qualityChangeSections(q *summary.QualityChange) []section {
	if q == nil {
		return nil
	}
	figures := scale(q.Measure)
	better, worse := qualityWords(q.Measure)
	s := section{title: "Change in " + figures.noun(), lead: "unknown: " + q.Why, tone: qualityTone(q)}
	if q.New != nil {
		s.lead = fmt.Sprintf("%s → %s  %s (%s)",
			figures.level(q.Old), figures.level(q.New), figures.change(q), figures.changeInterval(q))
		s.note("Of %s, %s %s and %s %s.", count(q.Requests, "request"), grouped(q.Better), better, grouped(q.Worse), worse)
		if q.Interval[0] < 0 && q.Interval[1] > 0 && q.Better+q.Worse > 0 {
			s.note("The interval includes 0, so these requests do not show which plan is better.")
		}
	}
	if q.New != nil && q.MovedShare > 0 {
		scaled := func(change float64) string { return figures.signed(change * q.MovedShare) }
		s.note("These stand for the %s of traffic that grade found to move. If it compared these two plans, "+
			"the change over all traffic is %s (%s to %s).",
			percent(q.MovedShare), scaled(*q.New-*q.Old), scaled(q.Interval[0]), scaled(q.Interval[1]))
	}
	if q.Unscored > 0 {
		s.note("Counted as unchanged: %s without a %s, and with the same model on both sides. "+
			"So only the change is measured over all; the old figure is that of the other requests.",
			count(q.Unscored, "request"), q.Measure)
	}
	if q.Unknown > 0 {
		s.note("Not known: %s that may differ, for lack of an outcome or a %s.", count(q.Unknown, "request"), q.Measure)
	}
	sections := []section{s}
	if q.Worse > 0 {
		sections = append(sections, caseSection(worse, q.Worse, q.WorseCases, figures))
	}
	if q.Better > 0 {
		sections = append(sections, caseSection(better, q.Better, q.BetterCases, figures))
	}
	return sections
}

func caseSection(word string, total int, cases []summary.Case, figures scale) section {
	s := section{title: strings.ToUpper(word[:1]) + word[1:], lead: count(total, "request")}
	if total > len(cases) {
		s.lead = fmt.Sprintf("%d of %s, from each kind of move in turn", len(cases), s.lead)
	}
	mark := column{"score", number}
	if figures.isShare() {
		mark = column{"label", name}
	}
	s.columns = []column{{"from", name}, {"to", name}, mark, {"id", literal}, {"text", literal}}
	for _, c := range cases {
		marked := fmt.Sprintf("%.3g → %.3g", c.Old, c.New)
		if figures.isShare() {
			marked = c.Label
		}
		s.row(modelName(c.From), modelName(c.To), marked, shortID(c.ID), c.Text)
	}
	return s
}
