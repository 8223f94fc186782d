package diff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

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
		unedited := slices.Equal(pair.Old.Paths, pair.New.Paths) && !slices.ContainsFunc(pair.New.Paths, history.IsEdited)
		return removedElsewhere || unedited && !all
	}), nil
}

// PairVersions finds what became of each old job: the job with the same files,
// else with some of them, else one that is much like it under another name.
func PairVersions(olds, news []workspace.Version) []Versions {
	pairs := make([]Versions, len(news))
	for i, version := range news {
		pairs[i] = Versions{workspace.Version{Job: &plan.Job{}}, version}
	}
	taken := make([]bool, len(olds))
	// match pairs the jobs that are still free and at all alike, the likeliest first.
	match := func(likeness func(old, new int) float64) {
		type link struct {
			old, new int
			likeness float64
		}
		var links []link
		for j := range news {
			for i := range olds {
				if !taken[i] && pairs[j].Old.Paths == nil {
					if alike := likeness(i, j); alike > 0 {
						links = append(links, link{i, j, alike})
					}
				}
			}
		}
		slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.likeness, a.likeness) })
		for _, l := range links {
			if !taken[l.old] && pairs[l.new].Old.Paths == nil {
				taken[l.old], pairs[l.new].Old = true, olds[l.old]
			}
		}
	}
	oldTraits, newTraits := traitsOf(olds), traitsOf(news)
	match(func(i, j int) float64 { return overlap(oldTraits[i].paths, newTraits[j].paths) })
	// A folder that was moved whole is settled here, without comparing lines.
	match(func(i, j int) float64 {
		if slices.EqualFunc(olds[i].Job.Files, news[j].Job.Files, func(a, b *plan.File) bool { return a.Text == b.Text }) {
			return 1
		}
		return 0
	})
	match(func(i, j int) float64 {
		old, new := oldTraits[i], newTraits[j]
		// Half of the lines is git's measure of a rename. The names survive a change of format too.
		if alike := overlap(old.lines, new.lines) + overlap(old.agents, new.agents) + overlap(old.stems, new.stems); alike >= 0.5 {
			return alike
		}
		return 0
	})
	for i, version := range olds {
		if !taken[i] {
			pairs = append(pairs, Versions{Old: version, New: workspace.Version{Job: &plan.Job{}}})
		}
	}
	return pairs
}

type traits struct{ paths, stems, agents, lines map[string]bool }

func traitsOf(versions []workspace.Version) []traits {
	all := make([]traits, len(versions))
	for i, version := range versions {
		t := traits{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
		for _, path := range version.Paths {
			t.paths[path], t.stems[strings.TrimSuffix(path, filepath.Ext(path))] = true, true
		}
		for _, agent := range version.Job.Agents {
			if agent.Name != "" && agent.Parent == nil {
				t.agents[agent.Name] = true
			}
		}
		for _, file := range version.Job.Files {
			for line := range strings.Lines(file.Text) {
				t.lines[strings.TrimSpace(line)] = true
			}
		}
		delete(t.lines, "")
		all[i] = t
	}
	return all
}

// overlap is the share of the larger set that both hold.
func overlap(a, b map[string]bool) float64 {
	shared := 0
	for item := range a {
		if b[item] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a), len(b), 1))
}
