// Package words cuts text into words and counts them, to say what traffic is about.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// longest is in bytes. A longer run of letters is a key, a hash or encoded data.
const longest = 60

type class uint8

const (
	separator class = iota
	spaced
	// The rest are written without spaces. A change of class ends a word.
	han
	hiragana
	katakana
	southeastAsian
)

func classOf(c rune) class {
	const firstUnspaced = 0x0e00
	switch {
	case c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c):
		return separator
	case c < firstUnspaced:
		return spaced
	case unicode.Is(unicode.Han, c):
		return han
	case unicode.Is(unicode.Hiragana, c):
		return hiragana
	case unicode.Is(unicode.Katakana, c), c == 'ー':
		return katakana
	case unicode.In(c, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return southeastAsian
	}
	return spaced
}

// Each visits the words of a text in order, in lower case. Numbers and single letters are none.
// Where a script has no spaces, overlapping pieces stand for words: pairs of Chinese
// characters, and threes of Thai, Lao, Khmer and Burmese letters.
// A word may share the text's memory.
func Each(text string, visit func(word string)) {
	text = strings.ToLower(text)
	start, current := 0, separator
	for at, c := range text {
		next := classOf(c)
		if next == current || isMark(c) {
			continue
		}
		eachInRun(text[start:at], current, visit)
		start, current = at, next
	}
	eachInRun(text[start:], current, visit)
}

func isMark(c rune) bool { return c >= utf8.RuneSelf && unicode.IsMark(c) }

func eachInRun(run string, kind class, visit func(string)) {
	switch kind {
	case separator, hiragana: // Hiragana is mostly endings and particles.
	case han:
		eachPiece(run, 2, visit)
	case southeastAsian:
		eachPiece(run, 3, visit)
	default:
		if len(run) <= longest && utf8.RuneCountInString(run) > 1 && strings.ContainsFunc(run, unicode.IsLetter) {
			visit(run)
		}
	}
}

// eachPiece visits every stretch of so many letters, each with its marks.
func eachPiece(run string, letters int, visit func(string)) {
	starts := make([]int, 0, 32)
	for at, c := range run {
		if !isMark(c) {
			starts = append(starts, at)
		}
	}
	starts = append(starts, len(run))
	for i := letters; i < len(starts); i++ {
		if piece := run[starts[i-letters]:starts[i]]; len(piece) <= longest {
			visit(piece)
		}
	}
}
