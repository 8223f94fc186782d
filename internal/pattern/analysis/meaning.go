package analysis

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/syntax"
)

// maxProbes bounds the parts of one pattern that are tried with an example.
const maxProbes = 64

// An edge is a character that can stand right beside a \b.
type edge struct {
	boundary, char *syntax.Node
	before         bool // the character comes first
}

// oddEdges returns the edges whose character is no ASCII letter, digit or blank.
func oddEdges(root *syntax.Node) []edge {
	var edges []edge
	root.Any(func(concat *syntax.Node) bool {
		for i, n := range concat.Sub {
			if concat.Op != syntax.OpConcat || n.Op != syntax.OpAssert || n.Assert != syntax.WordBoundary {
				continue
			}
			for side, nodes := range [][]*syntax.Node{concat.Sub[:i], concat.Sub[i+1:]} {
				outermost(nodes, side == 1, func(char *syntax.Node) {
					if isOdd(char) && len(edges) < maxProbes {
						edges = append(edges, edge{n, char, side == 0})
					}
				})
			}
		}
		return false
	})
	return edges
}

func isOdd(char *syntax.Node) bool {
	if char.Literal {
		return !isASCIIWord(char.Rune) && !unicode.IsSpace(char.Rune)
	}
	set := char.Set()
	return !set.Overlaps('a', 'z') && !set.Overlaps('A', 'Z') && !set.Overlaps('0', '9') &&
		!set.Contains('_') && !set.Contains(' ') && !set.Contains('\n')
}

// outermost visits the characters that can be the first, or the last, of a
// sequence, and reports whether the sequence can be empty.
func outermost(sequence []*syntax.Node, first bool, visit func(*syntax.Node)) bool {
	for i := range sequence {
		n, passable := sequence[i], false
		if !first {
			n = sequence[len(sequence)-1-i]
		}
		switch n.Op {
		case syntax.OpChar:
			visit(n)
		case syntax.OpAlternate:
			for i := range n.Sub {
				passable = outermost(n.Sub[i:i+1], first, visit) || passable
			}
		case syntax.OpConcat, syntax.OpGroup, syntax.OpAtomic, syntax.OpRepeat:
			passable = outermost(n.Sub, first, visit) || n.Op == syntax.OpRepeat && n.Min == 0
		case syntax.OpEmpty, syntax.OpAssert, syntax.OpLook:
			passable = true
		}
		if !passable {
			return false
		}
	}
	return true
}

func isASCIIWord(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

// neighbours returns words that may touch c in running text, on either side. They
// are empty where c's script puts a blank.
func neighbours(c rune) (before, after string) {
	switch {
	case unicode.Is(unicode.Han, c):
		return "我要", "吧"
	case unicode.In(c, unicode.Hiragana, unicode.Katakana) || c == 'ー':
		return "この", "です"
	case unicode.Is(unicode.Hangul, c):
		return "", "도"
	case unicode.Is(unicode.Thai, c):
		return "ขอ", "ครับ"
	}
	return "", ""
}

// A BoundaryFlaw is a \b that keeps a word from matching in ordinary text.
type BoundaryFlaw struct {
	Flaw
	Unspaced bool // the script has no blanks between words; otherwise Part is no word character
}

// Boundary finds a \b beside a symbol, as in \bC\+\+\b, or beside a letter of a
// script that is written without blanks.
func (l *Linter) Boundary(p *pattern.Pattern) *BoundaryFlaw {
	tree := p.Tree()
	var flaw *BoundaryFlaw
	var edits []edit
	pr := l.prober()
	for _, e := range oddEdges(tree.Root) {
		text, at, ok := pr.example(tree, e.char)
		if !ok {
			continue
		}
		c, width := utf8.DecodeRuneInString(text[at:])
		neighbour, following := neighbours(c)
		if e.before {
			at, neighbour = at+width, following
		}
		beside := func(other string) string { return text[:at] + other + text[at:] }
		found := BoundaryFlaw{Flaw: Flaw{Span: e.boundary.Span, Part: string(c), Example: text}}
		if neighbour != "" {
			found.Unspaced, found.Example = true, beside(neighbour)
			if at != 0 && at != len(text) {
				continue
			}
		} else if !pr.matches(p, beside("x")) && !pr.matches(p, "x"+text+"x") {
			continue
		}
		if !pr.misses(p, found.Example) {
			continue
		}
		if flaw == nil {
			flaw = &found
		}
		look := `(?<!\w)`
		if e.before {
			look = `(?!\w)`
		}
		if !slices.ContainsFunc(edits, func(done edit) bool { return done.Span == e.boundary.Span }) {
			edits = append(edits, edit{e.boundary.Span, look})
		}
	}
	if flaw == nil {
		return nil
	}
	if flaw.Unspaced && !tree.Root.Any(func(n *syntax.Node) bool { return isChar(n) && !isOdd(n) }) {
		for i := range edits {
			edits[i].with = ""
		}
	}
	flaw.Rewrite = l.rewriteToMatch(tree, flaw.Example, edits...)
	return flaw
}

func (l *Linter) rewriteToMatch(tree *syntax.Tree, example string, edits ...edit) string {
	expr := rewrite(tree, edits...)
	if p, err := pattern.Compile(expr, tree.Dialect); err != nil || !l.prober().matches(p, example) {
		return ""
	}
	return expr
}

// LineBreak finds the first line break that is typed into a pattern and must be matched.
func LineBreak(p *pattern.Pattern) (flaw *Flaw) {
	tree := p.Tree()
	tree.Root.Any(func(n *syntax.Node) bool {
		if isChar(n) && source(tree, n) == "\n" {
			flaw = &Flaw{Span: n.Span, Part: "\n"}
		}
		return flaw != nil
	})
	return flaw
}

// CaseSensitive finds a letter past ASCII that matches in one case only. Of a
// run of letters only the first is tried, so [Пп]ривет passes.
func (l *Linter) CaseSensitive(p *pattern.Pattern) *Flaw {
	tree := p.Tree()
	if !mayHoldWideLetters(tree.Expr) || strings.Contains(tree.Expr, "(?-i") {
		return nil
	}
	var flaw *Flaw
	pr := l.prober()
	probes, inRun := 0, 0 // inRun is where the last letter past ASCII ended
	tree.Root.Any(func(n *syntax.Node) bool {
		if !isChar(n) || !mayHoldWideLetters(source(tree, n)) {
			return false
		}
		continues := n.Span.Start == inRun && inRun > 0
		inRun = n.Span.End
		letter, other := oneCase(n)
		if continues || letter == 0 {
			return false
		}
		text, at, ok := pr.example(tree, n)
		_, width := utf8.DecodeRuneInString(text[at:])
		with := func(c rune) string { return text[:at] + string(c) + text[at+width:] }
		if ok && pr.matches(p, with(letter)) && pr.misses(p, with(other)) {
			flaw = &Flaw{Span: n.Span, Part: string(letter), Example: with(other)}
			if tree.Dialect != syntax.Python {
				flaw.Rewrite = l.rewriteToMatch(tree, flaw.Example, edit{with: "(?u)"})
			}
		}
		probes++
		return flaw != nil || probes == maxProbes
	})
	return flaw
}

func mayHoldWideLetters(written string) bool {
	return strings.ContainsFunc(written, func(c rune) bool { return c > unicode.MaxASCII }) ||
		strings.Contains(written, `\u`) || strings.Contains(written, `\x`)
}

// oneCase returns a letter that n matches and its other case, which n does not.
// A class counts only if it has no letter in both cases, as a whole block has.
func oneCase(n *syntax.Node) (letter, other rune) {
	const lastCased = 0x1FFF // of the scripts in wide use
	set := n.Set()
	for _, r := range set {
		for c := max(r.Lo, utf8.RuneSelf); c <= min(r.Hi, lastCased); c++ {
			swapped := unicode.ToUpper(c)
			if swapped == c {
				swapped = unicode.ToLower(c)
			}
			switch {
			case swapped == c || c == 'µ':
			case set.Contains(swapped):
				return 0, 0
			case letter == 0:
				letter, other = c, swapped
			}
		}
	}
	return letter, other
}

// A JDKFlaw is a pattern that other JDKs read differently.
type JDKFlaw struct {
	Others   []syntax.Dialect
	Refused  bool // they do not compile it
	Example  string
	Matches  bool // Example, on the pattern's own JDK and not on the others; or the reverse
	Boundary bool // a \b is the likely cause, and no Unicode class
}

// OtherJDKs finds a text that a Java pattern is written for and on which JDKs
// disagree. Every \b differs somewhere, as in "用SQL查询", so only the pattern's
// own characters count, and of a Unicode class only its most common members.
func (l *Linter) OtherJDKs(p *pattern.Pattern) *JDKFlaw {
	tree := p.Tree()
	if tree.Dialect == syntax.Python || len(jdkSuspects(tree)) == 0 {
		return nil
	}
	var refusing []syntax.Dialect
	readings := []*pattern.Pattern{p}
	for _, d := range syntax.JavaDialects() {
		if other, err := pattern.Compile(tree.Expr, d); err != nil {
			refusing = append(refusing, d)
		} else if d != tree.Dialect {
			readings = append(readings, other)
		}
	}
	if len(refusing) > 0 {
		return &JDKFlaw{Others: refusing, Refused: true}
	}
	pr := l.prober()
	for _, reading := range readings {
		for _, n := range jdkSuspects(reading.Tree()) {
			text, _, ok := pr.example(reading.Tree(), n)
			if !ok {
				continue
			}
			texts := []string{text}
			isClass := versioned(source(reading.Tree(), n))
			if isClass {
				// JDKs also differ in which classes take the other letter case.
				texts = slices.Compact(append(texts, strings.ToUpper(text)))
			}
			for _, text := range texts {
				if others := dissenters(pr, readings, text); len(others) > 0 {
					return &JDKFlaw{Others: others, Example: text, Matches: l.prober().matches(p, text), Boundary: !isClass}
				}
			}
		}
	}
	return nil
}

// dissenters returns the dialects of the readings that answer a text otherwise than the first.
func dissenters(pr *prober, readings []*pattern.Pattern, text string) (others []syntax.Dialect) {
	own, decided := pr.find(readings[0], text)
	for _, other := range readings[1:] {
		if found, otherDecided := pr.find(other, text); decided && otherDecided && found != own {
			others = append(others, other.Tree().Dialect)
		}
	}
	return others
}

// versioned reports whether a piece of a pattern draws on the JDK's Unicode tables.
func versioned(written string) bool {
	return slices.ContainsFunc([]string{`\p`, `\P`, `\N`, `\X`}, func(s string) bool { return strings.Contains(written, s) })
}

// jdkSuspects returns the nodes whose meaning may depend on the JDK.
func jdkSuspects(tree *syntax.Tree) []*syntax.Node {
	var nodes []*syntax.Node
	if mayHoldWideLetters(tree.Expr) {
		for _, e := range oddEdges(tree.Root) {
			if !e.char.Set().Overlaps(0, unicode.MaxASCII) {
				nodes = append(nodes, e.char)
			}
		}
	}
	if versioned(tree.Expr) {
		tree.Root.Any(func(n *syntax.Node) bool {
			if len(n.Sub) == 0 && versioned(source(tree, n)) {
				nodes = append(nodes, n)
			}
			return len(nodes) >= maxProbes
		})
	}
	return nodes
}
