package replay

import (
	"slices"

	"routerctl/plan"
	"routerctl/simulate/transcript"
)

// Addressees says which requests of a Flink log are meant for some routers.
type Addressees struct {
	Routers []*plan.Router
	// All takes those that went elsewhere too.
	All bool
}

// Watch has a reader find out whether a log's job has any router, which Inherit needs.
func (a Addressees) Watch(reading *transcript.Options) {
	if !a.All {
		reading.Routers = routerNames(a.Routers)
	}
}

// Include reports whether a request to a target is one for the routers.
func (a Addressees) Include(target string) bool {
	if target == "" || a.All {
		return true
	}
	return slices.ContainsFunc(a.Routers, func(router *plan.Router) bool { return router.Name == target })
}

// Inherit reports whether a job without a router sent a record's request straight to a candidate.
func (a Addressees) Inherit(record *transcript.Record, target string) bool {
	hasTarget := func(router *plan.Router) bool { return router.HasCandidate(target) }
	return record.NoRouter && slices.ContainsFunc(a.Routers, hasTarget)
}

// routerNames lists all routers of some routers' agents.
func routerNames(routers []*plan.Router) (names []string) {
	for _, router := range routers {
		names = append(names, router.Name)
		for _, resource := range router.Agent.Resources {
			if resource.Type == plan.ModelRouter {
				names = append(names, resource.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
