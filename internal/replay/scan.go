package replay

import (
	"context"

	"routerctl/internal/runfile"
	"routerctl/simulate/transcript"
)

// Scan reads transcripts as a replay does, with no router. Part is what is worked out for a few records.
type Scan[Part any] struct {
	Reader *transcript.Reader
	Jobs   int
	// Work runs on all cores. Its Part may have been used before.
	Work func([]transcript.Record, *Part)
	// Collect is called in input order. It must copy the strings that it keeps.
	Collect  func([]transcript.Record, *Part)
	Progress func(Progress)
}

// Run reads to the end, counts the records, and closes the reader.
func (s Scan[Part]) Run(ctx context.Context) (runfile.Tally, error) {
	var total runfile.Tally
	source := transcripts{s.Reader}
	work := func(_ context.Context, from batch, into *Part) error {
		s.Work(from.Records(), into)
		return nil
	}
	collect := func(from batch, done *Part) error {
		records := from.Records()
		for i := range records {
			tally(&total, &records[i])
			total.Requests += len(records[i].Requests)
		}
		s.Collect(records, done)
		from.Release()
		return nil
	}
	err := inOrder(ctx, source, s.Jobs, work, collect, ticker(s.Progress, source, &total))
	return total, err
}

// ticker returns what reports a run's progress, if anybody wants it.
func ticker(report func(Progress), source source, counted *runfile.Tally) func() {
	return func() {
		if report != nil {
			read, total := source.progress()
			report(Progress{counted.Requests, read, total})
		}
	}
}
