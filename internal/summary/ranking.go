package summary

import (
	"slices"

	"routerctl/internal/runfile"
)

// Ranking sets plans that routed the same requests side by side: the document of compare --format json.
type Ranking struct {
	FormatVersion int `json:"format_version"`
	JDK           int `json:"jdk"`
	runfile.Tally
	Measure runfile.Optional `json:"measure"`
	Plans   []Entrant        `json:"plans"`
	// Always has each model of the plans once.
	Always  []Single `json:"always"`
	Caveats []string `json:"caveats"`
}

// Entrant is one plan of a Ranking.
type Entrant struct {
	File   string `json:"file"`
	Router string `json:"router"`
	Flink  string `json:"flink"`
	Standing
	Unknown int `json:"unknown"`
	// Unanswered requests failed or were dropped.
	Unanswered int            `json:"unanswered"`
	Answered   map[string]int `json:"answered"`
	Unknowns   []Cause        `json:"unknowns"`
	// OnFrontier says that no other plan is better in cost or quality and as good in the other. It is nil
	// where one of them is unknown, or where the figures leave out more requests than another plan's.
	OnFrontier *bool `json:"on_frontier"`
	// BeatenBy names a single model that is.
	BeatenBy string `json:"beaten_by,omitempty"`

	Summary *Summary `json:"-"`
}

// Rank compares the summaries of one replay, of which there is one for each file.
func Rank(files []string, summaries []*Summary) *Ranking {
	first := summaries[0]
	r := &Ranking{
		FormatVersion: runfile.FormatVersion,
		JDK:           first.JDK,
		Tally:         first.Tally,
		Measure:       runfile.Optional(first.Run.Measure),
		Caveats:       []string{},
	}
	for i, s := range summaries {
		r.Plans = append(r.Plans, Entrant{
			File: files[i], Router: s.Router, Flink: s.Flink, Standing: s.Standing, Summary: s,
			Unknown: s.Unknown, Unknowns: s.Unknowns, Unanswered: s.Failed + s.Dropped, Answered: s.Answered,
		})
		for _, caveat := range s.Caveats {
			if !slices.Contains(r.Caveats, caveat) {
				r.Caveats = append(r.Caveats, caveat)
			}
		}
	}
	r.gatherSingles(summaries)
	r.findFrontier()
	return r
}

// gatherSingles takes each model from the plan that answered most requests, since its cost covers those.
func (r *Ranking) gatherSingles(summaries []*Summary) {
	summaries = slices.Clone(summaries)
	slices.SortStableFunc(summaries, func(a, b *Summary) int { return b.OK - a.OK })
	for _, s := range summaries {
		earlier := len(r.Always)
		for _, single := range s.Standing.Singles {
			if s.OK < summaries[0].OK {
				single.Cost = runfile.Dollars{}
			}
			sameModel := func(other Single) bool { return other.Model == single.Model }
			if !slices.ContainsFunc(r.Always[:earlier], sameModel) {
				r.Always = append(r.Always, single)
			}
		}
	}
}

func (r *Ranking) findFrontier() {
	mostAnswered := 0
	for _, p := range r.Plans {
		mostAnswered = max(mostAnswered, p.Summary.OK)
	}
	competes := func(p Entrant) bool { return p.Known() && p.Summary.OK == mostAnswered }
	for i := range r.Plans {
		p := &r.Plans[i]
		if !competes(*p) {
			continue
		}
		beaten := slices.ContainsFunc(r.Plans, func(other Entrant) bool { return competes(other) && other.beats(p.Point) })
		p.OnFrontier = new(!beaten)
		if at := slices.IndexFunc(r.Always, func(single Single) bool { return single.beats(p.Point) }); at >= 0 {
			p.BeatenBy = r.Always[at].Name
		}
	}
}
