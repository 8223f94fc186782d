package pattern

import (
	"slices"
	"unicode"

	"routerctl/internal/pattern/syntax"
)

// A term is one alternative of a keyword list.
type term struct {
	span syntax.Span
	// narrowed is the pattern with this alternative as the only one, and pruned how many bytes that removes.
	narrowed *syntax.Node
	pruned   int
	// choices are the alternatives that lead to it, innermost first.
	choices []choice
}

type choice struct{ list, taken *syntax.Node }

// replaces reports whether a match through one term does without the other.
// That is not so for two lists in a row, of which a match needs both.
func (t *term) replaces(other *term) bool {
	return slices.ContainsFunc(t.choices, func(mine choice) bool {
		return slices.ContainsFunc(other.choices, func(theirs choice) bool {
			return mine.list == theirs.list && mine.taken != theirs.taken
		})
	})
}

// maxNarrowedBytes bounds the patterns of one rule's terms together. Only long lists in a row reach it.
const maxNarrowedBytes = 2 << 20

// termsOf returns the terms of a pattern, in the order in which they are written.
func termsOf(tree *syntax.Tree) []term {
	// With a back-reference, it matters which of its matches a look-ahead finds.
	isBackref := func(n *syntax.Node) bool { return n.Op == syntax.OpBackref || n.Op == syntax.OpConditional }
	terms := termFinder{inLooks: !tree.Root.Any(isBackref)}.in(tree.Root)
	size := 0
	for _, t := range terms {
		size += len(tree.Expr) - t.pruned
	}
	if size > maxNarrowedBytes || tree.Unknown != "" {
		return nil
	}
	return terms
}

type termFinder struct{ inLooks bool }

// in looks only where dropping the other alternatives leaves just the matches through one:
// not under a repeat, a negation or an atomic group.
func (f termFinder) in(n *syntax.Node) (terms []term) {
	switch {
	case n.Op == syntax.OpAlternate:
		return f.inList(n)
	case n.Op == syntax.OpLook && (!f.inLooks || n.Negate || n.Behind):
		return nil
	case n.Op != syntax.OpConcat && n.Op != syntax.OpGroup && n.Op != syntax.OpLook:
		return nil
	}
	for i, sub := range n.Sub {
		if isPartOfWord(n.Sub, i) {
			continue
		}
		for _, t := range f.in(sub) {
			parent := *n
			parent.Sub = slices.Clone(n.Sub)
			parent.Sub[i] = t.narrowed
			t.narrowed = &parent
			terms = append(terms, t)
		}
	}
	return terms
}

func (f termFinder) inList(list *syntax.Node) (terms []term) {
	// A choice such as (^|\W) holds no keywords.
	if !slices.ContainsFunc(list.Sub, hasKeyword) {
		return nil
	}
	for _, sub := range list.Sub {
		inner := f.in(sub)
		if inner == nil {
			inner = []term{{span: sub.Span, narrowed: sub}}
		}
		for _, t := range inner {
			t.narrowed = &syntax.Node{Op: syntax.OpConcat, Quirk: list.Quirk, Span: list.Span, Sub: []*syntax.Node{t.narrowed}}
			t.pruned += width(list) - width(sub)
			t.choices = append(t.choices, choice{list, sub})
			terms = append(terms, t)
		}
	}
	return terms
}

func width(n *syntax.Node) int { return n.Span.End - n.Span.Start }

func hasKeyword(n *syntax.Node) bool {
	return n.Any(func(n *syntax.Node) bool {
		return n.Literal && (unicode.IsLetter(n.Rune) || unicode.IsDigit(n.Rune) || unicode.Is(unicode.So, n.Rune))
	})
}

// isPartOfWord reports whether a group spells a word in several ways, as in summar(y|ise) or (refund|charge)(s|ed).
func isPartOfWord(siblings []*syntax.Node, i int) bool {
	if siblings[i].Op != syntax.OpGroup {
		return false
	}
	return i > 0 && endsInLetter(siblings[i-1]) || i+1 < len(siblings) && isPrefixOf(siblings[i], siblings[i+1:])
}

// isPrefixOf tells (un|re)install from (refund|invoice)s, by which side is longer.
func isPrefixOf(group *syntax.Node, rest []*syntax.Node) bool {
	letters := 0
	for letters < len(rest) && isCasedLetter(rest[letters]) {
		letters++
	}
	list := group.Sub[0]
	isLonger := func(sub *syntax.Node) bool { return width(sub) >= letters }
	return list.Op == syntax.OpAlternate && endsInLetter(list) && !slices.ContainsFunc(list.Sub, isLonger)
}

func endsInLetter(n *syntax.Node) bool {
	switch n.Op {
	case syntax.OpAlternate:
		return !slices.ContainsFunc(n.Sub, func(sub *syntax.Node) bool { return !endsInLetter(sub) })
	case syntax.OpConcat, syntax.OpGroup, syntax.OpRepeat:
		return len(n.Sub) > 0 && endsInLetter(n.Sub[len(n.Sub)-1])
	}
	return isCasedLetter(n)
}

// isCasedLetter leaves out the scripts in which one word follows another without a space.
func isCasedLetter(n *syntax.Node) bool {
	return n.Literal && (unicode.IsLower(n.Rune) || unicode.IsUpper(n.Rune))
}
