package inspect

import (
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/simulate/transcript"
)

// The first filesWithExamples files each show examplesPerFile requests.
const (
	filesWithExamples = 100
	examplesPerFile   = 3
)

// files counts records by their file, which for joined calls need not be the one being read.
type files struct {
	list   []*File
	byPath map[string]*File
	// shown counts the files that have examples.
	shown int
}

func newFiles(paths []string) files {
	f := files{list: []*File{}, byPath: map[string]*File{}}
	for _, path := range paths {
		f.named(path)
	}
	return f
}

func (f *files) named(path string) *File {
	file := f.byPath[path]
	if file == nil {
		file = &File{File: strings.Clone(path)}
		f.byPath[file.File] = file
		f.list = append(f.list, file)
	}
	return file
}

func (f *files) add(record *transcript.Record, requests []request) {
	file := f.named(record.File)
	switch {
	case record.Err != nil:
		file.Unreadable++
	case record.Skipped != "":
		file.Skipped++
	}
	file.noteFormat(record.Format, len(requests) > 0)
	file.Requests += len(requests)
	for i := range requests {
		f.addExample(file, record.Line, &requests[i])
	}
}

// noteFormat lets a record without requests speak for its file only while none with them has.
func (f *File) noteFormat(format string, hasRequests bool) {
	switch {
	case format == "" || format == string(f.Format):
	case f.Requests == 0:
		f.Format = runfile.Optional(strings.Clone(format))
	case hasRequests && !slices.Contains(f.OtherFormats, format):
		f.OtherFormats = append(f.OtherFormats, strings.Clone(format))
	}
}

func (f *files) addExample(file *File, line int, r *request) {
	if len(file.Examples) == examplesPerFile || file.Examples == nil && f.shown == filesWithExamples {
		return
	}
	text := runfile.Preview(r.seen)
	if slices.ContainsFunc(file.Examples, func(e Example) bool { return e.Text == text && e.TextIn == r.textIn }) {
		return
	}
	if file.Examples == nil {
		f.shown++
	}
	file.Examples = append(file.Examples, Example{Line: line, Text: strings.Clone(text), TextIn: r.textIn})
}
