// Package diff compares what two jobs mean for routing, whatever the shape and
// spelling of their documents, and says whether requests can select another model.
package diff

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/secret"
	"routerctl/plan"
)

// Options holds what both sides share. The zero value is ready to use.
type Options struct {
	// Profile is by default the one that fits both jobs.
	Profile plan.Profile
	// JDK is the Java whose regular expressions are meant, by default 17.
	JDK int
	// Settings are the job options of a side that does not set them itself.
	Settings map[string]string
}

// Kind is what happened to a router, a file or a setting.
type Kind string

// The kinds.
const (
	Unchanged Kind = "unchanged"
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Reordered Kind = "reordered"
	Renamed   Kind = "renamed"
)

// Change is one difference in meaning. Its values are JSON values, with credentials masked.
type Change struct {
	Kind Kind `json:"kind"`
	// Path is in Flink's names, and Label says the same for people.
	Path  string `json:"path"`
	Label string `json:"label"`
	Old   any    `json:"old"`
	New   any    `json:"new"`
	// Masked is set where a value is not shown in full, so Old and New may look alike.
	Masked bool `json:"masked"`
	// Wordy marks patterns and prose, which read best as a word diff.
	Wordy bool `json:"-"`
}

// Witness is a user message for which the two sides select different models.
type Witness struct {
	Text string `json:"text"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Router is the comparison of one router.
type Router struct {
	// Old or New is nil for a router that was added or removed.
	Old, New *plan.Router
	Changes  []Change
	Proof
	// Runs says that the router is on both sides, and that Flink would build both.
	Runs bool
	// Notes says what could not be compared.
	Notes []string
	// Traffic is for the caller that replays requests to fill in.
	Traffic *Traffic
}

// Subject returns the side that names the router: the new one, unless it is missing or nameless.
func (r *Router) Subject() *plan.Router {
	if r.New == nil || r.Old != nil && r.New.Agent.Bare && !r.Old.Agent.Bare {
		return r.Old
	}
	return r.New
}

// Status is Added, Removed, Changed or Unchanged.
func (r *Router) Status() Kind {
	switch {
	case r.Old == nil:
		return Added
	case r.New == nil:
		return Removed
	case len(r.Changes) > 0:
		return Changed
	}
	return Unchanged
}

// Untouched reports whether the router has no change, and is known to select as before.
func (r *Router) Untouched() bool { return r.Status() == Unchanged && r.Equivalent != nil }

// Jobs compares every router of two jobs, changed or not: the new job's in
// their order, then the removed ones. The jobs may be empty or invalid.
func Jobs(old, new *plan.Job, options Options) []*Router {
	return compareAll(old, new, pairRouters(old, new), options)
}

// Named is Jobs for the one router that name finds, as in plan.Job.Router.
func Named(old, new *plan.Job, name string, options Options) ([]*Router, error) {
	pair, err := namedPair(old, new, name)
	if err != nil {
		return nil, err
	}
	return compareAll(old, new, []routerPair{pair}, options), nil
}

// JobOptions lists the options of every agent of the jobs, for plan.ProfileFor.
func JobOptions(jobs ...*plan.Job) (options []map[string]string) {
	for _, job := range jobs {
		for _, agent := range job.Agents {
			options = append(options, agent.Options)
		}
	}
	return options
}

// common is what the comparisons of one pair of jobs share.
type common struct {
	Options
	// credentials hides those of both sides.
	credentials func() *strings.Replacer
	// proofs spares a shared router one proof for each agent.
	proofs map[[2]*plan.Resource]Proof
}

func compareAll(old, new *plan.Job, pairs []routerPair, options Options) []*Router {
	options.Profile = cmp.Or(options.Profile, plan.ProfileFor(append(JobOptions(old, new), options.Settings)...))
	options.JDK = cmp.Or(options.JDK, plan.DefaultJDK)
	s := &common{Options: options, proofs: map[[2]*plan.Resource]Proof{}}
	s.credentials = sync.OnceValue(func() *strings.Replacer {
		return secret.Known(slices.Concat(old.Files, new.Files)...)
	})
	routers := make([]*Router, len(pairs))
	for i, pair := range pairs {
		c := &comparison{common: s, old: pair.old, new: pair.new, compared: map[string]bool{}}
		proof := c.run()
		routers[i] = &Router{
			Old:     pair.old,
			New:     pair.new,
			Changes: c.changes,
			Proof:   proof,
			Runs:    c.bothRun,
			Notes:   c.notes,
		}
	}
	return routers
}
