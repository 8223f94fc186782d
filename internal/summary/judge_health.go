package summary

import (
	"maps"
	"math"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// JudgeHealth is how a judge or decision model did at choosing.
type JudgeHealth struct {
	// Asked counts the requests that it was called for.
	Asked     int `json:"asked"`
	Abstained int `json:"abstained"`
	// Failed counts those for which no call gave a reply, whether the default then answered or not.
	Failed int `json:"failed"`
	// Undecided counts all for which it chose no model, as --max-abstain does.
	Undecided int `json:"undecided"`
	Truncated int `json:"truncated"`
	// The percentiles are of decision_ms, in whole milliseconds.
	P50MS int `json:"p50_ms"`
	P95MS int `json:"p95_ms"`
}

type judgeSums struct {
	JudgeHealth
	// recorded counts the verdicts taken from a log that no old plan vouches for.
	recorded int
	// scripted counts those that a fake gave.
	scripted  int
	latencies map[int]int
}

func (s *judgeSums) add(d *runfile.Decision) {
	if len(d.Calls) == 0 || d.Calls[0].Purpose != simulate.ForJudge && d.Calls[0].Purpose != simulate.ForDecision {
		return
	}
	s.Asked++
	s.Abstained += one(d.InitialSource == runfile.Optional(simulate.FromDefault))
	s.Failed += one(d.Status != simulate.StatusUnknown && !slices.ContainsFunc(d.Calls, isVerdict))
	s.Undecided += one(isUndecided(d.InitialSource))
	s.Truncated += one(d.Metadata["judge_context_truncated"] == true || d.Metadata["decision_context_truncated"] == true)
	s.recorded += one(d.Basis == simulate.BasisRecorded && (d.Baseline == nil || !d.Baseline.UsedLog))
	s.scripted += one(d.Basis == simulate.BasisScripted)
	if s.latencies == nil {
		s.latencies = map[int]int{}
	}
	if d.Status != simulate.StatusUnknown {
		s.latencies[int(math.Round(d.DecisionMS))]++
	}
}

// scriptedVerdicts is needed because init writes a fake judge, which then decides on real traffic too.
const scriptedVerdicts = "Verdicts were scripted by a fake, so these figures do not show what the real " +
	"model would choose; --live asks it."

func isVerdict(call runfile.Call) bool {
	return call.Error == "" && (call.Purpose == simulate.ForJudge || call.Purpose == simulate.ForDecision)
}

// isUndecided reports whether a strategy abstained, failed or is unknown.
func isUndecided(initialSource runfile.Optional) bool {
	return initialSource == "" || initialSource == runfile.Optional(simulate.FromDefault)
}

func (s *judgeSums) health() *JudgeHealth {
	if s.Asked == 0 {
		return nil
	}
	s.P50MS, s.P95MS = percentile(s.latencies, 50), percentile(s.latencies, 95)
	return &s.JudgeHealth
}

// percentile returns the smallest value that is at least as large as that part of the counted ones.
func percentile(counts map[int]int, percent int) int {
	total, seen := 0, 0
	for _, count := range counts {
		total += count
	}
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		if seen += counts[value]; seen*100 >= total*percent {
			return value
		}
	}
	return 0
}
