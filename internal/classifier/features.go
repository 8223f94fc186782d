package classifier

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	// KeyBits is the size of a term's hash, which is all that a model keeps of the term.
	KeyBits = 24
	// wordReach is how many characters are read at each end of a text.
	wordReach = 1000
	// detailReach is how many of them also give runs and distant pairs.
	detailReach = 200
	// pairReach is how many words apart the two of a pair may be.
	pairReach  = 4
	longestRun = 5
)

// Kind tells the groups of terms apart.
type Kind int

const (
	// Words are words, symbols, and pairs of them that stand near each other.
	Words Kind = iota
	// Runs are runs of characters in a word, which find stems, typos and unspaced words.
	Runs
	// Facts are steps such as "at least 40 characters".
	Facts
)

// Group is the terms of one kind in one text. A key may repeat.
type Group struct {
	Kind Kind
	Keys []uint32
}

// Scanner finds the terms of requests. It reuses its memory, so it serves one goroutine.
type Scanner struct {
	chars []rune
	keys  []uint32
	words []word
	// seen and terms serve a Model while it drops repeats.
	seen  []bool
	terms []int32
	// names, if not nil, receives what each key stands for, after the prefix.
	names  map[uint32]string
	prefix string
}

// word is a place in Scanner.chars, and the hash of what stands there.
type word struct {
	start, end int
	hash       uint32
}

// Scan visits the groups of a request. Their keys are valid during the visit.
func (s *Scanner) Scan(in Input, visit func(Group)) {
	s.scanText(Arg{Text: in.Text}, visit)
	for _, arg := range in.Args {
		s.scanText(arg, visit)
	}
	s.prefix = ""
	s.keys = s.keys[:0]
	s.addSteps(mix(0, 'm'), in.Messages-1, "earlier messages")
	visit(Group{Facts, s.keys})
}

func (s *Scanner) scanText(field Arg, visit func(Group)) {
	if field.Text == "" {
		return
	}
	seed := hashOf(1, []rune(field.Name))
	s.prefix = ""
	if s.names != nil && field.Name != "" {
		s.prefix = field.Name + ": "
	}
	length := utf8.RuneCountInString(field.Text)
	s.chars = normalise(s.chars[:0], field.Text, length)

	s.keys = s.keys[:0]
	numbers := s.cutWords(mix(seed, 'w'))
	s.addWords()
	visit(Group{Words, s.keys})

	s.keys = s.keys[:0]
	s.addRuns(mix(seed, 'r'))
	visit(Group{Runs, s.keys})

	s.keys = s.keys[:0]
	s.addSteps(mix(seed, 'c'), length, "characters")
	s.addSteps(mix(seed, 'n'), numbers, "numbers")
	s.addSteps(mix(seed, 'l'), strings.Count(field.Text, "\n"), "line breaks")
	visit(Group{Facts, s.keys})
}

// cutWords finds the words, and returns how many start with a digit.
func (s *Scanner) cutWords(seed uint32) (numbers int) {
	s.words = s.words[:0]
	for start := 0; start < len(s.chars); {
		kind := kindOf(s.chars[start])
		end := start + 1
		for kind == letter && kindOf(s.chars[end]) == letter {
			end++
		}
		if kind != space {
			s.words = append(s.words, word{start, end, hashOf(seed, s.chars[start:end])})
		}
		if within(s.chars[start], '0', '9') {
			numbers++
		}
		start = end
	}
	return numbers
}

func (s *Scanner) addWords() {
	for i, w := range s.words {
		s.add(w.hash, w.start)
		reach := 1
		if s.detailed(w.start) {
			reach = pairReach
		}
		for _, before := range s.words[max(0, i-reach):i] {
			key := keyOf(mix(mix(before.hash, ' '), w.hash))
			s.keys = append(s.keys, key)
			if s.names != nil {
				s.names[key] = s.prefix + s.pairName(before, w)
			}
		}
	}
}

func (s *Scanner) pairName(first, second word) string {
	if between := s.chars[first.end:second.start]; len(between) == 0 || string(between) == " " {
		return string(s.chars[first.start:second.end])
	}
	return string(s.chars[first.start:first.end]) + " … " + string(s.chars[second.start:second.end])
}

func (s *Scanner) detailed(position int) bool {
	return position < detailReach || position >= len(s.chars)-detailReach
}

// addRuns adds the runs of two or more characters that have no space inside.
func (s *Scanner) addRuns(seed uint32) {
	for start, first := range s.chars {
		if !s.detailed(start) {
			continue
		}
		hash := mix(seed, uint32(first))
		for last := start + 1; last < min(start+longestRun, len(s.chars)); last++ {
			hash = mix(hash, uint32(s.chars[last]))
			s.add(hash, (start+last+1)/2)
			if s.chars[last] == ' ' {
				break
			}
		}
	}
}

// addSteps adds a term for each step that a count reaches. Steps grow by a quarter.
func (s *Scanner) addSteps(seed uint32, count int, unit string) {
	for step := 1; step <= count; step += 1 + step/4 {
		key := keyOf(mix(seed, uint32(step)))
		s.keys = append(s.keys, key)
		if s.names != nil {
			s.names[key] = fmt.Sprintf("%s%s: %d", s.prefix, unit, count)
		}
	}
}

// add names a term after the word at a position, or else the one before it, so
// that an explanation shows whole words and not their runs.
func (s *Scanner) add(hash uint32, position int) {
	key := keyOf(hash)
	s.keys = append(s.keys, key)
	if s.names != nil {
		after := sort.Search(len(s.words), func(i int) bool { return s.words[i].start > position })
		w := s.words[max(after-1, 0)]
		s.names[key] = s.prefix + string(s.chars[w.start:w.end])
	}
}

func mix(hash, value uint32) uint32 {
	hash = (hash ^ value) * 0x9e3779b1
	return hash ^ hash>>15
}

func hashOf(hash uint32, chars []rune) uint32 {
	for _, c := range chars {
		hash = mix(hash, uint32(c))
	}
	return hash
}

func keyOf(hash uint32) uint32 { return hash >> (32 - KeyBits) }
