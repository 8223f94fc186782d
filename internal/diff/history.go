package diff

import (
	"routerctl/plan"
)

// Version is a job at one point of a repository's history.
type Version struct {
	// Paths are the repository's names for Job.Files, where it comes from one.
	Paths []string
	Job   *plan.Job
}

// Versions is a job before and after. A side where it does not exist has no Paths, and an empty Job.
type Versions struct{ Old, New Version }

// Status is Added, Removed, Renamed or Changed.
func (v Versions) Status() Kind {
	switch {
	case len(v.Old.Job.Files) == 0:
		return Added
	case len(v.New.Job.Files) == 0:
		return Removed
	case len(v.Old.Paths) == len(v.New.Paths) && len(within(v.Old.Paths, v.New.Paths)) < len(v.New.Paths):
		return Renamed
	}
	return Changed
}
