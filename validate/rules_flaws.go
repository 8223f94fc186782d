package validate

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/analysis"
)

var (
	backspaceInPattern = &Check{
		Code:     "backspace-in-pattern",
		Severity: Warning,
		Doc: "A pattern holds a backspace character where `\\b` was meant. Inside double " +
			"quotes, YAML and JSON read `\\b` as a backspace before the pattern is compiled.",
	}
	lineBreakInPattern = &Check{
		Code:     "line-break-in-pattern",
		Severity: Warning,
		Doc: "A YAML block puts a line break into a pattern, and the message must have one in " +
			"that place to match. `|` and `>` keep the last line break, and `|` also those " +
			"between the lines. A pattern that starts with `(?x)` ignores them, and is left " +
			"alone.",
	}
	wordBoundary = &Check{
		Code:     "word-boundary",
		Severity: Warning,
		Doc: "A `\\b` keeps a word from matching in ordinary text. It needs a word character " +
			"on exactly one side, so it fails between a symbol and a blank, and between the " +
			"letters of Chinese, Japanese, Korean or Thai. In Python, and from JDK 21, only " +
			"ASCII letters are word characters. `\\bword\\b` is left alone.",
	}
	caseSensitiveLetter = &Check{
		Code:     "case-sensitive-letter",
		Severity: Warning,
		Doc: "A letter outside ASCII matches in one case only. Flink ignores the case of A to " +
			"Z and of no other letter. A pattern that spells both cases of a word's first " +
			"such letter, or that turns folding off with `(?-i)`, is left alone.",
	}
	jdkDependentPattern = &Check{
		Code:     "jdk-dependent-pattern",
		Severity: Warning,
		Doc: "A pattern means something else on another JDK, so a Java upgrade would move " +
			"traffic. Only texts that the pattern is written for count: `\\bsql\\b` also " +
			"differs from JDK 21 on, in `用SQL查询`, and is left alone.",
	}
	stackOverflowRisk = &Check{
		Code:     "stack-overflow-risk",
		Severity: Warning,
		Doc: "A long message can make a pattern throw `StackOverflowError` in a Java job. Java " +
			"recurses once for each turn of a repeated group that has alternatives or varies " +
			"in length, and its default stack holds about 1,200 turns. A group that only a " +
			"crafted text repeats so often, such as `(\\.\\w+)*`, is left alone, and so are " +
			"Python routers.",
	}
	slowPattern = &Check{
		Code:     "slow-pattern",
		Severity: Warning,
		Doc: "A message can stall the job in a pattern's search. Either a repeated group can " +
			"divide a few dozen characters in billions of ways, or a repeat such as a leading " +
			"`.*` rereads the text from every position, which takes half a second at about " +
			"11,000 characters. The router's own runtime is judged: `(a+)+$` stalls Python " +
			"and not Java.",
	}
)

// maxQuoted is the most characters of a pattern or an example that a message shows.
const maxQuoted = 120

var patternFlaws = checker{
	Stage: routerLints,
	Reports: []*Check{
		backspaceInPattern, lineBreakInPattern, wordBoundary, caseSensitiveLetter,
		jdkDependentPattern, stackOverflowRisk, slowPattern,
	},
	Run: lintPatterns,
}

func lintPatterns(p *pass) {
	for _, rule := range p.compiled {
		if at := strings.IndexByte(rule.Value.Text, '\b'); at >= 0 {
			p.report(backspaceInPattern, rule.Value,
				`the pattern holds a backspace character, not the word boundary \b`).
				hint(`inside double quotes write \\b; in YAML, single quotes keep \b as it is`).
				inside(at, at+1)
			continue
		}
		lintLineBreak(p, rule)
		try := func(lint func(*pass, compiledRule), checks ...*Check) {
			if !p.linter.Finishes(func() { lint(p, rule) }) {
				p.skip(rule, checks...)
			}
		}
		try(lintBoundary, wordBoundary)
		try(lintLetterCase, caseSensitiveLetter)
		try(lintJDKs, jdkDependentPattern)
		try(lintCost, stackOverflowRisk, slowPattern)
	}
}

// reportFlaw points at a part of a pattern. Its hint is the rewritten pattern
// if there is a short one, and the advice otherwise.
func (p *pass) reportFlaw(check *Check, rule compiledRule, flaw *analysis.Flaw, advice, format string,
	args ...any) {
	if flaw.Rewrite != "" && utf8.RuneCountInString(flaw.Rewrite) <= maxQuoted {
		advice = "change the pattern to: " + flaw.Rewrite
	}
	p.report(check, rule.Value, format, args...).
		hint("%s", advice).inside(flaw.Span.Start, flaw.Span.End)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxQuoted {
		return string(runes[:maxQuoted]) + "…"
	}
	return text
}

func lintLineBreak(p *pass, rule compiledRule) {
	expr := rule.Value.Text
	if !strings.Contains(expr, "\n") || !p.source(rule.Value.Pos.File).opensBlock(rule.Value.Pos) {
		return
	}
	if flaw := analysis.LineBreak(rule.pattern); flaw != nil && flaw.Span.End == len(expr) {
		p.report(lineBreakInPattern, rule.Value,
			"the pattern ends with a line break, which the message must have too").
			hint("start the block with |- or >-")
	} else if flaw != nil {
		p.report(lineBreakInPattern, rule.Value,
			"the pattern holds a line break, which the message must have too").
			hint(`write it on one line, or start it with (?x) and write its blanks as \s`)
	}
}

func lintBoundary(p *pass, rule compiledRule) {
	flaw := p.linter.Boundary(rule.pattern)
	if flaw == nil {
		return
	}
	cause := "this script puts no boundary between words"
	if !flaw.Unspaced {
		cause = strconv.Quote(flaw.Part) + " is no word character"
		if len(flaw.Part) > 1 {
			cause += " in " + rule.pattern.Tree().Dialect.String()
		}
	}
	p.reportFlaw(wordBoundary, rule, &flaw.Flaw,
		`write (?<!\w) for the \b before such a word, and (?!\w) for the one after it`,
		`\b makes the pattern miss %q, because %s`, shorten(flaw.Example), cause)
}

func lintLetterCase(p *pass, rule compiledRule) {
	flaw := p.linter.CaseSensitive(rule.pattern)
	if flaw == nil {
		return
	}
	advice := "start the pattern with (?u)"
	if rule.pattern.Tree().Dialect == pattern.Python {
		advice = "list both cases, as in [" + strings.ToLower(flaw.Part) + strings.ToUpper(flaw.Part) + "]"
	}
	p.reportFlaw(caseSensitiveLetter, rule, flaw, advice,
		"%q matches in this case only, so the pattern misses %q", flaw.Part, shorten(flaw.Example))
}

func lintJDKs(p *pass, rule compiledRule) {
	flaw := p.linter.OtherJDKs(rule.pattern)
	if flaw == nil {
		return
	}
	versions := make([]string, len(flaw.Others))
	for i, other := range flaw.Others {
		versions[i] = strconv.Itoa(other.JDK())
	}
	with, without := "JDK "+strconv.Itoa(p.JDK), "JDK "+strings.Join(versions, " or ")
	if flaw.Refused {
		p.report(jdkDependentPattern, rule.Value, "the pattern compiles on %s but not on %s", with, without).
			hint("list the characters instead of naming them")
		return
	}
	if !flaw.Matches {
		with, without = "JDK "+strings.Join(versions, " and "), with
	}
	hint := `list the characters, or put (?-i) before a class of one letter case`
	if flaw.Boundary {
		hint = `\b changes with the JDK; (?<!\w) before a word and (?!\w) after it do not`
	}
	p.report(jdkDependentPattern, rule.Value,
		"the pattern matches %q on %s but not on %s", shorten(flaw.Example), with, without).
		hint("%s", hint)
}

func lintCost(p *pass, rule compiledRule) {
	runtime := "Java"
	if rule.pattern.Tree().Dialect == pattern.Python {
		runtime = "Python"
	}
	if flaw := p.linter.StackOverflow(rule.pattern); flaw != nil {
		p.reportFlaw(stackOverflowRisk, rule, flaw,
			"repeat a character class instead of a group, or limit the turns, as in {1,200}",
			"%s can overflow Java's stack on a message that repeats it 1,000 times or more", shorten(flaw.Part))
	}
	if flaw := p.linter.Explosion(rule.pattern); flaw != nil {
		p.reportFlaw(slowPattern, rule, flaw,
			"let each turn match in one way only, "+
				"for example by ending it with a separator that its repeats cannot match",
			"%s can stall %s on a text as short as %q", shorten(flaw.Part), runtime, shorten(flaw.Example))
	} else if flaw := p.linter.Rescan(rule.pattern); flaw != nil {
		p.reportFlaw(slowPattern, rule, flaw, "anchor the pattern with ^, or limit the repeat, as in .{0,200}",
			"%s makes %s reread the text from every position, which stalls it on a long line that does not match",
			shorten(flaw.Part), runtime)
	}
}
