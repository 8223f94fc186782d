package analysis

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/syntax"
)

const (
	// deepTurns is about where a recursive loop fills a JVM's default 1 MB stack.
	deepTurns = 1000
	// A search explodes if pumps copies of a piece cost it stallWork steps, which
	// take a runtime about a second.
	pumps        = 40
	stallWork    = 1e8
	longestPiece = 12
	// prose stands for ordinary words that no rule looks for.
	prose = "xq zj xq zj xq zj xq zj "
)

// A Flaw is a part of a pattern that is unlikely to do what its author meant.
type Flaw struct {
	Span    syntax.Span
	Part    string // what stands there, or the one character of it that is at fault
	Example string // a text that shows the flaw, if there is a short one
	Rewrite string // the whole pattern without the flaw, if there is an evident way
}

func source(tree *syntax.Tree, n *syntax.Node) string { return tree.Expr[n.Span.Start:n.Span.End] }

type edit struct {
	syntax.Span
	with string
}

// rewrite applies edits, which do not overlap. It returns "" if the result does not compile.
func rewrite(tree *syntax.Tree, edits ...edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return a.Start - b.Start })
	var out strings.Builder
	copied := 0
	for _, e := range slices.Compact(edits) {
		out.WriteString(tree.Expr[copied:max(copied, e.Start)])
		out.WriteString(e.with)
		copied = e.End
	}
	expr := out.String() + tree.Expr[copied:]
	if _, err := syntax.Parse(expr, tree.Dialect); err != nil || len(edits) == 0 {
		return ""
	}
	return expr
}

// ends returns the nodes with which the pattern's alternatives begin, or finish.
func ends(n *syntax.Node, front bool) []*syntax.Node {
	switch {
	case n.Op == syntax.OpConcat && front:
		return ends(n.Sub[0], front)
	case n.Op == syntax.OpConcat:
		return ends(n.Sub[len(n.Sub)-1], front)
	case n.Op != syntax.OpGroup && n.Op != syntax.OpAlternate:
		return []*syntax.Node{n}
	}
	var nodes []*syntax.Node
	for _, sub := range n.Sub {
		nodes = append(nodes, ends(sub, front)...)
	}
	return nodes
}

// among reports whether n is one of nodes, which are in the pattern's order.
func among(nodes []*syntax.Node, n *syntax.Node) bool {
	i, _ := slices.BinarySearchFunc(nodes, n, func(a, b *syntax.Node) int { return a.Span.Start - b.Span.Start })
	return i < len(nodes) && nodes[i] == n
}

// crossesWords reports whether n can consume both any letter and white space.
func crossesWords(n *syntax.Node) bool {
	has := func(a, b rune) bool {
		return n.Any(func(n *syntax.Node) bool {
			return n.Op == syntax.OpChar && n.Set().Contains(a) && n.Set().Contains(b)
		})
	}
	return has('x', 'e') && (has(' ', ' ') || has('\n', '\n'))
}

func ungrouped(n *syntax.Node) *syntax.Node {
	for n.Op == syntax.OpGroup || n.Op == syntax.OpConcat && len(n.Sub) == 1 {
		n = n.Sub[0]
	}
	return n
}

func isChar(n *syntax.Node) bool { return n.Op == syntax.OpChar }

func isBackref(n *syntax.Node) bool { return n.Op == syntax.OpBackref }

// StackOverflow finds a repeated group that Java runs by recursion, once a turn,
// and that real text can keep turning: one whose turn is a single character, or
// any words. It passes over the likes of (\.\w+)*, which only a crafted text repeats so often.
func (l *Linter) StackOverflow(p *pattern.Pattern) *Flaw {
	tree := p.Tree()
	if tree.Dialect == syntax.Python {
		return nil
	}
	var flaw *Flaw
	lasts := ends(tree.Root, false)
	tree.Root.Any(func(n *syntax.Node) bool {
		if n.Op != syntax.OpRepeat || n.Sub[0].Op != syntax.OpGroup || n.Greed == syntax.Possessive ||
			n.Max != syntax.Unbounded && n.Max < deepTurns {
			return false
		}
		body, last := ungrouped(n.Sub[0]), among(lasts, n)
		switch {
		case n.Greed == syntax.Lazy && (n.AtomicTurns || last && n.Min < deepTurns):
			return false
		case n.AtomicTurns:
			// A group of fixed length recurses only where its width in UTF-16 changes.
			if !isChar(body) || !crossesWords(body) || !body.Set().Contains('😀') {
				return false
			}
		case !crossesWords(body) && (body.Op != syntax.OpAlternate || !slices.ContainsFunc(body.Sub, isChar)):
			return false
		}
		flaw = &Flaw{Span: n.Span, Part: source(tree, n), Rewrite: l.flatten(tree, n, last)}
		return true
	})
	return flaw
}

// flatten rewrites a repeated group so that Java loops over it.
func (l *Linter) flatten(tree *syntax.Tree, n *syntax.Node, last bool) string {
	group, body := n.Sub[0], ungrouped(n.Sub[0])
	count := syntax.Span{Start: group.Span.End, End: n.Span.End}
	switch {
	case tree.Root.Any(isBackref):
		return ""
	case isChar(body):
		return rewrite(tree, edit{group.Span, source(tree, body)})
	case body.Op == syntax.OpAlternate && !slices.ContainsFunc(body.Sub, func(n *syntax.Node) bool { return !isChar(n) }):
		return rewrite(tree, edit{group.Span, asClass(tree, body.Sub)})
	case last && 0 < n.Min && n.Min < deepTurns:
		return rewrite(tree, edit{count, "{" + strconv.Itoa(n.Min) + "}"})
	case n.Min <= 1 && among(ends(tree.Root, true), n):
		return rewrite(tree, edit{n.Span, strings.Repeat(source(tree, group), n.Min)})
	}
	return l.possessive(tree, n)
}

func asClass(tree *syntax.Tree, chars []*syntax.Node) string {
	var class strings.Builder
	for _, n := range chars {
		written := source(tree, n)
		switch {
		case written == ".":
			return `[\s\S]`
		case len(written) == 1 && !isASCIIWord(n.Rune) && written != " ":
			class.WriteByte('\\')
		}
		class.WriteString(written)
	}
	return "[" + class.String() + "]"
}

// Explosion finds a repeated group that can divide a text in so many ways that a
// few dozen characters stall the pattern's own runtime.
func (l *Linter) Explosion(p *pattern.Pattern) *Flaw {
	tree := p.Tree()
	budget := newPathBudget(tree)
	defer l.settle(budget)
	var flaw *Flaw
	tree.Root.Any(func(n *syntax.Node) bool {
		if n.Op != syntax.OpRepeat || isChar(n.Sub[0]) || n.Max == 1 || n.Greed == syntax.Possessive || n.AtomicTurns {
			return false
		}
		for _, piece := range pieces(n.Sub[0]) {
			if budget.steps < 0 || !ambiguous(budget, n.Sub[0], piece) {
				continue
			}
			text, at := sampleThrough(tree, n)
			budget.steps -= len(tree.Expr)/16 + 16*len(text)
			for _, tail := range []string{"!", "x", "\n!"} {
				example := text[:min(at, 200)] + strings.Repeat(piece, pumps) + tail
				if budget.counter(example).failingWork() > stallWork {
					flaw = &Flaw{Span: n.Span, Part: source(tree, n), Example: example, Rewrite: l.possessive(tree, n)}
					return true
				}
			}
		}
		return budget.steps < 0
	})
	return flaw
}

// pieces returns short texts that a turn of a repeat may match.
func pieces(body *syntax.Node) []string {
	var texts []string
	add := func(s sampler) {
		s.visited = maxSample - 8*longestPiece
		s.write(body)
		if text := string(s.text); text != "" && len(text) <= longestPiece && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	for variant := range samplesPerRule {
		add(sampler{variant: variant, tight: true})
	}
	tries := 0
	body.Any(func(n *syntax.Node) bool {
		if isChar(n) {
			add(sampler{through: n, tight: true})
			tries++
		}
		return tries >= 2*samplesPerRule
	})
	return texts
}

// ambiguous reports whether turns of body can match copies of piece in several ways.
func ambiguous(budget *pathBudget, body *syntax.Node, piece string) bool {
	c := budget.counter(strings.Repeat(piece, 4))
	start := c.empty()
	start[0] = 1
	out := c.repeat(&syntax.Node{Op: syntax.OpRepeat, Greed: syntax.Lazy, Max: syntax.Unbounded, Sub: []*syntax.Node{body}}, start)
	return out[len(c.text)] > 1
}

// possessive makes a repeat keep all its turns, which takes neither stack nor
// backtracking. It returns "" if generated texts show that this loses matches.
func (l *Linter) possessive(tree *syntax.Tree, n *syntax.Node) string {
	suffix := syntax.Span{Start: n.Span.End, End: n.Span.End}
	if n.Greed == syntax.Lazy {
		suffix.Start--
	}
	expr := rewrite(tree, edit{suffix, "+"})
	before, beforeErr := pattern.Compile(tree.Expr, tree.Dialect)
	after, afterErr := pattern.Compile(expr, tree.Dialect)
	if expr == "" || beforeErr != nil || afterErr != nil {
		return ""
	}
	// Longer texts could stall the pattern as it stands.
	const tries, longest = 100, 16
	random, kept := rand.New(rand.NewPCG(1, 1)), false
	pr := l.prober()
	for range tries {
		s := sampler{random: random, visited: maxSample - 8*longest}
		if s.write(tree.Root); len(s.text) > longest {
			continue
		}
		if pr.matches(after, string(s.text)) {
			kept = true
		} else if !pr.misses(before, string(s.text)) {
			return ""
		}
	}
	if !kept {
		return ""
	}
	return expr
}

// Rescan finds a repeat that runs to the end of ordinary text from every position
// in it, so that a search which fails takes time in the square of the length.
// A gap after a keyword, as in error.*prod, starts too seldom to count.
func (l *Linter) Rescan(p *pattern.Pattern) *Flaw {
	tree := p.Tree()
	isWide := func(n *syntax.Node) bool {
		return n.Op == syntax.OpRepeat && n.Max == syntax.Unbounded && crossesWords(n)
	}
	var wide *syntax.Node
	if !tree.Root.Any(func(n *syntax.Node) bool { wide = n; return isWide(n) }) {
		return nil
	}
	budget := newPathBudget(tree)
	defer l.settle(budget)
	work := func(copies int) float64 {
		c := budget.counter(strings.Repeat(prose, copies))
		c.scaled = true
		return c.failingWork()
	}
	// The second difference is 0 where work is linear, and len(prose)² for a bare .* in front.
	if first := work(1); first == 0 || work(3)-2*work(2)+first < float64(len(prose)*len(prose))/4 {
		return nil
	}
	var edits []edit
	firsts := ends(tree.Root, true)
	for _, n := range firsts {
		if isWide(n) && n.Greed != syntax.Possessive && n.Min <= 1 {
			wide, edits = n, append(edits, edit{n.Span, strings.Repeat(source(tree, n.Sub[0]), n.Min)})
		}
	}
	if budget.refers {
		edits = nil
	}
	for _, n := range ends(tree.Root, false) {
		if len(edits) > 0 && isWide(n) && n.Min == 0 && !among(firsts, n) {
			edits = append(edits, edit{Span: n.Span})
		}
	}
	if root := ungrouped(tree.Root); len(edits) == 0 && root.Op != syntax.OpAlternate && ends(root, true)[0].Op == syntax.OpLook {
		// Look-aheads that scan a line need to be tried from its start only.
		if root.Op == syntax.OpConcat && !slices.ContainsFunc(root.Sub, consumesFixedText) {
			start := "(?m:^)"
			if wide.Sub[0].Op == syntax.OpChar && wide.Sub[0].Set().Contains('\n') {
				start = "^"
			}
			edits = append(edits, edit{syntax.Span{}, start})
		}
	}
	return &Flaw{Span: wide.Span, Part: source(tree, wide), Rewrite: rewrite(tree, edits...)}
}

// consumesFixedText reports whether n is more than a look-ahead or an optional repeat.
func consumesFixedText(n *syntax.Node) bool {
	return (n.Op != syntax.OpLook || n.Negate || n.Behind) && (n.Op != syntax.OpRepeat || n.Min > 0)
}
