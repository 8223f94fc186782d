package secret

import (
	"strings"
	"unicode"
)

// HideInSource hides the credentials that only their place in a YAML or JSON text
// shows: in a block or list under a credential's name, behind an anchor, under a
// misspelt name and in a comment. The text may be broken. Each character becomes one
// star, so lines and columns stay. MaskText finds the rest, in each line alone.
func HideInSource(text string) string { return scanSource(text).out.String() }

// sourceScanner reads a text line by line, without needing it to parse.
type sourceScanner struct {
	out strings.Builder
	// hidden lists what was replaced with stars.
	hidden []string
	// anchors holds those that a credential's name refers to.
	anchors map[string]bool
	open    openValue
}

// openValue is a credential whose value may go on in the next lines.
type openValue struct {
	active bool
	// indent is that of its name.
	indent int
	// scalar is set where the value cannot be a map, so all that is deeper belongs to it.
	scalar bool
}

func scanSource(text string) *sourceScanner {
	s := &sourceScanner{anchors: credentialAnchors(text)}
	s.out.Grow(len(text))
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			s.line(text)
			break
		}
		s.line(text[:end])
		s.out.WriteByte(text[end])
		text = text[end+1:]
	}
	return s
}

// keys lists the hidden words that can be told from plain ones, wherever else they stand.
func (s *sourceScanner) keys() []string {
	var keys []string
	for _, hidden := range s.hidden {
		for word := range strings.FieldsFuncSeq(hidden, isSeparator) {
			word = strings.Trim(word, `"'`)
			if LooksLikeKey(word) && !IsPlaceholder(word) {
				keys = append(keys, word)
			}
		}
	}
	return keys
}

// credentialAnchors finds the names in "api_key: *name" and "api_keys: [*a, *b]".
func credentialAnchors(text string) map[string]bool {
	anchors := map[string]bool{}
	if !strings.Contains(text, "&") {
		return anchors
	}
	underKey := false
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if name, isName := strings.CutSuffix(word, ":"); isName {
			name = strings.Trim(name, `"'`)
			underKey = namesKey(name) || HintsAtKey(name)
		} else if anchor, isAlias := strings.CutPrefix(word, "*"); isAlias && underKey {
			anchors[anchor] = true
		}
	}
	return anchors
}

func isSeparator(c rune) bool {
	return c <= ' ' || c == ',' || c == '[' || c == ']' || c == '{' || c == '}'
}

func namesKey(name string) bool { return IsKeyName(name) || isMisspeltName(name) }

func (s *sourceScanner) line(line string) {
	content := strings.TrimLeft(line, " \t")
	indent := len(line) - len(content)
	s.out.WriteString(line[:indent])
	if content == "" {
		return
	}
	if s.open.active && s.open.holds(content, indent) {
		item, isItem := strings.CutPrefix(content, "- ")
		if isItem {
			s.out.WriteString("- ")
		}
		s.hide(item)
		return
	}
	code, comment := cutComment(content)
	if code != "" {
		s.open = openValue{}
		nameIndent := len(line) - len(strings.TrimLeft(line, " \t-"))
		s.code(code, nameIndent)
	}
	s.comment(comment)
}

// holds reports whether a line belongs to the value. One that is no entry of a map
// does so at any indentation, since it can be nothing else.
func (v openValue) holds(content string, indent int) bool {
	if v.scalar && indent > v.indent {
		return true
	}
	code, _ := cutComment(content)
	code = strings.TrimSpace(code)
	switch {
	case strings.Trim(code, "-{}[], ") == "", strings.HasSuffix(code, ":"), strings.Contains(code, ": "):
		return false
	case strings.Contains(code, `":`):
		return false
	case strings.HasPrefix(code, "- ") && indent < v.indent:
		// This may be an item of an outer list.
		return LooksLikeKey(code[len("- "):])
	}
	return true
}

func cutComment(content string) (code, comment string) {
	if strings.HasPrefix(content, "#") {
		return "", content
	}
	at := strings.Index(content, " #")
	if at < 0 {
		return content, ""
	}
	return content[:at+1], content[at+1:]
}

// code writes the part of a line before its comment.
func (s *sourceScanner) code(code string, indent int) {
	name := nameWithoutColon(code)
	for code != "" {
		var word string
		word, code = s.nextWord(code)
		anchor, isAnchor := strings.CutPrefix(word, "&")
		switch key, isName := strings.CutSuffix(word, ":"); {
		case isName:
			s.out.WriteString(word)
			name = strings.Trim(key, `"'`)
			if startsLongValue(code) && namesKey(name) || IsName(name) {
				s.openAt(indent, code)
			}
		case isAnchor && s.anchors[anchor]:
			s.out.WriteString(word)
			s.openAt(indent, code)
			code = s.hideScalar(code)
		case word != name && isKeyUnder(name, strings.Trim(word, `"'`)):
			s.hideQuoted(word)
		default:
			s.out.WriteString(word)
		}
	}
}

// nameWithoutColon returns the name of a line such as "api_key VALUE", or "".
func nameWithoutColon(code string) string {
	name, value, _ := strings.Cut(strings.TrimSpace(code), " ")
	if value == "" || strings.Contains(strings.TrimSpace(value), " ") || !IsName(name) {
		return ""
	}
	return name
}

// isKeyUnder reports whether a word is a credential by its form and the name before it.
func isKeyUnder(name, word string) bool {
	isPlain := word != "" && !strings.ContainsAny(word[:1], "*&!")
	return isPlain && IsKeyUnder(name, word)
}

// nextWord copies the separators that start a text, and cuts off the word after them.
func (s *sourceScanner) nextWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, isSeparator)
	s.out.WriteString(text[:len(text)-len(rest)])
	for i, c := range rest {
		// JSON needs no blank after a name.
		if isSeparator(c) || strings.HasSuffix(rest[:i], `":`) {
			return rest[:i], rest[i:]
		}
	}
	return rest, ""
}

// startsLongValue reports whether a value does not start on its name's line.
func startsLongValue(value string) bool {
	const longest = 80
	if len(value) > longest {
		return false
	}
	for word := range strings.FieldsSeq(value) {
		if !strings.ContainsAny(word[:1], "&!|>") && word != "[" {
			return false
		}
	}
	return true
}

func (s *sourceScanner) openAt(indent int, value string) {
	// Only the value's start is read, since one line may hold many names.
	const enough = 500
	start := value[:min(len(value), enough)]
	// In a flow map, deeper lines hold the next entries.
	inFlow := strings.ContainsAny(start, ",}")
	scalar := !startsLongValue(value) || strings.ContainsAny(start, "|>")
	s.open = openValue{active: !inFlow, indent: indent, scalar: scalar}
}

// hideScalar hides the value that starts a text, and returns what follows it.
func (s *sourceScanner) hideScalar(text string) (rest string) {
	if startsLongValue(text) {
		return text
	}
	value := strings.TrimLeft(text, " \t")
	s.out.WriteString(text[:len(text)-len(value)])
	ends := ",}"
	if value != "" && strings.ContainsAny(value[:1], `["'`) {
		ends = "}"
	}
	end := strings.IndexAny(value, ends)
	if end < 0 {
		end = len(value)
	}
	s.hide(value[:end])
	return value[end:]
}

// comment hides the words that look generated, and where it speaks of a key, any that may be one.
func (s *sourceScanner) comment(comment string) {
	if !strings.ContainsAny(comment, "0123456789") && !strings.Contains(strings.ToLower(comment), "key") {
		s.out.WriteString(comment)
		return
	}
	aboutKey := s.open.active
	for comment != "" {
		var word string
		word, comment = s.nextWord(comment)
		bare := strings.Trim(word, `"'().:;#`)
		if looksGenerated(bare) || aboutKey && LooksLikeKey(bare) {
			s.hideQuoted(word)
		} else {
			s.out.WriteString(word)
			aboutKey = aboutKey || HintsAtKey(bare)
		}
	}
}

// looksGenerated reports whether a word has a long run that mixes letters and digits.
func looksGenerated(word string) bool {
	const shortestRun = 10
	isBreak := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for run := range strings.FieldsFuncSeq(word, isBreak) {
		mixed := strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter)
		if len(run) >= shortestRun && mixed {
			return true
		}
	}
	return false
}

func (s *sourceScanner) hideQuoted(word string) { s.hideWithin(word, `"'#`) }

func (s *sourceScanner) hide(text string) { s.hideWithin(text, " \t") }

// hideWithin writes a text as stars, but for these characters at its ends.
func (s *sourceScanner) hideWithin(text, kept string) {
	value := strings.Trim(text, kept)
	if isVariable(value) {
		s.out.WriteString(text)
		return
	}
	s.hidden = append(s.hidden, value)
	s.out.WriteString(strings.Replace(text, value, strings.Map(star, value), 1))
}

// star keeps the rarer characters at which YAML counts a line.
func star(c rune) rune {
	if c == '\u0085' || c == '\u2028' || c == '\u2029' {
		return c
	}
	return '*'
}
