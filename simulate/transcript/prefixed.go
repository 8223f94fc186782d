package transcript

import (
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// prefixCutter cuts the JSON from lines that a console consumer or a logger has put something before.
type prefixCutter struct {
	lines  rowCutter
	parser jsonscan.Parser
}

func newPrefixCutter(s *source) *prefixCutter {
	return &prefixCutter{lines: rowCutter{source: s, dialect: dialect{newline: newlineOf(s.text), width: 1}}}
}

func (c *prefixCutter) cut() (piece, bool) {
	p, ok := c.lines.cut()
	if !ok || p.err != nil {
		return p, ok
	}
	c.parser.Recycle()
	if _, p.text = splitPrefix(&c.parser, p.text); p.text == "" {
		p.err = skipReason("a line with no JSON record")
	}
	return p, true
}

// splitPrefix finds a line's longest JSON object or list of objects, since a
// message's key may be one too. A broken one runs to the end of the line.
func splitPrefix(parser *jsonscan.Parser, line string) (prefix, record string) {
	for at := 0; ; {
		n := strings.IndexByte(line[at:], '{')
		if n < 0 {
			return prefix, record
		}
		start := at + n
		if !strings.HasPrefix(strings.TrimLeft(line[start+1:], " "), `"`) {
			at = start + 1
			continue
		}
		if start > 0 && line[start-1] == '[' {
			start--
		}
		found, _, err := parser.ParseFirst(line[start:])
		if err != nil {
			return line[:start], line[start:]
		}
		if len(found.Raw()) > len(record) {
			prefix, record = line[:start], found.Raw()
		}
		at = start + len(found.Raw())
	}
}

// holdsPrefixedJSON tells such lines from prompts that quote some JSON: those
// do not start as a machine writes, and their JSON is no request.
func holdsPrefixedJSON(head string, options *Options, inLog bool) bool {
	var parser jsonscan.Parser
	lines, records := 0, 0
	for line := range strings.Lines(head) {
		if line = strings.TrimSpace(line); line == "" || isConsoleNote(line) {
			continue
		}
		lines++
		prefix, text := splitPrefix(&parser, line)
		record, err := parser.Parse(text)
		if err != nil || prefix == "" {
			continue
		}
		request := formatOf(record) != "" || hasAny(record, "prompt") || isMessage(record) || isChat(record) ||
			options.TextField != "" && textField(record, options.TextField).Exists()
		stamped := strings.HasSuffix(prefix, "\t") || strings.HasPrefix(prefix, "CreateTime:") ||
			logLine().MatchString(prefix)
		if request && (stamped || strings.Count(strings.TrimSpace(prefix), " ") < 2 || inLog) || stamped && !inLog {
			records++
		}
	}
	// Among a program's other log lines, the records may be few.
	return records > 0 && (inLog || 2*records >= lines)
}

// isConsoleNote reports whether a line is what Kafka's console consumer or kcat says after the messages.
func isConsoleNote(line string) bool {
	if strings.HasPrefix(line, "Processed a total of ") {
		return strings.HasSuffix(strings.TrimSpace(line), " messages")
	}
	return strings.HasPrefix(line, "% Reached end of topic ")
}
