package session

import (
	"slices"

	"routerctl/internal/check"
	"routerctl/internal/diff"
	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/validate"
)

// Target is a router that Flink would build, with the profile under which it would.
type Target struct {
	Router  *plan.Router
	Profile plan.Profile
	// Registered names classes that the job is known to have, besides those of Options.
	Registered []string
}

// Target returns the router of a job that name, or else Options.Router, finds.
// The job may run with further options. If it is not valid, the error is a *check.Refusal.
func (s *Session) Target(job *plan.Job, name string, options ...map[string]string) (Target, error) {
	result, err := s.check(job, check.Profiles(s.conf, job, append(options, s.settings)...), s.toRun())
	if err == nil {
		err = result.Refusal()
	}
	if err != nil {
		return Target{}, err
	}
	if name == "" {
		name = s.options.Router
	}
	router, err := job.Router(name)
	return Target{Router: router, Profile: result.Options.Profile}, err
}

// Counterpart returns the router of an older job that stands for a target: its
// only one, or the one of the same name. It runs under the target's profile if it can.
func (s *Session) Counterpart(target Target, job *plan.Job) (Target, error) {
	profiles := append([]plan.Profile{target.Profile}, check.Profiles(s.conf, job, s.settings)...)
	result, err := s.check(job, slices.Compact(profiles), s.toRun())
	if err == nil {
		err = result.Refusal()
	}
	if err != nil {
		return Target{}, err
	}
	old := Target{Profile: result.Options.Profile}
	for _, name := range []string{"", target.Router.Path(), target.Router.Name} {
		if old.Router, err = job.Router(name); err == nil {
			break
		}
	}
	return old, err
}

// checkChange finds what Flink would refuse on each side of a change, and the profile of each.
func (s *Session) checkChange(old, new *plan.Job) (before, after diff.Validity, err error) {
	// A change that moves to a newer Flink is valid only under the new side's own profile.
	profiles := slices.Concat(
		check.Profiles(s.conf, new, append(diff.JobOptions(old), s.settings)...),
		check.Profiles(s.conf, new, s.settings),
	)
	options := s.toDeploy(executorClasses(old))
	// A model that is missing or swapped breaks the job, although the plan's text is the same.
	withModels := options
	if !slices.ContainsFunc(new.Files, isApartFromItsModels) {
		withModels.ReadBeside = s.files.Beside
	}
	newResult, err := s.check(new, slices.Compact(profiles), withModels)
	if err != nil {
		return before, after, err
	}
	// Today's classpath does not speak for the old plan's classes.
	checker, err := check.New(s.conf, options)
	if err != nil {
		return before, after, err
	}
	profiles = append([]plan.Profile{newResult.Options.Profile}, check.Profiles(s.conf, old, s.settings)...)
	oldResult := checker.Job(old, slices.Compact(profiles))
	return validity(oldResult), validity(newResult), nil
}

// isApartFromItsModels is true of what was piped in, or extracted from a jar.
func isApartFromItsModels(file *plan.File) bool {
	return file.Name == workspace.StdinName || file.Shape == plan.AgentPlan
}

func validity(result check.Result) diff.Validity {
	return diff.Validity{Profile: result.Options.Profile, Errors: result.Findings}
}

// toRun asks for the errors that keep a router from being tried.
func (s *Session) toRun() validate.Options {
	return validate.Options{ErrorsOnly: true, Executors: s.options.Registered}
}

// toDeploy also asks for those that keep a job, which has the registered classes, from deploying.
func (s *Session) toDeploy(registered []string) validate.Options {
	return validate.Options{
		ErrorsOnly:   true,
		DeployErrors: true,
		Executors:    slices.Concat(s.options.Registered, registered),
		// These are about the form that one Flink takes, and plans of any form can be compared.
		Levels: map[string]validate.Severity{
			"needs-loader":        validate.Off,
			"descriptor-language": validate.Off,
			"bad-router-class":    validate.Off,
		},
	}
}

// check finds the errors in a job, and looks for its classes.
func (s *Session) check(
	job *plan.Job, profiles []plan.Profile, options validate.Options,
) (result check.Result, err error) {
	if slices.ContainsFunc(job.Routers(), hasCustomClass) {
		if options.Classes, _, err = s.options.Classes.Open(s.files); err != nil {
			return result, err
		}
		defer options.Classes.Close()
	}
	checker, err := check.New(s.conf, options)
	if err != nil {
		return result, err
	}
	return checker.Job(job, profiles), nil
}

func executorClasses(job *plan.Job) (classes []string) {
	for _, router := range job.Routers() {
		if class := router.Strategy.ExecutorClass; class != "" {
			classes = append(classes, class)
		}
	}
	return classes
}

func hasCustomClass(router *plan.Router) bool {
	isCustom := func(signal plan.Signal) bool { return signal.Class != "" }
	return router.Strategy.ExecutorClass != "" || slices.ContainsFunc(router.Escalation.Signals, isCustom)
}
