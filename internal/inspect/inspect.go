// Package inspect says what recorded traffic holds and what it cost, with no plan.
package inspect

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
	"routerctl/simulate/transcript"
)

// Options says what to read.
type Options struct {
	Paths   []string
	Reading transcript.Options
	// Prices may be nil.
	Prices *price.Table
	// Model, if set, is the provider's id of the model behind the answers that name none.
	Model    string
	Jobs     int
	Progress func(replay.Progress)
}

// Inspect reads all requests. When ctx ends first, it returns the context's
// error with a report that is marked partial.
func Inspect(ctx context.Context, options Options) (*Report, error) {
	options.Reading.OtherFields = true
	reader, err := transcript.Open(options.Paths, options.Reading)
	if err != nil {
		return nil, err
	}
	s := &survey{files: newFiles(reader.Files()), ledger: newLedger(options.Prices, options.Model)}
	scan := replay.Scan[part]{
		Reader: reader, Jobs: options.Jobs, Progress: options.Progress,
		Work: measure, Collect: s.collect,
	}
	tally, err := scan.Run(ctx)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	report := s.report(tally)
	report.Partial = err != nil
	return report, err
}

// survey adds requests up. It sees them in input order, so the number of workers changes nothing.
type survey struct {
	files        files
	ledger       *ledger
	fields       fields
	characters   histogram
	textIn, cuts counts
	toolRounds   int
	addressed    bool
	first, last  time.Time
	timed        int
}

func (s *survey) collect(records []transcript.Record, done *part) {
	requests := done.requests
	for i := range records {
		record := &records[i]
		own := requests[:len(record.Requests)]
		requests = requests[len(own):]
		s.files.add(record, own)
		s.fields.add(record.OtherFields, own)
		for j := range own {
			s.add(&own[j])
		}
	}
}

func (s *survey) add(r *request) {
	s.textIn.add(r.textIn)
	if r.textIn == InCut {
		s.cuts.add(r.cut)
	}
	s.characters.add(float64(r.characters))
	s.addressed = s.addressed || r.Target != ""
	if r.Recorded != nil {
		s.toolRounds += len(r.Recorded.Rounds)
		if events := r.Recorded.Events; len(events) > 0 {
			s.ledger.noteRouter(events[0].Router)
		}
	}
	if !r.Time.IsZero() {
		s.addTime(r.Time)
	}
	s.ledger.add(entry{calls: r.calls, text: r.payload, timed: !r.Time.IsZero()})
}

func (s *survey) addTime(at time.Time) {
	if s.timed == 0 || at.Before(s.first) {
		s.first = at
	}
	if s.timed == 0 || at.After(s.last) {
		s.last = at
	}
	s.timed++
}

func (s *survey) report(tally runfile.Tally) *Report {
	reading := summary.OfReading(tally)
	report := &Report{
		FormatVersion: runfile.FormatVersion,
		Files:         s.files.list,
		Tally:         tally,
		ToolRounds:    s.toolRounds,
		Lengths:       Lengths{Characters: s.characters.spread()},
		TextIn:        map[string]int{},
		Cuts:          []summary.Cause{},
		Fields:        []string{},
		FieldDetails:  s.fields.usable(),
		Caveats:       reading.Caveats,
		Reading:       reading,
		Addressed:     s.addressed,
		Routers:       s.ledger.routers(),
	}
	for place, requests := range s.textIn {
		report.TextIn[place] = *requests
	}
	for _, cause := range s.cuts.commonest() {
		report.Cuts = append(report.Cuts, summary.Cause{Cause: cause, Requests: *s.cuts[cause]})
	}
	for _, field := range report.FieldDetails {
		report.Fields = append(report.Fields, field.Name)
	}
	s.ledger.close(report)
	report.Period = s.period(report.Spend.Total.Known)
	return report
}

func (s *survey) period(priced bool) *Period {
	if s.timed == 0 {
		return nil
	}
	period := &Period{From: s.first.UTC(), To: s.last.UTC()}
	period.Seconds = float64(s.last.UnixMilli()-s.first.UnixMilli()) / 1000
	period.Requests = s.timed
	if priced && !period.TooShort() {
		period.Per30Days = period.Over30Days(runfile.USD(s.ledger.timedCost))
	}
	return period
}

// counts counts by a text, and takes those past maxKeys together as otherKey.
type counts map[string]*int

const (
	maxKeys  = 1000
	otherKey = "other"
)

func (c *counts) add(key string) {
	if *c == nil {
		*c = counts{}
	}
	*slot(*c, key)++
}

func (c counts) commonest() []string {
	keys := slices.Sorted(maps.Keys(c))
	slices.SortStableFunc(keys, func(a, b string) int { return *c[b] - *c[a] })
	return keys
}

// slot returns what a map of bounded size holds for a key, of which it keeps a copy.
func slot[T any](in map[string]*T, key string) *T {
	if in[key] == nil && len(in) >= maxKeys {
		key = otherKey
	}
	value := in[key]
	if value == nil {
		value = new(T)
		in[strings.Clone(key)] = value
	}
	return value
}
