package analysis

import (
	"routerctl/internal/pattern"
	"routerctl/internal/pattern/syntax"
)

const (
	// probeSteps is the budget of one prober: some tens of milliseconds.
	probeSteps = 4_000_000
	// longestProbe is the most bytes of an example that a reader could use.
	longestProbe = 2000
)

// A prober tries examples on the real matcher until its budget is spent.
type prober struct {
	linter *Linter
	work   int64
}

// spent is asked before a probe, so where it is true, a probe is left out.
func (pr *prober) spent() bool {
	spent := pr.work > probeSteps || pr.linter.spent()
	pr.linter.cutShort = pr.linter.cutShort || spent
	return spent
}

func (pr *prober) charge(steps int64) {
	pr.work += steps
	pr.linter.work += steps
}

// example returns a text that passes a node, and the offset where it does. It
// reports false if the text is too long to try, or the budget is spent.
func (pr *prober) example(tree *syntax.Tree, n *syntax.Node) (text string, at int, ok bool) {
	if pr.spent() {
		return "", 0, false
	}
	text, at = sampleThrough(tree, n)
	pr.charge(int64(len(tree.Expr)/16 + 16*len(text)))
	return text, at, len(text) <= longestProbe
}

// matches and misses are both false for a text that is not decided.
func (pr *prober) matches(p *pattern.Pattern, text string) bool {
	found, decided := pr.find(p, text)
	return decided && found
}

func (pr *prober) misses(p *pattern.Pattern, text string) bool {
	found, decided := pr.find(p, text)
	return decided && !found
}

func (pr *prober) find(p *pattern.Pattern, text string) (found, decided bool) {
	if pr.spent() {
		return false, false
	}
	var steps int64
	start, _, err := p.FindCounting(text, &steps)
	pr.charge(steps)
	return start >= 0, err == nil
}
