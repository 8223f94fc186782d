// Package check validates jobs as routerctl.yaml and the command line ask:
// under which profile, at which levels, and against which classes.
package check

import (
	"maps"
	"slices"

	"routerctl/internal/config"
	"routerctl/plan"
	"routerctl/validate"
)

// Checker validates jobs under one configuration. It is safe for concurrent use.
type Checker struct {
	conf *config.Config
	// options lacks only the profile.
	options validate.Options
}

// New returns a Checker that adds what the configuration says to options.
func New(conf *config.Config, options validate.Options) (*Checker, error) {
	levels, err := validate.ParseLevels(conf.Checks)
	if err != nil {
		return nil, conf.Fault("checks: %w", err)
	}
	maps.Copy(levels, options.Levels)
	options.Levels = levels
	options.JDK = conf.JDK
	options.Loader = conf.Loader
	options.NoteUnreleased = conf.Flink == ""
	for class, executor := range conf.Executors {
		if executor.StandIn != "" {
			options.StandIns = append(options.StandIns, class)
		}
	}
	options.Executors = slices.Concat(options.Executors, slices.Sorted(maps.Keys(conf.Executors)))
	return &Checker{conf, options}, nil
}

// Result is a job's findings, with the options that gave them.
type Result struct {
	Options  validate.Options
	Findings []validate.Diagnostic
}

// Refusal is the error for a job that Flink would refuse.
type Refusal struct{ Findings []validate.Diagnostic }

func (*Refusal) Error() string { return "the plan is not valid" }

// Refusal returns the errors among the findings as a *Refusal, or nil if there are none.
func (r Result) Refusal() error {
	isLesser := func(d validate.Diagnostic) bool { return d.Severity != validate.Error }
	if found := slices.DeleteFunc(slices.Clone(r.Findings), isLesser); len(found) > 0 {
		return &Refusal{found}
	}
	return nil
}

// Profiles lists the profiles that a job may be meant for, best first: the
// user's choice, or else the defaults for a job that runs with further options.
func Profiles(conf *config.Config, job *plan.Job, options ...map[string]string) []plan.Profile {
	if chosen, err := plan.ProfileNamed(conf.Flink); err == nil {
		return []plan.Profile{chosen}
	}
	return job.DefaultProfiles(append(slices.Clone(options), conf.Options)...)
}

// Job validates a job under the first of profiles in which it is valid, or else under the first.
func (c *Checker) Job(job *plan.Job, profiles []plan.Profile) Result {
	var first Result
	for i, profile := range profiles {
		result := Result{Options: c.options}
		result.Options.Profile = profile
		result.Findings = validate.Job(job, result.Options)
		if result.Refusal() == nil {
			return result
		}
		if i == 0 {
			first = result
		}
	}
	return first
}
