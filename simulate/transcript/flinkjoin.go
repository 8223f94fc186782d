package transcript

const (
	lateRouting = "a routing event that came too long after its request"
	strayRounds = "tool rounds whose request is not in the log, or came too long before them"
	strayCalls  = "model calls that no logged event ties to a request"
	lastRepeats = "repeats of earlier requests, at the end of a pipe"

	sharedIDs = "Python jobs on Flink Agents 0.3 give equal requests one id. " +
		"Such requests were counted once, so the figures may undercount."
)

// joiner cuts a Flink log into records, so that each request of the input is one.
type joiner struct {
	exchanges *grouper
	file      int32
	// others knows the other logs; it is nil if there is none.
	others *logIndex
	// count numbers the file's exchanges, as the index does.
	count int32
	// repeats gathers the copies of requests that have already gone on, for the
	// next record to report. last is held back so that there is always one,
	// except in a pipe, whose reader must not wait for more input.
	repeats       repeats
	last          *exchange
	pipe          bool
	conversations idSet
	// logsShowRouter speaks of all logs of the input that are no pipe.
	logsShowRouter func() bool
}

func newJoiner(events *eventScanner, f *file, others *logIndex, logsShowRouter func() bool) *joiner {
	j := &joiner{
		exchanges: newGrouper(events, f.options), file: int32(f.number),
		pipe: !f.regular, conversations: idSet{}, logsShowRouter: logsShowRouter,
	}
	events.router.names = f.options.Routers
	j.exchanges.awaitsRouter = j.pipe
	if f.regular {
		j.others = others
	}
	return j
}

func (j *joiner) cut() (piece, bool) {
	x := j.nextAdmitted()
	if !j.pipe && j.last == nil && x != nil {
		j.last, x = x, j.nextAdmitted()
	}
	if x == nil && !j.exchanges.ended {
		return piece{}, false
	}
	if !j.pipe {
		x, j.last = j.last, x
	}
	if x == nil && j.repeats.copies > 0 {
		x = newExchange(j.exchanges.events.cutter.line)
		x.skipped = lastRepeats
	}
	if x == nil {
		return piece{}, false
	}
	x.repeats.copies += j.repeats.copies
	x.repeats.sharedID = x.repeats.sharedID || j.repeats.sharedID
	j.repeats = repeats{}
	return piece{line: x.line, exchange: x}, true
}

func (j *joiner) nextAdmitted() *exchange {
	for {
		x := j.exchanges.next()
		if x == nil || j.admit(x) {
			return x
		}
		x.release()
	}
}

// admit completes an exchange, and reports whether it makes a record of this file.
func (j *joiner) admit(x *exchange) bool {
	j.count++
	if j.others != nil && !j.others.complete(x, place{j.file, j.count}) {
		return false
	}
	switch {
	case x.err != nil || x.skipped != "":
	case x.late:
		if j.others == nil {
			j.repeats.note(x.id, x.requests)
		}
		x.skipped = whyLate(x)
		return x.skipped != ""
	case x.has(requestPart) || x.has(routingPart):
		x.repeats.note(x.id, x.requests-1)
		x.opens = j.conversations.opens(x.key)
		x.noRouter = j.hasNoRouter()
	case x.has(toolRequestPart) || x.has(toolResponsePart):
		x.skipped = strayRounds
	case x.has(callPart):
		x.skipped = strayCalls
	default:
		return false
	}
	return true
}

// whyLate says what was lost of a request that had to go on without it, or "" for a repeat.
func whyLate(x *exchange) string {
	added := x.parts &^ x.earlier
	switch {
	case x.earlier&responsePart.bit() != 0:
		return ""
	case added&routingPart.bit() != 0:
		return lateRouting
	case x.has(toolRequestPart) && !x.has(requestPart):
		return strayRounds
	}
	return ""
}

// repeats are the further copies of requests.
type repeats struct {
	copies int
	// sharedID is true if a copy may be a request of its own.
	sharedID bool
}

func (r *repeats) note(id string, copies int) {
	if copies <= 0 {
		return
	}
	r.copies += copies
	// A UUID of version 3 is a hash of content.
	if len(id) == len("00000000-0000-3000-0000-000000000000") && id[13:15] == "-3" {
		r.sharedID = true
	}
}
