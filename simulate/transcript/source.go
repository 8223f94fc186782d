package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"routerctl/simulate/transcript/internal/parquetjson"
)

const (
	chunkSize = 256 << 10
	// maxRecord is three times a message with the largest image that providers take.
	maxRecord = 64 << 20
)

var errTooLarge = errors.New("the record is larger than 64 MiB, the limit")

// source is a window on a file's text. The strings cut from it stay valid,
// unless it recycles; then they last while their chunk is held.
type source struct {
	reader io.Reader
	pipe   bool
	// arrived is the buffer behind reader. While it holds bytes, a read from a pipe does not wait.
	arrived *bufio.Reader
	// parquet is set where reader gives the rows of a Parquet file.
	parquet *parquetjson.File
	// trial is true for the start of a refused file, on which a hint is being tried.
	trial bool
	// text has been read but not taken, and starts on this line.
	text string
	line int
	// buffer ends with text, and its spare capacity takes the next read.
	buffer []byte
	// chunk is the buffer's owner, if it can be recycled.
	chunk   *chunk
	recycle bool
	done    bool
	err     error

	// While hurried, more does not read but sets starved. The cutter must then
	// take nothing, and is asked again for the next batch.
	hurried, starved bool
	// dropped is true when the start of the record being cut was let go.
	dropped bool
}

// more makes text longer, if it can.
func (s *source) more() bool {
	if s.done {
		return false
	}
	if s.hurried {
		s.starved = true
		return false
	}
	kept := len(s.text)
	if len(s.buffer) == cap(s.buffer) {
		size := max(chunkSize, 2*kept)
		if size > maxRecord/2+chunkSize {
			size = max(maxRecord, kept) + chunkSize
		}
		old := s.chunk
		if s.chunk = nil; s.recycle && size == chunkSize {
			s.chunk = newChunk()
			s.buffer = append(s.chunk.bytes[:0], s.text...)
		} else {
			s.buffer = append(make([]byte, 0, size), s.text...)
		}
		old.release()
	}
	room := s.buffer[len(s.buffer):cap(s.buffer)]
	room = room[:min(len(room), chunkSize)]
	n := 0
	for !s.done && n < len(room) && (n == 0 || !s.pipe || s.arrived.Buffered() > 0) {
		count, err := s.reader.Read(room[n:])
		n += count
		if s.done = err != nil; s.done && !errors.Is(err, io.EOF) {
			s.err = withoutPath(err)
		}
	}
	s.buffer = s.buffer[:len(s.buffer)+n]
	text := s.buffer[len(s.buffer)-kept-n:]
	s.text = unsafe.String(unsafe.SliceData(text), len(text))
	return n > 0
}

// muchMore is more for a caller that starts again from the top: doubling a long
// text keeps that linear.
func (s *source) muchMore() {
	goal := min(2*len(s.text), maxRecord)
	for s.more() && len(s.text) > chunkSize && len(s.text) <= goal {
	}
}

// has reads until text has a byte at offset i, if it can.
func (s *source) has(i int) bool {
	for i >= len(s.text) {
		if !s.more() {
			return false
		}
	}
	return true
}

// extend is has for a cutter that has scanned up to *i. Once the record is
// past the limit, it lets the scanned part go and moves *i to match.
func (s *source) extend(i *int) bool {
	if *i < len(s.text) {
		return true
	}
	if !s.hurried && (s.dropped || len(s.text) > maxRecord) {
		*i -= len(s.text)
		s.take(len(s.text))
		s.dropped = true
	}
	return s.has(*i)
}

// find returns the offset of the first c at or after i, or else the length of text.
func (s *source) find(i int, c byte) int {
	for s.extend(&i) {
		if n := strings.IndexByte(s.text[i:], c); n >= 0 {
			return i + n
		}
		i = len(s.text)
	}
	return len(s.text)
}

// skipBlank returns the offset of the first byte from i on that is not white space.
func (s *source) skipBlank(i int) int {
	for i < maxRecord && s.has(i) && strings.IndexByte(" \t\r\n", s.text[i]) >= 0 {
		i++
	}
	return i
}

// firstAfter returns the byte that skipBlank finds, or 0.
func (s *source) firstAfter(i int) byte {
	if i = s.skipBlank(i); i < len(s.text) {
		return s.text[i]
	}
	return 0
}

func (s *source) take(n int) string {
	taken := s.text[:n]
	s.text = s.text[n:]
	s.line += strings.Count(taken, "\n")
	return taken
}

// takeRecord takes n bytes as the end of the record that started on line.
func (s *source) takeRecord(line, n int) piece {
	text := s.take(n)
	if s.dropped || n > maxRecord {
		s.dropped = false
		return piece{line: line, err: errTooLarge}
	}
	return piece{line: line, text: text}
}

// failure returns, once, the error that ended the reading early.
func (s *source) failure() (piece, bool) {
	err := s.err
	if s.err = nil; err == nil {
		return piece{}, false
	}
	if errors.Is(err, errUnfinishedParquet) {
		return piece{line: s.line, err: err}, true
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("its compressed data is cut off")
	}
	return piece{line: s.line, err: fmt.Errorf("cannot read the rest of the file: %w", err)}, true
}
