package classpath

import (
	"slices"
	"strings"
	"unicode"
)

// pyModule is the outline of a Python file: what its top-level names are bound to.
type pyModule struct {
	name, file string
	bindings   map[string]pyBinding
	// starred lists the modules of "from m import *".
	starred []string
	// dynamic marks a module that can gain names that its text does not show.
	dynamic bool
	// readsArguments is true if the text mentions an attribute "arguments", which RoutingStrategy has.
	readsArguments bool
}

// pyBinding is a class, a dotted path that was imported, or neither: something only running can tell.
type pyBinding struct {
	class    *pyClass
	imported string
}

type pyClass struct {
	name      string
	module    *pyModule
	bases     []string
	decorated bool
	// metaclass marks a class statement with keywords other than ABC's metaclass.
	metaclass bool
	members   map[string]pyMember
}

// pyMember is a name bound in a class body.
type pyMember struct {
	// function is true for an unconditional def, whose parameters are then known.
	function            bool
	parameters          []string
	abstract, decorated bool
}

// pyLine is a logical line, without comments, and with strings emptied.
type pyLine struct {
	indent int
	text   string
}

func logicalLines(source string) []pyLine {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n") + "\n"
	var lines []pyLine
	var text []byte
	depth, indent := 0, -1
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '#':
			i += strings.IndexByte(source[i:], '\n') - 1
		case c == '"' || c == '\'':
			i = stringEnd(source, i, 0)
			text = append(text, `""`...)
		case c == '\\' && source[i+1] == '\n':
			i++
			text = append(text, ' ')
		case depth == 0 && (c == '\n' || c == ';'):
			statement := strings.TrimLeft(string(text), " \t\f")
			if indent < 0 {
				indent = len(text) - len(statement)
			}
			if statement != "" {
				lines = append(lines, pyLine{indent, strings.Join(strings.Fields(statement), " ")})
			}
			if text = text[:0]; c == '\n' {
				indent = -1
			}
		default:
			depth = max(0, depth+nesting(c))
			text = append(text, c)
		}
	}
	return lines
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// bracketed splits the bracketed list that opens text at its commas, and returns what follows it.
func bracketed(text string) (items []string, rest string) {
	depth, start := 0, 1
	for i := range len(text) {
		depth += nesting(text[i])
		if depth <= 0 && i == 0 {
			break
		}
		if depth == 0 || depth == 1 && text[i] == ',' {
			if item := strings.TrimSpace(text[start:i]); item != "" {
				items = append(items, item)
			}
			if start = i + 1; depth == 0 {
				return items, strings.TrimSpace(text[start:])
			}
		}
	}
	return nil, text
}

func cutName(text string) (name, rest string) {
	end := strings.IndexFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// header splits what follows "class" or "def" into the name, the list in parentheses and the rest.
func header(text string) (name string, items []string, rest string) {
	name, rest = cutName(text)
	if strings.HasPrefix(rest, "[") {
		_, rest = bracketed(rest)
	}
	items, rest = bracketed(rest)
	return name, items, rest
}

// pyStatement is a statement of a scope. The body of a class or def is not entered.
type pyStatement struct {
	keyword, rest string
	decorators    []string
	body          []pyLine
	// conditional marks a statement inside an if, a try or the like.
	conditional bool
}

func statements(lines []pyLine) []pyStatement {
	var found []pyStatement
	var decorators []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if decorator, ok := strings.CutPrefix(line.text, "@"); ok {
			decorators = append(decorators, decorator)
			continue
		}
		statement := pyStatement{decorators: decorators, conditional: line.indent > lines[0].indent}
		statement.keyword, statement.rest = cutName(strings.TrimPrefix(line.text, "async "))
		if statement.keyword == "class" || statement.keyword == "def" {
			start := i + 1
			for i+1 < len(lines) && lines[i+1].indent > line.indent {
				i++
			}
			statement.body = lines[start : i+1]
		}
		found, decorators = append(found, statement), nil
	}
	return found
}

func (s pyStatement) assigns() bool {
	return strings.HasPrefix(s.rest, "=") || strings.HasPrefix(s.rest, ":") && strings.Contains(s.rest, "=")
}

// parseModule outlines a module. Relative imports start from the package pkg.
func parseModule(name, pkg, file, source string) *pyModule {
	m := &pyModule{name: name, file: file, bindings: map[string]pyBinding{}, readsArguments: strings.Contains(source, ".arguments")}
	m.dynamic = strings.Contains(source, "globals()") || strings.Contains(source, "sys.modules") || strings.Contains(source, "exec(")
	for _, s := range statements(logicalLines(source)) {
		bind := func(name string, binding pyBinding) {
			if old, bound := m.bindings[name]; bound && s.conditional && old != binding {
				binding = pyBinding{}
			}
			m.bindings[name] = binding
		}
		switch {
		case s.keyword == "class":
			class := parsePyClass(m, s)
			bind(class.name, pyBinding{class: class})
		case s.keyword == "def":
			function, _ := cutName(s.rest)
			m.dynamic = m.dynamic || function == "__getattr__"
			bind(function, pyBinding{})
		case s.keyword == "import":
			for item := range strings.SplitSeq(s.rest, ",") {
				target, alias, renamed := strings.Cut(strings.TrimSpace(item), " as ")
				if !renamed {
					target, _ = cutName(target)
					alias = target
				}
				bind(alias, pyBinding{imported: target})
			}
		case s.keyword == "from":
			from, items, _ := strings.Cut(s.rest, " import")
			from = absoluteModule(pkg, from)
			for item := range strings.SplitSeq(strings.Trim(items, " ()"), ",") {
				if target, alias, renamed := strings.Cut(strings.TrimSpace(item), " as "); target == "*" {
					m.starred = append(m.starred, from)
				} else if renamed {
					bind(alias, pyBinding{imported: from + "." + target})
				} else {
					bind(target, pyBinding{imported: from + "." + target})
				}
			}
		case s.assigns():
			bind(s.keyword, pyBinding{})
		case strings.HasPrefix(s.rest, ","):
			m.dynamic = true
		}
	}
	return m
}

func absoluteModule(pkg, name string) string {
	relative := strings.TrimLeft(name, ".")
	if relative == name {
		return name
	}
	parts := strings.Split(pkg, ".")
	parts = parts[:max(0, len(parts)+1-(len(name)-len(relative)))]
	return strings.Trim(strings.Join(append(parts, relative), "."), ".")
}

func parsePyClass(m *pyModule, s pyStatement) *pyClass {
	name, bases, _ := header(s.rest)
	class := &pyClass{name: name, module: m, members: map[string]pyMember{}}
	class.decorated = slices.ContainsFunc(s.decorators, func(d string) bool { return !strings.HasSuffix(d, "final") })
	for _, base := range bases {
		if strings.Contains(base, "=") {
			class.metaclass = class.metaclass || !strings.HasSuffix(base, "ABCMeta")
		} else {
			generic, _, _ := strings.Cut(base, "[")
			class.bases = append(class.bases, generic)
		}
	}
	for _, member := range statements(s.body) {
		if member.keyword == "def" {
			name, parameters, _ := header(member.rest)
			class.members[name] = pyMember{
				function: !member.conditional, parameters: parameters, decorated: len(member.decorators) > 0,
				abstract: slices.ContainsFunc(member.decorators, func(d string) bool { return strings.HasSuffix(d, "abstractmethod") }),
			}
		} else if member.assigns() {
			class.members[member.keyword] = pyMember{}
		}
	}
	return class
}

// accepts reports whether a method can be called with n positional arguments besides self.
func (m pyMember) accepts(n int) bool {
	required, most, keywordOnly := 0, 0, false
	for _, parameter := range m.parameters {
		optional := hasDefault(parameter)
		switch {
		case parameter == "/" || strings.HasPrefix(parameter, "**"):
		case strings.HasPrefix(parameter, "*"):
			if keywordOnly = true; parameter != "*" {
				most = n + 1
			}
		case keywordOnly && !optional:
			return false
		case !keywordOnly:
			if most++; !optional {
				required++
			}
		}
	}
	return required <= n+1 && n+1 <= most
}

func hasDefault(parameter string) bool {
	depth := 0
	for i := range len(parameter) {
		if depth += nesting(parameter[i]); depth == 0 && parameter[i] == '=' {
			return true
		}
	}
	return false
}
