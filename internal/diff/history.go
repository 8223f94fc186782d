package diff

import (
	"slices"

	"routerctl/internal/workspace"
	"routerctl/plan"
)

// Versions is a job before and after. A side where it does not exist has no Paths, and an empty Job.
type Versions struct{ Old, New workspace.Version }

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

// Since pairs the jobs of a history whose files differ or, with all, every job.
func Since(history *workspace.History, all bool) ([]Versions, error) {
	sides, err := history.Sides(all)
	if err != nil {
		return nil, err
	}
	elsewhere := map[*plan.Job]bool{}
	for _, version := range sides.Elsewhere {
		elsewhere[version.Job] = true
	}
	pairs := PairVersions(append(sides.Old, sides.Elsewhere...), sides.New)
	return slices.DeleteFunc(pairs, func(pair Versions) bool {
		removedElsewhere := pair.Status() == Removed && elsewhere[pair.Old.Job]
		// Such a job has an edited file only beside its plans.
		samePaths := slices.Equal(pair.Old.Paths, pair.New.Paths)
		unedited := samePaths && !slices.ContainsFunc(pair.New.Paths, history.IsEdited)
		return removedElsewhere || unedited && !all
	}), nil
}
