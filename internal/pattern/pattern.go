// Package pattern matches routing rules exactly as Java's java.util.regex and
// Python's re do in a Flink job, and reasons about them.
package pattern

import (
	"sync"
	"unicode/utf8"

	"routerctl/internal/pattern/backtrack"
	"routerctl/internal/pattern/syntax"
)

// A Dialect is the runtime whose reading of a pattern is wanted.
type Dialect = syntax.Dialect

// The zero Dialect is Java17.
const (
	Java11 = syntax.Java11
	Java17 = syntax.Java17
	Java21 = syntax.Java21
	Java25 = syntax.Java25
	Python = syntax.Python
)

// ForJDK returns the dialect of JDK 11, 17, 21 or 25.
func ForJDK(version int) (Dialect, bool) { return syntax.ForJDK(version) }

// Undecided is the error of a search that has no answer: it ran out of steps,
// the runtime would throw, or it met a quirk that routerctl does not reproduce.
type Undecided = backtrack.Undecided

// A Pattern is a compiled rule. It is safe for concurrent use.
type Pattern struct {
	tree    *syntax.Tree
	program func() *backtrack.Program
}

// Compile reads expr as Flink does, without regard to ASCII letter case. It
// only parses, so it is cheap. The error is a *syntax.Error.
func Compile(expr string, d Dialect) (*Pattern, error) {
	tree, err := syntax.Parse(expr, d)
	if err != nil {
		return nil, err
	}
	return ofTree(tree), nil
}

func ofTree(tree *syntax.Tree) *Pattern {
	return &Pattern{tree, sync.OnceValue(func() *backtrack.Program { return backtrack.Compile(tree) })}
}

// Tree returns the parsed pattern.
func (p *Pattern) Tree() *syntax.Tree { return p.tree }

func (p *Pattern) String() string { return p.tree.Expr }

// Find returns the byte offsets of the first match in text, or -1 twice. Where
// Java's match splits an astral character, the offsets take in all of it. The
// error is an *Undecided.
func (p *Pattern) Find(text string) (start, end int, err error) {
	return p.FindCounting(text, new(int64))
}

// FindCounting is Find, and adds the steps that it took to work.
func (p *Pattern) FindCounting(text string, work *int64) (start, end int, err error) {
	start, end, err = p.program().Find(text, work)
	if splitsChar(text, start) {
		start -= 2
	}
	if splitsChar(text, end) {
		end += 2
	}
	return start, end, err
}

func splitsChar(text string, at int) bool {
	if at < 2 {
		return false
	}
	_, size := utf8.DecodeRuneInString(text[at-2:])
	return size == 4
}
