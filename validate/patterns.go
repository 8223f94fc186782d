package validate

import (
	"errors"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/syntax"
	"routerctl/plan"
)

var (
	badPattern = &Check{
		Code:     "bad-pattern",
		Severity: Error,
		Doc: "A rule's pattern does not compile. Patterns are Java's. A Python router's must " +
			"compile in Python too, and in Java still, because Java reads the plan again.",
	}
	patternTooComplex = &Check{
		Code:     "pattern-too-complex",
		Severity: Error,
		Doc: "A pattern is past one of routerctl's own limits. Flink may accept it, but " +
			"routerctl can neither check nor simulate it.",
	}
)

// compiledRule is a rule whose pattern compiles.
type compiledRule struct {
	plan.Field
	pattern *pattern.Pattern
}

// javaDialect is that of the chosen JDK.
func (p *pass) javaDialect() pattern.Dialect {
	dialect, _ := pattern.ForJDK(p.JDK)
	return dialect
}

// compileRule adds a rule to p.compiled in the router's own dialect, or says why it cannot.
func compileRule(p *pass, rule plan.Field) {
	var compiled *pattern.Pattern
	if p.router.Language == plan.Python {
		compiled = compileForPython(p, rule.Value)
	} else {
		compiled = compileIn(p, rule.Value, p.javaDialect(), "the pattern does not compile")
	}
	if compiled != nil {
		p.compiled = append(p.compiled, compiledRule{rule, compiled})
	}
}

func compileForPython(p *pass, expr *plan.Node) *pattern.Pattern {
	const inJava = "the pattern does not compile in Java, which reads a Python job's plan too"
	compiled := compileIn(p, expr, pattern.Python, "the pattern does not compile in Python")
	if compiled == nil || compileIn(p, expr, p.javaDialect(), inJava) == nil {
		return nil
	}
	return compiled
}

func compileIn(p *pass, expr *plan.Node, dialect pattern.Dialect, failure string) *pattern.Pattern {
	compiled, err := pattern.Compile(expr.Text, dialect)
	var fault *syntax.Error
	if !errors.As(err, &fault) {
		return compiled
	}
	check := badPattern
	if fault.Limit {
		check, failure = patternTooComplex, "routerctl cannot read the pattern"
	}
	p.report(check, expr, "%s: %s", failure, fault.Message).
		hint("%s", fault.Hint).inside(fault.Offset, fault.Offset+1)
	return nil
}
