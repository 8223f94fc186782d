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
	// maxHeldIndexed is how many may wait before memory matters more than a second parse.
	maxHeldIndexed = 1 << 20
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
	x := g.queue[0]
	return x == nil || x.complete() || g.held-x.size > maxHeld
}

func (g *grouper) push(line int) *exchange {
	x := newExchange(line)
	if g.held >= maxHeldIndexed {
		// Memory from the pool may be far more than this exchange is counted for.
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

// references are the ids in a record that can tie it to others.
type references struct {
	// request is the id of the request's event, where the record shows it.
	request string
	// certain is false where request is only the id of the event before.
	certain            bool
	id, parent, action link
	// links are shared with the other records of the same request, and no more.
	links [4]link
	// invocation is a link only for ctx.chat. A sub-agent's has many requests.
	invocation link
}

func referencesOf(e *event) references {
	r := references{action: actionLink(idOf(e.action))}
	wrapped := e.wrapper.Exists()
	if wrapped {
		id := idOf(e.wrapper.First("invocation_id", "call_id"))
		r.invocation = linkTo(id) * (linkTo(idOf(e.record.Get("inputRunId"))) | 1)
	}
	if e.part == requestPart {
		r.request, r.certain = idOf(e.id), true
		r.id = linkTo(r.request)
		r.links[0] = r.id
		if e.wrapper.Get("bootstrap").Raw() == "true" {
			r.links[1] = r.invocation
		}
		r.invocation = 0
		return r
	}

	parent, inPayload := idOf(e.parent), e.payloadID()
	r.parent = linkTo(parent)
	if e.part != routingPart && e.part != responsePart {
		r.id = linkTo(idOf(e.id))
	}
	switch e.part {
	case routingPart, responsePart:
		// Inside a wrapper, "request_id" is the id of no logged event.
		if r.certain = !wrapped && inPayload != ""; r.certain {
			r.request = inPayload
		} else if e.part == routingPart {
			r.request = cmp.Or(parent, inPayload)
		}
		r.links = [4]link{r.parent, r.action}
		if inPayload != parent {
			r.links = [4]link{linkTo(inPayload), r.parent, r.action}
		}
	case toolRequestPart:
		r.links = [4]link{r.parent, r.id, r.action}
	case toolResponsePart:
		r.parent = cmp.Or(r.parent, linkTo(inPayload))
		r.links = [4]link{r.parent, r.id}
	case callPart:
		r.links = [4]link{r.action}
	}
	return r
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
	kept := entry{part: e.part, id: r.id, parent: r.parent, action: r.action}
	text := e.attributes.Raw()
	switch e.part {
	case requestPart:
		if x.requests++; x.requests > 1 {
			return
		}
		g.keepRequest(x, e)
	case callPart:
		if kept.started = e.isStart(); kept.started {
			text = ""
		} else {
			text = e.record.Raw()
		}
	}
	if e.part != routingPart && e.part != responsePart {
		kept.time, _ = time.Parse(time.RFC3339, e.time.Name()) // a bare event has none
	}
	kept.text = text
	if e.part != callPart && g.held < maxHeldIndexed {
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
	g.ended = true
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
