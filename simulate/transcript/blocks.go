package transcript

import (
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
)

// blockCutter cuts plain text in which a record runs over several lines, from one that opens it to the next.
type blockCutter struct {
	lines rowCutter
	opens func(line string) bool
	// text holds the lines from first to last, or nothing if they are too large.
	text        strings.Builder
	first, last int
	err         error
}

// chooseBlocks takes plain text that is a dialogue or a console consumer's output, and reports if it is.
func (b *fileBatcher) chooseBlocks(newline byte) bool {
	c := &blockCutter{lines: rowCutter{source: b.source, dialect: dialect{newline: newline, width: 1}}}
	top := topLines(b.source.text, newline)
	switch {
	case len(top) > 0 && isConsoleMessage(top[0]):
		c.opens, b.file.decode = isConsoleMessage, decodeConsoleMessage
	case b.file.options.RoleField != noRoles && isDialogue(top):
		c.opens, b.file.decode = isUsersLine, decodeSpokenLines
	case b.file.options.RoleField != noRoles && isTemplate(top):
		c.opens, b.file.decode = opensTemplateTurn, decodeTemplateTurn
	default:
		return false
	}
	b.cutter, b.file.format = c, "text"
	return true
}

// topLines returns the first lines that are not blank.
func topLines(head string, newline byte) []string {
	var lines []string
	for line := range strings.SplitSeq(head, string(newline)) {
		if strings.TrimSpace(line) != "" && !isConsoleNote(line) {
			lines = append(lines, line)
		}
		if len(lines) == trialRecords {
			break
		}
	}
	return lines
}

func (c *blockCutter) cut() (piece, bool) {
	for {
		row, ok := c.lines.cut()
		if !ok {
			if c.lines.starved || c.first == 0 {
				return piece{}, false
			}
			return c.take(), true
		}
		if c.first > 0 && row.err == nil && c.opens(row.cells[0]) {
			block := c.take()
			c.add(row)
			return block, true
		}
		c.add(row)
	}
}

func (c *blockCutter) add(row piece) {
	if c.first == 0 {
		c.first, c.last = row.line, row.line
	}
	// The blank lines between two rows are part of the text.
	breaks := row.line - c.last
	c.last = row.line
	switch {
	case c.err != nil:
	case row.err != nil:
		c.err = row.err
	case c.text.Len()+breaks+len(row.text) > maxRecord:
		c.err = errTooLarge
	default:
		c.text.WriteString(strings.Repeat("\n", breaks))
		c.text.WriteString(row.cells[0])
	}
}

func (c *blockCutter) take() piece {
	block := piece{line: c.first, text: c.text.String(), err: c.err}
	if block.err == nil && !utf8.ValidString(block.text) {
		block.err = errNotUTF8
	}
	c.text.Reset()
	c.first, c.err = 0, nil
	return block
}

// isConsoleMessage reports whether a line starts with a field that Kafka's console consumer prints.
func isConsoleMessage(line string) bool {
	field, _, more := strings.Cut(line, "\t")
	name, number, _ := strings.Cut(field, ":")
	switch name {
	case "CreateTime", "LogAppendTime", "Partition", "Offset":
		return more && number != "" && strings.Trim(number, "-0123456789") == ""
	case "NO_TIMESTAMP", "NO_HEADERS":
		return more
	}
	return false
}

// decodeConsoleMessage reads the value, which follows the time, place, headers and key, if those are printed.
func decodeConsoleMessage(d *decoder, p piece) error {
	first, _, _ := strings.Cut(p.text, "\n")
	text := strings.TrimSpace(p.text[strings.LastIndexByte(first, '\t')+1:])
	if text == "" || text == "null" {
		return skipReason(emptyPrompt)
	}
	about := dialogue{}
	field, _, _ := strings.Cut(first, "\t")
	if name, when, _ := strings.Cut(field, ":"); strings.HasSuffix(name, "Time") {
		about.time = timeIn(when)
	}
	d.addText(simulate.User, text)
	d.conversation(about)
	return nil
}

// spokenLine reads a line such as "[10:02] Customer: Hello". The role is empty for any other.
func spokenLine(line string) (role simulate.Role, said string) {
	line = strings.TrimLeft(line, "0123456789[]():/.,-# \t*")
	if clock := strings.TrimLeft(line, "AP"); strings.HasPrefix(clock, "M]") || strings.HasPrefix(clock, "M)") {
		line = strings.TrimLeft(clock[2:], " ")
	}
	colon := strings.IndexByte(line[:min(len(line), longestLabel)], ':')
	if colon < 0 {
		return "", ""
	}
	name := strings.TrimRight(line[:colon], "*")
	role = turnRole(strings.TrimSuffix(name, " said"))
	switch {
	case name == "Q", name == "You", name == "You said":
		role = simulate.User
	case name == "A":
		role = simulate.Assistant
	case role == simulate.Tool, strings.EqualFold(name, "model"):
		return "", ""
	}
	return role, strings.TrimPrefix(line[colon+1:], "**")
}

func isUsersLine(line string) bool {
	role, _ := spokenLine(line)
	return role == simulate.User
}

// isDialogue reports whether both sides speak in lines that start so, under at most a short heading.
func isDialogue(lines []string) bool {
	const heading = 5
	counts := map[simulate.Role]int{}
	for i, line := range lines {
		role, _ := spokenLine(line)
		counts[role]++
		if counts[""] > heading && counts[""] == i+1 {
			return false
		}
	}
	users, assistants := counts[simulate.User], counts[simulate.Assistant]
	// A list of prompts may have two that start so.
	enough := users > 1 || counts[""] <= heading || isUsersLine(lines[0])
	return users > 0 && 4*assistants >= users && enough
}

// decodeSpokenLines reads a user's turn and the answers to it.
func decodeSpokenLines(d *decoder, p piece) error {
	var turns []markedTurn
	start, at := 0, 0
	for line := range strings.Lines(p.text) {
		role, said := spokenLine(line)
		at += len(line)
		if role != "" && role != simulate.System {
			turns, start = append(turns, markedTurn{role: role}), at-len(said)
		}
		if len(turns) > 0 {
			turns[len(turns)-1].text = p.text[start:at]
		}
	}
	for _, turn := range turns {
		if said := strings.TrimSpace(turn.text); said != "" {
			d.addText(turn.role, said)
		}
	}
	d.conversation(dialogue{})
	return nil
}

// templateRole returns the role of the chat template's token that a line starts with, or "".
func templateRole(line string) simulate.Role {
	if !strings.HasPrefix(line, "<") {
		return ""
	}
	line = trimTokens(line)
	for _, marks := range allTurnMarks {
		rest, opens := strings.CutPrefix(line, marks.before)
		if _, role := marks.speaker(rest); opens && role != "" {
			return role
		}
	}
	return ""
}

func opensTemplateTurn(line string) bool { return templateRole(line) == simulate.User }

// isTemplate reports whether lines are a chat template's, with the turns on lines of their own.
func isTemplate(lines []string) bool {
	answers := func(line string) bool { return templateRole(line) == simulate.Assistant }
	return slices.ContainsFunc(lines, answers) && templateRole(lines[0]) != ""
}

func decodeTemplateTurn(d *decoder, p piece) error {
	d.addMarkedTurns(p.text)
	d.conversation(dialogue{})
	return nil
}
