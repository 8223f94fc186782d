// Package spool holds more bytes than memory should: those lately used in
// pages, and the rest in a temporary file that no other user can open.
package spool

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
)

const pageSize = 4096

// Spool is a growing run of bytes. After a failure it writes nothing, reads give
// zeros, and Err says why. Only Close may be called beside another method.
type Spool struct {
	// Memory is how many bytes may be held before the file is used.
	Memory int

	// pages has one place for each page, which it shares with others.
	pages  []*page
	length int64
	err    error

	mutex  sync.Mutex
	file   *os.File
	closed bool
}

type page struct {
	bytes   []byte
	start   int64
	changed bool
}

// Len returns the number of bytes appended.
func (s *Spool) Len() int64 { return s.length }

// Append adds p at the end.
func (s *Spool) Append(p []byte) {
	s.Write(p, s.length)
	s.length += int64(len(p))
}

// Write replaces the bytes at offset.
func (s *Spool) Write(p []byte, offset int64) {
	for len(p) > 0 && s.err == nil {
		held := s.load(offset)
		n := copy(held.bytes[offset-held.start:], p)
		held.changed = true
		p, offset = p[n:], offset+int64(n)
	}
}

// Read fills p with the bytes at offset.
func (s *Spool) Read(p []byte, offset int64) {
	for rest := p; len(rest) > 0 && s.err == nil; {
		held := s.load(offset)
		n := copy(rest, held.bytes[offset-held.start:])
		rest, offset = rest[n:], offset+int64(n)
	}
	if s.err != nil {
		clear(p)
	}
}

// load returns the page that holds offset.
func (s *Spool) load(offset int64) *page {
	if s.pages == nil {
		s.pages = make([]*page, max(1, s.Memory/pageSize))
	}
	start, place := offset-offset%pageSize, offset/pageSize%int64(len(s.pages))
	if s.pages[place] == nil {
		s.pages[place] = &page{bytes: make([]byte, pageSize), start: start}
	}
	held := s.pages[place]
	if held.start == start {
		return held
	}
	if held.changed {
		s.err = s.save(held)
	}
	held.start, held.changed = start, false
	if s.err == nil && start < s.length {
		_, s.err = s.file.ReadAt(held.bytes, start)
	}
	return held
}

func (s *Spool) save(held *page) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	if s.file == nil {
		file, err := TemporaryFile()
		if err != nil {
			return err
		}
		s.file = file
	}
	_, err := s.file.WriteAt(held.bytes, held.start)
	return err
}

// Err returns the first failure.
func (s *Spool) Err() error {
	if s.err == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a writable folder with room for the input", s.err)
}

// Close removes the file.
func (s *Spool) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed {
		Discard(s.file)
	}
	s.closed = true
}

// TemporaryFile has no name, where the system allows that, so that no way of ending leaves users' text behind.
func TemporaryFile() (*os.File, error) {
	file, err := os.CreateTemp("", "routerctl-")
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses; there Discard removes it
	}
	return file, err
}

// Discard ends a TemporaryFile, of which nothing more is needed. It may be nil.
func Discard(file *os.File) {
	if file != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
