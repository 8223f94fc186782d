package replay

import (
	"errors"
	"io"

	"routerctl/simulate/transcript"
)

// batch is a few records. Workers decode theirs in parallel.
type batch interface {
	Records() []transcript.Record
	// Release ends the life of the records, and of every string in them.
	Release()
}

// decoded is a batch whose records may be kept.
type decoded []transcript.Record

func (d decoded) Records() []transcript.Record { return d }
func (decoded) Release()                       {}

// source hands out the input in order, to one caller at a time, and then io.EOF.
type source interface {
	next() (batch, error)
	progress() (read, total int64)
	close()
}

func openSource(options *Options) (source, error) {
	var opened source
	if stored := options.Sides[0].Restore; len(options.Paths) == 0 && stored != nil {
		if !options.Reading.Since.IsZero() || !options.Reading.Until.IsZero() {
			return nil, errors.New("--since and --until cut a period out of transcripts: name those of the run too")
		}
		opened = &storedSource{pending: stored.records(options.Reading)}
	} else {
		reader, err := transcript.Open(options.Paths, options.Reading)
		if err != nil {
			return nil, err
		}
		opened = transcripts{reader}
	}
	if options.Slow {
		opened = &oneByOne{source: opened}
	}
	return opened, nil
}

type transcripts struct{ reader *transcript.Reader }

func (t transcripts) next() (batch, error) {
	next, err := t.reader.Next()
	if err != nil {
		return nil, err
	}
	return next, nil
}

func (t transcripts) progress() (read, total int64) { return t.reader.Progress() }
func (t transcripts) close()                        { _ = t.reader.Close() }

// storedSource stands in for the transcripts when only a run file is restored.
type storedSource struct{ pending []transcript.Record }

func (s *storedSource) next() (batch, error) {
	if len(s.pending) == 0 {
		return nil, io.EOF
	}
	const batchSize = 256
	next := s.pending[:min(batchSize, len(s.pending))]
	s.pending = s.pending[len(next):]
	return decoded(next), nil
}

func (*storedSource) progress() (read, total int64) { return 0, 0 }
func (*storedSource) close()                        {}

// oneByOne hands out a single request at a time, so that slow ones spread over the workers.
type oneByOne struct {
	source
	pending []transcript.Record
}

func (o *oneByOne) next() (batch, error) {
	for len(o.pending) == 0 {
		next, err := o.source.next()
		if err != nil {
			return nil, err
		}
		o.pending = next.Records()
	}
	single := o.pending[0]
	if rest := &o.pending[0]; len(rest.Requests) > 1 {
		single.Requests = rest.Requests[:1]
		rest.Requests = rest.Requests[1:]
		rest.OpensConversation = false
	} else {
		o.pending = o.pending[1:]
	}
	return decoded{single}, nil
}
