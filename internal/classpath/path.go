// Package classpath finds Java and Python classes and reads what Flink would
// ask of them. It needs no JVM or interpreter, and runs nothing.
package classpath

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxFileSize bounds a class file or a Python module. The largest generated
// classes in common libraries have about 2 MB.
const maxFileSize = 16 << 20

// Path is an ordered list of archives and folders. A nil Path is empty.
type Path struct {
	roots []*root
}

// root is one archive or folder.
type root struct {
	name    string
	archive *zip.Reader
	entries map[string]*zip.File
	// file is nil for a folder, and for an archive inside another.
	file io.Closer
	// multiRelease marks a jar whose classes under META-INF/versions count.
	multiRelease bool
	// libraries holds the jars inside a job's jar, once they are needed.
	libraries func() ([]*root, error)
	// refuses, if set, picks the files of a folder that count as absent.
	refuses func(path string) bool
}

// Open opens jars, folders, and every jar of a folder written as "dir/*". It
// follows a jar's Class-Path, as Java does. Without entries it returns nil.
func Open(entries []string) (*Path, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	p, seen := &Path{}, map[string]bool{}
	for _, entry := range entries {
		names, err := expand(entry)
		for i := 0; err == nil && i < len(names); i++ {
			err = p.add(names[i], seen)
		}
		if err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// Location returns the file or folder that an entry names: for "dir/*", dir.
func Location(entry string) string {
	if last := filepath.Base(entry); last == "*" || last == "*.jar" {
		return filepath.Dir(entry)
	}
	return entry
}

func expand(entry string) ([]string, error) {
	dir := Location(entry)
	if dir == entry {
		return []string{entry}, nil
	}
	files, err := os.ReadDir(dir)
	var jars []string
	for _, file := range files {
		if !file.IsDir() && strings.EqualFold(filepath.Ext(file.Name()), ".jar") {
			jars = append(jars, filepath.Join(dir, file.Name()))
		}
	}
	return jars, err
}

func (p *Path) add(name string, seen map[string]bool) error {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", name)
	} else if err != nil {
		return err
	}
	real, err := filepath.EvalSymlinks(name)
	if err != nil || seen[real] {
		return err
	}
	seen[real] = true
	r := &root{name: name}
	if info.IsDir() {
		p.roots = append(p.roots, r)
		return nil
	}
	if extension := filepath.Ext(name); !info.Mode().IsRegular() || extension == ".class" || extension == ".py" {
		return fmt.Errorf("%s is not an archive or a folder: give the folder that holds the top package", name)
	}
	file, err := zip.OpenReader(name)
	if err != nil {
		return fmt.Errorf("%s is damaged, or is not a jar: %w", name, err)
	}
	r.file = file
	p.roots = append(p.roots, r)
	manifest, err := r.index(&file.Reader)
	if err != nil {
		return err
	}
	for _, linked := range manifestClassPath(manifest) {
		if !filepath.IsAbs(linked) {
			linked = filepath.Join(filepath.Dir(name), linked)
		}
		// Java passes over a link that it cannot open.
		_ = p.add(linked, seen)
	}
	return nil
}

// index makes the root an archive's, and returns its manifest.
func (r *root) index(archive *zip.Reader) (manifest string, err error) {
	r.archive = archive
	r.entries = make(map[string]*zip.File, len(archive.File))
	for _, file := range archive.File {
		r.entries[file.Name] = file
	}
	content, err := r.read("META-INF/MANIFEST.MF")
	manifest = string(content)
	r.multiRelease = strings.EqualFold(mainAttribute(manifest, "Multi-Release"), "true")
	return manifest, err
}

// mainAttribute returns a value of a manifest's first section, or "".
func mainAttribute(manifest, wanted string) string {
	unfolded := strings.ReplaceAll(strings.ReplaceAll(manifest, "\r\n", "\n"), "\n ", "")
	main, _, _ := strings.Cut(unfolded, "\n\n")
	for line := range strings.Lines(main) {
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, wanted) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func manifestClassPath(manifest string) []string {
	var paths []string
	for field := range strings.FieldsSeq(mainAttribute(manifest, "Class-Path")) {
		link, err := url.Parse(field)
		if err == nil && link.Host == "" && !strings.HasPrefix(link.Path, "//") {
			paths = append(paths, filepath.FromSlash(link.Path))
		}
	}
	return paths
}

// Close releases the archives.
func (p *Path) Close() {
	for _, r := range p.all() {
		if r.file != nil {
			r.file.Close()
		}
	}
}

// Entries lists the archives and folders in search order, as absolute paths.
func (p *Path) Entries() []string {
	var entries []string
	for _, r := range p.all() {
		if absolute, err := filepath.Abs(r.name); err == nil {
			entries = append(entries, absolute)
		}
	}
	return entries
}

// Only returns a view of the archives, folders and files that keep accepts, or of all
// if it is nil. The view is not to be closed.
func (p *Path) Only(keep func(path string) bool) *Path {
	if keep == nil {
		return p
	}
	view := &Path{}
	for _, r := range p.all() {
		if keep(r.name) {
			limited := *r
			limited.refuses = func(path string) bool { return !keep(path) }
			view.roots = append(view.roots, &limited)
		}
	}
	return view
}

// holds reports whether a name leads to a place in a folder that may be read.
func (r *root) holds(name string) bool {
	return r.archive == nil && filepath.IsLocal(name) && (r.refuses == nil || !r.refuses(r.place(name)))
}

func (p *Path) all() []*root {
	if p == nil {
		return nil
	}
	return p.roots
}

// find returns the first of the named files in the first root that has one,
// and where it lies. The content is nil if there is none.
func (p *Path) find(names ...string) (content []byte, where string, err error) {
	for _, r := range p.all() {
		for _, name := range names {
			if content, err = r.read(name); content != nil || err != nil {
				return content, r.place(name), err
			}
		}
	}
	return nil, "", nil
}

func (r *root) place(name string) string {
	if r.archive != nil {
		return r.name + "!/" + name
	}
	return filepath.Join(r.name, filepath.FromSlash(name))
}

// read returns a file's content, or nil if there is no such file.
func (r *root) read(name string) ([]byte, error) {
	file, err := r.open(name)
	if file == nil && err == nil {
		return nil, nil
	}
	var content []byte
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read: %w", r.place(name), err)
	case len(content) > maxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", r.place(name), maxFileSize>>20)
	}
	return content, nil
}

func (r *root) open(name string) (io.ReadCloser, error) {
	if entry := r.entries[name]; entry != nil {
		return entry.Open()
	}
	if r.holds(name) {
		if info, err := os.Stat(r.place(name)); err == nil && info.Mode().IsRegular() {
			return os.Open(r.place(name))
		}
	}
	return nil, nil
}

// list returns the names of the files in one folder of every root.
func (p *Path) list(dir string) []string {
	var names []string
	for _, r := range p.all() {
		if r.archive != nil {
			for _, file := range r.archive.File {
				if name, ok := strings.CutPrefix(file.Name, dir); ok && !strings.Contains(name, "/") {
					names = append(names, name)
				}
			}
		} else if r.holds(path.Clean(dir)) {
			files, _ := os.ReadDir(r.place(dir))
			for _, file := range files {
				names = append(names, file.Name())
			}
		}
	}
	return names
}

// maxWalk bounds the search of a folder for a hint: the folder may be a whole home.
const maxWalk = 20_000

// elsewhere returns the path of some file of that base name, or "".
func (p *Path) elsewhere(base string) string {
	for _, r := range p.all() {
		if r.archive != nil {
			for _, file := range r.archive.File {
				if strings.HasSuffix(file.Name, base) && path.Base(file.Name) == base {
					return file.Name
				}
			}
			continue
		}
		found, visited := "", 0
		_ = fs.WalkDir(os.DirFS(r.name), ".", func(name string, _ fs.DirEntry, _ error) error {
			if path.Base(name) == base {
				found = name
			}
			if visited++; found != "" || visited > maxWalk {
				return fs.SkipAll
			}
			return nil
		})
		if found != "" {
			return found
		}
	}
	return ""
}
