package check

import (
	"path/filepath"

	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/validate"
)

// namesModels reports whether routerctl.yaml has entries that a rename can leave behind.
func (c *Checker) namesModels() bool {
	return len(c.conf.Fakes)+len(c.conf.Labels)+len(c.conf.Prices.Models) > 0
}

// staleNames finds the models that routerctl.yaml names and no plan has. A name
// that the checked jobs lack may be another job's, so it then reads all the project's.
func (c *Checker) staleNames(w *workspace.Workspace, checked []*plan.Job) ([]validate.Diagnostic, error) {
	file := workspace.File{Path: c.conf.Path}
	if mayShow := w.Confine(file) == nil; !mayShow {
		return nil, nil
	}
	source, err := w.Read(file)
	if err != nil {
		return nil, err
	}
	options := c.options
	if chosen, err := plan.ProfileNamed(c.conf.Flink); err == nil {
		options.Profile = chosen
	}
	if validate.StaleNames(source, checked, options) == nil {
		return nil, nil
	}
	project, complete := c.projectJobs(w)
	if !complete {
		return nil, nil
	}
	return validate.StaleNames(source, append(checked, project...), options), nil
}

// projectJobs loads the plans that routerctl.yaml lists, or else those in its folder.
// One that cannot be read is no fault here: the user did not ask about it.
func (c *Checker) projectJobs(w *workspace.Workspace) (jobs []*plan.Job, complete bool) {
	var paths []string
	if len(c.conf.Plans)+len(c.conf.Jobs) == 0 {
		paths = []string{filepath.Dir(c.conf.Path)}
	}
	groups, err := w.Jobs(paths)
	if err != nil {
		return nil, false
	}
	for _, files := range groups {
		job, err := w.Load(files)
		// A hint could name the models of a plan that may not be shown.
		if err != nil || job.Withheld != nil {
			return nil, false
		}
		jobs = append(jobs, job.Job)
	}
	return jobs, true
}
