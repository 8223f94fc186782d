package runfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"routerctl/plan"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above any decision line, which holds only the start of each text.
const maxLine = 64 << 20

// Files are the shards in some run files. A file may hold several, one after another.
type Files struct {
	shards []*shard
	opened []*os.File
	// spooled are the copies of inputs that cannot be read twice.
	spooled []string
}

// shard is the decision lines before one run line.
type shard struct {
	name string
	// line is the number of the last line read.
	line    int
	run     Run
	section *io.SectionReader
	lines   *bufio.Scanner
	head    *Decision
}

// Open finds the shards in run files. The path "-" is stdin.
func Open(paths []string, stdin io.Reader) (*Files, error) {
	files := &Files{}
	for _, path := range paths {
		file, err := files.open(path, stdin)
		if err == nil {
			err = files.index(path, file)
		}
		if err != nil {
			files.Close()
			return nil, err
		}
	}
	return files, nil
}

func (f *Files) open(path string, stream io.Reader) (*os.File, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		f.opened = append(f.opened, file)
		switch info, err := file.Stat(); {
		case err != nil:
			return nil, err
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder: name the run files in it", path)
		case info.Mode().IsRegular() && startsAsWritten(file):
			return file, nil
		}
		stream = file
	}
	spool, err := os.CreateTemp("", "routerctl-run-")
	if err != nil {
		return nil, err
	}
	f.opened, f.spooled = append(f.opened, spool), append(f.spooled, spool.Name())
	_, err = io.Copy(spool, transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	return spool, err
}

// startsAsWritten reports whether a file can be read in place. One that a shell
// has recoded, as PowerShell's > does, is copied like a pipe.
func startsAsWritten(file *os.File) bool {
	var first [1]byte
	_, err := file.ReadAt(first[:], 0)
	return err != nil || first[0] == '{'
}

// Close closes the files, and removes the copies of pipes.
func (f *Files) Close() {
	for _, file := range f.opened {
		file.Close()
	}
	for _, name := range f.spooled {
		os.Remove(name)
	}
}

func newLineScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	return lines
}

func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

// index finds the run lines of a file, and so its shards.
func (f *Files) index(name string, file *os.File) error {
	var start, offset, next int64
	lines := newLineScanner(io.NewSectionReader(file, 0, 1<<62))
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, token, err := bufio.ScanLines(data, atEOF)
		next += int64(advance)
		return advance, token, err
	})
	var number, startLine int
	// open says that decisions have come since the last run line, and found that there was one.
	var open, found bool
	for ; lines.Scan(); offset = next {
		number++
		line := trimLine(lines.Bytes())
		open = open || len(line) > 0
		var kind struct {
			Type          string `json:"type"`
			FormatVersion int    `json:"format_version"`
		}
		if !bytes.Contains(line, []byte(`"run"`)) || json.Unmarshal(line, &kind) != nil || kind.Type != "run" {
			continue
		}
		if kind.FormatVersion > FormatVersion {
			return fmt.Errorf("%s:%d: a newer routerctl wrote this run (format version %d; this one reads up to %d)",
				name, number, kind.FormatVersion, FormatVersion)
		}
		s := &shard{name: name, line: startLine, section: io.NewSectionReader(file, start, offset-start)}
		if err := json.Unmarshal(line, &s.run); err != nil {
			return fmt.Errorf("%s:%d: damaged run line: %w", name, number, err)
		}
		f.shards = append(f.shards, s)
		start, startLine = next, number
		open, found = false, true
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", name, number+1, err)
	}
	if open || !found {
		return fmt.Errorf(`%s:%d: the file does not end with a "run" line: `+
			`it is cut off, or was not written by simulate --format jsonl`, name, max(1, number))
	}
	return nil
}

// advance reads the shard's next decision into head, which is nil after the last.
func (s *shard) advance() error {
	s.head = nil
	for s.lines.Scan() {
		s.line++
		line := trimLine(s.lines.Bytes())
		if len(line) == 0 {
			continue
		}
		s.head = new(Decision)
		err := json.Unmarshal(line, s.head)
		if err == nil && s.head.Type != "decision" {
			err = errors.New(`its "type" is not "decision"`)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: not a decision line: %w", s.name, s.line, err)
		}
		return nil
	}
	return s.lines.Err()
}

// Each visits the decisions of all shards in the order of the input that they came from.
func (f *Files) Each(visit func(*Decision) error) error {
	seen := make([]int, len(f.shards))
	for _, s := range f.shards {
		s.lines = newLineScanner(s.section)
		if err := s.advance(); err != nil {
			return err
		}
	}
	for {
		first := -1
		for i, s := range f.shards {
			if s.head != nil && (first < 0 || s.head.precedes(f.shards[first].head)) {
				first = i
			}
		}
		if first < 0 {
			break
		}
		seen[first]++
		if err := errors.Join(visit(f.shards[first].head), f.shards[first].advance()); err != nil {
			return err
		}
	}
	for i, s := range f.shards {
		if seen[i] != s.run.Requests {
			return fmt.Errorf("%s: the run line counts %d decisions, but %d stand before it",
				s.name, s.run.Requests, seen[i])
		}
	}
	return nil
}

func (d *Decision) precedes(other *Decision) bool {
	return cmp.Or(d.compare(other.Place), cmp.Compare(d.Turn, other.Turn)) < 0
}

// Strategy returns the strategy that made the decisions.
func (f *Files) Strategy() plan.StrategyType { return f.shards[0].run.Strategy }
