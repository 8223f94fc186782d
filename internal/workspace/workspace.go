// Package workspace finds, groups and loads plans, suites and routerctl.yaml,
// on the disk or in a git revision.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"routerctl/internal/config"
	"routerctl/internal/git"
	"routerctl/plan"
)

// Stdin is the path of standard input, and StdinName its name in positions.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// Options says where a workspace starts.
type Options struct {
	// ConfigPath names the configuration. Without it the nearest routerctl.yaml is used.
	ConfigPath string
	// Flink and JDK, if set, are laid over the configuration.
	Flink string
	JDK   int
	Stdin io.Reader
	// Notice tells the user something that is not a result.
	Notice func(text string)
}

// Workspace is the files around the working folder. Close it when done.
type Workspace struct {
	// Config is empty without a file, and never nil.
	Config *config.Config

	options Options
	disk    *tree
	// configuredJobs are the groups of files that Flink loads together.
	configuredJobs func() ([][]File, error)
	revisions      []*git.Tree
}

// Open reads the configuration.
func Open(options Options) (*Workspace, error) {
	w := &Workspace{options: options}
	w.disk = newDisk(w.Read)
	w.configuredJobs = sync.OnceValues(w.findConfiguredJobs)
	if err := w.readConfig(); err != nil {
		return nil, err
	}
	return w, nil
}

// Close ends the git processes that serve revisions.
func (w *Workspace) Close() {
	for _, revision := range w.revisions {
		revision.Close()
	}
}

func (w *Workspace) notice(format string, args ...any) {
	w.options.Notice(fmt.Sprintf(format, args...))
}

// Read returns the content of a file on the disk, or of standard input.
func (w *Workspace) Read(file File) (plan.Source, error) {
	if file.Path == Stdin {
		return plan.ReadSource(StdinName, w.options.Stdin)
	}
	return readSource(w.disk.files, file.Path, file.Path)
}

// Files lists the files that paths name, and those in the folders. Without paths
// it lists the plans and jobs of routerctl.yaml, or else the working folder.
func (w *Workspace) Files(paths []string) ([]File, error) {
	jobs, err := w.configuredJobs()
	switch {
	case err != nil:
		return nil, err
	case len(paths) > 0:
		return w.disk.find(paths...)
	case len(w.Config.Plans) == 0 && len(jobs) == 0:
		return w.disk.find(".")
	}
	files, err := w.configuredFiles(w.Config.Plans)
	return w.Distinct(append(files, slices.Concat(jobs...)...)), err
}

// Distinct keeps the first mention of each file.
func (w *Workspace) Distinct(files []File) []File { return w.disk.distinct(files) }

// Jobs groups the Files of paths into the jobs that Flink would load.
func (w *Workspace) Jobs(paths []string) ([][]File, error) {
	files, err := w.Files(paths)
	if err != nil {
		return nil, err
	}
	jobs, _ := w.configuredJobs() // Files has reported its error
	return w.disk.group(files, jobs), nil
}

// Load reads files as one job, less the found ones that are no plans.
func (w *Workspace) Load(files []File) (*plan.Job, error) {
	version, err := w.disk.load(files)
	return version.Job, err
}

// Plan reads a plan, with the files that routerctl.yaml groups with it. The name is
// a file, a folder whose plans are one job, "-", or git's REV:PATH; a path that exists
// on the disk wins. A plan with faults is no error here.
func (w *Workspace) Plan(ctx context.Context, name string) (*plan.Job, error) {
	revision, file, inGit := git.SplitName(name)
	if _, err := os.Lstat(name); err == nil || !inGit || filepath.VolumeName(name) != "" {
		return w.planOnDisk(name)
	}
	job, err := w.planInRevision(ctx, revision, filepath.ToSlash(file))
	if err != nil {
		return nil, fmt.Errorf("%s is no file, and as REV:PATH: %w", name, err)
	}
	return job, nil
}

func (w *Workspace) planOnDisk(path string) (*plan.Job, error) {
	files, err := w.Files([]string{path})
	if err != nil {
		return nil, err
	}
	if len(files) == 1 {
		jobs, _ := w.configuredJobs() // Files has reported its error
		files = w.disk.group(files, jobs)[0]
	}
	w.NoteUnusedConfig(files)
	job, err := w.Load(files)
	switch {
	case err != nil:
		return nil, err
	case holdsPlan(job):
		return job, nil
	case path == Stdin:
		return nil, errors.New("standard input holds no Flink Agents plan")
	}
	return nil, fmt.Errorf("%s holds no Flink Agents plan", path)
}

// holdsPlan reports whether some file of a job is a plan, or may be a broken one.
func holdsPlan(job *plan.Job) bool {
	return slices.ContainsFunc(job.Files, func(file *plan.File) bool {
		return file.Shape != "" || file.Err != nil
	})
}
