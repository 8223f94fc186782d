package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// plot places ways to route by cost and quality. Every page that has one draws it from here.
type plot struct {
	costTitle, qualityTitle string
	// shares writes quality in percent.
	shares bool
	points []plotPoint
	lines  []plotLine
}

type plotPlace struct{ cost, quality float64 }

type plotPoint struct {
	plotPlace
	// mark stands for label in the plot, where names would overlap. color is a class of report.css.
	mark, label, color string
	// interval, if set, is that of quality.
	interval *[2]float64
}

type plotLine struct {
	label  string
	dashed bool
	places []plotPlace
}

func newPlot(measure runfile.Measure, requests int) *plot {
	p := &plot{costTitle: "cost of " + count(requests, "request"), qualityTitle: "quality (mean score)"}
	if measure == runfile.ByLabel {
		p.qualityTitle, p.shares = "quality (accuracy)", true
	}
	return p
}

// add places a point, if both its cost and its quality are known.
func (p *plot) add(point plotPoint, at summary.Point) {
	if at.Known() {
		point.plotPlace = plotPlace{at.Cost.Amount, *at.Quality}
		p.points = append(p.points, point)
	}
}

// addSingles places each model alone, and the line of their random mixes.
func (p *plot) addSingles(singles []summary.Single) {
	first := len(p.points)
	for i, single := range shownSingles(singles) {
		color := fmt.Sprint("c", i%palette)
		p.add(plotPoint{mark: fmt.Sprint(i + 1), label: singleLabel(single, singles), color: color}, single.Point)
	}
	var places []plotPlace
	for _, point := range p.points[first:] {
		places = append(places, point.plotPlace)
	}
	p.addRandomLine(places)
}

// addRandomLine draws the best that random mixes of single models can do: their upper hull.
func (p *plot) addRandomLine(singles []plotPlace) {
	slices.SortFunc(singles, func(a, b plotPlace) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(b.quality, a.quality))
	})
	singles = slices.CompactFunc(singles, func(a, b plotPlace) bool { return a.cost == b.cost })
	slope := func(a, b plotPlace) float64 { return (b.quality - a.quality) / (b.cost - a.cost) }
	var hull []plotPlace
	for _, place := range singles {
		for n := len(hull); n >= 2 && slope(hull[n-2], hull[n-1]) <= slope(hull[n-1], place); n-- {
			hull = hull[:n-1]
		}
		hull = append(hull, place)
	}
	if len(hull) > 1 {
		p.lines = append(p.lines, plotLine{label: "random mixes", dashed: true, places: hull})
	}
}

// addSweep draws a run's threshold sweep, if it has one with costs.
func (p *plot) addSweep(label string, s *summary.Summary) {
	if s.Quality == nil || s.Quality.Sweep == nil {
		return
	}
	sweep, line := s.Quality.Sweep, plotLine{label: label}
	// The other costs are of all answered requests, of which some may lack a score.
	toAll := float64(s.OK) / float64(sweep.Requests)
	for _, point := range sweep.Points {
		if !point.Cost.Known {
			return
		}
		line.places = append(line.places, plotPlace{toAll * point.Cost.Amount, point.Quality})
	}
	p.lines = append(p.lines, line)
}

// plotOf places a run, and its old plan if it has one.
func plotOf(s *summary.Summary) *plot {
	p := newPlot(s.Run.Measure, s.Requests)
	routed := plotPoint{mark: "R", label: "routed", color: "routed", interval: s.Standing.Interval}
	at := s.Standing.Point
	if c := s.Baseline; c != nil && c.Quality != nil && c.Quality.New != nil {
		routed.mark, routed.label = "N", "new plan"
		if c.Quality.Requests != s.Standing.Scored || c.Quality.Unscored > 0 {
			routed.interval = nil
		}
		at = summary.Point{Cost: c.NewCost, Quality: c.Quality.New}
		p.add(plotPoint{mark: "O", label: "old plan", color: "former"}, summary.Point{Cost: c.Cost, Quality: c.Quality.Old})
	}
	// A run of an earlier release has only this.
	if s.Run.Measure == "" && s.Quality != nil {
		at.Quality, routed.interval = s.Quality.Routed, s.Quality.Interval
	}
	p.add(routed, at)
	if len(p.points) == 0 {
		return p
	}
	p.addSweep("threshold sweep", s)
	p.addSingles(s.Standing.Singles)
	return p
}

// plotChart is a plot laid out, in percent from the bottom left.
type plotChart struct {
	CostTitle, QualityTitle string
	CostTicks, QualityTicks []plotTick
	Marks                   []plotMark
	Strokes                 []plotStroke
}

type plotTick struct {
	At    float64
	Label string
	// Minor ticks give way on a narrow page.
	Minor bool
}

type plotMark struct {
	Mark, Label, Color, Cost, Quality string
	X, Y                              float64
	// Low and Span place the interval, if there is one.
	Low, Span float64
	// Nudge counts the earlier marks at this place, which it would hide.
	Nudge int
}

type plotStroke struct {
	Label, Class string
	// Points are as SVG lists them.
	Points string
}

// layOut returns nil for a plot without points.
func (p *plot) layOut() *plotChart {
	if len(p.points) == 0 {
		return nil
	}
	across, up := p.axes()
	chart := &plotChart{CostTitle: p.costTitle, QualityTitle: p.qualityTitle}
	chart.CostTicks = across.ticks("$", "", 1)
	chart.QualityTicks = up.ticks("", "", 1)
	figures := scale(runfile.ByScore)
	if p.shares {
		chart.QualityTicks = up.ticks("", "%", 100)
		figures = scale(runfile.ByLabel)
	}
	for _, point := range p.points {
		mark := plotMark{
			Mark: point.mark, Label: point.label, Color: point.color,
			Cost: money(runfile.USD(point.cost)), Quality: figures.level(&point.quality),
			X: across.place(point.cost), Y: up.place(point.quality),
		}
		if point.interval != nil {
			mark.Low = up.place(point.interval[0])
			mark.Span = up.place(point.interval[1]) - mark.Low
		}
		for _, earlier := range chart.Marks {
			if math.Abs(earlier.X-mark.X) < 1 && math.Abs(earlier.Y-mark.Y) < 2 {
				mark.Nudge++
			}
		}
		chart.Marks = append(chart.Marks, mark)
	}
	for i, line := range p.lines {
		stroke := plotStroke{Label: line.label, Class: fmt.Sprint("c", (i+palette/2)%palette)}
		if line.dashed {
			stroke.Class = "none dashed"
		}
		var places []string
		for _, place := range line.places {
			places = append(places, fmt.Sprintf("%.2f,%.2f", across.place(place.cost), 100-up.place(place.quality)))
		}
		stroke.Points = strings.Join(places, " ")
		chart.Strokes = append(chart.Strokes, stroke)
	}
	return chart
}

func (p *plot) axes() (across, up axis) {
	costs, qualities := []float64{0}, []float64{}
	include := func(place plotPlace) {
		costs = append(costs, place.cost)
		qualities = append(qualities, place.quality)
	}
	for _, point := range p.points {
		include(point.plotPlace)
		if point.interval != nil {
			qualities = append(qualities, point.interval[:]...)
		}
	}
	for _, line := range p.lines {
		for _, place := range line.places {
			include(place)
		}
	}
	return newAxis(costs, 4), newAxis(qualities, 5)
}

// axis runs between two round numbers.
type axis struct {
	low, step float64
	steps     int
}

// newAxis holds some values in about so many steps.
func newAxis(values []float64, steps float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	if high-low <= 1e-9*math.Abs(high) {
		high = low + cmp.Or(math.Abs(low)/10, 1)
	}
	rough := (high - low) / steps
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 5, 10}
	a := axis{step: unit * factors[slices.IndexFunc(factors, func(factor float64) bool { return 1.4*factor*unit >= rough })]}
	const noise = 1e-9
	a.low = a.step * math.Floor(low/a.step+noise)
	a.steps = int(math.Ceil((high-a.low)/a.step - noise))
	return a
}

func (a axis) place(value float64) float64 {
	return 100 * (value - a.low) / (a.step * float64(a.steps))
}

func (a axis) ticks(before, after string, factor float64) (ticks []plotTick) {
	decimals := max(0, -int(math.Floor(math.Log10(a.step*factor)+1e-9)))
	if before == "$" && decimals == 1 {
		decimals = 2
	}
	for i := range a.steps + 1 {
		value := a.low + float64(i)*a.step
		number := fmt.Sprintf("%.*f", decimals, value*factor)
		if math.Abs(value) < a.step/2 {
			number = "0"
		}
		ticks = append(ticks, plotTick{At: a.place(value), Label: before + number + after, Minor: i%2 == 1 && a.steps > 2})
	}
	return ticks
}
