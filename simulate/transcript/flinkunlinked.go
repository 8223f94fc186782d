package transcript

import "slices"

// Release 0.3 logs no event's parent, so nothing ties a tool request to its chat
// request. Models mostly answer in the order asked, which makes the request
// that has waited longest the likeliest.

// maxUnlinked is far above the calls that a process makes at once. It keeps
// requests that were never answered from being candidates for ever.
const maxUnlinked = 256

const guessedRounds = "The log does not say which request a tool round belongs to, " +
	"so a round may be counted under another request that was running at the time."

// unlinkedRequests are the unanswered requests of such a log, by the start of their latest call.
type unlinkedRequests []unlinkedRequest

type unlinkedRequest struct {
	exchange *exchange
	// lane stands for the subtask, and since is the line on which the call started.
	lane  link
	since int
}

func (u *unlinkedRequests) add(request unlinkedRequest) {
	if len(*u) == maxUnlinked {
		*u = (*u)[1:]
	}
	*u = append(*u, request)
}

func (u *unlinkedRequests) remove(x *exchange) {
	*u = slices.DeleteFunc(*u, func(r unlinkedRequest) bool { return r.exchange == x })
}

func laneOf(e *event) link {
	lane := linkTo(e.record.Get("subtaskId").Raw())
	return lane ^ linkTo(e.record.Get("jobId").Name()) ^ linkTo(e.record.Get("taskName").Name())
}

// followUnlinked gives a tool round to a request once its results are in. A
// request that was answered while the tools ran cannot be the one.
func (g *grouper) followUnlinked(x *exchange, e *event, line int) {
	switch {
	case e.parent.IsSet(), e.wrapper.Exists():
	case e.part == requestPart && x.requests == 1 && !x.has(responsePart):
		g.unlinked.add(unlinkedRequest{x, laneOf(e), line})
	case e.part == responsePart:
		g.unlinked.remove(x)
	case e.part == toolResponsePart && x.id == "":
		lane := laneOf(e)
		fits := func(r unlinkedRequest) bool { return r.lane == lane && r.since <= x.line }
		i := slices.IndexFunc(g.unlinked, fits)
		if i < 0 {
			return
		}
		owner := g.unlinked[i].exchange
		if slices.ContainsFunc(g.unlinked[i+1:], fits) {
			owner.caveat = guessedRounds
		}
		g.merge(owner, x)
		g.unlinked.remove(owner)
		g.unlinked.add(unlinkedRequest{owner, lane, line})
	}
}
