package check

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/validate"
)

// Report is the result of validate, which every format renders.
type Report struct {
	// Flink names the profile, or all of them where plans took different ones.
	Flink       string
	Files       []string
	Routers     int
	Diagnostics []validate.Diagnostic
	// Strict makes warnings fail the run.
	Strict bool

	// jobs holds what was checked, if routerctl.yaml is to be checked against it.
	jobs []*plan.Job
}

// Fails reports whether a finding fails the run.
func (r Report) Fails(diagnostic validate.Diagnostic) bool {
	return diagnostic.Severity == validate.Error || r.Strict && diagnostic.Severity == validate.Warning
}

// HasPlan reports whether any of the files is a plan.
func (r Report) HasPlan() bool {
	notPlans := 0
	for _, diagnostic := range r.Diagnostics {
		if diagnostic.Code == "not-a-plan" {
			notPlans++
		}
	}
	return notPlans < len(r.Files)
}

// All loads and validates jobs on all cores.
func (c *Checker) All(ctx context.Context, w *workspace.Workspace, jobs [][]workspace.File) (Report, error) {
	if len(jobs) > 1 {
		// Little outlives a job, so at the default pace the collector would run every few plans.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
	}
	parts := make([]Report, len(jobs))
	failures := make([]error, len(jobs))
	err := inParallel(ctx, len(jobs), func(i int) {
		parts[i], failures[i] = c.one(w, jobs[i])
	})
	if err != nil {
		return Report{}, err
	}
	report := merge(parts)
	report.Diagnostics = foldReleaseNotes(report.Diagnostics)
	if err := errors.Join(failures...); err != nil || report.jobs == nil {
		return report, err
	}
	stale, err := c.staleNames(w, report.jobs)
	if stale != nil {
		report.Files = append(report.Files, stale[0].Pos.File)
		report.Diagnostics = append(report.Diagnostics, stale...)
	}
	return report, err
}

// inParallel calls do for each number below count. It returns at once when ctx ends.
func inParallel(ctx context.Context, count int, do func(int)) error {
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1)) - 1 }
	var workers sync.WaitGroup
	// A goroutine for each job would spend a quarter of its time growing its stack.
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := take(); i < count && ctx.Err() == nil; i = take() {
				do(i)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		workers.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (c *Checker) one(w *workspace.Workspace, files []workspace.File) (report Report, err error) {
	job, err := w.Load(files)
	if err != nil || len(job.Files) == 0 {
		return report, err
	}
	for _, file := range job.Files {
		report.Files = append(report.Files, file.Name)
	}
	// A shared router is listed once for each agent.
	declarations := map[*plan.Resource]bool{}
	for _, router := range job.Routers() {
		declarations[router.Resource] = true
	}
	result := c.Job(job.Job, Profiles(c.conf, job.Job))
	report.Flink = result.Options.Profile.Name
	report.Routers = len(declarations)
	report.Diagnostics = result.Findings
	if job.Withheld != nil {
		report.Diagnostics = Withhold(result.Findings, job.Withheld)
	}
	if c.namesModels() && job.Withheld == nil {
		report.jobs = []*plan.Job{job.Job}
	}
	return report, nil
}

// merge joins the jobs' reports. A file that several jobs share counts once, and so do its faults.
func merge(parts []Report) Report {
	var all Report
	seen := map[string]bool{}
	isNew := func(key string) bool {
		was := seen[key]
		seen[key] = true
		return !was
	}
	used := map[string]bool{}
	for _, part := range parts {
		all.Routers += part.Routers
		all.jobs = append(all.jobs, part.jobs...)
		for _, file := range part.Files {
			if isNew(file) {
				all.Files = append(all.Files, file)
			}
		}
		for _, diagnostic := range part.Diagnostics {
			if isNew(diagnostic.String()) {
				all.Diagnostics = append(all.Diagnostics, diagnostic)
			}
		}
		used[part.Flink] = true
	}
	profiles := slices.DeleteFunc(plan.ProfileNames(), func(name string) bool { return !used[name] })
	all.Flink = strings.Join(profiles, ",")
	return all
}
