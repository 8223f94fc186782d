package summary

import (
	"fmt"
	"maps"
	"slices"

	"routerctl/internal/runfile"
)

// roundSums counts tool rounds, and notes whether any has estimated tokens.
type roundSums struct {
	rounds    int
	estimated bool
}

func (s *roundSums) add(d *runfile.Decision) {
	if d.ToolRounds == 0 {
		return
	}
	s.rounds += d.ToolRounds
	s.estimated = s.estimated || HasEstimates(d.Calls)
}

// HasEstimates reports whether some answer's tokens are estimated.
func HasEstimates(calls []runfile.Call) bool {
	return slices.ContainsFunc(calls, func(call runfile.Call) bool {
		return call.Accepted() && call.Tokens.Basis == runfile.TokensEstimated
	})
}

// RoundCaveats says what figures with tool rounds rest on. With live, real models gave answers.
func RoundCaveats(live, estimated bool) []string {
	caveats := []string{"Tool rounds are those of the recording; another model might have needed more or fewer."}
	if live {
		caveats = append(caveats, "Only first rounds are really called. Tool rounds are priced from the recording.")
	}
	if estimated {
		caveats = append(caveats, "Where the recording lacks a round's tokens, they are estimated from the messages. "+
			"Flink Agents 0.4 logs exact counts with trace-log.targets: [{scope: ALL, level: VERBOSE}].")
	}
	return caveats
}

func (s *roundSums) caveats(summary *Summary) []string {
	if s.rounds == 0 {
		return nil
	}
	live := summary.Calls.Live+summary.Calls.Journal > 0
	showsTokens := live || summary.Run.HasPrices
	return RoundCaveats(live, showsTokens && s.estimated)
}

// readerCaveats are what the readers of the transcripts were unsure of.
func readerCaveats(tally *runfile.Tally) (caveats []string) {
	for _, caveat := range slices.Sorted(maps.Keys(tally.ReaderCaveats)) {
		records := "records"
		if tally.ReaderCaveats[caveat] == 1 {
			records = "record"
		}
		caveats = append(caveats, fmt.Sprintf("%s (%d %s)", caveat, tally.ReaderCaveats[caveat], records))
	}
	return caveats
}
