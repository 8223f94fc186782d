package learn

import (
	"cmp"
	"math"
	"slices"

	"routerctl/internal/classifier"
)

const (
	// maxVocabulary lets a term's index fit in two bytes.
	maxVocabulary = 1<<16 - 1
	// minSpread is in how many conversations a term must occur. It keeps what
	// only one user wrote out of a router.
	minSpread = 2
)

// vocabulary is the terms that a model may weigh.
type vocabulary struct {
	// keys is sorted.
	keys []uint32
	// rarity is the square of each term's inverse document frequency.
	rarity []float32
	// unknown is the rarity of every other term.
	unknown float32
	// slots holds each key's index plus one.
	slots []uint16
}

// newVocabulary keeps the most widespread terms. Rows of a group must be adjacent.
func newVocabulary(rows []*row) *vocabulary {
	spread := make([]uint16, 1<<classifier.KeyBits)
	counted := make([]uint64, len(spread)/64)
	var common, inGroup []uint32
	var scanner classifier.Scanner
	groups := 0
	for i, r := range rows {
		if i == 0 || r.group != rows[i-1].group {
			groups++
			for _, key := range inGroup {
				counted[key/64] = 0
			}
			inGroup = inGroup[:0]
		}
		scanner.Scan(r.public, func(group classifier.Group) {
			for _, key := range group.Keys {
				if counted[key/64]&(1<<(key%64)) != 0 || spread[key] == math.MaxUint16 {
					continue
				}
				counted[key/64] |= 1 << (key % 64)
				inGroup = append(inGroup, key)
				spread[key]++
				if spread[key] == minSpread {
					common = append(common, key)
				}
			}
		})
	}
	if len(common) > maxVocabulary {
		slices.SortFunc(common, func(a, b uint32) int {
			return cmp.Or(cmp.Compare(spread[b], spread[a]), cmp.Compare(a, b))
		})
		common = common[:maxVocabulary]
	}
	slices.Sort(common)

	v := &vocabulary{keys: common, unknown: rarity(1, groups), slots: spread}
	for _, key := range common {
		v.rarity = append(v.rarity, rarity(int(spread[key]), groups))
	}
	clear(v.slots)
	for i, key := range common {
		v.slots[key] = uint16(i + 1)
	}
	return v
}

// rarity is a whole number from 1 to 255, as a model file stores it.
func rarity(spread, groups int) float32 {
	idf := 1 + math.Log(float64(1+groups)/float64(1+spread))
	return float32(min(math.Round(idf*idf), math.MaxUint8))
}

// vector is a request's known terms, in the classifier's groups.
type vector []segment

type segment struct {
	terms []uint16
	// scale gives the group unit length. It is 0 for facts, which are not scaled.
	scale float32
}

func (v *vocabulary) vectors(rows []*row) []vector {
	vectors := make([]vector, len(rows))
	seen := make([]bool, len(v.keys))
	var scanner classifier.Scanner
	var terms []uint16
	for i, r := range rows {
		scanner.Scan(r.Input, func(group classifier.Group) {
			terms = terms[:0]
			var norm float32
			for _, key := range group.Keys {
				switch slot := v.slots[key]; {
				case slot == 0:
					norm += v.unknown
				case !seen[slot-1]:
					seen[slot-1] = true
					terms = append(terms, slot-1)
					norm += v.rarity[slot-1]
				}
			}
			for _, term := range terms {
				seen[term] = false
			}
			if len(terms) == 0 {
				return
			}
			part := segment{terms: slices.Clone(terms)}
			if group.Kind != classifier.Facts {
				part.scale = float32(1 / math.Sqrt(float64(norm)))
			}
			vectors[i] = append(vectors[i], part)
		})
	}
	return vectors
}
