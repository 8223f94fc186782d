package simulate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"routerctl/plan"
)

// view is a conversation as judges and decision models see it: a bound prompt, then the request's turns.
type view struct {
	prompt, turns []turn
	history       *history
	truncated     bool
}

// turn is a message cut into its pieces, which are text and media blocks.
type turn struct {
	message Message
	pieces  []Block
}

// size is what a turn counts against max_context_chars.
func (t *turn) size() (size int) {
	for _, piece := range t.pieces {
		size += utf16Length(piece.Text)
	}
	return size
}

func (v *view) all() []turn { return slices.Concat(v.prompt, v.turns) }

// asSeenFromJava returns a model without its bound prompt if Flink cannot get
// at that, because the model runs in Python, fails to load or cannot render it.
func (m *chatModel) asSeenFromJava() *chatModel {
	if m.python || errors.Is(m.loadErr, ErrCannotLoad) || errors.Is(m.loadErr, errInlinePrompt) {
		return &chatModel{}
	}
	return m
}

// viewAs shapes the request as a model would before calling its provider.
func (r *run) viewAs(model *chatModel) view {
	profile := &r.options.Profile
	v := view{history: r.request.memo().historyFor(model, profile)}
	v.turns = v.history.turns
	for _, message := range model.renderPrompt(&r.request) {
		v.prompt = append(v.prompt, turn{message, piecesOf(message, profile)})
	}
	return v
}

// anchorView is the view for routing, which takes the default model's prompt.
func (r *run) anchorView() (view, error) {
	anchor := r.defaultCandidate.asSeenFromJava()
	return r.viewAs(anchor), anchor.loadErr
}

func piecesOf(message Message, profile *plan.Profile) []Block {
	if !profile.ContentBlocks {
		return NewMessage(message.Role, flatText(message)).Blocks
	}
	if len(message.Blocks) == 1 && message.Blocks[0].Type == TextBlock && message.Blocks[0].Text != "" {
		return message.Blocks
	}
	return appendPieces(nil, message.Blocks)
}

func appendPieces(pieces, blocks []Block) []Block {
	for _, block := range blocks {
		tool := cmp.Or(block.Tool, &ToolUse{})
		switch block.Type {
		case ReasoningBlock:
		case TextBlock:
			if block.Text != "" {
				pieces = append(pieces, block)
			}
		case ToolCallBlock:
			call := fmt.Sprintf(`{"call_id":%s,"name":%s,"input":%s}`, compactJSON(tool.CallID), compactJSON(tool.Name), toolInput(tool))
			pieces = append(pieces, Block{Type: TextBlock, Text: "\nTool call " + call + "\n"})
		case ToolResultBlock:
			header := fmt.Sprintf(`{"call_id":%s,"is_error":%t}`, compactJSON(tool.CallID), tool.IsError)
			pieces = appendPieces(append(pieces, Block{Type: TextBlock, Text: "Tool result " + header + ":\n"}), tool.Blocks)
		default:
			pieces = append(pieces, block)
		}
	}
	return pieces
}

// toolInput returns a call's arguments as compact JSON, with sorted keys and
// without the \u escapes that Jackson would not write.
func toolInput(tool *ToolUse) string {
	if len(tool.Input) == 0 {
		return "{}"
	}
	value, err := decodeJSON(tool.Input)
	if err != nil {
		return compactJSON(string(tool.Input))
	}
	return compactJSON(value)
}

func compactJSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and decoded JSON always encode
	return strings.TrimSuffix(text.String(), "\n")
}

func isText(piece Block) bool { return piece.Type == TextBlock }

// hasContent reports whether a user message or a generated one has a piece that counts.
func (v *view) hasContent(counts func(Block) bool) bool {
	inPrompt := func(t turn) bool { return slices.ContainsFunc(t.pieces, counts) }
	fromUser := func(t turn) bool { return t.message.Role == User && inPrompt(t) }
	return slices.ContainsFunc(v.prompt, inPrompt) || slices.ContainsFunc(v.turns, fromUser)
}

// fit applies max_context_chars, and notes what it drops in trace, if there is one.
func (v *view) fit(limit int, trace *Trace) {
	if limit == 0 {
		return
	}
	for i := range v.prompt {
		limit -= v.prompt[i].size()
	}
	var kept []int
	kept, v.truncated = v.history.fit(limit)
	v.turns = make([]turn, len(kept))
	for i, place := range kept {
		v.turns[i] = v.history.turns[place]
	}
	if trace == nil {
		return
	}
	for place, t := range v.history.turns {
		if _, isKept := slices.BinarySearch(kept, place); !isKept && len(t.pieces) > 0 {
			trace.Dropped = append(trace.Dropped, t.message)
		}
	}
}

// transcript is the judge's form of the view: a labelled line for each message,
// with adjacent text joined into one block.
func (v *view) transcript(args string) []Block {
	var blocks []Block
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			blocks = append(blocks, Block{Type: TextBlock, Text: text.String()})
			text.Reset()
		}
	}
	separator := ""
	for _, t := range v.all() {
		if len(t.pieces) == 0 {
			continue
		}
		text.WriteString(separator + label(t.message.Role))
		separator = "\n"
		for _, piece := range t.pieces {
			if isText(piece) {
				text.WriteString(piece.Text)
			} else {
				flush()
				blocks = append(blocks, piece)
			}
		}
	}
	if args != "" {
		text.WriteString(separator + args)
	}
	flush()
	return blocks
}

func label(role Role) string { return strings.ToUpper(string(role)) + ": " }

// argumentList is what stands in for the conversation when it has no content.
func argumentList(request *Request) string {
	if len(request.PromptArgs) == 0 {
		return ""
	}
	var list strings.Builder
	list.WriteString("Request arguments:")
	for _, key := range hashMapOrder(request.PromptArgs, request.PromptArgOrder) {
		list.WriteString("\n" + key + ": " + javaString(request.PromptArgs[key], "null"))
	}
	return list.String()
}

// lacks says what the recording left out of the request's messages and, if they
// are read, of its arguments. It is empty for a whole request.
func (r *Request) lacks(readsArgs bool) string {
	if r.Lost != nil {
		if missing := cmp.Or(r.Lost.Newest, r.Lost.Oldest); missing != "" {
			return missing
		}
		if readsArgs && r.Lost.Args != "" {
			return r.Lost.Args
		}
	}
	return r.memo().firstCut()
}
