package transcript

import (
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// messageGrouper cuts conversations from records of one message each. The last record
// may belong to the first conversation, so it stores them all before it gives one.
type messageGrouper struct {
	// records gives the file's records as JSON.
	records *fileBatcher
	layout  *messageLayout
	options *Options
	parser  jsonscan.Parser
	store   messageStore
	// places finds a conversation in the store by the hash of its id.
	places map[uint64]int
	// asked is true while the latest exchange, of records with no such id, has a user message.
	asked    bool
	exchange int
	stored   bool
	// given counts the conversations taken from the store. The last of them may still have turns to give.
	given int
	turns *branches
}

func (b *fileBatcher) groupMessages(layout *messageLayout, sample []value) error {
	options := b.file.options
	for _, name := range options.Fields {
		if !slices.ContainsFunc(sample, func(record value) bool { return lookup(record, name).Exists() }) {
			return lacks("field", name, keys(sample[0]))
		}
	}
	records := &fileBatcher{file: b.file, source: b.source, cutter: b.cutter, ahead: b.ahead}
	b.cutter = &messageGrouper{
		records: records, layout: layout, options: options, places: map[uint64]int{}, exchange: -1,
	}
	b.ahead, b.file.decode = nil, layout.decode
	return nil
}

func (g *messageGrouper) cut() (piece, bool) {
	source := g.records.source
	for !g.stored {
		p, ok := g.records.pull(source.hurried)
		switch {
		case ok:
			if err := g.keep(p); err != nil {
				return piece{line: p.line, err: err}, true
			}
		case source.starved:
			return piece{}, false
		default:
			g.stored, g.places = true, nil
		}
	}
	for {
		if p, ok := g.turns.next(); ok {
			return p, true
		}
		if g.given >= g.store.conversations() {
			g.store.close()
			return piece{}, false
		}
		text, messages, err := g.store.load(g.given)
		g.given++
		if g.store.entries.Err() != nil {
			g.given = g.store.conversations()
		}
		if err != nil {
			return piece{line: max(1, messages.firstLine()), err: err}, true
		}
		g.turns = newBranches(text, messages, g.options)
	}
}

// keep stores a record, or says why it is in no conversation.
func (g *messageGrouper) keep(p piece) error {
	if p.err != nil {
		return p.err
	}
	g.parser.Recycle()
	record, err := parsePiece(&g.parser, p)
	if err != nil {
		return err
	}
	l := g.layout
	role, text := l.role(record), textField(record, l.text)
	blank := !text.IsSet() || text.Kind() == jsonscan.String && strings.TrimSpace(text.Name()) == ""
	switch {
	case role == "" && blank, role != simulate.Assistant && !text.Exists() && role != simulate.User:
		return skipReason("a record that is no message")
	case role == "":
		return l.unknownSpeaker(record)
	case role == simulate.User && !text.Exists():
		return lacks("field", l.text, keys(record))
	case role == simulate.User && blank:
		return skipReason(emptyPrompt)
	case role == simulate.User && !utf8.ValidString(text.Raw()):
		return errNotUTF8
	}
	hash := func(name string) uint64 {
		if id := l.field(record, name).Text(); id != "" {
			return hashID(id)
		}
		return 0
	}
	head := messageHead{line: p.line, order: l.order(record), user: role == simulate.User}
	if l.parent != "" {
		head.id, head.parent = hash(l.id), hash(l.parent)
	}
	g.store.add(g.place(hash(l.conversation), role), head, p.text)
	return nil
}

// place returns the conversation that a message belongs to. Where nothing says
// so, each user message opens one, and has the answers that follow it.
func (g *messageGrouper) place(id uint64, role simulate.Role) int {
	if id != 0 {
		place, known := g.places[id]
		if !known {
			place = g.store.open()
			g.places[id] = place
		}
		return place
	}
	if g.exchange < 0 || g.asked && (role == simulate.User || role == simulate.System) {
		g.exchange, g.asked = g.store.open(), false
	}
	g.asked = g.asked || role == simulate.User
	return g.exchange
}

// order is a message's place in its conversation, or unordered.
func (l *messageLayout) order(record value) int64 {
	if l.conversation == "" {
		return unordered
	}
	if position, ok := l.field(record, l.position).Float(); ok && position >= 0 && position < 1<<62 {
		return int64(position)
	}
	if when := timeOf(l.field(record, l.time)); !when.IsZero() && l.position == "" {
		return when.UnixMicro()
	}
	return unordered
}
