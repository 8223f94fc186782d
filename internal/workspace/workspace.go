// Package workspace finds, groups and loads plans, suites and routerctl.yaml,
// on the disk or in a git revision.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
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
	// AllowedPaths are files and folders outside the repository that it may name all the same.
	AllowedPaths []string
	Stdin        io.Reader
	// Notice tells the user something that is not a result.
	Notice func(text string)
}

// Workspace is the files around the working folder. Close it when done.
type Workspace struct {
	// Config is empty without a file, and never nil.
	Config *config.Config

	options Options
	disk    *tree
	bounds  *bounds
	// configuredJobs are the groups of files that Flink loads together.
	configuredJobs func() ([][]File, error)
	// revisions are those that have been opened, by name.
	revisions []revision
}

// Open reads the configuration.
func Open(options Options) (*Workspace, error) {
	w := &Workspace{options: options}
	w.disk = newDisk(w.Peek)
	w.configuredJobs = sync.OnceValues(w.findConfiguredJobs)
	if err := w.readConfig(); err != nil {
		return nil, err
	}
	return w, nil
}

// Close ends the git processes that serve revisions.
func (w *Workspace) Close() {
	for _, revision := range w.revisions {
		revision.objects.Close()
	}
}

func (w *Workspace) notice(format string, args ...any) {
	w.options.Notice(fmt.Sprintf(format, args...))
}

// Confine returns an error if nothing of a file may be shown or changed, since
// a path or link of the repository leads from it to one that is not its own.
func (w *Workspace) Confine(file File) error { return w.bounds.confine(file) }

// Read returns the content of a file on the disk, or of standard input, if it may be shown.
func (w *Workspace) Read(file File) (plan.Source, error) {
	if err := w.Confine(file); err != nil {
		return plan.Source{}, err
	}
	return w.Peek(file)
}

// Peek is Read for a caller that shows nothing of the file unless Confine allows it.
func (w *Workspace) Peek(file File) (plan.Source, error) {
	if file.Path == Stdin {
		return plan.ReadSource(StdinName, w.options.Stdin)
	}
	if err := w.checkPlain(file); err != nil {
		return plan.Source{}, err
	}
	return readSource(w.disk.files, file.Path, file.Path)
}

// checkPlain refuses a device, a pipe or a file under /proc that the repository
// leads to. Reading one may never end, and none is a sound file.
func (w *Workspace) checkPlain(file File) error {
	info, err := os.Stat(file.Path)
	isOdd := err == nil && (!info.Mode().IsRegular() || info.Size() == 0 && !file.Found)
	if isOdd {
		return w.Confine(file)
	}
	return nil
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

// Loaded is a job from the disk.
type Loaded struct {
	*plan.Job
	// Withheld, if set, says why nothing of the job may be shown but whether it is sound.
	Withheld error
}

// Load reads files as one job, less the found ones that are no plans.
func (w *Workspace) Load(files []File) (Loaded, error) {
	version, err := w.disk.load(files)
	loaded := Loaded{Job: version.Job}
	for _, file := range files {
		if loaded.Withheld == nil && slices.Contains(version.Paths, file.Path) {
			loaded.Withheld = w.Confine(file)
		}
	}
	return loaded, err
}

// Plan reads a plan, with the files that routerctl.yaml groups with it. The name is
// a file, a folder whose plans are one job, "-", or git's REV:PATH; a path that exists
// on the disk wins. A plan with faults is no error here.
func (w *Workspace) Plan(ctx context.Context, name string) (*plan.Job, error) {
	revision, file, inGit := git.SplitName(name)
	if _, err := os.Lstat(name); err == nil || !inGit || filepath.VolumeName(name) != "" {
		loaded, err := w.planOnDisk(File{Path: name})
		return loaded.Job, cmp.Or(loaded.Withheld, err)
	}
	job, err := w.planInRevision(ctx, revision, filepath.ToSlash(file))
	if err != nil {
		return nil, fmt.Errorf("%s is no file, and as REV:PATH: %w", name, err)
	}
	return job, nil
}

func (w *Workspace) planOnDisk(named File) (Loaded, error) {
	files, err := w.Files([]string{named.Path})
	if err != nil {
		return Loaded{}, err
	}
	files = namedBy(named.NamedBy, files)
	if len(files) == 1 {
		jobs, _ := w.configuredJobs() // Files has reported its error
		files = w.disk.group(files, jobs)[0]
	}
	w.NoteUnusedConfig(files)
	loaded, err := w.Load(files)
	switch {
	case err != nil || holdsPlan(loaded.Job):
		return loaded, err
	case named.Path == Stdin:
		return loaded, errors.New("standard input holds no Flink Agents plan")
	}
	return loaded, fmt.Errorf("%s holds no Flink Agents plan", named.Path)
}

// Beside reads a file that a plan names, such as a classifier's model, from
// the plan's folder on the disk or in its revision. It fails past plan.MaxFileSize.
func (w *Workspace) Beside(planFile *plan.File, name string) (data []byte, err error) {
	var source plan.Source
	if revision, planPath := w.revisionOf(planFile); revision != nil {
		source, err = revision.read(File{Path: path.Join(path.Dir(planPath), name)})
	} else {
		local := filepath.Join(filepath.Dir(planFile.Name), filepath.FromSlash(name))
		source, err = w.Read(File{Path: local, NamedBy: planFile.Name})
	}
	if err == nil && len(source.Data) > plan.MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB, which is routerctl's limit",
			source.Name, plan.MaxFileSize>>20)
	}
	return source.Data, err
}

// holdsPlan reports whether some file of a job is a plan, or may be a broken one.
func holdsPlan(job *plan.Job) bool {
	return slices.ContainsFunc(job.Files, func(file *plan.File) bool {
		return file.Shape != "" || file.Err != nil
	})
}
