package transcript

import (
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
)

// turnMarks is a way to write a conversation as one text: each turn follows
// a speaker's name, which stands between before and after.
type turnMarks struct {
	before, after string
	// prose is true for marks that people also type, so that one alone shows nothing.
	prose bool
}

var (
	lineLabels = turnMarks{"\n", ":", true}
	headings   = turnMarks{"### ", ":", true}
	nemoMarks  = turnMarks{"<extra_id_1>", "\n", false}
)

// allTurnMarks are those of Anthropic's old API, fine-tuning sets and the chat templates of open models.
var allTurnMarks = []turnMarks{
	{"\n\n", ":", true}, lineLabels, headings, nemoMarks,
	{"<|im_start|>", "\n", false},
	{"<|start_header_id|>", "<|end_header_id|>", false},
	{"<start_of_turn>", "\n", false},
	{"<|", "|>", false},
	{"<", ">:", false},
	{"[", "]", false},
}

// templateTokens stand around a turn, and are no part of it.
var templateTokens = []string{
	"<s>", "</s>", "<bos>", "<eos>", "<|begin_of_text|>", "<|end_of_text|>", "<|endoftext|>",
	"<|im_end|>", "<|eot_id|>", "<|end|>", "<end_of_turn>",
}

// longestLabel bounds the search for a speaker's name.
const longestLabel = 20

// markedTurn is what one speaker says.
type markedTurn struct {
	role simulate.Role
	text string
}

// addMarkedTurns adds a text that is a whole conversation, and reports whether it is one.
func (d *decoder) addMarkedTurns(text string) bool {
	if d.RoleField == noRoles {
		return false
	}
	turns := markedTurns(text)
	if turns == nil || !utf8.ValidString(text) {
		return false
	}
	for _, turn := range turns {
		said := trimTokens(turn.text)
		if inner, marked := strings.CutPrefix(said, "<<SYS>>"); marked {
			system, asked, _ := strings.Cut(inner, "<</SYS>>")
			d.addText(simulate.System, strings.TrimSpace(system))
			said = strings.TrimSpace(asked)
		}
		// A prompt often ends with the mark of the answer that it asks for.
		if said != "" {
			d.addText(turn.role, said)
		}
	}
	return true
}

// markedTurns returns nil unless the text opens as a conversation: a prompt may well quote one.
func markedTurns(text string) []markedTurn {
	switch {
	case text == "":
		return nil
	case strings.HasPrefix(text, "Below is an instruction"):
		return headings.split(text, simulate.System)
	case strings.HasPrefix(text, "A chat between a curious"):
		return turnMarks{" ", ":", true}.split(strings.ReplaceAll(text, "</s>", " "), simulate.System)
	case strings.Contains(text, "<extra_id_1>Assistant\n"):
		return nemoMarks.split(text, simulate.User)
	case strings.IndexByte("\n #<[", text[0]) < 0:
		if _, role := lineLabels.speaker(text); role == "" {
			return nil
		}
	}
	if !strings.HasPrefix(text, "\n\n") {
		text = trimTokens(text)
	}
	for _, marks := range allTurnMarks {
		rest, opens := strings.CutPrefix(text, marks.before)
		if _, role := marks.speaker(rest); role == "" || !opens && marks != lineLabels {
			continue
		}
		return marks.split(marks.before+rest, "")
	}
	return nil
}

// speaker reads the name that text starts with. The role is empty if it is no speaker's.
func (m turnMarks) speaker(text string) (name string, role simulate.Role) {
	name, _, closed := strings.Cut(text[:min(len(text), longestLabel+len(m.after))], m.after)
	if !closed && (m.after != "\n" || len(text) > longestLabel) {
		return "", ""
	}
	switch {
	case m.before == "[" && name == "INST", m == headings && name == "Instruction":
		return name, simulate.User
	case m.before == "[" && name == "/INST", m == headings && name == "Response":
		return name, simulate.Assistant
	case name == "FUNCTION RESPONSE":
		return name, simulate.Tool
	case m.before == "[", m.prose && strings.EqualFold(name, "model"):
		return "", ""
	}
	if role = roleOf(name); m.prose && role == simulate.Tool {
		return "", ""
	}
	return name, role
}

// split cuts text at its marks. opening is the role of what stands before the first.
func (m turnMarks) split(text string, opening simulate.Role) []markedTurn {
	turns := []markedTurn{{role: opening}}
	names := map[simulate.Role]string{}
	start := 0
	for at := 0; ; {
		n := strings.Index(text[at:], m.before)
		if n < 0 {
			break
		}
		mark := at + n
		at = mark + 1
		name, role := m.speaker(text[mark+len(m.before):])
		// In prose, a side keeps its name, and a later "System:" is part of what is said.
		stray := names[role] != "" && !strings.EqualFold(names[role], name) || role == simulate.System && len(names) > 0
		if role == "" || m.prose && stray {
			continue
		}
		names[role] = name
		turns[len(turns)-1].text = text[start:mark]
		turns = append(turns, markedTurn{role: role})
		start = min(len(text), mark+len(m.before)+len(name)+len(m.after))
		at = start
	}
	turns[len(turns)-1].text = text[start:]
	asked := names[simulate.User] != "" || opening == simulate.User
	if !asked || m.prose && names[simulate.Assistant] == "" && names[simulate.User] != "Human" {
		return nil
	}
	return turns
}

func trimTokens(text string) string {
	for {
		before := len(text)
		text = strings.TrimSpace(text)
		for _, token := range templateTokens {
			text = strings.TrimSuffix(strings.TrimPrefix(text, token), token)
		}
		if len(text) == before {
			return text
		}
	}
}
