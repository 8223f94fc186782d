package runfile

import (
	"cmp"
	"slices"

	"routerctl/plan"
)

// Run is the last line of a run file: what was replayed, and what gave no decision.
type Run struct {
	Type          string `json:"type"`
	FormatVersion int    `json:"format_version"`
	Setup
	// Shard and Shards count from 1; a whole run is 1 of 1.
	Shard   int  `json:"shard"`
	Shards  int  `json:"shards"`
	Partial bool `json:"partial"`
	Tally
}

// Setup is what all shards of a run have in common.
type Setup struct {
	Flink    string `json:"flink"`
	JDK      int    `json:"jdk"`
	Router   string `json:"router"`
	PlanHash string `json:"plan_hash"`
	// SettingsHash covers the inputs' names and the settings that shape results.
	SettingsHash string            `json:"settings_hash"`
	Strategy     plan.StrategyType `json:"strategy"`
	Candidates   []string          `json:"candidates"`
	Default      string            `json:"default_model"`
	Rules        []Rule            `json:"rules,omitempty"`
	// Terms has the keywords of each rule that lists some, by its model. Older runs lack it.
	Terms map[string][]string `json:"terms,omitempty"`
	// Models has the provider's id of each candidate. Older runs lack it.
	Models  map[string]string `json:"models,omitempty"`
	Measure Measure           `json:"measure,omitempty"`
	// Unmarked lists the candidates whose names stand for another model in the labels.
	Unmarked []string `json:"unmarked,omitempty"`
	// Priced says for each model that the router can call whether it has a price.
	Priced map[string]bool `json:"priced"`
	// HasPrices says that the run was given prices, even if none of them applies.
	HasPrices bool `json:"has_prices"`
	// WantedShare is the share of the strong model for which a threshold is sought.
	WantedShare *float64 `json:"wanted_share,omitzero"`
	StickySize  int      `json:"sticky_size,omitzero"`
	Caveats     []string `json:"caveats,omitempty"`
}

// Rule is one rule of the router.
type Rule struct {
	Model   string `json:"model"`
	Pattern string `json:"pattern"`
}

// Tally counts the records of a run.
type Tally struct {
	Conversations int `json:"conversations"`
	Requests      int `json:"requests"`
	Skipped       int `json:"skipped"`
	Unreadable    int `json:"unreadable"`
	// Merged counts the copies of calls that were logged more than once.
	Merged int `json:"merged"`
	// ReaderCaveats counts the records of which a reader was unsure, by its words.
	ReaderCaveats map[string]int `json:"reader_caveats,omitempty"`
	// SkippedBy counts the skipped records by cause.
	SkippedBy map[string]int `json:"skipped_by,omitempty"`
	// Faults are the first unreadable records.
	Faults []Fault `json:"faults,omitempty"`
}

// Fault is an unreadable record.
type Fault struct {
	Place
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Cause is the part of the message that equal faults share, if that is not all of it.
	Cause string `json:"cause,omitempty"`
}

// maxFaults is how many unreadable records are described; all are counted.
const maxFaults = 20

// Skip counts records that hold nothing to route.
func (t *Tally) Skip(cause string, records int) {
	if t.SkippedBy == nil {
		t.SkippedBy = map[string]int{}
	}
	t.Skipped += records
	t.SkippedBy[cause] += records
}

// AddCaveat counts records that share a reader's caveat.
func (t *Tally) AddCaveat(caveat string, records int) {
	if t.ReaderCaveats == nil {
		t.ReaderCaveats = map[string]int{}
	}
	t.ReaderCaveats[caveat] += records
}

// Add counts the records of another part of the run too.
func (t *Tally) Add(other *Tally) {
	t.Conversations += other.Conversations
	t.Requests += other.Requests
	t.Unreadable += other.Unreadable
	t.Merged += other.Merged
	for caveat, records := range other.ReaderCaveats {
		t.AddCaveat(caveat, records)
	}
	for cause, records := range other.SkippedBy {
		t.Skip(cause, records)
	}
	if len(other.Faults) > 0 {
		t.Faults = append(t.Faults, other.Faults...)
		slices.SortStableFunc(t.Faults, func(a, b Fault) int { return a.compare(b.Place) })
		t.Faults = t.Faults[:min(len(t.Faults), maxFaults)]
	}
}

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Input, other.Input), cmp.Compare(p.Ordinal, other.Ordinal))
}

// AddFault counts an unreadable record.
func (t *Tally) AddFault(fault Fault) {
	t.Unreadable++
	if len(t.Faults) < maxFaults {
		t.Faults = append(t.Faults, fault)
	}
}
