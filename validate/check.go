package validate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/suggest"
	"routerctl/plan"
)

// Severity says how much a finding matters.
type Severity string

// The severities. Off is a level that a check may be given; no finding has it.
const (
	// Error is what Flink refuses when it builds the plan or the router.
	Error Severity = "error"
	// Warning is what Flink accepts but nobody means.
	Warning Severity = "warning"
	// Note is what could not be checked.
	Note Severity = "note"
	Off  Severity = "off"
)

// Check is one kind of finding.
type Check struct {
	// Code is its stable name.
	Code     string
	Severity Severity
	// Doc says in Markdown what is found and why it matters. Its first sentence can stand alone.
	Doc string
}

// Checks lists every check, by code.
func Checks() []Check { return checksOf(checkers) }

// Codes lists the code of every check, in alphabetical order.
func Codes() []string { return slices.Clone(allCodes()) }

var allCodes = sync.OnceValue(func() []string { return codesOf(checkers) })

// ParseLevels checks a map from code to level, as a configuration file holds it.
func ParseLevels(written map[string]string) (map[string]Severity, error) {
	levels := map[string]Severity{}
	names := []string{string(Off), string(Note), string(Warning), string(Error)}
	for _, code := range sortedKeys(written) {
		level := strings.ToLower(written[code])
		if level == "false" {
			// YAML 1.1 reads a bare off as a boolean.
			level = string(Off)
		}
		switch {
		case !slices.Contains(allCodes(), code):
			return nil, fmt.Errorf("no check has the code %q: %s", code, suggest.Hint(code, Codes()))
		case !slices.Contains(names, level):
			return nil, fmt.Errorf("%q is no level for %s: %s", written[code], code, suggest.Hint(level, names))
		}
		levels[code] = Severity(level)
	}
	return levels, nil
}

// Diagnostic is one finding. Credentials are masked in all its text.
type Diagnostic struct {
	Pos plan.Pos
	// Length is how many characters of Pos's line are at fault.
	Length   int
	Severity Severity
	Code     string
	// Agent is empty for a fault that several agents share, and both are outside an agent or router.
	Agent, Router string
	Message       string
	// Hint is the way out.
	Hint    string
	Related []Related
	// Excerpt is the source line, or the part of a long one around the fault,
	// which starts ExcerptOffset characters in.
	Excerpt       string
	ExcerptOffset int
}

// Related is another place that takes part in a finding.
type Related struct {
	Pos     plan.Pos
	Message string
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", d.Pos, d.Severity, d.Message, d.Code)
}
