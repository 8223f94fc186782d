package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// maxHeld is how many bytes of later requests wait for an unanswered one.
	maxHeld = 16 << 20
	// crowdedAt is how many make new exchanges crowded.
	crowdedAt = 1 << 20
)

var errNoEvents = errors.New("this log holds no Flink Agents events; they go to a file " +
	"that ends in .event-log.log or .trace-log.log unless a folder is set for them")

// grouper gathers the records of one Flink log into exchanges, in the order of
// their requests. It knows nothing of other files.
type grouper struct {
	events *eventScanner

	// queue has nil for a fragment that was merged. popped counts what has left it.
	queue        []*exchange
	popped, held int
	// open finds the exchanges of the queue by their links.
	open map[link]*exchange
	// passed has the parts of each request that has left the queue.
	passed   map[link]uint8
	unlinked unlinkedRequests

	fields decoder
	// chats is true once the log has had a record that matters.
	chats, ended bool
	// awaitsRouter holds a pipe back while it shows no router, since it cannot be read
	// twice. heldWhole is true if it ended before anything had to go on.
	awaitsRouter, heldWhole bool
}

func newGrouper(events *eventScanner, options *Options) *grouper {
	trial := &fieldTrial{missing: slices.Clone(options.Fields)}
	return &grouper{
		events: events, open: map[link]*exchange{}, passed: map[link]uint8{},
		fields: decoder{Options: options, found: trial},
	}
}

// next returns nil at the end of the log, and while its source is starved.
func (g *grouper) next() *exchange {
	for {
		for !g.ended && !g.ready() {
			if p, e, ok := g.events.next(); ok {
				g.take(p, e)
			} else if g.events.cutter.starved {
				return nil
			} else {
				g.end()
			}
		}
		if len(g.queue) == 0 {
			return nil
		}
		if x := g.pop(); x != nil {
			return x
		}
	}
}

func (g *grouper) ready() bool {
	if len(g.queue) == 0 || !g.events.recognised {
		return false
	}
	if g.awaitsRouter && g.popped == 0 && g.held <= maxHeld && g.events.router.undecided() {
		return false
	}
	x := g.queue[0]
	return x == nil || x.complete() || g.held-x.size > maxHeld
}

func (g *grouper) push(line int) *exchange {
	x := newExchange(line)
	if g.held >= crowdedAt {
		x.crowded = true
		x.text, x.indexes = nil, nil
	}
	x.ticket = g.popped + len(g.queue)
	g.queue = append(g.queue, x)
	g.held += x.size
	return x
}

func (g *grouper) pop() *exchange {
	x := g.queue[0]
	g.queue[0], g.queue = nil, g.queue[1:]
	g.popped++
	if x == nil {
		return nil
	}
	g.held -= x.size
	for _, l := range x.links {
		delete(g.open, l)
	}
	g.unlinked.remove(x)
	if x.id != "" && (x.has(requestPart) || x.has(routingPart)) {
		g.passed[x.idLink] = x.earlier | x.parts
	}
	return x
}

func (g *grouper) take(p *piece, e *event) {
	if p.err != nil {
		g.chats = g.chats || errors.Is(p.err, errEnvelope)
		if g.events.recognised || len(g.queue) < trialRecords {
			g.push(p.line).err = p.err
		}
		return
	}
	g.chats = true
	refers := referencesOf(e)
	x := g.find(&refers)
	if e.part == routingPart && refers.request == "" && (x == nil || x.id == "") {
		g.push(p.line).err = fmt.Errorf(
			`the routing event has no whole "request_id" in %s`, shape(e.attributes))
		return
	}
	if x == nil {
		x = g.push(p.line)
	}
	g.held -= x.size
	if x.id == "" && !x.has(requestPart) {
		g.name(x, refers.request, e, p.line)
	}
	for _, l := range refers.links {
		g.link(l, x)
	}
	g.keep(x, e, &refers)
	g.held += x.size
	g.followUnlinked(x, e, p.line)
}

// find returns the exchange that a record belongs to, or nil. The fragments
// that the record ties to it are merged into it.
func (g *grouper) find(r *references) *exchange {
	var x *exchange
	for _, l := range r.links {
		if l == 0 {
			continue
		}
		switch other := g.open[l]; {
		case other == nil, other == x:
		case other.id == "":
			x = g.merge(x, other)
		case r.certain && other.id != r.request:
		case x == nil || x.id == "":
			x = g.merge(other, x)
		}
	}
	if r.invocation != 0 && (x == nil || x.id == "") {
		x = g.merge(g.open[r.invocation], x)
	}
	return x
}

// merge moves a fragment into x. Either may be nil.
func (g *grouper) merge(x, fragment *exchange) *exchange {
	if x == nil || fragment == nil || x == fragment {
		return cmp.Or(x, fragment)
	}
	g.held -= x.size + fragment.size
	x.absorb(fragment)
	g.held += x.size
	for _, l := range fragment.links {
		delete(g.open, l)
		g.link(l, x)
	}
	g.queue[fragment.ticket-g.popped] = nil
	fragment.release()
	return x
}

func (g *grouper) link(l link, x *exchange) {
	if l == 0 || len(x.links) > 0 && x.links[0] == l || x.err != nil {
		return
	}
	if g.open[l] == nil {
		g.open[l] = x
		x.links = append(x.links, l)
	}
}

func (g *grouper) name(x *exchange, id string, e *event, line int) {
	if id == "" && e.part != requestPart {
		return
	}
	x.id, x.idLink = x.keep(id), linkTo(id)
	x.line = line
	x.key = x.keep(e.record.Get("businessKey").Text())
	x.earlier, x.late = g.passed[x.idLink]
}

// keep copies what matters of a record, so that the rest of the log can be freed.
func (g *grouper) keep(x *exchange, e *event, r *references) {
	kept := entry{part: e.part, text: e.attributes.Raw(), id: r.id, parent: r.parent, action: r.action}
	switch e.part {
	case requestPart:
		x.requests++
		if x.requests > 1 {
			return
		}
		g.keepRequest(x, e)
	case callPart:
		kept.text, kept.started = e.record.Raw(), e.isStart()
		if kept.started {
			kept.text = ""
		}
	}
	if e.part != routingPart && e.part != responsePart {
		kept.time, _ = time.Parse(time.RFC3339, e.time.Name()) // a bare event has none
	}
	if e.part != callPart {
		kept.index = x.keepIndex(e.attributes)
	}
	x.trace = x.trace || e.trace
	x.add(kept)
}

func (g *grouper) keepRequest(x *exchange, e *event) {
	if len(g.fields.found.missing) > 0 {
		g.fields.fields(e.attributes, e.record)
	}
	if len(g.fields.Fields) > 0 || g.fields.OtherFields {
		x.record = x.keep(e.record.Raw())
	}
	if version := e.record.Get("schemaVersion"); version.Exists() && count(version) != 1 {
		x.caveat = fmt.Sprintf("A Trace Log has schemaVersion %.20q, "+
			"and was read as version 1, the only one known.", version.Text())
	}
}

func (g *grouper) end() {
	g.ended, g.heldWhole = true, g.popped == 0
	switch {
	case g.events.recognised:
		if err := g.fields.found.err(); err != nil {
			g.push(g.events.cutter.line).err = err
		}
		if !g.chats {
			g.push(1).skipped = "a Flink log with no chat events"
		}
	case len(g.queue) > 0:
		g.queue = g.queue[:1]
	case g.events.cutter.err == nil:
		g.push(1).err = errNoEvents
	}
}
