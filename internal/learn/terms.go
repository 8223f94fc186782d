package learn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// termKind is how a term must stand in a text.
type termKind uint8

const (
	// whole is a word or two, with no letter on either side.
	whole termKind = iota
	// stem starts where a word does, and may end inside that word or the next.
	stem
	// opening is a whole word that starts the text.
	opening
	// anywhere is symbols, or characters of a script that has no spaces.
	anywhere
)

// term is one alternative of a rule, in lower case.
type term struct {
	kind termKind
	text string
}

// letterBlocks are what a rule takes for letters, beyond \w. Patterns spell them
// out, since \b and \p{L} differ between JDKs.
var letterBlocks = [][2]rune{
	{0xc0, 0x24f}, {0x300, 0x36f}, {0x386, 0x52f}, {0x531, 0x5ea}, {0x620, 0x6d3}, {0x900, 0x963},
	{0x966, 0xdff}, {0x10a0, 0x135a}, {0x1e00, 0x1fff}, {0xac00, 0xd7a3},
}

func blockOf(c rune) int {
	return slices.IndexFunc(letterBlocks, func(block [2]rune) bool { return block[0] <= c && c <= block[1] })
}

func isWordChar(c rune) bool {
	if c <= unicode.MaxASCII {
		return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
	}
	return blockOf(c) >= 0
}

// longestAnywhere returns how many characters a term without boundaries may have, if it starts with c.
func longestAnywhere(c rune) int {
	switch {
	case isWordChar(c), unicode.IsSpace(c), !unicode.IsGraphic(c), c == unicode.ReplacementChar:
		return 0
	case unicode.In(c, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan):
		return 6
	case c > unicode.MaxASCII && unicode.IsLetter(c):
		return 4
	}
	return 3
}

// Stems have between these many letters, and no term has more than longestTerm.
const (
	shortestStem, longestStem = 4, 8
	longestTerm               = 40
)

// eachTerm visits the terms that a lower-case text matches, perhaps more than once.
func eachTerm(text []rune, visit func(termKind, []rune)) {
	previous, previousEnd := -1, -1
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && isWordChar(text[end]) {
			end++
		}
		if end == start {
			reach := longestAnywhere(text[start])
			for ; end < min(start+reach, len(text)) && longestAnywhere(text[end]) == reach; end++ {
				visit(anywhere, text[start:end+1])
			}
			start++
			continue
		}
		visit(whole, text[start:end])
		if start == 0 {
			visit(opening, text[:end])
		}
		for letters := shortestStem; letters <= min(longestStem, end-start); letters++ {
			visit(stem, text[start:start+letters])
		}
		if previous >= 0 && start == previousEnd+1 && strings.ContainsRune(" '’-", text[previousEnd]) {
			visit(whole, text[previous:end])
			for letters := shortestStem - 1; letters <= min(shortestStem+1, end-start); letters++ {
				visit(stem, text[previous:start+letters])
			}
		}
		previous, previousEnd = start, end
		start = end
	}
}

// termIndex says which terms each row matches.
type termIndex struct {
	rows  []*row
	terms []term
	// ofRow holds each row's terms, and rowsOf each term's rows, in order.
	ofRow, rowsOf [][]int32
	// chars counts the rows' characters, and inBlock those in each of letterBlocks.
	chars   int
	inBlock []int
}

// Rules are fitted on the start of each text, and on a sample of rows if there
// are more characters or different terms than this. A few hundred terms gain
// nothing from more, and a script without spaces brings several new ones a character.
const (
	indexedPerRow = 4000
	indexedInAll  = 8_000_000
	indexedTerms  = 1_500_000
)

func newTermIndex(rows []*row) *termIndex {
	x := &termIndex{inBlock: make([]int, len(letterBlocks))}
	ids := map[term]int32{}
	var found []term
	var rowsOf [][]int32
	for x.chars < indexedInAll && len(found) < indexedTerms && len(x.rows) < len(rows) {
		at := int32(len(x.rows))
		x.rows = append(x.rows, rows[at])
		text := x.lowered(rows[at].public.Text)
		x.chars += len(text)
		eachTerm(text, func(kind termKind, chars []rune) {
			if len(chars) > longestTerm {
				return
			}
			t := term{kind, string(chars)}
			id, known := ids[t]
			if !known {
				id = int32(len(found))
				ids[t] = id
				found = append(found, t)
				rowsOf = append(rowsOf, nil)
			}
			if list := rowsOf[id]; len(list) == 0 || list[len(list)-1] != at {
				rowsOf[id] = append(list, at)
			}
		})
	}
	x.ofRow = make([][]int32, len(x.rows))
	for id, t := range found {
		list := rowsOf[id]
		// Rows of a group are adjacent, so these two differ if it has spread.
		if x.rows[list[0]].group == x.rows[list[len(list)-1]].group {
			continue
		}
		// Such a stem has only met its own word, and could only add surprises.
		if word, known := ids[term{whole, t.text}]; t.kind == stem && known && len(rowsOf[word]) == len(list) {
			continue
		}
		for _, at := range list {
			x.ofRow[at] = append(x.ofRow[at], int32(len(x.terms)))
		}
		x.terms = append(x.terms, t)
		x.rowsOf = append(x.rowsOf, list)
	}
	return x
}

func (x *termIndex) lowered(text string) (chars []rune) {
	for _, c := range text {
		if len(chars) == indexedPerRow {
			break
		}
		if c > unicode.MaxASCII && blockOf(c) >= 0 {
			x.inBlock[blockOf(c)]++
		}
		chars = append(chars, unicode.ToLower(c))
	}
	return chars
}

// covers reports whether one term is a wider form of another, and matches all its rows.
func (x *termIndex) covers(wide, narrow int32) bool {
	if !strings.Contains(x.terms[narrow].text, x.terms[wide].text) {
		return false
	}
	return !slices.ContainsFunc(x.rowsOf[narrow], func(at int32) bool {
		_, found := slices.BinarySearch(x.rowsOf[wide], at)
		return !found
	})
}

// letterClass returns the pattern of what continues a word.
func (x *termIndex) letterClass() string {
	letter := `\w`
	for i, count := range x.inBlock {
		// A stray letter is not worth a longer pattern.
		const stray = 1000
		if count > x.chars/stray {
			letter += fmt.Sprintf(`\u%04X-\u%04X`, letterBlocks[i][0], letterBlocks[i][1])
		}
	}
	if letter != `\w` {
		letter = "[" + letter + "]"
	}
	return letter
}

// frameBytes is an upper bound on what a plan takes for all rules, besides their terms.
func (x *termIndex) frameBytes(t *task) (total int) {
	const boundaries, punctuation = 4, 60
	class := x.letterClass()
	for _, candidate := range t.taught {
		total += len(t.Candidates[candidate]) + punctuation + boundaries*(len(class)+strings.Count(class, `\`))
	}
	return total
}

// pattern writes terms as one pattern, which means the same on every JDK.
func (x *termIndex) pattern(ids []int32) string {
	letter := x.letterClass()
	before, after := "(?<!"+letter+")", "(?!"+letter+")"
	var parts []string
	frames := [][2]string{whole: {before, after}, stem: {before, ""}, opening: {"^", after}, anywhere: {}}
	for kind, around := range frames {
		var texts []string
		for _, id := range ids {
			if t := x.terms[id]; t.kind == termKind(kind) {
				texts = append(texts, regexp.QuoteMeta(t.text))
			}
		}
		slices.Sort(texts)
		list := strings.Join(texts, "|")
		switch {
		case list == "":
		case strings.ContainsFunc(list, hasCaseBeyondASCII):
			parts = append(parts, around[0]+"(?u:"+list+")"+around[1])
		case len(texts) > 1 && termKind(kind) != anywhere:
			parts = append(parts, around[0]+"(?:"+list+")"+around[1])
		default:
			parts = append(parts, around[0]+list+around[1])
		}
	}
	return strings.Join(parts, "|")
}

// hasCaseBeyondASCII reports whether Flink would match a letter in one case only.
func hasCaseBeyondASCII(c rune) bool { return c > unicode.MaxASCII && unicode.SimpleFold(c) != c }
