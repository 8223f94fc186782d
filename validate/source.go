package validate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/internal/secret"
	"routerctl/plan"
)

// An excerpt of a long line shows this many characters, the first few before the fault.
const (
	excerptWidth  = 140
	excerptBefore = 40
)

// source is a file's text by line, prepared when the first finding needs it.
type source struct {
	// hidden holds the lines again, less the credentials that only their place shows.
	lines, hidden []string
	mask          func(string) string
	// A one-line JSON file can be megabytes with many findings, so each line is prepared once.
	plain, masked map[int][]rune
}

func (p *pass) source(name string) *source {
	if known := p.sources[name]; known != nil {
		return known
	}
	s := &source{mask: secret.MaskText, plain: map[int][]rune{}, masked: map[int][]rune{}}
	if i := slices.IndexFunc(p.job.Files, func(file *plan.File) bool { return file.Name == name }); i >= 0 {
		file := p.job.Files[i]
		var hidden string
		hidden, s.mask = secret.HideAndMask(file)
		s.lines = splitLines(file.Text, file.JSON)
		s.hidden = splitLines(hidden, file.JSON)
	}
	if p.sources == nil {
		p.sources = map[string]*source{}
	}
	p.sources[name] = s
	return s
}

// completeAtBareKey is complete for a finding that quotes nothing, at a key that stands alone
// on its line. It spares a sound file the search for credentials, and reports whether it applied.
func (p *pass) completeAtBareKey(found *finding) bool {
	i := slices.IndexFunc(p.job.Files, func(file *plan.File) bool { return file.Name == found.Pos.File })
	if !found.quotesNothing || i < 0 || found.Pos.Column < 1 || found.Pos.Column > excerptBefore {
		return false
	}
	indent := found.Pos.Column - 1
	bare := strings.Repeat(" ", indent) + found.node.Text + ":"
	number := 0
	for line := range strings.Lines(p.job.Files[i].Text) {
		number++
		if number == found.Pos.Line && strings.TrimRight(line, "\r\n") == bare {
			found.Excerpt = bare
			found.ExcerptOffset = indent
			found.Length = utf8.RuneCountInString(found.node.Text)
			return true
		}
	}
	return false
}

var (
	jsonBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	yamlBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
)

// splitLines breaks a text where its parser counts a line.
func splitLines(text string, isJSON bool) []string {
	if isJSON {
		return strings.Split(jsonBreaks.Replace(text), "\n")
	}
	return strings.Split(yamlBreaks.Replace(text), "\n")
}

// opensBlock reports whether the string at pos is a YAML block, which starts with | or >.
func (s *source) opensBlock(pos plan.Pos) bool {
	if pos.Line < 1 || pos.Line > len(s.lines) {
		return false
	}
	line := s.prepared(pos.Line)
	return pos.Column >= 1 && pos.Column <= len(line) && strings.ContainsRune("|>", line[pos.Column-1])
}

// prepared returns a line's characters, and readies its masked form.
func (s *source) prepared(number int) []rune {
	if s.plain[number] == nil {
		s.plain[number] = []rune(s.lines[number-1])
		s.masked[number] = []rune(s.mask(s.hidden[number-1]))
	}
	return s.plain[number]
}

// complete works out what to underline, adds the excerpt, and masks credentials.
func (s *source) complete(found *finding) {
	found.Message = s.mask(found.Message)
	found.Hint = s.mask(found.Hint)
	found.Length = 1
	number := found.Pos.Line
	if number < 1 || number > len(s.lines) {
		return
	}
	if found.Code == tooLarge.Code && len(s.lines[number-1]) > 1<<16 {
		// A refusal is quick, and masking a line of megabytes is not.
		return
	}
	line := s.prepared(number)
	masked := s.masked[number]
	start := min(max(found.Pos.Column-1, 0), len(line))
	length := tokenLength(line[start:], found.node)
	if from, to, ok := spanInside(line[start:start+length], found); ok {
		start, length = start+from, to-from
		found.Pos.Column = start + 1
	}
	found.Length = max(length, 1)

	left, right := 0, len(masked)
	if right > excerptWidth {
		left = max(min(start-excerptBefore, right-excerptWidth), 0)
		right = left + excerptWidth
	}
	found.Excerpt, found.ExcerptOffset = string(masked[left:right]), min(start, right)-left
	if left > 0 {
		found.Excerpt, found.ExcerptOffset = "…"+found.Excerpt, found.ExcerptOffset+1
	}
	if right < len(masked) {
		found.Excerpt += "…"
	}
}

// tokenLength measures the key or value that starts a piece of a line.
func tokenLength(text []rune, node *plan.Node) int {
	if len(text) == 0 {
		return 0
	}
	if quote := text[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(text); i++ {
			switch {
			case quote == '"' && text[i] == '\\', quote == '\'' && text[i] == quote &&
				i+1 < len(text) && text[i+1] == quote:
				i++
			case text[i] == quote:
				return i + 1
			}
		}
		return len(text)
	}
	if node.Kind == plan.List && text[0] == '[' {
		return max(slices.Index(text[:min(len(text), excerptWidth)], ']')+1, 1)
	}
	length := utf8.RuneCountInString(node.Text)
	if length > 0 && length <= len(text) && string(text[:length]) == node.Text {
		return length
	}
	end := slices.IndexFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,:{}[]", r) })
	if end >= 0 {
		return end
	}
	return len(text)
}

// spanInside finds the characters of a token that spell the bytes a finding is
// about. It fails for a string that runs over several lines.
func spanInside(token []rune, found *finding) (from, to int, ok bool) {
	if found.to == 0 || len(token) == 0 {
		return 0, 0, false
	}
	quote, i := token[0], 1
	if quote != '"' && quote != '\'' {
		quote, i = 0, 0
	}
	end := len(token) - i
	from, to = i, -1
	for offset, r := range found.node.Text {
		if i >= end {
			return 0, 0, false
		}
		if offset <= found.from {
			from = i
		}
		if offset >= found.to && to < 0 {
			to = i
		}
		switch {
		case quote == '\'' && r == quote:
			i += 2
		case quote == '"' && token[i] == '\\':
			i += escapeLength(token[i+1], r)
		case token[i] != r:
			return 0, 0, false
		default:
			i++
		}
	}
	if to < 0 {
		to = end
	}
	return from, to, i == end
}

// escapeLength is the length of the escape that starts with this letter and stands for r.
func escapeLength(letter, r rune) int {
	switch {
	case letter == 'x':
		return len(`\x00`)
	case letter == 'U':
		return len(`\U00000000`)
	case letter == 'u' && r > 0xffff:
		return len(`\ud83d\ude00`)
	case letter == 'u':
		return len(`\u0000`)
	}
	return len(`\n`)
}
