package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"routerctl/internal/learn"
	"routerctl/internal/runfile"
)

// Learnt writes the report of routerctl learn as text, json or html.
func Learnt(t Terminal, r *learn.Report, format string) error {
	switch format {
	case "json":
		return writeJSON(t, r)
	case "html":
		return learntHTML(t, r)
	}
	t.section(learntHeadline(r))
	t.sections(learntSections(r))
	return nil
}

// DrawShare replaces the bar with one for work of a known size.
func (b *ProgressBar) DrawShare(share float64, doing string) {
	const steps = 1000
	done := int(share * steps)
	b.drawn.Store(true)
	text := fmt.Sprintf("%-24s %6s  %s", barOf(done, steps), shareOf(done, steps), doing)
	fmt.Fprint(b.Terminal, eraseLine+ansi.Truncate(text, b.Terminal.Width-1, ""))
}

// learntScale is how a teacher's quality is named and written.
type learntScale struct {
	name        string
	level, gain func(float64) string
}

func learntScaleOf(r *learn.Report) learntScale {
	if r.Teacher == learn.ByScores {
		return learntScale{
			name:  "mean score",
			level: func(value float64) string { return fmt.Sprintf("%.3f", value) },
			gain:  func(value float64) string { return fmt.Sprintf("%+.3f", value) },
		}
	}
	scale := learntScale{"accuracy", percent, func(value float64) string { return fmt.Sprintf("%+.1f", 100*value) }}
	if r.Teacher == learn.ByPlan {
		scale.name = "agreement"
	}
	return scale
}

func learntDollars(amount *float64) string {
	if amount == nil {
		return "-"
	}
	return money(runfile.USD(*amount))
}

// learntHeadline leads with the baselines that the router does not clearly beat, if there are any.
func learntHeadline(r *learn.Report) section {
	s := section{title: "Clearly better", tone: good, lead: "than every baseline"}
	var unbeaten []string
	for _, c := range r.Comparisons {
		switch c.Verdict {
		case learn.NotBetter:
			unbeaten = append(unbeaten, c.Name())
		case learn.Cheaper:
			s.lead = "than every baseline that costs no more"
		case learn.Teacher:
			s.lead = "than every baseline but the plan that it imitates"
		}
	}
	if len(unbeaten) > 0 {
		s = section{title: "Not clearly better", tone: warning, lead: "than " + strings.Join(unbeaten, ", or ")}
	}
	scale, held := learntScaleOf(r), r.HeldOut
	s.note("Held-out %s %s (%s to %s), on %s.", scale.name, scale.level(held.Quality),
		scale.level(held.Interval[0]), scale.level(held.Interval[1]), count(held.Requests, "request"))
	if held.Saving != nil {
		s.note("They cost %s (%s to %s), which is %s less than with the dearest candidate.", learntDollars(held.Cost),
			learntDollars(&held.CostInterval[0]), learntDollars(&held.CostInterval[1]), percent(*held.Saving))
	}
	best := slices.MinFunc(r.Comparisons, func(a, b learn.Comparison) int { return cmp.Compare(a.Gain, b.Gain) })
	if best.Verdict == learn.Cheaper && best.Gain < 0 {
		s.note("It gives up quality against %s: %s (%s to %s).", best.Name(),
			scale.gain(best.Gain), scale.gain(best.Interval[0]), scale.gain(best.Interval[1]))
	}
	return s
}

func learntSections(r *learn.Report) []section {
	sections := []section{learntComparisons(r), learntShares(r)}
	if len(r.Frontier) > 1 {
		sections = append(sections, learntFrontier(r))
	}
	if len(r.Notes) > 0 {
		sections = append(sections, section{title: "Notes", notes: r.Notes})
	}
	what := "a classifier of "
	if r.Strategy == learn.Rules {
		what = "rules of "
	}
	return append(sections, section{
		title: "Written",
		lead:  fmt.Sprintf("%s%s, fitted again on all %s", what, count(r.Terms, "term"), count(r.TrainedOn, "request")),
		notes: r.Files,
	})
}

func learntComparisons(r *learn.Report) section {
	scale, priced := learntScaleOf(r), r.HeldOut.Cost != nil
	s := section{
		title: "Baselines",
		lead:  "on the same requests, with 95% intervals",
		columns: []column{
			{"router", literal}, {scale.name, number}, {"cost", number},
			{"ours gains", number}, {"interval", number}, {"ours is", name},
		},
	}
	s.row("learnt "+r.Strategy, scale.level(r.HeldOut.Quality), learntDollars(r.HeldOut.Cost), "", "", "")
	for _, c := range shownComparisons(r) {
		interval := scale.gain(c.Interval[0]) + " to " + scale.gain(c.Interval[1])
		verdict := c.Verdict
		switch {
		case verdict == learn.Teacher:
			verdict = "its imitation"
		case verdict == learn.Cheaper && c.Interval[1] < 0:
			verdict = "cheaper, worse"
		}
		s.row(c.Name(), scale.level(c.Quality), learntDollars(c.Cost), scale.gain(c.Gain), interval, verdict)
	}
	if hidden := len(r.Comparisons) + 1 - len(s.rows); hidden > 0 {
		s.note("and %d single models that do worse; --format json lists them", hidden)
	}
	if !priced {
		const cost = 2
		s.columns = slices.Delete(s.columns, cost, cost+1)
		for i := range s.rows {
			s.rows[i] = slices.Delete(s.rows[i], cost, cost+1)
		}
	}
	return s
}

// learntModels is how many models a table of the report lists.
const learntModels = 10

// shownComparisons leaves out all but the best few single models.
func shownComparisons(r *learn.Report) []learn.Comparison {
	always := r.Baselines.Always
	best := largestFirst(always)[:min(learntModels, len(always))]
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c learn.Comparison) bool {
		return c.Baseline == learn.Always && !slices.Contains(best, c.Model)
	})
}

func largestFirst(values map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b))
	})
}

func learntShares(r *learn.Report) section {
	s := section{title: "Selected", columns: []column{{"model", literal}, {"share", number}, {"", bar}}}
	models := largestFirst(r.HeldOut.Selected)
	for _, model := range models[:min(learntModels, len(models))] {
		const whole = 1000
		share := r.HeldOut.Selected[model]
		s.row(model, percent(share), barOf(int(share*whole), whole))
	}
	if len(models) > learntModels {
		s.note("and %d more", len(models)-learntModels)
	}
	if r.HeldOut.Abstained > 0 {
		s.note("The router leaves %s to the default model.", percent(r.HeldOut.Abstained))
	}
	return s
}

func learntFrontier(r *learn.Report) section {
	scale := learntScaleOf(r)
	s := section{
		title:   "Frontier",
		lead:    "what other points give on the held-out requests",
		columns: []column{{"cost", number}, {"saving", number}, {scale.name, number}},
	}
	var dearest float64
	for _, c := range r.Comparisons {
		if c.Baseline == learn.Always {
			dearest = max(dearest, *c.Cost)
		}
	}
	const rows = 10
	for i, p := range r.Frontier {
		if i%max(1, len(r.Frontier)/rows) == 0 || i == len(r.Frontier)-1 {
			s.row(learntDollars(&p.Cost), percent(1-p.Cost/dearest), scale.level(p.Quality))
		}
	}
	s.note("The point was picked on training rows, as %s. --saving or --max-quality-drop picks another.", r.Point)
	return s
}
