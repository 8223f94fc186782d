package transcript

import "slices"

// logIndex joins Flink logs to each other. Rotation can part a request from its
// rounds and its response, in either order of the files' names, and a recovery
// can repeat it in another subtask's file. A pass over all logs gives each
// request one home, so that every file can then be read alone, by any shard.
type logIndex struct {
	homes map[link]home
	// strays are the exchanges that lack their request, under each of their links.
	strays map[link][]*stray
	// adopted has the strays that are a part of some other exchange.
	adopted map[place]*stray
}

// place is a file's number, and that of an exchange in it.
type place struct{ file, exchange int32 }

// home is where the fullest copy of a request is.
type home struct {
	place
	fullness, copies int32
}

type stray struct {
	place
	links  []link
	routed bool
	seen   bool
	// content is read only once the stray is known to be adopted.
	content *exchange
}

// fullness prefers a copy that is answered, and then one with its calls traced.
func fullness(x *exchange) int32 {
	var score int32
	for _, p := range []part{responsePart, callPart, toolRequestPart, routingPart} {
		score *= 2
		if x.has(p) {
			score++
		}
	}
	return score
}

// indexLogs returns nil for fewer than two logs. Pipes are left out: they can be read only once.
func (r *Reader) indexLogs() *logIndex {
	var logs []input
	for _, in := range r.inputs {
		if in.regular && r.scanLog(in, nil) {
			logs = append(logs, in)
		}
	}
	if len(logs) < 2 {
		return nil
	}
	index := &logIndex{homes: map[link]home{}, strays: map[link][]*stray{}, adopted: map[place]*stray{}}
	var strays []*stray
	var requested []link
	for _, in := range logs {
		r.scanLog(in, func(x *exchange, at place) bool {
			if x.has(requestPart) {
				index.noteRequest(x, at)
				requested = append(requested, x.links...)
			} else if len(x.links) > 0 {
				strays = append(strays, index.noteStray(x, at))
			}
			return true
		})
	}
	index.adopt(requested)
	// Strays of a request that is nowhere still count once: at a routing event, if they have one.
	for _, routed := range []bool{true, false} {
		for _, s := range strays {
			if !s.seen && s.routed == routed {
				s.seen = true
				index.adopt(s.links)
			}
		}
	}
	index.readAdopted(r, logs)
	return index
}

func (index *logIndex) noteRequest(x *exchange, at place) {
	id := x.idLink
	if id == 0 {
		return
	}
	h, known := index.homes[id]
	if !known || !x.late && fullness(x) > h.fullness {
		h.place, h.fullness = at, fullness(x)
	}
	h.copies += int32(x.requests)
	index.homes[id] = h
}

func (index *logIndex) noteStray(x *exchange, at place) *stray {
	s := &stray{place: at, links: slices.Clone(x.links), routed: x.has(routingPart)}
	for _, l := range s.links {
		index.strays[l] = append(index.strays[l], s)
	}
	return s
}

// follow visits the strays that links lead to, and goes on through those that visit accepts.
func (index *logIndex) follow(links []link, visit func(*stray) bool) {
	var further []link
	for len(links) > 0 {
		for _, l := range links {
			for _, s := range index.strays[l] {
				if visit(s) {
					further = append(further, s.links...)
				}
			}
		}
		links, further = further, nil
	}
}

func (index *logIndex) adopt(links []link) {
	index.follow(links, func(s *stray) bool {
		if s.seen {
			return false
		}
		s.seen, index.adopted[s.place] = true, s
		return true
	})
}

// readAdopted reads each log as far as its last adopted stray, which after a
// rotation is near its start.
func (index *logIndex) readAdopted(r *Reader, logs []input) {
	last := map[int32]int32{}
	for at := range index.adopted {
		last[at.file] = max(last[at.file], at.exchange)
	}
	for _, in := range logs {
		end := last[int32(in.number)]
		if end == 0 {
			continue
		}
		r.scanLog(in, func(x *exchange, at place) bool {
			if s := index.adopted[at]; s != nil {
				s.content = newExchange(x.line)
				s.content.absorb(x)
			}
			return at.exchange < end
		})
	}
}

// scanLog reports whether in is a Flink log, and visits its exchanges while
// visit, which may be nil and must not keep them, returns true. Faults are left
// to the reading that follows.
func (r *Reader) scanLog(in input, visit func(*exchange, place) bool) bool {
	var own disk
	defer func() { _ = own.release() }() // nothing was written
	// The exchanges must be cut as the replay will cut them, whose options decide their size.
	events := recogniseFile(&file{input: in, options: &r.options}, own.open(in)).events
	if events == nil || visit == nil {
		return events != nil
	}
	exchanges := newGrouper(events, &r.options)
	for at := (place{int32(in.number), 1}); !r.disk.closed.Load(); at.exchange++ {
		x := exchanges.next()
		if x == nil || !visit(x, at) {
			break
		}
		x.release()
	}
	return true
}

// complete adds to an exchange what other places hold of it. It returns false
// if the exchange belongs to another place itself.
func (index *logIndex) complete(x *exchange, at place) bool {
	if index.adopted[at] != nil {
		return false
	}
	if h, known := index.homes[x.idLink]; known && x.has(requestPart) {
		if h.place != at {
			return false
		}
		x.requests = int(h.copies)
	}
	var taken map[*stray]bool
	index.follow(x.links, func(s *stray) bool {
		if s.content == nil || taken[s] {
			return false
		}
		if taken == nil {
			taken = map[*stray]bool{}
		}
		taken[s] = true
		x.absorb(s.content)
		return true
	})
	return true
}
