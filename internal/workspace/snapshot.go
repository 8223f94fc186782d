package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"routerctl/internal/config"
	"routerctl/internal/diff"
	"routerctl/internal/git"
	"routerctl/plan"
)

// snapshot is a repository's files in a revision or in the working tree, with
// what routerctl.yaml says of them. Paths and entries are the repository's.
type snapshot struct {
	*tree
	planEntries, jobEntries []string
	jobs                    [][]File
	// listsPlans says that a revision's own routerctl.yaml has plans or jobs.
	listsPlans bool
	// options are nil where there is no routerctl.yaml.
	options map[string]string
}

// configure adds the plans and jobs of a configuration, less the jobs that overlap one already there.
func (s *snapshot) configure(repo *git.Repository, conf *config.Config) {
	inRepository := func(entries []string) (paths []string) {
		for _, entry := range entries {
			if path, inside := repo.Path(conf.Resolve(entry)); inside {
				paths = append(paths, path)
			}
		}
		return paths
	}
	s.planEntries = append(s.planEntries, inRepository(conf.Plans)...)
	grouped := pathsOf(slices.Concat(s.jobs...))
	for _, written := range conf.Jobs {
		entries := inRepository(written)
		job := s.matching(entries...)
		if !slices.ContainsFunc(job, func(file File) bool { return grouped[file.Path] }) {
			s.jobs = append(s.jobs, job)
			s.jobEntries = append(s.jobEntries, entries...)
		}
	}
}

func pathsOf(files []File) map[string]bool {
	paths := make(map[string]bool, len(files))
	for _, file := range files {
		paths[file.Path] = true
	}
	return paths
}

// matching lists the files that entries name. An entry may fit nothing on one side of a change.
func (s *snapshot) matching(entries ...string) (files []File) {
	named := map[string]bool{}
	for _, entry := range entries {
		matched, _, _ := s.match(entry) // a listing has no folder that cannot be read
		files = append(files, matched...)
		named[entry] = true
	}
	for i := range files {
		files[i].Found = !named[files[i].Path]
	}
	return s.distinct(files)
}

func (s *snapshot) jobsWith(files []File) [][]File { return s.group(files, s.jobs) }

// revision is a snapshot that git serves. Its files are named NAME:PATH.
type revision struct {
	*snapshot
	name    string
	objects *git.Tree
}

// revisionOf returns the revision that a file came from and its path there, or nil.
func (w *Workspace) revisionOf(file *plan.File) (*revision, string) {
	for i, opened := range w.revisions {
		if path, found := strings.CutPrefix(file.Name, opened.name+":"); found {
			return &w.revisions[i], path
		}
	}
	return nil, ""
}

// adopt makes a snapshot of a revision. Its own routerctl.yaml comes before
// today's, which may name files that have moved since.
func (w *Workspace) adopt(repo *git.Repository, name string, objects *git.Tree) *snapshot {
	content := func(path string) ([]byte, error) { return objects.Read(path, plan.MaxFileSize+1) }
	s := &snapshot{tree: newListed(objects.Files, content, func(path string) string { return name + ":" + path })}
	s.flink = w.Config.Flink
	w.revisions = append(w.revisions, revision{s, name, objects})
	if path, inside := repo.Path(w.Config.Path); inside {
		if source, err := s.read(File{Path: path}); err == nil {
			former := formerConfig(w.Config.Path, source)
			s.configure(repo, former)
			s.options = former.Options
			s.listsPlans = len(s.planEntries)+len(s.jobEntries) > 0
		}
	}
	s.configure(repo, w.Config)
	return s
}

func (w *Workspace) workingTree(repo *git.Repository, files []string) *snapshot {
	noted := map[string]bool{}
	content := func(path string) ([]byte, error) {
		file := File{Path: repo.Local(path), Found: true}
		if !isFile(file.Path) {
			return nil, fs.ErrNotExist
		}
		// In a revision, such a link leads to no file either.
		if w.Confine(file) != nil {
			if !noted[path] {
				w.notice("%s leads outside the repository, and is not compared", file.Path)
			}
			noted[path] = true
			return nil, fs.ErrNotExist
		}
		source, err := w.Peek(file)
		return source.Data, err
	}
	s := &snapshot{tree: newListed(files, content, repo.Local), options: w.Config.Options}
	s.flink = w.Config.Flink
	s.configure(repo, w.Config)
	return s
}

func (w *Workspace) planInRevision(ctx context.Context, revision, file string) (*plan.Job, error) {
	repo, err := git.Open(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := repo.Tree(ctx, revision)
	if err != nil {
		return nil, err
	}
	then := w.adopt(repo, revision, objects)
	// As in git, a path starts at the top folder unless it starts with a dot. Failing that it starts here.
	var files []File
	if first, _, _ := strings.Cut(file, "/"); first != "." && first != ".." {
		files = then.matching(path.Clean(file))
	}
	if fromHere, inside := repo.Path(file); len(files) == 0 && inside {
		files = then.matching(fromHere)
	}
	if len(files) == 1 {
		files = then.jobsWith(files)[0]
	}
	version, err := then.load(files)
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, fmt.Errorf("%s has no %s", revision, file)
	case !holdsPlan(version.Job):
		return nil, errors.New("it holds no Flink Agents plan")
	}
	return version.Job, nil
}

// loadAll loads the jobs that hold a plan.
func (s *snapshot) loadAll(jobs [][]File) (versions []diff.Version, err error) {
	for _, files := range jobs {
		version, err := s.load(files)
		if err != nil {
			return nil, err
		}
		if version.Paths != nil {
			versions = append(versions, version)
		}
	}
	return versions, nil
}

func (s *snapshot) holdsPlan(files []File) bool {
	version, err := s.load(files)
	return err == nil && version.Paths != nil
}
