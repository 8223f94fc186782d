package transcript

import (
	"fmt"
	"strings"
	"time"
)

// link is the hash of an id by which one record of a log refers to another. 0 is no id.
type link uint64

func linkTo(id string) link {
	if id == "" {
		return 0
	}
	return link(hashID(id))
}

// actionLink keeps the ids of an action's runs apart from those of events.
func actionLink(id string) link { return -linkTo(id) }

// entry is what an exchange keeps of a record.
type entry struct {
	part part
	// started marks the record that opens a call.
	started bool
	// text is the JSON of an event's attributes, or of a call's whole record.
	text               string
	time               time.Time
	id, parent, action link
}

// exchange is a request with what followed it, each event still as JSON. Until
// it has an id it is a fragment, which a later record may tie to its request.
type exchange struct {
	// id is that of the request's event, and key is its Flink key.
	id, key string
	entries []entry
	// links are the ids that lead here.
	links []link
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
	// absorbed is true once the entries belong to another exchange.
	absorbed bool

	opens   bool
	repeats repeats
	caveat  string
	// A fault or a skipped record keeps its place in line as an exchange too.
	err     error
	skipped string

	// room spares a request with no tool rounds two allocations.
	room struct {
		entries [3]entry
		links   [2]link
	}
}

// What an exchange and an entry take in memory besides their text.
const (
	exchangeSize = 512
	entrySize    = 128
)

var errLongExchange = fmt.Errorf(
	"the events of this request are larger than %d MiB, the limit", maxRecord>>20)

func newExchange(line int) *exchange {
	x := &exchange{line: line, size: exchangeSize}
	x.entries, x.links = x.room.entries[:0], x.room.links[:0]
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
	if x.absorbed || len(x.links) == 0 {
		return true
	}
	return x.has(responsePart) && (x.has(requestPart) || x.late || !x.has(routingPart))
}

func (x *exchange) add(e entry) {
	if x.has(e.part) && (e.part == requestPart || e.part == responsePart) {
		return
	}
	x.parts |= e.part.bit()
	if x.size > maxRecord {
		x.err = errLongExchange
		return
	}
	x.entries = append(x.entries, e)
	x.size += entrySize + len(e.text)
}

// absorb adds another exchange's entries.
func (x *exchange) absorb(other *exchange) {
	for _, e := range other.entries {
		x.add(e)
	}
}

// textBlock is how much room for texts is made at a time.
const textBlock = 64 << 10

// textStore copies texts out of a read buffer, many to one allocation.
type textStore struct{ block strings.Builder }

func (s *textStore) keep(text string) string {
	if len(text) > textBlock/8 {
		return strings.Clone(text)
	}
	if s.block.Cap()-s.block.Len() < len(text) {
		s.block.Reset()
		s.block.Grow(textBlock)
	}
	start := s.block.Len()
	s.block.WriteString(text)
	return s.block.String()[start:]
}
