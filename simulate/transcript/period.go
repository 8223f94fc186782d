package transcript

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"routerctl/simulate"
)

const outsidePeriod = "outside the period of --since and --until"

var errNoTime = errors.New("the record has no time that can be read, so --since and --until cannot place it: " +
	"it needs a field such as timestamp or date, written like 2026-12-01 09:30 " +
	"(01/12/2026 is ambiguous, and not read; nor is a spreadsheet's day number, such as 46357)")

func (o *Options) checkPeriod() error {
	if o.Until.IsZero() || o.Since.Before(o.Until) {
		return nil
	}
	return fmt.Errorf("the period is empty: --since starts it at %s, and --until ends it at %s",
		o.Since.Format(time.RFC3339), o.Until.Format(time.RFC3339))
}

// keepPeriod takes the requests that lie outside Since and Until out of the records.
func (o *Options) keepPeriod(records []Record) {
	if o.Since.IsZero() && o.Until.IsZero() {
		return
	}
	for i := range records {
		if len(records[i].Requests) > 0 {
			o.cutToPeriod(&records[i])
		}
	}
}

func (o *Options) cutToPeriod(record *Record) {
	firstTimed := slices.IndexFunc(record.Requests, func(r simulate.Request) bool { return !r.Time.IsZero() })
	if firstTimed < 0 {
		record.Requests, record.Err = nil, errNoTime
		record.OpensConversation = false
		return
	}
	// A turn without a time goes with the turn before it.
	when := record.Requests[firstTimed].Time
	kept := record.Requests[:0]
	for _, request := range record.Requests {
		if !request.Time.IsZero() {
			when = request.Time
		}
		if !when.Before(o.Since) && (o.Until.IsZero() || when.Before(o.Until)) {
			kept = append(kept, request)
		}
	}
	record.Requests = kept
	if len(kept) == 0 {
		*record = Record{
			File: record.File, Line: record.Line, Format: record.Format,
			Input: record.Input, Ordinal: record.Ordinal, Skipped: outsidePeriod,
		}
	}
}
