package transcript

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// pythonWords are the JSON for what else Python prints among lists and dicts. NumPy wraps an inner list.
var pythonWords = [][2]string{
	{"None", "null"}, {"nan", "null"}, {"True", "true"}, {"False", "false"},
	{"array(", ""}, {"dtype=object", ""}, {")", ""},
}

// pythonMessages returns the messages in a text that Python printed, and nothing for any other text.
func pythonMessages(text string) (value, error) {
	if !strings.HasPrefix(text, "[{'") {
		return value{}, nil
	}
	list, err := new(jsonscan.Parser).Parse(pythonAsJSON(text))
	if err != nil && (strings.Contains(text, "'role': ") || strings.Contains(text, "'from': ")) {
		return value{}, errors.New("the messages, as Python prints them, are cut off or shortened; save them as JSON")
	}
	if !isSpoken(list.At(0)) {
		return value{}, nil
	}
	return list, nil
}

// pythonAsJSON rewrites lists and dicts as Python prints them, which is how
// pandas saves messages in a cell. It places the commas itself, because NumPy
// prints none. What it does not know it copies, for the parser to refuse.
func pythonAsJSON(text string) string {
	out := make([]byte, 0, len(text)+16)
	for text != "" {
		token, n := pythonToken(text)
		text = text[n:]
		if token == "" {
			continue
		}
		afterValue := len(out) > 0 && strings.IndexByte("[{:", out[len(out)-1]) < 0
		if afterValue && strings.IndexByte("]}:", token[0]) < 0 {
			out = append(out, ',')
		}
		out = append(out, token...)
	}
	return string(out)
}

// pythonToken returns the JSON for what text starts with, and the length of that.
func pythonToken(text string) (string, int) {
	switch text[0] {
	case ' ', '\t', '\r', '\n', ',':
		return "", 1
	case '\'', '"':
		return pythonString(text)
	}
	for _, word := range pythonWords {
		if strings.HasPrefix(text, word[0]) {
			return word[1], len(word[0])
		}
	}
	n := max(1, len(text)-len(strings.TrimLeft(text, "0123456789+-.e")))
	return text[:n], n
}

func pythonString(text string) (string, int) {
	var plain []byte
	quote, rest := text[0], text[1:]
	for rest != "" && rest[0] != quote {
		if rest[0] == '\\' {
			if r, _, tail, err := strconv.UnquoteChar(rest, quote); err == nil {
				plain, rest = utf8.AppendRune(plain, r), tail
				continue
			}
		}
		plain, rest = append(plain, rest[0]), rest[1:]
	}
	if rest == "" {
		return `"`, len(text)
	}
	return string(jsonscan.AppendQuoted(nil, string(plain))), len(text) - len(rest) + 1
}
