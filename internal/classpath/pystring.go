package classpath

import "strings"

// maxFormatNesting is Python's own limit on f-strings inside f-strings.
const maxFormatNesting = 150

// stringEnd returns the index of the last byte of the literal that opens at
// start, inside that many f-strings.
func stringEnd(source string, start, nested int) int {
	quote := source[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[start:], triple) {
		quote = triple
	}
	formatted := hasFormatPrefix(source[:start]) && nested < maxFormatNesting
	for i := start + len(quote); i < len(source); i++ {
		switch {
		case formatted && strings.HasPrefix(source[i:], `\{`):
			// A backslash does not escape a brace.
		case source[i] == '\\', formatted && strings.HasPrefix(source[i:], "{{"):
			i++
		case formatted && source[i] == '{':
			i = fieldEnd(source, i, nested+1)
		case strings.HasPrefix(source[i:], quote):
			return i + len(quote) - 1
		case source[i] == '\n' && len(quote) == 1:
			return i - 1
		}
	}
	return len(source)
}

// hasFormatPrefix reports whether the text before a quote makes it an f-string or a t-string.
func hasFormatPrefix(before string) bool {
	isLetter := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	start := len(before)
	for start > 0 && isLetter(before[start-1]) {
		start--
	}
	switch strings.ToLower(before[start:]) {
	case "f", "fr", "rf", "t", "tr", "rt":
		return true
	}
	return false
}

// fieldEnd returns the index of the brace that closes a field of an f-string. From
// Python 3.12 its expression may hold any string, comment or line break.
func fieldEnd(source string, start, nested int) int {
	depth := 0
	inFormat := false
	for i := start + 1; i < len(source); i++ {
		switch c := source[i]; {
		case c == '}' && depth == 0:
			return i
		case inFormat && c == '{' && nested < maxFormatNesting:
			i = fieldEnd(source, i, nested+1)
		case inFormat:
		case c == ':' && depth == 0:
			inFormat = true
		case c == '"' || c == '\'':
			i = stringEnd(source, i, nested)
		case c == '#':
			i += strings.IndexByte(source[i:], '\n')
		default:
			depth = max(0, depth+nesting(c))
		}
	}
	return len(source)
}
