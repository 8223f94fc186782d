package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"routerctl/internal/diff"
	"routerctl/internal/git"
	"routerctl/plan"
)

// History compares the working tree with a revision.
type History struct {
	// Unseen lists the submodules that changed and may hold plans in scope, but cannot be read on both sides.
	Unseen []string

	repo      *git.Repository
	then, now *snapshot
	// scope holds the files, folders and globs to look in.
	scope []string
	// configured says that the scope is all the plans there are, so none is renamed from outside it.
	configured bool
	edited     map[string]bool
}

// bothSides are the jobs before and after a change.
type bothSides struct {
	Old, New []diff.Version
	// Elsewhere holds the jobs outside the scope that no longer exist: a new one may be one of them, renamed.
	Elsewhere []diff.Version
}

// Since opens the history of the plans under paths, or without any of all plans.
func (w *Workspace) Since(ctx context.Context, revision string, paths []string) (*History, error) {
	repo, err := git.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	change, err := repo.Since(ctx, revision)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	h := &History{repo: repo, then: w.adopt(repo, revision, change.Then), edited: map[string]bool{}}
	for _, local := range paths {
		entry, inside := repo.Path(local)
		if !inside {
			return nil, fmt.Errorf("%s is outside the repository", local)
		}
		// A file that is named counts even if git ignores it.
		if isFile(local) {
			change.Now = append(change.Now, entry)
		}
		h.scope = append(h.scope, entry)
	}
	h.now = w.workingTree(repo, change.Now)

	for i, entry := range h.scope {
		isUnseen := slices.ContainsFunc(change.Unseen, func(folder string) bool { return reaches(entry, folder) })
		if !isUnseen && len(h.then.matching(entry))+len(h.now.matching(entry)) == 0 {
			return nil, fmt.Errorf("%s: no plan is there, now or in %s", paths[i], revision)
		}
	}
	if len(paths) == 0 {
		h.scope = slices.Concat(h.then.planEntries, h.then.jobEntries, h.now.jobEntries)
		h.configured = h.then.listsPlans
		// The change that brings the first list must not hide the plans that it leaves off.
		if !h.configured {
			h.scope = append(h.scope, ".")
		}
		w.noteOutsidePlans(repo)
	}
	for _, folder := range change.Unseen {
		if slices.ContainsFunc(h.scope, func(entry string) bool { return reaches(entry, folder) }) {
			h.Unseen = append(h.Unseen, repo.Local(folder))
		}
	}
	if h.then.options != nil && !maps.Equal(h.then.options, h.now.options) {
		w.notice("the options in routerctl.yaml differ from those in %s; "+
			"that is not compared, and both sides take today's", revision)
	}
	return h, nil
}

// noteOutsidePlans says so if routerctl.yaml names plans of which the repository has no history.
func (w *Workspace) noteOutsidePlans(repo *git.Repository) {
	isOutside := func(entry string) bool {
		_, inside := repo.Path(w.Config.Resolve(entry))
		return !inside
	}
	entries := slices.Concat(w.Config.Plans, slices.Concat(w.Config.Jobs...))
	if slices.ContainsFunc(entries, isOutside) {
		w.notice("%s names plans outside the repository, which are not compared", w.Config.Path)
	}
}

// reaches reports whether a file, folder or glob may cover something in a folder.
func reaches(entry, folder string) bool {
	patterns := strings.Split(entry, "/")
	for i, name := range strings.Split(folder, "/") {
		if i == len(patterns) || patterns[i] == "." || strings.Contains(patterns[i], "**") {
			return true
		}
		if fits, _ := doublestar.Match(patterns[i], name); !fits && patterns[i] != name {
			return false
		}
	}
	return true
}

// Pairs pairs the jobs whose files differ or, with all, every job.
func (h *History) Pairs(all bool) ([]diff.Versions, error) {
	sides, err := h.sides(all)
	if err != nil {
		return nil, err
	}
	elsewhere := map[*plan.Job]bool{}
	for _, version := range sides.Elsewhere {
		elsewhere[version.Job] = true
	}
	pairs := diff.PairVersions(append(sides.Old, sides.Elsewhere...), sides.New)
	return slices.DeleteFunc(pairs, func(pair diff.Versions) bool {
		removedElsewhere := pair.Status() == diff.Removed && elsewhere[pair.Old.Job]
		// Such a job has an edited file only beside its plans.
		samePaths := slices.Equal(pair.Old.Paths, pair.New.Paths)
		unedited := samePaths && !slices.ContainsFunc(pair.New.Paths, h.isEdited)
		return removedElsewhere || unedited && !all
	}), nil
}

// sides loads the jobs in scope whose files differ or, with all, every job.
func (h *History) sides(all bool) (sides bothSides, err error) {
	oldFiles := h.then.matching(h.scope...)
	oldJobs := h.then.jobsWith(oldFiles)
	newJobs := h.now.jobsWith(h.now.matching(h.scope...))
	var settled [][]File
	if !all {
		settled = h.settled(oldJobs, newJobs)
		oldJobs = withoutJobs(oldJobs, settled)
		newJobs = withoutJobs(newJobs, settled)
	}
	if sides.Old, err = h.then.loadAll(oldJobs); err != nil {
		return sides, err
	}
	keepFormerPlans(newJobs, sides.Old)
	if sides.New, err = h.now.loadAll(newJobs); err != nil {
		return sides, err
	}
	if len(sides.Old)+len(sides.New)+len(h.Unseen) == 0 && !slices.ContainsFunc(settled, h.now.holdsPlan) {
		return sides, errors.New("no plan found, in the working tree or in the base")
	}
	sides.Elsewhere, err = h.then.loadAll(h.goneElsewhere(pathsOf(oldFiles)))
	return sides, err
}

// keepFormerPlans makes sure that a plan which an edit made unrecognisable is broken, not removed.
func keepFormerPlans(jobs [][]File, olds []diff.Version) {
	wasPlan := map[string]bool{}
	for _, version := range olds {
		for _, file := range version.Paths {
			wasPlan[file] = true
		}
	}
	for _, job := range jobs {
		for i := range job {
			job[i].Found = job[i].Found && !wasPlan[job[i].Path]
		}
	}
}

// settled lists the jobs that both sides have, with the same bytes in the same files.
func (h *History) settled(oldJobs, newJobs [][]File) [][]File {
	onBothSides := withoutJobs(newJobs, withoutJobs(newJobs, oldJobs))
	return slices.DeleteFunc(onBothSides, func(job []File) bool {
		return slices.ContainsFunc(job, func(file File) bool { return h.isEdited(file.Path) })
	})
}

// isEdited reports whether a file's bytes differ. One that cannot be read
// counts as edited, so that loading it reports why.
func (h *History) isEdited(path string) bool {
	edited, known := h.edited[path]
	if !known {
		old, oldErr := h.then.read(File{Path: path})
		new, newErr := h.now.read(File{Path: path})
		edited = oldErr != nil || newErr != nil || !bytes.Equal(old.Data, new.Data)
		h.edited[path] = edited
	}
	return edited
}

func (h *History) goneElsewhere(inScope map[string]bool) (jobs [][]File) {
	if h.configured || slices.Contains(h.scope, ".") {
		return nil
	}
	for _, job := range h.then.jobsWith(h.then.matching(".")) {
		if len(job) == 1 && !inScope[job[0].Path] && !isFile(h.repo.Local(job[0].Path)) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func withoutJobs(jobs, others [][]File) [][]File {
	held := map[string]bool{}
	for _, job := range others {
		held[fmt.Sprint(job)] = true
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(job []File) bool { return held[fmt.Sprint(job)] })
}
