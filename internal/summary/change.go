package summary

import (
	"cmp"
	"fmt"
	"strconv"

	"routerctl/internal/runfile"
	"routerctl/internal/stats"
	"routerctl/simulate"
)

// QualityChange is the quality of the same requests under an old plan and a new one.
type QualityChange struct {
	Measure runfile.Measure `json:"measure"`
	// Old, New and the 95% Interval of New - Old are nil where Why says that they are unknown.
	Old      *float64    `json:"old"`
	New      *float64    `json:"new"`
	Interval *[2]float64 `json:"interval"`
	Why      string      `json:"why_unknown,omitempty"`
	Better   int         `json:"better"`
	Worse    int         `json:"worse"`
	// Requests are those behind the figures. Unscored of them have no score, but cannot differ.
	Requests int `json:"requests"`
	Unscored int `json:"unscored"`
	// Unknown counts the requests that may differ, and whose quality is not known on both sides.
	Unknown int `json:"unknown"`
	// MovedShare is set if the requests are only those that grade found to move. It is their share of its traffic.
	MovedShare float64 `json:"moved_share,omitzero"`
	// BetterCases and WorseCases are a few of each, spread over the kinds of move.
	BetterCases []Case `json:"better_cases"`
	WorseCases  []Case `json:"worse_cases"`
}

// Case is a request whose quality differs, with the model that counts on each side.
type Case struct {
	Example
	From runfile.Optional `json:"from"`
	To   runfile.Optional `json:"to"`
	Old  float64          `json:"old"`
	New  float64          `json:"new"`
}

type changeSums struct {
	QualityChange
	// scored has the requests that are known on both sides, and whole also those that cannot differ.
	scored, whole stats.Paired
	oldQuality    total
	// differing counts those of scored that reach another model.
	differing     int
	old, new      coverage
	better, worse spread[Shift, Case]
}

func (s *changeSums) add(d *runfile.Decision) {
	old := d.Baseline
	if old.Measure == "" {
		return
	}
	if s.Measure == "" {
		s.MovedShare = d.MovedShare
	} else if s.MovedShare != d.MovedShare {
		s.MovedShare = 0
	}
	s.Measure = old.Measure
	from, to := old.FinalModel, d.FinalModel
	if s.Measure == runfile.ByLabel {
		from, to = old.SelectedModel, d.SelectedModel
	}
	differs := mayDiffer(d)
	// A request without a label says nothing of its model.
	matters := differs && (s.Measure == runfile.ByScore || d.Label != "")
	s.old.add(from, old.Quality, matters)
	s.new.add(to, d.Quality, matters)
	if old.Quality == nil || d.Quality == nil {
		if differs {
			s.Unknown++
		} else {
			s.whole.AddWeighted(clusterOf(d), 0, 0, weightOf(d))
		}
		return
	}

	cluster, weight := clusterOf(d), weightOf(d)
	s.scored.AddWeighted(cluster, *old.Quality, *d.Quality, weight)
	s.whole.AddWeighted(cluster, *old.Quality, *d.Quality, weight)
	s.oldQuality.add(*old.Quality, weight)
	s.differing += one(differs)
	describe := func() Case {
		return Case{Example: ExampleOf(d), From: from, To: to, Old: *old.Quality, New: *d.Quality}
	}
	switch gain := gainOf(d); {
	case gain > 0:
		s.Better++
		s.better.add(shiftOf(d), describe)
	case gain < 0:
		s.Worse++
		s.worse.add(shiftOf(d), describe)
	}
}

// mayDiffer reports whether a request's quality could be another than under the old plan.
func mayDiffer(d *runfile.Decision) bool {
	old := d.Baseline
	switch {
	case d.Changed == nil, old.Altered:
		return true
	case old.Measure == runfile.ByLabel:
		return *d.Changed || old.Swapped
	}
	// Two candidates with one model differ in something else, such as their prompts.
	otherCandidate := old.FinalModel != d.FinalModel
	return old.OtherModel || otherCandidate || (old.Status == simulate.StatusOK) != (d.Status == simulate.StatusOK)
}

// gainOf returns a request's change in quality, or 0 if that is not known.
func gainOf(d *runfile.Decision) float64 {
	if d.Quality == nil || d.Baseline.Quality == nil {
		return 0
	}
	return *d.Quality - *d.Baseline.Quality
}

// clusterOf names a request's conversation: the session that a log gives, or else its record.
func clusterOf(d *runfile.Decision) string {
	if d.Conversation != "" {
		return d.Conversation
	}
	return strconv.Itoa(d.Input) + ":" + strconv.Itoa(d.Ordinal)
}

// weightOf returns how many requests a sampled one stands for.
func weightOf(d *runfile.Decision) float64 { return cmp.Or(d.Weight, 1) }

func (s *changeSums) result() *QualityChange {
	if s.Measure == "" {
		return nil
	}
	s.BetterCases, s.WorseCases = s.better.list(), s.worse.list()
	s.Why = s.whyUnknown()
	if s.Why != "" {
		return &s.QualityChange
	}
	// With some of the differing requests left out, all that cannot differ would water the change down.
	pairs := &s.whole
	if s.Unknown > 0 {
		pairs = &s.scored
	}
	change := pairs.Interval()
	s.Requests = pairs.Count()
	s.Unscored = s.Requests - s.scored.Count()
	s.Old = new(tidy(s.oldQuality.mean()))
	s.New = new(tidy(*s.Old + change.Mean))
	s.Interval = new(change.Bounds())
	return &s.QualityChange
}

func (s *changeSums) whyUnknown() string {
	for _, side := range []*coverage{&s.new, &s.old} {
		if model := side.neverScored(); model != "" {
			return fmt.Sprintf("no %s is known for the model behind '%s'", s.Measure, model)
		}
	}
	switch {
	case s.Unknown > 0 && s.differing == 0:
		return fmt.Sprintf("no request that may differ has a %s that holds on both sides", s.Measure)
	case s.scored.Count() == 0:
		return fmt.Sprintf("no request has a %s", s.Measure)
	}
	return ""
}

// coverage finds a model that matters and has no score at all. A mean without
// its requests would speak only of the other models.
type coverage struct {
	scored, wanted map[runfile.Optional]bool
}

func (c *coverage) add(model runfile.Optional, quality *float64, matters bool) {
	if c.scored == nil {
		c.scored, c.wanted = map[runfile.Optional]bool{}, map[runfile.Optional]bool{}
	}
	switch {
	case model == "":
	case quality != nil:
		c.scored[model] = true
	case matters:
		c.wanted[model] = true
	}
}

// neverScored returns the first such model by name, or "".
func (c *coverage) neverScored() (first runfile.Optional) {
	for model := range c.wanted {
		if !c.scored[model] && (first == "" || model < first) {
			first = model
		}
	}
	return first
}

// tidy hides the noise of adding floats.
func tidy(mean float64) float64 {
	const digits = 14
	tidied, _ := strconv.ParseFloat(strconv.FormatFloat(mean, 'g', digits, 64), 64)
	return tidied
}
