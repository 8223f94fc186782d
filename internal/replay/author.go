package replay

import (
	"routerctl/plan"
	"routerctl/simulate"
)

// Authors returns a function that names the model of a router's plan that gave a
// request's recorded answer, or "" if the recording shows none of them.
func Authors(router *plan.Router) func(*simulate.Request) string {
	l := &lane{Side: &Side{Router: router}, providerIDs: providerIDs(router)}
	return func(request *simulate.Request) string {
		return string(l.recordedBaseline(request.Recorded, request.Target).FinalModel)
	}
}
