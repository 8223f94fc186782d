package inspect

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/internal/words"
)

const (
	listedWords = 12
	// listedWith is how many words of one set of requests are named.
	listedWith = 12
	// maxWords bounds the different words. Texts come heaviest first, so one that is new after these carries little.
	maxWords = 100_000
)

// holders are the sampled texts that hold a word.
type holders struct {
	weight, requests float64
	// first and last are places in the sample, from 1.
	first, last int
	// signature is a hash of all their places.
	signature uint64
}

type countedWord struct {
	word string
	holders
}

// topWords ranks words by the weight of the texts that hold them.
func topWords(s *sample) Words {
	slices.SortStableFunc(s.kept, func(a, b sampled) int { return cmp.Compare(b.priority, a.priority) })
	counted, total := countWords(s)
	slices.SortStableFunc(counted, func(a, b *countedWord) int { return cmp.Compare(b.weight, a.weight) })

	// Words that always come together, as those of a template do, share a row.
	var rows []holders
	together := map[holders][]string{}
	for _, c := range counted {
		if together[c.holders] == nil {
			if len(rows) == listedWords {
				continue
			}
			rows = append(rows, c.holders)
		}
		together[c.holders] = append(together[c.holders], c.word)
	}
	top := Words{Top: []Word{}}
	for _, row := range rows {
		names := joinPieces(together[row], s.kept[row.first-1].text)
		top.Top = append(top.Top, Word{
			Word: names[0], With: names[1:min(len(names), listedWith)],
			Requests: int(math.Round(row.requests)), Share: shareOf(row.weight, total),
		})
	}
	if s.threshold > 0 {
		top.Sampled = len(s.kept)
		// A share of a half varies most.
		top.Margin = shareOf(1.96*0.5, math.Sqrt(float64(len(s.kept))))
	}
	return top
}

// countWords returns the words in the order of their first use, and the weight of all texts.
func countWords(s *sample) (counted []*countedWord, total float64) {
	byWord := map[string]*countedWord{}
	for i, text := range s.kept {
		place := i + 1
		weight, requests := s.standsFor(text)
		total += weight
		words.Each(text.text, func(word string) {
			c := byWord[word]
			if c == nil {
				if len(counted) == maxWords || words.IsCommon(word) {
					return
				}
				c = &countedWord{word: word, holders: holders{first: place}}
				byWord[word] = c
				counted = append(counted, c)
			}
			if c.last != place {
				const prime = 1099511628211
				c.last = place
				c.signature = c.signature*prime + uint64(place)
				c.weight += weight
				c.requests += requests
			}
		})
	}
	return counted, total
}

// joinPieces puts the overlapping pieces of a script without spaces together again, as a text has them.
func joinPieces(pieces []string, text string) (joined []string) {
	const longestPhrase = 48 // bytes
	for _, piece := range pieces {
		last := len(joined) - 1
		if last >= 0 && len(joined[last]) < longestPhrase {
			if longer := overlapped(joined[last], piece); longer != "" && strings.Contains(text, longer) {
				joined[last] = longer
				continue
			}
		}
		if len(joined) == listedWith {
			break
		}
		joined = append(joined, piece)
	}
	return joined
}

// overlapped joins two pieces of which the second starts as the first ends, or returns "".
func overlapped(first, second string) string {
	for shared := len(second) - 1; shared > 0; shared-- {
		if second[0] >= utf8.RuneSelf && utf8.RuneStart(second[shared]) && strings.HasSuffix(first, second[:shared]) {
			return first + second[shared:]
		}
	}
	return ""
}
