// Package journal stores the results of live calls in an append-only JSONL
// file, so that each is paid for once. Memory holds only an index of the lines.
package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// maxLine is above the largest line that a bounded reply can make, even with every byte escaped.
const maxLine = 256 << 20

// lineStart opens every line that we write, and so tells a torn line from foreign text.
const lineStart = `{"format_version":`

// file is the part of *os.File that a Journal uses.
type file interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Stat() (os.FileInfo, error)
	Truncate(size int64) error
	Sync() error
}

// Journal is an open journal. It is safe for concurrent use, also by several processes.
type Journal struct {
	path string
	// realPath is the same in every process, through whichever links it came.
	realPath string
	// lock is nil for a journal that is only read.
	lock *flock.Flock

	mu    sync.Mutex
	file  file
	index map[Key][]place
	// end is the offset after the last line read, and lines their number.
	end   int64
	lines int
	// unended: the last line read is whole but for its newline.
	unended bool
	// size is how much of the file has been looked at. It is past end if the last line is torn.
	size    int64
	damaged []int
	// foreign is the first damaged line that was never an entry.
	foreign    int
	liveModels []string
}

// place is where the entry of one attempt lies.
type place struct {
	offset          int64
	length, attempt int
}

// Read opens a journal that must exist, and never changes it.
func Read(path string) (*Journal, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return load(&Journal{path: path, file: opened})
}

// Open opens a journal to add to, and creates it if need be.
func Open(path string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	opened, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	realPath, err := filepath.EvalSymlinks(path)
	if err != nil {
		opened.Close()
		return nil, err
	}
	lockPath := realPath
	if runtime.GOOS == "windows" {
		// There a lock would also keep out our own reads and writes.
		lockPath += ".lock"
	}
	return load(&Journal{path: path, realPath: realPath, file: opened, lock: flock.New(lockPath)})
}

func load(j *Journal) (*Journal, error) {
	j.index = map[Key][]place{}
	info, err := j.file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s: a journal must be a regular file", j.path)
	}
	if err == nil {
		err = j.locked(j.catchUp)
	}
	if err == nil && len(j.index) == 0 && j.foreign > 0 {
		err = fmt.Errorf("%s:%d: not a journal: each line, ended by LF or CRLF, is a JSON object in UTF-8 with format_version, id and hash", j.path, j.foreign)
	}
	if err != nil {
		j.file.Close()
		return nil, err
	}
	return j, nil
}

// locked runs do while no other process writes.
func (j *Journal) locked(do func() error) error {
	if j.lock == nil {
		return do()
	}
	if err := j.lock.Lock(); err != nil {
		return fmt.Errorf("%s: cannot lock the journal: %w", j.path, err)
	}
	return errors.Join(do(), j.lock.Unlock())
}

// catchUp indexes the lines that were added since it last ran.
func (j *Journal) catchUp() error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	if j.size = info.Size(); j.size < j.end {
		return fmt.Errorf("%s: the journal was cut short while in use", j.path)
	}
	scanner := bufio.NewScanner(io.NewSectionReader(j.file, j.end, j.size-j.end))
	scanner.Buffer(nil, maxLine)
	scanner.Split(splitKeepingNewline)
	for scanner.Scan() {
		line := scanner.Bytes()
		ended := line[len(line)-1] == '\n'
		if !ended && isTorn(line) {
			break
		}
		if !j.unended {
			j.lines++
		}
		if err := j.indexLine(line); err != nil {
			return err
		}
		j.end += int64(len(line))
		j.unended = !ended
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w", j.path, j.lines+1, err)
	}
	return nil
}

func splitKeepingNewline(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// isTorn reports whether a line is the start of an entry whose write was cut off.
func isTorn(line []byte) bool {
	n := min(len(line), len(lineStart))
	return string(line[:n]) == lineStart[:n] &&
		errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

func (j *Journal) indexLine(line []byte) error {
	if len(bytes.TrimSpace(withoutMark(line))) == 0 {
		return nil
	}
	var entry Entry
	err := json.Unmarshal(withoutMark(line), &entry)
	switch {
	case entry.Version > Version:
		return fmt.Errorf("%s:%d: the journal has format version %d and this routerctl reads up to %d: upgrade routerctl",
			j.path, j.lines, entry.Version, Version)
	case err != nil || !entry.complete():
		j.damaged = append(j.damaged, j.lines)
		if j.foreign == 0 && !isTorn(bytes.TrimSpace(line)) {
			j.foreign = j.lines
		}
	default:
		j.index[entry.Key] = append(j.index[entry.Key], place{j.end, len(line), max(entry.Attempt, 1)})
		j.liveModels = entry.LiveModels
	}
	return nil
}

func withoutMark(line []byte) []byte { return bytes.TrimPrefix(line, []byte("\ufeff")) }

// Find returns the result for an attempt at a call. Passing failures leave gaps
// among the stored attempts, so the next stored attempt stands in for a missing
// one. Of two entries for one attempt the first counts.
func (j *Journal) Find(key Key, attempt int) (Result, bool, error) {
	at, err := j.locate(key, attempt)
	if at.length == 0 || err != nil {
		return Result{}, false, err
	}
	line := make([]byte, at.length)
	var entry Entry
	if _, err := j.file.ReadAt(line, at.offset); err != nil {
		return Result{}, false, fmt.Errorf("%s: %w", j.path, err)
	}
	if json.Unmarshal(withoutMark(line), &entry) != nil || entry.Key != key {
		return Result{}, false, fmt.Errorf("%s: the journal was rewritten while in use", j.path)
	}
	return entry.result(), true, nil
}

func (j *Journal) locate(key Key, attempt int) (place, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	best := func() (best place) {
		for _, at := range j.index[key] {
			if at.attempt >= attempt && (best.length == 0 || at.attempt < best.attempt) {
				best = at
			}
		}
		return best
	}
	if at := best(); at.length > 0 || j.lock == nil {
		return at, nil
	}
	// Another process may have paid for the call meanwhile.
	if err := j.locked(j.catchUp); err != nil {
		return place{}, err
	}
	return best(), nil
}

// Add stores entries in one write. If that fails, the file keeps what it held before.
func (j *Journal) Add(entries ...Entry) error {
	if j.lock == nil {
		return fmt.Errorf("%s: the journal is open for reading only", j.path)
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, entry := range entries {
		entry.Version = Version
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.locked(func() error { return j.write(lines.Bytes()) })
}

func (j *Journal) write(lines []byte) error {
	if err := j.catchUp(); err != nil {
		return err
	}
	// Under the lock, a torn line can only be a dead writer's.
	if j.size > j.end {
		if err := j.file.Truncate(j.end); err != nil {
			return err
		}
	}
	if j.unended {
		lines = append([]byte{'\n'}, lines...)
	}
	if _, err := j.file.WriteAt(lines, j.end); err != nil {
		return errors.Join(err, j.file.Truncate(j.end))
	}
	return j.catchUp()
}

// Empty reports whether the journal holds no entry.
func (j *Journal) Empty() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.index) == 0
}

// WasLive reports whether a model was live in the run that last added an entry.
func (j *Journal) WasLive(model string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.index) > 0 && (len(j.liveModels) == 0 || slices.Contains(j.liveModels, model))
}

// Damaged returns the numbers of the lines that are not entries, such as a
// merge's conflict marks. They are passed over and left in the file.
func (j *Journal) Damaged() []int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.damaged)
}

// Close flushes the journal to the disk and closes it.
func (j *Journal) Close() error {
	if j.lock == nil {
		return j.file.Close()
	}
	return errors.Join(j.file.Sync(), j.file.Close())
}
