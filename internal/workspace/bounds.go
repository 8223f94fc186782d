package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/git"
)

// This file alone knows what a repository may name. Its paths and links may come from a pull
// request, so a file outside the work tree, or under .git, that one of them leads to is never
// shown or rewritten. It may still be used where nothing of it is printed.

// outside is the error for such a file.
type outside struct {
	path, real string
	// by is the link or the file that leads there.
	by string
}

func (o *outside) Error() string {
	return fmt.Sprintf("%s leads outside the repository's own files, by way of %s, "+
		"so nothing of it is shown or changed; if you trust it, add --allow-path %s", o.path, o.by, o.real)
}

// bounds tells the repository's own files from the rest. Its folders have no links in their paths.
type bounds struct {
	here string
	// project is the folder of routerctl.yaml, which stands for a repository where git has none.
	project string
	// allowed are the files and folders that the user has let the repository name.
	allowed []string
	// workTrees remembers the work tree around each folder.
	workTrees sync.Map
	// folders remembers where each folder leads, since most files share theirs.
	folders sync.Map
}

func newBounds(configPath string, allowed []string) *bounds {
	b := &bounds{}
	here, _ := os.Getwd() // without it no relative path opens either
	b.here, _ = b.follow(here)
	if configPath != "" {
		b.project, _ = b.follow(filepath.Dir(configPath))
	}
	for _, path := range allowed {
		real, _ := b.follow(path)
		b.allowed = append(b.allowed, real)
	}
	return b
}

// maxLinks ends a loop of links. No system follows as many.
const maxLinks = 255

// route is where a path leads, whether or not a file is there, and the links on the way.
type route struct {
	real  string
	links []string
}

// follow returns the route of a path.
func (b *bounds) follow(path string) (real string, links []string) {
	folder, name := filepath.Split(path)
	known, found := b.folders.Load(folder)
	if !found {
		known = route{real: b.here}.through(folder)
		b.folders.Store(folder, known)
	}
	whole := known.(route).through(name)
	return whole.real, whole.links
}

// through goes on along a path, one name at a time.
func (r route) through(path string) route {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		r.real = volume + string(filepath.Separator)
		path = path[len(volume):]
	}
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		next := filepath.Join(r.real, name)
		if target, err := os.Readlink(next); err == nil && len(r.links) < maxLinks {
			r.links = append(slices.Clip(r.links), next)
			r = r.through(target)
		} else {
			r.real = next
		}
	}
	return r
}

// confine returns an error if the repository's paths or links lead from a file to one that is not its own.
func (b *bounds) confine(file File) error {
	if file.Path == Stdin {
		return nil
	}
	real, links := b.follow(file.Path)
	if slices.ContainsFunc(b.allowed, func(folder string) bool { return isWithin(folder, real) }) {
		return nil
	}
	if file.NamedBy != "" && !b.mayName(file.NamedBy, real) {
		return &outside{file.Path, real, file.NamedBy}
	}
	typed := !file.Found && file.NamedBy == ""
	for _, link := range links {
		repository := b.repositoryOf(filepath.Dir(link))
		// A link that git does not track is the user's own, like the path that they typed.
		if repository == "" || holds(repository, real) || typed && git.IsUntracked(context.Background(), link) {
			continue
		}
		return &outside{file.Path, real, "the link " + b.shown(link)}
	}
	return nil
}

// mayName reports whether a file lies in the repository of the one that names it, or in the one at hand.
func (b *bounds) mayName(namer, real string) bool {
	folder, _ := b.follow(filepath.Dir(namer))
	repository := b.repositoryOf(folder)
	switch {
	case repository != "":
	case isWithin(b.here, folder) && filepath.Dir(b.here) != b.here:
		repository = b.here
	default:
		repository = folder
	}
	return holds(repository, real) || holds(b.workTreeOf(b.here), real)
}

// repositoryOf returns the work tree or else the project around a folder, or "".
func (b *bounds) repositoryOf(folder string) string {
	if top := b.workTreeOf(folder); top != "" {
		return top
	}
	if isWithin(b.project, folder) {
		return b.project
	}
	return ""
}

// workTreeOf returns the top of the work tree around a folder, or "". A submodule is part of its parent's.
func (b *bounds) workTreeOf(folder string) string {
	if known, found := b.workTrees.Load(folder); found {
		return known.(string)
	}
	top := ""
	if parent := filepath.Dir(folder); parent != folder {
		top = b.workTreeOf(parent)
	}
	// What looks like a submodule and has no parent is a work tree of its own.
	if isTop, isSubmodule := git.IsTop(folder); isTop && (!isSubmodule || top == "") {
		top = folder
	}
	b.workTrees.Store(folder, top)
	return top
}

func (b *bounds) shown(real string) string {
	if relative, err := filepath.Rel(b.here, real); err == nil {
		return relative
	}
	return real
}

func isWithin(folder, real string) bool {
	relative, err := filepath.Rel(folder, real)
	return folder != "" && err == nil && filepath.IsLocal(relative)
}

// holds reports whether a file is one of a repository's own. Git keeps credentials under .git.
func holds(repository, real string) bool {
	relative, _ := filepath.Rel(repository, real)
	isGit := func(name string) bool { return strings.EqualFold(name, ".git") }
	return isWithin(repository, real) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), isGit)
}

// Confine refuses paths that the user typed, such as those of transcripts, if one of
// the repository's links leads outside from them or from anything in their folders.
func Confine(options Options, paths []string) error {
	configPath, err := options.findConfig()
	if err != nil {
		return err
	}
	b := newBounds(configPath, options.AllowedPaths)
	searched := map[string]bool{}
	for len(paths) > 0 {
		path := paths[0]
		if err := b.confine(File{Path: path}); err != nil {
			return err
		}
		paths = paths[1:]
		if real, _ := b.follow(path); !searched[real] && path != "" {
			searched[real] = true
			paths = append(paths, linksIn(path)...)
		}
	}
	return nil
}

// linksIn lists the links in and under a folder, less the hidden ones, which nothing reads unless they are named.
func linksIn(folder string) (links []string) {
	root := filepath.ToSlash(folder)
	// Whatever reads the folder reports what is wrong with it.
	_ = fs.WalkDir(disk{}, root, func(path string, entry fs.DirEntry, err error) error {
		isInside := err == nil && path != root
		switch {
		case !isInside:
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && entry.Type()&fs.ModeSymlink != 0:
			links = append(links, filepath.FromSlash(path))
		}
		return nil
	})
	return links
}

// OpenInProject opens a file of examples that a plan or routerctl.yaml names. Its texts may be
// sent to a model, so it must lie in the project's folder, links included, and not among the
// hidden files, where CI systems keep credentials.
func OpenInProject(project, name string) (*os.File, error) {
	refusal := fmt.Errorf("%s must be a relative path to a file inside the project, and not a hidden one", name)
	if !isVisible(filepath.FromSlash(name)) {
		return nil, refusal
	}
	b := newBounds("", nil)
	top, _ := b.follow(project)
	real, _ := b.follow(filepath.Join(top, name))
	inside, err := filepath.Rel(top, real)
	if err != nil || !isVisible(inside) {
		return nil, refusal
	}
	if info, err := os.Stat(real); err != nil {
		return nil, fmt.Errorf("%s is not a file in %s: paths start at routerctl.yaml, "+
			"or without one at the working folder", name, top)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	return os.OpenInRoot(top, inside)
}

func isVisible(path string) bool {
	isHidden := func(name string) bool { return strings.HasPrefix(name, ".") }
	names := strings.Split(filepath.ToSlash(filepath.Clean(path)), "/")
	return filepath.IsLocal(path) && !slices.ContainsFunc(names, isHidden)
}
