package transcript

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"routerctl/internal/suggest"
)

// Reader reads transcripts as a stream of batches. Next only reads the input
// and cuts it into records, so that decoding can run on every core.
type Reader struct {
	options Options
	disk    disk
	inputs  []input
	total   atomic.Int64
	// byRecord is true when there are too few files for each shard to have its own.
	byRecord bool
	started  int
	current  batcher
	// calls is set at the first log of model calls.
	calls atomic.Pointer[callLogs]
	// logs is built at the first Flink log, which sets indexed.
	logs    *logIndex
	indexed bool
	// routed is logsShowRouter, worked out at most once.
	routed func() bool
}

// Open prepares to read files, folders and "-", in the order given. A folder
// stands for the files in and under it, sorted by name, without the hidden ones.
func Open(paths []string, options Options) (*Reader, error) {
	if options.Format != "" && !slices.Contains(Formats(), options.Format) {
		return nil, fmt.Errorf("unknown transcript format %q: %s", options.Format, suggest.Hint(options.Format, Formats()))
	}
	if options.FieldsOnly {
		if len(options.Fields) == 0 {
			return nil, errors.New("FieldsOnly needs Fields")
		}
		// The first field shows where a table's header is, as a prompt's name does.
		options.TextField, options.RoleField = options.Fields[0], noRoles
	}
	if options.Shard == 0 && options.Shards <= 1 {
		options.Shard, options.Shards = 1, 1
	}
	if options.Shard < 1 || options.Shard > options.Shards {
		return nil, fmt.Errorf("there is no shard %d of %d: shards count from 1", options.Shard, options.Shards)
	}
	if err := options.checkPeriod(); err != nil {
		return nil, err
	}
	inputs, err := listInputs(paths, options.Stdin)
	if err != nil {
		return nil, err
	}
	r := &Reader{options: options, inputs: inputs, byRecord: len(inputs) < options.Shards}
	r.routed = sync.OnceValue(r.logsShowRouter)
	for _, in := range inputs {
		if !r.reads(in) {
			continue
		}
		if !in.regular {
			r.total.Store(0)
			break
		}
		r.total.Add(in.size)
	}
	return r, nil
}

// Files lists the input's files, with each folder's in its place.
func (r *Reader) Files() []string {
	paths := make([]string, len(r.inputs))
	for i, in := range r.inputs {
		paths[i] = in.path
	}
	return paths
}

func (r *Reader) reads(in input) bool {
	return r.byRecord || (in.number-1)%r.options.Shards == r.options.Shard-1
}

// Next returns the next batch, or io.EOF after the last. A file that cannot be
// read is an unreadable Record, not an error. Calls must not overlap.
func (r *Reader) Next() (*Batch, error) {
	for {
		var batch *Batch
		if r.current != nil {
			batch = r.current.next()
		}
		if r.disk.closed.Load() {
			return nil, fs.ErrClosed
		}
		if err := r.calls.Load().err(); err != nil {
			return nil, err
		}
		if batch != nil {
			return batch, nil
		}
		r.current = nil
		if err := r.disk.release(); err != nil {
			return nil, err
		}
		if r.started == len(r.inputs) {
			return nil, io.EOF
		}
		in := r.inputs[r.started]
		if r.started++; r.reads(in) {
			r.current = r.start(in)
		}
	}
}

// All yields every record that is left. An error ends it; an unreadable record
// is not one, and has Record.Err set.
func (r *Reader) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for {
			batch, err := r.Next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Record{}, err)
				}
				return
			}
			for _, record := range batch.Records() {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// Progress returns how many bytes have been read, before decompression, and how
// many there are, or 0 if that is unknown. Any goroutine may call it.
func (r *Reader) Progress() (read, total int64) {
	return r.disk.read.Load(), r.total.Load()
}

// Close closes the open file, but not Options.Stdin. Any goroutine may call it.
// Batches and records stay valid.
func (r *Reader) Close() error {
	r.disk.closed.Store(true)
	return errors.Join(r.disk.release(), r.calls.Load().close())
}
