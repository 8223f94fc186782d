package classpath

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

const (
	versionsFolder = "META-INF/versions/"
	// firstVersioned is the first Java that reads versionsFolder.
	firstVersioned = 9
	// maxLibraries bounds the jars inside one jar, which are read into memory.
	// Flink's whole distribution has about 200 MB.
	maxLibraries = 512 << 20
)

// OpenJob is Open for a job's code: as in Flink, the lib/*.jar inside a jar count too.
func OpenJob(entries []string) (*Path, error) {
	p, err := Open(entries)
	for _, r := range p.all() {
		if r.archive != nil {
			r.libraries = sync.OnceValues(r.openLibraries)
		}
	}
	return p, err
}

func (r *root) openLibraries() ([]*root, error) {
	var libraries []*root
	room := uint64(maxLibraries)
	for _, entry := range r.archive.File {
		if !strings.HasPrefix(entry.Name, "lib/") || !strings.HasSuffix(entry.Name, ".jar") {
			continue
		}
		if entry.UncompressedSize64 > room {
			return nil, fmt.Errorf("the jars inside %s are larger than the limit of %d MB",
				r.name, maxLibraries>>20)
		}
		room -= entry.UncompressedSize64
		library := &root{name: r.place(entry.Name)}
		if err := library.openInside(entry); err != nil {
			return nil, fmt.Errorf("%s is damaged, or is not a jar: %w", library.name, err)
		}
		libraries = append(libraries, library)
	}
	return libraries, nil
}

func (r *root) openInside(entry *zip.File) error {
	file, err := entry.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content := make([]byte, entry.UncompressedSize64)
	if _, err := io.ReadFull(file, content); err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	_, err = r.index(archive)
	return err
}

// findVersioned is find for a class file, as a Flink job on that JDK looks for it.
func (p *Path) findVersioned(name string, jdk int) (content []byte, where string, err error) {
	for _, r := range p.all() {
		content, where, err = r.findVersioned(name, jdk)
		if content != nil || err != nil {
			return content, where, err
		}
	}
	return nil, "", nil
}

func (r *root) findVersioned(name string, jdk int) (content []byte, where string, err error) {
	entry := r.versionedEntry(name, jdk)
	content, err = r.read(entry)
	if content != nil || err != nil || r.libraries == nil {
		return content, r.place(entry), err
	}
	libraries, err := r.libraries()
	if err != nil {
		return nil, "", err
	}
	inside := Path{roots: libraries}
	return inside.findVersioned(name, jdk)
}

// versionedEntry returns the newest form of a file that the JDK may use.
func (r *root) versionedEntry(name string, jdk int) string {
	for version := jdk; r.multiRelease && version >= firstVersioned; version-- {
		entry := versionsFolder + strconv.Itoa(version) + "/" + name
		if r.entries[entry] != nil {
			return entry
		}
	}
	return name
}
