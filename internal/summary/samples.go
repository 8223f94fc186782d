package summary

import (
	"cmp"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Example is a decision in brief.
type Example struct {
	ID   string       `json:"id"`
	File string       `json:"file"`
	Line int          `json:"line"`
	Turn runfile.Turn `json:"turn"`
	Text string       `json:"text"`
	Path
	// Reason is why the request is not ok, or else the decision's reason.
	Reason string `json:"reason,omitempty"`
	// Baseline is the baseline's selected model; Changed says whether it is known to differ.
	Baseline runfile.Optional `json:"baseline"`
	Changed  bool             `json:"changed"`
	Label    string           `json:"label,omitempty"`
}

// ExampleOf copies what it needs, because a decision's text shares the memory of a whole batch.
func ExampleOf(d *runfile.Decision) Example {
	text := runfile.Preview(cmp.Or(d.Argument, d.Text))
	example := Example{
		ID: strings.Clone(d.ID), File: d.File, Line: d.Line, Turn: d.Turn, Text: strings.Clone(text),
		Path:   Path{d.InitialSource, d.SelectedModel, d.Source, d.FinalModel, d.Status},
		Reason: strings.Clone(runfile.Preview(string(cmp.Or(d.StatusReason, d.Reason)))), Changed: d.Moved(), Label: strings.Clone(d.Label),
	}
	if d.Baseline != nil {
		example.Baseline = runfile.Optional(strings.Clone(string(d.Baseline.SelectedModel)))
	}
	return example
}

// sampleSize keeps an HTML report small however long the run.
const sampleSize = 500

// Samples holds the first decisions that moved, the first others that were not
// ok, and the first of the rest. InOrder is the first of any kind.
type Samples struct {
	Moved, NotOK, Rest, InOrder []Example
}

func (s *Samples) add(d *runfile.Decision) {
	kind := &s.Rest
	if d.Moved() {
		kind = &s.Moved
	} else if d.Status != simulate.StatusOK {
		kind = &s.NotOK
	}
	if len(*kind) == sampleSize {
		return
	}
	example := ExampleOf(d)
	if *kind = append(*kind, example); len(s.InOrder) < sampleSize {
		s.InOrder = append(s.InOrder, example)
	}
}
