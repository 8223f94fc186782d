package transcript

import "cmp"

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
		r.certain = !wrapped && inPayload != ""
		if r.certain {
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
