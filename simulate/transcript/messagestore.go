package transcript

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"routerctl/simulate/transcript/internal/spool"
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
	last    []storedAt
	entries spool.Spool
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
	before := s.last[conversation]
	s.last[conversation] = storedAt{s.entries.Len(), int64(headSize + len(text))}
	user := uint64(0)
	if head.user {
		user = 1
	}
	numbers := [...]uint64{
		uint64(before.offset), uint64(before.size), uint64(head.line), uint64(head.order), head.id, head.parent, user,
	}
	encoded := make([]byte, 0, headSize)
	for _, number := range numbers {
		encoded = binary.LittleEndian.AppendUint64(encoded, number)
	}
	s.entries.Memory = storeMemory
	s.entries.Append(encoded)
	s.entries.Append(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// load returns a conversation's messages as they were added, and the text that they share.
func (s *messageStore) load(conversation int) (string, storedMessages, error) {
	var all []byte
	var messages storedMessages
	var ends []int
	for at := s.last[conversation]; at.size > 0; {
		if len(all) > maxRecord {
			return "", messages, errLongConversation
		}
		start := len(all)
		all = slices.Grow(all, int(at.size))[:start+int(at.size)]
		s.entries.Read(all[start:], at.offset)
		number := func(i int) uint64 { return binary.LittleEndian.Uint64(all[start+8*i:]) }
		at = storedAt{int64(number(0)), int64(number(1))}
		head := messageHead{int(number(2)), int64(number(3)), number(4), number(5), number(6) == 1}
		messages, ends = append(messages, storedMessage{messageHead: head}), append(ends, len(all))
	}
	if err := s.entries.Err(); err != nil {
		return "", nil, fmt.Errorf("cannot group the messages in a temporary file: %w", err)
	}
	text, start := unsafe.String(unsafe.SliceData(all), len(all)), 0
	for i, end := range ends {
		messages[i].text, start = text[start+headSize:end], end
	}
	slices.Reverse(messages)
	return text, messages, nil
}

func (s *messageStore) close() { s.entries.Close() }
