package grade

import (
	"cmp"
	"fmt"
	"slices"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/internal/stats"
	"routerctl/internal/summary"
	"routerctl/simulate"
)

// Report is what grading found. Its rates are weighted, and so speak of all that is Gradable.
type Report struct {
	Traffic
	Router string
	// Graded is less than Sampled after an interruption.
	Sampled, Graded, Conversations int
	// Thinned says that the requests stand for unequal numbers of others.
	Thinned bool
	// One of Grader and Expected is set, as in Options.
	Grader, Expected string
	// ReferenceReason is empty if the user chose the Reference.
	Reference, ReferenceReason string
	Margin                     float64

	Models []Standing
	// Against says that there is an old plan. Change is then nil if no request that moves has both scores.
	Against bool
	Change  *Finding
	// Judged counts the pairs that have a verdict in both orders, and Split those where the two differ.
	Judged, Split int
	Calls         Calls
	// Unscored counts the null scores by cause.
	Unscored []summary.Cause
	Caveats  []string

	models  []*model
	results []*graded
}

// Standing is how one model did.
type Standing struct {
	Model string
	// Scored counts the requests behind Score.
	Scored int
	Score  stats.Interval
	// Finding compares it with the reference, as do the rates. It is nil if no request can.
	Finding        *Finding
	Win, Tie, Loss stats.Interval
}

// Calls counts where answers and verdicts came from.
type Calls struct {
	Live, Journal, Recorded, Scripted int
	// Dollars is what the live ones cost, but for those that are Unpriced.
	Dollars  float64
	Unpriced int
}

// Cost returns what the live calls cost.
func (c Calls) Cost() runfile.Dollars {
	return runfile.Dollars{Amount: c.Dollars, Known: c.Unpriced == 0}
}

func (c *Calls) count(call simulate.Provenance, rate *price.Rate) {
	switch call.Origin {
	case simulate.Journal:
		c.Journal++
	case simulate.Scripted:
		c.Scripted++
	case simulate.Live:
		c.Live++
		if rate == nil || call.Usage == nil {
			c.Unpriced++
		} else {
			c.Dollars += rate.Cost(*call.Usage)
		}
	}
}

func (c *Calls) add(other Calls) {
	c.Live += other.Live
	c.Journal += other.Journal
	c.Recorded += other.Recorded
	c.Scripted += other.Scripted
	c.Dollars += other.Dollars
	c.Unpriced += other.Unpriced
}

// Complete reports whether everything was read, and every sampled request has every score.
func (r *Report) Complete() bool {
	return r.Unreadable+r.Unrouted+r.Cut == 0 && len(r.Unscored) == 0 && r.Graded == r.Sampled
}

// WhyTooWeak says why the change in quality over all traffic is not known to stay
// within a drop, or returns "". As in a review, the limit is on the measured drop.
func (r *Report) WhyTooWeak(limit float64) string {
	const unknown = "the change in quality is unknown: "
	const slack = 1e-12
	switch {
	case r.Change != nil && -r.Change.Difference.Mean > limit+slack:
		return fmt.Sprintf("quality falls by %.4g over all traffic, more than %.4g", -r.Change.Difference.Mean, limit)
	case r.Unreadable+r.Unrouted+r.Cut > 0:
		return unknown + "some requests are unreadable, cut or not routed"
	case r.Moved > 0 && (r.Change == nil || r.Change.Requests < r.Sampled):
		return unknown + "some of the sampled requests lack a score on one side"
	case r.Requests == 0:
		return unknown + "there is no request"
	}
	return ""
}

func (r *Report) movedShare() float64 { return float64(r.Moved) / float64(r.Requests-r.Unrouted) }

func (g *Grading) report(sample *Sample, results []*graded, reference int) *Report {
	r := &Report{
		Traffic:   sample.Traffic,
		Router:    g.setup.New.Router.Path(),
		Sampled:   len(sample.items),
		Graded:    len(results),
		Grader:    g.options.Grader,
		Expected:  g.options.Expected,
		Reference: g.lineup.models[reference].key(),
		Margin:    g.options.Margin,
		Against:   g.setup.Old != nil,
		Caveats:   g.caveats(),
		models:    g.lineup.models,
		results:   results,
	}
	conversations := map[string]bool{}
	for _, result := range results {
		conversations[result.conversation] = true
		r.Thinned = r.Thinned || result.weight != results[0].weight
		r.Calls.add(result.calls)
		r.countMarks(result.marks)
	}
	r.Conversations = len(conversations)
	for _, causes := range [][]summary.Cause{r.Unscored, r.LeftOut, r.Skipped} {
		slices.SortStableFunc(causes, func(a, b summary.Cause) int { return cmp.Compare(b.Requests, a.Requests) })
	}
	for place := range r.models {
		r.Models = append(r.Models, g.standing(results, place, reference))
	}
	if r.Against && r.Moved > 0 {
		moves := g.newComparison(r.movedShare(), false)
		for _, result := range results {
			moves.add(result, result.from, result.to)
		}
		r.Change = moves.finding()
	}
	return r
}

func (r *Report) countMarks(marks []mark) {
	for _, mark := range marks {
		if mark.why != nil {
			countCause(&r.Unscored, mark.why)
		}
		if mark.judged {
			r.Judged++
		}
		if mark.split {
			r.Split++
		}
	}
}

func (g *Grading) standing(results []*graded, place, reference int) Standing {
	var scores stats.Mean
	pairs := g.newComparison(1, true)
	for _, result := range results {
		if score := result.marks[place].score; score != nil {
			scores.AddWeighted(result.conversation, *score, result.weight)
		}
		if place != reference {
			pairs.add(result, reference, place)
		}
	}
	standing := Standing{
		Model:   g.lineup.models[place].key(),
		Scored:  scores.Count(),
		Score:   scores.Interval(),
		Finding: pairs.finding(),
		Win:     pairs.rate(+1),
		Tie:     pairs.rate(0),
		Loss:    pairs.rate(-1),
	}
	// A grader's score is its distance from the reference, so the two have one interval.
	if found := standing.Finding; found != nil && g.setup.Grader != nil {
		standing.Score.Low = tie + found.Difference.Low
		standing.Score.High = tie + found.Difference.High
	}
	return standing
}

// graderTwin returns a candidate that has the grader's provider id, or nil.
func (g *Grading) graderTwin() *model {
	if g.options.Grader == "" {
		return nil
	}
	calledAs := func(m *model) string { return cmp.Or(g.setup.Endpoint(m.name), m.id) }
	id := calledAs(newModel(g.setup, g.setup.New, g.options.Grader))
	for _, candidate := range g.lineup.models {
		if id != "" && calledAs(candidate) == id {
			return candidate
		}
	}
	return nil
}

func (g *Grading) caveats() []string {
	caveats := slices.Clone(g.setup.New.Caveats)
	if _, competes := g.lineup.now[g.options.Grader]; competes {
		const selfJudged = "'%s' grades its own answers, and a model tends to prefer those."
		caveats = append(caveats, fmt.Sprintf(selfJudged, g.options.Grader))
	} else if twin := g.graderTwin(); twin != nil {
		const twinJudged = "'%s' is the same model as '%s', and a model tends to prefer its own answers: " +
			"give --grader another, such as a stronger one under endpoints in routerctl.yaml."
		caveats = append(caveats, fmt.Sprintf(twinJudged, g.options.Grader, twin.name))
	}
	if g.setup.Old != nil && len(g.setup.Old.Router.Escalation.Tiers)+len(g.setup.New.Router.Escalation.Tiers) > 0 {
		caveats = append(caveats, "The change is that of the selected models: escalation is left out.")
	}
	return caveats
}
