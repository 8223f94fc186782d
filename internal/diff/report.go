package diff

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/validate"
)

// Report is the result of the diff command, which every format renders.
type Report struct {
	// Default is the profile to name when there is no plan.
	Default plan.Profile
	JDK     int
	Plans   []*Plan
	// Unseen lists the submodules that changed, but could not be compared.
	Unseen []string
	// Tripped says why each gate that fails does.
	Tripped []string
}

// Plan is the comparison of one job.
type Plan struct {
	// Old and New name the files of each side. One is empty for a plan that was added or removed.
	Old, New []string
	// Status is Added, Removed, Renamed or Changed, and speaks of the files, not their meaning.
	Status   Kind
	Versions Versions
	// Profile is the new side's, and the old side's too unless that is valid only in OldProfile.
	Profile, OldProfile plan.Profile
	// OldErrors and NewErrors are what Flink would refuse. With NewErrors nothing is compared.
	OldErrors, NewErrors []validate.Diagnostic
	Routers              []*Router
}

// Traffic is recorded requests, routed by both sides.
type Traffic = summary.Summary

// Changed reports whether anything differs in meaning. To break or mend a plan does.
func (p *Plan) Changed() bool {
	isChanged := func(r *Router) bool { return r.Status() != Unchanged }
	return len(p.OldErrors)+len(p.NewErrors) > 0 || slices.ContainsFunc(p.Routers, isChanged)
}

// Changed reports whether any plan differs in meaning, or may.
func (r *Report) Changed() bool {
	return len(r.Unseen) > 0 || slices.ContainsFunc(r.Plans, (*Plan).Changed)
}

// Invalid reports whether Flink would refuse the new side of a plan.
func (r *Report) Invalid() bool {
	return slices.ContainsFunc(r.Plans, func(p *Plan) bool { return len(p.NewErrors) > 0 })
}

// Routers lists the routers of every plan.
func (r *Report) Routers() (routers []*Router) {
	for _, p := range r.Plans {
		routers = append(routers, p.Routers...)
	}
	return routers
}

// Flink names the profile, or all of them where plans took different ones.
func (r *Report) Flink() string {
	if len(r.Plans) == 0 {
		return r.Default.Name
	}
	return strings.Join(slices.DeleteFunc(plan.ProfileNames(), func(name string) bool {
		return !slices.ContainsFunc(r.Plans, func(p *Plan) bool { return p.Profile.Name == name })
	}), ",")
}

// Gate applies gates to each router's traffic. One that cannot be replayed fails
// them, since what is unknown counts as changed. With spareUntouched a router that
// did not change passes, or a judge without verdicts would fail every review.
func (r *Report) Gate(gates summary.Gates, spareUntouched bool) {
	spareUntouched = spareUntouched && r.Requests() > 0
	if gates.Any() {
		for _, folder := range r.Unseen {
			r.Tripped = append(r.Tripped, folder+": the submodule could not be compared, so no gate can pass")
		}
	}
	for _, router := range r.Routers() {
		var reasons []string
		switch {
		case !gates.Any(), spareUntouched && router.Untouched():
		case router.Traffic != nil:
			reasons = gates.Tripped(router.Traffic)
		case router.Status() == Added || router.Status() == Removed:
			reasons = []string{fmt.Sprintf("the router was %s, so its traffic cannot be compared "+
				"and no gate can pass; review it without gates, or gate another with --router", router.Status())}
		default:
			reasons = []string{"Flink refuses the old router, so its traffic cannot be compared and no gate can pass"}
		}
		for _, reason := range reasons {
			r.Tripped = append(r.Tripped, router.Subject().Path()+": "+reason)
		}
	}
}

// Requests counts the requests that were replayed, once for each router.
func (r *Report) Requests() (n int) {
	for _, router := range r.Routers() {
		if router.Traffic != nil {
			n += router.Traffic.Requests
		}
	}
	return n
}
