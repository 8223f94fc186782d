package render

import (
	"cmp"
	"fmt"
	"slices"

	"routerctl/internal/summary"
	"routerctl/simulate"
)

// Charts are laid out here, across in percent and down in pixels, and labelled
// with HTML text, so that they fit any width without their words shrinking.

// palette is the number of colour classes in report.css.
const palette = 8

// colorOf returns a model's colour class, and a grey one for what is no candidate.
func colorOf(s *summary.Summary, model string) string {
	if i := slices.Index(s.Run.Candidates, model); i >= 0 {
		return fmt.Sprintf("c%d", i%palette)
	}
	return "none"
}

// flowChart shows requests passing from what decided, to the selected model, to the one that answered.
type flowChart struct {
	Height  float64
	Nodes   []*flowNode
	Ribbons []ribbon
}

type flowNode struct {
	Column       int
	Label, Count string
	Color        string
	Top, Height  float64
	requests     int
	rank         int
	// in and out are how much of each side the ribbons have taken.
	in, out float64
}

type ribbon struct{ Path, Color, Title string }

type flowLink struct {
	from, to *flowNode
	requests int
}

func flowOf(s *summary.Summary) (chart flowChart) {
	var links []flowLink
	for _, flow := range s.Flows {
		selected, final := string(flow.SelectedModel), string(flow.FinalModel)
		stops := [3]*flowNode{
			chart.node(s, 0, decidedBy(s, flow.Path), selected),
			chart.node(s, 1, cmp.Or(selected, "(no model)"), selected),
			chart.node(s, 2, cmp.Or(final, "("+string(flow.Status)+")"), final),
		}
		for i, stop := range stops {
			if stop.requests += flow.Requests; i == 0 {
				continue
			}
			at := slices.IndexFunc(links, func(l flowLink) bool { return l.from == stops[i-1] && l.to == stop })
			if at < 0 {
				at, links = len(links), append(links, flowLink{from: stops[i-1], to: stop})
			}
			links[at].requests += flow.Requests
		}
	}
	const fullHeight, labelHeight, gap = 260.0, 24.0, 10.0
	scale := fullHeight / float64(max(1, s.Requests))
	slices.SortStableFunc(chart.Nodes, func(a, b *flowNode) int { return cmp.Compare(a.rank, b.rank) })
	var bottom [3]float64
	for _, node := range chart.Nodes {
		node.Height, node.Count = max(1, scale*float64(node.requests)), grouped(node.requests)
		slot := max(node.Height, labelHeight)
		node.Top = bottom[node.Column] + (slot-node.Height)/2
		bottom[node.Column] += slot + gap
	}
	chart.Height = slices.Max(bottom[:])
	slices.SortStableFunc(links, func(a, b flowLink) int {
		return cmp.Or(cmp.Compare(a.from.Top, b.from.Top), cmp.Compare(a.to.Top, b.to.Top))
	})
	for _, link := range links {
		chart.Ribbons = append(chart.Ribbons, link.ribbon(scale))
	}
	return chart
}

func (c *flowChart) node(s *summary.Summary, column int, label, model string) *flowNode {
	color, rank := colorOf(s, model), slices.Index(s.Run.Candidates, model)
	if rank < 0 {
		rank = len(s.Run.Candidates)
	}
	for _, node := range c.Nodes {
		if node.Column == column && node.Label == label {
			if node.rank != rank {
				node.Color = "none"
			}
			return node
		}
	}
	c.Nodes = append(c.Nodes, &flowNode{Column: column, Label: label, Color: color, rank: rank})
	return c.Nodes[len(c.Nodes)-1]
}

func decidedBy(s *summary.Summary, path summary.Path) string {
	rule := slices.IndexFunc(s.Rules, func(r summary.RuleHits) bool { return r.Model == string(path.SelectedModel) })
	switch source := simulate.Source(path.InitialSource); {
	case source == "":
		return "(" + string(path.Status) + ")"
	case source == simulate.FromStrategy && rule >= 0:
		return fmt.Sprintf("rule %d", rule+1)
	case source == simulate.FromStrategy:
		return "executor"
	case source == simulate.FromDefault:
		return "default"
	}
	return "verdict"
}

func (l flowLink) ribbon(scale float64) ribbon {
	thickness := scale * float64(l.requests)
	left, right := 50*float64(l.from.Column), 50*float64(l.to.Column)
	start, end, middle := l.from.Top+l.from.out, l.to.Top+l.to.in, (left+right)/2
	l.from.out += thickness
	l.to.in += thickness
	thickness = max(1, thickness)
	color := l.from.Color
	if l.from.Column == 0 {
		color = l.to.Color
	}
	at := func(x, y float64) string { return fmt.Sprintf("%g,%.1f", x, y) }
	return ribbon{
		Path: fmt.Sprintf("M%s C%s %s %s L%s C%s %s %s Z", at(left, start), at(middle, start), at(middle, end), at(right, end),
			at(right, end+thickness), at(middle, end+thickness), at(middle, start+thickness), at(left, start+thickness)),
		Color: color, Title: fmt.Sprintf("%s → %s: %s", l.from.Label, l.to.Label, grouped(l.requests)),
	}
}

// shiftBars are one model's requests under the baseline and now, with widths in percent.
type shiftBars struct {
	Model, Color       string
	Old, New           string
	OldWidth, NewWidth float64
}

func shiftOf(s *summary.Summary) (bars []shiftBars) {
	baseline := s.Baseline
	if baseline == nil {
		return nil
	}
	// Both bars count only the requests that are known on both sides.
	before, now := map[string]int{}, map[string]int{}
	models := slices.Clone(s.Run.Candidates)
	for model, kept := range baseline.Kept {
		before[model], now[model] = kept, kept
	}
	for _, move := range baseline.Moves {
		before[modelName(move.From)] += move.Requests
		now[modelName(move.To)] += move.Requests
		for _, model := range []string{modelName(move.From), modelName(move.To)} {
			if !slices.Contains(models, model) && len(models) < len(s.Run.Candidates)+widestMatrix {
				models = append(models, model)
			}
		}
	}
	most := 1
	for _, model := range models {
		most = max(most, before[model], now[model])
	}
	for _, model := range models {
		bars = append(bars, shiftBars{
			model, colorOf(s, model), grouped(before[model]), grouped(now[model]),
			80 * float64(before[model]) / float64(most), 80 * float64(now[model]) / float64(most),
		})
	}
	return bars
}
