package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// wholeDocument is the path of an object that holds the records by their ids.
const wholeDocument = "."

// maxListNames bounds the lists that a refusal can name.
const maxListNames = 50

// listCutter cuts the items of the list under a key, without holding the
// documents around it. The path leads through any list on its way, and may end
// at an object, whose values are then the records.
type listCutter struct {
	items jsonCutter
	path  string
	// open holds the path of each object and list around this place, with its last dot.
	open []string
	// key is the latest string. It is a key once a colon follows.
	key   string
	keyed bool
	// closer ends the list that is being cut, and is 0 outside one.
	closer byte
	found  bool
	// lists are the paths that were passed over.
	lists []string
	ended bool
}

func newListCutter(s *source, path string) *listCutter {
	return &listCutter{items: jsonCutter{source: s, inArray: true, unindented: true}, path: path}
}

func (c *listCutter) cut() (piece, bool) {
	s := c.items.source
	for !c.ended && s.has(0) {
		first, n := s.text[0], 1
		switch {
		case strings.IndexByte(" \t\r\n", first) >= 0:
		case first == ':':
			c.keyed = true
		case first == ',':
			c.keyed = false
		case first == c.closer && c.closer != 0:
			c.closer = 0
		case c.closer == ']', c.closer == '}' && c.keyed:
			c.items.inArray = true
			p, ok := c.items.cut()
			c.keyed = c.keyed && !ok
			c.ended = ok && !c.items.inArray
			return p, ok
		case first == '"':
			if n, _ = c.items.scanString(1); s.starved {
				return piece{}, false
			}
			c.key, s.dropped = strings.Clone(strings.Trim(s.text[:min(n, 256)], `"`)), false
		case first == '{', first == '[':
			if err := c.enter(first); err != nil {
				c.ended = true
				return piece{line: s.line, err: err}, true
			}
		case first == '}', first == ']':
			c.open = c.open[:max(0, len(c.open)-1)]
		}
		s.take(n)
	}
	if s.starved || c.ended || s.err != nil {
		return piece{}, false
	}
	c.ended = true
	switch {
	case c.closer != 0:
		return piece{line: s.line, err: errListCutOff}, true
	case c.found:
		return piece{}, false
	case c.lists == nil:
		return piece{line: 1, err: fmt.Errorf("there is no list %q, nor any other; leave out --records", c.path)}, true
	}
	return piece{line: 1, err: lacks("list", c.path, c.lists)}, true
}

func (c *listCutter) enter(bracket byte) error {
	const deepest = 500
	if len(c.open) == deepest {
		return errors.New("the JSON is nested more than 500 levels deep, the limit")
	}
	prefix := ""
	if len(c.open) > 0 {
		prefix = c.open[len(c.open)-1]
	}
	path := prefix + c.key
	if c.path == wholeDocument {
		path = wholeDocument
	} else if !c.keyed {
		c.open = append(c.open, prefix)
		return nil
	}
	c.keyed = false
	if strings.EqualFold(path, c.path) {
		c.found, c.closer = true, ']'
		if bracket == '{' {
			c.closer = '}'
		}
		return nil
	}
	if bracket == '[' && len(c.lists) < maxListNames && !slices.Contains(c.lists, path) {
		c.lists = append(c.lists, strings.ToValidUTF8(path, "\ufffd"))
	}
	c.open = append(c.open, path+".")
	return nil
}
