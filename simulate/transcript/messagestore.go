package transcript

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"unsafe"
)

// storeMemory is how much of a file's messages is kept in memory. The rest waits in a temporary file.
const storeMemory = 8 << 20

const unordered = math.MinInt64

var errLongConversation = errors.New("the conversation is larger than 64 MiB, the limit")

// messageHead is what grouping needs to know of a message.
type messageHead struct {
	line  int
	order int64
	// id and parent are hashes, or 0.
	id, parent uint64
	user       bool
}

type storedMessage struct {
	messageHead
	text string
}

type storedMessages []storedMessage

func (s storedMessages) firstLine() int {
	if len(s) == 0 {
		return 0
	}
	first := s[0].line
	for _, m := range s {
		first = min(first, m.line)
	}
	return first
}

// messageStore keeps messages by conversation. Each entry points to the one
// before it in its conversation, so that memory holds only where the last is.
type messageStore struct {
	last []storedAt
	// file holds the first flushed bytes, and tail the rest.
	file    *os.File
	flushed int64
	tail    []byte
	err     error
}

// storedAt is where a message's head and text are. Its size is 0 if there is none.
type storedAt struct{ offset, size int64 }

// headSize is the seven numbers before a message's text.
const headSize = 7 * 8

func (s *messageStore) conversations() int { return len(s.last) }

// open starts a conversation, and returns its number.
func (s *messageStore) open() int {
	s.last = append(s.last, storedAt{})
	return len(s.last) - 1
}

// add keeps a failure for load to report.
func (s *messageStore) add(conversation int, head messageHead, text string) {
	if len(s.tail)+len(text) > storeMemory {
		s.flush()
	}
	before := s.last[conversation]
	s.last[conversation] = storedAt{s.flushed + int64(len(s.tail)), int64(headSize + len(text))}
	user := uint64(0)
	if head.user {
		user = 1
	}
	numbers := [...]uint64{
		uint64(before.offset), uint64(before.size), uint64(head.line), uint64(head.order), head.id, head.parent, user,
	}
	for _, number := range numbers {
		s.tail = binary.LittleEndian.AppendUint64(s.tail, number)
	}
	s.tail = append(s.tail, text...)
}

func (s *messageStore) flush() {
	if s.file == nil && s.err == nil {
		s.file, s.err = temporaryFile()
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.tail)
	}
	s.flushed += int64(len(s.tail))
	s.tail = s.tail[:0]
}

// load returns a conversation's messages as they were added, and the text that they share.
func (s *messageStore) load(conversation int) (string, storedMessages, error) {
	var all []byte
	var messages storedMessages
	var ends []int
	for at := s.last[conversation]; at.size > 0 && s.err == nil; {
		if len(all) > maxRecord {
			return "", messages, errLongConversation
		}
		start := len(all)
		all = slices.Grow(all, int(at.size))[:start+int(at.size)]
		if at.offset >= s.flushed {
			copy(all[start:], s.tail[at.offset-s.flushed:])
		} else {
			_, s.err = s.file.ReadAt(all[start:], at.offset)
		}
		number := func(i int) uint64 { return binary.LittleEndian.Uint64(all[start+8*i:]) }
		at = storedAt{int64(number(0)), int64(number(1))}
		head := messageHead{int(number(2)), int64(number(3)), number(4), number(5), number(6) == 1}
		messages, ends = append(messages, storedMessage{messageHead: head}), append(ends, len(all))
	}
	if s.err != nil {
		return "", nil, fmt.Errorf("cannot group the messages in a temporary file; "+
			"set TMPDIR to a folder with room: %w", s.err)
	}
	text, start := unsafe.String(unsafe.SliceData(all), len(all)), 0
	for i, end := range ends {
		messages[i].text, start = text[start+headSize:end], end
	}
	slices.Reverse(messages)
	return text, messages, nil
}

func (s *messageStore) close() {
	discard(s.file)
	s.file, s.tail = nil, nil
}

// temporaryFile has no name, where the system allows that, so that no way of ending leaves users' text behind.
func temporaryFile() (*os.File, error) {
	file, err := os.CreateTemp("", "routerctl-")
	if err == nil {
		_ = os.Remove(file.Name()) // else discard removes it
	}
	return file, err
}

// discard ends a temporaryFile, of which nothing more is needed.
func discard(file *os.File) {
	if file != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
