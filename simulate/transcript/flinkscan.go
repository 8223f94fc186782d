package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// eventScanner finds the events in a Flink log.
type eventScanner struct {
	cutter *jsonCutter
	// ahead was cut while the format was being recognised.
	ahead   []piece
	decoder decoder
	piece   piece
	event   event
	// recognised is true once any event has been seen.
	recognised bool
	router     routerWatch
}

// next returns the next event that has a part, or a piece whose err is set.
// Both last until the next call.
func (s *eventScanner) next() (*piece, *event, bool) {
	p, e := &s.piece, &s.event
	for s.cut() {
		if p.err == nil {
			p.err = s.open()
		}
		if p.err == nil && s.router.undecided() {
			s.router.note(e)
		}
		if p.err != nil || e.part != noPart {
			return p, e, true
		}
	}
	return nil, nil, false
}

func (s *eventScanner) cut() (ok bool) {
	if len(s.ahead) > 0 {
		s.piece, s.ahead = s.ahead[0], s.ahead[1:]
		return true
	}
	s.piece, ok = s.cutter.cut()
	return ok
}

// open reads the piece as an event. What is only an ordinary log's text is no fault, and has no part.
func (s *eventScanner) open() error {
	p, e := &s.piece, &s.event
	record, err := s.decoder.parser.Parse(p.text)
	if err != nil {
		e.part = noPart
		return s.fault()
	}
	ok := e.unwrap(record)
	s.recognised = s.recognised || ok
	switch {
	case e.part != noPart:
	case ok:
		return e.hiddenEvent()
	case !p.prefixed && formatOf(record) != "":
		return fmt.Errorf("this is no record of a Flink log, but %s", shape(record))
	case record.Get("schemaVersion").Exists() && record.Get("timestamp").Exists(),
		!p.prefixed && strings.Contains(p.text, `_event"`):
		return fmt.Errorf("%w, which may hold a chat event: %s", errEnvelope, shape(record))
	}
	return nil
}

// fault says what is wrong with a piece that is not JSON, if it was meant to be.
func (s *eventScanner) fault() error {
	p := s.piece
	_, err := s.decoder.parse(p)
	if s.takeGlued(p) {
		err = errors.New("the JSON is cut off")
	}
	if strings.HasPrefix(p.text, "{") && !p.prefixed || mentionsEvent(p.text) || opensRecord(p.text) {
		return err
	}
	return nil
}

// takeGlued saves the record that a job which stopped in mid-record appended to the same line.
func (s *eventScanner) takeGlued(p piece) bool {
	start := lastObject(p.text)
	if start <= 0 {
		return false
	}
	line := p.line + strings.Count(p.text[:start], "\n")
	record, _ := s.decoder.parser.Parse(p.text[start:]) // a fault leaves nothing to unwrap
	_, ok := unwrap(record)
	if ok {
		s.ahead = slices.Insert(s.ahead, 0, piece{text: p.text[start:], line: line, prefixed: true})
	}
	return ok
}

func opensRecord(text string) bool {
	return strings.HasPrefix(text, `{"timestamp"`) || strings.HasPrefix(text, `{"schemaVersion"`)
}

// mentionsEvent reports whether text, which need not be whole, holds a Flink log's record.
func mentionsEvent(text string) bool {
	for _, key := range []string{`"eventType"`, `"entityName"`, `"type"`} {
		if strings.Contains(text, key) {
			return strings.Contains(text, `_event"`) || strings.Contains(text, `"_internal_`) ||
				strings.Contains(text, `"entityType"`)
		}
	}
	return false
}

// lastObject returns where the object that ends text starts, or -1.
func lastObject(text string) int {
	if text = strings.TrimSpace(text); !strings.HasSuffix(text, "}") {
		return -1
	}
	depth, inString := 0, false
	for i := len(text) - 1; i > 0; i-- {
		switch c := text[i]; {
		case c == '"':
			if backslashes := i - len(strings.TrimRight(text[:i], `\`)); !inString || backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
