// Package spool holds more bytes than memory should: the newest in a buffer,
// and the rest in a temporary file that no other user can open.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// Spool is a growing run of bytes. After a failure it does nothing, reads give
// zeros, and Err says why. Only Close may be called beside another method.
type Spool struct {
	// Memory is how many bytes may be held before the file is used.
	Memory int

	tail    []byte
	flushed int64
	err     error

	mutex  sync.Mutex
	file   *os.File
	named  bool
	closed bool
}

// Len returns the number of bytes appended.
func (s *Spool) Len() int64 { return s.flushed + int64(len(s.tail)) }

// Append adds p at the end.
func (s *Spool) Append(p []byte) {
	if len(s.tail)+len(p) > s.Memory && len(s.tail) > 0 {
		if s.err == nil {
			s.err = s.flush()
		}
		s.flushed += int64(len(s.tail))
		s.tail = s.tail[:0]
	}
	s.tail = append(s.tail, p...)
}

func (s *Spool) flush() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "routerctl-")
		if err != nil {
			return err
		}
		// Without a name it cannot outlive a killed process. Windows refuses this.
		s.file, s.named = file, os.Remove(file.Name()) != nil
	}
	_, err := s.file.WriteAt(s.tail, s.flushed)
	return err
}

// split returns the parts of p, which stands at offset, that belong in the file
// and in the buffer, and the buffer from there on.
func (s *Spool) split(p []byte, offset int64) (old, recent, tail []byte) {
	inFile := min(max(s.flushed-offset, 0), int64(len(p)))
	return p[:inFile], p[inFile:], s.tail[max(offset-s.flushed, 0):]
}

// Read fills p with the bytes at offset.
func (s *Spool) Read(p []byte, offset int64) {
	old, recent, tail := s.split(p, offset)
	copy(recent, tail)
	if len(old) > 0 && s.err == nil {
		_, s.err = s.file.ReadAt(old, offset)
	}
	if s.err != nil {
		clear(p)
	}
}

// Write replaces the bytes at offset.
func (s *Spool) Write(p []byte, offset int64) {
	old, recent, tail := s.split(p, offset)
	copy(tail, recent)
	if len(old) > 0 && s.err == nil {
		_, s.err = s.file.WriteAt(old, offset)
	}
}

// Err returns the first failure.
func (s *Spool) Err() error {
	if s.err == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a writable folder with room for the input", s.err)
}

// Close removes the file.
func (s *Spool) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	again := s.closed
	if s.closed = true; again || s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
