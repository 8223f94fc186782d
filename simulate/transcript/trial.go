package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// failuresHinted is how many records of a known format must fail before other flags are looked for.
const failuresHinted = 20

// trial reads the first records of a JSON file, to learn whether it is a transcript.
type trial struct {
	*fileBatcher
	decoder decoder
	fields  *fieldTrial
	tried   []piece
	size    int
	// known is true once a record has had a format, and readable once one has been read.
	known, readable bool
	// notMessages is true once it is clear that a record is more than one message.
	notMessages bool
	// fault is the first record's that is no JSON, and unknown the first's that has no format.
	fault, unknown error
}

// tryRecords sets the batcher up for what c cuts, or refuses the file. stream is
// c itself where the records may turn out to be a Flink log.
func (b *fileBatcher) tryRecords(c cutter, stream *jsonCutter) error {
	b.cutter, b.file.decode = c, decodeJSON
	head := b.source.text
	t := &trial{fileBatcher: b, fields: b.namedFields()}
	t.decoder = decoder{Options: b.file.options, found: t.fields}
	for !t.settled() && t.more() {
		record, ok := t.parseLast()
		if !ok {
			continue
		}
		if !t.known && !t.notMessages && mayBeMessage(record, b.file.options) {
			if grouped, err := t.tryMessages(); grouped || err != nil {
				return err
			}
		}
		if err := t.read(record); errors.Is(err, errFlinkRecord) && !t.known {
			return t.startFlink(stream)
		}
	}
	b.ahead = append(t.tried, b.ahead...)
	return t.verdict(head)
}

// namedFields returns the fields that the file must have. Among several files, some flags may be meant for others.
func (b *fileBatcher) namedFields() *fieldTrial {
	options := b.file.options
	named := &fieldTrial{missing: slices.Clone(options.Fields)}
	if !b.file.alone || options.Format != "" {
		return named
	}
	for _, name := range []string{options.TextField, options.speakerField()} {
		if name != "" && !slices.Contains(named.missing, name) {
			named.missing = append(named.missing, name)
		}
	}
	return named
}

func (t *trial) settled() bool {
	return t.known && len(t.fields.missing) == 0 && (t.readable || len(t.tried) >= failuresHinted)
}

// more adds a piece to tried.
func (t *trial) more() bool {
	if len(t.tried) >= trialRecords || t.size >= trialBytes && len(t.tried) >= 2 {
		return false
	}
	p, ok := t.pull(false)
	if ok {
		t.tried, t.size = append(t.tried, p), t.size+len(p.text)
	}
	return ok
}

func (t *trial) parseLast() (value, bool) {
	d, p := &t.decoder, t.tried[len(t.tried)-1]
	d.at, d.drafts, d.records = p, d.drafts[:0], d.records[:0]
	record, err := d.parse(p)
	err = cmp.Or(p.err, err)
	if _, skipped := errors.AsType[skipReason](err); !skipped {
		t.fault = cmp.Or(t.fault, err)
	}
	return record, err == nil
}

// tryMessages looks ahead, and groups the file's records if each is one message.
func (t *trial) tryMessages() (grouped bool, err error) {
	count, size := len(t.tried), t.size
	for t.more() {
	}
	sample := parseAll(t.tried)
	layout, err := learnMessages(sample, t.file.options, false)
	if layout == nil && err == nil {
		t.ahead = slices.Concat(t.tried[count:], t.ahead)
		t.tried, t.size, t.notMessages = t.tried[:count], size, true
		return false, nil
	}
	t.ahead = append(t.tried, t.ahead...)
	if err != nil {
		return false, err
	}
	return true, t.groupMessages(layout, sample)
}

func (t *trial) read(record value) error {
	d := &t.decoder
	format, err := d.recognise(record)
	if err == nil {
		err = d.read(format, record)
		t.readable = t.readable || err == nil
		// A forced format claims every record, so only reading one shows that it fits.
		if d.Format == "" {
			err = nil
		}
	}
	if err != nil {
		t.unknown = cmp.Or(t.unknown, err)
		return err
	}
	t.fields.sawText(record, d.TextField)
	if t.fields.names == nil && len(t.fields.missing) > 0 && d.RoleField != "" {
		t.fields.names = keys(record)
	}
	if !t.known {
		t.file.calls = format.calls
	}
	t.known = true
	return nil
}

func (t *trial) startFlink(stream *jsonCutter) error {
	t.ahead = append(t.tried, t.ahead...)
	if stream == nil {
		return errors.New("these are records of a Flink log; give the log as Flink wrote it, or as JSON Lines")
	}
	ahead := t.ahead
	t.ahead = nil
	t.chooseFlink(stream, ahead)
	return nil
}

// verdict refuses a file in which no record has a format.
func (t *trial) verdict(head string) error {
	options := t.file.options
	wayOut := func(least int) string {
		return t.wayOut(head, parseAll(t.tried[:min(len(t.tried), 5)]), least)
	}
	_, unread := errors.AsType[*unreadShape](t.unknown)
	switch {
	case t.known && options.ConversationField != "" && t.file.alone:
		return errors.New("--conversation is for records that are one message each, and these are not; leave it out")
	case t.known && !t.readable:
		t.adviseOnFailure(wayOut(scoreLikely))
		return t.fields.err()
	case t.known:
		return t.fields.err()
	case unread, t.unknown != nil && (options.Format != "" || options.TextField != ""):
		return withWayOut(t.unknown, wayOut(0))
	case t.unknown != nil:
		return t.unknown
	case t.fault != nil && len(t.tried) > 1:
		return fmt.Errorf("none of the first %d records is readable: %w", len(t.tried), t.fault)
	case t.fault != nil && len(head) >= trialBytes:
		// A document past the limits on a record may hold records that are not.
		return withWayOut(t.fault, wayOut(0))
	}
	return t.fault
}

// adviseOnFailure adds flags to the error of each record that fails. Later ones may yet be readable.
func (t *trial) adviseOnFailure(flags string) {
	if flags == "" {
		return
	}
	t.file.decode = func(d *decoder, p piece) error {
		if err := decodeJSON(d, p); err != nil {
			return withWayOut(err, flags)
		}
		return nil
	}
}
