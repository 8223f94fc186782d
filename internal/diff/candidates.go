package diff

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/plan"
)

// Renames gives the new name of each candidate that has only been renamed: one
// that is gone, where one that came is declared the same in everything.
func Renames(old, new *plan.Router, profile plan.Profile) map[string]string {
	renames := map[string]string{}
	gone := slices.DeleteFunc(old.CandidateNames(), new.HasCandidate)
	come := slices.DeleteFunc(new.CandidateNames(), old.HasCandidate)
	shared := unshown(profile)
	for _, oldName := range gone {
		before := declared{old.Agent.Resource(plan.ChatModel, oldName), old.Agent}
		i := slices.IndexFunc(come, func(newName string) bool {
			after := declared{new.Agent.Resource(plan.ChatModel, newName), new.Agent}
			trial := &comparison{common: shared, old: old, new: new, compared: map[string]bool{}}
			return before.Resource != nil && after.Resource != nil && !trial.declarations(place{}, before, after)
		})
		if i >= 0 {
			renames[oldName] = come[i]
			come = slices.Delete(come, i, i+1)
		}
	}
	return renames
}

// unshown is for comparisons whose changes nobody sees, and so need no masking.
func unshown(profile plan.Profile) *common {
	return &common{
		Options:     Options{Profile: profile},
		credentials: func() *strings.Replacer { return strings.NewReplacer() },
	}
}

// Altered lists the new router's candidates that may answer otherwise than before, although
// their provider's id does not show it: their prompt, tools or settings differ. A connection
// counts only where no id says which model it leads to.
func Altered(old, new *plan.Router, profile plan.Profile) (names []string) {
	for _, name := range new.CandidateNames() {
		after := declared{new.Agent.Resource(plan.ChatModel, name), new.Agent}
		if after.Resource == nil {
			continue
		}
		id := profile.ModelID(new.Agent, after.Resource)
		forerunners := old.CandidateNames()
		if old.HasCandidate(name) {
			forerunners = []string{name}
		}
		sameID, alike := false, false
		for _, oldName := range forerunners {
			before := declared{old.Agent.Resource(plan.ChatModel, oldName), old.Agent}
			if before.Resource == nil || profile.ModelID(old.Agent, before.Resource) != id {
				continue
			}
			trial := &comparison{common: unshown(profile), old: old, new: new, compared: map[string]bool{}}
			differs := trial.declarations(place{}, before, after)
			sameID = true
			alike = alike || !differs || id != "" && !slices.ContainsFunc(trial.changes, isBeyondConnection)
		}
		if sameID && !alike {
			names = append(names, name)
		}
	}
	return names
}

func isBeyondConnection(change Change) bool {
	return !strings.HasPrefix(change.Path, string(plan.ChatModelConnection)+".") &&
		!strings.HasPrefix(change.Path, ".connection")
}

// today gives a candidate of the old router the name that it has in the new one.
func (c *comparison) today(name string) string { return cmp.Or(c.renames[name], name) }

func (c *comparison) allToday(names []string) (renamed []string) {
	for _, name := range names {
		renamed = append(renamed, c.today(name))
	}
	return renamed
}

// candidates reports whether a judge would be offered anything else.
func (c *comparison) candidates() bool {
	at := place{"candidates", "candidate"}
	descriptions := map[string]string{}
	remaining := setOf(c.new.CandidateNames())
	for _, candidate := range c.old.Candidates {
		name := c.today(candidate.Name)
		descriptions[name] = candidate.Description
		if name != candidate.Name {
			c.record(place{"candidates", "renamed candidate"}, candidate.Name, name).Kind = Renamed
		} else if !remaining[name] {
			c.record(at, name, nil)
		}
	}
	for _, candidate := range c.new.Candidates {
		name := candidate.Name
		description, kept := descriptions[name]
		if !kept {
			c.record(at, nil, name)
		}
		c.text(place{"candidate_descriptions." + name, "description of " + name}, description, candidate.Description)
	}
	label := "candidate order"
	if c.new.Fallback {
		label = "fallback order"
	}
	c.order(place{"candidates", label}, c.allToday(c.old.CandidateNames()), c.new.CandidateNames())
	return !slices.Equal(c.old.Candidates, c.new.Candidates)
}

// fallbacks records each candidate whose failure now leads to another model than before.
func (c *comparison) fallbacks() {
	if !c.old.Fallback || !c.new.Fallback {
		return
	}
	old, new := c.allToday(c.old.CandidateNames()), c.new.CandidateNames()
	for _, name := range within(new, old) {
		at := place{"fallback." + name, name + " falls back to"}
		c.value(at, present(firstFallback(old, name)), present(firstFallback(new, name)))
	}
}

// firstFallback returns the model that Flink tries when one fails: the first other candidate.
func firstFallback(candidates []string, failed string) string {
	for _, name := range candidates {
		if name != failed {
			return name
		}
	}
	return ""
}
