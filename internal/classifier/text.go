package classifier

// This file stands in for Unicode's tables, which differ between JDKs and Go
// releases. Classifier.java has the same ranges; changing one needs a new Version.

// charKind is the part that a character plays in cutting a text into words.
type charKind int

const (
	space charKind = iota
	// letter joins its neighbours into a word.
	letter
	// symbol is punctuation or an emoji, and stands alone.
	symbol
	// unspaced is of a script that is written without spaces, and is a word on its own.
	unspaced
)

func within(c, low, high rune) bool { return low <= c && c <= high }

// kindOf classifies a folded character.
func kindOf(c rune) charKind {
	switch {
	case within(c, 'a', 'z'), within(c, '0', '9'):
		return letter
	case c <= ' ', within(c, 0x7f, 0xa0), within(c, 0x2000, 0x200b), within(c, 0x2028, 0x202f),
		c == 0x3000, c == 0xfeff:
		return space
	case c < 0xc0, c == 0x60c, c == 0x61f, c == 0x964, within(c, 0x2010, 0x2bff),
		within(c, 0x3001, 0x303f), within(c, 0x1f000, 0x1faff):
		return symbol
	case within(c, 0xe00, 0x109f), within(c, 0x1780, 0x17ff), within(c, 0x3040, 0x9fff),
		within(c, 0xf900, 0xfaff), within(c, 0xff66, 0xff9f), within(c, 0x20000, 0x3ffff):
		return unspaced
	}
	return letter
}

// fold lowers Latin, Greek and Cyrillic capitals, and narrows full-width ASCII.
func fold(c rune) rune {
	if within(c, 0xff01, 0xff5e) {
		c -= 0xff01 - '!'
	}
	switch {
	case within(c, 'A', 'Z'):
		return c + 32
	case c < 0xc0:
		return c
	case c <= 0xde && c != 0xd7, within(c, 0x391, 0x3a9), within(c, 0x410, 0x42f):
		return c + 32
	case within(c, 0x400, 0x40f):
		return c + 80
	case c == 0x130:
		return 'i'
	case within(c, 0x100, 0x137), within(c, 0x14a, 0x177), within(c, 0x1e00, 0x1eff):
		return c | 1
	case within(c, 0x139, 0x148), within(c, 0x179, 0x17e):
		return c + c&1
	case c == 0x2019:
		return '\''
	}
	return c
}

// normalise appends the folded ends of a text of the given length to chars, with
// one space for each run of white space and one at each end.
func normalise(chars []rune, text string, length int) []rune {
	chars = append(chars, ' ')
	position := 0
	for _, c := range text {
		position++
		skipped := position > wordReach && position <= length-wordReach
		c = fold(c)
		switch {
		case !skipped && kindOf(c) != space:
			chars = append(chars, c)
		case chars[len(chars)-1] != ' ':
			chars = append(chars, ' ')
		}
	}
	if chars[len(chars)-1] != ' ' {
		chars = append(chars, ' ')
	}
	return chars
}
