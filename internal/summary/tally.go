package summary

import "routerctl/internal/runfile"

// OfReading returns what a summary can say of transcripts that were read and not
// routed: what was skipped or unreadable, and what the readers were unsure of.
func OfReading(tally runfile.Tally) *Summary {
	return &Summary{Tally: tally, Caveats: append([]string{}, readerCaveats(&tally)...)}
}
