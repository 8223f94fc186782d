package transcript

import "slices"

// routerWatch looks among a log's events for a sign that its job has a router.
type routerWatch struct {
	// names is Options.Routers. With none, nothing is watched.
	names []string
	seen  bool
}

func (w *routerWatch) undecided() bool { return len(w.names) > 0 && !w.seen }

func (w *routerWatch) note(e *event) {
	attributes, tooDeep := uncutObject(e.attributes)
	switch e.part {
	case routingPart:
		w.seen = true
	case requestPart:
		// A request that fails its job has no routing event.
		target := keptText(attributes.Get("model"))
		w.seen = target == "" && !tooDeep || slices.Contains(w.names, target)
	case responsePart:
		// The level of routing events may be OFF.
		response, _ := uncutObject(attributes.Get("response"))
		extra, _ := uncutObject(response.Get("extra_args"))
		w.seen = attributes.Get("model_routing").Or(extra.Get("model_routing")).IsSet()
	}
}

// logsShowRouter reads the logs as far as the first sign of a router. It takes those of
// other shards too, since one subtask's file may hold only requests that went past it.
func (r *Reader) logsShowRouter() bool {
	return slices.ContainsFunc(r.inputs, func(in input) bool { return in.regular && r.showsRouter(in) })
}

// showsRouter leaves faults to the reading that follows.
func (r *Reader) showsRouter(in input) bool {
	var own disk
	defer func() { _ = own.release() }() // nothing was written
	events := recogniseFile(&file{input: in, options: &r.options}, own.open(in)).events
	if events == nil {
		return false
	}
	events.router.names = r.options.Routers
	for more := true; more && !events.router.seen && !r.disk.closed.Load(); {
		_, _, more = events.next()
	}
	return events.router.seen
}

// hasNoRouter reports whether the job that wrote this log is known to have no router.
func (j *joiner) hasNoRouter() bool {
	g := j.exchanges
	if !g.events.router.undecided() || j.pipe && !g.heldWhole {
		return false
	}
	return !j.logsShowRouter()
}
