package words

import (
	"cmp"
	"slices"
	"strings"
)

// room is how many different words a Counter holds, in about 10 MB.
const room = 1 << 17

// Count is how many texts hold a word.
type Count struct {
	Word  string
	Texts int
}

// Counter counts the texts that hold each word, less the common ones. The zero value is empty.
//
// When it is full it forgets the rarer half, so a count may be too low, and is never too high.
// The same texts in the same order give the same counts.
type Counter struct {
	entries map[string]*entry
	// floor is the most that a forgotten word can have had.
	floor int
}

type entry struct {
	texts int
	// missed is the floor when the word came, which gives a late word its chance to stay.
	missed int
}

// AddWord counts one more text that holds a word from Each, and keeps none of its memory.
func (c *Counter) AddWord(word string) {
	if c.entries == nil {
		c.entries = map[string]*entry{}
	}
	e := c.entries[word]
	if e == nil {
		if IsCommon(word) {
			return
		}
		if len(c.entries) == room {
			c.forget()
		}
		e = &entry{missed: c.floor}
		c.entries[strings.Clone(word)] = e
	}
	e.texts++
}

func (c *Counter) forget() {
	bounds := make([]int, 0, len(c.entries))
	for _, e := range c.entries {
		bounds = append(bounds, e.texts+e.missed)
	}
	slices.Sort(bounds)
	c.floor = bounds[len(bounds)/2]
	for word, e := range c.entries {
		if e.texts+e.missed <= c.floor {
			delete(c.entries, word)
		}
	}
}

// Top returns at most n words, the most frequent first.
func (c *Counter) Top(n int) []Count {
	counts := make([]Count, 0, len(c.entries))
	for word, e := range c.entries {
		counts = append(counts, Count{word, e.texts})
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Texts, a.Texts), strings.Compare(a.Word, b.Word))
	})
	return counts[:min(n, len(counts))]
}
