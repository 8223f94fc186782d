package learn

import (
	"fmt"
	"math"
	"slices"

	"routerctl/internal/stats"
)

// heldOut gathers what routers chose for rows that they had not seen.
type heldOut struct {
	folds int
	rows  []*row
	// chosen and byLength hold a choice for each row, and frontier one for each point and row.
	chosen, byLength []uint8
	frontier         [][]uint8
	abstained        int
}

func (h *heldOut) add(t *task, train, test []*row) error {
	f, err := t.train(train)
	if err != nil {
		return err
	}
	choices, err := t.route(f, test)
	if err != nil {
		return err
	}
	if h.frontier == nil {
		h.frontier = make([][]uint8, len(choices))
	}
	for point := range choices {
		for i, choice := range choices[point] {
			if choice != abstention {
				continue
			}
			choices[point][i] = uint8(t.Default)
			if point == f.chosen {
				h.abstained++
			}
		}
		h.frontier[point] = append(h.frontier[point], choices[point]...)
	}
	h.folds++
	h.rows = append(h.rows, test...)
	h.chosen = append(h.chosen, choices[f.chosen]...)
	h.byLength = append(h.byLength, t.routeByLength(train, test)...)
	return nil
}

func (h *heldOut) report(t *task) *Report {
	r := &Report{
		FormatVersion: FormatVersion,
		Strategy:      t.Strategy,
		Teacher:       t.teacher(),
		TrainedOn:     len(t.rows),
		HeldOut:       h.summary(t),
		Point:         t.describePoint(),
		Frontier:      h.points(t),
		Baselines:     Baselines{Always: map[string]float64{}},
		ClearlyBetter: true,
	}
	for _, b := range h.baselines(t) {
		c := h.compare(t, b)
		r.Comparisons = append(r.Comparisons, c)
		r.ClearlyBetter = r.ClearlyBetter && c.Verdict != NotBetter
		switch c.Baseline {
		case Always:
			r.Baselines.Always[c.Model] = c.Quality
		case Random:
			r.Baselines.Random = c.Quality
		case Length:
			r.Baselines.Length = c.Quality
		case CurrentPlan:
			r.Baselines.Plan = &c.Quality
		}
	}
	r.Notes = t.notes(r)
	return r
}

func (t *task) teacher() string {
	switch {
	case t.scored:
		return ByScores
	case t.Imitating:
		return ByPlan
	}
	return ByLabels
}

func (h *heldOut) summary(t *task) HeldOut {
	count := float64(len(h.rows))
	s := HeldOut{
		Requests:  len(h.rows),
		Folds:     h.folds,
		Selected:  map[string]float64{},
		Abstained: rounded(float64(h.abstained) / count),
	}
	for candidate, share := range h.shares(t) {
		if share > 0 {
			s.Selected[t.Candidates[candidate]] = rounded(share)
		}
	}
	var quality stats.Mean
	cost := stats.Mean{Amounts: true}
	router := t.choosing(h.rows, h.chosen)
	for i, r := range h.rows {
		earned, spent := router(i)
		quality.Add(r.cluster(), earned)
		cost.Add(r.cluster(), spent*count)
	}
	s.Quality = rounded(quality.Interval().Mean)
	s.Interval = roundedBounds(quality.Interval())
	if !t.priced {
		return s
	}
	dollars := cost.Interval()
	s.Cost = new(rounded(dollars.Mean))
	s.CostInterval = new(roundedBounds(dollars))
	if dearest := slices.MaxFunc(t.singles(h.rows), byCost).Cost; dearest > 0 {
		s.Saving = new(rounded(1 - dollars.Mean/dearest))
	}
	return s
}

// shares returns how much of the traffic the router gave each candidate.
func (h *heldOut) shares(t *task) []float64 {
	shares := make([]float64, len(t.Candidates))
	for _, choice := range h.chosen {
		shares[choice] += 1 / float64(len(h.chosen))
	}
	return shares
}

// points returns about twenty evenly spaced points of the frontier, by cost.
func (h *heldOut) points(t *task) []Point {
	const shown = 20
	points := []Point{}
	if !t.scored || !t.priced {
		return points
	}
	for i := 0; i < len(h.frontier); i += max(1, len(h.frontier)/shown) {
		p := t.measure(h.rows, h.frontier[i])
		points = append(points, Point{Cost: rounded(p.Cost), Quality: rounded(p.Quality)})
	}
	slices.SortStableFunc(points, byCost)
	return slices.Compact(points)
}

func (h *heldOut) compare(t *task, b baseline) Comparison {
	var gain stats.Paired
	saved := stats.Mean{Amounts: true}
	var total Point
	router := t.choosing(h.rows, h.chosen)
	for i, r := range h.rows {
		quality, cost := b.outcome(i)
		ownQuality, ownCost := router(i)
		total.Quality += quality
		total.Cost += cost
		gain.Add(r.cluster(), quality, ownQuality)
		saved.Add(r.cluster(), cost-ownCost)
	}
	c := Comparison{
		Baseline: b.kind,
		Model:    b.model,
		Quality:  rounded(total.Quality / float64(len(h.rows))),
		Gain:     rounded(gain.Interval().Mean),
		Interval: roundedBounds(gain.Interval()),
		Verdict:  NotBetter,
	}
	if t.priced && !math.IsNaN(total.Cost) {
		c.Cost = new(rounded(total.Cost))
	}
	// A mix or a cut by length could be made as cheap, so only quality counts against those.
	fixedCost := b.kind == Always || b.kind == CurrentPlan
	switch {
	case b.kind == CurrentPlan && t.Imitating:
		c.Verdict = Teacher
	case c.Interval[0] > 0:
		c.Verdict = Better
	case t.scored && fixedCost && c.Cost != nil && saved.Interval().Low > 0:
		c.Verdict = Cheaper
	}
	return c
}

func (t *task) describePoint() string {
	switch {
	case !t.scored:
		return ""
	case !t.priced:
		return "the best expected score, whatever it costs"
	case t.Saving != nil:
		return fmt.Sprintf("the best that saves %g%% against the dearest candidate", rounded(100**t.Saving))
	case t.MaxQualityDrop != nil:
		return fmt.Sprintf("the cheapest within %g of the best single model's quality", *t.MaxQualityDrop)
	}
	return fmt.Sprintf("the furthest above a random mix, of those within %g%% of the best single model's "+
		"quality or else nearest to it", 100*defaultDrop)
}

// notes says what the figures rest on, where that is not the usual.
func (t *task) notes(r *Report) []string {
	notes := []string{}
	for candidate, name := range t.Candidates {
		switch {
		case !slices.Contains(t.taught, candidate) && (t.scored || candidate != t.Default):
			notes = append(notes, fmt.Sprintf("No request teaches anything about %s, so it is never selected.", name))
		case t.scored && t.coverage[candidate] < 1:
			notes = append(notes, fmt.Sprintf("%s has a score on %.1f%% of the requests. The figures suppose "+
				"that its gaps fall at random.", name, 100*t.coverage[candidate]))
		}
	}
	if t.scored && !t.priced {
		notes = append(notes, "There is no frontier without a price for each scored candidate: "+
			"give --prices, or add prices to routerctl.yaml.")
	}
	if r.Baselines.Plan == nil {
		notes = append(notes, "The current plan is left out, since its route or that model's score is unknown "+
			"for some requests; routerctl simulate says why.")
	}
	return notes
}

// rounded drops the digits that only the order of a sum decides.
func rounded(value float64) float64 { return math.Round(value*1e9)/1e9 + 0 }

func roundedBounds(i stats.Interval) [2]float64 { return [2]float64{rounded(i.Low), rounded(i.High)} }
