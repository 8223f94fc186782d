package summary

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// Cause counts the requests that share a reason.
type Cause struct {
	Cause    string `json:"cause"`
	Remedy   string `json:"remedy,omitempty"`
	Requests int    `json:"requests"`
	// Samples are a few distinct texts behind it, such as a judge's replies.
	Samples []string `json:"samples,omitempty"`
}

// Executors and servers word each reason freely, so the number of causes is bounded.
const (
	maxCauses  = 50
	maxSamples = 3
)

type causes []Cause

func (c *causes) add(cause, remedy, sample string) {
	i := slices.IndexFunc(*c, func(known Cause) bool { return known.Cause == cause && known.Remedy == remedy })
	if i < 0 {
		if len(*c) >= maxCauses {
			cause, remedy, sample = "other causes", "", cause
		}
		if len(*c) <= maxCauses {
			*c = append(*c, Cause{Cause: strings.Clone(cause), Remedy: strings.Clone(remedy)})
		}
		i = len(*c) - 1
	}
	entry := &(*c)[i]
	entry.Requests++
	if sample != "" && len(entry.Samples) < maxSamples && !slices.Contains(entry.Samples, sample) {
		entry.Samples = append(entry.Samples, strings.Clone(sample))
	}
}

// sorted returns the commonest cause first, and names the empty one.
func (c causes) sorted(unnamed string) []Cause {
	sorted := append([]Cause{}, c...)
	for i := range sorted {
		sorted[i].Cause = cmp.Or(sorted[i].Cause, unnamed)
	}
	slices.SortStableFunc(sorted, func(a, b Cause) int { return cmp.Compare(b.Requests, a.Requests) })
	return sorted
}

// NoUserText is why rules abstain from a request without a user's message.
const NoUserText = "the request has no user text"

// SilentAbstention words an abstention that comes with no reason.
func SilentAbstention(strategy plan.StrategyType, rules int) string {
	switch {
	case rules > 0:
		return "no rule matched"
	case strategy == plan.RuleBased || strategy == "":
		return "the router has no rules"
	}
	return "the strategy gave no reason"
}

// abstentionCause groups the reasons that differ only in detail, which becomes the sample.
func abstentionCause(d *runfile.Decision) (cause, sample string) {
	reason := string(d.Reason)
	switch {
	case reason == "" && d.Text == "":
		return NoUserText, ""
	case reason == "":
		return "", ""
	case strings.HasPrefix(reason, "decision probability "):
		return "decision probability is below min_probability", reason
	}
	for _, prefix := range []string{"judge call failed", "decision model refused"} {
		if detail, found := strings.CutPrefix(reason, prefix+": "); found {
			return prefix, detail
		}
	}
	for _, call := range slices.Backward(d.Calls) {
		if call.Purpose == simulate.ForJudge && call.Reply != nil {
			if strings.TrimSpace(*call.Reply) == "" {
				return "judge reply was empty", ""
			}
			return reason, *call.Reply
		}
	}
	return reason, ""
}

// SkipCauses returns SkippedBy, commonest first.
func (s *Summary) SkipCauses() []Cause {
	var skipped causes
	for _, cause := range slices.Sorted(maps.Keys(s.SkippedBy)) {
		skipped = append(skipped, Cause{Cause: cause, Requests: s.SkippedBy[cause]})
	}
	return skipped.sorted("")
}

// NoRequest explains an input that gave nothing to route.
func (s *Summary) NoRequest() error {
	if skipped := s.SkipCauses(); len(skipped) > 0 {
		return fmt.Errorf("no request was read: %d skipped (%s)", skipped[0].Requests, skipped[0].Cause)
	}
	if s.Unreadable > 0 {
		return errors.New("no request was read")
	}
	return errors.New("no request was read: the transcripts hold no record with a user's message")
}

// FoldedFaults returns the first unreadable record of each cause, with
// the others counted in its message, and how many records that leaves out.
func (s *Summary) FoldedFaults() (faults []runfile.Fault, leftOut int) {
	causeOf := func(fault runfile.Fault) string { return cmp.Or(fault.Cause, fault.Message) }
	counts := map[string]int{}
	for _, fault := range s.Faults {
		if counts[causeOf(fault)] == 0 {
			faults = append(faults, fault)
		}
		counts[causeOf(fault)]++
	}
	leftOut = s.Unreadable - len(s.Faults)
	if len(faults) == 1 && leftOut > 0 {
		faults[0].Message += fmt.Sprintf(" (the same for the first %d of %d unreadable records)", len(s.Faults), s.Unreadable)
		return faults, 0
	}
	for i, fault := range faults {
		if count := counts[causeOf(fault)]; count > 1 {
			faults[i].Message += fmt.Sprintf(" (the same for %d records)", count)
		}
	}
	return faults, leftOut
}
