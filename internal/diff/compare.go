package diff

import (
	"fmt"
	"strings"

	"routerctl/plan"
	"routerctl/validate"
)

// Review says how to compare the two sides of some jobs.
type Review struct {
	// Router, if set, names the only router to compare.
	Router string
	// OfRepository says that the jobs are whichever changed, so most may lack that router.
	OfRepository bool
	// Options.Profile is the one to name where there is no job.
	Options
	// Check says what Flink makes of each side of a change.
	Check func(old, new *plan.Job) (before, after Validity, err error)
}

// Validity is a job's profile, and what Flink would refuse in it.
type Validity struct {
	Profile plan.Profile
	Errors  []validate.Diagnostic
}

// Two returns the change from one job to another, unless it is unclear which routers are meant.
func Two(old, new *plan.Job, router string) (Versions, error) {
	for _, sides := range [][2]*plan.Job{{old, new}, {new, old}} {
		if router == "" && IsBare(sides[0]) && len(sides[1].Routers()) > 1 {
			_, err := sides[1].Router("")
			return Versions{}, fmt.Errorf("one side is a router alone, so --router must find its counterpart: %w", err)
		}
	}
	return Versions{Old: Version{Job: old}, New: Version{Job: new}}, nil
}

// Compare compares each pair of versions, whatever their order.
func (r Review) Compare(pairs []Versions) (*Report, error) {
	report := &Report{JDK: r.JDK, Default: r.Profile}
	// everything words the error for a router that no plan has.
	everything := &plan.Job{}
	for _, pair := range pairs {
		p, err := r.checked(pair)
		if err != nil {
			return nil, err
		}
		everything.Agents = append(everything.Agents, pair.New.Job.Agents...)
		switch notFound := r.compareRouters(p); {
		case notFound != nil && r.OfRepository:
		case notFound != nil && len(p.NewErrors) == 0:
			return nil, notFound
		default:
			report.Plans = append(report.Plans, p)
		}
	}
	if r.Router != "" && report.Plans == nil {
		_, err := everything.Router(r.Router)
		return nil, err
	}
	return report, nil
}

func (r Review) checked(pair Versions) (*Plan, error) {
	before, after, err := r.Check(pair.Old.Job, pair.New.Job)
	p := &Plan{
		Old:        fileNames(pair.Old.Job),
		New:        fileNames(pair.New.Job),
		Status:     pair.Status(),
		Versions:   pair,
		Profile:    after.Profile,
		OldProfile: before.Profile,
		NewErrors:  after.Errors,
	}
	if p.Status != Removed {
		p.OldErrors = before.Errors
	}
	return p, err
}

// compareRouters fills in a plan's routers, unless its new side is invalid.
// It fails if neither side has the router that is named.
func (r Review) compareRouters(p *Plan) (err error) {
	options := r.Options
	options.Profile = p.Profile
	old, new := p.Versions.Old.Job, p.Versions.New.Job
	var routers []*Router
	if r.Router != "" {
		routers, err = Named(old, new, r.Router, options)
	} else if len(p.NewErrors) == 0 {
		routers = Jobs(old, new, options)
		noteOtherAgents(routers, old, new)
	}
	if len(p.NewErrors) == 0 {
		p.Routers = routers
	}
	return err
}

// noteOtherAgents explains the routers that a serialized plan lacks only because it holds one agent.
func noteOtherAgents(routers []*Router, old, new *plan.Job) {
	for _, router := range routers {
		having, lacking := old, new
		if router.Old == nil {
			having, lacking = new, old
		}
		isSerialized := len(lacking.Files) == 1 && lacking.Files[0].Shape == plan.AgentPlan
		onBothSides := router.Old != nil && router.New != nil
		if onBothSides || !isSerialized || len(newRoster(having).roots) < 2 || len(lacking.Routers()) == 0 {
			continue
		}
		if !strings.HasPrefix(router.Subject().Path(), lacking.Agents[0].Name+"/") {
			router.Notes = append(router.Notes, fmt.Sprintf(
				"A serialized plan holds one agent, and the other side has several. "+
					"Compare one router at a time, as with --router %s.", counterpartPath(having, lacking)))
		}
	}
}

// counterpartPath names a router of a serialized plan so that both sides have it, if they can.
func counterpartPath(file, serialized *plan.Job) string {
	router := serialized.Routers()[0]
	if _, err := file.Router(router.Path()); err == nil {
		return router.Path()
	}
	return router.Name
}

func fileNames(job *plan.Job) []string {
	names := make([]string, len(job.Files))
	for i, file := range job.Files {
		names[i] = file.Name
	}
	return names
}

// JobsOf lists both sides of each pair.
func JobsOf(pairs []Versions) (jobs []*plan.Job) {
	for _, pair := range pairs {
		jobs = append(jobs, pair.New.Job, pair.Old.Job)
	}
	return jobs
}
