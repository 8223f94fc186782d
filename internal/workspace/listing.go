package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"routerctl/plan"
)

// errGone is the error for a listed file without content: a deleted one, or a link that leads to no file.
var errGone = fmt.Errorf("%w there", fs.ErrNotExist)

// listing is the file system of the files that git lists, by their paths in the repository.
type listing struct {
	content func(path string) ([]byte, error)
	// entries holds every file and folder, and inside those of each folder.
	entries map[string]entry
	inside  map[string][]fs.DirEntry
}

// newListed returns the tree of some files, where name gives each its name in positions.
func newListed(files []string, content func(path string) ([]byte, error), name func(path string) string) *tree {
	l := &listing{
		content: content,
		entries: map[string]entry{".": {name: ".", isDir: true}},
		inside:  map[string][]fs.DirEntry{},
	}
	for _, file := range files {
		l.add(file, false)
	}
	same := func(path string) string { return path }
	return &tree{
		files:    l,
		read:     func(file File) (plan.Source, error) { return readSource(l, file.Path, name(file.Path)) },
		identity: same,
		spell:    same,
		ignored:  func(string) map[string]bool { return nil },
	}
}

func (l *listing) add(name string, isDir bool) {
	if _, known := l.entries[name]; known {
		return
	}
	folder := path.Dir(name)
	l.entries[name] = entry{name: path.Base(name), isDir: isDir}
	l.inside[folder] = append(l.inside[folder], fs.FileInfoToDirEntry(l.entries[name]))
	l.add(folder, true)
}

func (l *listing) Stat(name string) (fs.FileInfo, error) {
	if found, listed := l.entries[name]; listed {
		return found, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

func (l *listing) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := l.Stat(name); err != nil {
		return nil, err
	}
	byName := func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
	return slices.SortedFunc(slices.Values(l.inside[name]), byName), nil
}

func (l *listing) Open(name string) (fs.File, error) {
	data, err := l.content(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	return listedFile{bytes.NewReader(data), l.entries[name]}, nil
}

type listedFile struct {
	*bytes.Reader
	entry entry
}

func (f listedFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (listedFile) Close() error                 { return nil }

// entry is all that a listing knows of a file or folder.
type entry struct {
	name  string
	isDir bool
}

func (e entry) Name() string     { return e.name }
func (e entry) IsDir() bool      { return e.isDir }
func (entry) Size() int64        { return 0 }
func (entry) ModTime() time.Time { return time.Time{} }
func (entry) Sys() any           { return nil }

func (e entry) Mode() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}
