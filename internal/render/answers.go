package render

import (
	"fmt"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// answer is one of the figures with which a page leads.
type answer struct {
	Title, Value, Detail, Tone string
	// Name marks a Value that is a user's text, and no figure.
	Name bool
}

func unknownAnswer(title, remedy string) answer {
	return answer{Title: title, Value: "unknown", Detail: remedy, Tone: "unknown"}
}

// answersOf returns the saving, the change in quality and the share moved: against
// an old plan or a recording, or without one against the dearest candidate.
func answersOf(s *summary.Summary, baseline *summary.Comparison) []answer {
	if baseline != nil && baseline.Kind == runfile.LabelBaseline {
		baseline = nil
	}
	dearest := summary.Dearest(s.Standing.Singles)
	return []answer{savingAnswer(s, baseline, dearest), qualityAnswer(s, baseline, dearest), movedAnswer(s, baseline, dearest)}
}

func baselineName(c *summary.Comparison) string {
	if c.Kind == runfile.RecordedBaseline {
		return "the recording"
	}
	return "the old plan"
}

func savingAnswer(s *summary.Summary, c *summary.Comparison, dearest *summary.Single) answer {
	const title = "Saving"
	var before, now runfile.Dollars
	var against string
	switch {
	case c != nil && c.Unlike != "":
		return unknownAnswer(title, "The costs cannot be compared: "+c.Unlike+".")
	case c != nil:
		before, now = c.Cost, c.NewCost
		against = baselineName(c)
	case dearest != nil:
		before, now = dearest.Cost, s.Standing.Cost
		against = "always " + dearest.Name
	}
	switch {
	case !s.Run.HasPrices:
		return unknownAnswer(title, "It needs --prices, or prices in routerctl.yaml.")
	case !before.Known || !now.Known:
		return unknownAnswer(title, "It needs known outcomes, and a price for every model.")
	}
	saved := before.Rounded().Amount - now.Rounded().Amount
	a := answer{Title: title, Value: money(runfile.USD(max(saved, -saved)))}
	if before.Amount > 0 {
		a.Value = percent(max(saved, -saved) / before.Amount)
	}
	a.Detail = fmt.Sprintf("%s → %s, against %s", money(before), money(now), against)
	if saved > 0 {
		a.Tone = "good"
	} else if saved < 0 {
		a.Title, a.Tone = "No saving", "bad"
		a.Value += " dearer"
	}
	return a
}

func qualityAnswer(s *summary.Summary, c *summary.Comparison, dearest *summary.Single) answer {
	figures, own := scale(s.Run.Measure), &s.Standing
	title := "Change in " + figures.noun()
	switch {
	case c != nil && c.Quality != nil:
		return qualityChangeAnswer(title, c.Quality)
	case s.Run.Measure == "" && (s.Quality != nil || s.Labels != nil):
		return unknownAnswer(title, "This run is from an earlier routerctl; its own quality is below.")
	case s.Run.Measure == "":
		return unknownAnswer(title, "It needs --label, --score or --scores.")
	case own.Unscored != "":
		return unknownAnswer(title, fmt.Sprintf("No %s is known for the model behind '%s'.", s.Run.Measure, own.Unscored))
	case own.Quality == nil:
		return unknownAnswer(title, fmt.Sprintf("No request has both an outcome and a %s.", s.Run.Measure))
	}
	interval := fmt.Sprintf("95%% interval %s to %s", figures.level(&own.Interval[0]), figures.level(&own.Interval[1]))
	if dearest == nil || dearest.Quality == nil || dearest.Scored != own.Scored {
		return answer{Title: figures.title(), Value: figures.level(own.Quality), Detail: interval}
	}
	return answer{
		Title: title,
		Value: figures.change(&summary.QualityChange{Old: dearest.Quality, New: own.Quality}),
		Detail: fmt.Sprintf("%s → %s (%s), against always %s",
			figures.level(dearest.Quality), figures.level(own.Quality), interval, dearest.Name),
	}
}

func qualityChangeAnswer(title string, q *summary.QualityChange) answer {
	if q.New == nil {
		return unknownAnswer(title, q.Why)
	}
	figures := scale(q.Measure)
	detail := fmt.Sprintf("%s → %s; %s", figures.level(q.Old), figures.level(q.New), figures.changeInterval(q))
	if q.Unknown > 0 {
		detail += "; not known for " + count(q.Unknown, "request")
	}
	return answer{Title: title, Value: figures.change(q), Detail: detail, Tone: toneClasses[qualityTone(q)]}
}

func movedAnswer(s *summary.Summary, c *summary.Comparison, dearest *summary.Single) answer {
	const title = "Share moved"
	var moved, requests, unknown int
	var against string
	switch {
	case c != nil:
		moved, requests = c.Changed+c.Swapped, c.Requests
		unknown, against = c.Unknown, baselineName(c)
	case dearest != nil:
		moved, requests = s.OK-s.Answered[dearest.Name], s.Requests
		unknown, against = s.Unknown, "always "+dearest.Name
	default:
		return unknownAnswer(title, "It needs --against OLD, a recording that names its models, or prices.")
	}
	if unknown == requests {
		return unknownAnswer(title, "No request has a known outcome.")
	}
	detail := fmt.Sprintf("%s of %s, against %s", grouped(moved), count(requests, "request"), against)
	if c != nil && c.Swapped > 0 {
		detail += "; " + grouped(c.Swapped) + " to another model under the same name"
	}
	if unknown > 0 {
		detail += "; " + grouped(unknown) + " unknown"
	}
	return answer{Title: title, Value: shareOf(moved, requests), Detail: detail}
}
