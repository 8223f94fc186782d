package transcript

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"sync"
	"time"

	"routerctl/simulate"
)

// storedRecord is what readers put in a Record, in types that gob can write.
type storedRecord struct {
	File, Format           string
	Line                   int
	Requests               []storedRequest
	Fields                 []string
	OtherFields            []Field
	Caveat, Skipped, Fault string
}

type storedRequest struct {
	ID, Conversation, Tools string
	Turn                    int
	Messages                []simulate.Message
	Time                    time.Time
	Lost                    *simulate.Loss
	Recorded                *simulate.Recording
}

func storedForm(r *Record) *storedRecord {
	stored := &storedRecord{
		File: r.File, Format: r.Format, Line: r.Line,
		Fields: r.Fields, OtherFields: r.OtherFields, Caveat: r.Caveat, Skipped: r.Skipped,
	}
	if r.Err != nil {
		stored.Fault = r.Err.Error()
	}
	for i := range r.Requests {
		q := &r.Requests[i]
		stored.Requests = append(stored.Requests, storedRequest{
			ID: q.ID, Conversation: q.Conversation, Tools: q.Tools, Turn: q.Turn,
			Messages: q.Messages, Time: q.Time, Lost: q.Lost, Recorded: q.Recorded,
		})
	}
	return stored
}

func (s *storedRecord) restore() Record {
	record := Record{
		File: s.File, Format: s.Format, Line: s.Line,
		Fields: s.Fields, OtherFields: s.OtherFields, Caveat: s.Caveat, Skipped: s.Skipped,
	}
	if s.Fault != "" {
		record.Err = errors.New(s.Fault)
	}
	for _, q := range s.Requests {
		record.Requests = append(record.Requests, simulate.Request{
			ID: q.ID, Conversation: q.Conversation, Tools: q.Tools, Turn: q.Turn,
			Messages: q.Messages, Time: q.Time, Lost: q.Lost, Recorded: q.Recorded,
		})
	}
	return record
}

// codec encodes records so that each can be decoded alone, by any codec. gob
// describes a type only before its first value, so each codec starts with one.
type codec struct {
	buffer  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

var codecPool = sync.Pool{New: func() any {
	c := new(codec)
	c.encoder, c.decoder = gob.NewEncoder(&c.buffer), gob.NewDecoder(&c.buffer)
	// A fault in the type would show again at the first record.
	_ = c.encoder.Encode(storedRecord{})
	_ = c.decoder.Decode(new(storedRecord))
	return c
}}

func takeCodec() *codec {
	c, _ := codecPool.Get().(*codec)
	c.buffer.Reset()
	return c
}

// encode appends a record to the buffer, and tells its mark where.
func (c *codec) encode(record *Record, m *mark) error {
	start := c.buffer.Len()
	err := c.encoder.Encode(storedForm(record))
	m.offset, m.size = int64(start), int32(c.buffer.Len()-start)
	return err
}

func (s *callStore) record(m *mark) Record {
	c := takeCodec()
	defer codecPool.Put(c)
	c.buffer.Grow(int(m.size))
	encoded := c.buffer.AvailableBuffer()[:m.size]
	s.records.Read(encoded, m.offset)
	c.buffer.Write(encoded)
	var stored storedRecord
	s.failure = cmp.Or(s.failure, c.decoder.Decode(&stored))
	return stored.restore()
}
