package render

import (
	"io"
	"strings"

	"routerctl/internal/diff"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/validate"
)

type diffDocument struct {
	FormatVersion int          `json:"format_version"`
	Flink         string       `json:"flink"`
	JDK           int          `json:"jdk"`
	Changed       bool         `json:"changed"`
	Routers       []routerDiff `json:"routers"`
	Plans         []planDiff   `json:"plans"`
	TrippedGates  []string     `json:"tripped_gates"`
	Unseen        []string     `json:"submodules_not_compared"`
}

type planDiff struct {
	Status    diff.Kind   `json:"status"`
	OldFiles  []string    `json:"old_files"`
	NewFiles  []string    `json:"new_files"`
	OldErrors []planError `json:"old_errors"`
	NewErrors []planError `json:"new_errors"`
}

type planError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

type routerDiff struct {
	Agent      runfile.Optional `json:"agent"`
	Name       string           `json:"name"`
	Status     diff.Kind        `json:"status"`
	OldFile    runfile.Optional `json:"old_file"`
	NewFile    runfile.Optional `json:"new_file"`
	Changes    []diff.Change    `json:"changes"`
	Equivalent *bool            `json:"equivalent"`
	NotProved  runfile.Optional `json:"not_proved"`
	Witnesses  []diff.Witness   `json:"witnesses"`
	Swaps      []score.Swap     `json:"swapped_models"`
	Traffic    *trafficDiff     `json:"traffic"`
	Notes      []string         `json:"notes"`
}

type trafficDiff struct {
	Requests        int                    `json:"requests"`
	Changed         int                    `json:"changed"`
	Unknown         int                    `json:"unknown"`
	NewlyUnanswered int                    `json:"newly_unanswered"`
	OtherAnswerer   int                    `json:"other_answerer"`
	OtherModel      int                    `json:"other_model"`
	Swapped         int                    `json:"swapped"`
	Quality         *summary.QualityChange `json:"quality"`
	Skipped         int                    `json:"skipped"`
	Unreadable      int                    `json:"unreadable"`
	Kept            map[string]int         `json:"kept"`
	Moves           []summary.Move         `json:"moves"`
	Cost            costDiff               `json:"cost"`
	ToolRounds      int                    `json:"tool_rounds"`
	// ToolRoundCost is the part of Cost that follows first rounds.
	ToolRoundCost costDiff `json:"tool_round_cost"`
	Caveats       []string `json:"caveats"`
}

type costDiff struct {
	Old runfile.Dollars `json:"old"`
	New runfile.Dollars `json:"new"`
}

// DiffJSON writes a comparison as one JSON document, with nothing cut short.
func DiffJSON(w io.Writer, report *diff.Report) error {
	document := diffDocument{
		FormatVersion: FormatVersion, Flink: report.Flink(), JDK: report.JDK, Changed: report.Changed(),
		Routers: []routerDiff{}, Plans: []planDiff{}, TrippedGates: neverNull(report.Tripped),
		Unseen: neverNull(report.Unseen),
	}
	for _, p := range report.Plans {
		document.Plans = append(document.Plans, planDiff{p.Status, p.Old, p.New, planErrors(p.OldErrors), planErrors(p.NewErrors)})
	}
	for _, r := range report.Routers() {
		subject := r.Subject()
		document.Routers = append(document.Routers, routerDiff{
			Agent: runfile.Optional(strings.TrimSuffix(strings.TrimSuffix(subject.Path(), subject.Name), "/")), Name: subject.Name,
			Status: r.Status(), OldFile: fileOf(r.Old), NewFile: fileOf(r.New), Changes: neverNull(r.Changes),
			Equivalent: r.Equivalent, NotProved: runfile.Optional(r.Why), Witnesses: neverNull(r.Witnesses),
			Swaps: neverNull(swapsOf(r)), Traffic: trafficOf(r.Traffic), Notes: neverNull(r.Notes),
		})
	}
	return writeJSON(w, document)
}

func neverNull[T any](items []T) []T { return append([]T{}, items...) }

func fileOf(router *plan.Router) runfile.Optional {
	if router == nil {
		return ""
	}
	return runfile.Optional(router.Pos.File)
}

func planErrors(diagnostics []validate.Diagnostic) []planError {
	faults := make([]planError, len(diagnostics))
	for i, d := range diagnostics {
		faults[i] = planError{d.Pos.File, d.Pos.Line, d.Pos.Column, d.Code, d.Message}
	}
	return faults
}

func trafficOf(s *diff.Traffic) *trafficDiff {
	if s == nil {
		return nil
	}
	traffic := &trafficDiff{Requests: s.Requests, Skipped: s.Skipped, Unreadable: s.Unreadable, Kept: map[string]int{}, Moves: []summary.Move{}}
	traffic.ToolRounds, traffic.Caveats = s.ToolRounds, neverNull(s.Caveats)
	if c := s.Baseline; c != nil {
		traffic.Changed, traffic.Unknown, traffic.Kept, traffic.Moves = c.Changed, c.Unknown, c.Kept, c.Moves
		traffic.NewlyUnanswered, traffic.OtherAnswerer = c.NewlyUnanswered, c.OtherAnswerer
		traffic.OtherModel, traffic.Swapped = *c.OtherModel, c.Swapped
		traffic.Quality = c.Quality
		traffic.Cost = costDiff{c.Cost, c.NewCost}
		traffic.ToolRoundCost = costDiff{c.ToolRoundCost, c.NewToolRoundCost}
	}
	return traffic
}
