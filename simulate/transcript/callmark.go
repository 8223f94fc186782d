package transcript

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"routerctl/simulate"
)

// origin is what a log says of a call's identity. Any part may be missing.
type origin struct {
	id, trace, session string
	// nested is true for spans and observations, which may have a parent.
	nested bool
	parent string
	// response is the provider's id of the reply, and follows that of a stored
	// reply which this call continues.
	response, follows string
	start, end        time.Time
}

// fate is what became of a mark.
type fate uint8

const (
	// asRecord makes a record.
	asRecord fate = iota
	// asCopy repeats the call at its home.
	asCopy
	// asRound continues the request at its home.
	asRound
	// asLink is a span that is no call. It only ties a child to its ancestors.
	asLink
)

// textRank says how much of a call's messages a copy has.
type textRank uint8

const (
	textUnreadable textRank = iota
	textAbsent
	textCut
	textWhole
)

// mark is all that joining needs of a logged record. Texts are hashes, and 0 for
// none; other marks are indexes. It is spooled as its bytes, so holds no pointer.
type mark struct {
	// offset and size place the record in the store.
	offset int64
	size   int32
	index  int32

	self, parent, trace, session, response, follows uint64
	// start and end are in microseconds.
	start, end    int64
	input, output int32
	wording

	fate fate
	// isCall is false for a skipped record, and for one that is no logged call.
	isCall, nested bool
	// continues is true if an earlier record belongs to the same conversation.
	continues bool
	// crowded is true if it could not be compared with all that share a key with it.
	crowded bool

	home int32
	// next leads round a ring of all the marks that make one record.
	next int32
	// textAt and usageAt are the copies that have this call's messages and tokens.
	textAt, usageAt int32
	// reached is the depth of a request's last round so far.
	reached int32
	// shown is the call whose record stands in this one's place, and shownStart its start.
	shown      int32
	shownStart int64
}

// wording is what a call's messages show of the request that it belongs to.
type wording struct {
	// asked is the last user message, and history all of them.
	asked, history uint64
	// opening is the id of the first tool call after the last user message.
	opening uint64
	// depth counts the runs of tool results since then. It is 0 unless they end the messages.
	depth int32
	rank  textRank
	// final is true if the reply is known to call no tool.
	final bool
}

// hashKey returns 0 for no text, and nothing else does.
func hashKey(text string) uint64 {
	if text == "" {
		return 0
	}
	return hashID(text) | 1
}

// combine makes a key of two, of which only the first must be there.
func combine(needed, other uint64) uint64 {
	if needed == 0 {
		return 0
	}
	return maphash.Comparable(idSeed(), [2]uint64{needed, other}) | 1
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func (o *origin) mark() mark {
	trace := hashKey(o.trace)
	return mark{
		self: combine(hashKey(o.id), trace), parent: combine(hashKey(o.parent), trace),
		trace: trace, session: hashKey(o.session), nested: o.nested,
		response: hashKey(o.response), follows: hashKey(o.follows),
		start: micros(o.start), end: max(micros(o.start), micros(o.end)),
	}
}

func markOf(record *Record) mark {
	var m mark
	if record.origin != nil {
		m = record.origin.mark()
		m.isCall = record.Skipped == ""
	} else if len(record.Requests) > 0 {
		m.session = hashKey(record.Requests[0].Conversation)
	}
	if len(record.Requests) == 0 {
		return m
	}
	request := &record.Requests[0]
	m.wording = wordingOf(request)
	if request.Recorded != nil && request.Recorded.Usage != nil {
		used := request.Recorded.Usage
		m.input, m.output = int32(min(used.Input, maxTokens)), int32(min(used.Output, maxTokens))
	}
	return m
}

func wordingOf(request *simulate.Request) wording {
	w := wording{rank: textWhole}
	for _, message := range request.Messages {
		if message.Role == simulate.User {
			w.asked = hashID(message.Text()) | 1
			w.history = combine(w.asked, w.history)
		}
	}
	switch {
	case len(request.Messages) == 0:
		return wording{rank: textAbsent}
	case request.Lost != nil && request.Lost.Newest != "":
		return wording{rank: textCut}
	case request.LastUserMessage().Cut != "":
		w.rank = textCut
	}
	since := sinceUser(request.Messages)
	if w.depth = int32(len(resultEnds(since))); w.depth > 0 {
		w.opening, _ = firstToolCall(since)
	} else if recorded := request.Recorded; recorded != nil && recorded.Reply.Role != "" {
		id, calls := firstToolCall([]simulate.Message{recorded.Reply})
		w.opening = id
		w.final = !calls && recorded.Reply.Text() != "" && recorded.FinishReason != "tool_calls"
	}
	return w
}

// sinceUser returns the messages after the last user message, or all if there is none.
func sinceUser(messages []simulate.Message) []simulate.Message {
	for i, message := range slices.Backward(messages) {
		if message.Role == simulate.User {
			return messages[i+1:]
		}
	}
	return messages
}

// resultEnds returns where each run of tool results ends, or nothing if the
// assistant spoke after the last.
func resultEnds(messages []simulate.Message) []int {
	var ends []int
	inRun := false
	for i, message := range messages {
		switch {
		case message.Role == simulate.Assistant:
			inRun = false
		case inRun:
			ends[len(ends)-1] = i + 1
		case message.Role == simulate.Tool:
			ends, inRun = append(ends, i+1), true
		}
	}
	if !inRun {
		return nil
	}
	return ends
}

func firstToolCall(messages []simulate.Message) (id uint64, found bool) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			if block.Type == simulate.ToolCallBlock {
				return hashKey(block.Tool.CallID), true
			}
		}
	}
	return 0, false
}

// standing reports whether m is a call that nothing has absorbed.
func (m *mark) standing() bool { return m.isCall && m.fate == asRecord }

func (m *mark) hasUsage() bool { return m.input > 0 || m.output > 0 }

func (m *mark) sameUsage(other *mark) bool {
	return m.hasUsage() && m.input == other.input && m.output == other.output
}

func (m *mark) sameText(other *mark) bool {
	return m.rank == textWhole && other.rank == textWhole && !m.otherText(other)
}

func (m *mark) otherText(other *mark) bool {
	return m.rank == textWhole && other.rank == textWhole &&
		(m.asked != other.asked || m.depth != other.depth)
}

func (m *mark) otherResponse(other *mark) bool {
	return m.response != 0 && other.response != 0 && m.response != other.response
}

// simultaneous reports whether the middle of one call lies within the other, or
// either has no time. Calls that follow each other closely may touch, but not so.
func (m *mark) simultaneous(other *mark) bool {
	within := func(a, b *mark) bool {
		middle := a.start + (a.end-a.start)/2
		return b.start <= middle && middle <= b.end
	}
	return m.start == 0 || other.start == 0 || within(m, other) || within(other, m)
}

func byStart(a, b mark) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.depth, b.depth), cmp.Compare(a.index, b.index))
}
