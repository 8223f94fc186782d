package render

import (
	"fmt"
	"io"

	"routerctl/internal/learn"
)

func learntHTML(w io.Writer, r *learn.Report) error {
	return writePage(w, page{
		Kind:  "learnt router",
		Head:  forHTML(learntHeadline(r)),
		Parts: []pagePart{{Plot: learntPlot(r).layOut(), Sections: allForHTML(learntSections(r))}},
	})
}

// learntPlot is empty without prices.
func learntPlot(r *learn.Report) *plot {
	held := r.HeldOut
	p := &plot{
		costTitle:    "cost of " + count(held.Requests, "held-out request"),
		qualityTitle: "quality (" + learntScaleOf(r).name + ")",
		shares:       r.Teacher != learn.ByScores,
	}
	if held.Cost == nil {
		return p
	}
	p.points = []plotPoint{{
		plotPlace: plotPlace{*held.Cost, held.Quality},
		mark:      "L",
		label:     "learnt " + r.Strategy,
		color:     "routed",
		interval:  &held.Interval,
	}}
	var singles []plotPlace
	for i, c := range shownComparisons(r) {
		if c.Cost == nil {
			continue
		}
		place := plotPlace{*c.Cost, c.Quality}
		if c.Baseline == learn.Always {
			singles = append(singles, place)
		}
		color := fmt.Sprint("c", i%palette)
		p.points = append(p.points, plotPoint{plotPlace: place, mark: fmt.Sprint(i + 1), label: c.Name(), color: color})
	}
	if len(r.Frontier) > 0 {
		frontier := plotLine{label: "frontier"}
		for _, point := range r.Frontier {
			frontier.places = append(frontier.places, plotPlace{point.Cost, point.Quality})
		}
		p.lines = append(p.lines, frontier)
	}
	p.addRandomLine(singles)
	return p
}
