package transcript

import (
	"cmp"
	"hash/maphash"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"unsafe"
)

// batchRoom is the bytes and the records that a batch may have. The second keeps one of very
// short records small once it is decoded. Each core has a few batches under way, so with
// more cores they are smaller, and together take about the same memory.
func batchRoom() (size, records int) {
	shares := min(max(runtime.GOMAXPROCS(0)/2, 1), 8)
	return chunkSize / shares, 256 / shares
}

// piece is the text of one record, or the reason why it could not be cut.
type piece struct {
	text          string
	line, ordinal int
	err           error
	// prefixed is true for JSON that starts in the middle of a log line.
	prefixed bool
	// listed is true for an item of a top-level list.
	listed bool
	// cells are those of a table's row.
	cells []string
	// exchange takes the place of text for a request in a Flink log.
	exchange *exchange
	// thread holds the records that text was joined from, where each is one message.
	thread *thread
}

func (p *piece) size() int {
	if p.exchange != nil {
		return p.exchange.footprint()
	}
	return len(p.text)
}

// cutter finds the next record of a file.
type cutter interface {
	cut() (piece, bool)
}

// file is what the batches of one input share.
type file struct {
	input
	options *Options
	// shards is 1 when this shard has the whole file.
	shards int
	// alone is true when there is no other input that Options.TextField could be meant for.
	alone  bool
	decode func(*decoder, piece) error
	// format is empty for JSON, where each record has its own.
	format string
	// calls is true for a log of model calls. There one piece can hold many
	// records, so they are numbered after they have been joined.
	calls bool
}

func (f *file) owns(ordinal int) bool {
	return f.shards == 1 || (ordinal+f.number-2)%f.shards == f.options.Shard-1
}

// idSet remembers ids by a 64-bit hash, which takes a fraction of their room.
type idSet map[uint64]struct{}

var idSeed = sync.OnceValue(maphash.MakeSeed)

func hashID(id string) uint64 { return maphash.String(idSeed(), id) }

// opens reports whether a record is the first of its conversation. With no id, it is.
func (s idSet) opens(conversation string) bool {
	if conversation == "" {
		return true
	}
	before := len(s)
	s[hashID(conversation)] = struct{}{}
	return len(s) > before
}

// fileBatcher makes batches of what a cutter finds.
type fileBatcher struct {
	file   *file
	source *source
	cutter cutter
	// events is set for a Flink log.
	events *eventScanner
	// ahead was cut while the format was being recognised.
	ahead   []piece
	ordinal int
}

// pull returns the next piece. If hurried, it fails rather than read.
func (f *fileBatcher) pull(hurried bool) (piece, bool) {
	if len(f.ahead) > 0 {
		p := f.ahead[0]
		f.ahead[0], f.ahead = piece{}, f.ahead[1:]
		return p, true
	}
	if f.source == nil {
		return piece{}, false
	}
	f.source.hurried, f.source.starved = hurried, false
	if p, ok := f.cutter.cut(); ok || f.source.starved {
		return p, ok
	}
	return f.source.failure()
}

// next returns nil at the end of the file.
func (f *fileBatcher) next() *Batch {
	d := newDecoder(f.file.options)
	maxSize, maxPieces := batchRoom()
	for size := 0; size < maxSize && len(d.pieces) < maxPieces; {
		p, ok := f.pull(len(d.pieces) > 0)
		if !ok {
			break
		}
		f.ordinal++
		if p.ordinal = f.ordinal; f.file.calls || f.file.owns(p.ordinal) {
			d.pieces = append(d.pieces, p)
			size += p.size()
		}
	}
	if len(d.pieces) == 0 {
		decoderPool.Put(d)
		return nil
	}
	batch := &Batch{file: f.file, decoder: d}
	if f.source != nil {
		// Only the first piece may have caused a read, so all lie in one buffer.
		batch.chunk = f.source.chunk.hold()
	}
	return batch
}

// Batch is a run of records from one file, not yet decoded.
type Batch struct {
	file    *file
	decoder *decoder
	chunk   *chunk
	// store takes the records of a log of calls, after those of the previous batch.
	store    *callStore
	previous *Batch

	once    sync.Once
	records []Record
}

// Records decodes the batch, which may turn out to hold none. Different batches
// can be decoded at the same time, and in any order.
func (b *Batch) Records() []Record {
	b.once.Do(func() {
		d := b.decoder
		d.records = slices.Grow(d.records, len(d.pieces))
		for _, p := range d.pieces {
			d.piece(b.file, p)
		}
		clear(d.pieces)
		b.records, d.pieces = d.records, d.pieces[:0]
		if b.store != nil {
			b.storeCalls()
		}
		b.name()
		b.file.options.keepPeriod(b.records)
	})
	return b.records
}

// name says where each record is from, and gives an id to requests that have none.
func (b *Batch) name() {
	ids := b.decoder.ids
	for i := range b.records {
		record := &b.records[i]
		record.File, record.Input = cmp.Or(record.File, b.file.path), b.file.number
		id := ""
		for j := range record.Requests {
			request := &record.Requests[j]
			if request.ID == "" {
				if id == "" {
					if size := len(b.file.path) + 12; cap(ids)-len(ids) < size {
						ids = make([]byte, 0, len(b.records)*size)
					}
					start := len(ids)
					ids = strconv.AppendInt(append(append(ids, b.file.path...), '#'), int64(record.Ordinal), 10)
					id = unsafe.String(&ids[start], len(ids)-start)
				}
				request.ID = id
			}
			if request.Conversation == "" {
				request.Conversation = request.ID
			}
		}
	}
	b.decoder.ids = ids
}
