package inspect

import (
	"container/heap"
	"math/rand/v2"
	"strings"
	"unicode"
)

// A sample holds at most so many texts, of so many bytes each and in all.
const (
	sampleTexts     = 5000
	sampleTextBytes = 4 << 10
	sampleBytes     = 4 << 20
)

// sample is a priority sample (Duffield, Lund and Thorup, 2007): each text's priority is its
// weight over a random number, and the greatest stay. Heavy texts are therefore all kept.
type sample struct {
	kept  byPriority
	bytes int
	// threshold is the greatest priority that was dropped, or 0 while none was.
	threshold float64
	// random has a fixed seed, so the same input gives the same sample.
	random *rand.Rand
}

type sampled struct {
	text             string
	weight, priority float64
}

func (s *sample) add(weight float64, text string) {
	if s.random == nil {
		s.random = rand.New(rand.NewPCG(1, 1))
	}
	priority := weight / (1 - s.random.Float64())
	if priority <= s.threshold {
		return
	}
	text = strings.Clone(sampledPart(text))
	heap.Push(&s.kept, sampled{text, weight, priority})
	s.bytes += len(text)
	for len(s.kept) > sampleTexts || s.bytes > sampleBytes {
		dropped := heap.Pop(&s.kept).(sampled)
		s.bytes -= len(dropped.text)
		s.threshold = dropped.priority
	}
}

// standsFor returns the weight and the number of texts that a kept one represents.
func (s *sample) standsFor(text sampled) (weight, texts float64) {
	weight = max(text.weight, s.threshold)
	return weight, weight / text.weight
}

// sampledPart returns the start and the end of a long text, where a question usually is.
func sampledPart(text string) string {
	if len(text) <= sampleTextBytes {
		return text
	}
	const half = sampleTextBytes/2 - 1
	start := strings.ToValidUTF8(text[:half], "")
	end := strings.ToValidUTF8(text[len(text)-half:], "")
	// The words at the cuts are no longer whole.
	inWord := func(c rune) bool { return c < unicode.MaxLatin1 && unicode.IsLetter(c) }
	return strings.TrimRightFunc(start, inWord) + " " + strings.TrimLeftFunc(end, inWord)
}

// byPriority is a heap with the least first.
type byPriority []sampled

func (h byPriority) Len() int           { return len(h) }
func (h byPriority) Less(i, j int) bool { return h[i].priority < h[j].priority }
func (h byPriority) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byPriority) Push(text any)     { *h = append(*h, text.(sampled)) }

func (h *byPriority) Pop() any {
	last := len(*h) - 1
	text := (*h)[last]
	(*h)[last] = sampled{}
	*h = (*h)[:last]
	return text
}
