package workspace

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"routerctl/internal/config"
	"routerctl/internal/diff"
	"routerctl/plan"
)

// File is a file that may hold a plan.
type File struct {
	Path string
	// Found: a folder or a glob gave it, so it is passed over unless it is plainly a plan.
	Found bool
	// NamedBy is the repository's file that gave the path. It is empty if the user did.
	NamedBy string
}

func namedBy(namer string, files []File) []File {
	for i := range files {
		files[i].NamedBy = namer
	}
	return files
}

// tree finds, groups and loads plans in a file system: the disk, or a repository's listing.
type tree struct {
	files fs.FS
	read  func(File) (plan.Source, error)
	// identity is the same for every spelling of a path.
	identity func(path string) string
	// spell turns a path with slashes into one as the tree's users write it.
	spell func(path string) string
	// ignored lists what a search of a folder passes over, spelt so.
	ignored func(folder string) map[string]bool
	// flink names the profile that the user chose, if any.
	flink string
}

func readSource(files fs.FS, path, name string) (plan.Source, error) {
	file, err := files.Open(path)
	if err != nil {
		return plan.Source{}, err
	}
	defer file.Close()
	return plan.ReadSource(name, file)
}

// find lists the files that paths name, and the YAML and JSON files in the folders.
func (t *tree) find(paths ...string) ([]File, error) {
	var files []File
	for _, name := range paths {
		info, err := fs.Stat(t.files, name)
		if name == Stdin || err != nil || !info.IsDir() {
			files = append(files, File{Path: name})
			continue
		}
		found, err := t.search(name)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (t *tree) search(folder string) (files []File, err error) {
	root := path.Clean(filepath.ToSlash(folder))
	// A build copies plans into folders such as target/, where they go stale.
	ignored := t.ignored(t.spell(root))
	err = fs.WalkDir(t.files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == root {
			return err
		}
		isIgnored := ignored[t.spell(name)]
		switch {
		case entry.IsDir() && (isIgnored || isPassedOver(entry.Name())):
			return fs.SkipDir
		case !isIgnored && t.mayHoldPlan(name, entry.Type()):
			files = append(files, File{Path: t.spell(name), Found: true})
		}
		return nil
	})
	return files, err
}

func isPassedOver(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "node_modules"
}

func (t *tree) mayHoldPlan(name string, kind fs.FileMode) bool {
	extension := strings.ToLower(path.Ext(name))
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, extension) || path.Base(name) == config.FileName {
		return false
	}
	if kind&fs.ModeSymlink != 0 {
		info, err := fs.Stat(t.files, name)
		return err == nil && info.Mode().IsRegular()
	}
	return kind.IsRegular()
}

// match lists the files of an entry: a file, a folder or a glob. It reports whether anything fits it.
func (t *tree) match(entry string) (files []File, exists bool, err error) {
	if _, err := fs.Stat(t.files, entry); err == nil {
		files, err = t.find(entry)
		return files, true, err
	}
	matches := t.glob(filepath.ToSlash(entry))
	files, err = t.find(matches...)
	for i := range files {
		files[i].Found = true
	}
	return files, len(matches) > 0, err
}

// glob lists the paths that fit a pattern. One with ** fits only what a search of its folder finds.
func (t *tree) glob(pattern string) (matches []string) {
	folder, rest := doublestar.SplitPattern(pattern)
	if !strings.Contains(rest, "**") {
		names, _ := doublestar.Glob(below{t.files, folder}, rest) // a bad pattern fits nothing
		for _, name := range names {
			matches = append(matches, t.spell(path.Join(folder, name)))
		}
		return matches
	}
	// The library would take the ** of **.yaml for a single star.
	if before, after, _ := strings.Cut(rest, "**"); after != "" && after[0] != '/' {
		rest = before + "**/*" + after
	}
	files, _ := t.search(folder)
	for _, file := range files {
		inFolder, _ := filepath.Rel(folder, file.Path)
		if fits, _ := doublestar.Match(rest, filepath.ToSlash(inFolder)); fits {
			matches = append(matches, file.Path)
		}
	}
	return matches
}

// below is fs.Sub for a folder that may be absolute, or lie above the working one.
type below struct {
	files  fs.FS
	folder string
}

func (b below) Open(name string) (fs.File, error) { return b.files.Open(path.Join(b.folder, name)) }

func (b below) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(b.files, path.Join(b.folder, name))
}

func (b below) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(b.files, path.Join(b.folder, name))
}

func (t *tree) distinct(files []File) []File {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file File) bool {
		identity := t.identity(file.Path)
		repeated := seen[identity]
		seen[identity] = true
		return repeated
	})
}

// group makes a job of each file. One that is a member of configured jobs brings those in instead.
func (t *tree) group(files []File, configured [][]File) (jobs [][]File) {
	jobsOf := map[string][]int{}
	for i, job := range configured {
		for _, file := range job {
			identity := t.identity(file.Path)
			jobsOf[identity] = append(jobsOf[identity], i)
		}
	}
	taken := make([]bool, len(configured))
	for _, file := range t.distinct(slices.Clone(files)) {
		memberOf := jobsOf[t.identity(file.Path)]
		if memberOf == nil {
			jobs = append(jobs, []File{file})
		}
		for _, i := range memberOf {
			if !taken[i] {
				jobs = append(jobs, slices.Clone(configured[i]))
			}
			taken[i] = true
		}
	}
	return jobs
}

// load reads files as one job, less those that are gone and the found ones that are no plans.
func (t *tree) load(files []File) (version diff.Version, err error) {
	var sources []plan.Source
	for _, file := range files {
		source, err := t.read(file)
		if errors.Is(err, errGone) {
			continue
		} else if err != nil {
			return version, err
		}
		if file.Found {
			alone := t.parse(source)
			if !alone.Files[0].IsPlan() {
				continue
			}
			if len(files) == 1 {
				return diff.Version{Paths: []string{file.Path}, Job: alone}, nil
			}
		}
		sources = append(sources, source)
		version.Paths = append(version.Paths, file.Path)
	}
	version.Job = t.parse(sources...)
	return version, nil
}

// parse gives a job the chosen profile, so that prices, scores and diffs agree on its default models.
func (t *tree) parse(sources ...plan.Source) *plan.Job {
	job := plan.Parse(sources...)
	if t.flink == "" {
		return job
	}
	if profile, err := plan.ProfileNamed(t.flink); err == nil {
		job.ChooseProfile(profile)
	}
	return job
}
