package summary

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"routerctl/internal/runfile"
	"routerctl/internal/stats"
	"routerctl/simulate"
)

// Drift compares two runs over different traffic.
type Drift struct {
	Old Traffic `json:"old"`
	New Traffic `json:"new"`
	// Selected has each model's share of the requests. Models lists them, the new run's candidates first.
	Selected       map[string]Trend `json:"selected"`
	Models         []string         `json:"-"`
	CostPerRequest Trend            `json:"cost_per_request"`
	Abstentions    Trend            `json:"abstentions"`
	Fallbacks      Trend            `json:"fallbacks"`
	Escalations    Trend            `json:"escalations"`
	Failures       Trend            `json:"failures"`
	Quality        Trend            `json:"quality"`
	Words          []GrowingWord    `json:"words"`
	Caveats        []string         `json:"caveats"`
}

// Traffic says what one of the two runs covers.
type Traffic struct {
	Requests int `json:"requests"`
	// Unknown requests and Unreadable records might have gone to any model.
	Unknown    int `json:"unknown"`
	Unreadable int `json:"unreadable"`
	// ToDefault counts the requests whose words are compared.
	ToDefault int `json:"to_default"`
	// Rated counts those that have a quality.
	Rated int `json:"rated"`
	// First and Last are the times of requests, if any has one.
	First   *time.Time      `json:"first"`
	Last    *time.Time      `json:"last"`
	Measure runfile.Measure `json:"measure,omitempty"`

	Summary *Summary `json:"-"`
}

// Trend is a mean over requests in each run. What is unknown is nil.
type Trend struct {
	Old *float64 `json:"old"`
	New *float64 `json:"new"`
	// Interval is the 95% interval of New - Old, clustered by conversation. BeyondNoise says that it excludes 0.
	Interval    *[2]float64 `json:"interval"`
	BeyondNoise bool        `json:"beyond_noise"`
}

// Known reports whether both runs have the figure.
func (s Trend) Known() bool { return s.Old != nil && s.New != nil }

// DriftOf reads two runs, each from one file or from those of its shards.
func DriftOf(newPaths, oldPaths []string, stdin io.Reader) (*Drift, error) {
	// The new run comes first, since its words are the ones to look for in the old.
	after := &driftSums{words: newWordSums()}
	if err := after.read(newPaths, stdin); err != nil {
		return nil, err
	}
	before := &driftSums{words: after.words.sameWords()}
	if err := before.read(oldPaths, stdin); err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	drift := &Drift{
		Old: before.Traffic, New: after.Traffic,
		Selected:       map[string]Trend{},
		CostPerRequest: trendOf(before.knownCost(), after.knownCost()),
		Abstentions:    trendOf(&before.abstained, &after.abstained),
		Fallbacks:      trendOf(&before.fellBack, &after.fellBack),
		Escalations:    trendOf(&before.escalated, &after.escalated),
		Failures:       trendOf(&before.failed, &after.failed),
		Quality:        trendOf(&before.quality, &after.quality),
		Words:          growingWords(before.words, after.words),
		Caveats:        driftCaveats(before, after),
	}
	if before.Measure != after.Measure {
		drift.Quality.Interval, drift.Quality.BeyondNoise = nil, false
	}
	for _, model := range slices.Concat(after.run.Candidates, before.run.Candidates) {
		if !slices.Contains(drift.Models, model) {
			drift.Models = append(drift.Models, model)
			drift.Selected[model] = trendOf(before.shareOf(model), after.shareOf(model))
		}
	}
	return drift, nil
}

func trendOf(before, after *stats.Mean) (trend Trend) {
	old, now := before.Interval(), after.Interval()
	if before.Count() > 0 {
		trend.Old = &old.Mean
	}
	if after.Count() > 0 {
		trend.New = &now.Mean
	}
	if before.Count() > 1 && after.Count() > 1 {
		difference := now.Minus(old)
		trend.Interval = new(difference.Bounds())
		trend.BeyondNoise = difference.Low > slack || difference.High < -slack
	}
	return trend
}

// driftSums adds up one of the two runs.
type driftSums struct {
	Traffic
	run runfile.Run
	// selected follows the run's candidates, and never stands for any other model.
	selected                               []stats.Mean
	never                                  stats.Mean
	abstained, fellBack, escalated, failed stats.Mean
	cost, quality                          stats.Mean
	words                                  *wordSums
}

func (s *driftSums) read(paths []string, stdin io.Reader) error {
	files, err := runfile.Open(paths, stdin)
	if err != nil {
		return err
	}
	defer files.Close()
	if s.run, err = files.Merge(); err != nil {
		return err
	}
	s.selected = make([]stats.Mean, len(s.run.Candidates))
	s.cost.Amounts = true
	s.Measure = s.run.Measure
	if s.Summary, err = sumUp(files, s.run, s.add); err != nil {
		return err
	}
	s.Requests, s.Unknown = s.Summary.Requests, s.Summary.Unknown
	s.Unreadable, s.ToDefault = s.Summary.Unreadable, s.words.requests
	s.Rated = s.quality.Count()
	return nil
}

func (s *driftSums) add(d *runfile.Decision) error {
	cluster := clusterOf(d)
	count := func(share *stats.Mean, holds bool) { share.Add(cluster, float64(one(holds))) }
	for i, model := range s.run.Candidates {
		count(&s.selected[i], string(d.SelectedModel) == model)
	}
	count(&s.never, false)
	count(&s.abstained, d.InitialSource == runfile.Optional(simulate.FromDefault))
	count(&s.fellBack, d.FallbackAttempted)
	count(&s.escalated, len(d.Escalations) > 0)
	count(&s.failed, d.Status == simulate.StatusFailed || d.Status == simulate.StatusDropped)
	if d.Status != simulate.StatusUnknown {
		s.cost.Add(cluster, runfile.TotalCost(d.Calls).Amount)
	}
	s.addQuality(cluster, d)
	s.addTime(d.TimeMS)
	if goesToDefault(d, &s.run) {
		s.words.add(cluster, d.Text)
	}
	return nil
}

func (s *driftSums) addQuality(cluster string, d *runfile.Decision) {
	switch {
	case d.Quality != nil:
		s.quality.Add(cluster, *d.Quality)
	case s.run.Measure != "":
	// The first run files have labels and scores, but neither quality nor measure.
	case len(d.Scores) > 0:
		s.Measure = runfile.ByScore
		for _, scored := range d.Scores {
			if scored.Model == string(d.FinalModel) {
				s.quality.Add(cluster, scored.Score)
			}
		}
	case d.Label != "" && d.SelectedModel != "" && s.Measure != runfile.ByScore:
		s.Measure = runfile.ByLabel
		s.quality.Add(cluster, float64(one(d.Label == string(d.SelectedModel))))
	}
}

func (s *driftSums) addTime(unixMS int64) {
	if unixMS == 0 {
		return
	}
	when := time.UnixMilli(unixMS).UTC()
	if s.First == nil || when.Before(*s.First) {
		s.First = &when
	}
	if s.Last == nil || when.After(*s.Last) {
		s.Last = &when
	}
}

func (s *driftSums) shareOf(model string) *stats.Mean {
	if i := slices.Index(s.run.Candidates, model); i >= 0 {
		return &s.selected[i]
	}
	return &s.never
}

// knownCost is empty if a model without a price was called.
func (s *driftSums) knownCost() *stats.Mean {
	if !s.Summary.Cost.Total.Known {
		return &stats.Mean{}
	}
	return &s.cost
}

func driftCaveats(before, after *driftSums) []string {
	caveats := []string{}
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	switch old, now := &before.run, &after.run; {
	case old.Router != now.Router:
		add("The old run is of another router, %s.", old.Router)
	case old.PlanHash != now.PlanHash || old.Flink != now.Flink:
		add("The plan or the Flink version differs too, so not every change comes from the traffic. " +
			"Replay both periods through one plan to see the traffic's part.")
	}
	for _, name := range slices.Sorted(maps.Keys(after.run.Models)) {
		if old, now := before.run.Models[name], after.run.Models[name]; old != "" && old != now {
			add("%s was %s, and is now %s.", name, old, now)
		}
	}
	if before.Measure != "" && after.Measure != "" && before.Measure != after.Measure {
		add("Quality is not compared: the old run measures it by %s, and the new by %s.", before.Measure, after.Measure)
	}
	caveats = append(caveats, before.caveats("old")...)
	return append(caveats, after.caveats("new")...)
}

func (s *driftSums) caveats(age string) (caveats []string) {
	add := func(format string, args ...any) {
		caveats = append(caveats, "In the "+age+" run, "+fmt.Sprintf(format, args...))
	}
	if s.run.Partial {
		add("the replay was interrupted.")
	}
	if s.Unknown+s.Unreadable > 0 {
		add("%d unknown and %d unreadable count for no model and no cost.", s.Unknown, s.Unreadable)
	}
	if s.run.HasPrices && s.knownCost().Count() == 0 {
		add("a model without a price was called, so cost is unknown.")
	}
	if shares := s.Summary.Cost.Shares; shares[runfile.TokensEstimated] > 0 {
		add("%s of the cost rests on estimated tokens.", percent(shares[runfile.TokensEstimated]))
	}
	if s.Measure != "" && s.Rated < s.Requests {
		add("quality covers %d of %d requests.", s.Rated, s.Requests)
	}
	if s.words.cut > 0 {
		add("%d of the default's texts are cut: a run file keeps the first 240 bytes, so later words are not counted.", s.words.cut)
	}
	if s.words.empty > 0 {
		add("%d of the default's requests have no user message to take words from.", s.words.empty)
	}
	return caveats
}
