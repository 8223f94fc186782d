// Package summary adds decisions up: routes, cost and quality, and the gates on them.
package summary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Summary is what a replay found: the document of simulate --format json.
// Requests = OK + Failed + Dropped + Unknown.
type Summary struct {
	FormatVersion int    `json:"format_version"`
	Flink         string `json:"flink"`
	JDK           int    `json:"jdk"`
	Router        string `json:"router"`
	// Partial marks a run that was interrupted.
	Partial bool `json:"partial"`
	runfile.Tally
	// ToolRounds counts the calls that follow tool results. They are part of their requests.
	ToolRounds int `json:"tool_rounds"`

	OK      int `json:"ok"`
	Failed  int `json:"failed"`
	Dropped int `json:"dropped"`
	Unknown int `json:"unknown"`
	Changed int `json:"changed"`
	// JobFailures counts the failed requests that would each stop the Flink job.
	JobFailures int `json:"job_failures"`

	Selected map[string]int `json:"selected"`
	Answered map[string]int `json:"answered"`
	// Sources counts final decision sources.
	Sources map[string]int `json:"sources"`
	Calls   CallCounts     `json:"calls"`
	Rules   []RuleHits     `json:"rules,omitempty"`
	Flows   []Flow         `json:"flows"`

	Abstentions []Cause `json:"abstentions"`
	Failures    []Cause `json:"failures"`
	Unknowns    []Cause `json:"unknowns"`
	Retries     int     `json:"retries"`
	RetryWaitMS float64 `json:"total_retry_wait_ms"`
	// Escalations counts hops by the signal that caused them.
	Escalations []Cause `json:"escalations"`
	// Warnings count the requests whose text does not reach the rules or the model.
	// For SentNoText of them it is the model, so what they cost is no saving.
	Warnings   []Cause `json:"warnings,omitempty"`
	SentNoText int     `json:"sent_no_text,omitempty"`

	Judge    *JudgeHealth `json:"judge"`
	Baseline *Comparison  `json:"baseline"`
	Cost     Cost         `json:"cost"`
	Labels   *Labels      `json:"labels"`
	Quality  *Quality     `json:"quality"`
	Sticky   *StickySums  `json:"sticky"`
	Caveats  []string     `json:"caveats"`

	// Run is the run file's last line, and Samples are the first decisions of each kind.
	Run      runfile.Run `json:"-"`
	Samples  Samples     `json:"-"`
	Standing Standing    `json:"-"`
}

// CallCounts counts the attempts that reached a model, by what answered them.
type CallCounts struct {
	Live    int `json:"live"`
	Journal int `json:"journal"`
	Fake    int `json:"fake"`
}

// RuleHits is how many requests a rule won.
type RuleHits struct {
	runfile.Rule
	Hits int `json:"hits"`
	// Terms has each alternative of the rule's keyword lists. Untraced counts the hits whose keyword is not known.
	Terms    []TermHits `json:"terms,omitempty"`
	Untraced int        `json:"untraced,omitzero"`
}

// Flow counts the requests that took one path.
type Flow struct {
	Path
	Requests int `json:"requests"`
}

// Path is how a request was decided, and how it ended.
type Path struct {
	InitialSource runfile.Optional `json:"initial_source"`
	SelectedModel runfile.Optional `json:"selected_model"`
	Source        runfile.Optional `json:"decision_source"`
	FinalModel    runfile.Optional `json:"final_model"`
	Status        simulate.Status  `json:"status"`
}

// StickySums is what a per-conversation cache would do.
type StickySums struct {
	Size            int `json:"size"`
	Hits            int `json:"hits"`
	Misses          int `json:"misses"`
	CallsSaved      int `json:"judge_calls_saved"`
	Switches        int `json:"switches"`
	SwitchesWithout int `json:"switches_without"`
	// UnknownWithout counts the hits whose model without the cache is not known.
	UnknownWithout int `json:"unknown_without"`
}

// Sums adds up decisions. It reads nothing but them, in input order, which is
// why the summary of a run's files equals that of the run.
type Sums struct {
	flows                                        map[Path]*int
	abstentions, failures, unknowns, escalations causes
	warnings                                     causes
	counted                                      Summary
	sticky                                       StickySums
	judge                                        judgeSums
	comparison                                   comparisonSums
	cost                                         costSums
	rounds                                       roundSums
	labels                                       labelSums
	quality                                      qualitySums
	standing                                     standingSums
	terms                                        termSums
}

// NewSums returns empty sums.
func NewSums() *Sums { return &Sums{flows: map[Path]*int{}, terms: termSums{}} }

// Add counts a decision, and keeps none of its memory. It first corrects the
// decision's costs for the state of the prompt cache.
func (s *Sums) Add(d *runfile.Decision) {
	s.cost.caches.settle(d)
	path := Path{d.InitialSource, d.SelectedModel, d.Source, d.FinalModel, d.Status}
	requests := s.flows[path]
	if requests == nil {
		requests = new(int)
		s.flows[path] = requests
	}
	*requests++
	s.addCauses(d)
	s.addCalls(d)
	s.counted.Samples.add(d)
	s.judge.add(d)
	s.comparison.add(d)
	s.cost.add(d)
	s.rounds.add(d)
	s.labels.add(d)
	s.quality.add(d)
	s.terms.add(d)
	s.standing.add(d)
	if use := d.Sticky; use != nil {
		s.sticky.add(use)
		s.counted.Calls.Live += use.LiveCalls
	}
}

func (s *Sums) addCauses(d *runfile.Decision) {
	switch d.Status {
	case simulate.StatusUnknown:
		s.unknowns.add(string(d.StatusReason), d.Remedy, "")
	case simulate.StatusFailed, simulate.StatusDropped:
		s.failures.add(string(d.StatusReason), "", "")
		s.counted.JobFailures += one(d.JobFails)
	}
	if d.InitialSource == runfile.Optional(simulate.FromDefault) {
		cause, sample := abstentionCause(d)
		s.abstentions.add(cause, "", sample)
	}
	for _, warning := range d.Warnings {
		s.warnings.add(warning.Cause, warning.Remedy, "")
		s.counted.SentNoText += one(warning.Model != "")
	}
	for _, hop := range d.Escalations {
		s.escalations.add(hop.From+" to "+hop.To+", by "+hop.Signal, "", hop.Reason)
	}
}

func (s *Sums) addCalls(d *runfile.Decision) {
	counted := &s.counted
	counted.Retries += d.RetryCount
	counted.RetryWaitMS += d.RetryWaitMS
	for i := range d.Calls {
		switch d.Calls[i].Via {
		case runfile.ViaFake:
			counted.Calls.Fake++
		case runfile.ViaLive:
			counted.Calls.Live++
		case runfile.ViaJournal:
			counted.Calls.Journal++
		}
	}
	// The old plan's live calls were paid for too.
	if d.Baseline != nil {
		counted.Calls.Live += d.Baseline.LiveCalls
	}
}

func (s *StickySums) add(use *runfile.StickyUse) {
	s.Hits += one(use.Hit)
	s.Misses += one(!use.Hit)
	s.CallsSaved += use.CallsSaved
	s.Switches += one(use.Switched)
	s.SwitchesWithout += one(use.SwitchedWithout)
	s.UnknownWithout += one(use.Hit && use.Without == "")
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Summary closes the sums of a run.
func (s *Sums) Summary(run runfile.Run) *Summary {
	summary := s.counted
	summary.FormatVersion, summary.Flink, summary.JDK, summary.Router = runfile.FormatVersion, run.Flink, run.JDK, run.Router
	summary.Partial, summary.Tally, summary.Run = run.Partial, run.Tally, run
	summary.Caveats = append([]string{}, run.Caveats...)
	s.countFlows(&summary)
	s.terms.fill(&summary)

	summary.Abstentions = s.abstentions.sorted(SilentAbstention(run.Strategy, len(run.Rules)))
	summary.Failures, summary.Unknowns, summary.Escalations = s.failures.sorted(""), s.unknowns.sorted(""), s.escalations.sorted("")
	summary.Warnings = s.warnings.sorted("")
	summary.Judge, summary.Labels, summary.Quality = s.judge.health(), s.labels.result(run.Candidates), s.quality.result(run.WantedShare)
	if summary.Baseline = s.comparison.result(&run); summary.Baseline != nil {
		summary.Changed = summary.Baseline.Changed
	}
	summary.Cost = s.cost.result(&summary)
	summary.Standing = s.standing.result(&summary)
	summary.ToolRounds = s.rounds.rounds
	summary.Caveats = append(summary.Caveats, readerCaveats(&run.Tally)...)
	summary.Caveats = append(summary.Caveats, s.rounds.caveats(&summary)...)
	if s.judge.recorded > 0 {
		summary.Caveats = append(summary.Caveats, "Verdicts from the log were used. It names the judge and its candidates, and cannot show a change of prompt, description or provider model since; --against OLD can.")
	}
	if s.judge.scripted > 0 {
		summary.Caveats = append(summary.Caveats, scriptedVerdicts)
	}
	if run.WantedShare != nil && (summary.Quality == nil || summary.Quality.Sweep == nil) {
		summary.Caveats = append(summary.Caveats, "--strong-share found no threshold: it needs --score for two models, and a strategy that gives a score.")
	}
	if run.StickySize > 0 {
		s.sticky.Size, summary.Sticky = run.StickySize, &s.sticky
	}
	return &summary
}

func (s *Sums) countFlows(summary *Summary) {
	summary.Selected, summary.Answered, summary.Sources = map[string]int{}, map[string]int{}, map[string]int{}
	for _, candidate := range summary.Run.Candidates {
		summary.Selected[candidate], summary.Answered[candidate] = 0, 0
	}
	statuses := map[simulate.Status]*int{
		simulate.StatusOK: &summary.OK, simulate.StatusFailed: &summary.Failed, simulate.StatusDropped: &summary.Dropped,
	}
	count := func(counts map[string]int, key runfile.Optional, requests int) {
		if key != "" {
			counts[string(key)] += requests
		}
	}
	hits := map[string]int{}
	summary.Flows = []Flow{}
	for _, path := range slices.SortedFunc(maps.Keys(s.flows), Path.compare) {
		requests := *s.flows[path]
		summary.Flows = append(summary.Flows, Flow{path, requests})
		*cmp.Or(statuses[path.Status], &summary.Unknown) += requests
		count(summary.Selected, path.SelectedModel, requests)
		count(summary.Answered, path.FinalModel, requests)
		count(summary.Sources, path.Source, requests)
		if path.InitialSource == runfile.Optional(simulate.FromStrategy) {
			count(hits, path.SelectedModel, requests)
		}
	}
	for _, rule := range summary.Run.Rules {
		summary.Rules = append(summary.Rules, RuleHits{Rule: rule, Hits: hits[rule.Model]})
	}
}

func (p Path) compare(other Path) int {
	return cmp.Or(cmp.Compare(p.SelectedModel, other.SelectedModel), cmp.Compare(p.InitialSource, other.InitialSource),
		cmp.Compare(p.FinalModel, other.FinalModel), cmp.Compare(p.Source, other.Source), strings.Compare(string(p.Status), string(other.Status)))
}
