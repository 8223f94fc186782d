package transcript

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unsafe"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// entry is what an exchange keeps of a record.
type entry struct {
	part part
	// started marks the record that opens a call.
	started bool
	// text is the JSON of an event's attributes, or of a call's whole record.
	text string
	// index is empty, or spares parsing text again.
	index              jsonscan.Index
	time               time.Time
	id, parent, action link
}

// exchange is a request with what followed it, each event still as JSON. Until
// it has an id it is a fragment, which a later record may tie to its request.
type exchange struct {
	state
	entries []entry
	// links are the ids that lead here.
	links []link
	// text and indexes are what the entries point into.
	text    []byte
	indexes jsonscan.Index
}

// state is an exchange without the memory that it hands on to a later one.
type state struct {
	// id is that of the request's event, and key is its Flink key.
	id, key string
	idLink  link
	// parts has a bit for each part that entries holds.
	parts uint8
	// record is the request's whole record, if fields are wanted from it.
	record     string
	trace      bool
	line, size int

	// requests counts how often the request's event was logged.
	requests int
	// late is true if an earlier exchange of the file had the same id, and
	// earlier then holds its parts.
	late    bool
	earlier uint8
	// ticket is the exchange's place in the queue, counted from the file's start.
	ticket int
	// crowded is true if so much waits in the queue that memory matters more
	// than time. Then the exchange has no room to spare, and no indexes.
	crowded bool

	opens    bool
	noRouter bool
	repeats  repeats
	caveat   string
	// A fault or a skipped record keeps its place in line as an exchange too.
	err     error
	skipped string
}

const (
	// What an exchange and an entry take in memory besides their text, roughly.
	exchangeSize = 1024
	entrySize    = 192
	// textRoom holds the events of most requests.
	textRoom = 2048
	// maxReused keeps the memory of a large exchange from going to a small one.
	maxReused = 8192
)

var exchangePool = sync.Pool{New: func() any { return new(exchange) }}

var errLongExchange = fmt.Errorf(
	"the events of this request are larger than %d MiB, the limit", maxRecord>>20)

func newExchange(line int) *exchange {
	x := exchangePool.Get().(*exchange)
	x.line, x.size = line, exchangeSize
	return x
}

func (p part) bit() uint8 { return 1 << p }

func (x *exchange) has(p part) bool { return x.parts&p.bit() != 0 }

// first returns the first entry of a part, or nil.
func (x *exchange) first(p part) *entry {
	for i := 0; x.has(p) && i < len(x.entries); i++ {
		if x.entries[i].part == p {
			return &x.entries[i]
		}
	}
	return nil
}

// complete reports whether there is nothing to wait for. A routing event waits
// for its request, which files joined in the wrong order put later.
func (x *exchange) complete() bool {
	if len(x.links) == 0 {
		return true
	}
	return x.has(responsePart) && (x.has(requestPart) || x.late || !x.has(routingPart))
}

// add keeps a copy of an entry.
func (x *exchange) add(e entry) {
	if x.has(e.part) && (e.part == requestPart || e.part == responsePart) {
		return
	}
	x.parts |= e.part.bit()
	if x.size > maxRecord {
		x.err = errLongExchange
		return
	}
	e.text = x.keep(e.text)
	x.entries = append(x.entries, e)
	x.size += entrySize
}

// absorb adds another exchange's entries.
func (x *exchange) absorb(other *exchange) {
	for _, e := range other.entries {
		e.index = nil
		x.add(e)
	}
}

// keep copies a text out of the buffer that it was read into.
func (x *exchange) keep(text string) string {
	if text == "" {
		return ""
	}
	x.size += len(text)
	if x.crowded {
		return strings.Clone(text)
	}
	if len(text) > cap(x.text)-len(x.text) {
		// The earlier texts stay where they are.
		x.text = make([]byte, 0, max(len(text), textRoom, min(x.size, maxReused)))
	}
	start := len(x.text)
	x.text = append(x.text, text...)
	return unsafe.String(&x.text[start], len(text))
}

// footprint is size with the indexes, which an exchange has only while few others wait.
func (x *exchange) footprint() int { return x.size + cap(x.indexes)*jsonscan.IndexBytes }

// maxIndexed is how many values of an exchange may be indexed. Few have more.
const maxIndexed = 256

// keepIndex returns a copy of a value's index, or nil if there is no room.
func (x *exchange) keepIndex(v value) jsonscan.Index {
	first := len(x.indexes)
	if x.crowded || first+v.IndexLen() > maxIndexed {
		return nil
	}
	if x.indexes == nil {
		x.indexes = make(jsonscan.Index, 0, maxIndexed)
	}
	x.indexes = v.AppendIndex(x.indexes)
	return x.indexes[first:]
}

// release lets a later exchange use this one's memory, and so ends the life of its texts.
func (x *exchange) release() {
	if x.size > maxReused {
		return
	}
	x.state = state{}
	clear(x.entries)
	x.entries, x.links = x.entries[:0], x.links[:0]
	x.text, x.indexes = x.text[:0], x.indexes[:0]
	exchangePool.Put(x)
}
