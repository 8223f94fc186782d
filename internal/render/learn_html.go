package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"routerctl/internal/learn"
)

//go:embed learn.html
var learnTemplate string

// learntPage is what learn.html shows.
type learntPage struct {
	Router   string
	Head     htmlSection
	Chart    *frontierChart
	Sections []htmlSection
	Style    template.CSS
}

// frontierChart plots quality against cost. Places are in percent, from the bottom left.
type frontierChart struct {
	Quality string
	// Frontier and Random are the points of two lines, as SVG lists them.
	Frontier, Random string
	Marks            []frontierMark
	XTicks, YTicks   []frontierTick
}

type frontierMark struct {
	X, Y               float64
	Mark, Label, Color string
}

type frontierTick struct {
	At    float64
	Label string
}

func learntHTML(w io.Writer, r *learn.Report) error {
	layout, err := template.New("learn").Funcs(template.FuncMap{"safe": safe}).Parse(learnTemplate)
	if err != nil {
		return err
	}
	page := learntPage{
		Router: r.Router,
		Head:   forHTML(learntHeadline(r)),
		Chart:  frontierChartOf(r),
		Style:  template.CSS(reportStyle),
	}
	for _, s := range learntSections(r) {
		page.Sections = append(page.Sections, forHTML(s))
	}
	return layout.Execute(w, page)
}

// frontierChartOf returns nil without prices.
func frontierChartOf(r *learn.Report) *frontierChart {
	if r.HeldOut.Cost == nil {
		return nil
	}
	scale := learntScaleOf(r)
	chart := &frontierChart{Quality: scale.name}
	marked := []learn.Point{{Cost: *r.HeldOut.Cost, Quality: r.HeldOut.Quality}}
	chart.Marks = []frontierMark{{Mark: "★", Label: "learnt " + r.Strategy, Color: "routed"}}
	var singles []learn.Point
	for _, c := range shownComparisons(r) {
		if c.Cost == nil {
			continue
		}
		point := learn.Point{Cost: *c.Cost, Quality: c.Quality}
		if c.Baseline == learn.Always {
			singles = append(singles, point)
		}
		number := len(marked)
		marked = append(marked, point)
		mark := frontierMark{Mark: fmt.Sprint(number), Label: c.Name(), Color: fmt.Sprint("c", number%palette)}
		chart.Marks = append(chart.Marks, mark)
	}
	plot := newFrontierPlot(slices.Concat(marked, r.Frontier))
	for i, point := range marked {
		chart.Marks[i].X, chart.Marks[i].Y = plot.place(point)
	}
	if len(r.Frontier) > 0 {
		chart.Frontier = plot.line(r.Frontier)
		chart.Random = plot.line(upperHull(singles))
	}
	const ticks = 4
	for i := range ticks + 1 {
		share := float64(i) / ticks
		chart.XTicks = append(chart.XTicks, frontierTick{100 * share, learntDollars(new(share * plot.most))})
		chart.YTicks = append(chart.YTicks, frontierTick{100 * share, scale.level(plot.low + share*(plot.high-plot.low))})
	}
	return chart
}

// frontierPlot holds the ranges of the axes.
type frontierPlot struct{ most, low, high float64 }

func newFrontierPlot(points []learn.Point) frontierPlot {
	p := frontierPlot{most: math.SmallestNonzeroFloat32, low: math.Inf(1), high: math.Inf(-1)}
	for _, point := range points {
		p.most = max(p.most, 1.04*point.Cost)
		p.low = min(p.low, point.Quality)
		p.high = max(p.high, point.Quality)
	}
	margin := max(0.06*(p.high-p.low), 0.001)
	return frontierPlot{p.most, p.low - margin, p.high + margin}
}

func (p frontierPlot) place(point learn.Point) (x, y float64) {
	return 100 * point.Cost / p.most, 100 * (point.Quality - p.low) / (p.high - p.low)
}

func (p frontierPlot) line(points []learn.Point) string {
	var places []string
	for _, point := range points {
		x, y := p.place(point)
		places = append(places, fmt.Sprintf("%.2f,%.2f", x, 100-y))
	}
	return strings.Join(places, " ")
}

// upperHull returns the single models between which the best random mixes lie.
func upperHull(singles []learn.Point) (hull []learn.Point) {
	slope := func(a, b learn.Point) float64 { return (b.Quality - a.Quality) / (b.Cost - a.Cost) }
	slices.SortFunc(singles, func(a, b learn.Point) int { return cmp.Compare(a.Cost, b.Cost) })
	for _, point := range singles {
		for n := len(hull); n >= 2 && slope(hull[n-2], hull[n-1]) <= slope(hull[n-1], point); n-- {
			hull = hull[:n-1]
		}
		hull = append(hull, point)
	}
	return hull
}
