package transcript

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"routerctl/simulate"
)

// callLogs joins the logs of model calls to each other. A call's copies and
// rounds can stand anywhere in any of them, so all are first decoded into a
// store, in batches that hold no records. Then each is handed out in its turn.
type callLogs struct {
	store *callStore
	// ranges says which marks each log has, by the number of its input.
	ranges map[int]markRange
	// opened holds inputs that were looked into and cannot be opened again.
	opened map[int]*fileBatcher

	// The state of the gathering: the next input, the present one and its last batch.
	gathered int
	current  *fileBatcher
	last     *Batch
	joined   bool
	// own is how many inputs the reader had started when it met the first log.
	own int

	mutex sync.Mutex
	files []*os.File
}

type markRange struct{ from, to int32 }

// batcher hands out the batches of one input, and then nil.
type batcher interface {
	next() *Batch
}

// beginCalls starts the gathering, at the first log that this shard reads.
func (r *Reader) beginCalls(first *fileBatcher) *callLogs {
	logs := &callLogs{
		store: newCallStore(), ranges: map[int]markRange{},
		opened: map[int]*fileBatcher{}, own: first.file.number,
	}
	logs.hold(first, &r.disk)
	r.calls.Store(logs)
	return logs
}

// hold keeps an input open while others are read.
func (c *callLogs) hold(b *fileBatcher, from *disk) {
	c.opened[b.file.number] = b
	from.mutex.Lock()
	defer from.mutex.Unlock()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if from.file != nil {
		c.files, from.file = append(c.files, from.file), nil
	}
}

// take returns an input that is held open, or nil.
func (c *callLogs) take(number int) *fileBatcher {
	if c == nil {
		return nil
	}
	b := c.opened[number]
	delete(c.opened, number)
	return b
}

func (c *callLogs) has(in input) bool {
	if c == nil {
		return false
	}
	_, found := c.ranges[in.number]
	return found
}

func (c *callLogs) err() error {
	// Until they are joined, other goroutines may be using the store.
	if c == nil || !c.joined {
		return nil
	}
	return c.store.err()
}

func (c *callLogs) close() error {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.store.close()
	var err error
	for _, file := range c.files {
		err = errors.Join(err, file.Close())
	}
	c.files = nil
	return err
}

// gather returns the next batch to store, or nil once all are stored and joined.
func (c *callLogs) gather(r *Reader) *Batch {
	for !c.joined && !r.disk.closed.Load() {
		if c.current != nil {
			if batch := c.current.next(); batch != nil {
				batch.store = c.store
				batch.previous, c.last = c.last, batch
				return batch
			}
			c.awaitStored()
			number := c.current.file.number
			c.ranges[number] = markRange{c.ranges[number].from, c.store.count()}
			c.current = nil
		}
		_ = r.disk.release() // nothing was written
		if c.gathered == len(r.inputs) || c.store.err() != nil {
			c.store.mergeCopies()
			c.store.joinRounds()
			c.store.orderConversations()
			c.joined = true
			break
		}
		in := r.inputs[c.gathered]
		c.gathered++
		if c.current = c.openLog(r, in); c.current != nil {
			c.ranges[in.number] = markRange{from: c.store.count()}
		}
	}
	return nil
}

func (c *callLogs) awaitStored() {
	if c.last != nil {
		c.last.Records()
		c.last = nil
	}
}

// openLog returns nil for an input that is no log of calls.
func (c *callLogs) openLog(r *Reader, in input) *fileBatcher {
	if in.number == c.own {
		return c.take(in.number)
	}
	if in.number < c.own && r.reads(in) {
		return nil
	}
	before := r.disk.read.Load()
	b := r.open(in)
	switch {
	case b.file.calls:
		if !r.reads(in) && r.total.Load() > 0 {
			r.total.Add(in.size)
		}
		return b
	case in.regular:
		r.disk.read.Store(before)
	default:
		c.hold(b, &r.disk)
	}
	return nil
}

// storeCalls moves the batch's records to the store, after those of the batch before.
func (b *Batch) storeCalls() {
	d := b.decoder
	c := takeCodec()
	defer codecPool.Put(c)
	marks := make([]mark, 0, len(b.records)+len(d.links))
	var failure error
	for i := range b.records {
		record := &b.records[i]
		m := markOf(record)
		record.File = b.file.path
		if b.file.options.UserTextOnly && m.isCall && len(record.Requests) > 0 {
			keepUserText(&record.Requests[0])
		}
		failure = cmp.Or(failure, c.encode(record, &m))
		marks = append(marks, m)
	}
	for i := range d.links {
		link := d.links[i].mark()
		link.fate = asLink
		marks = append(marks, link)
	}
	b.records = nil
	if b.previous != nil {
		// This waits for it, or decodes it if nobody else has.
		b.previous.Records()
		b.previous = nil
	}
	b.store.failure = cmp.Or(b.store.failure, failure)
	b.store.add(marks, c.buffer.Bytes())
}

func keepUserText(request *simulate.Request) {
	upTo := len(request.Messages) - len(sinceUser(request.Messages))
	request.Messages = request.Messages[max(0, upTo-1):upTo]
	request.Recorded.Reply = simulate.Message{}
}

// storedLog hands out the joined records of one log.
type storedLog struct {
	reader *Reader
	logs   *callLogs
	file   *file
	// passed counts the log's marks that have been looked at.
	passed  int32
	ordinal int
}

func (l *storedLog) next() *Batch {
	if batch := l.logs.gather(l.reader); batch != nil || !l.logs.joined {
		return batch
	}
	store, marks := l.logs.store, l.logs.ranges[l.file.number]
	d := newDecoder(l.file.options)
	maxSize, maxRecords := batchRoom()
	for size := 0; size < maxSize && len(d.records) < maxRecords && marks.from+l.passed < marks.to; {
		if store.err() != nil {
			break
		}
		place := store.get(marks.from + l.passed)
		if l.passed++; place.fate != asRecord {
			continue
		}
		if l.ordinal++; !l.file.owns(l.ordinal) {
			continue
		}
		shown := place
		if place.shown != place.index {
			shown = store.get(place.shown)
		}
		record, held := store.assemble(&shown, l.file.options.UserTextOnly)
		record.Ordinal = l.ordinal
		record.OpensConversation = len(record.Requests) > 0 && !place.continues
		d.records, size = append(d.records, record), size+held
	}
	if len(d.records) == 0 {
		decoderPool.Put(d)
		return nil
	}
	return &Batch{file: l.file, decoder: d}
}
