package simulate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"routerctl/plan"
	"routerctl/validate"
)

var errNotParsed = errors.New("the router was not read from a plan: get one from plan.Parse or plan.Load")

// isParsed reports whether a router has the declaration that validation reads.
func isParsed(router *plan.Router) bool {
	return router != nil && router.Agent != nil && router.Resource != nil && router.Resource.Node != nil
}

// check returns the reasons why Flink would refuse a router.
func check(router *plan.Router, options Options) error {
	registered := slices.Collect(maps.Keys(options.Executors))
	registered = slices.AppendSeq(registered, maps.Keys(options.Signals))
	slices.Sort(registered)
	against := validate.Options{Profile: options.Profile, JDK: options.JDK, Executors: registered}
	var faults []error
	for _, fault := range validate.Router(router, against) {
		faults = append(faults, errors.New(fault.String()))
	}
	if faults != nil {
		return errors.Join(faults...)
	}
	return checkFields(router)
}

// checkFields covers a router whose fields were changed after it was read,
// since validation looks at the arguments as they were written.
func checkFields(router *plan.Router) error {
	if len(router.Candidates) == 0 {
		return fmt.Errorf("router %q has no candidates", router.Name)
	}
	if name := router.Default(); !router.HasCandidate(name) {
		return fmt.Errorf("the default model %q of router %q is not a candidate", name, router.Name)
	}
	for _, tier := range router.Escalation.Tiers {
		if !router.HasCandidate(tier) {
			return fmt.Errorf("the tier %q of router %q is not a candidate", tier, router.Name)
		}
	}
	return nil
}
